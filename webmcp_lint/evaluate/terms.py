"""Values in the making. They are lazy, and may be one of several; `freeze` settles them."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import TYPE_CHECKING, Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Scalar, js_string

if TYPE_CHECKING:
    from webmcp_lint.evaluate.machine import Frame


class Absent(Enum):
    UNDEFINED = "undefined"


UNDEFINED = Absent.UNDEFINED
GapKind = Literal["dynamic", "fetched", "limit", "uncalled", "thrown"]
HostKind = Literal[
    "context",
    "method",
    "bound-method",
    "registration",
    "listed",
    "listed-schema",
    "regexp",
    "bigint",
    "controller",
    "signal",
    "aborted-signal",
    "element",
    "json",
    "emptied",
    "server",
    "provider",
]


class Term:
    __slots__ = ("span",)
    span: Span


class Prim(Term):
    """`given_at` is the argument, row or key through which a tool's name came in."""

    __slots__ = ("given_at", "value")

    def __init__(self, value: Scalar | Absent, span: Span, given_at: Span | None = None) -> None:
        self.value = value
        self.span = span
        self.given_at = given_at

    @property
    def text(self) -> str:
        return "undefined" if self.value is UNDEFINED else js_string(self.value)


class Gap(Term):
    """An unknown value. `reason` is a clause that can stand in a message."""

    __slots__ = ("kind", "reason")

    def __init__(self, reason: str, span: Span, kind: GapKind = "dynamic") -> None:
        self.reason = reason
        self.span = span
        self.kind = kind


class Lazy:
    __slots__ = ("_busy", "_compute", "_term", "span")

    def __init__(self, compute: Callable[[], Term], span: Span) -> None:
        self._compute = compute
        self._term: Term | None = None
        self._busy = False
        self.span = span

    @staticmethod
    def of(term: Term) -> "Lazy":
        return Lazy(lambda: term, term.span)

    def get(self) -> Term:
        if self._term is None:
            if self._busy:
                return Gap("it is defined in terms of itself", self.span)
            self._busy = True
            try:
                self._term = self._compute()
            finally:
                self._busy = False
        return self._term


class Entry(NamedTuple):
    key_span: Span
    lazy: Lazy
    span: Span
    # A class's method, which a spread leaves behind.
    inherited: bool = False

    @staticmethod
    def of(term: Term, span: Span | None = None) -> "Entry":
        return Entry(span or term.span, Lazy.of(term), span or term.span)


class Obj(Term):
    """`rest` says why there may be more keys. `loose` holds values under unknown keys."""

    __slots__ = ("entries", "kind", "loose", "rest")

    def __init__(
        self,
        entries: dict[str, Entry],
        span: Span,
        rest: Gap | None = None,
        kind: Literal["literal", "instance", "derived", "ref"] = "literal",
        loose: tuple[Lazy, ...] = (),
    ) -> None:
        self.entries = entries
        self.span = span
        self.rest = rest
        self.kind = kind
        self.loose = loose

    def copy(self) -> "Obj":
        return Obj(dict(self.entries), self.span, self.rest, self.kind, self.loose)

    def get(self, key: str) -> Term:
        entry = self.entries.get(key)
        return entry.lazy.get() if entry else self.rest or Prim(UNDEFINED, self.span)


class Arr(Term):
    """Everything that is ever put in a collection. If `exact`, it is just these, in this order."""

    __slots__ = ("exact", "items", "kind")

    def __init__(
        self,
        items: list[Term],
        span: Span,
        exact: bool = True,
        kind: Literal["array", "set", "map"] = "array",
    ) -> None:
        self.items = items
        self.span = span
        self.exact = exact
        self.kind = kind


class Func(Term):
    """A function or a class, with the frame that it closes over."""

    __slots__ = ("frame", "is_bound", "node", "this")

    def __init__(
        self, frame: "Frame", node: Node, this: Term | None = None, is_bound: bool = False
    ) -> None:
        self.frame = frame
        self.node = node
        self.this = this
        self.is_bound = is_bound
        self.span = frame.span(node)


class Ext(Term):
    """A name from outside the project: a package's export, or a global if `module` is empty."""

    __slots__ = ("module", "path")

    def __init__(self, module: str, path: tuple[str, ...], span: Span) -> None:
        self.module = module
        self.path = path
        self.span = span

    @property
    def name(self) -> str:
        return ".".join(self.path)


