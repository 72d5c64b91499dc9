"""The calls that register with an object or a method which the browser lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, Outside, Point, Term, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import ENTRY_POINT, METHODS
from webmcp_lint.source import syntax

_VERB = r"(?:register|add|define|declare|expose|provide|publish|create|set)"
_OBJECT = r"_?(?:(?:web)?mcp)?(?:tools?|actions?|functions?|context)"
# These say that they take tools. The others do so only on an object that is about them.
_TAKES_TOOLS = re.compile(rf"{_VERB}{_OBJECT}", re.IGNORECASE)
_REGISTERS = re.compile(rf"\.\s*({_VERB}(?:{_OBJECT})?|tool|push)(?=\s*[(?!)<])".encode(), re.I)
# Too common to ask of each variable what it holds.
_COLLECTS = ("add", "set", "push")
_ABOUT_MCP = re.compile(r"(?:web_?)?mcp\w*|model_?context(?!Testing)\w*", re.IGNORECASE)
_ABOUT_AGENTS = re.compile(r"(?:ai|agents?|tools?)(?:[A-Z]\w*)?")
# A global of any other name is as likely an application's own.
_GLOBALS = re.compile(r"(?:web)?mcp(?:Actions|Tools)?|agent|ai", re.IGNORECASE)


class Missing(NamedTuple):
    """`owner` is a real object, which has no `key`. `span` is where that is read."""

    owner: str
    key: str
    span: Span
    call: Point
    is_method: bool = False


def calls_of_missing(frame: Frame) -> Iterator[Missing]:
    script = frame.script
    for found in _REGISTERS.finditer(script.data, *script.extent[1:]):
        token = script.root.descendant_for_byte_range(*found.span(1))
        member = script.parent(token) if token and token.type == "property_identifier" else None
        call = member and syntax.call_of(script, member)
        if member and call and syntax.arguments(call):
            yield from _missing(frame.at(call), member)


def _missing(call: Point, member: Node) -> list[Missing]:
    """Nothing, unless each object that the receiver may be lacks the method."""
    script, receiver = call.script, syntax.member_object(member)
    method = syntax.last_name(script, member)
    if syntax.member_name(script, receiver) == "tools":
        if found := _on_each(call, receiver, "tools"):
            return found
    if method in _COLLECTS and syntax.last_name(script, receiver) != ENTRY_POINT:
        return []
    return _on_each(call, member, method)


def _on_each(call: Point, member: Node, key: str) -> list[Missing]:
    # A search for callers costs much, and it is the real context that gets passed around.
    value_of = call.frame.attempt if call.script.mentions(b"odelContext") else call.frame.ask
    receivers = terms.present(value_of(syntax.member_object(member)))
    found = [_on(call, receiver, member, key) for receiver in receivers]
    return list(filter(None, found))[:1] if all(found) else []


def _on(call: Point, receiver: Term, member: Node, method: str) -> Missing | None:
    named = call.frame.span(syntax.field(member, "property"))
    for context in terms.hosts(receiver, "context"):
        if context.detail == "window":
            return Missing("window", ENTRY_POINT, context.span, call)
        if context.detail and method not in METHODS:
            return Missing(f"{context.detail}.{ENTRY_POINT}", method, named, call, True)
    if not isinstance(receiver, Outside) or receiver.module or not receiver.path:
        return None
    is_global = receiver.path[0] not in ("navigator", "document")
    owner, *keys = ("window", *receiver.path) if is_global else receiver.path
    takes_tools = bool(_TAKES_TOOLS.fullmatch(method)) and "tool" in method.lower()
    if not keys:
        return Missing(owner, method, named, call) if takes_tools else None
    key, takes_tools = keys[0], takes_tools or "tools" in (*keys, method) or method in METHODS
    if is_global and not _GLOBALS.fullmatch(key):
        return None
    is_for_tools = _ABOUT_MCP.fullmatch(key) or (takes_tools and _ABOUT_AGENTS.fullmatch(key))
    return Missing(owner, key, receiver.span, call) if is_for_tools else None
