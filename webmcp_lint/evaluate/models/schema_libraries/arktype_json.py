"""arktype's `toJsonSchema`, in versions 2 and 3."""

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.terms import (
    Entry,
    Func,
    Lazy,
    Obj,
    Prim,
    Term,
    is_undefined,
    number_of,
)
from webmcp_lint.evaluate.models.schema_libraries.arktype_terms import (
    ArkPart,
    ArkType,
    Branch,
    Property,
    not_followed,
    only_branch,
)
from webmcp_lint.evaluate.models.schema_libraries.conversion import (
    Answer,
    Conversion,
    NoSchemaError,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    given_value,
    json_type,
    major_version,
    put,
    schema_at,
    with_keywords,
    without,
)
from webmcp_lint.evaluate.models.searches import tokens_named
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

_FORMATS = {
    "string.email": {"format": "email"},
    "string.uuid": {"format": "uuid", "description": "a UUID"},
    "string.uuid.v4": {"format": "uuid"},
    "string.ip.v4": {"format": "ipv4"},
    "string.ip.v6": {"format": "ipv6"},
    "string.url": {"format": "uri"},
    "string.date": {"format": "date-time"},
    "string.date.iso": {"format": "date-time"},
    "string.json": {"contentMediaType": "application/json", "description": "a JSON string"},
}
_BARE_IN_2 = ("string.uuid.v4", "string.date", "string.date.iso")
_PREDICATES_IN_2 = ("string.url", "string.date", "string.json")
_NOTES_3 = ("description", "title", "examples", "deprecated", "default", "format")
_KEEP_BASE = "Convert with `{ fallback: (context) => context.base }`, which leaves it out."
_ADVICE = {
    "date": "Use `string.date.iso`, and make the Date in `execute`.",
    "predicate": _KEEP_BASE,
    "morph": "For an input, convert `schema.in`, which stops before it.",
    "": 'Use a type that JSON has, and `"key?"` for a key that may be missing.',
}


