"""What the catalogue says of each tool and of the whole, in words that every format shares."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from webmcp_lint.engine.coverage import doubt_of
from webmcp_lint.engine.listing import Json
from webmcp_lint.model.parts import in_words
from webmcp_lint.model.values import pointer
from webmcp_lint.report.catalogue.doubts import UNKNOWN, Doubts, place_of, qualified, unread_parts
from webmcp_lint.report.catalogue.groups import Group, found_line, groups_of
from webmcp_lint.report.catalogue.parameters import Detail, Table, as_json, table_of
from webmcp_lint.report.plain import counted
from webmcp_lint.rules.words import listed

SEVERITIES = ("error", "warning", "info")
NOT_CHECKED = "Not checked: a saved list holds no findings."
_MOST_PLACES = 5


class Hint(NamedTuple):
    name: str
    doubt: str

    @property
    def label(self) -> str:
        return qualified(self.name, self.doubt)


class Entry(NamedTuple):
    """One tool."""

    name: str
    place: str
    description: str
    # Why there is no description, or how far it can be trusted.
    description_note: str
    # Why the tool may not be there at all.
    caveat: str
    # The annotations that are true, and one for those that are unknown.
    hints: tuple[Hint, ...]
    tokens: int
    cost: str
    is_partial: bool
    facts: tuple[Detail, ...]
    tables: dict[str, Table]
    # Sentences, by their heading.
    unread: dict[str, list[str]]
    # None if no rule was run.
    findings: list[Json] | None


class Catalogue(NamedTuple):
    entries: list[Entry]
    groups: list[Group]
    # The findings that cannot be laid to a listed tool.
    findings: list[Json]
    # The places that could not be followed, each with the `finding` that reports it, or None.
    unresolved: list[Json]
    found_line: str
    findings_line: str

    def totals_of(self, group: Group) -> str:
        members = [self.entries[index] for index in group.members]
        size = [counted(group.totals[f"{noun}s"], noun) for noun in ("tool", "token")]
        partial = group.totals["partial_tools"]
        size += [f"{partial:,} with unknown parts"] if partial else []
        return ", ".join([*size, *tally(_findings_of(members)).values()])


def catalogue_of(listing: Json) -> Catalogue:
    entries = [_entry(tool) for tool in listing["tools"]]
    others = listing.get("findings", [])
    by_words = {(place_of(finding), finding["message"]): finding for finding in others}
    unresolved = [
        spot | {"finding": by_words.get((place_of(spot), spot["reason"]))}
        for spot in listing["unresolved"]
    ]
    told = {spot["finding"]["id"] for spot in unresolved if spot["finding"]}
    return Catalogue(
        entries,
        groups_of(listing["tools"]),
        _worst_first(finding for finding in others if finding["id"] not in told),
        unresolved,
        found_line(listing["summary"]),
        _findings_line(entries, others) if "findings" in listing else NOT_CHECKED,
    )


def sharing(finding: Json) -> str:
    others = finding.get("tools", 1) - 1
    return f"shared with {counted(others, 'other tool')}" if others else ""


def tally(findings: Iterable[Json] | None) -> dict[str, str]:
    """Such as `2 errors`, by severity. A fault that tools share counts once, as in `check`."""
    worst = {found["id"]: found["severity"] for found in _worst_first(findings or ())[::-1]}
    counts = Counter(worst.values())
    return {level: counted(counts[level], level) for level in SEVERITIES if counts[level]}


def _worst_first(findings: Iterable[Json]) -> list[Json]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding["severity"]))


def _findings_of(entries: Sequence[Entry]) -> list[Json]:
    return [finding for entry in entries for finding in entry.findings or ()]


def _findings_line(entries: Sequence[Entry], others: list[Json]) -> str:
    line = ", ".join(tally([*others, *_findings_of(entries)]).values()) or "No findings"
    unchecked = sum(entry.findings is None for entry in entries)
    return line + (f"; {unchecked:,} from saved lists not checked." if unchecked else ".")


def _entry(tool: Json) -> Entry:
    doubts, size, caveat = Doubts(tool), tool["size"], doubt_of(tool)
    tables = {"Parameters": table_of(tool, "inputSchema", doubts)}
    if tool["outputSchema"] is not None or "/outputSchema" in tool["lost"]:
        tables["Result"] = table_of(tool, "outputSchema", doubts)
    cost = f"{counted(size['tokens'], 'token')} ({counted(size['characters'], 'character')})"
    is_partial = not tool["complete"]
    return Entry(
        name=_name(tool["name"]),
        place=place_of(tool),
        description=(tool["description"] or "").strip(),
        description_note=_description_note(tool, doubts),
        caveat=f"It may not be offered: {caveat}." if caveat else "",
        hints=tuple(_hints(tool, doubts)),
        tokens=size["tokens"],
        cost=f"{cost} for what is known" if is_partial else cost,
        is_partial=is_partial,
        facts=tuple(fact for fact in _facts(tool, doubts) if fact.values or fact.remark),
        tables=tables,
        unread={
            heading: [f"{_all_named(parts)}: {cause}" for cause, parts in by_cause.items()]
            for heading, is_lost in (("Never reaches agents", True), ("Could not be read", False))
            if (by_cause := unread_parts(tool, is_lost))
        },
        findings=_worst_first(tool["findings"]) if "findings" in tool else None,
    )


def _name(name: str | None) -> str:
    if name is None:
        return "(unknown name)"
    return name if name and name == name.strip() else as_json(name)


def _all_named(parts: Sequence[str]) -> str:
    return listed(in_words([part]) for part in parts)


def _description_note(tool: Json, doubts: Doubts) -> str:
    if (tool["description"] or "").strip():
        return "This description is only possible." if doubts.about("/description") else ""
    return "The description is unknown." if doubts.is_gap("/description") else "No description."


def _hints(tool: Json, doubts: Doubts) -> Iterator[Hint]:
    for key, value in (tool["annotations"] or {}).items():
        if value is True:
            yield Hint(key.removesuffix("Hint") or key, doubts.about(pointer("/annotations", key)))
    if doubts.is_gap("/annotations") or doubts.unknown_keys("/annotations"):
        yield Hint("unknown hints", "")


def _facts(tool: Json, doubts: Doubts) -> Iterator[Detail]:
    if tool["title"]:
        yield Detail("Title", (tool["title"],), doubts.about("/title"))
    annotations = [
        qualified(f"{key}: {as_json(value)}", doubts.about(pointer("/annotations", key)))
        for key, value in (tool["annotations"] or {}).items()
    ]
    annotations += [f"{key}: {UNKNOWN}" for key in doubts.unknown_keys("/annotations")]
    yield _list_of("Hints", annotations, doubts.is_gap("/annotations"))
    yield _list_of("Exposed to", tool["exposedTo"], doubts.is_gap("/exposedTo"))
    yield Detail("Form at" if tool["kind"] == "form" else "Defined at", (place_of(tool),))
    calls = [*dict.fromkeys(map(place_of, tool["registered_at"]))]
    if tool["kind"] != "form" and calls != [place_of(tool)]:
        yield _some("Registered at", calls)
    yield _some("Pages", tool["pages"])


def _list_of(label: str, known: Sequence[str], is_open: bool) -> Detail:
    return Detail(label, (*known,), ("and maybe more" if known else UNKNOWN) * is_open)


def _some(label: str, places: Sequence[str]) -> Detail:
    rest = len(places) - _MOST_PLACES
    return Detail(label, (*places[:_MOST_PLACES],), f"and {rest:,} more" * (rest > 0))
