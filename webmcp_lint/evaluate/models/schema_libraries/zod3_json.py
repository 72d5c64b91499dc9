"""The zod-to-json-schema package, which converts the schemas of zod 3."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Obj,
    Prim,
    Term,
    is_undefined,
    string_of,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.models.schema_libraries import zod_checks
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    distinct,
    given_value,
    json_types,
    major_version,
    put,
    schema_at,
    with_keywords,
    without,
)
from webmcp_lint.evaluate.models.schema_libraries.zod3_optionality import Zod3Optionality, unwrapped
from webmcp_lint.evaluate.models.schema_libraries.zod_terms import ZodType, type_of
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

T = TypeVar("T")
_NOT_MODELLED = (
    *("override", "postProcess", "definitions", "basePath", "base64Strategy", "emailStrategy"),
    *("patternStrategy", "allowedAdditionalProperties", "rejectedAdditionalProperties"),
)
_BARE_TYPES = {name: name for name in ("string", "number", "boolean", "null")} | {
    "bigint": "integer"
}
_SEE_THROUGH = ("optional", "default", "catch", "readonly", "lazy", "nonoptional")


def zod_to_json_schema(call: Call) -> Term:
    settings = call.contents(1)
    if string_of(settings) is not None:
        settings = schema_at(settings.span, name=settings)
    found = Zod3Conversion(call.at, settings).whole(call.first)
    name = as_object(settings).get("name")
    if is_undefined(name) or isinstance(found, Unknown):
        return found
    if string_of(as_object(settings).get("nameStrategy")) == "title":
        return with_keywords(call.at, found, schema_at(name.span, title=name))
    text, folder = string_of(name), as_object(settings).get("definitionPath")
    key = "definitions" if is_undefined(folder) else string_of(folder)
    if text is None or key is None:
        return unknown_from(name if text is None else folder)
    named = schema_at(name.span, **{text: found})
    return put(schema_at(call.span, **{"$ref": f"#/{key}/{text}"}), name.span, **{key: named})


class Zod3Conversion(Zod3Optionality):
    name = "`zodToJsonSchema`"
    # An optional is spelt out as a union, except where it stands right at a property.
    _is_property = False

    def check_settings(self) -> None:
        self.forbid(*_NOT_MODELLED)
        for flag in ("errorMessages", "markdownDescription", "applyRegexFlags", "strictUnions"):
            if truth(self.settings.get(flag)) is not False:
                raise self.not_followed(f"`{flag}` option")
        self.setting("$refStrategy", "root", "none", "relative")
        self.setting("effectStrategy", "input")
        self._target = self.setting("target", "jsonSchema7", "jsonSchema2019-09", "openApi3")
        self._pipes = self.setting("pipeStrategy", "all", "input", "output")
        self._dates = self.setting("dateStrategy", "format:date-time", "string", "format:date")
        self._strip = self.setting("removeAdditionalStrategy", "passthrough", "strict")
        version = self.at.machine.project.version_of("zod-to-json-schema", self.at.script.file.path)
        is_old = version.satisfies("<3.25")
        self._is_outgrown = bool(is_old) and major_version(self.at, "zod") == 4

    def _placed(self, is_property: bool, work: Callable[[], T]) -> T:
        before, self._is_property = self._is_property, is_property
        try:
            return work()
        finally:
            self._is_property = before

    def node(self, schema: ZodType) -> Term:
        if schema.edition.major == 4:
            fails = "throws on" if schema.edition.is_mini else "gives no properties for"
            advice = 'Convert it with `z.toJSONSchema(schema, { io: "input" })`.'
            shape = schema.parts.get("shape")
            # A tool without parameters loses little.
            with self.doubting(isinstance(shape, Obj) and not (shape.entries or shape.rest)):
                return self.misapplied(f"{self.name} {fails} a schema of zod 4", advice)
        if self._is_outgrown:
            problem = f"{self.name} before 3.25 gives no properties beside zod 4"
            return self.misapplied(problem, "Update zod-to-json-schema to 3.25.")
        if schema.type in _SEE_THROUGH:
            found = self._wrapper(schema)
        elif schema.type == "pipe":
            found = self._pipe(schema)
        else:
            found = self._placed(False, lambda: self._of_type(schema))
        found = zod_checks.with_unread_checks(found, schema.checks)
        entry = schema.description3
        if entry is None or truth(entry.lazy.get()) is False:
            return found
        return with_keywords(self.at, found, Obj({"description": entry}, schema.span))

    def _wrapper(self, schema: ZodType) -> Term:
        if schema.type == "optional" and not self._is_property:
            never = schema_at(schema.at, **{"not": schema_at(schema.at)})
            return put(
                schema_at(schema.span),
                schema.at,
                anyOf=[never, self.convert(schema.parts["inner"])],
            )
        found = self.convert(
            unwrapped(schema) if schema.type == "nonoptional" else schema.wrapped(self.at)
        )
        if schema.type != "default":
            return found
        value = given_value(self.at, schema.parts["value"])
        return with_keywords(self.at, found, schema_at(schema.at, default=value))

    def _pipe(self, schema: ZodType) -> Term:
        first, second = schema.parts["in"], schema.parts["out"]
        if type_of(first) == "transform" or type_of(second) == "transform":
            return self.convert(second if type_of(first) == "transform" else first)
        if self._pipes != "all":
            return self.convert(first if self._pipes == "input" else second)
        both = self._placed(False, lambda: self.each(Arr([first, second], schema.at)))
        return put(schema_at(schema.span), schema.at, allOf=both)

    def _of_type(self, schema: ZodType) -> Term:
        span, parts, checks = schema.span, schema.parts, schema.checks
        result, is_openapi = schema_at(span), self._target == "openApi3"
        match schema.type:
            case "string":
                return zod_checks.put_string_checks(put(result, span, type="string"), checks, True)
            case "number":
                put(result, span, type="number")
                return zod_checks.put_number_checks(
                    result, checks, True, self._target != "jsonSchema7"
                )
            case "bigint" if not checks:
                return put(result, span, type="integer", format="int64")
            case "date":
                is_day = self._dates == "format:date"
                return put(result, span, type="string", format="date" if is_day else "date-time")
            case "boolean" | "null" if schema.type == "boolean" or not is_openapi:
                return put(result, span, type=schema.type)
            case "any" | "unknown" | "custom":
                return result
            case "never" | "undefined" | "nan":
                return put(result, span, **{"not": schema_at(span)})
            case "enum":
                return put(result, span, type="string", enum=parts["values"])
            case "nativeEnum" | "literal":
                return self._choices(schema, parts["values"])
            case "array" | "set":
                put(
                    result,
                    schema.at,
                    type="array",
                    **({"uniqueItems": True} if schema.type == "set" else {}),
                )
                if schema.type == "set" or not _is_any(parts["element"]):
                    put(result, schema.at, items=self.convert(parts["element"]))
                return zod_checks.put_sizes(result, checks, "Items", last_wins=True)
            case "tuple" if isinstance(items := parts["items"], Arr) and items.exact:
                put(result, span, type="array", items=self.each(items), minItems=len(items.items))
                if "rest" in parts:
                    return put(result, span, additionalItems=self.convert(parts["rest"]))
                return put(result, span, maxItems=len(items.items))
            case "object":
                return self._object(schema)
            case "record":
                return self._record(schema)
            case "union" | "exclusive":
                return self._union(schema)
            case "intersection" if self._target != "jsonSchema2019-09":
                sides = [self.convert(parts[side]) for side in ("left", "right")]
                return put(
                    result, schema.at, allOf=[part for side in sides for part in _joinable(side)]
                )
            case "nullable" if is_openapi:
                flag = schema_at(schema.at, nullable=True)
                return with_keywords(self.at, self.convert(parts["inner"]), flag)
            case "nullable" if kind := _bare_type(parts["inner"]):
                return put(result, schema.at, type=[Prim(kind, span), Prim("null", schema.at)])
            case "nullable":
                null = schema_at(schema.at, type="null")
                return put(result, schema.at, anyOf=[self.convert(parts["inner"]), null])
            case "unread":
                return parts["cause"]
        return Unknown(f"what {self.name} makes of this `{schema.type}` is not followed", span)

    def _choices(self, schema: ZodType, values: Term) -> Term:
        span, kinds = schema.span, json_types(values)
        if not kinds:
            key = "enum" if schema.type == "nativeEnum" else "const"
            unread = unknown_from(
                values.items[0] if isinstance(values, Arr) and values.items else values
            )
            return schema_at(span, type=unread, **{key: values if key == "enum" else unread})
        if kinds == ["null"]:
            return schema_at(span, type="object")
        result = schema_at(span, type=_one_or_list(kinds, span))
        if schema.type == "literal" and self._target != "openApi3":
            return put(result, span, const=self.at.items(values).items[0])
        return put(result, span, enum=values)

    def _object(self, schema: ZodType) -> Obj:
        def converted(term: Term) -> Term:
            return self._placed(True, lambda: self.convert(term))

        shape, catchall = as_object(schema.parts["shape"]), schema.parts.get("catchall")
        result = self.object_with(schema.span, shape, self.takes_undefined, converted)
        if catchall and type_of(catchall) != "never":
            return put(result, catchall.span, additionalProperties=self.convert(catchall))
        is_open = schema.extra == "loose" or (schema.extra != "strict" and self._strip == "strict")
        return put(result, schema.at, additionalProperties=is_open)

    def _record(self, schema: ZodType) -> Term:
        span, key = schema.span, schema.parts["key"]
        result = schema_at(
            span, type="object", additionalProperties=self.convert(schema.parts["value"])
        )
        if not isinstance(key, ZodType):
            return put(result, span, propertyNames=unknown_from(key))
        if self._target == "openApi3":
            unread = Unknown("a record with listed keys is not followed for OpenAPI", span)
            return unread if key.type == "enum" else result
        if key.type == "enum" or (key.type == "string" and key.checks and not key.refinements):
            return put(result, span, propertyNames=without(as_object(self._of_type(key)), "type"))
        return result

    def _union(self, schema: ZodType) -> Term:
        """A union of plain literals, or of enums, becomes one enum."""
        given = schema.parts["options"]
        items = given.items if isinstance(given, Arr) and given.exact else []
        known = [item for item in items if isinstance(item, ZodType) and not item.checks]
        bare = list(dict.fromkeys(map(_bare_type, items)))
        if bare and None not in bare and self._target != "openApi3":
            return put(schema_at(schema.span), schema.at, type=_one_or_list(bare, schema.at))
        are_enums = all(item.type == "enum" for item in known)
        are_literals = all(item.type == "literal" and not item.description3 for item in known)
        if (
            known
            and len(known) == len(items)
            and (are_enums or are_literals)
            and self._target != "openApi3"
        ):
            lists = [self.at.items(item.parts["values"]) for item in known]
            values = Arr(
                [v for found in lists for v in found.items], given.span, all(a.exact for a in lists)
            )
            kinds = ["string"] if are_enums else json_types(values)
            type_ = _one_or_list(kinds, schema.at) if kinds else unknown_from(values)
            return put(schema_at(schema.span), schema.at, type=type_, enum=distinct(values))
        return put(schema_at(schema.span), schema.at, anyOf=self.each(given))


def _bare_type(term: Term) -> str | None:
    """In a union such a schema is only the name of a type, and loses its description."""
    is_bare = isinstance(term, ZodType) and not term.checks
    return _BARE_TYPES.get(type_of(term) or "") if is_bare else None


def _one_or_list(kinds: Sequence[str | None], at: Span) -> Term:
    names: list[Term] = [Prim(kind, at) for kind in kinds]
    return Arr(names, at) if names[1:] else names[0]


def _is_any(term: Term) -> bool:
    return isinstance(term, ZodType) and term.type == "any" and not term.checks


def _joinable(side: Term) -> list[Term]:
    """The schemas that one side of an intersection adds to `allOf`."""
    if not isinstance(side, Obj):
        return [side]
    if isinstance(inner := side.get("allOf"), Arr) and "type" not in side.entries:
        return inner.items
    is_closed = truth(side.get("additionalProperties")) is False
    return [without(side, "additionalProperties") if is_closed else side]
