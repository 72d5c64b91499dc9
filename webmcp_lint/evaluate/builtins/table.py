"""The global functions that are modelled, and the dispatch of built-in methods."""

import math
from collections.abc import Callable

from webmcp_lint.evaluate.builtins import arrays, collections, objects, strings
from webmcp_lint.evaluate.core.frames import Binding
from webmcp_lint.evaluate.core.hooks import READS, RETURNS_IT, Call, Function, Model, shallow
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Func,
    Prim,
    Term,
    number_of,
    one_of,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.language.calls import enter
from webmcp_lint.evaluate.language.literals import given_by
from webmcp_lint.evaluate.language.text import BigInt, numeric
from webmcp_lint.evaluate.modules import imports
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import parameter_at, references


def built_in_method(call: Call, base: Term, name: str) -> Term:
    if name == "hasOwnProperty":
        return objects.has_own(call, base, call.first)
    if isinstance(base, Arr):
        return arrays.method(call, base, name)
    return strings.method(call, base, name) if isinstance(base, Prim) else unknown_from(base)


def _boolean(call: Call) -> Term:
    outcome = truth(call.first)
    return unknown_from(call.first, call.span) if outcome is None else Prim(outcome, call.span)


def _of_numbers(work: Callable[[list[float]], float]) -> Function:
    def result(call: Call) -> Term:
        given = call.arguments()
        numbers = [n for n in map(number_of, given) if n is not None and math.isfinite(n)]
        is_known = given and len(numbers) == len(given)
        return (
            numeric(work(numbers), call.span) if is_known else unknown_from(call.first, call.span)
        )

    return Function(result)


def _promised(call: Call) -> Term:
    """What the executor of `new Promise` passes to `resolve`."""
    unknown, executor = Unknown("a promise gives it at run time", call.span), call.first
    if not isinstance(executor, Func):
        return unknown
    frame = enter(call.at, executor, Binding(rest=unknown))
    resolve = parameter_at(frame.script, executor.node, 0)
    found: list[Term] = []
    for use in references(resolve) if resolve else ():
        made = syntax.call_of(frame.script, use)
        found.append(given_by(frame.at(made)).argument(0, call.span) if made else unknown)
    return one_of(found or [unknown], call.span)


def _all(call: Call) -> Term:
    found = call.at.items(call.first)
    return Arr(list(found.items), call.span, found.exact)


_ONLY_READ = (
    *("Number", "parseInt", "parseFloat", "isNaN", "encodeURIComponent", "decodeURIComponent"),
    *("Number.isFinite", "Number.isInteger", "Promise.allSettled"),
)
MODEL = Model(
    functions={
        **arrays.FUNCTIONS,
        **collections.FUNCTIONS,
        **objects.FUNCTIONS,
        **strings.FUNCTIONS,
        "Boolean": Function(_boolean),
        "BigInt": Function(lambda call: BigInt("bigint", call.span)),
        "Math.min": _of_numbers(min),
        "Math.max": _of_numbers(max),
        "Math.floor": _of_numbers(lambda numbers: math.floor(numbers[0])),
        "Math.ceil": _of_numbers(lambda numbers: math.ceil(numbers[0])),
        "Promise.resolve": RETURNS_IT,
        "Promise.all": Function(_all, shallow),
        "Promise.new": Function(_promised),
        "require": Function(lambda call: imports.chosen(call, imports.required)),
        **dict.fromkeys(_ONLY_READ, READS),
    }
)
