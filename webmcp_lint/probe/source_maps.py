"""From a place in a built script to the place in its source, by a source map (ECMA-426)."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

_DIGITS = {
    digit: value
    for value, digit in enumerate(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    )
}
_GOES_ON = 0b100000


class Original(NamedTuple):
    """The line and the column count from 0."""

    name: str
    text: str | None
    line: int
    column: int


@lru_cache(maxsize=64)
def original_place(source_map: str, line: int, column: int) -> Original | None:
    try:
        return _in_map(json.loads(source_map), line, column)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # it comes from the page, and may be anything


def _in_map(data: dict[str, Any], line: int, column: int) -> Original | None:
    for section in reversed(data.get("sections", [])):
        top, left = section["offset"]["line"], section["offset"]["column"]
        if (top, left) <= (line, column):
            return _in_map(section["map"], line - top, column - left * (line == top))
    found = None
    # Each number is the step from the last of its kind.
    source = [0, 0, 0]
    for number, row in enumerate(data["mappings"].split(";", line + 1)[: line + 1]):
        start = 0
        for segment in filter(None, row.split(",")):
            step, *steps = _numbers(segment)
            start += step
            if number == line and start > column:
                break
            source = [now + by for now, by in zip(source, steps, strict=False)] or source
            found = source if number == line and steps else None
    if found is None:
        return None
    index, line, column = found
    text = dict(enumerate(data.get("sourcesContent") or [])).get(index)
    return Original(
        str(data["sources"][index]), text if isinstance(text, str) else None, line, column
    )


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(_DIGITS.__getitem__, segment):
        value |= (digit & ~_GOES_ON) << shift
        shift += 5
        if not digit & _GOES_ON:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