class ArkConversion(Conversion[ArkPart]):
    """`side` is `input` or `output` for Standard JSON Schema. The later version is the default."""

    takes = ArkPart
    name = "arktype's `toJsonSchema`"

    def __init__(self, at: Point, settings: Term, side: str = "") -> None:
        super().__init__(at, settings)
        self._side = side
        self._major = major_version(at, "arktype")

    def check_settings(self) -> None:
        self._target = self.setting("target", "draft-2020-12", "draft-07")
        if self._major is not None and self._major < 2:
            raise NoSchemaError("arktype before version 2 is not followed", self.at.span)

    def may_be_configured(self) -> bool:
        """`configure` of arktype/config takes a `fallback` for every call."""
        return any(tokens_named(self.at, "configure", beside="arktype/config"))

    def node(self, schema: ArkPart) -> Term:
        if isinstance(schema, Property):
            return self._property(schema)
        assert isinstance(schema, ArkType)
        span, branches = schema.span, schema.branches
        if not branches:
            return not_followed("`never`", span)
        flags = [
            branch for branch in branches if branch.unit and json_type(branch.unit) == "boolean"
        ]
        found = [
            self._branch(branch) for branch in branches if len(flags) < 2 or branch not in flags
        ]
        units = [branch.unit for branch in branches if branch.unit and not branch.notes]
        if len(flags) == 2:
            if flags[0].notes != flags[1].notes:
                return not_followed("`true` and `false` with their own notes", span)
            notes = {} if found else flags[0].notes
            found.append(self._noted(schema_at(span, type="boolean"), notes))
        elif len(units) == len(branches) > 1 and "null" not in map(json_type, units):
            found = [self._typed(schema_at(span, enum=[*units]), units)]
        result = found[0] if len(found) == 1 else schema_at(span, anyOf=found)
        return self._noted(result, schema.notes)

    def _property(self, schema: Property) -> Term:
        found = self.convert(schema.value)
        if schema.default is None:
            return found
        if self._side == "output":
            raise NoSchemaError("the output of an arktype default is not followed", schema.span)
        span, value = schema.default.span, given_value(self.at, schema.default)
        if self._side and self._major == 2:
            value = Unknown("arktype 2 keeps only some defaults in the schema of an input", span)
        return with_keywords(self.at, found, schema_at(span, default=value))

    def _noted(self, schema: Term, notes: dict[str, Entry]) -> Term:
        more = Obj(dict(notes), schema.span)
        for key in notes.keys() - _NOTES_3 if self._major != 2 else ():
            put(more, notes[key].span, **{key: not_followed(f"the note `{key}`", notes[key].span)})
        return with_keywords(self.at, schema, more)

    def _typed(self, schema: Obj, units: list[Prim]) -> Obj:
        kinds = set(map(json_type, units))
        return (
            put(schema, schema.span, type=kinds.pop())
            if len(kinds) == 1 and self._major != 2
            else schema
        )

    def _branch(self, branch: Branch) -> Term:
        span = branch.keywords.span
        found: Term = self._of_domain(branch)
        if branch.domain == "foreign":
            code = "date" if branch.name == "Date" else ""
            found = self._fallback(code, self._noted(found, branch.notes), f"`{branch.name}`", span)
            return not_followed("`undefined`", span) if branch.name == "undefined" else found
        is_old = self._major == 2
        if is_old and branch.name == "string.uuid" and branch.keywords.entries:
            return not_followed("a constrained UUID", span)
        # A constraint costs a keyword its notes in version 2.
        if not (is_old and (branch.keywords.entries or branch.name in _BARE_IN_2)):
            own = schema_at(span, **_FORMATS.get(branch.name, {}))
            found = with_keywords(
                self.at, found, without(own, "contentMediaType") if is_old else own
            )
        found = self._noted(found, branch.notes)
        if is_old and branch.name in _PREDICATES_IN_2:
            found = self._fallback("predicate", found, f"`{branch.name}`", span)
        if branch.predicate:
            found = self._fallback("predicate", found, "a predicate", branch.predicate)
        if branch.morph and self._side == "output":
            raise NoSchemaError("the output of an arktype morph is not followed", branch.morph)
        if branch.morph and not self._side:
            return self._fallback("morph", found, "a morph", branch.morph)
        return found

    def _fallback(self, code: str, base: Term, what: str, span: Span) -> Term:
        """The `fallback` option says what to give for a type that JSON Schema has no form for."""
        given = self.at.contents(self.settings.get("fallback"))
        if isinstance(given, Obj) and code:
            given = given.get(code) if code in given.entries else given.get("default")
        if is_undefined(given) and self._side:
            return base
        if is_undefined(given):
            return self.throws(what, span, _ADVICE.get(code, _ADVICE[""]))
        if not isinstance(given, Func) or not code:
            return not_followed(f"{what} under a `fallback`", span)
        context = schema_at(span, code=code, base=base)
        context.rest = not_followed(f"{what} under a `fallback`", span)
        return self.at.contents(self.at.machine.call(self.at, given, Binding([Lazy.of(context)])))

    def _of_domain(self, branch: Branch) -> Obj:
        result = branch.keywords.copy()
        span = result.span
        match branch.domain:
            case "unit" if branch.unit and branch.unit.value is None:
                put(result, span, type="null")
            case "unit" if branch.unit:
                self._typed(put(result, span, const=branch.unit), [branch.unit])
            case "string":
                put(result, span, type="string")
            case "number":
                put(result, span, type="integer" if "multipleOf" in result.entries else "number")
                if number_of(result.get("multipleOf")) == 1:
                    del result.entries["multipleOf"]
            case "array":
                self._put_items(put(result, span, type="array"), branch)
            case "object":
                return self._object(branch)
        return result

    def _put_items(self, result: Obj, branch: Branch) -> None:
        span, element = result.span, branch.element
        inner = only_branch(element) if element else None
        is_any = inner and inner.domain == "unknown" and not (inner.predicate or inner.morph)
        if branch.items is None:
            put(
                result, span, **({"items": self.convert(element)} if element and not is_any else {})
            )
            return
        listed = list(map(self.convert, branch.items))
        others = self.convert(element) if element else Prim(False, span)
        last = only_branch(branch.items[-1].value)
        # arktype folds the last items into the rest if they are of one type.
        may_fold = element and (not last or not inner or last.domain == inner.domain)
        if self._target != "draft-2020-12" or is_any or may_fold:
            result.rest = not_followed("this tuple", span)
            return
        put(result, span, prefixItems=listed, items=others)
        if count := sum(not item.is_optional for item in branch.items):
            put(result, span, minItems=count)

    def _object(self, branch: Branch) -> Obj:
        span = branch.keywords.span
        result = self.object_with(span, branch.shape or Obj({}, span), _is_optional)
        properties = as_object(result.get("properties"))
        if not properties.entries and not properties.rest and (self._major == 2 or branch.element):
            del result.entries["properties"]
        if branch.element:
            put(result, span, additionalProperties=self.convert(branch.element))
        is_deleted = branch.undeclared == "delete" and self._side != "input"
        if branch.undeclared == "reject" or (is_deleted and (self._major == 2 or self._side)):
            put(result, span, additionalProperties=False)
        return result


def _is_optional(schema: ArkPart) -> Answer:
    return schema.is_optional if isinstance(schema, Property) else False
