"""What every converter does: walk a library's schema, and give up where the real one would."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeAlias, TypeVar

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Lazy,
    Obj,
    Possible,
    Prim,
    Several,
    Term,
    is_replaced,
    is_undefined,
    mapped,
    options,
    perhaps,
    same_kind,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.calls import targets
from webmcp_lint.evaluate.language.literals import spread
from webmcp_lint.evaluate.models.schema_libraries.keywords import as_object, put, schema_at
from webmcp_lint.evaluate.models.schemas import Piece, Schema, as_schema, guards_over
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Guard, SchemaFault, Unknown
from webmcp_lint.source import syntax

S = TypeVar("S", bound=Piece)
# None if it is not known.
Answer: TypeAlias = bool | None
# Less than the whole, so that one costly property leaves the others known.
_STEPS_PER_PROPERTY = limits.STEPS_PER_VALUE // 4


class NoSchemaError(Exception):
    """The converter is not followed here, so no part of its result stands."""

    def __init__(self, reason: str, span: Span) -> None:
        self.unknown = Unknown(reason, span)


class Conversion(Generic[S]):
    """One run of a converter. `settings` are its options."""

    takes: type[S]
    name = ""
    # Options that may change any part of the result, but keep nothing from throwing.
    afterthoughts: tuple[str, ...] = ()

    def __init__(self, at: Point, settings: Term) -> None:
        self.at = at
        self.settings = as_object(settings)
        self._inside: list[Term] = []
        self._asked: list[Term] = []
        self._faults: list[SchemaFault] = []
        self._is_in_doubt = False

    def node(self, schema: S) -> Term:
        raise NotImplementedError

    def check_settings(self) -> None:
        """Raise `NoSchemaError` for an option that is not modelled."""

    def may_be_configured(self) -> bool:
        """Whether the project may have told the library, elsewhere, not to throw."""
        return False

    def whole(self, schema: Term) -> Term:
        with self.doubting(isinstance(schema, Possible)):
            return mapped(schema, self._one)

    def _one(self, schema: Term) -> Term:
        self._faults = []
        try:
            if self.settings.rest:
                raise self.not_followed("options")
            self.check_settings()
            found = self.convert(schema)
            self.forbid(*self.afterthoughts)
        except NoSchemaError as error:
            found = error.unknown
        return self._failed() if self._faults else found

    def _failed(self) -> Unknown:
        at, first = self.at, self._faults[0]
        if first.kind == "throws" and self.may_be_configured():
            return self.not_followed("set-up").unknown
        guards = set(guards_over(at))
        called = targets(at) if at.node.type in syntax.CALLS else []
        if called[1:] or any(target.is_possible for target in called):
            guards.add(Guard(at.span))
        faults = (f._replace(call=at.span, guards=frozenset(guards)) for f in self._faults)
        return Unknown(first.problem, first.span, faults=tuple(dict.fromkeys(faults)))

    @contextmanager
    def doubting(self, is_wanted: bool = True) -> Iterator[None]:
        """For the parts that the real converter may never meet."""
        before, self._is_in_doubt = self._is_in_doubt, self._is_in_doubt or is_wanted
        try:
            yield
        finally:
            self._is_in_doubt = before

    def convert(self, term: Term) -> Term:
        self.at.machine.spend(1, term.span)
        if isinstance(term, Several):
            with self.doubting():
                return same_kind(term, list(map(self.convert, term.options)))
        if not isinstance(term, self.takes):
            return term if is_undefined(term) else self.foreign(term)
        if any(term is outer for outer in self._inside):
            return Unknown("the schema holds itself", term.span)
        if len(self._inside) >= 2 * limits.VALUE_DEPTH:
            return Unknown("the schema is nested too deeply", term.span)
        self._inside.append(term)
        try:
            return self.node(term)
        finally:
            self._inside.pop()

    def foreign(self, term: Term) -> Term:
        if isinstance(term, Schema):
            problem = f"{self.name} cannot convert a schema of {term.library}"
            if self._inside:
                raise NoSchemaError(problem, term.span)
            return self.misapplied(problem, f"Convert it {term.converter}.")
        if not self._inside and (shape := as_schema(self.at, term)) and _is_plain(term):
            advice = f"Wrap it in {shape.library}'s schema of an object."
            return self.misapplied(f"{self.name} cannot convert a bare shape", advice)
        return unknown_from(term)

    def each(self, schemas: Term) -> Term:
        if not isinstance(schemas, Arr):
            return unknown_from(schemas)
        return Arr(list(map(self.convert, schemas.items)), schemas.span, schemas.exact)

    def ask(self, term: Term, question: Callable[[S], Answer]) -> Answer:
        """The answer on which all that the term may be agree."""
        answers: set[Answer] = set()
        for option in options(term):
            self.at.machine.spend(1, term.span)
            is_deep = len(self._asked) >= limits.VALUE_DEPTH
            if is_deep or not isinstance(option, self.takes) or self._asked.count(option) > 1:
                return None
            self._asked.append(option)
            try:
                answers.add(question(option))
            finally:
                self._asked.pop()
        return answers.pop() if len(answers) == 1 else None

    def ask_any(self, terms: Term, question: Callable[[S], Answer]) -> Answer:
        if not isinstance(terms, Arr) or not terms.exact:
            return None
        return any_of(self.ask(item, question) for item in terms.items)

    def object_with(
        self,
        span: Span,
        shape: Obj,
        is_optional: Callable[[S], Answer],
        convert: Callable[[Term], Term] | None = None,
    ) -> Obj:
        values = property_values(self.at, shape)
        properties = Obj({}, shape.span, shape.rest, "derived")
        for key, value in values.items():
            converted = (convert or self.convert)(value)
            properties.entries[key] = shape.entries[key]._replace(lazy=Lazy.of(converted))
        result = put(schema_at(span, type="object"), shape.span, properties=properties)
        required = required_names(shape, values, lambda term: self.ask(term, is_optional))
        return put(result, shape.span, required=required) if required.items else result

    def setting(self, key: str, default: str, *others: str) -> str:
        given = self.settings.get(key)
        found = default if is_undefined(given) else string_of(given)
        if found is None or found not in (default, *others):
            raise self.not_followed(f"`{key}` option")
        return found

    def forbid(self, *keys: str) -> None:
        for key in keys:
            if not is_undefined(self.settings.get(key)):
                raise self.not_followed(f"`{key}` option")

    def not_followed(self, what: str) -> NoSchemaError:
        reason = f"the {what} of {self.name} cannot be followed"
        return NoSchemaError(reason, self.settings.span)

    def throws(self, on: str, span: Span, advice: str) -> Unknown:
        """Note a part on which the converter throws. The walk goes on, to find the others."""
        return self._note(SchemaFault("throws", f"{self.name} throws on {on}", advice, span))

    def misapplied(self, problem: str, advice: str) -> Unknown:
        """Note that this is the wrong converter for the schema."""
        return self._note(SchemaFault("misapplied", problem, advice, self.at.span))

    def _note(self, fault: SchemaFault) -> Unknown:
        self._faults.append(fault._replace(is_possible=self._is_in_doubt))
        return Unknown(fault.problem, fault.span)


def _is_plain(term: Term) -> bool:
    """No spread can have given it the members of a library's schema."""
    return isinstance(term, Obj) and not term.rest and term.kind == "literal"


