"""The tools as a table for people."""

from collections.abc import Iterator

from tabulate import tabulate

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.parts import in_words
from webmcp_lint.model.surface import shorten
from webmcp_lint.report.plain import printable
from webmcp_lint.report.summary import tools_line

_HEADINGS = ("Tool", "Parameters", "Hints", "Chars", "Tokens", "Defined at")


def render(listing: Json) -> str:
    tools, total = listing["tools"], listing["summary"]
    lines = []
    if tools:
        rows = [[printable(str(cell)) for cell in _row(tool)] for tool in tools]
        rows.append(["Total", "", "", f"{total['characters']:,}", f"{total['tokens']:,}", ""])
        aligned = ("left", "left", "left", "right", "right", "left")
        lines += [
            *tabulate(rows, _HEADINGS, colalign=aligned, disable_numparse=True).split("\n"),
            "",
        ]
        partial = " ~ has unknown parts." if total["partial_tools"] else ""
        lines.append(
            f"? optional parameter.{partial} Tokens are estimated at four characters each."
        )
    for heading, is_lost in (
        ("Never reaches agents:", True),
        ("Unknown, and so not checked:", False),
    ):
        if found := [printable(line) for tool in tools for line in _unknown_parts(tool, is_lost)]:
            lines += ["", heading, *found, ""] if lines[-1] else [heading, *found, ""]
    lines += [printable(f"{u['file']}:{u['line']}: {u['reason']}") for u in listing["unresolved"]]
    return "\n".join(line.rstrip() for line in [*lines, tools_line(total)]) + "\n"


def _unknown_parts(tool: Json, is_lost: bool) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for gap in tool["unknown_reasons"]:
        if (gap["part"] in tool["lost"]) == is_lost and (is_lost or not tool["complete"]):
            cause = f"{gap['reason']} ({gap['file']}:{gap['line']})"
            by_cause.setdefault(cause, []).append(gap["part"])
    if by_cause:
        yield f"  {shorten(tool['name'] or '(unknown)', 40)}  {tool['file']}:{tool['line']}"
    for cause, pointers in by_cause.items():
        yield f"    {in_words(pointers)}: {cause}"


def _row(tool: Json) -> list[object]:
    schema = tool["inputSchema"] or {}
    properties, required = schema.get("properties"), schema.get("required")
    names = [
        name if isinstance(required, list) and name in required else f"{name}?"
        for name in (properties if isinstance(properties, dict) else ())
    ]
    hints = [
        key.removesuffix("Hint")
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
        f"{tool['file']}:{tool['line']}",
    ]
