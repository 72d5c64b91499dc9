"""What the placeholders of a server's template do to a form: choose, repeat, or add to it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from webmcp_lint.model import guesses
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source.placeholders import Placeholder

Effect = Literal["choose", "repeat", "otherwise", "end", "none", "other block", "unknown"]

_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_DELIMITERS = r"\A(?:<\?(?:php)?|<%|\{%|\{\{|@)[-~_+]?|[-~_+]?(?:\?>|%>|%\}|\}\})\Z"
_BRACKETS = r"\([^()]*\)"
_CHOICES = "if|unless|case|switch|isset|auth|guest|can|cannot|canany|with|ifequal|ifchanged"
_LOOPS = "for|foreach|forelse|while|range|each|tablerow"
# By the first that matches the start of the code.
_EFFECTS: dict[Effect, str] = {
    "otherwise": r"\}?\s*(?:else\w*|elif|elsif|when|empty|\^$)\b",
    "end": rf"end(?:{_CHOICES}|{_LOOPS})?\b|/|\}}[\s;)]*$",
    "choose": rf"#?\s*(?:{_CHOICES})\b|[#^]\s*[\w.]+$",
    "repeat": rf"#?\s*(?:{_LOOPS})\b|\S+\.(?:each\w*|forEach|map|times)\b",
    "none": r"(?:set|assign|load|csrf_token|url|static|now|break|continue|cycle|firstof|php|default"
    r"|(?:end)?(?:(?:block)?trans(?:late)?|spaceless|autoescape))\b"
    r"|(?:const |let |var )?\$?\w+\s*(?:[-+.:|]*=|\+\+)",
    "other block": r"#|(?:define|block)\s*\"|.*(?:\bdo(?:\s*\|.*\|)?|\{)$",
}
# In a language whose statements are free code, these write to the page.
_WRITES = r"(?i)\b(?:echo|print\w*|include\w*|require\w*|render\w*|concat|write)\b"
_PHP_WITHOUT_OUTPUT = (
    rf"(?:[\s{{}}:;]|\b(?:(?:end|else)?(?:if|{_LOOPS}|switch)|else|break|continue|default)\b"
    r"|\bcase\b[^:;]*+|\$[\w\[\]]+\s*(?:[-+.]?=|\+\+)[^;]*+)*+"
)
_UNESCAPED = r"\{!!|\{\{\{|<%-|\{@"
_CONTROL = r"(?i)<(?:input|select|textarea)\b"


class Arm(NamedTuple):
    """A stretch of markup that one statement decides on."""

    start: int
    end: int
    # Where the first statement of its block stands, and which of the block's arms it is.
    block: int
    number: int
    is_loop: bool


def _code(file: SourceFile, placeholder: Placeholder) -> str:
    return file.data[placeholder.start : placeholder.end].decode("utf-8", "replace")


def _effect(text: str) -> Effect:
    if re.match(r"\{[^{%#/:]", text):  # an expression of Astro's, up to its first tag
        return "repeat" if ".map" in text else "choose"
    code = re.sub(_DELIMITERS, "", re.sub(_STRING, '""', text)).strip()
    return next((e for e, pattern in _EFFECTS.items() if re.match(pattern, code, re.S)), "unknown")


def may_add_fields(file: SourceFile, placeholder: Placeholder) -> bool:
    text = _code(file, placeholder)
    code = re.sub(_STRING, '""', text)
    if re.search(_CONTROL, text):
        return True
    if not placeholder.is_blank:
        return bool(re.match(_UNESCAPED, text) or guesses.ABOUT_FIELDS.search(code))
    if text.startswith("<?"):
        code, count = re.sub(_DELIMITERS, "", code), 1
        while count:
            code, count = re.subn(_BRACKETS, "", code)
        return bool(re.search(_WRITES, code)) or not re.fullmatch(_PHP_WITHOUT_OUTPUT, code)
    is_free_code = text.startswith(("<%", "@php"))
    if is_free_code and re.search(_WRITES, code):
        return True
    return _effect(text) in ("unknown", "other block")


def only_decides(file: SourceFile, statement: Placeholder) -> bool:
    """It puts no words of its own on the page."""
    is_block = _effect(_code(file, statement)) in ("choose", "repeat", "otherwise", "end")
    return is_block and not may_add_fields(file, statement)


def arms_of(file: SourceFile, statements: list[Placeholder], end: int) -> Iterator[Arm]:
    """`end` is where a block that is never closed ends."""
    blocks: list[Arm] = []
    for statement in statements:
        text = _code(file, statement)
        effect = _effect(text)
        is_choice, is_loop = effect in ("choose", "otherwise"), effect == "repeat"
        arm = Arm(statement.end, end, statement.start, 0, is_loop)
        if (is_choice or is_loop) and (closed_at := _end_of_braces(file, statement, text)):
            yield arm._replace(end=closed_at)
        elif effect in ("otherwise", "end") and blocks:
            last = blocks.pop()
            yield last._replace(end=statement.start)
            blocks += [arm._replace(block=last.block, number=last.number + 1)] * is_choice
        elif effect in ("choose", "repeat", "other block"):
            blocks.append(arm)
    yield from blocks


def _end_of_braces(file: SourceFile, statement: Placeholder, text: str) -> int | None:
    """Razor, Angular and Astro end a block with a brace that stands in the markup."""
    if text.startswith("@") and file.data[statement.end : statement.end + 40].lstrip()[:1] == b"{":
        start = statement.end
    elif re.match(r"\{[^{%#/:]", text):
        start = statement.start
    else:
        return None
    depth = 0
    for brace in re.compile(rb"[{}]").finditer(file.data, start):
        depth += 1 if brace[0] == b"{" else -1
        if depth == 0:
            return brace.start()
    return None
