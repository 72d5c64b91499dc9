"""Strings and numbers: literals, templates, concatenation and the common string methods."""

import html
import re
import textwrap
from collections.abc import Callable
from itertools import product
from math import prod

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import (
    Arr,
    Gap,
    Host,
    Prim,
    Term,
    either,
    gap_for,
    options,
    string_of,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span, decode
from webmcp_lint.source.syntax import parts, substitutions, unescape

_MOST_VARIANTS = 32
_NAME_PART = re.compile(r"(?:^|\.)(?:name|id|toolName)$")
# Only a class or a run of plain characters, which Python reads alike and cannot backtrack on.
_SIMPLE_PATTERN = re.compile(r"\^?(?:(?:\[[^\[\]]+\]|\\[sdw.\-/])\+?|[\w -]+)\$?")
_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "trim": str.strip,
    "trimStart": str.lstrip,
    "trimEnd": str.rstrip,
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
    "toString": str,
}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "includes": str.__contains__,
}


def placeholder(span: Span) -> Gap:
    return Gap("the server fills it in from a template", span, "fetched")


def string(frame: Frame, node: Node) -> Term:
    span = frame.span(node)
    if frame.script.placeholders and frame.script.is_templated(node):
        return placeholder(span)
    return Prim(unescape(frame.text(node)[1:-1]), span)


def jsx_string(frame: Frame, node: Node) -> Term:
    """A JSX attribute has entities, and no escapes."""
    return Prim(html.unescape(frame.text(node)[1:-1]).replace("\r\n", "\n"), frame.span(node))


def number(frame: Frame, node: Node) -> Term:
    digits, span = frame.text(node).replace("_", ""), frame.span(node)
    if digits.endswith("n"):
        return Host("bigint", span)
    try:
        has_base = digits.lower().startswith(("0x", "0o", "0b"))
        return numeric(float(int(digits, 0) if has_base else digits), span)
    except (ValueError, OverflowError):
        return Gap("it is not a number that can be read", span)


def numeric(value: float, span: Span) -> Prim:
    return Prim(int(value) if abs(value) < 2**53 and value == int(value) else value, span)


def template(frame: Frame, node: Node) -> Term:
    span, data = frame.span(node), frame.script.data
    if frame.script.placeholders and frame.script.is_templated(node):
        return placeholder(span)
    pieces: list[tuple[Term, Node | None]] = []
    start = node.start_byte + 1
    for hole in substitutions(node):
        pieces.append((Prim(unescape(decode(data[start : hole.start_byte])), span), None))
        pieces += [(frame.value(inner), inner) for inner in parts(hole)]
        start = hole.end_byte
    pieces.append((Prim(unescape(decode(data[start : node.end_byte - 1])), span), None))
    return concatenate([name_part(frame, term, source) for term, source in pieces], span)


def name_part(frame: Frame, term: Term, source: Node | None) -> Term:
    """In `${prefix}.${tool.name}`, only the second part says where the name is given."""
    if source is None or not isinstance(term, Prim) or term.given_at is None:
        return term
    return term if _NAME_PART.search(frame.text(source)) else Prim(term.value, term.span)


def concatenate(pieces: list[Term], span: Span, separator: str = "") -> Term:
    choices: list[list[Prim]] = []
    for piece in pieces:
        known = [option for option in options(piece) if isinstance(option, Prim)]
        if len(known) < len(options(piece)):
            return gap_for(piece, span)
        choices.append(known)
    if prod(map(len, choices)) > _MOST_VARIANTS:
        return Gap("it depends on conditions", span)
    return either((_join(variant, separator, span) for variant in product(*choices)), span)


def _join(pieces: tuple[Prim, ...], separator: str, span: Span) -> Term:
    texts = [piece.text for piece in pieces]
    if sum(map(len, texts)) + len(separator) * len(texts) > limits.TEXT_LENGTH:
        return _too_long(span)
    given = next((piece.given_at for piece in reversed(pieces) if piece.given_at), None)
    return Prim(separator.join(texts), span, given)


def _too_long(span: Span) -> Gap:
    return Gap(f"it makes text of over {limits.TEXT_LENGTH:,} characters", span, "limit")


def dedent(term: Term) -> Term:
    text = string_of(term)
    return term if text is None else Prim(textwrap.dedent(text).strip(), term.span)


def method(base: Prim, name: str, arguments: list[Term], span: Span) -> Term:
    text = base.text
    values = [item.value if isinstance(item, Prim) else item for item in arguments]
    match name, values:
        case _, [] if name in _CONVERSIONS:
            return Prim(_CONVERSIONS[name](text), span, base.given_at)
        case _, [str(part)] if name in _TESTS:
            return Prim(_TESTS[name](text, part), span)
        case "concat", _:
            return concatenate([base, *arguments], span)
        case "split", [str(separator)] if separator and text.count(separator) < limits.LIST_LENGTH:
            return Arr([Prim(piece, span) for piece in text.split(separator)], span)
        case "repeat", [int(times)]:
            too_long = len(text) * times > limits.TEXT_LENGTH
            return _too_long(span) if too_long else Prim(text * times if text else "", span)
        case "slice", [int(start)]:
            return Prim(text[start:], span, base.given_at)
        case "slice", [int(start), int(end)]:
            return Prim(text[start:end], span, base.given_at)
        case "charAt", [int(at)]:
            return Prim(text[at : at + 1], span)
        case "replace" | "replaceAll", [old, str(new)] if "$" not in new:
            return _replace(base, old, new, name == "replaceAll", span)
    return Gap(f"`{name}` is worked out at run time", span)


def _replace(base: Prim, old: object, new: str, everywhere: bool, span: Span) -> Term:
    if len(base.text) * len(new) > limits.TEXT_LENGTH:
        return _too_long(span)
    if isinstance(old, str):
        return Prim(base.text.replace(old, new, -1 if everywhere else 1), span, base.given_at)
    if isinstance(old, Host) and old.kind == "regexp" and _SIMPLE_PATTERN.fullmatch(old.detail):
        flags = old.span.text.rpartition("/")[2]
        try:
            pattern = re.compile(old.detail, re.ASCII | (re.IGNORECASE if "i" in flags else 0))
        except re.error:
            return gap_for(old, span)
        return Prim(
            pattern.sub(lambda _: new, base.text, int("g" not in flags)), span, base.given_at
        )
    return Gap("`replace` is worked out at run time", span)
