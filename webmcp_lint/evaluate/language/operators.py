"""Arithmetic, comparisons and choices. An undecided test keeps both branches."""

import math
import operator as arithmetic
from collections.abc import Callable

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame, Point
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Container,
    Func,
    Host,
    Instance,
    Module,
    Obj,
    Outside,
    Possible,
    Prim,
    Term,
    each,
    identity,
    is_nullish,
    is_opaque,
    is_replaced,
    mapped,
    number_of,
    one_of,
    options,
    perhaps,
    string_of,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.language.dependence import looks_at
from webmcp_lint.evaluate.language.text import concatenate, numeric, piece_of_text
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.syntax import field, operator

# What every object has without being given it.
INHERITED = frozenset(
    (
        *("constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty"),
        *("isPrototypeOf", "propertyIsEnumerable", "__proto__"),
    )
)
_ON_NUMBERS: dict[str, Callable[[float, float], float | bool]] = {
    "-": arithmetic.sub,
    "*": arithmetic.mul,
    "/": arithmetic.truediv,
    "%": math.fmod,
    "**": math.pow,
    "<": arithmetic.lt,
    ">": arithmetic.gt,
    "<=": arithmetic.le,
    ">=": arithmetic.ge,
}
_MOST_PAIRS = 64


class Falsy(Host):
    """What `a && b` gives when `a` stops it: some value that counts as false."""

    type_name = None

    def truth(self) -> bool:
        return False


def decide(frame: Frame, test: Node) -> bool | None:
    """How a test comes out. None if only running it would tell."""
    return truth(frame.ask(test))


def binary(frame: Frame, node: Node) -> Term:
    if operator(node) != "+":
        return _operate(frame.at(node), operator(node))
    # A long concatenation is a deep tree, so it is flattened without recursion.
    operands = []
    left = node
    while left.type == "binary_expression" and operator(left) == "+":
        operands.append(field(left, "right"))
        left = field(left, "left")
    terms = [piece_of_text(frame, part) for part in [left, *reversed(operands)]]
    return _add(terms, frame.span(node))


def compound_assignment(frame: Frame, node: Node) -> Term:
    """The value that `a += b` and its kin leave in `a`."""
    return frame.machine.remember(
        frame, node, lambda: _operate(frame.at(node), operator(node).removesuffix("="))
    )


def stepped(frame: Frame, node: Node) -> Term:
    """The value that `++` or `--` leaves."""
    old, span = frame.value(field(node, "argument")), frame.span(node)
    number = number_of(old)
    if number is None:
        return Unknown("it changes at run time", span)
    return numeric(number + (1 if operator(node) == "++" else -1), span)


def update(frame: Frame, node: Node) -> Term:
    is_prefix = node.children[0].type in ("++", "--")
    new = stepped(frame, node)
    return new if is_prefix or isinstance(new, Unknown) else frame.value(field(node, "argument"))


def _operate(at: Point, sign: str) -> Term:
    frame, node, span = at.frame, at.node, at.span
    if sign in ("&&", "||", "??"):
        return _logical(at, sign)
    left, right = frame.value(field(node, "left")), frame.value(field(node, "right"))
    if sign == "+":
        return _add([left, right], span)
    if len(options(left)) * len(options(right)) > _MOST_PAIRS:
        return unknown_from(left, span)
    outcomes = {_compare(at, sign, a, b) for a in options(left) for b in options(right)}
    outcome = outcomes.pop()
    if outcome is None or outcomes:
        return unknown_from(left, span)
    return Prim(outcome, span) if isinstance(outcome, bool) else numeric(outcome, span)


def _logical(at: Point, sign: str) -> Term:
    frame, span = at.frame, at.span
    first, second = field(at.node, "left"), field(at.node, "right")
    left = frame.ask(first) if sign == "&&" else frame.value(first)
    kept: list[Term] = []
    goes_on = False
    for option in options(left):
        stops = None if is_opaque(option) else not is_nullish(option)
        if sign != "??":
            stops = None if truth(option) is None else truth(option) == (sign == "||")
        if stops is not False:
            kept.append(Falsy("falsy", span) if sign == "&&" and stops is None else option)
        # What may have replaced a known value stands for the right side too.
        goes_on = goes_on or not (stops or (is_replaced(option) and sign != "&&" and kept[1:]))
    if not goes_on:
        return left
    if not kept:
        return frame.value(second)
    found = [*kept, frame.value(second)]
    if sign == "&&":
        return choice(frame, [first], [second], found, span)
    is_doubtful = isinstance(left, Possible) or any(map(is_opaque, kept))
    return one_of(found, span) if is_doubtful else each(found, span)


def choice(frame: Frame, tests: list[Node], nodes: list[Node], terms: list[Term], at: Span) -> Term:
    """Whole objects stay exact in a choice that does not look at them. Other values do not."""
    found = [option for term in terms for option in options(term)]
    is_whole = not any(isinstance(option, Prim) and truth(option) for option in found)
    if is_whole and any(isinstance(option, Container | Func) for option in found):
        if not looks_at(frame, tests, nodes):
            return each(terms, at)
    return one_of(terms, at)


