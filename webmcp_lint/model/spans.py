"""Places in files. They are byte ranges; only reporters turn them into lines and columns."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from typing import Literal, NamedTuple

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]

_LINE_END = re.compile(rb"\r\n?|\n")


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

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def line_starts(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        return [first, *(match.end() for match in _LINE_END.finditer(self.data))]

    @property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.data else "\n"

    def line_of(self, offset: int) -> int:
        return max(1, bisect_right(self.line_starts, offset))

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> Position:
        line = self.line_of(offset)
        return Position(line, length_in(unit, self.data[self.line_starts[line - 1] : offset]) + 1)

    def line_span(self, line: int) -> "Span":
        """The line without its line end."""
        start = self.line_starts[line - 1]
        found = _LINE_END.search(self.data, start)
        return Span(self, start, found.start() if found else len(self.data))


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
        line = self.file.line_span(self.line).text
        return line[: len(line) - len(line.lstrip(" \t"))]

    def contains(self, other: "Span") -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    def at_start(self) -> "Span":
        return Span(self.file, self.start, self.start)

    def at_end(self) -> "Span":
        return Span(self.file, self.end, self.end)

    def first_line(self) -> "Span":
        end = max(self.start, self.file.line_span(self.line).end)
        return Span(self.file, self.start, min(self.end, end))
