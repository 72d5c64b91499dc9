"""The edits to one script, gathered so that none overlaps another."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.fixes.style import style_of
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.findings import Edit
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

# A line that starts with one of these continues the line before it.
CONTINUES = tuple("([`+-<")
# Lines that start inside these are a part of a value.
_VERBATIM = ("template_string", "string")
_START = attrgetter("start")


class _Change(NamedTuple):
    start: int
    end: int
    # Of two changes at one place, the lower comes first.
    rank: float
    text: str


class Draft:
    """Texts have `\\n` for a line's end. `edits` gives them the file's own."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.style = style_of(script)
        # In the order of their starts.
        self._changes: list[_Change] = []
        self._indents: dict[int, _Change] = {}

    def replace(self, node: Node, text: str) -> None:
        self.replace_range(node.start_byte, node.end_byte, text)

    def replace_range(self, start: int, end: int, text: str) -> None:
        """Earlier changes within the range are dropped."""
        near = self._starting_in(start, end)
        self._changes[near] = [c for c in self._changes[near] if not _is_within(c, start, end)]
        insort(self._changes, _Change(start, end, 0, text), key=_START)

    def insert(self, offset: int, text: str, rank: float = 0) -> None:
        insort(self._changes, _Change(offset, offset, rank, text), key=_START)

    def _starting_in(self, start: int, end: int) -> slice:
        first = bisect_left(self._changes, start, key=_START)
        return slice(first, bisect_right(self._changes, end, first, key=_START))

    def wrap(self, node: Node, before: str, after: str) -> None:
        """A later wrap goes around an earlier one."""
        self.insert(node.start_byte, before, -len(self._changes) / 1e6 + 0.5)
        self.insert(node.end_byte, after, len(self._changes) / 1e6 - 0.5)

    def text(self, node: Node) -> str:
        return self.text_of_range(node.start_byte, node.end_byte)

    def text_of_range(self, start: int, end: int) -> str:
        """As it stands with the changes so far."""
        pieces, position = [], start
        near = self._changes[self._starting_in(start, end)]
        for change in sorted((c for c in near if _is_within(c, start, end)), key=_order):
            pieces += [Span(self.script.file, position, change.start).text, change.text]
            position = change.end
        return "".join([*pieces, Span(self.script.file, position, end).text]).replace("\r\n", "\n")

    def is_gone(self, node: Node) -> bool:
        return any(c.start <= node.start_byte and node.end_byte <= c.end for c in self._changes)

    def writes(self, name: str, scope: Node) -> bool:
        inside = self._changes[self._starting_in(*scope.byte_range)]
        return any(name in change.text for change in inside)

    def starts_line(self, node: Node) -> bool:
        return not self._lead(node).text.strip(" \t;")

    def ends_line(self, node: Node) -> bool:
        line = self.script.file.line_span(self.script.span(node).at_end().line)
        return not Span(line.file, node.end_byte, line.end).text.strip()

    def _lead(self, node: Node) -> Span:
        span = self.script.span(node)
        return Span(span.file, span.file.line_span(span.line).start, span.start)

    def end_of(self, statement: Node) -> int:
        """Before a `;` that only opens the next line."""
        stop = _last_token(statement)
        if stop.type == ";" and not self._lead(stop).text.strip() and stop.prev_sibling:
            return stop.prev_sibling.end_byte
        return statement.end_byte

    def replace_statement(self, statement: Node, expression: str) -> None:
        end = self.end_of(statement)
        is_stopped = end == statement.end_byte and _last_token(statement).type == ";"
        following = statement.next_named_sibling
        is_joined = following and following.type != "comment" and not self.starts_line(following)
        is_continued = following and self.script.text(following).startswith(CONTINUES)
        needs_stop = end == statement.end_byte and (is_stopped or is_joined or is_continued)
        stop = ";" if needs_stop else self.style.semicolon
        self.replace_range(statement.start_byte, end, expression + stop)

    def remove(self, node: Node) -> None:
        """With its lines, if it has them to itself. Its comments stay."""
        indent, start, end = self.script.span(node).indent, node.start_byte, self.end_of(node)
        comments = [self.script.text(c) for c in lasting_comments(self.script, node)]
        if comments:
            ending = "" if self.ends_line(node) else f"\n{indent}"
            self.replace_range(start, end, f"\n{indent}".join(comments) + ending)
            return
        if not self._lead(node).text.strip() and self.ends_line(node) and end == node.end_byte:
            file = self.script.file
            following = file.line_starts[file.line_of(end) :][:1]
            start, end = self._lead(node).start, following[0] if following else end
            lines = range(file.line_of(start) - 1, file.line_of(end) + 1)
            if lines[0] and not any(file.line_span(n).text for n in (lines[0], lines[-1])):
                end = min(len(file.data), end + len(file.newline))  # two blank lines would meet
        elif self.script.data[end : end + 1] == b" ":
            end += 1
        self.replace_range(start, end, "")

    def shift(self, node: Node, old: str, new: str) -> None:
        """Give the node's later lines another indent. The first word on a line holds."""
        script = self.script
        lines = script.file.line_starts[script.span(node).line : script.span(node).at_end().line]
        for start in lines if old != new else ():
            at = script.root.descendant_for_byte_range(start - 1, start)
            is_value = at and any(n.type in _VERBATIM for n in (at, *script.ancestors(at)))
            line = script.file.line_span(script.file.line_of(start)).text
            if line.strip() and line.startswith(old) and not is_value:
                self._indents.setdefault(start, _Change(start, start + len(old), -9, new))

    def edits(self) -> list[Edit]:
        file, merged = self.script.file, list[_Change]()
        indents = [
            line
            for line in self._indents.values()
            if not any(c.start <= line.start < c.end for c in self._changes)
        ]
        for change in sorted([*self._changes, *indents], key=_order):
            # In half-typed code, one call may hold the next, or reach past its statement.
            if change.end < change.start or (merged and change.start < merged[-1].end):
                raise Withheld("Two of its changes overlap. Correct the file's syntax first.")
            if merged and change.start == merged[-1].end:
                last = merged.pop()
                change = _Change(last.start, change.end, 0, last.text + change.text)
            merged.append(change)
        return [
            Edit(
                Span(file, c.start, c.end), c.text.replace("\r\n", "\n").replace("\n", file.newline)
            )
            for c in merged
        ]


