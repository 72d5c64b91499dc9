"""The default report: an underlined source line for each rule, and its other places."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from click import style

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.spans import Span, decode
from webmcp_lint.report.columns import width
from webmcp_lint.report.folding import Habit, habits
from webmcp_lint.report.plain import counted, printable
from webmcp_lint.report.summary import summary

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "cyan"}
# Bytes of a long line that are shown before and from the start of the span.
_BEFORE, _WIDTH = 70, 110


class _Advice(NamedTuple):
    """The notes under a finding. Each is empty if there is none."""

    help: str
    fix: str
    withheld: str

    def beyond(self, known: "_Advice") -> list[str]:
        """What a reader who has seen `known` must still be told."""
        notes = [self.help] if self.help != known.help else []
        if (self.fix, self.withheld) != (known.fix, known.withheld):
            notes += [note for note in (self.fix, self.withheld) if note] or ["no fix"]
        return notes


def render(outcome: Outcome, root: str, hidden: Sequence[Finding] = ()) -> str:
    # A terminal shows the end of the output, so the errors go there.
    worst_last = sorted(habits(outcome.findings), key=lambda habit: habit.severity)
    return "".join(_entry(habit, root) for habit in worst_last) + summary(outcome, hidden)


def location(span: Span, root: str) -> str:
    line, column = span.file.position(span.start)
    return printable(f"{relative(span.file.path, root)}:{line}:{column}")


def _where(span: Span, root: str) -> str:
    """A running page has no lines."""
    is_page = is_address(span.file.path) and not span.file.data
    return printable(span.file.path) if is_page else location(span, root)


def _entry(habit: Habit, root: str) -> str:
    first, *others = habit.findings
    colour = COLOURS[habit.severity]
    margin = " " * max(len(str(span.line)) for span in first.spans)
    heading = style(f"{habit.severity.label}[{habit.rule}]", fg=colour, bold=True)
    lines = [f"{heading}: {style(printable(first.message), bold=True)}"]
    lines += _excerpt(first.span, root, margin, "^", "", colour)
    for related in first.related:
        lines += _excerpt(related.span, root, margin, "-", f" {printable(related.message)}", "blue")
    lines += [f"{margin} {_frame('=')} {note}" for note in _advice(first) if note]
    lines += [f"{margin} {line}" for line in _repeats(first, others, root)]
    return "\n".join(lines) + "\n\n"


def _advice(finding: Finding) -> _Advice:
    fix, withheld = finding.fix, finding.withheld
    flags = "--fix" if fix and fix.safe else "--fix --unsafe-fixes"
    return _Advice(
        f"help: {printable(finding.help)}",
        f"fix: {printable(fix.title)} ({flags})" if fix else "",
        f"no fix: {printable(withheld)}" if withheld else "",
    )


def _repeats(first: Finding, others: list[Finding], root: str) -> Iterator[str]:
    """The other places. Notes that differ from the first's stand once for all that share them."""
    known = _advice(first)
    notes = [tuple(_advice(finding).beyond(known)) for finding in others]
    uses = Counter(notes)
    lists: dict[tuple[str, ...], list[list[str]]] = {(): []}
    for finding, own in zip(others, notes, strict=True):
        place = _place(finding, first, root)
        if uses[own] > 1:
            lists.setdefault(own, []).append(place)
        else:
            lists[()].append([*place, *(f"  {note}" for note in own)])
    for shared, places in lists.items():
        if places:
            title = f"also in {counted(len(places), 'place')}"
            yield f"{_frame('=')} {title}{', each with' if shared else ''}:"
            yield from (f"    {line}" for lines in (shared, *places) for line in lines)


def _place(finding: Finding, first: Finding, root: str) -> list[str]:
    # A consequence that the heading has given is not said again.
    message = finding.message.removesuffix("".join(first.message.partition(", so ")[1:]))
    return [
        _where(finding.span, root) + f": {printable(message)}" * (finding.message != first.message),
        *(f"  {_where(other.span, root)}: {printable(other.message)}" for other in finding.related),
    ]


def _frame(text: str) -> str:
    return style(text, fg="blue", bold=True)


def _excerpt(span: Span, root: str, margin: str, mark: str, label: str, colour: str) -> list[str]:
    lines = [f"{margin}{_frame('-->')} {_where(span, root)}"]
    if not span.file.data:
        return lines
    line, data = span.file.line_span(span.line), span.file.data
    start = max(line.start, span.start - _BEFORE)
    stop = min(line.end, max(start + _WIDTH, span.start + _WIDTH - _BEFORE))
    end = max(span.start, min(span.end, stop))
    before = ("..." if start > line.start else "") + _shown(data[start : span.start])
    marked = _shown(data[span.start : end])
    text = printable(before + marked + _shown(data[end:stop])) + ("..." if stop < line.end else "")
    underline = " " * width(before) + style(
        mark * max(width(marked), 1) + label, fg=colour, bold=True
    )
    return [
        *lines,
        f"{_frame(f'{span.line:>{len(margin)}} |')} {text}".rstrip(),
        f"{margin} {_frame('|')} {underline}",
    ]


def _shown(data: bytes) -> str:
    return printable(decode(data).strip("\ufffd").replace("\t", "    ")) if data else ""
