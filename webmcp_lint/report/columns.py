"""Text in a terminal's cells. wcwidth is slow to import, and ASCII does not need it."""

from collections.abc import Container, Sequence
from typing import Any

_GAP = "  "


def width(text: str) -> int:
    """Of text without control characters."""
    if text.isascii():
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def wrapped(text: str, most: int, indent: int, hanging: int) -> list[str]:
    """It is broken only at spaces. Lines after the first are indented by `hanging` more."""
    options: dict[str, Any] = {
        "initial_indent": " " * indent,
        "subsequent_indent": " " * (indent + hanging),
        "break_long_words": False,
        "break_on_hyphens": False,
    }
    if text.isascii():
        import textwrap

        return textwrap.wrap(text, most, **options)
    import wcwidth

    return wcwidth.wrap(text, most, **options)


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], to_right: Container[str] = ()
) -> list[str]:
    """The headings, a rule, and a line for each row. `to_right` has the headings of numbers."""
    rooms = [
        max([width(heading + _GAP), *(width(row[n]) for row in rows)])
        for n, heading in enumerate(headings)
    ]

    def padded(cell: str, heading: str, room: int) -> str:
        padding = " " * (room - width(cell))
        return padding + cell if heading in to_right else cell + padding

    lines = (headings, ["-" * room for room in rooms], *rows)
    return [_GAP.join(map(padded, cells, headings, rooms)).rstrip() for cells in lines]
