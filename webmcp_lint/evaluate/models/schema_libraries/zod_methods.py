"""The methods and the members of a zod schema."""

from copy import copy
from functools import partial

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Func,
    Obj,
    Outside,
    Prim,
    Term,
    is_undefined,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.evaluate.models.schema_libraries.conversion import Part, nothing, standard_member
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    changed,
    name_span,
    names_of,
    picked,
    put,
    schema_at,
    shifted,
    texts,
)
from webmcp_lint.evaluate.models.schema_libraries.zod3_json import Zod3Conversion
from webmcp_lint.evaluate.models.schema_libraries.zod4_json import Zod4Conversion
from webmcp_lint.evaluate.models.schema_libraries.zod_checks import CHECKS, check_of
from webmcp_lint.evaluate.models.schema_libraries.zod_terms import Check, Edition, Extra, ZodType
from webmcp_lint.model.values import Unknown

_WRAPPERS = ("optional", "nullable", "nonoptional", "readonly", "default", "prefault", "catch")
ON_ANY = (*_WRAPPERS, "nullish", "exactOptional", "array", "pipe")
ON_OBJECTS = (
    *("extend", "safeExtend", "merge", "catchall", "keyof"),
    *("pick", "omit", "partial", "required"),
)
EXTRA: dict[str, Extra] = {
    **dict.fromkeys(("object", "strip"), "strip"),
    **dict.fromkeys(("strictObject", "strict"), "strict"),
    **dict.fromkeys(("looseObject", "loose", "passthrough"), "loose"),
}
_SINCE_4 = ("meta", "check", "prefault", "nonoptional", "looseObject", "loose", "partialRecord")


