"""The functions of zod 3, zod 4 and zod/mini."""

from functools import partial

from webmcp_lint.evaluate.core.hooks import Call, Function
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Obj,
    Prim,
    Term,
    mapped,
    unknown_from,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    enum_values,
    major_version,
    shifted,
)
from webmcp_lint.evaluate.models.schema_libraries.zod4_json import Zod4Conversion
from webmcp_lint.evaluate.models.schema_libraries.zod_checks import CHECKS, FORMATS, check_of
from webmcp_lint.evaluate.models.schema_libraries.zod_methods import (
    EXTRA,
    ON_ANY,
    ON_OBJECTS,
    Zod,
    checked,
    described,
    note_of,
    since,
    wrapped,
)
from webmcp_lint.evaluate.models.schema_libraries.zod_terms import Check, Edition
from webmcp_lint.model.values import Unknown

_PLAIN = (
    *("string", "number", "boolean", "null", "any", "unknown", "never", "date", "bigint"),
    *("undefined", "void", "symbol", "nan", "function"),
)
_ISO = ("iso.datetime", "iso.date", "iso.time", "iso.duration")
_INTEGERS = {"int": (), "int32": (-(2**31), 2**31 - 1), "uint32": (0, 2**32 - 1)}
# Types whose keywords are not modelled. None of them is optional.
_UNREAD = (
    *("json", "file", "templateLiteral", "stringFormat", "hash", "mac", "looseRecord", "promise"),
    *("float32", "float64", "success"),
)


def export(
    name: str, major: int | None = None, is_mini: bool = False, is_installed: bool = True
) -> Function:
    def result(call: Call) -> Term:
        installed = major_version(call.at, "zod") if is_installed and not major else None
        edition = Edition(major or installed, is_mini)
        return _built(short, call, since(short, edition))

    short = name.removeprefix("z.").removeprefix("core.")
    return Function(result)


def _built(name: str, call: Call, edition: Edition) -> Term:
    def made(type_: str, settings: int, **parts: Term) -> Zod:
        """`settings` is the position of the argument in which zod 3 takes a description."""
        result = Zod(type_, call.span, edition, **parts)
        if edition.major != 4 and call.arity > settings:
            given = as_object(call.contents(settings))
            unread = given.rest and Entry.of(given.rest)
            described(result, given.entries.get("description", unread))
        return result

    match name:
        case _ if name.removeprefix("coerce.") in _PLAIN:
            result = made(name.removeprefix("coerce."), 0)
            result.is_coerced = name not in _PLAIN
            return result
        case "int64" | "uint64":
            return made("bigint", 0)
        case _ if name in _INTEGERS:
            bounds = zip(("min", "max"), _INTEGERS[name], strict=False)
            checks = [Check(side, call.span, Prim(bound, call.span)) for side, bound in bounds]
            return checked(made("number", 0), call.at, [check_of("int", call), *checks])
        case _ if name in _ISO or (name in FORMATS and not name.endswith("case")):
            return checked(made("string", 0), call.at, [check_of(name.removeprefix("iso."), call)])
        case "object" | "strictObject" | "looseObject":
            result = made("object", 1, shape=as_object(call.contents(0)))
            result.extra = EXTRA[name]
            return result
        case "array" | "set":
            return made(name, 1, element=call.first)
        case "tuple":
            has_rest = call.arity > 1 and not isinstance(call.argument(1), Obj | Prim)
            rest = {"rest": call.argument(1)} if has_rest else {}
            return made("tuple", 1 + has_rest, items=call.contents(0), **rest)
        case "record" | "partialRecord" if call.arity < 2 or isinstance(call.argument(1), Obj):
            return made(name, 1, key=Zod("string", call.span, edition), value=call.first)
        case "record" | "partialRecord" | "map":
            return made(name, 2, key=call.first, value=call.argument(1))
        case "enum" | "nativeEnum":
            is_listed = name == "enum" and not isinstance(call.first, Obj)
            values = enum_values(call.contents(0))
            return made("enum" if is_listed else "nativeEnum", 1, values=values)
        case "literal":
            value = call.contents(0)
            values = value if isinstance(value, Arr) else Arr([value], value.span)
            return made(name, 1, values=values)
        case "union" | "xor":
            return made("union" if name == "union" else "exclusive", 1, options=call.contents(0))
        case "discriminatedUnion":
            return made("exclusive", 2, options=call.contents(1))
        case "intersection":
            return made(name, 2, left=call.first, right=call.argument(1))
        case "lazy":
            return made(name, 1, getter=call.first)
        case "transform" | "custom":
            return made(name, 2, function=call.first)
        case "instanceof":
            return made("custom", 2)
        case "preprocess":
            return made(
                "pipe",
                2,
                **{"in": made("transform", 2, function=call.first), "out": call.argument(1)},
            )
        case "codec":
            return made(name, 3, **{"in": call.first, "out": call.argument(1)})
        case "stringbool":
            return made("codec", 1, **{"in": made("string", 1), "out": made("boolean", 1)})
        case _ if name in _UNREAD:
            return made("unread", 2, cause=Unknown(f"zod's `{name}` is not followed", call.span))
        case _ if name.removeprefix("_") in ON_ANY:
            return wrapped(call.first, name.removeprefix("_"), shifted(call), edition)
        case _ if name in ON_OBJECTS:
            return mapped(call.first, partial(_as_method, name, shifted(call)))
        case "toJSONSchema":
            return Zod4Conversion(call.at, call.contents(1)).whole(call.first)
        case "describe" | "meta" | "check":
            return note_of(name, call)
        case _ if name in CHECKS:
            return check_of(name, call)
    return Unknown(f"zod's `{name}` is not followed", call.span)


def _as_method(name: str, call: Call, base: Term) -> Term:
    return base.method(call, name) if isinstance(base, Zod) else unknown_from(base)
