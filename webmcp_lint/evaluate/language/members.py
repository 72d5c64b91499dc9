"""Reading `a.b` and `a[b]` from each kind of term."""

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame, Point
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Func,
    Host,
    Module,
    Obj,
    Outside,
    Prim,
    Several,
    Term,
    given_at,
    is_index,
    is_nullish,
    like,
    one_of,
    options,
    thrown,
    unknown_from,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.operators import INHERITED
from webmcp_lint.evaluate.language.patterns import not_null
from webmcp_lint.evaluate.language.text import is_one_unit_each
from webmcp_lint.evaluate.modules import globals as page_globals
from webmcp_lint.evaluate.modules import imports
from webmcp_lint.model import guesses
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.syntax import CLASSES, field, is_in_optional_chain


def access(frame: Frame, node: Node) -> Term:
    at, base = frame.at(node), frame.value(field(node, "object"))
    if any(map(is_nullish, options(base))) and not is_in_optional_chain(node):
        known = not_null(base)
        if known is None:
            return thrown(at.span)
        base = known
    return member(at, base, accessed_key(frame, node))


def accessed_key(frame: Frame, node: Node) -> Term:
    if node.type == "member_expression":
        name = field(node, "property")
        return Prim(frame.text(name), frame.span(name))
    return frame.value(field(node, "index"))


def member(at: Point, base: Term, key: Term) -> Term:
    if isinstance(base, Several) or isinstance(key, Several):
        span = at.span
        at.machine.spend(len(options(base)) * len(options(key)) // 4, span)
        found = [member(at, b, k) for b in options(base) for k in options(key)]
        if isinstance(base, Several) and isinstance(key, Several):
            return one_of(found, span)
        return like(base if isinstance(base, Several) else key, found, span)
    if is_nullish(base):
        return Prim(UNDEFINED, at.span)
    if not isinstance(key, Prim):
        return _any_member(at, base, key)
    name = key.text
    if isinstance(base, Func) and base.node.type in CLASSES:
        base = classes.statics(base)
    if isinstance(base, Obj):
        return _of_object(at, base, name)
    if isinstance(base, Unknown | Outside) and (modelled := at.machine.models.members.get(name)):
        return modelled(at, base)
    match base:
        case Arr():
            return _of_list(at, base, name)
        case Outside(module="", path=()):
            return page_globals.global_value(at, name)
        case Outside():
            found_outside = Outside(base.module, (*base.path, name), at.span)
            return page_globals.constant(found_outside)
        case Host():
            return base.member(at, name)
        case Module():
            return imports.export(at, base.path, name)
        case Prim(value=str(text)) if name == "length":
            return Prim(len(text.encode("utf-16-le", "surrogatepass")) // 2, at.span)
        case Prim(value=str(text)) if is_index(name) and is_one_unit_each(text):
            return Prim(text[int(name) : int(name) + 1] or UNDEFINED, at.span)
    return unknown_from(base, at.span)


def _of_object(at: Point, base: Obj, name: str) -> Term:
    now = at.contents(base, name)
    assert isinstance(now, Obj)
    if entry := now.entries.get(name):
        found = entry.lazy.get()
        return given_at(found, entry.key_span) if name in guesses.NAME_KEYS else found
    if now.rest and (modelled := at.machine.models.members.get(name)):
        return modelled(at, now.rest)
    if name in INHERITED:
        return Unknown("it is inherited", at.span)
    return now.get(name)


def _any_member(at: Point, base: Term, key: Term) -> Term:
    now, nothing = at.contents(base), Prim(UNDEFINED, at.span)
    if isinstance(now, Arr) and now.kind == "array":
        return one_of([*now.items, nothing], at.span) if now.items else unknown_from(key)
    if isinstance(now, Obj) and (now.entries or now.loose):
        values = [entry.lazy for entry in now.entries.values()] + list(now.loose)
        rest = now.rest if now.rest and not now.loose else nothing
        return one_of([*(lazy.get() for lazy in values), rest], at.span)
    if isinstance(base, Host):
        return base.item()
    return unknown_from(base if isinstance(base, Unknown) else key, at.span)


def _of_list(at: Point, base: Arr, name: str) -> Term:
    counts = name == ("length" if base.kind == "array" else "size") and base.kind != "iterator"
    if not counts and not (is_index(name) and base.kind == "array"):
        return Unknown("it is computed at run time", at.span)
    now, nothing = at.items(base), Prim(UNDEFINED, at.span)
    if counts:
        return Prim(len(now.items), at.span) if now.exact else unknown_from(now, at.span)
    if not now.exact:
        return one_of([*now.items, nothing], at.span)
    return now.items[int(name)] if int(name) < len(now.items) else nothing
