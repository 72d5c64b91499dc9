"""What a definition holds, as far as reading the source can tell. Every value has its span."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from webmcp_lint.model.spans import Span

Scalar: TypeAlias = str | int | float | bool | None
SpecialKind = Literal[
    "undefined",
    "function",
    "constructor",
    "regexp",
    "bigint",
    "symbol",
    "cycle",
    "collection",
    "schema",
    "controller",
    "signal",
    "aborted-signal",
]
# dynamic   it is computed at run time
# fetched   it comes from outside the source: a request, a server's template, the browser
# limit     a budget ran out
# uncalled  it is a parameter of a function whose callers were not found
# thrown    the code throws before it has a value
# replaced  it is whatever code that cannot be read may have put in the place of a known value
UnknownKind = Literal["dynamic", "fetched", "limit", "uncalled", "thrown", "replaced"]


class Translation(NamedTuple):
    """How a text comes from a language's file."""

    # The call that asks for it.
    call: Span
    # The file that lacks the key, if the text is the key itself.
    lacking: str = ""


class Const(NamedTuple):
    value: Scalar
    span: Span
    translation: Translation | None = None


class Guard(NamedTuple):
    """A test that decides whether a call is made, or else what `catches` its error."""

    span: Span
    catches: bool = False


class SchemaFault(NamedTuple):
    """Why agents do not get a schema that is written with a library."""

    # throws      its converter throws on a part of it
    # misapplied  the converter is not one for such a schema, or a hook hides that it throws
    # raw         it is handed over as it is, and no hook or polyfill makes JSON Schema of it
    # untyped     one does, but keeps only the names of the properties
    kind: Literal["throws", "misapplied", "raw", "untyped"]
    # A clause that can stand in a message.
    problem: str
    advice: str
    span: Span
    # The converter's call, and what stands over it.
    call: Span | None = None
    guards: frozenset[Guard] = frozenset()
    is_possible: bool = False


class Unknown(NamedTuple):
    """Something that only running the code would show. `span` is where the trail ended."""

    # A clause that can stand in a message.
    reason: str
    span: Span
    kind: UnknownKind = "dynamic"
    # For what is made from the result of a converter that fails.
    faults: tuple[SchemaFault, ...] = ()


class Special(NamedTuple):
    """A JavaScript value that JSON has no form for."""

    kind: SpecialKind
    span: Span
    # For a schema: the library that made it, and how to convert it.
    library: str = ""
    converter: str = ""


class Array(NamedTuple):
    """`open` means that there may be more items than these, or fewer."""

    items: tuple["Value", ...]
    span: Span
    open: bool = False
    # The positions of the items that the browser may never get.
    possible: frozenset[int] = frozenset()
    # Why it is open.
    cause: Unknown | None = None


class Member(NamedTuple):
    """One key of an object. `span` covers the key and the value as they are written."""

    key_span: Span
    value: "Value"
    span: Span
    # Why the browser may get another value, or none.
    doubt: Unknown | None = None
    # For a tool's schema: why `value` is only what was meant, and not what the browser gets.
    faults: tuple[SchemaFault, ...] = ()

    @property
    def possible(self) -> bool:
        return self.doubt is not None


class Object(NamedTuple):
    """`open` means that a spread or a mutation may supply keys beyond `members`."""

    members: Mapping[str, Member]
    span: Span
    open: bool = False
    # Built by a class, by a library or by the browser, so no literal spells these keys.
    derived: bool = False
    # Why it is open.
    cause: Unknown | None = None

    def get(self, key: str) -> "Value | None":
        member = self.members.get(key)
        return member.value if member else None

    def lacks(self, key: str) -> bool:
        return not self.open and key not in self.members


Value: TypeAlias = Const | Unknown | Special | Array | Object


def text_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def number_of(value: Value | None) -> float | None:
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return None if isinstance(value.value, bool) else value.value
    return None


def is_true(value: Value | None) -> bool:
    return isinstance(value, Const) and value.value is True


def is_special(value: Value | None, *kinds: SpecialKind) -> bool:
    return isinstance(value, Special) and value.kind in kinds


def members_of(value: Value | None) -> Mapping[str, Member]:
    return value.members if isinstance(value, Object) else {}


def items_of(value: Value | None) -> tuple[Value, ...]:
    return value.items if isinstance(value, Array) else ()


def walk(value: Value) -> Iterator[Value]:
    """The value and everything inside it."""
    pending = [value]
    while pending:
        current = pending.pop()
        yield current
        if isinstance(current, Object):
            pending.extend(member.value for member in reversed(list(current.members.values())))
        elif isinstance(current, Array):
            pending.extend(reversed(current.items))


def is_unsettled(value: Value) -> bool:
    """This value itself, whatever is inside it, is not wholly known."""
    return isinstance(value, Unknown) or (isinstance(value, Object | Array) and value.open)


