"""zod 3 and 4 schemas: how their builders and methods make them, and their JSON Schema."""

import re
from functools import partial
from typing import Literal

from webmcp_lint.evaluate.builtins.strings import RegExp
from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Host,
    Lazy,
    Obj,
    Outside,
    Prim,
    Several,
    Term,
    is_index,
    is_opaque,
    is_undefined,
    mapped,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.evaluate.models.schemas import Schema
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax

# zod 4's two modes, and the zod-to-json-schema package that serves zod 3.
Mode = Literal["input", "output", "classic"]

_NESTED = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
_OWN_KEYS = ("parse", "safeParse", "_def", "~standard", "catch")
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


class Zod(Schema):
    """`keywords` are JSON Schema's, and may hold further `Zod` terms. An object has a `shape`."""

    library = "zod"
    converter = "with `z.toJSONSchema(schema)`, or `zodToJsonSchema` for zod 3"

    def __init__(
        self,
        span: Span,
        keywords: dict[str, Entry],
        shape: Obj | None = None,
        extra: Extra = "strip",
        optional: bool = False,
    ) -> None:
        super().__init__("schema", span)
        self.keywords = keywords
        self.shape = shape
        self.extra = extra
        self.optional = optional

    def plus(self, span: Span, **keywords: Term | str | int) -> "Zod":
        added = {
            key: Entry.of(Prim(value, span) if isinstance(value, str | int) else value, span)
            for key, value in keywords.items()
        }
        return Zod(self.span, self.keywords | added, self.shape, self.extra, self.optional)

    def as_optional(self, optional: bool = True) -> "Zod":
        return Zod(self.span, self.keywords, self.shape, self.extra, optional)

    @property
    def type(self) -> str | None:
        return string_of(self.keywords["type"].lazy.get()) if "type" in self.keywords else None

    def as_json(self) -> Term:
        return json_schema(self, "input")

    def has(self, name: str) -> bool | None:
        if name == "shape" and self.shape:
            return True
        return True if name in _OWN_KEYS else False if name == "properties" else None

    def is_instance(self, of: Outside) -> bool | None:
        return True if of.path[-1:] == ("ZodType",) else None

    def member(self, at: Point, name: str) -> Term:
        if name == "shape" and self.shape:
            return self.shape
        if name == "options" and "enum" in self.keywords:
            return self.keywords["enum"].lazy.get()
        if name in _OWN_KEYS:
            return _Part("part", at.span, "object" if name[0] in "_~" else "function")
        return Unknown(f"zod's `{name}` is not followed", at.span)

    def method(self, call: Call, name: str) -> Term:
        written = syntax.field(syntax.callee(call.at.node), "property")
        return _method(self, name, call, call.at.frame.span(written))


class _Part(Host):
    """A member that code tests for, to tell a zod schema from a plain one."""

    def __init__(self, kind: str, span: Span, type_name: str) -> None:
        super().__init__(kind, span)
        self.type_name = type_name


def object_of(shape: Term, span: Span, extra: Extra = "strip") -> Zod:
    if not isinstance(shape, Obj):
        shape = Obj({}, span, None if isinstance(shape, Prim) else unknown_from(shape))
    return Zod(span, {}, shape, extra).plus(span, type="object")


def _construct(name: str, call: Call) -> Term:
    span = call.span
    blank, first = Zod(span, {}), call.contents(0)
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
            values = call.argument(1) if call.arity > 1 else first
            return blank.plus(span, type="object", additionalProperties=values)
        case "enum" | "nativeEnum":
            return _enum(first, span)
        case "literal" if isinstance(first, Prim) and (kind := _json_type(first)):
            return blank.plus(span, type=kind, const=first)
        case "union":
            return blank.plus(span, anyOf=first)
        case "discriminatedUnion":
            return blank.plus(span, oneOf=call.contents(1))
        case "intersection":
            return blank.plus(span, allOf=Arr([first, call.contents(1)], span))
        case "optional" | "nullable" | "nullish" if isinstance(first, Zod):
            return _method(first, name, Call(call.at, Binding()), span)
        case "toJSONSchema":
            return _converted_by(call, first, call.contents(1), is_classic=False)
        case "preprocess":
            return call.contents(1)
    return Unknown(f"zod's `{name}` is not followed", span)


def _json_type(term: Term) -> str | None:
    kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
    return kinds.get(type(term.value)) if isinstance(term, Prim) else None


def _enum(values: Term, span: Span) -> Zod:
    if isinstance(values, Obj) and not values.rest:
        # A numeric enum also maps each number back to its name.
        named = [entry for key, entry in values.entries.items() if not is_index(key)]
        values = Arr([entry.lazy.get() for entry in named], span)
    kinds = {_json_type(item) for item in (values.items if isinstance(values, Arr) else ())} - {
        None
    }
    kind = kinds.pop() if len(kinds) == 1 else None
    return Zod(span, {}).plus(span, type=kind or "string", enum=values)


