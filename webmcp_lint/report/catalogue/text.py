"""Tools in full, for a terminal."""

from collections.abc import Iterable, Iterator

from click import style

from webmcp_lint.engine.listing import Json
from webmcp_lint.report.catalogue.doubts import place_of, qualified
from webmcp_lint.report.catalogue.entries import Entry, catalogue_of, sharing
from webmcp_lint.report.catalogue.parameters import Detail, Row, Table
from webmcp_lint.report.columns import wrapped
from webmcp_lint.report.plain import lines_of, printable
from webmcp_lint.report.text import COLOURS

_COLOURS = {severity.label: colour for severity, colour in COLOURS.items()}
_WIDTH = 80
_REQUIRED = {"yes": "required", "no": "optional", "": ""}


def render(listing: Json) -> str:
    catalogue = catalogue_of(listing)
    blocks = [block for entry in catalogue.entries for block in _entry(entry)]
    others = [line for finding in catalogue.findings for line in _finding(finding)]
    unresolved = [
        line
        for spot in catalogue.unresolved
        for line in (
            _finding(spot["finding"])
            if spot["finding"]
            else _wrapped(f"{place_of(spot)}: {spot['reason']}", 2)
        )
    ]
    blocks += [_section("Other findings", others, 0)]
    blocks += [_section("Could not be followed", unresolved, 0)]
    blocks += [[catalogue.found_line, catalogue.findings_line]]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _entry(entry: Entry) -> Iterator[list[str]]:
    prose = filter(None, (entry.description, entry.description_note, entry.caveat))
    name = style(printable(entry.name), bold=True, underline=True)
    yield [name, *(line for text in prose for line in _wrapped(text, 2))]
    facts = [*entry.facts, Detail("Cost", (entry.cost,))]
    width = max(len(fact.label) for fact in facts) + 2
    yield [
        line for fact in facts for line in _wrapped(fact.label.ljust(width) + _said(fact), 2, width)
    ]
    for heading, table in entry.tables.items():
        yield _section(heading, _table(table))
    for heading, reasons in entry.unread.items():
        yield _section(heading, [line for reason in reasons for line in _wrapped(reason, 4, 2)])
    findings = [line for finding in entry.findings or () for line in _finding(finding, 4)]
    yield _section("Findings", findings)


def _section(heading: str, lines: Iterable[str], indent: int = 2) -> list[str]:
    body = list(lines)
    return [" " * indent + style(heading, bold=True), *body] if body else []


def _table(table: Table) -> Iterator[str]:
    for row in table.rows:
        yield from _row(row)
    if table.note:
        yield from _wrapped(table.note, 4)
    if table.details:
        yield from _wrapped(f"Whole schema: {_details(table.details)}", 4, 2)


def _row(row: Row) -> Iterator[str]:
    indent = 4 + 2 * row.depth
    required = _REQUIRED.get(row.required, f"required: {row.required}")
    kind = "type unknown" if row.type == "unknown" else row.type
    name = style(printable(qualified(row.name, row.remark)), fg="cyan")
    yield f"{' ' * indent}{name}  {printable(', '.join(filter(None, (kind, required))))}"
    doubt = row.description_doubt and f"description {row.description_doubt}"
    for text in filter(None, (qualified(row.description, doubt), _details(row.details))):
        yield from _wrapped(text, indent + 4)


def _details(details: Iterable[Detail]) -> str:
    return "; ".join(f"{detail.label}: {_said(detail)}" for detail in details)


def _said(detail: Detail) -> str:
    return printable(qualified(", ".join(detail.values), detail.remark))


def _finding(finding: Json, indent: int = 2) -> Iterator[str]:
    heading = f"{finding['severity']}[{finding['rule']}]"
    heading = style(printable(heading), fg=_COLOURS[finding["severity"]], bold=True)
    yield f"{' ' * indent}{heading} {printable(qualified(place_of(finding), sharing(finding)))}"
    related = [f"{place_of(spot)}: {spot['message']}" for spot in finding["related"]]
    for text in (finding["message"], *related, f"help: {finding['help']}"):
        yield from _wrapped(printable(text), indent + 2)


def _wrapped(text: str, indent: int, hanging: int = 0) -> Iterator[str]:
    for line in lines_of(text):
        # A break may bring a runner's command to the start of a line.
        yield from map(printable, wrapped(line, _WIDTH, indent, hanging) or [""])
