"""zod 4's own `toJSONSchema`."""

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Host,
    Obj,
    Prim,
    Term,
    is_undefined,
    perhaps,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.models.schema_libraries import zod_checks
from webmcp_lint.evaluate.models.schema_libraries.conversion import (
    Answer,
    Conversion,
    any_of,
    property_values,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    distinct,
    given_value,
    json_types,
    put,
    schema_at,
    with_keywords,
    without,
)
from webmcp_lint.evaluate.models.schema_libraries.zod_terms import ZodType, type_of
from webmcp_lint.evaluate.models.searches import tokens_named
from webmcp_lint.model.values import Unknown, is_special
from webmcp_lint.source import syntax

_LEAVE_OUT = "Leave it out, and make a key `optional` if it may be missing."
# The types that JSON Schema has no form for, with what to write.
_UNREPRESENTABLE = {
    "date": "Use `z.iso.date()` or `z.iso.datetime()`, and make the Date in `execute`.",
    "bigint": "Use `z.int()`, or a string of digits.",
    "map": "Use `z.record(key, value)`.",
    "set": "Use `z.array(item)`.",
    "custom": "Describe the value with the types that JSON has.",
    "transform": "Transform the value in `execute`.",
    **dict.fromkeys(("undefined", "void"), _LEAVE_OUT),
    **dict.fromkeys(("symbol", "nan", "function"), "Leave it out, as JSON has no such value."),
}
_IN_WORDS = {"transform": "a transform", "custom": "`custom` and `instanceof`"}
_OLD_DRAFTS = ("draft-04", "draft-4", "openapi-3.0")
_OWN_FORMS = ("toJSONSchema", "processJSONSchema")
_FOLDABLE = {"type", "properties", "required", "additionalProperties"}