def _method(base: Zod, name: str, call: Call, at: Span) -> Term:
    """`at` is the method's name, where a keyword that it adds is taken to be written."""
    span = call.span
    first = call.contents(0) if not _NO_EFFECT.fullmatch(name) else base
    low, high = _BOUNDS.get(base.type or "", ("", ""))
    match name:
        case _ if _NO_EFFECT.fullmatch(name):
            return base.as_optional() if name == "catch" else base
        case "toJSONSchema":
            return _converted_by(call, base, first, is_classic=False)
        case "describe":
            return base.plus(at, description=first)
        case "meta" | "openapi" if isinstance(first, Obj) and not first.rest:
            known = {key: entry for key, entry in first.entries.items() if key != "id"}
            return Zod(base.span, base.keywords | known, base.shape, base.extra, base.optional)
        case "optional" | "nonoptional":
            return base.as_optional(name == "optional")
        case "nullable" | "nullish":
            either_way = Arr([base, Zod(at, {}).plus(at, type="null")], span)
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
            source = first.pattern if isinstance(first, RegExp) and not first.flags else None
            return base.plus(
                at, pattern=Prim(source, first.span) if source else unknown_from(first)
            )
        case _ if name in _LIMITS:
            return base.plus(at, **{_LIMITS[name]: first})
        case _ if name in _SIGNS:
            return base.plus(at, **{_LIMITS[_SIGNS[name]]: 0})
        case _ if name in _FORMATS:
            return base.plus(at, format=_FORMATS[name])
        case _ if base.shape and (
            changed := _object_method(call.at, base, base.shape, name, first)
        ):
            return changed
    return Unknown(f"zod's `{name}` is not followed", span)


def _object_method(at: Point, base: Zod, shape: Obj, name: str, first: Term) -> Zod | None:
    result = shape.copy()
    chosen = first.entries if isinstance(first, Obj) and not first.rest else None
    match name:
        case _ if name in _EXTRA:
            return Zod(base.span, base.keywords, shape, _EXTRA[name], base.optional)
        case "catchall":
            return base.plus(first.span, additionalProperties=first)
        case "extend" | "safeExtend" | "merge":
            spread(at, result, first.shape or first if isinstance(first, Zod) else first)
        case "pick" | "omit" if chosen is not None:
            kept = (key for key in shape.entries if (key in chosen) == (name == "pick"))
            result.entries = {key: shape.entries[key] for key in kept}
        case "partial" | "required" if chosen is not None or is_undefined(first):
            for key, entry in shape.entries.items():
                if chosen is None or key in chosen:
                    result.entries[key] = _marked(entry, name == "partial")
        case _:
            return None
    return object_of(result, base.span, base.extra)


def _marked(entry: Entry, optional: bool) -> Entry:
    def compute() -> Term:
        term = entry.lazy.get()
        return mapped(term, lambda t: t.as_optional(optional) if isinstance(t, Zod) else t)

    return entry._replace(lazy=Lazy(compute, entry.lazy.span))


def json_schema(term: Term, mode: Mode) -> Term:
    if isinstance(term, Several):
        return type(term)([json_schema(option, mode) for option in term.options], term.span)
    if is_undefined(term) or isinstance(term, Unknown):
        return term
    if isinstance(term, Arr):
        return Arr([json_schema(item, mode) for item in term.items], term.span, term.exact)
    if not isinstance(term, Zod):
        return unknown_from(term)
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


def _converted_by(call: Call, schema: Term, settings: Term, is_classic: bool) -> Term:
    is_named = string_of(settings) is not None or (
        isinstance(settings, Obj) and "name" in settings.entries
    )
    if is_named or is_opaque(settings):
        return Unknown("its conversion has options that are not followed", settings.span)
    for_input = isinstance(settings, Obj) and string_of(settings.get("io")) == "input"
    return json_schema(schema, "classic" if is_classic else "input" if for_input else "output")


def _bare_shape(term: Obj) -> Term | None:
    """`{q: z.string()}`, which some libraries take for `z.object` of it."""
    is_shape = any(isinstance(entry.lazy.get(), Zod) for entry in term.entries.values())
    return object_of(term, term.span) if is_shape else None


_CLASSIC = Function(lambda call: _converted_by(call, call.first, call.contents(1), is_classic=True))

MODELS = [
    Model(
        packages=("zod",),
        other=lambda name: Function(partial(_construct, name.rpartition(".")[2])),
        namespaces=("z", "Zod"),
        shape=_bare_shape,
    ),
    Model(
        ("zod-to-json-schema",), {"default": _CLASSIC, "zodToJsonSchema": _CLASSIC}, is_ambient=True
    ),
]
