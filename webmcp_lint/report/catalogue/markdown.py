"""The catalogue as Markdown, for GitHub."""

from collections.abc import Iterable, Iterator, Sequence

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.surface import shorten
from webmcp_lint.report.catalogue.doubts import ESTIMATE, place_of, qualified
from webmcp_lint.report.catalogue.entries import Catalogue, Entry, catalogue_of, sharing, tally
from webmcp_lint.report.catalogue.groups import Group
from webmcp_lint.report.catalogue.parameters import Detail, Row, Table
from webmcp_lint.report.plain import markdown_code as code
from webmcp_lint.report.plain import markdown_prose as prose

_SUMMARY_LENGTH = 100


def render(listing: Json) -> str:
    catalogue = catalogue_of(listing)
    blocks = ["# WebMCP tools", f"{catalogue.found_line} {catalogue.findings_line} {ESTIMATE}"]
    if catalogue.findings:
        blocks += ["## Other findings", _list(map(_finding, catalogue.findings))]
    if catalogue.unresolved:
        blocks += ["## Could not be followed", _list(map(_unresolved, catalogue.unresolved))]
    told: set[int] = set()
    for group in catalogue.groups:
        blocks += _overview(group, catalogue)
        for index in group.members:
            blocks += () if index in told else _entry(catalogue.entries[index])
        if told.intersection(group.members):
            blocks.append("The other tools of this table are described above.")
        told.update(group.members)
    return "\n\n".join(blocks) + "\n"


def _overview(group: Group, catalogue: Catalogue) -> Iterator[str]:
    title = (group.label, group.path and code(group.path), group.aside)
    yield f"## {' '.join(filter(None, title))}"
    yield f"{catalogue.totals_of(group)}."
    if group.places[1:]:
        yield f"Also on {', '.join(map(code, group.places[1:]))}."
    entries = [catalogue.entries[index] for index in group.members]
    yield _grid(("Tool", "Description", "Hints", "Tokens", "Findings"), map(_summary, entries))


def _summary(entry: Entry) -> tuple[str, ...]:
    start = shorten(" ".join(entry.description.split()), _SUMMARY_LENGTH)
    return (
        code(entry.name),
        _with_note(prose(start), entry.description_note),
        prose(", ".join(hint.label for hint in entry.hints)),
        qualified(f"{entry.tokens:,}", "in part" * entry.is_partial),
        ", ".join(tally(entry.findings).values()),
    )


def _entry(entry: Entry) -> Iterator[str]:
    yield f"### {code(entry.name)}"
    if entry.description:
        yield f"> {prose(entry.description)}"
    yield from (f"*{note}*" for note in (entry.description_note, entry.caveat) if note)
    yield _list([*map(_detail, entry.facts), f"Cost: {entry.cost}"])
    for heading, table in entry.tables.items():
        yield from _table(heading, table)
    for heading, reasons in entry.unread.items():
        yield from (f"**{heading}**", _list(map(prose, reasons)))
    if entry.findings:
        yield from ("**Findings**", _list(map(_finding, entry.findings)))


def _table(heading: str, table: Table) -> Iterator[str]:
    yield f"**{heading}**"
    if table.rows:
        yield _grid(("Name", "Type", "Required", "Values", "Description"), map(_row, table.rows))
    if table.note:
        yield table.note
    if table.details:
        yield f"Whole schema: {'; '.join(map(_detail, table.details))}"


def _row(row: Row) -> tuple[str, ...]:
    return (
        "&emsp;" * row.depth + _with_note(row.name and code(row.name), row.remark),
        prose(row.type),
        row.required,
        "<br>".join(map(_detail, row.details)),
        _with_note(prose(row.description), row.description_doubt),
    )


def _detail(detail: Detail) -> str:
    values = ", ".join(map(code, detail.values))
    return f"{prose(detail.label)}: {_with_note(values, detail.remark)}"


def _with_note(text: str, note: str) -> str:
    return qualified(text, note and f"*{note}*")


def _finding(finding: Json) -> str:
    where = qualified(code(place_of(finding)), sharing(finding))
    lines = [
        f"**{finding['severity']}** {code(finding['rule'])} at {where}",
        prose(finding["message"]),
        *(f"{code(place_of(spot))}: {prose(spot['message'])}" for spot in finding["related"]),
        f"Help: {prose(finding['help'])}",
    ]
    return "<br>".join(lines)


def _unresolved(spot: Json) -> str:
    if spot["finding"]:
        return _finding(spot["finding"])
    return f"{code(place_of(spot))}: {prose(spot['reason'])}"


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _grid(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A pipe ends a cell even inside a code span.
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells)
    )
