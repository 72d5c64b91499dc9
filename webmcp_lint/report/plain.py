"""Keeping text from linted files as text, in a terminal, a CI log, JSON and Markdown."""

import json
import re
from typing import Any

# Controls, line and direction marks, tag characters, and halves of a surrogate pair.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """One line, which can neither drive a terminal nor be a GitHub runner's command."""
    text = _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return re.sub(
        r"^(\s*):(?=:)", r"\1\\:", text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    )


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2).replace("##[", "##\\u005b").replace("\x7f", "\\u007f") + "\n"


def markdown(text: str) -> str:
    """Inside a code span nothing is a link, a mention or a tag. Outside, each mark is escaped."""
    pieces = printable(text).split("`")
    if len(pieces) % 2 == 0:
        pieces = ["'".join(pieces)]
    return "".join(
        "`" + piece.replace("|", "\\|") + "`"
        if index % 2 and piece
        else re.sub(r"[\\*_\[\]<>|&~#@!$:]", lambda found: f"&#{ord(found[0])};", piece)
        for index, piece in enumerate(pieces)
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
