"""Places in files. They are byte ranges; only reporters turn them into lines and columns."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]

_LINE_END = re.compile(rb"\r\n?|\n")
_INDENT = re.compile(rb"[ \t]*")
# A long line is measured in stretches of about this many bytes, each of whole characters.
_STRIDE = 1024
_STRETCH = re.compile(rb"(?s).{1,%d}[\x80-\xbf]*" % _STRIDE)


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def length_in(unit: ColumnUnit, data: bytes) -> int:
    if unit == "utf-8" or data.isascii():
        return len(data)
    text = decode(data)
    return len(text) if unit == "utf-32" else len(text.encode("utf-16-le")) // 2


class Position(NamedTuple):
    """A line and a column, both counted from 1."""

    line: int
    column: int


class SourceFile:
    """The bytes of one file as they were read. Two readings are never equal."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._milestones: dict[ColumnUnit, list[tuple[int, int]]] = {}

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def line_starts(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        return [first, *(match.end() for match in _LINE_END.finditer(self.data))]

    @cached_property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.data else "\n"

    def line_of(self, offset: int) -> int:
        return max(1, bisect_right(self.line_starts, offset))

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> Position:
        line = self.line_of(offset)
        start = self.line_starts[line - 1]
        if offset - start > _STRIDE:
            return Position(line, self._length(offset, unit) - self._length(start, unit) + 1)
        return Position(line, length_in(unit, self.data[start:offset]) + 1)

    def _length(self, offset: int, unit: ColumnUnit) -> int:
        """That of all the text before an offset."""
        if unit not in self._milestones:
            found = self._milestones[unit] = [(0, 0)]
            for stretch in _STRETCH.finditer(self.data):
                found.append((stretch.end(), found[-1][1] + length_in(unit, stretch[0])))
        milestones = self._milestones[unit]
        start, length = milestones[bisect_right(milestones, offset, key=itemgetter(0)) - 1]
        return length + length_in(unit, self.data[start:offset])

    def line_span(self, line: int) -> "Span":
        """The line without its line end."""
        start = self.line_starts[line - 1]
        if line == len(self.line_starts):
            return Span(self, start, len(self.data))
        end = self.line_starts[line]
        return Span(self, start, end - (2 if self.data.endswith(b"\r\n", start, end) else 1))


class Span(NamedTuple):
    file: SourceFile
    start: int
    end: int

    @property
    def text(self) -> str:
        return decode(self.file.data[self.start : self.end])

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    @property
    def order(self) -> tuple[str, int, int]:
        return self.file.path, self.start, self.end

    @property
    def indent(self) -> str:
        """The white space that starts the span's first line."""
        found = _INDENT.match(self.file.data, self.file.line_starts[self.line - 1])
        return decode(found[0]) if found else ""

    def contains(self, other: "Span") -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    def at_start(self) -> "Span":
        return Span(self.file, self.start, self.start)

    def at_end(self) -> "Span":
        return Span(self.file, self.end, self.end)

    def first_line(self) -> "Span":
        end = max(self.start, self.file.line_span(self.line).end)
        return Span(self.file, self.start, min(self.end, end))