def any_of(answers: Iterable[Answer]) -> Answer:
    found = set(answers)
    return True if True in found else None if None in found else False


def property_values(at: Point, shape: Obj) -> dict[str, Term]:
    keys = shape.keys()
    return {k: at.machine.attempt(shape.entries[k].lazy.get, _STEPS_PER_PROPERTY) for k in keys}


def required_names(
    shape: Obj, values: dict[str, Term], is_optional: Callable[[Term], Answer]
) -> Arr:
    """Empty only if surely none is required. One that cannot be read leaves the others known."""
    result = Arr([], shape.span)
    causes = [shape.rest] if shape.rest else []
    for key, value in values.items():
        name = Prim(key, shape.entries[key].key_span)
        written = [o for o in options(value) if not is_undefined(o) and not is_replaced(o)]
        answers = set(map(is_optional, written))
        if answers == {False}:
            is_sure = len(written) == len(options(value))
            result.items.append(name if is_sure else perhaps(name))
            result.exact = result.exact and is_sure
        elif answers - {True}:
            reason = f"whether `{key}` may be left out cannot be told"
            causes.append(value if isinstance(value, Unknown) else Unknown(reason, name.span))
    result.items += causes[:1]
    result.exact = result.exact and not causes
    return result


class Part(Piece):
    """A member that code tests for, to tell a library's schema from a plain one."""

    def __init__(
        self, span: Span, type_name: str, work: Callable[[Call], Term] | None = None
    ) -> None:
        super().__init__("part", span)
        self.type_name = type_name
        self.work = work

    def called(self, call: Call) -> Term:
        return self.work(call) if self.work else self.unknown()


def standard_member(
    span: Span, vendor: str, convert: Callable[[Point, Obj, str], Term] | None
) -> Obj:
    """`schema["~standard"]`. `convert` takes the converter's options, and `input` or `output`."""

    def method(side: str) -> Part:
        def work(call: Call) -> Term:
            assert convert
            given, settings = as_object(call.contents(0)), Obj({}, call.span)
            spread(call.at, settings, given.get("libraryOptions"))
            return convert(call.at, put(settings, call.span, target=given.get("target")), side)

        return Part(span, "function", work)

    result = schema_at(span, version=1, vendor=vendor, validate=Part(span, "function"))
    sides = schema_at(span, input=method("input"), output=method("output"))
    return put(result, span, jsonSchema=sides) if convert else result


def nothing(span: Span) -> Prim:
    return Prim(UNDEFINED, span)