class Host(Term):
    """Something that the browser or a library makes, known by its kind alone."""

    __slots__ = ("detail", "inner", "kind")

    def __init__(
        self, kind: HostKind, span: Span, detail: str = "", inner: Term | None = None
    ) -> None:
        self.kind = kind
        self.span = span
        self.detail = detail
        self.inner = inner


class Choice(Term):
    __slots__ = ("options",)

    def __init__(self, options: list[Term], span: Span) -> None:
        self.options = options
        self.span = span


def options(term: Term) -> list[Term]:
    return term.options if isinstance(term, Choice) else [term]


def present(term: Term) -> list[Term]:
    """The options that are neither null nor undefined."""
    return [option for option in options(term) if not is_nullish(option)]


def either(terms: Iterable[Term], span: Span) -> Term:
    distinct: dict[object, Term] = {}
    for term in terms:
        for option in options(term):
            distinct.setdefault(_identity(option), option)
    found = list(distinct.values())
    if len(found) > 1:
        return Choice(found, span)
    return found[0] if found else Prim(UNDEFINED, span)


def _identity(term: Term) -> object:
    if isinstance(term, Prim):
        return type(term.value), term.value
    if isinstance(term, Host) and term.kind in ("context", "method", "bound-method"):
        return term.kind, term.detail
    return (term.module, term.path) if isinstance(term, Ext) else id(term)


def is_nullish(term: Term) -> bool:
    return isinstance(term, Prim) and (term.value is None or term.value is UNDEFINED)


def is_undefined(term: Term) -> bool:
    return isinstance(term, Prim) and term.value is UNDEFINED


def is_host(term: Term, *kinds: HostKind) -> bool:
    """Whether any option is of these kinds."""
    return any(isinstance(option, Host) and option.kind in kinds for option in options(term))


def is_opaque(term: Term) -> bool:
    """It may be anything, undefined included."""
    absent = ("context", "method", "listed", "listed-schema", "element", "registration")
    return isinstance(term, Gap | Ext) or is_host(term, *absent)  # type: ignore[arg-type]


def string_of(term: Term) -> str | None:
    return term.value if isinstance(term, Prim) and isinstance(term.value, str) else None


def number_of(term: Term) -> float | None:
    if isinstance(term, Prim) and isinstance(term.value, int | float):
        return term.value
    return None


def truth(term: Term) -> bool | None:
    if isinstance(term, Choice):
        outcomes = set(map(truth, term.options))
        return outcomes.pop() if len(outcomes) == 1 else None
    if isinstance(term, Prim):
        return term.value is not UNDEFINED and bool(term.value) and term.value == term.value
    return None if is_opaque(term) else True


def given_at(term: Term, span: Span) -> Term:
    """Mark text with the place through which it came, unless an earlier place is marked."""
    if isinstance(term, Prim) and term.given_at is None and isinstance(term.value, str):
        return Prim(term.value, term.span, span)
    if isinstance(term, Choice) and any(isinstance(option, Prim) for option in term.options):
        return Choice([given_at(option, span) for option in term.options], term.span)
    return term


def gap_for(term: Term, span: Span | None = None) -> Gap:
    """Why nothing more can be said about what is made from this term."""
    for option in options(term):
        if isinstance(option, Gap):
            return option
        if isinstance(option, Ext) and option.module:
            reason = f"it comes from `{option.module}`, which is not part of the project"
            return Gap(reason, option.span)
        if isinstance(option, Ext):
            return Gap(f"`{option.name or 'window'}` is not defined in the project", option.span)
        if is_host(option, "listed", "listed-schema"):
            return Gap("it is read back from the browser at run time", option.span, "fetched")
    return Gap("it is computed at run time", span or term.span)


def read_of_nothing(span: Span) -> Gap:
    """Reading a key of null throws, so such code only runs with a value that was not seen."""
    return Gap("what it is read from is set at run time", span, "thrown")


def items_of(term: Term) -> tuple[list[Term], bool]:
    """What iterating over the term gives, and whether that list is exact."""
    if isinstance(term, Arr):
        return term.items, term.exact
    if isinstance(term, Choice):
        found = {id(item): item for option in present(term) for item in items_of(option)[0]}
        return list(found.values()), False
    if isinstance(term, Prim) and not truth(term):
        return [], True
    return [term if is_host(term, "listed") else gap_for(term)], False
