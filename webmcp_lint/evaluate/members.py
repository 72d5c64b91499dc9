"""Reading `a.b` and `a[b]` from each kind of term."""

import math
import re

from tree_sitter import Node

from webmcp_lint.evaluate import classes, modules, zod
from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Choice,
    Ext,
    Func,
    Gap,
    Host,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    given_at,
    is_nullish,
    options,
    present,
    read_of_nothing,
)
from webmcp_lint.model import standard
from webmcp_lint.model.spans import Span
from webmcp_lint.source.syntax import CLASSES, field

_NAME_KEY = re.compile(r"name|id|key|slug|tool|toolName|toolname|tool_name")
_NUMBERS = {"Number.MAX_SAFE_INTEGER": 2**53 - 1, "Number.POSITIVE_INFINITY": math.inf}


def access(frame: Frame, node: Node) -> Term:
    base, span = frame.value(field(node, "object")), frame.span(node)
    if any(map(is_nullish, options(base))) and "?." not in span.text:
        if not present(base):
            return read_of_nothing(span)
        base = either(present(base), base.span)
    return member(frame, base, key_term(frame, node), span)


def key_term(frame: Frame, node: Node) -> Term:
    if node.type == "member_expression":
        name = field(node, "property")
        return Prim(frame.text(name), frame.span(name))
    return frame.value(field(node, "index"))


def member(frame: Frame, base: Term, key: Term, span: Span) -> Term:
    if isinstance(base, Choice) or isinstance(key, Choice):
        frame.machine.spend(len(options(base)) * len(options(key)) // 4, span)
        found = [member(frame, b, k, span) for b in options(base) for k in options(key)]
        return either(found, span)
    if is_nullish(base):
        return Prim(UNDEFINED, span)
    if not isinstance(key, Prim):
        return _any_member(base, key, span)
    name = key.text
    if name == standard.ENTRY_POINT and not (isinstance(base, Obj) and name in base.entries):
        if isinstance(base, Gap | Ext) or (isinstance(base, Obj) and base.rest):
            return Host("context", span, owner_of(base))
    match base:
        case Obj():
            found_term = base.get(name)
            if name in base.entries and _NAME_KEY.fullmatch(name):
                return given_at(found_term, base.entries[name].key_span)
            return found_term
        case Arr():
            return _of_list(base, name, span)
        case Ext():
            return _of_external(frame, base, name, span)
        case Host():
            return _of_host(base, name, span)
        case zod.Zod():
            return zod.member(base, name, span)
        case modules.Namespace():
            return modules.export(frame.machine, base.path, name, span)
        case Func() if base.node.type in CLASSES:
            return classes.statics(base).get(name)
        case Prim(value=str(text)) if name == "length":
            return Prim(len(text), span)
    return gap_for(base, span)


def owner_of(term: Term) -> str:
    """`document`, `navigator`, `window`, or nothing if the term may be another object."""
    names = {
        (option.path[-1] if option.path else "window") if isinstance(option, Ext) else ""
        for option in present(term)
    }
    name = names.pop() if len(names) == 1 else ""
    return name if name in ("document", "navigator", "window") else ""


def _any_member(base: Term, key: Term, span: Span) -> Term:
    if isinstance(base, Arr):
        return either([*base.items, Prim(UNDEFINED, span)], span)
    if isinstance(base, Obj) and (base.entries or base.loose):
        values = [entry.lazy for entry in base.entries.values()] + list(base.loose)
        rest = base.rest if base.rest and not base.loose else Prim(UNDEFINED, span)
        return either([*(lazy.get() for lazy in values), rest], span)
    if isinstance(base, Host) and base.kind == "listed":
        return base
    return gap_for(base if isinstance(base, Gap) else key, span)


def _of_list(base: Arr, name: str, span: Span) -> Term:
    if name == "length" and base.exact and base.items:
        return Prim(len(base.items), span)
    if not (name.isascii() and name.isdigit() and len(name) < 10):
        return Gap("it is computed at run time", span)
    if not base.exact:
        return either([*base.items, Prim(UNDEFINED, span)], span)
    return base.items[int(name)] if int(name) < len(base.items) else Prim(UNDEFINED, span)


def _of_external(frame: Frame, base: Ext, name: str, span: Span) -> Term:
    if not base.module and not base.path:
        return modules.global_value(frame, name, span)
    found = Ext(base.module, (*base.path, name), span)
    if found.name.startswith("document.forms."):
        return Host("element", span, "form" if name.isdigit() else f"#{name}")
    return Prim(_NUMBERS[found.name], span) if found.name in _NUMBERS else found


def _of_host(base: Host, name: str, span: Span) -> Term:
    match base.kind, name:
        case "context", _ if name in standard.METHODS:
            return Host("method", span, name, base)
        case "controller", "signal":
            return Host("signal", span, inner=base)
        case "listed", "inputSchema":
            return Host("listed-schema", span)
        case "listed", _ if name.isdigit():
            return base
        case "regexp", "source":
            return Prim(base.detail, span)
    return gap_for(base, span)