def ternary(frame: Frame, node: Node) -> Term:
    test = field(node, "condition")
    outcome = decide(frame, test)
    branches = [field(node, "consequence"), field(node, "alternative")]
    if outcome is None:
        return choice(frame, [test], branches, list(map(frame.value, branches)), frame.span(node))
    return or_switched_off(frame, frame.value(branches[not outcome]), test, [branches[outcome]])


def or_switched_off(frame: Frame, chosen: Term, test: Node, others: list[Node]) -> Term:
    """Objects behind a constant that is off today are still possible in the emptied list."""
    if not isinstance(chosen, Arr) or chosen.items:
        return chosen
    if decide(frame.machine.frame(frame.script), test) is None:
        return chosen
    lists = [found for found in map(frame.value, others) if isinstance(found, Arr)]
    dormant = [perhaps(item) for found in lists for item in found.items if isinstance(item, Obj)]
    return Arr(dormant, chosen.span, False) if dormant else chosen


def _add(terms: list[Term], span: Span) -> Term:
    total, used = 0.0, 0
    while used < len(terms) and (number := number_of(terms[used])) is not None:
        total, used = total + number, used + 1
    if used == len(terms):
        return numeric(total, span)
    pieces = [numeric(total, span), *terms[used:]] if used else terms
    for piece in pieces[:2]:
        known = [option for option in options(piece) if not isinstance(option, Unknown)]
        if known and all(string_of(option) is not None for option in known):
            return concatenate(pieces, span)
    return unknown_from(one_of(pieces, span), span)


def _compare(at: Point, sign: str, left: Term, right: Term) -> float | bool | None:
    if sign == "in":
        return has_key(at, right, left.text) if isinstance(left, Prim) else None
    if sign == "instanceof":
        return _is_instance(left, right)
    if sign in ("===", "!==", "==", "!="):
        same = equal(left, right, loose=len(sign) == 2)
        return None if same is None else same == sign.startswith("=")
    a, b = number_of(left), number_of(right)
    if a is None or b is None or sign not in _ON_NUMBERS or not math.isfinite(a + b):
        return None
    try:
        return _ON_NUMBERS[sign](float(a), float(b))
    except (ArithmeticError, ValueError):
        return None


def has_key(at: Point, base: Term, key: str, own: bool = False) -> bool | None:
    if isinstance(base, Host):
        return base.has(key)
    found = at.contents(base, key)
    if not isinstance(found, Obj):
        return None
    if entry := found.entries.get(key):
        return None if entry.optional or (own and entry.hidden) else True
    return None if found.rest or key in INHERITED else False


def _is_instance(term: Term, cls: Term) -> bool | None:
    if isinstance(term, Prim):
        return False
    if isinstance(term, Host) and isinstance(cls, Outside):
        return term.is_instance(cls)
    if isinstance(term, Instance) and isinstance(cls, Func):
        return True if any(place.node == cls.node for place in term.classes) else None
    is_plain = isinstance(term, Obj) and term.kind == "literal" and not term.rest
    return False if is_plain and isinstance(cls, Outside) and cls.module else None


def equal(left: Term, right: Term, loose: bool = False) -> bool | None:
    if len(options(left)) > 1 or len(options(right)) > 1:
        return None
    left, right = options(left)[0], options(right)[0]
    if is_opaque(left) or is_opaque(right):
        return None
    if loose and (is_nullish(left) or is_nullish(right)):
        return is_nullish(left) and is_nullish(right)
    if _type_of(left) != _type_of(right):
        return None if loose else False
    if isinstance(left, Prim) and isinstance(right, Prim):
        return left.value == right.value
    if isinstance(left, Container) and isinstance(right, Container):
        if identity(left) == identity(right):
            return True
        is_apart = left.origin and right.origin and left.origin[0].node != right.origin[0].node
        return False if is_apart and type(left) is not Instance else None
    return False if is_nullish(left) or is_nullish(right) else None


def _type_of(term: Term) -> str | None:
    if isinstance(term, Prim):
        kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
        return "undefined" if term.value is UNDEFINED else kinds.get(type(term.value), "object")
    if isinstance(term, Func):
        return "function"
    if isinstance(term, Host):
        return term.type_name
    return "object" if isinstance(term, Container | Module) else None


def unary(frame: Frame, node: Node) -> Term:
    sign, span = operator(node), frame.span(node)
    if sign == "void":
        return Prim(UNDEFINED, span)
    operand = frame.value(field(node, "argument"))
    if sign == "!" and (outcome := truth(operand)) is not None:
        return Prim(not outcome, span)
    if sign == "typeof":
        return mapped(
            operand, lambda t: Prim(name, span) if (name := _type_of(t)) else unknown_from(t, span)
        )
    if sign in ("-", "+") and (number := number_of(operand)) is not None:
        return numeric(-number if sign == "-" else number, span)
    return Unknown("it is computed at run time", span)
