"""The JSON Schema that a zod schema converts to."""

from functools import partial
from typing import Literal

from webmcp_lint.evaluate.terms import (
    Arr,
    Entry,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    options,
    present,
)
from webmcp_lint.evaluate.zod import Zod, object_of

# zod 4's two modes, and the zod-to-json-schema package that serves zod 3.
Mode = Literal["input", "output", "classic"]

_NESTED = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


def as_zod(term: Term) -> Zod | None:
    """The term itself, or the object that a bare shape such as `{q: z.string()}` stands for."""
    if isinstance(term, Zod):
        return term
    if isinstance(term, Obj) and any(isinstance(e.lazy.get(), Zod) for e in term.entries.values()):
        return object_of(term, term.span)
    return None


def json_schema(term: Term, mode: Mode) -> Term:
    if len(options(term)) > 1:
        return either([json_schema(option, mode) for option in present(term)], term.span)
    if isinstance(term, Arr):
        return Arr([json_schema(item, mode) for item in term.items], term.span, term.exact)
    if not isinstance(term, Zod):
        return gap_for(term)
    entries = dict(term.keywords)
    for key in _NESTED:
        if key in entries:
            entries[key] = _converted(entries[key], mode)
    if term.shape:
        shape = term.shape
        properties = {key: _converted(entry, mode) for key, entry in shape.entries.items()}
        entries["properties"] = Entry.of(Obj(properties, shape.span, shape.rest, "derived"))
        required = _required(shape, mode)
        if required.items or not required.exact:
            entries["required"] = Entry.of(required)
        if term.extra != "strip" or mode != "input":
            allowed = Prim(term.extra == "loose", term.span)
            entries.setdefault("additionalProperties", Entry.of(allowed))
    return Obj(entries, term.span, kind="derived")


def _converted(entry: Entry, mode: Mode) -> Entry:
    return entry._replace(lazy=Lazy(partial(_nested, entry.lazy, mode), entry.lazy.span))


def _nested(lazy: Lazy, mode: Mode) -> Term:
    return json_schema(lazy.get(), mode)


def _required(shape: Obj, mode: Mode) -> Arr:
    result = Arr([], shape.span, exact=not shape.rest)
    for key, entry in shape.entries.items():
        term = entry.lazy.get()
        if not isinstance(term, Zod):
            result.exact = False
            continue
        has_default = "default" in term.keywords
        # After parsing, a default has filled the gap. zod 3 lets `z.any()` be left out.
        accepts_nothing = mode == "classic" and not term.keywords.keys() - {"description"}
        if (
            mode == "output"
            if has_default and not term.optional
            else not (term.optional or has_default or accepts_nothing)
        ):
            result.items.append(Prim(key, entry.key_span))
    return result
