"""The origin-trial tokens that one file puts on a page, in a meta element or a header."""

import base64
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.forms.elements import Elements
from webmcp_lint.discover.forms.markup_elements import from_markup
from webmcp_lint.discover.markers import TRIAL_NAME
from webmcp_lint.evaluate import Frame, Machine, Term, terms
from webmcp_lint.model import standard
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Markup
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

# A version, a signature and a length come before the JSON.
_PAYLOAD_START = 69
_NAME = re.compile(TRIAL_NAME, re.IGNORECASE)
_TAG_OR_HEADER = re.compile(
    r"""origin-trial(?:\\?["']?\s+content=|:)|content=.*origin-trial""", re.I
)
_TOKEN = re.compile(r"A[A-Za-z0-9+/]{120,}=*")
_EQUIV = ("http-equiv", "httpequiv")
# The key or the attribute that names the trial, and the one beside it that holds the token.
_HELD_BESIDE = {**dict.fromkeys(_EQUIV, "content"), "key": "value", "name": "value"}


class Token(NamedTuple):
    """One for WebMCP, or one that cannot be read and so has no `expiry`."""

    expiry: datetime | None
    use: Span
    # Its text. None where it is not known to reach a page.
    span: Span | None = None


def tokens_in(machine: Machine, document: Document) -> Iterator[Token]:
    served = [held.markup() for held in document.strings.pages]
    for markup in filter(None, [document.markup, *served]):
        yield from _in_markup(machine, document, markup)
    for script in document.scripts:
        yield from _in_script(machine.frame(script))
    holes = document.markup.placeholders if document.markup else []
    server_code = [Span(document.file, *hole[:2]) for hole in holes if not hole.is_comment]
    for span in (*server_code, *(span for _, span in document.unread)):
        if _NAME.search(span.file.data, span.start, span.end) and not _has_tag(document, span):
            yield from perhaps_in(Span(span.file, 0, len(span.file.data)))


def perhaps_in(text: Span) -> Iterator[Token]:
    """For text that names the trial and is not parsed. Its tokens only ever keep a page working."""
    written = _TOKEN.findall(text.text)
    for token in written or ["unknown"]:
        yield from _decoded(token, text)


def _has_tag(document: Document, code: Span) -> bool:
    tags = document.markup.tags if document.markup else []
    return any(tag.span.contains(code) for tag in tags)


def _decoded(text: str, use: Span, span: Span | None = None) -> Iterator[Token]:
    try:
        payload = json.loads(base64.b64decode(text)[_PAYLOAD_START:])
        if payload["feature"] == standard.TRIAL:
            yield Token(datetime.fromtimestamp(payload["expiry"], UTC), use, span)
    except (ValueError, KeyError, TypeError, OverflowError, OSError, RecursionError):
        yield Token(None, use)


def _of_value(term: Term | None, use: Span) -> Iterator[Token]:
    for option in terms.present(term) if term else ():
        text = terms.string_of(option)
        if text is None:
            yield Token(None, use)
        # A header may list several.
        for token in filter(str.strip, (text or "").split(",")):
            yield from _decoded(token, use, option.span)


def _in_markup(machine: Machine, document: Document, markup: Markup) -> Iterator[Token]:
    elements = Elements(machine, from_markup(machine, document, markup))
    for meta in (element for element in elements.all if element.tag == "meta"):
        names = ((elements.text(meta, key) or "").encode() for key in _EQUIV)
        if any(map(_NAME.fullmatch, names)):
            yield from _of_value(elements.value(meta, "content"), meta.span)
            yield from [Token(None, meta.span)] * meta.has_spread


def _in_script(frame: Frame) -> Iterator[Token]:
    script = frame.script
    for found in _NAME.finditer(script.data, *script.extent[1:]):
        piece = script.root.descendant_for_byte_range(*found.span())
        string = script.parent(piece) if piece and piece.type == "string_fragment" else None
        if string is None:
            continue
        if string.end_byte - string.start_byte == len(found[0]) + 2:
            yield from _named_by(frame, string)
        elif _TAG_OR_HEADER.search(script.text(string)):
            yield from perhaps_in(script.span(string))


def _named_by(frame: Frame, name: Node) -> Iterator[Token]:
    """`name` is the trial's name as a string, or a constant that holds it."""
    script, use = frame.script, frame.span(name)
    _, above = syntax.in_context(script, name)
    variable = lookup(script, syntax.field(above, "name"))
    if above.type == "variable_declarator" and variable and name.type != "identifier":
        is_exported = syntax.statement_around(script, above).type == "export_statement"
        yield from [Token(None, use)] * is_exported
        for later in references(variable):
            yield from _named_by(frame, later)
        return
    for content in _contents(script, name):
        term = content and frame.machine.attempt(frame.lazy(content).get)
        yield from _of_value(term, use) if term else [Token(None, use)]


def _contents(script: Script, name: Node) -> list[Node | None]:
    """The expressions that go with the name. None stands for one that cannot be seen."""
    outer, above = syntax.in_context(script, name)
    if above.type in ("jsx_expression", "computed_property_name"):
        outer, above = above, script.parent(above) or above
    if above.type == "pair" and syntax.is_field(outer, above, "key"):
        return [syntax.field(above, "value")]
    if above.type in ("pair", "jsx_attribute"):
        wanted = _HELD_BESIDE.get(_key(script, above))
        others = syntax.parts(script.parent(above))
        found = [
            [other, *syntax.parts(other)][-1] for other in others if _key(script, other) == wanted
        ]
        return [*found] or ([None] if _key(script, above) in _EQUIV else [])
    if above.type == "assignment_expression":
        target = syntax.field(above, "left")
        if syntax.is_field(outer, above, "right") and target.type in syntax.MEMBERS:
            is_meta = syntax.member_name(script, target) == "httpEquiv"
            return _set_on(script, syntax.member_object(target)) if is_meta else []
    if above.type == "subscript_expression":
        write = syntax.assignment_to(script, above)
        return [write.child_by_field_name("right")] if write else []
    if taken := syntax.call_taking(script, name):
        call, position = taken
        if position == 0:
            return [*syntax.arguments(call)[1:2]]
        if syntax.callee_name(script, call) == "setAttribute":
            return _set_on(script, syntax.member_object(syntax.callee(call)))
    return [] if above.type == "binary_expression" else [None]


def _key(script: Script, member: Node) -> str:
    key = member.named_children[0] if member.named_child_count else member
    return (syntax.key_name(script, key) or "").lower()


def _set_on(script: Script, element: Node) -> list[Node | None]:
    """What is written to the `content` of an element that a script makes."""
    variable = lookup(script, element) if element.type == "identifier" else None
    uses = references(variable) if variable else []
    found: list[Node | None] = []
    for member in filter(None, (syntax.member_on(script, use) for use in uses)):
        key, call = syntax.member_name(script, member), syntax.call_of(script, member)
        given = syntax.arguments(call) if call and key == "setAttribute" else []
        if key == "content" and (write := syntax.assignment_to(script, member)):
            found.append(write.child_by_field_name("right"))
        elif given and syntax.string_value(script, given[0]) == "content":
            found += given[1:2]
    return found or [None]
