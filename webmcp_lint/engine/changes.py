"""What changed for agents between two listings."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.engine.listing import Json
from webmcp_lint.engine.schema_changes import Kind, SchemaComparison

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


def compare(before: Json, after: Json) -> list[Change]:
    old, new = _by_name(before), _by_name(after)
    added = {name: tools[0] for name, tools in new.items() if name not in old}
    doubts = _doubts(before, after)
    found: list[tuple[Json, Kind, str]] = []
    for name, tools in old.items():
        for tool in tools:
            if name in new:
                twin = next((t for t in new[name] if t["file"] == tool["file"]), new[name][0])
                found += [(twin, *change) for change in _changes(tool, twin)]
            elif renamed := next((n for n, other in added.items() if _is_alike(tool, other)), None):
                found.append(
                    (added.pop(renamed) | {"name": name}, "breaking", f"was renamed to `{renamed}`")
                )
            elif doubt := _doubt_about(tool, after, doubts):
                found.append(
                    (tool, "unknown", f"was not found, but {doubt} could not be read in full")
                )
            else:
                found.append((tool, "breaking", "was removed"))
    found += [(tool, "added", "was added") for tool in added.values()]
    changes = {
        Change(kind, tool["name"], message, tool["file"], tool["line"])
        for tool, kind, message in found
    }
    return sorted(changes, key=lambda change: (KINDS.index(change.kind), *change[1:]))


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


def _blind_spots(listing: Json) -> Counter[str]:
    unnamed = [tool for tool in listing["tools"] if tool["name"] is None]
    return Counter(entry["file"] for entry in [*listing.get("unresolved", []), *unnamed])


def _doubts(before: Json, after: Json) -> list[str]:
    """Files that can be read less well than they could. An old blind spot hides no new loss."""
    return sorted(_blind_spots(after) - _blind_spots(before))


def _doubt_about(tool: Json, after: Json, doubts: list[str]) -> str | None:
    homes = {place["file"] for place in tool.get("registered_at", [])}
    unresolved = {(entry["file"], entry["line"]) for entry in after.get("unresolved", [])}
    at_its_call = [
        p["file"] for p in tool.get("registered_at", []) if (p["file"], p["line"]) in unresolved
    ]
    return next(iter(sorted(doubts, key=lambda file: file not in homes) + at_its_call), None)


def _unknown_in(tool: Json) -> set[str]:
    if "unknown" in tool or tool.get("complete", True):
        return set(tool.get("unknown", []))
    return {"/description", "/inputSchema", "/annotations"}


def _loss(pointer: str, old: Json, new: Json) -> tuple[Kind, str]:
    """A schema reaches agents on one side only."""
    subject = f"has an `{pointer[1:]}` that"
    if pointer not in new["lost"]:
        return "changed", f"{subject} now reaches agents"
    why = next(gap["reason"] for gap in new["unknown_reasons"] if gap["part"] == pointer)
    if "lost" not in old:
        # Such a list shows a schema as it was meant, so the loss may be as old as the list.
        return "unknown", f"{subject} does not reach agents: {why}"
    return "breaking", f"{subject} no longer reaches agents: {why}"


def _changes(old: Json, new: Json) -> Iterator[tuple[Kind, str]]:
    was_unknown, is_unknown = _unknown_in(old), _unknown_in(new)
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
        if had and hint not in hints[1] and is_unknown & {"/annotations", f"/annotations/{hint}"}:
            yield "unknown", f"had `{hint}`, which can no longer be read"
        elif had and not has and hint in _PROTECTIONS:
            yield "safety", _PROTECTIONS[hint]
        elif had != has:
            yield "changed", f"{'now has' if has else 'no longer has'} `{hint}`"
    origins = sorted({*new.get("exposedTo", [])} - {*old.get("exposedTo", [])})
    if origins and "/exposedTo" not in was_unknown:
        yield "safety", f"is now exposed to {', '.join(f'`{origin}`' for origin in origins)}"
    elif origins or "/exposedTo" in is_unknown - was_unknown:
        yield "unknown", "has an `exposedTo` that cannot be read in full"
    for key in ("title", "description", "outputSchema"):
        if f"/{key}" in were_lost | are_lost:
            continue
        if old.get(key) != new.get(key) and f"/{key}" in was_unknown | is_unknown:
            yield "unknown", f"has a `{key}` that cannot be read on both sides"
        elif old.get(key) != new.get(key):
            yield "changed", f"has a new `{key}`"
