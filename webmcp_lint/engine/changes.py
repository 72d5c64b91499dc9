"""What changed for agents between two listings."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from webmcp_lint.engine.coverage import (
    NO_REASON,
    doubt_of,
    gap,
    gaps_of,
    newly_blind,
    on_sides,
    unknown_in,
)
from webmcp_lint.engine.listing import Json
from webmcp_lint.engine.probed_lists import (
    on_equal_terms,
    page_changes,
    routes_of,
    unprobed_page,
    with_routes,
)
from webmcp_lint.engine.schema_changes import Kind, SchemaComparison
from webmcp_lint.model.surface import SEEN_BY_AGENT

UNNAMED = "(unknown)"
KINDS: tuple[Kind, ...] = ("breaking", "safety", "unknown", "added", "changed")
_PROTECTIONS = {
    "readOnlyHint": "is no longer read-only",
    "consequentialHint": "no longer has `consequentialHint`",
}


class Change(NamedTuple):
    kind: Kind
    tool: str
    message: str
    file: str
    line: int

    @property
    def fails(self) -> bool:
        return self.kind in ("breaking", "safety")


class Comparison(NamedTuple):
    changes: list[Change]
    # The tools that could be compared only in part, each with the reasons.
    partial: list[Json]
    # The places that may hold tools, and could not be read.
    unresolved: list[Json]
    notes: tuple[str, ...] = ()


def compare(before: Json, after: Json) -> Comparison:
    before, after = map(with_routes, on_equal_terms(before, after))
    old, new = _by_name(before), _by_name(after)
    added = {name: tools[0] for name, tools in new.items() if name not in old}
    doubts = newly_blind(before, after)
    found: list[tuple[Json, Kind, str]] = []
    # Each tool that is compared, with its gaps before and after.
    gaps: list[tuple[Json, list[Json], list[Json]]] = []
    shared = before["routes"] & after["routes"]
    for name, tools in old.items():
        if name in new:
            found += [(new[name][0], *change) for change in page_changes(tools, new[name], shared)]
        for tool in tools:
            page = unprobed_page(tool, after, shared)
            # A namesake on another page is another tool.
            if page and (tools[1:] or name not in new):
                found.append((tool, "unknown", f"was on `{page}`, which was not probed again"))
            elif name in new:
                twin = max(new[name], key=partial(_nearness, tool))
                found += [(twin, *change) for change in _changes(tool, twin)]
                gaps.append((twin, [*gaps_of(tool)], [*gaps_of(twin)]))
            elif renamed := next((n for n, other in added.items() if _is_alike(tool, other)), None):
                found.append(
                    (added.pop(renamed) | {"name": name}, "breaking", f"was renamed to `{renamed}`")
                )
            elif routes_of(tool) & shared:
                found.append((tool, "breaking", "was removed"))
            elif doubt := _doubt_about(tool, after, doubts):
                why = f"{doubt} could not be read in full"
                found.append((tool, "unknown", f"was not found, but {why}"))
                gaps.append((tool, [], [gap(tool, "", why)]))
            else:
                found.append((tool, "breaking", "was removed"))
    newly_seen = newly_blind(after, before)
    for tool in added.values():
        if page := unprobed_page(tool, before, shared):
            found.append((tool, "unknown", f"may be new, but `{page}` was not probed before"))
        elif doubt := next((file for file in newly_seen if _is_from(tool, file)), None):
            why = f"{doubt} could not be read in full"
            found.append((tool, "unknown", f"may be new, but before the change {why}"))
            gaps.append((tool, [gap(tool, "", why)], []))
        else:
            found.append((tool, "added", "was added"))
    for was, now in _unnamed(before, after):
        gaps.append((now or was, [*gaps_of(was)] if was else [], [*gaps_of(now)] if now else []))
        # They may be two tools, so no difference between them is certain.
        found += [(now, "unknown", text) for _, text in (_changes(was, now) if was and now else ())]
    changes = {
        Change(kind, UNNAMED if tool["name"] is None else tool["name"], message, *_place(tool))
        for tool, kind, message in found
    }
    return Comparison(
        sorted(changes, key=lambda change: (KINDS.index(change.kind), *change[1:])),
        _partial(gaps),
        on_sides(before.get("unresolved", []), after["unresolved"]),
    )


def _place(tool: Json) -> tuple[str, int]:
    return tool["file"], tool["line"]


def _partial(gaps: list[tuple[Json, list[Json], list[Json]]]) -> list[Json]:
    tools = {
        id(tool): {
            "tool": tool["name"],
            "file": tool["file"],
            "line": tool["line"],
            "unknown_reasons": on_sides(before, after),
        }
        for tool, before, after in gaps
        if before or after
    }
    return sorted(tools.values(), key=_place)


def _nearness(old: Json, new: Json) -> tuple[bool, int, bool, int]:
    """Pages may share a name. A file in a renamed folder keeps the end of its path."""
    tails = [tool["file"].split("/")[::-1] for tool in (old, new)]
    same = sum(old.get(key) == new.get(key) for key in (*SEEN_BY_AGENT, "exposedTo", "certainty"))
    ending = len([*takewhile(bool, map(eq, *tails))])
    return old["file"] == new["file"], ending, bool(routes_of(old) & routes_of(new)), same


def _unnamed(before: Json, after: Json) -> Iterator[tuple[Json, Json]]:
    """The tools whose names are unknown, in pairs. One without a partner gets an empty one."""
    old, new = (
        [tool for tool in side["tools"] if tool["name"] is None] for side in (before, after)
    )
    for tool in old:
        twin: Json = max(new, key=partial(_nearness, tool), default={})
        if twin and _nearness(tool, twin)[1]:
            new.remove(twin)
            yield tool, twin
        else:
            yield tool, {}
    yield from (({}, tool) for tool in new)


def _by_name(listing: Json) -> dict[str, list[Json]]:
    tools: dict[str, list[Json]] = {}
    for tool in listing["tools"]:
        if tool["name"] is not None:
            tools.setdefault(tool["name"], []).append(tool)
    return tools


def _is_alike(old: Json, new: Json) -> bool:
    same_input = (old.get("inputSchema") or {}).get("properties") and old["inputSchema"] == new.get(
        "inputSchema"
    )
    same_text = old.get("description") and old["description"] == new.get("description")
    return bool(
        same_text or (same_input and (old["file"], old["line"]) == (new["file"], new["line"]))
    )


def _is_from(tool: Json, place: str) -> bool:
    """Whether it is defined or registered in that file or folder."""
    homes = [tool, *tool.get("registered_at", [])]
    return any(f"{home['file']}/".startswith(f"{place}/") for home in homes)


def _doubt_about(tool: Json, after: Json, doubts: list[str]) -> str | None:
    unresolved = {(entry["file"], entry["line"]) for entry in after.get("unresolved", [])}
    at_its_call = [
        p["file"] for p in tool.get("registered_at", []) if (p["file"], p["line"]) in unresolved
    ]
    unnamed = [t["file"] for t in after["tools"] if t["name"] is None and _is_alike(tool, t)]
    nearest_first = sorted(doubts, key=lambda file: not _is_from(tool, file))
    return next(iter(unnamed + nearest_first + at_its_call), None)


def _loss(pointer: str, old: Json, new: Json) -> tuple[Kind, str]:
    """A schema reaches agents on one side only."""
    subject = f"has an `{pointer[1:]}` that"
    if pointer not in new["lost"]:
        return "changed", f"{subject} now reaches agents"
    reasons = {entry["part"]: entry["reason"] for entry in reversed(new.get("unknown_reasons", []))}
    why = reasons.get(pointer, NO_REASON)
    if "lost" not in old:
        # Such a list shows a schema as it was meant, so the loss may be as old as the list.
        return "unknown", f"{subject} does not reach agents: {why}"
    return "breaking", f"{subject} no longer reaches agents: {why}"


def _changes(old: Json, new: Json) -> Iterator[tuple[Kind, str]]:
    was_unknown, is_unknown = unknown_in(old), unknown_in(new)
    if doubt_of(new) and not doubt_of(old) and "certainty" in old:
        yield "unknown", "may no longer be registered"
    were_lost, are_lost = set(old.get("lost", [])), set(new.get("lost", []))
    for pointer in sorted(were_lost ^ are_lost):
        yield _loss(pointer, old, new)
    if "/inputSchema" not in were_lost | are_lost:
        yield from SchemaComparison(
            old.get("inputSchema"), new.get("inputSchema"), was_unknown, is_unknown
        ).changes()
    hints = [tool.get("annotations") or {} for tool in (old, new)]
    for hint in sorted({*hints[0], *hints[1]}):
        had, has = (bool(found.get(hint)) for found in hints)
        pointers = {"/annotations", f"/annotations/{hint}"}
        if had and hint not in hints[1] and is_unknown & pointers:
            yield "unknown", f"had `{hint}`, which can no longer be read"
        elif has and hint not in hints[0] and was_unknown & pointers:
            yield "unknown", f"has `{hint}`, and whether it had cannot be read"
        elif had and not has and hint in _PROTECTIONS:
            yield "safety", _PROTECTIONS[hint]
        elif had != has:
            yield "changed", f"{'now has' if has else 'no longer has'} `{hint}`"
    origins = sorted({*new.get("exposedTo", [])} - {*old.get("exposedTo", [])})
    if origins and "/exposedTo" not in was_unknown:
        yield "safety", f"is now exposed to {', '.join(f'`{origin}`' for origin in origins)}"
    elif origins or "/exposedTo" in is_unknown - was_unknown:
        yield "unknown", "has an `exposedTo` that cannot be read in full"
    closed = sorted({*old.get("exposedTo", [])} - {*new.get("exposedTo", [])})
    if closed and "/exposedTo" not in is_unknown:
        yield "changed", f"is no longer exposed to {', '.join(f'`{origin}`' for origin in closed)}"
    for key in ("title", "description", "outputSchema"):
        if f"/{key}" in were_lost | are_lost:
            continue
        if old.get(key) != new.get(key) and f"/{key}" in was_unknown | is_unknown:
            yield "unknown", f"has a `{key}` that cannot be read on both sides"
        elif old.get(key) != new.get(key):
            yield "changed", f"has a new `{key}`"
