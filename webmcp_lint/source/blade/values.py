"""PHP's values. A string is made of pieces, each of which is known or is a hole."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from webmcp_lint.model.spans import Span, decode
from webmcp_lint.model.values import Translation, Unknown

# text    it has been escaped, or is a number: it holds no markup
# data    `{{ }}` would escape it
# markup  it may be an object that `{{ }}` prints as it is
Content = Literal["text", "data", "markup"]

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NUMERIC = re.compile(r"\s*[-+]?\.?[0-9][0-9.eE+-]*\s*")
_LONGEST_KEY = 2_000


class NotKnownError(Exception):
    """An operand is not known well enough, so the expression around it is unknown."""


@dataclass(frozen=True)
class Opaque:
    """An unknown value. Two with equal keys are the same."""

    why: Unknown
    key: Hashable
    content: Content = "data"

    @staticmethod
    def at(span: Span, content: Content = "data", reason: str = "") -> "Opaque":
        why = Unknown(reason or "the server fills it in from a template", span, "fetched")
        return Opaque(why, object(), content)


class Arm(NamedTuple):
    """One outcome of an undecided condition, or any number of rounds of a loop."""

    condition: object
    number: int = 0
    is_loop: bool = False

    @staticmethod
    def new(is_loop: bool = False) -> "Arm":
        return Arm(object(), 0, is_loop)


@dataclass(frozen=True, eq=False)
class Use:
    """One rendering of a component's tag."""

    span: Span


class Piece(NamedTuple):
    data: bytes
    span: Span
    hole: Opaque | None = None
    # It is only there if all these are taken.
    when: tuple[Arm, ...] = ()
    # Once printed: the components whose views it is in, outermost first.
    uses: tuple[Use, ...] | None = None
    translation: Translation | None = None

    @property
    def is_verbatim(self) -> bool:
        """Each of its bytes has a place in the source."""
        file, start, end = self.span
        return len(self.data) == end - start and file.data.startswith(self.data, start)

    def part(self, start: int, end: int) -> "Piece":
        file, first, _ = self.span
        span = Span(file, first + start, first + end) if self.is_verbatim else self.span
        return self._replace(data=self.data[start:end], span=span)


@dataclass(frozen=True)
class Text:
    """A string, or with `is_html` a slot or an `HtmlString`, which is never escaped."""

    pieces: tuple[Piece, ...]
    is_html: bool = False

    @staticmethod
    def of(text: str, span: Span) -> "Text":
        return Text((Piece(text.encode("utf-8", "replace"), span),))

    @property
    def known(self) -> str | None:
        if any(piece.hole or piece.when for piece in self.pieces):
            return None
        return decode(b"".join(piece.data for piece in self.pieces))

    @property
    def certain(self) -> bytes:
        """What it holds whatever its holes and conditions give."""
        return b"".join(piece.data for piece in self.pieces if not piece.when)


class Item(NamedTuple):
    key_span: Span
    value: "Value"


@dataclass(frozen=True)
class Array:
    items: dict[int | str, Item]

    @staticmethod
    def of(values: Iterable["Value"], span: Span) -> "Array":
        return Array({number: Item(span, value) for number, value in enumerate(values)})

    @property
    def values(self) -> list["Value"]:
        return [item.value for item in self.items.values()]

    @property
    def next_key(self) -> int:
        return max((key + 1 for key in self.items if isinstance(key, int)), default=0)


@dataclass(frozen=True)
class Bag:
    """A component's `$attributes`. `rest` stands for more, which may replace these."""

    items: dict[str, Item]
    rest: Opaque | None = None


@dataclass(frozen=True)
class Either:
    """One of two, by an undecided condition."""

    options: tuple["Value", "Value"]
    span: Span


Value: TypeAlias = bool | int | float | Text | Array | Bag | Either | Opaque | None


def either(one: Value, other: Value, span: Span) -> Value:
    if one is other:
        return one
    inner = (o for value in (one, other) if isinstance(value, Either) for o in value.options)
    if any(isinstance(option, Either) for option in inner):
        return any_of([one, other], span)
    return Either((one, other), span)


