"""The @valibot/to-json-schema package."""

import re

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import Call, Function
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Obj,
    Prim,
    Several,
    Term,
    is_undefined,
    mapped,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import may_replace, spread
from webmcp_lint.evaluate.models.schema_libraries.conversion import (
    Answer,
    Conversion,
    nothing,
    standard_member,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    given_value,
    json_type,
    json_types,
    put,
    schema_at,
    texts,
    with_keywords,
)
from webmcp_lint.evaluate.models.schema_libraries.valibot_actions import (
    CHANGES_TYPE,
    apply_action,
    makes_pattern,
)
from webmcp_lint.evaluate.models.schema_libraries.valibot_terms import Action, ValibotType
from webmcp_lint.evaluate.models.schemas import Schema
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

_UNIONS = {"union": "anyOf", "variant": "oneOf", "intersect": "allOf"}
_IGNORE = 'Convert with `{ errorMode: "ignore" }`, which leaves it out of the schema.'
_INPUT = 'Convert an input with `{ typeMode: "input" }`, which stops before it.'
_OTHER_TYPE = "Describe the value with `string`, `number`, `boolean`, `array` or `object`."
_INSTEAD = {
    "date": "Use `v.pipe(v.string(), v.isoDate())`, and make the Date in `execute`.",
    **dict.fromkeys(("undefined", "void"), "Leave it out, and make the key `optional`."),
    **dict.fromkeys(("nonOptional", "nonNullable", "nonNullish"), "Use the inner schema itself."),
    "literal": "Use `v.null()`, or a literal that is a string, a number or a boolean.",
}


