"""zod 3 and 4 schemas, as their builders and methods make them. `zod_schema` converts them."""

import re
from typing import Literal

from webmcp_lint.evaluate.containers import argument, spread
from webmcp_lint.evaluate.machine import Binding
from webmcp_lint.evaluate.terms import (
    Arr,
    Entry,
    Ext,
    Gap,
    Host,
    Lazy,
    Obj,
    Prim,
    Term,
    gap_for,
    items_of,
    string_of,
)
from webmcp_lint.model.spans import Span

_FORMATS = {
    "email": "email",
    "url": "uri",
    "uuid": "uuid",
    "datetime": "date-time",
    "date": "date",
    "time": "time",
    "duration": "duration",
    "ipv4": "ipv4",
    "ipv6": "ipv6",
}
_BOUNDS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "number": ("minimum", "maximum"),
    "integer": ("minimum", "maximum"),
}
_LIMITS = {
    "gt": "exclusiveMinimum",
    "gte": "minimum",
    "lt": "exclusiveMaximum",
    "lte": "maximum",
    "multipleOf": "multipleOf",
    "step": "multipleOf",
}
_SIGNS = {"positive": "gt", "nonnegative": "gte", "negative": "lt", "nonpositive": "lte"}
_NO_EFFECT = re.compile(
    r"trim|toLowerCase|toUpperCase|refine|superRefine|brand|finite|safe|transform|pipe|readonly"
    r"|startsWith|endsWith|includes|cuid2?|ulid|nanoid|base64|catch|overwrite"
)
Extra = Literal["strip", "strict", "loose"]
_EXTRA: dict[str, Extra] = {
    "object": "strip",
    "strip": "strip",
    "strictObject": "strict",
    "strict": "strict",
    "looseObject": "loose",
    "loose": "loose",
    "passthrough": "loose",
}


class Zod(Term):
    """`keywords` are JSON Schema's, and may hold further `Zod` terms. An object has a `shape`."""

    __slots__ = ("extra", "keywords", "optional", "shape")

    def __init__(
        self,
        span: Span,
        keywords: dict[str, Entry],
        shape: Obj | None = None,
        extra: Extra = "strip",
        optional: bool = False,
    ) -> None:
        self.span = span
        self.keywords = keywords
        self.shape = shape
        self.extra = extra
        self.optional = optional

    def plus(self, span: Span, **keywords: Term | str | int) -> "Zod":
        added = {
            key: Entry.of(value if isinstance(value, Term) else Prim(value, span), span)
            for key, value in keywords.items()
        }
        return Zod(self.span, self.keywords | added, self.shape, self.extra, self.optional)

    def as_optional(self, optional: bool = True) -> "Zod":
        return Zod(self.span, self.keywords, self.shape, self.extra, optional)

    @property
    def type(self) -> str | None:
        return string_of(self.keywords["type"].lazy.get()) if "type" in self.keywords else None


def is_zod(function: Ext) -> bool:
    if function.module.partition("/")[0] == "zod":
        return True
    return len(function.path) > 1 and function.path[0] in ("z", "Zod")


def object_of(shape: Term, span: Span, extra: Extra = "strip") -> Zod:
    if not isinstance(shape, Obj):
        shape = Obj({}, span, None if isinstance(shape, Prim) else gap_for(shape))
    return Zod(span, {}, shape, extra).plus(span, type="object")


def construct(name: str, given: Binding, span: Span) -> Term:
    blank, first = Zod(span, {}), argument(given, 0, span)
    match name:
        case "string" | "number" | "boolean" | "null":
            return blank.plus(span, type=name)
        case "int":
            return blank.plus(span, type="integer")
        case "any" | "unknown":
            return blank
        case _ if name in _FORMATS:
            return blank.plus(span, type="string", format=_FORMATS[name])
        case "object" | "strictObject" | "looseObject":
            return object_of(first, span, _EXTRA[name])
        case "array":
            return blank.plus(span, type="array", items=first)
        case "tuple":
            return blank.plus(span, type="array", prefixItems=first)
        case "record":
            values = argument(given, min(len(given.values), 2) - 1, span) if given.values else first
            return blank.plus(span, type="object", additionalProperties=values)
        case "enum" | "nativeEnum":
            return _enum(first, span)
        case "literal" if isinstance(first, Prim) and (kind := _json_type(first)):
            return blank.plus(span, type=kind, const=first)
        case "union":
            return blank.plus(span, anyOf=first)
        case "discriminatedUnion":
            return blank.plus(span, oneOf=argument(given, 1, span))
        case "intersection":
            return blank.plus(span, allOf=Arr([first, argument(given, 1, span)], span))
        case "optional" | "nullable" | "nullish" if isinstance(first, Zod):
            return method(first, name, Binding(), span, span)
        case "preprocess":
            return argument(given, 1, span)
    return Gap(f"zod's `{name}` is not followed", span)