def any_of(options: list[Value], span: Span) -> Opaque:
    return Opaque.at(span, "markup" if any(map(_may_be_markup, options)) else "data")


def _may_be_markup(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(_may_be_markup, value.options))
    return _is_object(value) or (isinstance(value, Opaque) and value.content == "markup")


def first_or(first: Value, otherwise: Value, span: Span) -> Value:
    """`??` or `?:` where the first is undecided."""
    if isinstance(first, Opaque) and isinstance(otherwise, Text | Opaque):
        rest = otherwise.key if isinstance(otherwise, Opaque) else otherwise.certain
        # Each `$a = $a ?? $a` would double it.
        key = (first.key, rest) if len(repr((first.key, rest))) < _LONGEST_KEY else object()
        return Opaque(first.why, key, any_of([first, otherwise], span).content)
    return either(first, otherwise, span)


def size(value: Value) -> int:
    """How many steps it is worth."""
    if isinstance(value, Text):
        return sum(1 + len(piece.data) // 100 for piece in value.pieces)
    return len(value.items) if isinstance(value, Array) else 1


def _agreed(outcomes: Iterable[bool | None]) -> bool | None:
    distinct = set(outcomes)
    return distinct.pop() if len(distinct) == 1 else None


def truth(value: Value) -> bool | None:
    match value:
        case Opaque():
            return None
        case Either():
            return _agreed(map(truth, value.options))
        case Text() if value.is_html or value.certain not in (b"", b"0"):
            return True
        case Text():
            return None if value.known is None else False
        case Array():
            return bool(value.items)
    return bool(value)


def is_set(value: Value) -> bool | None:
    if isinstance(value, Either):
        return _agreed(map(is_set, value.options))
    return None if isinstance(value, Opaque) else value is not None


def decided(outcome: bool | None) -> bool:
    if outcome is None:
        raise NotKnownError
    return outcome


def string(value: Value) -> str:
    """What `(string)` gives."""
    match value:
        case None | False:
            return ""
        case int():
            return str(int(value))
        case float() if value == 0 or 1e-4 <= abs(value) < 1e14:
            return f"{value:.14g}"
        case Text() if (known := value.known) is not None:
            return known
    raise NotKnownError


def key_of(value: Value) -> int | str:
    if isinstance(value, int | float):
        return int(value)
    text = string(value)
    return int(text) if _INTEGER.fullmatch(text) else text


def value_of_key(key: int | str, item: Item) -> Value:
    return Text.of(key, item.key_span) if isinstance(key, str) else key


def array(value: Value) -> Array:
    if not isinstance(value, Array):
        raise NotKnownError
    return value


def are_equal(one: Value, other: Value, is_strict: bool) -> bool:
    if isinstance(one, Opaque | Either) or isinstance(other, Opaque | Either):
        raise NotKnownError
    if is_strict and (type(one), _is_object(one)) != (type(other), _is_object(other)):
        return False
    if isinstance(one, bool) or isinstance(other, bool):
        return decided(truth(one)) == decided(truth(other))
    if one is None or other is None:
        given = other if one is None else one
        is_string = isinstance(given, Text) and not given.is_html
        return are_equal(given, Text(()), True) if is_string else not decided(truth(given))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return one == other
    if isinstance(one, Text) and isinstance(other, Text):
        if (one.known == "" and other.certain) or (other.known == "" and one.certain):
            return False
    texts = string(one), string(other)
    if texts[0] != texts[1] and not is_strict and all(map(_NUMERIC.fullmatch, texts)):
        try:
            return float(texts[0]) == float(texts[1])
        except ValueError:
            raise NotKnownError from None
    return texts[0] == texts[1]


def _is_object(value: Value) -> bool:
    return isinstance(value, Text) and value.is_html


def camel(name: str) -> str:
    whole = studly(name)
    return whole[:1].lower() + whole[1:]


def studly(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split("[-_ ]", name))


def kebab(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower()
