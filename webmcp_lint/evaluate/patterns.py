"""Destructuring: the part of a value that one name in a pattern receives."""

from itertools import pairwise, takewhile

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import (
    Arr,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    given_at,
    is_undefined,
    options,
    present,
    read_of_nothing,
)
from webmcp_lint.source.syntax import key_name, key_of, parts

_DEFAULTS = {
    "assignment_pattern": "right",
    "object_assignment_pattern": "right",
    "required_parameter": "value",
    "optional_parameter": "value",
}


def destructure(frame: Frame, pattern: Node, name: Node, term: Term) -> Term:
    if pattern == name:
        return term
    inner = takewhile(lambda node: node != pattern, frame.script.ancestors(name))
    for node, child in pairwise([pattern, *reversed(list(inner)), name]):
        if node.type == "object_pattern":
            term = _from_object(frame, node, child, term)
        elif node.type == "array_pattern":
            term = _from_array(frame, node, child, term)
        elif node.type in _DEFAULTS and (default := node.child_by_field_name(_DEFAULTS[node.type])):
            term = _with_default(frame, term, default)
    return term


def _with_default(frame: Frame, term: Term, default: Node) -> Term:
    found = [option for option in options(term) if not is_undefined(option)]
    # With no caller in sight, the default is all that is known.
    uncalled = [option for option in found if gap_for(option).kind == "uncalled"]
    if len(found) == len(options(term)) and not uncalled:
        return term
    return either([*found, frame.value(default)], term.span)


def pattern_key(frame: Frame, member: Node) -> Term:
    key = member.child_by_field_name("left") or key_of(member)
    name = key_name(frame.script, key)
    if name is None and parts(key):
        return frame.value(parts(key)[0])
    return Prim(name, frame.span(key))


def _from_object(frame: Frame, pattern: Node, member: Node, term: Term) -> Term:
    span = frame.span(member)
    if not present(term):
        return read_of_nothing(span)
    term = either(present(term), term.span)
    if member.type != "rest_pattern":
        return frame.machine.member(frame, term, pattern_key(frame, member), span)
    keys = (pattern_key(frame, other) for other in parts(pattern) if other != member)
    taken = {key.text for key in keys if isinstance(key, Prim)}

    def remainder(option: Term) -> Term:
        if not isinstance(option, Obj):
            return gap_for(option)
        rest = option.copy()
        rest.entries = {key: entry for key, entry in option.entries.items() if key not in taken}
        return rest

    return either(map(remainder, options(term)), span)


def _from_array(frame: Frame, pattern: Node, element: Node, term: Term) -> Term:
    span = frame.span(element)
    position = sum(c.type == "," and c.start_byte < element.start_byte for c in pattern.children)
    if element.type != "rest_pattern":
        found = frame.machine.member(frame, term, Prim(position, span), span)
        return given_at(found, found.span)
    if isinstance(term, Arr):
        return Arr(term.items[position:] if term.exact else term.items, span, term.exact)
    return gap_for(term)