def _json_type(term: Term) -> str | None:
    kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
    return kinds.get(type(term.value)) if isinstance(term, Prim) else None


def _enum(values: Term, span: Span) -> Zod:
    if isinstance(values, Obj) and not values.rest:
        values = Arr([entry.lazy.get() for entry in values.entries.values()], span)
    kinds = {_json_type(item) for item in items_of(values)[0]} - {None}
    kind = kinds.pop() if len(kinds) == 1 else None
    return Zod(span, {}).plus(span, type=kind or "string", enum=values)


def member(base: Zod, name: str, span: Span) -> Term:
    if name == "shape" and base.shape:
        return base.shape
    if name == "options" and "enum" in base.keywords:
        return base.keywords["enum"].lazy.get()
    if name in ("parse", "safeParse", "_def", "~standard"):
        return Host("server", span)
    return Gap(f"zod's `{name}` is not followed", span)


def method(base: Zod, name: str, given: Binding, at: Span, span: Span) -> Term:
    """`at` is the method's name, where a keyword that it adds is taken to be written."""
    first = argument(given, 0, span) if not _NO_EFFECT.fullmatch(name) else base
    low, high = _BOUNDS.get(base.type or "", ("", ""))
    match name:
        case _ if _NO_EFFECT.fullmatch(name):
            return base.as_optional() if name == "catch" else base
        case "describe":
            return base.plus(at, description=first)
        case "meta" | "openapi" if isinstance(first, Obj) and not first.rest:
            known = {key: entry for key, entry in first.entries.items() if key != "id"}
            return Zod(base.span, base.keywords | known, base.shape, base.extra, base.optional)
        case "optional" | "nonoptional":
            return base.as_optional(name == "optional")
        case "nullable" | "nullish":
            either_way = Arr([base, construct("null", Binding(), at)], span)
            optional = base.optional or name == "nullish"
            return Zod(base.span, {}, optional=optional).plus(at, anyOf=either_way)
        case "default" | "prefault":
            return base.plus(at, default=first)
        case "array":
            return Zod(base.span, {}).plus(at, type="array", items=base)
        case "or" | "and":
            key = "anyOf" if name == "or" else "allOf"
            return Zod(base.span, {}).plus(at, **{key: Arr([base, first], span)})
        case "min" | "max" | "nonempty" if low:
            return base.plus(
                at, **{high if name == "max" else low: 1 if name == "nonempty" else first}
            )
        case "length" if low:
            return base.plus(at, **{low: first, high: first})
        case "int":
            return base.plus(at, type="integer")
        case "regex":
            is_plain = isinstance(first, Host) and first.span.text.endswith("/")
            source = (
                Prim(first.detail, first.span) if isinstance(first, Host) and is_plain else None
            )
            return base.plus(at, pattern=source or gap_for(first))
        case _ if name in _LIMITS:
            return base.plus(at, **{_LIMITS[name]: first})
        case _ if name in _SIGNS:
            return base.plus(at, **{_LIMITS[_SIGNS[name]]: 0})
        case _ if name in _FORMATS:
            return base.plus(at, format=_FORMATS[name])
        case _ if base.shape and (changed := _object_method(base, base.shape, name, first)):
            return changed
    return Gap(f"zod's `{name}` is not followed", span)


def _object_method(base: Zod, shape: Obj, name: str, first: Term) -> Zod | None:
    result = shape.copy()
    chosen = first.entries if isinstance(first, Obj) else None
    match name:
        case _ if name in _EXTRA:
            return Zod(base.span, base.keywords, shape, _EXTRA[name], base.optional)
        case "catchall":
            return base.plus(first.span, additionalProperties=first)
        case "extend" | "safeExtend" | "merge":
            spread(result, first.shape or first if isinstance(first, Zod) else first)
        case "pick" | "omit" if chosen is not None:
            kept = (key for key in shape.entries if (key in chosen) == (name == "pick"))
            result.entries = {key: shape.entries[key] for key in kept}
        case "partial" | "required":
            for key, entry in shape.entries.items():
                if chosen is None or key in chosen:
                    result.entries[key] = _marked(entry, name == "partial")
        case _:
            return None
    return object_of(result, base.span, base.extra)


def _marked(entry: Entry, optional: bool) -> Entry:
    def compute() -> Term:
        term = entry.lazy.get()
        return term.as_optional(optional) if isinstance(term, Zod) else term

    return entry._replace(lazy=Lazy(compute, entry.lazy.span))
