"""Arithmetic, comparisons and conditions. An unknown test keeps both branches."""

import operator as arithmetic
from collections.abc import Callable

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Func,
    Gap,
    Host,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    is_nullish,
    is_opaque,
    number_of,
    options,
    string_of,
    truth,
)
from webmcp_lint.evaluate.text import concatenate, name_part, numeric
from webmcp_lint.evaluate.zod import Zod
from webmcp_lint.model.spans import Span
from webmcp_lint.source.syntax import field, last_name, operator

_ON_NUMBERS: dict[str, Callable[[float, float], float | bool]] = {
    "-": arithmetic.sub,
    "*": arithmetic.mul,
    "/": arithmetic.truediv,
    "<": arithmetic.lt,
    ">": arithmetic.gt,
    "<=": arithmetic.le,
    ">=": arithmetic.ge,
}
_ZOD_MEMBERS = ("_def", "_zod", "parse", "safeParse", "~standard")


def binary(frame: Frame, node: Node) -> Term:
    sign, span = operator(node), frame.span(node)
    if sign == "+":
        return _sum(frame, node)
    left = frame.value(field(node, "left"))
    if sign in ("&&", "||", "??"):
        return logical(sign, left, lambda: frame.value(field(node, "right")), span)
    if sign == "instanceof":
        is_zod_class = last_name(frame.script, field(node, "right")) in ("ZodType", "ZodObject")
        if is_zod_class and isinstance(left, Zod | Obj | Prim):
            return Prim(isinstance(left, Zod), span)
        return gap_for(left, span)
    right = frame.value(field(node, "right"))
    outcomes = {_compare(sign, a, b) for a in options(left)[:8] for b in options(right)[:8]}
    outcome = outcomes.pop()
    if outcome is None or outcomes or len(options(left)) > 8 or len(options(right)) > 8:
        return gap_for(left, span)
    return Prim(outcome, span) if isinstance(outcome, bool) else numeric(outcome, span)


def logical(sign: str, left: Term, right: Callable[[], Term], span: Span) -> Term:
    kept: list[Term] = []
    goes_on = False
    for option in options(left):
        stops = None if is_opaque(option) else not is_nullish(option)
        if sign != "??":
            stops = None if truth(option) is None else truth(option) == (sign == "||")
        if stops is not False:
            kept.append(Prim(UNDEFINED, span) if sign == "&&" and stops is None else option)
        goes_on = goes_on or not stops
    return either([*kept, right()] if goes_on else kept, span)


def _sum(frame: Frame, node: Node) -> Term:
    # A long concatenation is a deep tree, so it is flattened without recursion.
    operands = []
    left = node
    while left.type == "binary_expression" and operator(left) == "+":
        operands.append(field(left, "right"))
        left = field(left, "left")
    terms = [name_part(frame, frame.value(part), part) for part in [left, *reversed(operands)]]
    return add(terms, frame.span(node))


def add(terms: list[Term], span: Span) -> Term:
    total, used = 0.0, 0
    while used < len(terms) and (number := number_of(terms[used])) is not None:
        total, used = total + number, used + 1
    if used == len(terms):
        return numeric(total, span)
    pieces = [numeric(total, span), *terms[used:]] if used else terms
    if any(all(string_of(option) is not None for option in options(p)) for p in pieces[:2]):
        return concatenate(pieces, span)
    return gap_for(either(pieces, span), span)


def _compare(sign: str, left: Term, right: Term) -> float | bool | None:
    if sign == "in":
        return _has_key(right, string_of(left))
    if sign in ("===", "!==", "==", "!="):
        equal = _equal(left, right, loose=len(sign) == 2)
        return None if equal is None else equal == sign.startswith("=")
    a, b = number_of(left), number_of(right)
    if a is None or b is None or sign not in _ON_NUMBERS or (sign == "/" and not b):
        return None
    return _ON_NUMBERS[sign](a, b)


def _has_key(base: Term, key: str | None) -> bool | None:
    if isinstance(base, Zod):
        return True if key in _ZOD_MEMBERS else None
    if isinstance(base, Obj) and key is not None:
        return key in base.entries or (None if base.rest else False)
    return None


def _equal(left: Term, right: Term, loose: bool) -> bool | None:
    if is_opaque(left) or is_opaque(right):
        return None
    if loose and (is_nullish(left) or is_nullish(right)):
        return is_nullish(left) and is_nullish(right)
    if isinstance(left, Prim) and isinstance(right, Prim):
        if _type_of(left) == _type_of(right):
            return left.value == right.value
        return None if loose else False
    return False if isinstance(left, Prim) or isinstance(right, Prim) else None


def _type_of(term: Term) -> str | None:
    if isinstance(term, Prim):
        kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
        return "undefined" if term.value is UNDEFINED else kinds.get(type(term.value), "object")
    if isinstance(term, Func):
        return "function"
    if isinstance(term, Host) and term.kind == "json":
        return "string"
    return "object" if isinstance(term, Obj | Arr | Zod) else None


def unary(frame: Frame, node: Node) -> Term:
    sign, span = operator(node), frame.span(node)
    if sign == "void":
        return Prim(UNDEFINED, span)
    operand = frame.value(field(node, "argument"))
    if sign == "!" and (outcome := truth(operand)) is not None:
        return Prim(not outcome, span)
    if sign == "typeof":
        kinds = map(_type_of, options(operand))
        return either((Prim(k, span) if k else gap_for(operand, span) for k in kinds), span)
    if sign in ("-", "+") and (number := number_of(operand)) is not None:
        return numeric(-number if sign == "-" else number, span)
    return Gap("it is computed at run time", span)


def ternary(frame: Frame, node: Node) -> Term:
    outcome = truth(frame.attempt(field(node, "condition")))
    branches = [field(node, "consequence"), field(node, "alternative")]
    if outcome is not None:
        chosen = frame.value(branches[not outcome])
        if not is_empty_list(chosen):
            return chosen
    return either(map(frame.value, branches), frame.span(node))


def is_empty_list(term: Term) -> bool:
    """Tools behind a switch that is off today are still tools, so such a branch never wins."""
    return isinstance(term, Arr) and not term.items