class Zod4Conversion(Conversion[ZodType]):
    """With `is_unseen`, a hook makes the call, and its options and zod's version are not known."""

    takes = ZodType
    name = "zod's `toJSONSchema`"
    afterthoughts = ("override", "metadata")

    def __init__(self, at: Point, settings: Term, is_unseen: bool = False) -> None:
        super().__init__(at, settings)
        self._is_unseen = is_unseen

    def check_settings(self) -> None:
        self.forbid("processors", "external")
        self._is_input = self.setting("io", "output", "input") == "input"
        self._target = self.setting("target", "draft-2020-12", "draft-07", "draft-7", *_OLD_DRAFTS)

    def may_be_configured(self) -> bool:
        """A schema can be given a form of its own, as `schema._zod.toJSONSchema = ...`."""
        for frame, token in tokens_named(self.at, "_zod"):
            holder = frame.script.parent(token)
            hook = holder and syntax.member_on(frame.script, holder)
            if hook and syntax.member_name(frame.script, hook) in _OWN_FORMS:
                return True
        return False

    def node(self, schema: ZodType) -> Term:
        if schema.edition.major == 3:
            problem = f"{self.name} throws on a schema of zod 3"
            return self.misapplied(problem, f"Convert it {schema.converter}.")
        found = zod_checks.with_unread_checks(self._of_type(schema), schema.checks)
        notes = without(schema.notes, "id")
        may_be_zod_3 = self._is_unseen and schema.edition.major is None
        if may_be_zod_3 and schema.description3 and "inner" not in schema.parts:
            notes.entries.setdefault("description", schema.description3)
        if schema.type in ("default", "catch") or (schema.type == "prefault" and self._is_input):
            value = given_value(self.at, schema.parts["value"])
            if may_be_zod_3 and schema.type == "catch":
                value = perhaps(value)
            notes.entries = schema_at(schema.at, default=value).entries | notes.entries
        samples = notes.entries.keys() & {
            "examples",
            "" if schema.type == "prefault" else "default",
        }
        if self._is_input and samples and self.ask(schema, self._transforms):
            notes = without(notes, *samples)
        return with_keywords(self.at, found, notes)

    def _of_type(self, schema: ZodType) -> Term:
        span, parts, checks = schema.span, schema.parts, schema.checks
        result, is_openapi = schema_at(span), self._target == "openapi-3.0"
        match schema.type:
            case "string":
                return zod_checks.put_string_checks(put(result, span, type="string"), checks, False)
            case "number":
                put(result, span, type="number")
                return zod_checks.put_number_checks(
                    result, checks, False, self._target in _OLD_DRAFTS
                )
            case "null" if is_openapi:
                return put(result, span, type="string", nullable=True, enum=[Prim(None, span)])
            case "boolean" | "null":
                return put(result, span, type=schema.type)
            case "any" | "unknown":
                return result
            case "never":
                return put(result, span, **{"not": schema_at(span)})
            case "enum" | "nativeEnum" | "literal":
                return self._choices(schema, parts["values"])
            case "array":
                put(result, schema.at, type="array", items=self.convert(parts["element"]))
                return zod_checks.put_sizes(result, checks, "Items")
            case "tuple":
                return zod_checks.put_sizes(self._tuple(schema), checks, "Items", last_wins=True)
            case "object":
                return self._object(schema)
            case "record" | "partialRecord":
                return self._record(schema)
            case "union" | "exclusive":
                key = "anyOf" if schema.type == "union" else "oneOf"
                return put(result, schema.at, **{key: self.each(parts["options"])})
            case "intersection":
                return self._intersection(schema)
            case "nullable" if is_openapi:
                flag = schema_at(schema.at, nullable=True)
                return with_keywords(self.at, self.convert(parts["inner"]), flag)
            case "nullable":
                null = schema_at(schema.at, type="null")
                return put(result, schema.at, anyOf=[self.convert(parts["inner"]), null])
            case "readonly":
                flag = schema_at(schema.at, readOnly=True)
                return with_keywords(self.at, self.convert(parts["inner"]), flag)
            case "pipe" | "codec":
                is_first = self._is_input and type_of(parts["in"]) != "transform"
                return self.convert(parts["in" if is_first else "out"])
            case "unread":
                return parts["cause"]
            case kind if kind in _UNREPRESENTABLE:
                return self._unrepresentable(schema, kind)
        return self.convert(schema.wrapped(self.at))

    def _unrepresentable(self, schema: ZodType, kind: str) -> Term:
        policy, advice = self.settings.get("unrepresentable"), _UNREPRESENTABLE[kind]
        what = _IN_WORDS.get(kind, f"the type `{kind}`")
        if kind == "transform" and not self._is_input:
            advice = 'Convert an input with `{ io: "input" }`, which stops before it.'
        if string_of(policy) == "any":
            return schema_at(schema.span)
        if not self._is_unseen and (is_undefined(policy) or string_of(policy) == "throw"):
            return self.throws(what, schema.at, advice)
        return Unknown(f"JSON Schema has no form for {what}", schema.at)

    def _choices(self, schema: ZodType, values: Term) -> Term:
        result, kinds = schema_at(schema.span), json_types(values)
        if isinstance(values, Arr) and (odd := next(filter(None, map(_odd, values.items)), None)):
            is_lenient = string_of(self.settings.get("unrepresentable")) == "any"
            if schema.type == "literal" and not is_lenient:
                return self._unrepresentable(schema, odd)
            return Unknown(f"what zod makes of this `{odd}` is not followed", schema.span)
        if kinds == []:
            return put(result, schema.span, **{"not": schema_at(schema.span)})
        if kinds is None:
            is_listed = schema.type == "enum" and isinstance(values, Arr)
            put(result, schema.span, type="string" if is_listed else unknown_from(values))
        elif len(kinds) == 1:
            put(result, schema.span, type=kinds[0])
        if isinstance(values, Arr) and schema.type == "enum":
            values = distinct(values)
        is_one = isinstance(values, Arr) and values.exact and len(values.items) == 1
        if schema.type == "literal" and is_one and self._target not in _OLD_DRAFTS:
            return put(result, schema.span, const=self.at.items(values).items[0])
        return put(result, schema.span, enum=values)

    def _object(self, schema: ZodType) -> Obj:
        result = self.object_with(schema.span, as_object(schema.parts["shape"]), self._is_optional)
        catchall = schema.parts["catchall"] if schema.extra == "catchall" else None
        if catchall and type_of(catchall) != "never":
            return put(result, catchall.span, additionalProperties=self.convert(catchall))
        if schema.extra == "loose":
            return put(result, schema.at, additionalProperties=schema_at(schema.at))
        is_closed = schema.extra != "strip" or not self._is_input
        return put(result, schema.at, additionalProperties=False) if is_closed else result

    def _tuple(self, schema: ZodType) -> Obj:
        span, items, rest = schema.span, schema.parts["items"], schema.parts.get("rest")
        listed, others = self.each(items), self.convert(rest) if rest else Prim(False, span)
        result = schema_at(span, type="array")
        if not isinstance(items, Arr) or not items.exact or self._target == "openapi-3.0":
            result.rest = Unknown("the items of this tuple are not followed", span)
            return result
        if self._target == "draft-2020-12":
            put(result, span, prefixItems=listed, items=others)
        else:
            put(result, span, items=listed, additionalItems=others)
        answers = [self.ask(item, self._is_optional) for item in items.items]
        while answers and answers[-1]:
            answers.pop()
        if answers:
            is_known = answers[-1] is False
            put(
                result,
                span,
                minItems=len(answers) if is_known else unknown_from(items.items[len(answers) - 1]),
            )
        return result if rest else put(result, span, maxItems=len(items.items))

    def _record(self, schema: ZodType) -> Obj:
        span, value = schema.span, schema.parts["value"]
        result = schema_at(span, type="object", additionalProperties=self.convert(value))
        names = as_object(self.convert(schema.parts["key"]))
        is_text = string_of(names.get("type")) == "string" and not names.rest
        unread = names.rest or Unknown("the keys of this record are not followed", names.span)
        if self._target not in _OLD_DRAFTS:
            put(result, span, propertyNames=names if is_text else unread)
        keys = Arr([names.get("const")], span) if "const" in names.entries else names.get("enum")
        is_omitted = self._is_input and self.ask(value, self._is_optional)
        if schema.type == "partialRecord" or is_omitted or (is_text and is_undefined(keys)):
            return result
        return put(result, span, required=keys if is_text and is_omitted is False else unread)

    def _intersection(self, schema: ZodType) -> Term:
        """zod folds objects into one. Only the plain case of that is followed."""
        sides = [self.convert(schema.parts[side]) for side in ("left", "right")]
        objects = list(map(as_object, sides))
        self.setting("reused", "inline")
        if any(side.rest or side.entries.keys() & {"anyOf", "oneOf", "allOf"} for side in objects):
            return Unknown("how zod joins these two schemas is not followed", schema.at)
        if not all(
            string_of(o.get("type")) == "object" and o.entries.keys() <= _FOLDABLE for o in objects
        ):
            return put(schema_at(schema.span), schema.at, allOf=sides)
        left, right = (as_object(side.get("properties")) for side in objects)
        extras = [side.get("additionalProperties") for side in objects]
        has_catchall = any(as_object(extra).entries or as_object(extra).rest for extra in extras)
        if left.rest or right.rest or has_catchall or left.entries.keys() & right.entries.keys():
            return Unknown("how zod joins these two schemas is not followed", schema.at)
        properties = Obj(left.entries | right.entries, left.span, kind="derived")
        result = schema_at(schema.span, type="object", properties=properties)
        lists = [self.at.items(side.get("required")) for side in objects]
        if names := [name for found in lists for name in found.items]:
            put(result, schema.at, required=Arr(names, schema.at, all(a.exact for a in lists)))
        is_closed = all(isinstance(extra, Prim) and extra.value is False for extra in extras)
        return put(result, schema.at, additionalProperties=False) if is_closed else result

    def _is_optional(self, schema: ZodType) -> Answer:
        """A catch and a preprocess take a missing key, but are described by what they wrap."""
        if self._is_input and schema.type == "pipe" and type_of(schema.parts["in"]) == "transform":
            return self.ask(schema.parts["out"], self._is_optional)
        if schema.type == "catch":
            return self.ask(schema.parts["inner"], self._is_optional)
        return self._may_be_missing(schema)

    def _may_be_missing(self, schema: ZodType) -> Answer:
        match schema.type:
            case "optional":
                return True
            case "default" | "prefault" | "transform" | "catch" if self._is_input:
                return True
            case "nullable" | "readonly" | "lazy" | "catch":
                return self.ask(schema.wrapped(self.at), self._may_be_missing)
            case "pipe" | "codec":
                return self.ask(
                    schema.parts["in" if self._is_input else "out"], self._may_be_missing
                )
            case "union" | "exclusive":
                return self.ask_any(schema.parts["options"], self._may_be_missing)
        return False

    def _transforms(self, schema: ZodType) -> Answer:
        """If so, a default or an example is of the output, and the input's schema lacks it."""
        if schema.type in ("transform", "codec"):
            return True
        inside = [schema.wrapped(self.at)] if schema.type == "lazy" else []
        for key, part in schema.parts.items():
            if key == "shape":
                inside += property_values(self.at, as_object(part)).values()
            elif key != "catchall":
                inside += part.items if isinstance(part, Arr) else [part]
        return any_of(self.ask(p, self._transforms) for p in inside if isinstance(p, ZodType))


def _odd(value: Term) -> str | None:
    """The type of a literal that JSON has no form for."""
    if isinstance(value, Host) and is_special(value.frozen(), "bigint"):
        return "bigint"
    return "undefined" if is_undefined(value) else None
