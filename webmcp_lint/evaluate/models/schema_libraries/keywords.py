"""Writing JSON Schema as terms, so that each keyword keeps the place in the source that gave it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from webmcp_lint.evaluate.builtins.strings import RegExp
from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Func,
    Known,
    Lazy,
    Obj,
    Prim,
    Term,
    identity,
    is_undefined,
    mapped,
    number_of,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Scalar, Unknown
from webmcp_lint.source import syntax

Given: TypeAlias = Term | Scalar | list[Term]
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def schema_at(span: Span, /, **keywords: Given) -> Obj:
    return put(Obj({}, span, kind="derived"), span, **keywords)


def put(schema: Obj, at: Span, /, **keywords: Given) -> Obj:
    """Set keywords, which are taken to be written `at` that place."""
    for key, value in keywords.items():
        if isinstance(value, list):
            value = Arr(value, at)
        elif not isinstance(value, Known | Unknown):
            value = Prim(value, at)
        schema.entries[key] = Entry.of(value, at)
    return schema


def with_keywords(at: Point, schema: Term, more: Obj) -> Term:
    """What is laid over a schema that cannot be read is still known."""

    def joined(option: Term) -> Term:
        if is_undefined(option):
            return option
        result = option.copy() if isinstance(option, Obj) else as_object(option)
        spread(at, result, more)
        return result

    return mapped(schema, joined) if more.entries or more.rest else schema


def as_object(term: Term) -> Obj:
    """An object of options or of properties. One that is not known is open."""
    if isinstance(term, Obj):
        return term
    return Obj({}, term.span, None if isinstance(term, Prim) else unknown_from(term), "derived")


def without(source: Obj, *keys: str) -> Obj:
    result = source.copy()
    result.entries = {key: entry for key, entry in source.entries.items() if key not in keys}
    return result


def changed(entry: Entry, work: Callable[[Term], Term]) -> Entry:
    """The entry, with work done to its value wherever it has one."""

    def compute() -> Term:
        return mapped(entry.lazy.get(), lambda term: term if is_undefined(term) else work(term))

    return entry._replace(lazy=Lazy(compute, entry.lazy.span))


def tighten(schema: Obj, key: str, value: Term, at: Span) -> None:
    """Set a lower or an upper bound, unless a tighter one is there."""
    if key in schema.entries:
        old = schema.get(key)
        before, now = number_of(old), number_of(value)
        if before is None or now is None:
            value = unknown_from(old if before is None else value)
        elif now <= before if "min" in key.lower() else now >= before:
            return
    put(schema, at, **{key: value})


def put_each(
    schema: Obj, key: str, values: Sequence[tuple[Term, Span]], join: str = "allOf"
) -> None:
    """A keyword holds one value, so several go into a list of schemas."""
    distinct = list({identity(value): (value, at) for value, at in values}.values())
    if len(distinct) == 1:
        put(schema, distinct[0][1], **{key: distinct[0][0]})
    elif distinct:
        branches: list[Term] = [schema_at(at, **{key: value}) for value, at in distinct]
        put(schema, distinct[0][1], **{join: branches})


def json_type(term: Term) -> str | None:
    return _JSON_TYPES.get(type(term.value)) if isinstance(term, Prim) else None


def json_types(values: Term) -> list[str] | None:
    """The types of a list's values, if all are known."""
    if not isinstance(values, Arr) or not (values.exact or values.items):
        return None
    kinds = list(dict.fromkeys(map(json_type, values.items)))
    return None if None in kinds else list(filter(None, kinds))


def distinct(values: Arr) -> Arr:
    return Arr(
        list({identity(item): item for item in values.items}.values()), values.span, values.exact
    )


def enum_values(members: Term) -> Term:
    """The values of a TypeScript enum, which also maps each number back to its name."""
    if not isinstance(members, Obj):
        return members
    values = {key: members.get(key) for key in members.keys()}  # noqa: SIM118
    numbers = {v.text for v in values.values() if isinstance(v, Prim) and json_type(v) == "number"}
    items = [value for key, value in values.items() if key not in numbers]
    is_exact = not members.rest and not any(entry.optional for entry in members.entries.values())
    return Arr([*items, members.rest] if members.rest else items, members.span, is_exact)


def names_of(shape: Obj) -> Arr:
    """An object's keys, as a list of values."""
    keys = {key: Entry.of(Prim(key, e.key_span)) for key, e in shape.entries.items()}
    is_exact = not shape.rest and not any(entry.optional for entry in shape.entries.values())
    items = [entry.lazy.get() for entry in keys.values()]
    return Arr([*items, shape.rest] if shape.rest else items, shape.span, is_exact)


def texts(terms: Term | Iterable[Term]) -> list[str] | None:
    """The strings of a list, if it is known to hold just these."""
    if isinstance(terms, Known | Unknown):
        return texts(terms.items) if isinstance(terms, Arr) and terms.exact else None
    found = list(map(string_of, terms))
    return None if None in found else [text for text in found if text is not None]


def picked(shape: Obj, keys: list[str], is_kept: bool) -> Obj:
    result = without(shape, *(key for key in shape.entries if (key in keys) != is_kept))
    if is_kept and set(keys) <= shape.entries.keys():
        result.rest, result.loose = None, ()
    return result


def pattern_of(regexp: Term) -> Term:
    source = regexp.pattern if isinstance(regexp, RegExp) else None
    return Prim(source, regexp.span) if source else unknown_from(regexp)


def text_pattern(form: str, text: Term, special: str = r"[.*+?^${}()|[\]\\/]") -> Term:
    """The pattern that a library makes of plain text, by escaping what is `special`."""
    plain = string_of(text)
    if plain is None or not plain.isprintable():
        return unknown_from(text)
    return Prim(form.format(re.sub(special, r"\\\g<0>", plain)), text.span)


def given_value(at: Point, value: Term) -> Term:
    """A default may be given as a function that makes it."""
    return at.machine.call(at, value, Binding()) if isinstance(value, Func) else value


def name_span(call: Call) -> Span:
    """The name of the method or the function that is called."""
    if call.at.node.type != "call_expression":
        return call.span
    callee = syntax.callee(call.at.node)
    return call.at.frame.span(callee.child_by_field_name("property") or callee)


def shifted(call: Call) -> Call:
    """The call without its first argument."""
    return Call(call.at, call.given._replace(values=(call.given.values or ())[1:]))


def major_version(at: Point, package: str) -> int | None:
    return at.machine.project.version_of(package, at.script.file.path).major
