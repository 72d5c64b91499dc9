"""The default report: each finding with its source line, underlined."""

from unicodedata import category, east_asian_width

from click import style

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.spans import Span, decode
from webmcp_lint.report.plain import printable
from webmcp_lint.report.summary import summary

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "cyan"}
# Bytes of a long line that are shown before and from the start of the span.
_BEFORE, _WIDTH = 70, 110


def render(outcome: Outcome, root: str) -> str:
    return "".join(_finding(finding, root) for finding in outcome.findings) + summary(outcome)


def location(span: Span, root: str) -> str:
    line, column = span.file.position(span.start)
    return printable(f"{relative(span.file.path, root)}:{line}:{column}")


def _finding(finding: Finding, root: str) -> str:
    colour = COLOURS[finding.severity]
    margin = " " * max(len(str(span.line)) for span in finding.spans)
    heading = style(f"{finding.severity.label}[{finding.rule}]", fg=colour, bold=True)
    lines = [f"{heading}: {style(printable(finding.message), bold=True)}"]
    lines += _excerpt(finding.span, root, margin, "^", "", colour)
    for related in finding.related:
        lines += _excerpt(related.span, root, margin, "-", f" {related.message}", "blue")
    lines.append(f"{margin} {_frame('=')} help: {printable(finding.help)}")
    if finding.fix:
        flags = "--fix" if finding.fix.safe else "--fix --unsafe-fixes"
        lines.append(f"{margin} {_frame('=')} fix: {printable(finding.fix.title)} ({flags})")
    if finding.withheld:
        lines.append(f"{margin} {_frame('=')} no fix: {printable(finding.withheld)}")
    return "\n".join(lines) + "\n\n"


def _frame(text: str) -> str:
    return style(text, fg="blue", bold=True)


def _excerpt(span: Span, root: str, margin: str, mark: str, label: str, colour: str) -> list[str]:
    lines = [f"{margin}{_frame('-->')} {location(span, root)}"]
    if not span.file.data:
        return lines
    line, data = span.file.line_span(span.line), span.file.data
    start = max(line.start, span.start - _BEFORE)
    stop = min(line.end, max(start + _WIDTH, span.start + _WIDTH - _BEFORE))
    end = max(span.start, min(span.end, stop))
    before = ("..." if start > line.start else "") + _shown(data[start : span.start])
    marked = _shown(data[span.start : end])
    text = printable(before + marked + _shown(data[end:stop])) + ("..." if stop < line.end else "")
    underline = " " * _width(before) + style(
        mark * max(_width(marked), 1) + label, fg=colour, bold=True
    )
    return [
        *lines,
        f"{_frame(f'{span.line:>{len(margin)}} |')} {text}".rstrip(),
        f"{margin} {_frame('|')} {underline}",
    ]


def _shown(data: bytes) -> str:
    return printable(decode(data).strip("\ufffd").replace("\t", "    ")) if data else ""


def _width(text: str) -> int:
    """Terminal cells: none for a mark or a joiner, and two for a wide letter or an emoji."""
    # wcwidth knows more cases, but importing it adds about 30 ms to a run.
    shown = (letter for letter in text if category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in shown)