class Zod(ZodType):
    @property
    def converter(self) -> str:  # type: ignore[override]
        new, old = 'with `z.toJSONSchema(schema, { io: "input" })`', "`zodToJsonSchema`"
        by_major = {
            4: new,
            3: f"with {old} from zod-to-json-schema",
            None: f"{new}, or {old} for zod 3",
        }
        return by_major.get(self.edition.major, new)

    @property
    def label(self) -> str:
        name = "zod/mini" if self.edition.is_mini else "zod 3" if self.edition.major == 3 else "zod"
        return f"{name} schema"

    def columns(self, at: Point) -> list[str]:
        major, is_mini = self.edition
        if is_mini:
            return ["zod_mini_shape" if self.is_shape else "zod_mini"]
        if self.is_shape:
            return [f"zod{number}_shape" for number in ([major] if major else [3, 4])]
        if major == 3:
            return ["zod3"]
        version = at.machine.project.version_of("zod", self.span.file.path)
        is_new = version.satisfies(">=4.2") if major else None
        newer = ["zod4_0"] * (is_new is not True) + ["zod4_2"] * (is_new is not False)
        return newer if major else ["zod3", *newer]

    def own_json(self, at: Point) -> Term:
        conversion = Zod4Conversion(at, schema_at(self.span, io="input"))
        with conversion.doubting(self.edition.major is None):
            return conversion.whole(self)

    def as_json(self, at: Point) -> Term:
        if self.edition.major == 3:
            return Zod3Conversion(at, nothing(self.span)).whole(self)
        return Zod4Conversion(at, schema_at(self.span, io="input"), is_unseen=True).whole(self)

    def object_of(self, at: Point, shape: Obj) -> "Zod":
        return Zod("object", shape.span, self.edition, shape=shape)

    def has(self, name: str) -> bool | None:
        is_3, is_mini = self.edition.major == 3, self.edition.is_mini
        known = dict.fromkeys(("parse", "safeParse", "~standard"), True) | {"properties": False}
        known |= {"_def": not is_mini, "catch": not is_mini, "_zod": not is_3}
        known |= {"toJSONSchema": not (is_3 or is_mini), "toJsonSchema": False}
        return True if name == "shape" and self.type == "object" else known.get(name)

    def is_instance(self, of: Outside) -> bool | None:
        is_object = self.type == "object" and not self.checks
        names = ("ZodType", "ZodSchema", *(["ZodObject"] if is_object else []))
        return True if of.path[-1:] and of.path[-1] in names and not self.edition.is_mini else None

    def member(self, at: Point, name: str) -> Term:
        if name in ("shape", "element", "options") and name in self.parts:
            return self.parts[name]
        if name == "options" and self.type == "enum":
            return self.parts["values"]
        if name == self.type == "enum" and (keys := texts(self.parts["values"])):
            return put(Obj({}, at.span), self.span, **{key: key for key in keys})
        if name == "description" and (entry := self.notes.entries.get(name)):
            return entry.lazy.get()
        if name == "~standard":
            convert = self._standard if self.has("toJSONSchema") else None
            return standard_member(at.span, "zod", convert)
        if self.has(name):
            return Part(at.span, "object" if name[0] == "_" else "function")
        if self.has(name) is False:
            return nothing(at.span)
        return Unknown(f"zod's `{name}` is not followed", at.span)

    def _standard(self, at: Point, settings: Obj, side: str) -> Term:
        return Zod4Conversion(at, put(settings, at.span, io=side)).whole(self)

    def method(self, call: Call, name: str) -> Term:
        base = copy(self)
        base.edition = since(name, self.edition)
        match name:
            case "toJSONSchema":
                return Zod4Conversion(call.at, call.contents(0)).whole(self)
            case _ if name in ON_ANY:
                is_silent = name in ("array", "pipe", "readonly")
                result = wrapped(self, name, call, base.edition)
                return described(result, None if is_silent else self.handed_on)
            case "or":
                return _around(self, "union", call, options=Arr([self, call.first], call.span))
            case "and":
                return _around(self, "intersection", call, left=self, right=call.first)
            case "transform":
                step = Zod("transform", name_span(call), self.edition, function=call.first)
                return _around(self, "pipe", call, **{"in": self, "out": step})
            case "unwrap" | "removeDefault" if "inner" in self.parts:
                return self.parts["inner"]
            case "rest" if self.type == "tuple":
                base.parts = self.parts | {"rest": call.first}
                return base
            case "extract" | "exclude" if self.type == "enum":
                return _narrowed_enum(self, call, name == "extract")
            case _ if self.type == "object" and (name in ON_OBJECTS or name in EXTRA):
                return _reshaped(base, name, call)
            case "check" | "with":
                return checked(base, call.at, call.arguments())
            case "register" if _is_global_registry(call.first):
                return checked(base, call.at, [note_of("meta", shifted(call))])
            case "describe" | "meta" if call.arity:
                return checked(base, call.at, [note_of(name, call)])
            case _ if name in CHECKS:
                return checked(base, call.at, [check_of(name, call)])
            case "openapi" | "ip" | "cidr" | "mime" | "register":
                return checked(base, call.at, [self.member(call.at, name)])
        return Unknown(f"zod's `{name}` is not followed", call.span)


def _is_global_registry(term: Term) -> bool:
    return isinstance(term, Outside) and term.path[-1:] == ("globalRegistry",)


def since(name: str, edition: Edition) -> Edition:
    """Where the version is not known, a name that zod 3 lacks tells it."""
    is_new = name in _SINCE_4 or name.startswith("iso.")
    return edition._replace(major=4) if is_new and edition.major is None else edition


def note_of(name: str, call: Call) -> Check:
    at = name_span(call)
    if name == "describe":
        return Check("meta", at, schema_at(at, description=call.first))
    return Check("meta" if name == "meta" else "refine", at, call.contents(0))


