"""From the evaluator's terms to the model's values."""

from webmcp_lint.evaluate.machine import LimitError, Machine
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Choice,
    Entry,
    Ext,
    Func,
    Gap,
    Host,
    Obj,
    Prim,
    Term,
    gap_for,
    is_undefined,
)
from webmcp_lint.evaluate.zod import Zod
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import (
    Array,
    Const,
    Member,
    Object,
    Special,
    SpecialKind,
    Unknown,
    Value,
    is_special,
)

# Less than the whole, so that one costly key leaves the others known.
_STEPS_PER_KEY = limits.STEPS_PER_VALUE // 4
_CONSTRUCTORS = ("String", "Number", "Boolean", "Object", "Array", "Date")
_SPECIAL_HOSTS: dict[str, SpecialKind] = {
    "regexp": "regexp",
    "bigint": "bigint",
    "controller": "controller",
    "signal": "signal",
    "aborted-signal": "aborted-signal",
}


def settled(term: Term) -> Term:
    """An object that may be left out is judged as if it were there."""
    if isinstance(term, Choice):
        found = [option for option in term.options if not is_undefined(option)]
        if len(found) == 1 and isinstance(found[0], Obj | Arr | Func | Zod):
            return found[0]
    return term


class Freezer:
    """Freezes the parts of one definition, and notes their files and the limits that were hit."""

    def __init__(self, machine: Machine) -> None:
        self.files: set[str] = set()
        self.limits_hit: list[Gap] = []
        self._machine = machine
        self._inside: list[Term] = []
        self._key: Span | None = None

    def value(self, term: Term) -> Value:
        """Freeze one field, on a budget of its own."""
        try:
            return self._machine.on_budget(limits.STEPS_PER_VALUE, lambda: self._freeze(term))
        except LimitError as error:
            self._inside.clear()
            return self._unknown(error.gap)

    def member(self, entry: Entry, term: Term) -> Member:
        self.files.add(entry.key_span.file.path)
        self._key = entry.key_span
        return Member(entry.key_span, self.value(term), entry.span)

    def _unknown(self, gap: Gap) -> Unknown:
        if gap.kind == "limit":
            self.limits_hit.append(Gap(gap.reason, self._key or gap.span, "limit"))
        return Unknown(gap.reason, gap.span)

    def _freeze(self, term: Term) -> Value:
        term = settled(term)
        span = term.span
        self.files.add(span.file.path)
        match term:
            case Prim():
                return (
                    Special("undefined", span)
                    if term.value is UNDEFINED
                    else Const(term.value, span)
                )
            case Func():
                return Special("function", span)
            case Zod():
                return Special("zod", span)
            case Arr() if term.kind != "array":
                return Special("collection", span)
            case Arr() | Obj():
                return self._container(term)
            case Ext() if not term.module and term.name in _CONSTRUCTORS:
                return Special("constructor", span)
            case Host() if term.kind in _SPECIAL_HOSTS:
                return Special(_SPECIAL_HOSTS[term.kind], span)
            case Host(kind="json", inner=Obj()):
                return Const("{...}", span)
            case Choice() if all(isinstance(option, Func) for option in term.options):
                return Special("function", span)
            case Choice() if not any(isinstance(option, Gap) for option in term.options):
                return Unknown("it depends on a condition", span)
        return self._unknown(gap_for(term))

    def _container(self, term: Arr | Obj) -> Value:
        if term in self._inside:
            return Special("cycle", term.span)
        if isinstance(term, Obj) and (term.kind in ("instance", "ref") or "toJSON" in term.entries):
            return Unknown("it is an instance, which decides its own JSON form", term.span)
        if len(self._inside) >= limits.VALUE_DEPTH:
            reason = f"it is nested over {limits.VALUE_DEPTH} levels deep"
            return self._unknown(Gap(reason, term.span, "limit"))
        self._inside.append(term)
        frozen: Value
        if isinstance(term, Arr):
            self._machine.spend(len(term.items), term.span)
            frozen = Array(tuple(map(self._freeze, term.items)), term.span, not term.exact)
        else:
            self._machine.spend(len(term.entries), term.span)
            members = {}
            for key, entry in term.entries.items():
                value = self._freeze(self._machine.attempt(entry.lazy.get, _STEPS_PER_KEY))
                if not is_special(value, "undefined"):
                    self.files.add(entry.key_span.file.path)
                    members[key] = Member(entry.key_span, value, entry.span)
            frozen = Object(members, term.span, bool(term.rest), term.kind == "derived")
        self._inside.pop()
        return frozen
