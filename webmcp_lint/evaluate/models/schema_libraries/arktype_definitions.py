"""arktype's definitions: strings, objects and tuples, and the types that they stand for."""

from dataclasses import replace
from functools import partial

from webmcp_lint.evaluate.builtins.strings import RegExp
from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Func,
    Obj,
    Outside,
    Prim,
    Term,
    mapped,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import may_replace, spread
from webmcp_lint.evaluate.models.schema_libraries import arktype_strings as strings
from webmcp_lint.evaluate.models.schema_libraries.arktype_terms import (
    ArkType,
    Branch,
    Property,
    array_of,
    constrained,
    intersection,
    not_followed,
    only_branch,
    plain,
    union,
    unit,
)
from webmcp_lint.evaluate.models.schema_libraries.keywords import (
    as_object,
    changed,
    major_version,
    pattern_of,
    schema_at,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span

_OPERATORS = ("|", "&", "@", ":", "=>", "|>")
_CASTS = ("Number", "String", "Boolean", "parseInt", "parseFloat", "JSON.parse")
UNDECLARED = ("ignore", "reject", "delete")


class Definitions:
    """Reads definitions as they are at one moment. `depth` counts those around them."""

    def __init__(self, at: Point, depth: int = 0) -> None:
        self._at = at
        self._depth = depth

    def type_of(self, definition: Term) -> Term:
        def required(option: Term) -> Term:
            found = self.property_of(option)
            if found.is_optional:
                return not_followed("an optional outside an object", option.span)
            return found.value

        return mapped(definition, required)

    def property_of(self, definition: Term) -> Property:
        at, span = self._at, definition.span
        at.machine.spend(1, span)
        if self._depth >= limits.VALUE_DEPTH:
            return Property(not_followed("so deep a definition", span), None)
        inner, found = Definitions(at, self._depth + 1), at.contents(definition)
        match found:
            case ArkType():
                return Property(found, False)
            case Prim(value=str(text)):
                return strings.parse(text, span)
            case RegExp():
                return Property(matching(strings.keyword("string", span), found, span), False)
            case Outside(module="arktype"):
                return Property(keyword_at(found.name, span), False)
            case Obj():
                return Property(inner.object_of(found), False)
            case Arr() if found.exact:
                return inner.tuple_of(found)
            case Func():
                return inner.property_of(at.machine.call(at, found, Binding()))
        return Property(unknown_from(found), None)

    def object_of(self, source: Obj) -> Term:
        shape, branch = Obj({}, source.span, source.rest), plain("object", source.span)
        for key in source.keys():  # noqa: SIM118
            entry = source.entries[key]
            if key == "...":
                other = self.type_of(entry.lazy.get())
                both = merged(self._at, replace(branch, shape=shape), other)
                shape, branch = both.shape or shape, replace(both, undeclared=branch.undeclared)
            elif key == "+" and (policy := string_of(entry.lazy.get())) in UNDECLARED:
                branch = replace(branch, undeclared=policy or "")
            elif key == "[string]":
                branch = replace(branch, element=self.type_of(entry.lazy.get()))
            elif key == "+" or key.startswith("[") or "\\" in key:
                return not_followed(f"the key `{key[:40]}`", entry.key_span)
            else:
                work = partial(self._keyed, key.endswith("?"))
                shape.entries[key.removesuffix("?")] = changed(entry, work)
        return ArkType(source.span, [replace(branch, shape=shape)])

    def _keyed(self, is_optional: bool, definition: Term) -> Property:
        found = self.property_of(definition)
        return Property(found.value, True, found.default) if is_optional else found

    def tuple_of(self, listed: Arr) -> Property:
        items, span = listed.items, listed.span
        first, second = (string_of(item) for item in [*items, listed, listed][:2])
        if second in ("?", "=") and len(items) == (2 if second == "?" else 3):
            return Property(self.type_of(items[0]), True, items[2] if second == "=" else None)
        if first == "===":
            return Property(enumerated(items[1:], span), False)
        if second == "[]":
            return Property(array_of(self.type_of(items[0]), span), False)
        if second in _OPERATORS and items[2:]:
            return Property(
                self.operated(self.type_of(items[0]), second or "", items[2:], span), False
            )
        is_variadic = len(items) > 1 and string_of(items[-2]) == "..."
        rest = only_branch(self.type_of(items[-1])) if is_variadic else None
        fixed = tuple(map(self.property_of, items[:-2] if is_variadic else items))
        are_known = all(isinstance(item.value, ArkType) and item.default is None for item in fixed)
        if (
            not fixed
            or not are_known
            or (is_variadic and not (rest and rest.element and not rest.items))
        ):
            return Property(not_followed("this tuple", span), False if are_known else None)
        branch = replace(plain("array", span), items=fixed, element=rest.element if rest else None)
        return Property(ArkType(span, [branch]), False)

    def operated(self, left: Term, operator: str, given: list[Term], at: Span) -> Term:
        if operator in ("|", "&"):
            right = self.type_of(given[0])
            return (
                union(left.span, [left, right])
                if operator == "|"
                else intersection(left, right, at)
            )
        if not isinstance(left, ArkType):
            return unknown_from(left)
        if operator == "@":
            return self._noted(left, given, at)
        if operator != ":" and not any(map(_is_function, given)):
            return not_followed("a pipe into what may be another type", at)
        marks = {"predicate" if operator == ":" else "morph": at}
        if left.notes or len(left.branches) != 1:
            return not_followed("a function on a union", at)
        return ArkType(left.span, [replace(left.branches[0], **marks)])  # type: ignore[arg-type]

    def _noted(self, base: ArkType, given: list[Term], at: Span) -> Term:
        """Version 2 puts the notes of a union on each of its branches too."""
        more = self._at.contents(given[0])
        more = schema_at(at, description=more) if not isinstance(more, Obj) else more
        selector = string_of(given[1]) if given[1:] else "shallow"
        if more.rest or selector not in ("shallow", "self") or any(b.morph for b in base.branches):
            return not_followed("these notes", at)
        is_union = len(base.branches) > 1
        on_branches = not is_union or (
            selector != "self" and major_version(self._at, "arktype") == 2
        )
        branches = [
            replace(b, notes=b.notes | more.entries) if on_branches else b for b in base.branches
        ]
        return ArkType(base.span, branches, base.notes | more.entries if is_union else {})


def _is_function(term: Term) -> bool:
    """A type is a function too, but piping into one makes no morph."""
    return isinstance(term, Func) or (isinstance(term, Outside) and term.name in _CASTS)


def keyword_at(path: str, span: Span) -> Term:
    """`type.string` or `keywords.string.email`."""
    return strings.keyword(path.removeprefix("type.").removeprefix("keywords."), span)


def enumerated(values: list[Term], span: Span) -> Term:
    units = [ArkType(span, [unit(v)]) if isinstance(v, Prim) else unknown_from(v) for v in values]
    return union(span, [*units])


def matching(base: Term, pattern: Term, at: Span) -> Term:
    if isinstance(pattern, RegExp) and pattern.flags:
        return not_followed("a pattern with flags", pattern.span)
    return constrained(base, "/", pattern if string_of(pattern) else pattern_of(pattern), at)


def merged(at: Point, base: Branch, other: Term) -> Branch:
    """The other's keys over the base's. What is done with undeclared keys is the other's too."""
    shape, branch = as_object(base.shape or other).copy(), only_branch(other)
    result = replace(plain("object", base.keywords.span), shape=shape, element=base.element)
    if not branch or not branch.shape or branch.predicate or branch.morph:
        is_type = isinstance(other, ArkType)
        may_replace(
            shape, not_followed("this merge", other.span) if is_type else unknown_from(other)
        )
        return result
    spread(at, shape, branch.shape)
    return replace(result, undeclared=branch.undeclared, element=branch.element or base.element)