class ValibotConversion(Conversion[ValibotType]):
    takes = ValibotType
    name = "valibot's `toJsonSchema`"

    def check_settings(self) -> None:
        self.forbid("definitions", "overrideSchema", "overrideAction", "overrideRef")
        self._target = self.setting("target", "draft-07", "draft-2020-12", "openapi-3.0")
        self._side = self.setting("typeMode", "ignore", "input", "output")
        self._throws = self.setting("errorMode", "throw", "warn", "ignore") == "throw"
        given = self.at.contents(self.settings.get("ignoreActions"))
        ignored = [] if is_undefined(given) else texts(given)
        if ignored is None:
            raise self.not_followed("`ignoreActions` option")
        self._ignored = ignored

    def _object_to(self, what: str | None, span: Span, advice: str = _IGNORE) -> None:
        if what and self._throws:
            self.throws(what, span, advice)

    def node(self, schema: ValibotType) -> Term:
        if not schema.pipe:
            return self._of_type(schema)
        pipe = schema.pipe
        starts = [n for n, item in enumerate(pipe) if not n or isinstance(item, ValibotType)]
        if self._side == "input":
            changes = [
                n for n, a in enumerate(pipe) if isinstance(a, Action) and a.name in CHANGES_TYPE
            ]
            pipe = pipe[: min([*starts[1:], *changes], default=None)]
        elif self._side == "output":
            pipe = pipe[starts[-1] :]
        # A step that cannot be read may be the one at which this side of the pipe ends.
        is_read = all(isinstance(step, Action | ValibotType) for step in schema.pipe)
        with self.doubting(self._side != "ignore" and not is_read):
            start = self.convert(pipe[0])
            with self.doubting(isinstance(start, Several)):
                return mapped(start, lambda first: self._through(as_object(first).copy(), pipe[1:]))

    def _through(self, result: Obj, steps: list[Term]) -> Term:
        has_pattern = "pattern" in result.entries
        for step in steps:
            if isinstance(step, ValibotType):
                self._object_to("a pipe of several schemas", step.span, _INPUT)
                return Unknown("a pipe of several schemas is not followed", step.span)
            if not isinstance(step, Action):
                kept = {k: e for k, e in result.entries.items() if k in ("properties", "required")}
                may_replace(result, unknown_from(step))
                result.entries |= kept
            elif re.sub("[A-Z]", r"_\g<0>", step.name).lower() in self._ignored:
                continue
            elif step.name == "forward" and self._ignored:
                raise self.not_followed("`ignoreActions` option")
            elif has_pattern and makes_pattern(step):
                self._object_to("a second pattern", step.span)
            else:
                has_pattern = has_pattern or makes_pattern(step)
                fault = apply_action(self.at, result, step, self._target == "openapi-3.0")
                is_cured = step.name in CHANGES_TYPE and self._side == "ignore"
                self._object_to(fault, step.span, _INPUT if is_cured else _IGNORE)
                if is_cured and self._throws:
                    break
        return result

    def _of_type(self, schema: ValibotType) -> Term:
        span, parts = schema.span, schema.parts
        result, is_openapi = schema_at(span), self._target == "openapi-3.0"
        match schema.type:
            case "null" if is_openapi:
                return put(result, span, enum=[Prim(None, span)])
            case "string" | "number" | "boolean" | "null":
                return put(result, span, type=schema.type)
            case "any" | "unknown":
                return result
            case "never":
                return put(result, span, **{"not": schema_at(span)})
            case "array":
                return put(result, span, type="array", items=self.convert(parts["item"]))
            case "tuple" | "looseTuple" | "strictTuple" | "tupleWithRest":
                return self._tuple(schema)
            case "object" | "looseObject" | "strictObject" | "objectWithRest":
                result = self.object_with(span, as_object(parts["entries"]), _is_optional)
                result.entries.setdefault("required", Entry.of(Arr([], span)))
                return self._with_rest(result, "additionalProperties", schema)
            case "record":
                key = parts["key"]
                if isinstance(key, ValibotType) and (
                    key.type != "string" or (is_openapi and key.pipe)
                ):
                    advice = "Give the keys as `v.string()`, or list them in an object."
                    self._object_to("a record with such keys", key.span, advice)
                put(result, span, type="object", additionalProperties=self.convert(parts["value"]))
                return result if is_openapi else put(result, span, propertyNames=self.convert(key))
            case "optional" | "exactOptional" | "undefinedable" | "nullable" | "nullish":
                return self._wrapper(schema)
            case "literal" if json_type(value := parts["literal"]) != "null" and not is_undefined(
                value
            ):
                return (
                    put(result, span, enum=[value])
                    if is_openapi
                    else put(result, span, const=value)
                )
            case "picklist" | "enum" if not {"null", "boolean"} & {
                *(json_types(parts["options"]) or ())
            }:
                return self._choices(span, parts["options"])
            case kind if kind in _UNIONS:
                return put(result, span, **{_UNIONS[kind]: self.each(parts["options"])})
            case "lazy":
                return self.convert(self.at.machine.call(self.at, parts["getter"], Binding()))
        self._object_to(f"this `{schema.type}`", span, _INSTEAD.get(schema.type, _OTHER_TYPE))
        return result

    def _choices(self, span: Span, values: Term) -> Obj:
        result, kinds = schema_at(span, enum=values), json_types(values)
        if kinds is None:
            return put(result, span, type=unknown_from(values))
        if len(kinds) < 2:
            return put(result, span, type=kinds[0] if kinds else "string")
        both: list[Term] = [Prim("string", span), Prim("number", span)]
        return result if self._target == "openapi-3.0" else put(result, span, type=both)

    def _wrapper(self, schema: ValibotType) -> Term:
        span, more = schema.span, schema_at(schema.span)
        found = self.convert(schema.parts["wrapped"])
        if schema.type.startswith("null") and self._target == "openapi-3.0":
            put(more, span, nullable=True)
        elif schema.type.startswith("null"):
            found = schema_at(span, anyOf=[found, schema_at(span, type="null")])
        if not is_undefined(default := schema.parts["default"]):
            put(more, default.span, default=given_value(self.at, default))
        return with_keywords(self.at, found, more)

    def _tuple(self, schema: ValibotType) -> Obj:
        span, items = schema.span, self.each(schema.parts["items"])
        result = schema_at(span, type="array")
        if not isinstance(items, Arr) or not items.exact or self._target == "openapi-3.0":
            self._with_rest(schema_at(span), "items", schema)
            result.rest = Unknown("the items of this tuple are not followed", span)
            return result
        is_new = self._target == "draft-2020-12"
        put(
            result, span, minItems=len(items.items), **{"prefixItems" if is_new else "items": items}
        )
        return self._with_rest(result, "items" if is_new else "additionalItems", schema)

    def _with_rest(self, result: Obj, key: str, schema: ValibotType) -> Obj:
        if "rest" in schema.parts:
            return put(result, schema.span, **{key: self.convert(schema.parts["rest"])})
        return (
            put(result, schema.span, **{key: False}) if schema.type.startswith("strict") else result
        )


def _is_optional(schema: ValibotType) -> Answer:
    return (
        None if schema.type == "unread" else schema.type in ("optional", "exactOptional", "nullish")
    )


class WithConverter(Schema):
    """What `toStandardJsonSchema` makes: an object whose only key is `~standard`."""

    library = ValibotType.library
    converter = ValibotType.converter

    def __init__(self, span: Span, schema: Term) -> None:
        super().__init__("schema", span)
        self.schema = schema

    def columns(self, at: Point) -> list[str]:
        """Like a schema of zod 4.2, it gives its own JSON Schema. Not all who take zod ask it."""
        return ["standard_json"]

    def as_json(self, at: Point) -> Term:
        return self._converted(at, schema_at(self.span), "input")

    def has(self, name: str) -> bool:
        return name == "~standard"

    def member(self, at: Point, name: str) -> Term:
        return (
            standard_member(at.span, "valibot", self._converted)
            if self.has(name)
            else nothing(at.span)
        )

    def _converted(self, at: Point, settings: Obj, side: str) -> Term:
        chosen = schema_at(at.span, typeMode=side)
        spread(at, chosen, settings)
        return ValibotConversion(at, chosen).whole(self.schema)


def _to_json_schema(call: Call) -> Term:
    return ValibotConversion(call.at, call.contents(1)).whole(call.first)


def export(name: str) -> Function | None:
    return {
        "toJsonSchema": Function(_to_json_schema),
        "toStandardJsonSchema": Function(lambda call: WithConverter(call.span, call.first)),
    }.get(name)
