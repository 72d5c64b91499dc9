"""An arktype type as arktype keeps it: a union of branches, each reduced to its constraints."""

from dataclasses import dataclass, field, replace
from typing import Literal

from webmcp_lint.evaluate.core.terms import (
    Entry,
    Obj,
    Prim,
    Term,
    identity,
    number_of,
    unknown_from,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import json_type, put, tighten
from webmcp_lint.evaluate.models.schemas import Piece, Schema
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown

Domain = Literal["string", "number", "object", "array", "unit", "unknown", "foreign"]


class ArkPart(Piece):
    """A type, or a property."""


class ArkType(ArkPart, Schema):
    """`notes` are those of a union as a whole."""

    library = "arktype"
    converter = "with `schema.toJsonSchema()`"
    type_name = "function"
    # Hooks ask only an object for its JSON Schema.
    suits_hooks = False

    def __init__(
        self, span: Span, branches: list["Branch"], notes: dict[str, Entry] | None = None
    ) -> None:
        super().__init__("schema", span)
        self.branches = branches
        self.notes = notes or {}


class Property(ArkPart):
    """A type at a key or in a tuple, where it may be optional. `is_optional` is None if unknown."""

    def __init__(self, value: Term, is_optional: bool | None, default: Term | None = None) -> None:
        super().__init__("property", value.span)
        self.value = value
        self.is_optional = is_optional
        self.default = default


@dataclass(frozen=True)
class Branch:
    """A `foreign` branch is of a type that JSON lacks, and `name` says which."""

    domain: Domain
    keywords: Obj
    notes: dict[str, Entry] = field(default_factory=dict)
    unit: Prim | None = None
    # The keyword behind it, such as `string.email`, where that says more than `keywords` do.
    name: str = ""
    # An object's `Property`s, or a tuple's.
    shape: Obj | None = None
    items: tuple[Property, ...] | None = None
    # The type of an array's other items, or of the values under an object's other keys.
    element: Term | None = None
    undeclared: str = "ignore"
    # What makes the converter give up, and where.
    predicate: Span | None = None
    morph: Span | None = None


def plain(domain: Domain, span: Span) -> Branch:
    return Branch(domain, Obj({}, span, kind="derived"))


def unit(value: Prim) -> Branch:
    if json_type(value) is None:
        return replace(plain("foreign", value.span), name="undefined")
    return replace(plain("unit", value.span), unit=value)


def not_followed(what: str, span: Span) -> Unknown:
    return Unknown(f"what arktype makes of {what} is not followed", span)


def only_branch(term: Term) -> Branch | None:
    return term.branches[0] if isinstance(term, ArkType) and len(term.branches) == 1 else None


def union(span: Span, sides: list[Term]) -> Term:
    """arktype drops a branch that another covers. Only the plain cases of that are followed."""
    found: dict[object, Branch] = {}
    for side in sides:
        if not isinstance(side, ArkType):
            return unknown_from(side)
        if side.notes and len(sides) > 1:
            return not_followed("a described union inside another", span)
        for branch in side.branches:
            is_bare = _is_bare(branch)
            key = identity(branch.unit) if branch.unit else branch.domain if is_bare else id(branch)
            if (earlier := found.setdefault(key, branch)).notes or branch.notes:
                if earlier is not branch:
                    return not_followed("two branches for one value", span)
    branches = list(found.values())
    bare = {branch.domain for branch in branches if _is_bare(branch) and not branch.notes}
    if any(branch.domain == "unknown" for branch in branches) and branches[1:]:
        return not_followed("a union with `unknown`", span)
    branches = [b for b in branches if not (b.unit and not b.notes and json_type(b.unit) in bare)]
    others = [branch for branch in branches if not branch.unit]
    if any(a is not b and _may_cover(a, b) for a in others for b in branches):
        return not_followed("branches that may overlap", span)
    return ArkType(span, branches)


def _is_bare(branch: Branch) -> bool:
    has_more = branch.keywords.entries or branch.name or branch.predicate or branch.morph
    return branch.domain in ("string", "number") and not has_more


def _may_cover(a: Branch, b: Branch) -> bool:
    if b.unit:
        return json_type(b.unit) == a.domain
    if a.domain == "object" and b.domain in ("array", "foreign"):
        return True
    if a.domain != b.domain or a.domain == "foreign":
        return False
    if a.domain == "array":
        x, y = (only_branch(c.element) if c.element and c.items is None else None for c in (a, b))
        return not (
            x and y and x.domain != y.domain and {x.domain, y.domain} <= {"string", "number"}
        )
    if a.domain != "object" or not a.shape or not b.shape or b.shape.rest:
        return True
    mine, theirs = _required(a), _required(b)
    for key, value in mine.items():
        if key not in b.shape.entries:
            return False
        x, y = only_branch(value), only_branch(theirs[key]) if key in theirs else None
        if x and y and x.unit and y.unit and identity(x.unit) != identity(y.unit):
            return False
    return True


def _required(branch: Branch) -> dict[str, Term]:
    found = {key: e.lazy.get() for key, e in branch.shape.entries.items()} if branch.shape else {}
    return {
        k: p.value for k, p in found.items() if isinstance(p, Property) and p.is_optional is False
    }


def constrained(base: Term, sign: str, limit: Term, at: Span) -> Term:
    """`sign` is a comparison with the type on its left, `%` for a divisor, or `/` for a pattern."""
    branch = only_branch(base)
    if not isinstance(base, ArkType):
        return unknown_from(base)
    takes = {"%": ("number",), "/": ("string",)}.get(sign, ("number", "string", "array"))
    if branch is None or branch.domain not in takes or branch.items is not None or branch.morph:
        return not_followed("this constraint", at)
    keywords, number = branch.keywords.copy(), number_of(limit)
    sides = {">": ["min"], "<": ["max"], "=": ["min", "max"]}.get(sign[0], [])
    if not sides:
        key = "multipleOf" if sign == "%" else "pattern"
        is_second = key in keywords.entries and number_of(keywords.get(key)) != 1
        if is_second or (sign == "/" and branch.name):
            return not_followed(f"a second `{key}`", at)
        put(keywords, at, **{key: limit})
    for side in sides:
        if branch.domain == "number":
            key = f"{side}imum" if len(sign) == 2 else f"exclusive{side.title()}imum"
            tighten(keywords, key, limit, at)
            continue
        step = 0 if len(sign) == 2 else 1 if side == "min" else -1
        size = (
            limit
            if not step
            else unknown_from(limit)
            if number is None
            else Prim(number + step, at)
        )
        if number_of(size) != 0 or side == "max":
            tighten(keywords, side + ("Length" if branch.domain == "string" else "Items"), size, at)
    if not _are_bounds_plain(keywords):
        return not_followed("these bounds", at)
    return ArkType(base.span, [replace(branch, keywords=keywords)])


def _are_bounds_plain(keywords: Obj) -> bool:
    """Otherwise arktype reduces them to one bound or one value, or throws."""
    lows = [key for key in keywords.entries if "min" in key.lower()]
    highs = [key for key in keywords.entries if "max" in key.lower()]
    if (
        lows[1:]
        or highs[1:]
        or any(number_of(keywords.get(k)) == 0 for k in highs if "imum" not in k)
    ):
        return False
    low, high = (number_of(keywords.get(keys[0])) if keys else None for keys in (lows, highs))
    return low is None or high is None or low < high or (low == high and "imum" not in lows[0])


def intersection(left: Term, right: Term, at: Span) -> Term:
    a, b = only_branch(left), only_branch(right)
    if not (isinstance(left, ArkType) and isinstance(right, ArkType)):
        return unknown_from(right if isinstance(left, ArkType) else left)
    if (
        not a
        or not b
        or a.domain != b.domain
        or b.notes
        or b.name
        or a.morph
        or b.morph
        or b.predicate
    ):
        return not_followed("this intersection", at)
    if a.domain in ("string", "number"):
        result: Term = left
        for key, entry in b.keywords.entries.items():
            sign = {"multipleOf": "%", "pattern": "/"}.get(key) or (
                ">" if "min" in key.lower() else "<"
            )
            is_closed = sign in "<>" and "exclusive" not in key
            result = constrained(result, sign + "=" * is_closed, entry.lazy.get(), entry.span)
        return result
    is_loose = {a.undeclared, b.undeclared} == {"ignore"} and not (a.element or b.element)
    if not (a.shape and b.shape and is_loose) or a.shape.rest or b.shape.rest:
        return not_followed("this intersection", at)
    shape = Obj(a.shape.entries | b.shape.entries, a.shape.span)
    for key in a.shape.entries.keys() & b.shape.entries.keys():
        both = not_followed("a key that both sides of an intersection have", at)
        shape.entries[key] = Entry.of(Property(both, None), shape.entries[key].key_span)
    return ArkType(left.span, [replace(a, shape=shape)])


def array_of(element: Term, span: Span) -> ArkType:
    return ArkType(span, [replace(plain("array", span), element=element)])