def is_known(value: Value | None) -> bool:
    return value is None or not any(map(is_unsettled, walk(value)))


def why_open(value: Object | Array) -> Unknown:
    return value.cause or Unknown("it may have more, or less, than is written", value.span)


def gaps_in(value: Value, path: str) -> Iterator[tuple[str, Unknown]]:
    """The JSON pointer of each part that is not wholly known, and why."""
    if isinstance(value, Unknown):
        yield path, value
    elif isinstance(value, Array):
        if value.open or any(isinstance(item, Unknown) for item in value.items):
            yield path, why_open(value)
            return
        for index, item in enumerate(value.items):
            yield from gaps_in(item, f"{path}/{index}")
    elif isinstance(value, Object):
        yield from [(path, why_open(value))] if value.open else ()
        for key, member in value.members.items():
            yield from gaps_in(member.value, pointer(path, key))


def pointer(path: str, key: str) -> str:
    return f"{path}/{key.replace('~', '~0').replace('/', '~1')}"


def exact_part(value: Value) -> Value:
    """The value with all that is only possible made unknown. It is the same object if none is."""
    if isinstance(value, Object):
        members = {key: _exact_member(member) for key, member in value.members.items()}
        if any(member is not value.members[key] for key, member in members.items()):
            return value._replace(members=members)
    elif isinstance(value, Array):
        items = [exact_part(item) for n, item in enumerate(value.items) if n not in value.possible]
        if value.possible or any(a is not b for a, b in zip(items, value.items, strict=True)):
            is_open = value.open or bool(value.possible)
            return Array(tuple(items), value.span, is_open, cause=value.cause)
    return value


def _exact_member(member: Member) -> Member:
    if member.doubt:
        return Member(member.key_span, member.doubt, member.span)
    value = exact_part(member.value)
    return member if value is member.value else member._replace(value=value)


def as_derived(value: Object) -> Object:
    """The object as one that the browser has built, with each object inside it."""

    def marked(inner: Value) -> Value:
        if isinstance(inner, Array):
            return inner._replace(items=tuple(map(marked, inner.items)))
        return as_derived(inner) if isinstance(inner, Object) else inner

    members = {key: m._replace(value=marked(m.value)) for key, m in value.members.items()}
    return value._replace(members=members, derived=True)


def without_raw_parts(value: Value) -> Value:
    """The value with each of a library's schemas inside it made unknown."""
    match value:
        case Special(kind="schema"):
            return Unknown(f"this {value.library} schema is not converted", value.span)
        case Array():
            return value._replace(items=tuple(map(without_raw_parts, value.items)))
        case Object():
            inner = {
                k: m._replace(value=without_raw_parts(m.value)) for k, m in value.members.items()
            }
            return value._replace(members=inner)
    return value


def to_json(value: Value | None) -> Any:
    """The known part as JSON data. What is unknown, or dropped by JSON, is left out."""
    match value:
        case Const(value=float(number)) if not math.isfinite(number):
            return None
        case Const():
            return value.value
        case Array():
            return [to_json(item) for item in value.items if not isinstance(item, Unknown)]
        case Object():
            return {
                key: _member_json(key, member.value)
                for key, member in value.members.items()
                if not isinstance(member.value, Unknown | Special)
            }
    return None


def _member_json(key: str, value: Value) -> Any:
    if key == "properties" and isinstance(value, Object):
        # A parameter exists even when its schema cannot be read.
        return {name: {} for name in value.members} | to_json(value)
    return to_json(value)


def js_text(value: Value | None) -> str | None:
    """The text that the browser makes of a value where it wants text, if that is known."""
    match value:
        case Const():
            return js_string(value.value)
        case Special(kind="undefined"):
            return "undefined"
        case Object() if all(map(value.lacks, ("toString", "__proto__"))):
            return "[object Object]"
        case Array(open=False):
            texts = ["" if _is_nullish(item) else js_text(item) for item in value.items]
            return None if None in texts else ",".join(map(str, texts))
    return None


def _is_nullish(value: Value) -> bool:
    return is_special(value, "undefined") or (isinstance(value, Const) and value.value is None)


def is_symbol(value: Value | None) -> bool:
    """It is a Symbol or a list with one, so turning it into text throws."""
    return is_special(value, "symbol") or any(map(is_symbol, items_of(value)))


def js_string(value: Scalar) -> str:
    """What JavaScript's String() gives."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if not isinstance(value, float):
        return str(value)
    digits, _, exponent = repr(value).partition("e")
    if exponent and -7 < int(exponent) < 21:
        from decimal import Decimal

        return f"{Decimal(repr(value)):f}"
    return f"{digits}e{int(exponent):+}" if exponent else digits.removesuffix(".0")
