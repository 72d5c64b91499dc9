"""The result of `diff` as text, JSON, or Markdown for a pull request."""

from collections import Counter
from collections.abc import Iterator

from click import style

from webmcp_lint.engine.changes import KINDS, UNNAMED, Comparison
from webmcp_lint.engine.listing import Json
from webmcp_lint.model.parts import in_words
from webmcp_lint.report.plain import counted, json_text, markdown_code, markdown_prose, printable

_COLOURS = {
    "breaking": "red",
    "safety": "red",
    "unknown": "yellow",
    "added": "green",
    "changed": "cyan",
}
_SIDES = {"before": "before the change, ", "after": "after the change, ", "both": ""}
_PARTIAL, _UNREAD = "Compared only in part", "Could not be read"


def _tally(found: Comparison) -> str:
    counts = Counter(change.kind for change in found.changes)
    kinds = ", ".join(f"{counts[kind]} {kind}" for kind in KINDS if counts[kind])
    gaps = []
    if found.partial:
        gaps.append(f"{counted(len(found.partial), 'tool')} could be compared only in part")
    if found.unresolved:
        gaps.append(f"{counted(len(found.unresolved), 'place')} could not be read")
    if not gaps:
        return f"Changes for agents: {kinds}." if kinds else "Nothing changed for agents."
    verdict = f"Changes for agents: {kinds}." if kinds else "No change found in what could be read."
    return f"{verdict} {', and '.join(gaps)}."


def _reasons(tool: Json) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for gap in tool["unknown_reasons"]:
        cause = f"{_SIDES[gap['side']]}{gap['reason']} ({gap['file']}:{gap['line']})"
        by_cause.setdefault(cause, []).append(gap["part"])
    for cause, parts in by_cause.items():
        yield f"{in_words(parts)}: {cause}" if all(parts) else cause


def _why_unread(place: Json) -> str:
    side, reason = _SIDES[place["side"]], place["reason"]
    return f"{side.capitalize()}{reason[:1].lower()}{reason[1:]}" if side else reason


def as_text(found: Comparison) -> str:
    changes = [
        f"{style(f'{c.kind:<8}', fg=_COLOURS[c.kind], bold=True)}  "
        + printable(f"`{c.tool}` {c.message} ({c.file}:{c.line})")
        for c in found.changes
    ]
    partial = []
    for tool in found.partial:
        partial.append(f"  `{tool['tool'] or UNNAMED}` ({tool['file']}:{tool['line']})")
        partial += [f"    {reason}" for reason in _reasons(tool)]
    unread = [f"  {p['file']}:{p['line']}: {_why_unread(p)}" for p in found.unresolved]
    blocks = [changes] if changes else []
    for heading, lines in ((_PARTIAL, partial), (_UNREAD, unread)):
        blocks += [[f"{heading}:", *map(printable, lines)]] if lines else []
    gap = "\n" if partial or unread else ""
    closing = [*(printable(f"note: {note}") for note in found.notes), _tally(found)]
    return gap.join("\n".join(block) + "\n" for block in [*blocks, closing])


def as_json(found: Comparison) -> str:
    counts = {kind: sum(change.kind == kind for change in found.changes) for kind in KINDS}
    gaps = {"partial_tools": len(found.partial), "unresolved": len(found.unresolved)}
    return json_text(
        {
            "version": 1,
            "summary": {**counts, **gaps},
            "changes": [change._asdict() for change in found.changes],
            "partial": found.partial,
            "unresolved": found.unresolved,
            "notes": found.notes,
        }
    )


def as_markdown(found: Comparison) -> str:
    changes = [
        (
            f"**{c.kind}**" if c.fails else c.kind,
            markdown_code(c.tool),
            markdown_prose(c.message),
            _where(c._asdict()),
        )
        for c in found.changes
    ]
    partial = [
        (
            markdown_code(tool["tool"] or UNNAMED),
            markdown_prose("; ".join(_reasons(tool))),
            _where(tool),
        )
        for tool in found.partial
    ]
    unread = [(_where(place), markdown_prose(_why_unread(place))) for place in found.unresolved]
    blocks = [
        "## WebMCP tools",
        _tally(found),
        *(markdown_prose(f"Note: {n}") for n in found.notes),
    ]
    if changes:
        blocks.append(_table(("Kind", "Tool", "Change", "Where"), *changes))
    if partial:
        blocks += [f"### {_PARTIAL}", _table(("Tool", "What is unknown", "Where"), *partial)]
    if unread:
        blocks += [f"### {_UNREAD}", _table(("Where", "Why"), *unread)]
    return "\n\n".join(blocks) + "\n"


def _where(place: Json) -> str:
    return markdown_code(f"{place['file']}:{place['line']}")


def _table(*rows: tuple[str, ...]) -> str:
    # A pipe ends a cell even inside a code span.
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    heading, *body = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([heading, "|" + "---|" * len(rows[0]), *body])


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}
