"""From a place in a built script to the place in its source, by a source map (ECMA-426)."""

import json
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

_DIGITS = {
    digit: value
    for value, digit in enumerate(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    )
}
_GOES_ON = 0b100000
_FIELDS = 4
# A map comes from the page, and may be anything.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Original(NamedTuple):
    """The line and the column count from 0."""

    name: str
    text: str | None
    line: int
    column: int


def original_place(source_map: str, line: int, column: int) -> Original | None:
    try:
        return _parsed(source_map).place(line, column)
    except _DAMAGE:
        return None


@lru_cache(maxsize=16)
def _parsed(source_map: str) -> "_Map":
    """A bundle's map has megabytes, and is asked for each call in it."""
    try:
        return _Map(json.loads(source_map))
    except _DAMAGE:
        return _Map({"mappings": ""})


class _Map:
    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._sections: list[tuple[tuple[int, int], _Map]] = [
            ((section["offset"]["line"], section["offset"]["column"]), _Map(section["map"]))
            for section in data.get("sections", [])
        ]
        self._rows = [] if self._sections else [*_rows(data["mappings"])]

    def place(self, line: int, column: int) -> Original | None:
        for (top, left), inner in reversed(self._sections):
            if (top, left) <= (line, column):
                return inner.place(line - top, column - left * (line == top))
        row = self._rows[line] if line >= 0 else array("q")
        end = bisect_right(row[::_FIELDS], column) * _FIELDS
        if not end or row[end - _FIELDS + 1] < 0:
            return None
        _, index, line, column = row[end - _FIELDS : end]
        text = dict(enumerate(self._data.get("sourcesContent") or [])).get(index)
        name = str(self._data["sources"][index])
        return Original(name, text if isinstance(text, str) else None, line, column)


def _rows(mappings: str) -> Iterator["array[int]"]:
    """For each segment of a line: its column, and its source's index (or -1), line and column."""
    numbers = cache(lambda segment: [*_numbers(segment)])
    index = line = column = 0
    for text in mappings.split(";"):
        row, start = array("q"), 0
        for steps in map(numbers, filter(None, text.split(","))):
            # Each number is the step from the last of its kind.
            start += steps[0]
            if steps[1:]:
                index, line, column = index + steps[1], line + steps[2], column + steps[3]
            row.extend((start, index if steps[1:] else -1, line, column))
        yield row


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(_DIGITS.__getitem__, segment):
        value |= (digit & ~_GOES_ON) << shift
        shift += 5
        if value >> 32:
            raise ValueError("the format allows 32 bits")
        if not digit & _GOES_ON:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
