"""Keeping text from linted files as text, in a terminal, a CI log, JSON and Markdown."""

import io
import json
import re
from itertools import groupby
from typing import Any

# Controls, line and direction marks, tag characters, and halves of a surrogate pair.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_LINE_END = re.compile(r"\r\n?|\n")
# A code span, a word of ASCII, or any other character.
_PIECE = re.compile(r"`[^`]+`|[!-_a-~]+|.")
# GitHub makes links of addresses, mentions and references, however their marks are escaped.
_STAYS_CODE = re.compile(r"^`.|@\w|#\d|://|www\.|\bgh-\d", re.IGNORECASE)
_MARK = re.compile(r"[\\`*_\[\]<>&~#$]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=[\w+-]+:)")


def printable(text: str) -> str:
    """One line, which can neither drive a terminal nor be a GitHub runner's command."""
    text = _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return re.sub(
        r"^(\s*):(?=:)", r"\1\\:", text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    )


def lines_of(text: str) -> list[str]:
    return [printable(line) for line in _LINE_END.split(text.strip())]


def json_text(data: Any) -> str:
    # `dumps` would hold every piece of a long report at once.
    json.dump(data, written := io.StringIO(), indent=2)
    text = written.getvalue().replace("\x7f", "\\u007f")
    return re.sub(r"(##(?:vso)?)\[", r"\1\\u005b", text) + "\n"


def markdown_prose(text: str) -> str:
    """Text of any number of lines, as one line with no markup but its code spans and breaks."""
    return "<br>".join(_prose_line(line.strip()) for line in lines_of(text))


def _prose_line(line: str) -> str:
    runs = groupby(_PIECE.findall(line), lambda piece: bool(_STAYS_CODE.search(piece)))
    return "".join(
        markdown_code("".join(run).replace("`", ""))
        if is_code
        else _MARK.sub(r"\\\g<0>", "".join(run))
        for is_code, run in runs
    )


def markdown_code(text: str) -> str:
    """A code span that no backtick in the text can end."""
    text = printable(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
