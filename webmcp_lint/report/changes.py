"""The result of `diff` as text, JSON, or Markdown for a pull request."""

from collections import Counter

from click import style

from webmcp_lint.engine.changes import KINDS, Change
from webmcp_lint.report.plain import json_text, markdown, printable

_COLOURS = {
    "breaking": "red",
    "safety": "red",
    "unknown": "yellow",
    "added": "green",
    "changed": "cyan",
}


def _tally(changes: list[Change]) -> str:
    counts = Counter(change.kind for change in changes)
    found = ", ".join(f"{counts[kind]} {kind}" for kind in KINDS if counts[kind])
    return f"Changes for agents: {found}." if found else "Nothing changed for agents."


def as_text(changes: list[Change]) -> str:
    lines = [
        f"{style(f'{c.kind:<8}', fg=_COLOURS[c.kind], bold=True)}  "
        + printable(f"`{c.tool}` {c.message} ({c.file}:{c.line})")
        for c in changes
    ]
    return "\n".join([*lines, _tally(changes)]) + "\n"


def as_json(changes: list[Change]) -> str:
    counts = {kind: sum(change.kind == kind for change in changes) for kind in KINDS}
    return json_text({"version": 1, "summary": counts, "changes": [c._asdict() for c in changes]})


def as_markdown(changes: list[Change]) -> str:
    lines = ["## WebMCP tools", "", _tally(changes)]
    if changes:
        lines += ["", "| Kind | Tool | Change | Where |", "|---|---|---|---|"]
    for change in changes:
        kind = f"**{change.kind}**" if change.fails else change.kind
        cells = (f"`{change.tool}`", change.message, f"`{change.file}:{change.line}`")
        lines.append(f"| {kind} | {' | '.join(map(markdown, cells))} |")
    return "\n".join(lines) + "\n"


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}
