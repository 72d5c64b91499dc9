"""From the evaluator's terms to the model's values, as they are at one moment."""

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.machine import LimitError
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Container,
    Entry,
    Func,
    Host,
    Obj,
    Outside,
    Prim,
    Several,
    Term,
    Translated,
    identity,
    is_replaced,
    is_undefined,
    truth,
    unknown_from,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import (
    Array,
    Const,
    Member,
    Object,
    Special,
    Unknown,
    Value,
    is_special,
)

# Less than the whole, so that one costly key leaves the others known.
_STEPS_PER_KEY = limits.STEPS_PER_VALUE // 4
_CONSTRUCTORS = ("String", "Number", "Boolean", "Object", "Array", "Date")


def likeliest(term: Term) -> tuple[Term, Unknown | None]:
    """The one value that is worth judging, and why the browser may get another, or none."""
    if not isinstance(term, Several):
        return term, None
    found = [
        option for option in term.options if not is_undefined(option) and not is_replaced(option)
    ]
    if len(found) != 1 or isinstance(found[0], Unknown):
        return term, None
    only = found[0]
    is_blank = truth(only) is False or (isinstance(only, Obj) and not only.entries)
    if (
        is_blank
        and any(map(is_replaced, term.options))
        and not isinstance(getattr(only, "value", None), bool)
    ):
        # A blank is there to be replaced.
        return term, None
    causes = (option for option in term.options if isinstance(option, Unknown))
    return only, next(causes, Unknown("it depends on a condition", term.span))


class Freezer:
    """Freezes the parts of one definition, and notes their files and the limits that were hit."""

    def __init__(self, at: Point) -> None:
        self.files: set[str] = set()
        self.limits_hit: list[Unknown] = []
        self._at = at
        self._machine = at.machine
        self._inside: list[object] = []
        self._key: Span | None = None

    def value(self, term: Term) -> Value:
        """Freeze one field, on a budget of its own."""
        try:
            return self._machine.on_budget(limits.STEPS_PER_VALUE, lambda: self._freeze(term))
        except LimitError as error:
            self._inside.clear()
            return self._unknown(error.unknown)

    def member(self, entry: Entry, term: Term) -> Member:
        self.files.add(entry.key_span.file.path)
        self._key = entry.key_span
        term, doubt = likeliest(term)
        return Member(entry.key_span, self.value(term), entry.span, doubt)

    def _unknown(self, unknown: Unknown) -> Unknown:
        if unknown.kind == "limit":
            self.limits_hit.append(unknown._replace(span=self._key or unknown.span))
        return unknown

    def _freeze(self, term: Term) -> Value:
        span = term.span
        self.files.add(span.file.path)
        match term:
            case Translated():
                return Const(term.text, span, term.translation)
            case Prim():
                return (
                    Special("undefined", span)
                    if term.value is UNDEFINED
                    else Const(term.value, span)
                )
            case Func():
                return Special("function", span)
            case Arr() if term.kind != "array":
                return Special("collection", span)
            case Container():
                return self._container(term)
            case Outside() if not term.module and term.name in _CONSTRUCTORS:
                return Special("constructor", span)
            case Host(type_name="symbol"):
                return Special("symbol", span)
            case Host():
                return term.frozen()
            case Several() if all(isinstance(option, Func) for option in term.options):
                return Special("function", span)
            case Several() if not any(isinstance(option, Unknown) for option in term.options):
                return Unknown("it depends on a condition", span)
        return self._unknown(unknown_from(term))

    def _container(self, made: Container) -> Value:
        if identity(made) in self._inside:
            return Special("cycle", made.span)
        if len(self._inside) >= limits.VALUE_DEPTH:
            reason = f"it is nested over {limits.VALUE_DEPTH} levels deep"
            return self._unknown(Unknown(reason, made.span, "limit"))
        term = self._machine.attempt(lambda: self._at.contents(made), _STEPS_PER_KEY)
        if isinstance(term, Unknown):
            return self._unknown(term)
        if isinstance(term, Obj) and (term.kind in ("instance", "ref") or "toJSON" in term.entries):
            return Unknown("it is an instance, which decides its own JSON form", term.span)
        assert isinstance(term, Arr | Obj)
        self._inside.append(identity(made))
        frozen = self._array(term) if isinstance(term, Arr) else self._object(term)
        self._inside.pop()
        return frozen

    def _array(self, term: Arr) -> Array:
        self._machine.spend(len(term.items), term.span)
        found = list(map(likeliest, term.items))
        possible = frozenset(n for n, (_, doubt) in enumerate(found) if doubt)
        items = tuple(self._freeze(item) for item, _ in found)
        causes = (item if isinstance(item, Unknown) else doubt for item, doubt in found)
        return Array(items, term.span, not term.exact, possible, next(filter(None, causes), None))

    def _object(self, term: Obj) -> Object:
        self._machine.spend(len(term.entries), term.span)
        members = {}
        for key, entry in term.entries.items():
            if entry.hidden:
                continue
            found, doubt = likeliest(self._machine.attempt(entry.lazy.get, _STEPS_PER_KEY))
            value = self._freeze(found)
            if not is_special(value, "undefined"):
                self.files.add(entry.key_span.file.path)
                members[key] = Member(entry.key_span, value, entry.span, doubt)
        return Object(members, term.span, bool(term.rest), term.kind == "derived", term.rest)
