"""The ways in which a function or a loop can be entered: its callers, or its items."""

import re

from tree_sitter import Node

from webmcp_lint.evaluate.containers import binding_for
from webmcp_lint.evaluate.flow import function_name, uses_of
from webmcp_lint.evaluate.lists import callback_binding, keys_of
from webmcp_lint.evaluate.machine import Binding, Frame, LimitError, Place
from webmcp_lint.evaluate.terms import Func, Gap, Lazy, Prim, Term, items_of, number_of, present
from webmcp_lint.model import limits
from webmcp_lint.source.syntax import (
    arguments,
    callee,
    callee_name,
    field,
    has_token,
    holds,
    member_object,
    operator,
    parameters,
    pattern_of,
)

_FROM_ZERO = re.compile(r"(?:let|var)\s+\w+\s*=\s*0\s*;")


def function_bindings(frame: Frame, function: Node) -> list[Binding]:
    found: list[Binding] = []
    is_called = False
    span = frame.span(function).first_line()
    if not frame.machine.seeks_callers:
        # An error, and not an unknown value, so that nothing is remembered as unknown.
        raise LimitError("it comes from a caller", span)
    uses = uses_of(frame.machine, Place(frame.script, function))
    recursive = [p for _, p in uses if p.script is frame.script and holds(function, p.node)]
    varying = _changed_by(recursive, function)
    for kind, place in uses:
        caller = frame.machine.at(place.script, frame.env)
        if place in recursive:
            continue
        if kind == "call":
            if _fits(frame, function, place):
                found.append(Binding(caller=place, varying=varying))
            else:
                is_called = True
        elif kind == "each":
            source = caller.value(member_object(callee(place.node)))
            is_reduce = callee_name(place.script, place.node) == "reduce"
            items, exact = items_of(source)
            for position, item in enumerate(items):
                values = callback_binding(source, item, position, exact).values
                if is_reduce:
                    values = [Lazy.of(Gap("it is computed at run time", span)), *values]
                found.append(Binding(values, caller=place, position=position, exact=exact))
        elif kind == "then":
            found.append(Binding([caller.lazy(member_object(callee(place.node)))], caller=place))
        else:
            taker = callee_name(place.script, place.node) or "another function"
            found.append(Binding(rest=Gap(f"`{taker}` supplies it at run time", place.span)))
    name = function_name(frame.script, function)
    reason = f"no call of {f'`{name}`' if name else 'this function'} was found"
    return found if found or is_called else [Binding(rest=Gap(reason, span, "uncalled"))]


def _fits(frame: Frame, function: Node, call: Place) -> bool:
    """A closure's caller goes only with the call of the outer function that made the closure."""
    for scope, caller in frame.env.callers():
        inner, outer = (function, call), (scope, caller)
        if holds(function, scope):
            inner, outer = outer, inner
        if holds(outer[0], inner[0]):
            called = frame.machine.at(inner[1].script).attempt(callee(inner[1].node))
            made = [t.frame.env.find(outer[0]) for t in present(called) if isinstance(t, Func)]
            sources = [binding and binding.source for binding in made]
            if sources and None not in sources and outer[1].node not in sources:
                return False
    return True


def _changed_by(recursive: list[Place], function: Node) -> frozenset[int]:
    """The parameters that a function's calls of itself do not just pass on, as a retry would."""
    return frozenset(
        position
        for script, call in recursive
        for position, (given, own) in enumerate(
            zip(arguments(call), parameters(function), strict=False)
        )
        if script.text(given) != script.text(pattern_of(own))
    )


def bound_arguments(frame: Frame, binding: Binding) -> Binding:
    """A caller's arguments are read in the latest world, which may bind the caller's own."""
    if binding.caller is None or binding.values:
        return binding
    world, (script, call) = frame.env.world, binding.caller
    key = "arguments", call.id
    if key not in world.memo:
        found = binding_for(frame.machine.at(script, world), call)
        if callee_name(script, call) == "call":
            found = found._replace(values=found.values[1:])
        if binding.varying:
            unknown = Lazy.of(Gap("it is built by recursion", binding.caller.span))
            values = [*found.values, *[unknown] * (max(binding.varying) + 1 - len(found.values))]
            values = [unknown if n in binding.varying else v for n, v in enumerate(values)]
            found = found._replace(values=values)
        world.memo[key] = found
    bound: Binding = world.memo[key]
    return bound


def loop_bindings(frame: Frame, loop: Node) -> list[Binding]:
    if loop.type == "for_statement":
        items, exact = _indexes(frame, loop)
    elif has_token(loop, "in"):
        items, exact = items_of(keys_of(frame.value(field(loop, "right")), frame.span(loop)))
    else:
        items, exact = items_of(frame.value(field(loop, "right")))
    return [
        Binding([Lazy.of(item)], position=position, exact=exact)
        for position, item in enumerate(items)
    ]


def _indexes(frame: Frame, loop: Node) -> tuple[list[Term], bool]:
    """The values of `i` in `for (let i = 0; i < limit; i++)`."""
    span, test = frame.span(loop).first_line(), field(loop, "condition")
    plain = _FROM_ZERO.match(frame.text(field(loop, "initializer")))
    if plain and operator(test) == "<" and "++" in frame.text(field(loop, "increment")):
        count = number_of(frame.value(field(test, "right")))
        if isinstance(count, int) and count <= limits.TOOLS_PER_CALL:
            return [Prim(index, span) for index in range(count)], True
    return [Gap("it changes as the loop runs", span)], False
