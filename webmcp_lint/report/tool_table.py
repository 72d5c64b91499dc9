"""The tools as a table for people."""

from collections.abc import Iterator, Mapping

from click import style

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.parts import in_words
from webmcp_lint.model.surface import shorten
from webmcp_lint.report.catalogue.doubts import ESTIMATE, Doubts, place_of, unread_parts
from webmcp_lint.report.catalogue.groups import found_line, groups_of
from webmcp_lint.report.columns import table
from webmcp_lint.report.plain import counted, printable

_HEADINGS = ("Tool", "Parameters", "Hints", "Chars", "Tokens", "Defined at")
_DESCRIPTION_LENGTH = 76


def render(listing: Json) -> str:
    tools, total = listing["tools"], listing["summary"]
    lines = []
    if tools:
        partial = " ~ has unknown parts." if total["partial_tools"] else ""
        lines += [*_table(tools, total), "", f"? optional parameter.{partial} {ESTIMATE}"]
        lines.append("`--tool NAME` shows one in full, and `--format html` all of them.")
    for heading, is_lost in (
        ("Never reaches agents:", True),
        ("Unknown, and so not checked:", False),
    ):
        if found := [printable(line) for tool in tools for line in _unknown_parts(tool, is_lost)]:
            lines += ["", heading, *found, ""] if lines[-1] else [heading, *found, ""]
    lines += [printable(f"{place_of(spot)}: {spot['reason']}") for spot in listing["unresolved"]]
    return "\n".join(line.rstrip() for line in [*lines, found_line(total)]) + "\n"


def _table(tools: list[Json], total: Json) -> Iterator[str]:
    groups = groups_of(tools)
    has_several = len(groups) > 1
    # One table for all the groups keeps their columns in line.
    rows = [[printable(cell) for cell in _row(tool)] for tool in tools]
    rows += [_sum(counted(len(g.members), "tool"), g.totals) for g in groups if has_several]
    rows.append(_sum("Total", total))
    headings, rule, *lines = table(_HEADINGS, rows, to_right=("Chars", "Tokens"))
    yield from (headings, rule)
    for number, group in enumerate(groups):
        if has_several or group.kind == "Page":
            yield style(printable(group.title), bold=True)
        for index in group.members:
            yield lines[index]
            yield from _description(tools[index])
        if has_several:
            yield from (lines[len(tools) + number], "")
    yield lines[-1]


def _sum(label: str, total: Mapping[str, int]) -> list[str]:
    return [label, "", "", f"{total['characters']:,}", f"{total['tokens']:,}", ""]


def _description(tool: Json) -> Iterator[str]:
    if text := " ".join((tool["description"] or "").split()):
        doubt = "(possible) " * _is_possible(tool, "/description")
        yield style(printable(f"  {shorten(doubt + text, _DESCRIPTION_LENGTH)}"), dim=True)


def _is_possible(tool: Json, part: str) -> bool:
    return bool(tool["possible"]) and Doubts(tool).is_possible(part)


def _unknown_parts(tool: Json, is_lost: bool) -> Iterator[str]:
    if (is_lost or not tool["complete"]) and (by_cause := unread_parts(tool, is_lost)):
        yield f"  {shorten(tool['name'] or '(unknown)', 40)}  {place_of(tool)}"
        yield from (f"    {in_words(parts)}: {cause}" for cause, parts in by_cause.items())


def _row(tool: Json) -> list[str]:
    schema = tool["inputSchema"] or {}
    properties, required = schema.get("properties"), schema.get("required")
    names = [
        name if isinstance(required, list) and name in required else f"{name}?"
        for name in (properties if isinstance(properties, dict) else ())
    ]
    hints = [
        key.removesuffix("Hint") + " (possible)" * _is_possible(tool, f"/annotations/{key}")
        for key, value in (tool["annotations"] or {}).items()
        if value is True
    ]
    kinds = [tool["kind"]] if tool["kind"] in ("form", "inferred") else []
    return [
        shorten(tool["name"] or "(unknown)", 40) + ("" if tool["complete"] else " ~"),
        shorten(", ".join(names), 36),
        ", ".join(kinds + hints),
        f"{tool['size']['characters']:,}",
        f"{tool['size']['tokens']:,}",
        place_of(tool),
    ]
