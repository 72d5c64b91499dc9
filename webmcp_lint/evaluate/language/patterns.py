"""Destructuring: the part of a value that one name in a pattern receives."""

from itertools import pairwise, takewhile

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Obj,
    Origin,
    Possible,
    Prim,
    Term,
    each,
    given_at,
    identity,
    is_opaque,
    is_undefined,
    like,
    made_at,
    mapped,
    one_of,
    options,
    perhaps,
    present,
    thrown,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import key_term, spread
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.syntax import key_of, parts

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


def not_null(term: Term) -> Term | None:
    """What is left where null would throw. None if it always would."""
    found = present(term)
    if len(found) == len(options(term)):
        return term
    if not found:
        return None
    joined = each(found, term.span)
    return perhaps(joined) if isinstance(term, Possible) else joined


def _with_default(frame: Frame, term: Term, default: Node) -> Term:
    found = [option for option in options(term) if not is_undefined(option)]
    # With no caller in sight, the default is all that is known.
    if any(isinstance(option, Unknown) and option.kind == "uncalled" for option in found):
        return one_of([*found, frame.value(default)], term.span)
    if len(found) == len(options(term)):
        return term
    return like(term, [*found, frame.value(default)], term.span)


def pattern_key(member: Node) -> Node:
    return member.child_by_field_name("left") or key_of(member)


def _from_object(frame: Frame, pattern: Node, member: Node, whole: Term) -> Term:
    term = not_null(whole)
    if term is None:
        return thrown(frame.span(member))
    at = frame.at(_filled_by(frame, pattern))
    if member.type != "rest_pattern":
        return frame.machine.member(at, term, key_term(frame, pattern_key(member)))
    keys = [key_term(frame, pattern_key(other)) for other in parts(pattern) if other != member]

    def remainder(option: Term) -> Term:
        if not isinstance(option, Obj) or not all(isinstance(key, Prim) for key in keys):
            return unknown_from(option)
        rest = Obj({}, option.span)
        spread(at, rest, option)
        for key in keys:
            rest.entries.pop(key.text if isinstance(key, Prim) else "", None)
        return made_at(rest, Origin(frame.at(member), variant=identity(option)))

    return mapped(term, remainder)


def _from_array(frame: Frame, pattern: Node, element: Node, term: Term) -> Term:
    span = frame.span(element)
    position = sum(c.type == "," and c.start_byte < element.start_byte for c in pattern.children)
    at = frame.at(_filled_by(frame, pattern))

    def part(option: Term) -> Term:
        found = at.items(option)
        if element.type == "rest_pattern":
            items = found.items[position:] if found.exact else list(map(perhaps, found.items))
            origin = Origin(frame.at(element), variant=identity(option))
            return made_at(Arr(items, span, found.exact), origin)
        nothing = Prim(UNDEFINED, span)
        if not found.exact:
            may_be_anything = any(map(is_opaque, found.items))
            return one_of(found.items if may_be_anything else [*found.items, nothing], span)
        item = found.items[position] if position < len(found.items) else nothing
        return given_at(item, item.span)

    known = not_null(term)
    return thrown(span) if known is None else mapped(known, part)


def _filled_by(frame: Frame, pattern: Node) -> Node:
    """A pattern comes first in the text, but is filled only once the value after it is there."""
    for above in frame.script.ancestors(pattern):
        if above.type in ("variable_declarator", "assignment_expression"):
            return above
        if not above.type.endswith("_pattern"):
            break
    return pattern