def checked(result: Zod, at: Point, checks: list[Term]) -> Zod:
    for check in checks:
        if isinstance(check, Check) and check.name == "meta":
            result.notes = result.notes.copy()
            spread(at, result.notes, check.value)
            described(result, result.notes.entries.get("description"))
        elif isinstance(check, Check):
            result.handed_on = None if check.name.lower().endswith("refine") else result.handed_on
            result.checks += (check,)
        elif isinstance(check, Zod) and check.type in ("string", "number"):
            result.checks += check.checks
        elif not isinstance(check, Func):
            result.checks += (Check("", check.span, check),)
    return result


def _around(base: Zod, type_: str, call: Call, /, **parts: Term) -> Zod:
    result = Zod(type_, base.span, base.edition, **parts)
    result.at = name_span(call)
    return described(result, base.handed_on)


def described(result: Zod, description: Entry | None) -> Zod:
    result.description3 = result.handed_on = description
    return result


def wrapped(base: Term, name: str, call: Call, edition: Edition) -> Zod:
    if name == "nullish":
        return wrapped(wrapped(base, "nullable", call, edition), "optional", call, edition)
    parts = {"array": {"element": base}, "pipe": {"in": base}}.get(name, {"inner": base})
    if name in ("default", "prefault", "catch", "pipe"):
        parts["out" if name == "pipe" else "value"] = call.contents(0)
    result = Zod("optional" if name == "exactOptional" else name, base.span, edition, **parts)
    result.at = name_span(call)
    return result


def _narrowed_enum(base: Zod, call: Call, is_kept: bool) -> Zod:
    values, names = base.parts["values"], texts(call.contents(0))
    if names is None or not isinstance(values, Arr) or texts(values) is None:
        return _around(base, "enum", call, values=unknown_from(call.first))
    kept = [v for v in values.items if isinstance(v, Prim) and (v.value in names) == is_kept]
    return _around(base, "enum", call, values=Arr([*kept], values.span))


def _masked(mask: Term) -> list[str] | None:
    """The keys that `{a: true}` chooses."""
    if not isinstance(mask, Obj) or mask.rest:
        return None
    marks = {key: truth(mask.get(key)) for key in mask.entries}
    return None if None in marks.values() else [key for key, mark in marks.items() if mark]


def _reshaped(result: Zod, name: str, call: Call) -> Term:
    """The methods of an object. In zod 4 each of them drops its notes."""
    shape, given = as_object(result.parts["shape"]).copy(), call.contents(0)
    keys = _masked(given) if name in ("pick", "omit", "partial", "required") else None
    result.notes, result.parts = Obj({}, result.span), dict(result.parts)
    if result.refinements and name in ("pick", "omit", "partial", "merge"):
        return Unknown(f"zod's `{name}` throws on an object that has a refinement", call.span)
    match name:
        case _ if name in EXTRA:
            result.extra, result.at = EXTRA[name], name_span(call)
        case "catchall":
            result.extra, result.parts["catchall"] = "catchall", given
        case "keyof":
            return Zod("enum", call.span, result.edition, values=names_of(shape))
        case "merge" if isinstance(given, Zod) and given.type == "object":
            spread(call.at, shape, given.parts["shape"])
            result.extra, result.parts = given.extra, dict(given.parts)
            described(result, None)
        case "merge" if not isinstance(given, Obj):
            spread(call.at, shape, unknown_from(given))
            result.extra, result.parts["catchall"] = "catchall", unknown_from(given)
        case "extend" | "safeExtend" | "merge":
            spread(call.at, shape, given)
        case "pick" | "omit" if keys is not None:
            shape = picked(shape, keys, name == "pick")
        case "partial" | "required" if keys is not None or is_undefined(given):
            wrapper = "optional" if name == "partial" else "nonoptional"
            wrap = partial(wrapped, name=wrapper, call=call, edition=result.edition)
            for key in shape.entries.keys() & (shape.entries if keys is None else keys):
                shape.entries[key] = changed(shape.entries[key], wrap)
        case _:
            shape = as_object(unknown_from(given))
    result.parts["shape"] = shape
    return result