def _last_token(node: Node) -> Node:
    while node.children:
        node = node.children[-1]
    return node


def _order(change: _Change) -> tuple[int, bool, float]:
    return change.start, change.end > change.start, change.rank


def _is_within(change: _Change, start: int, end: int) -> bool:
    """An insertion at an edge is inside if it wraps what is there."""
    if change.start != change.end or start < change.start < end:
        return start <= change.start and change.end <= end
    opens, closes = 0 < change.rank < 1, -1 < change.rank < 0
    return start < end and ((change.start == start and opens) or (change.end == end and closes))


def comments_in(node: Node) -> list[Node]:
    return [found for found in syntax.descendants(node) if found.type == "comment"]


def has_template_logic(script: Script, node: Node) -> bool:
    """A server's template decides which parts of it reach the page."""
    start, end = script.extent[1:] if node == script.root else node.byte_range
    return any(p.is_blank and start <= p.start < end for p in script.placeholders)


def lasting_comments(script: Script, node: Node) -> list[Node]:
    """Those to keep when the node goes. TypeScript objects to a directive that has no error."""
    return [comment for comment in comments_in(node) if not expects_an_error(script, comment)]


def expects_an_error(script: Script, comment: Node) -> bool:
    return any(script.mentions(word, comment) for word in (b"@ts-expect-error", b"@ts-ignore"))


def directives_above(script: Script, statement: Node) -> list[Node]:
    """The comments that are about the next line, first to last."""
    found: list[Node] = []
    while (above := statement.prev_named_sibling) and above.type == "comment":
        if not (expects_an_error(script, above) or script.mentions(b"-next-line", above)):
            break
        found.insert(0, statement := above)
    return found


def variants_of(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{number}" for number in count(2))
