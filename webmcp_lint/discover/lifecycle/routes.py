"""How control reaches a registration: from a page's load, an effect, or some other function."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.listeners import Listener, added_by, assigned_as
from webmcp_lint.evaluate import (
    Binding,
    Func,
    Machine,
    Place,
    Point,
    Use,
    activation,
    conditions,
    loops_around,
    role_of,
    terms,
    uses_of,
)
from webmcp_lint.source import syntax

_DEEPEST = 6
_MOST_ROUTES = 12
_ON_LOAD = ("load", "DOMContentLoaded")


class Step(NamedTuple):
    """One call on the way, and the item of a loop that it is made for."""

    at: Point
    items: tuple[int, ...]
    # Whether every loop around it is known to run for that item.
    exact: bool

    @property
    def place(self) -> Place:
        return self.at.place

    @property
    def function(self) -> Node:
        return syntax.function_around(*self.place)


class Route(NamedTuple):
    """The steps, outermost first. `effect` is the hook's call, or the mount method."""

    steps: tuple[Step, ...]
    effect: Point | None = None
    # The event that the first step's function listens for.
    listener: Listener | None = None

    @property
    def is_on_load(self) -> bool:
        return self.steps[0].function.type == "program"


def routes_to(at: Point) -> list[Route]:
    return list(islice(_climb(at, (), Binding()), _MOST_ROUTES))


def _step(at: Point, entered: Binding) -> Step:
    loops = [at.frame.env.find(loop) for loop, _ in loops_around(*at.place)]
    rounds = [binding for binding in (entered, *loops) if binding and binding.position is not None]
    is_exact = all(loops) and entered.timing != "repeated"
    is_exact = is_exact and all(binding.certainty == "sure" for binding in rounds)
    if is_exact and loops:
        # A `break` after it may have ended the loop in an earlier round.
        found = conditions(at)
        is_exact = found is not None and all(c.node.start_byte <= at.node.start_byte for c in found)
    return Step(at, tuple(binding.position or 0 for binding in rounds), is_exact)


def _climb(at: Point, below: tuple[Step, ...], entered: Binding) -> Iterator[Route]:
    """`entered` is how the call at this point runs the function of the step below."""
    script, machine = at.script, at.machine
    steps = (_step(at, entered), *below)
    function = steps[0].function
    if function.type == "program" or len(steps) > _DEEPEST:
        yield Route(steps)
        return
    if syntax.method_name(script, function) in machine.models.mount_methods:
        yield Route(steps, at.frame.at(function))
        return
    binding = activation(at)
    if binding and binding.caller:
        is_handed_on = binding.timing == "later" and binding.rest is not None and not binding.values
        callers = [(binding.caller, binding, is_handed_on)]
    else:
        callers = [
            (
                at.frame.around(use.place.node, use.place.script).at(use.place.node),
                Binding(timing="now" if _is_sure_call(machine, use, function) else "repeated"),
                use.kind == "callback",
            )
            for use in uses_of(machine, Place(script, function))
            if use.kind in ("call", "each", "then", "callback")
            if all(use.place != step.place for step in steps)
        ]
    for caller, how, is_handed_on in callers:
        if is_handed_on and role_of(caller) == "effect":
            yield Route(steps, caller)
        elif caller.node.type in syntax.JSX_TAGS:
            yield Route(steps)
        elif is_handed_on and not _runs_soon(caller):
            yield Route(steps, listener=added_by(caller))
        else:
            yield from _climb(caller, steps, how)
    if not callers:
        yield Route(steps, listener=assigned_as(at.frame.at(function)))


def _is_sure_call(machine: Machine, use: Use, function: Node) -> bool:
    """Not for each item of a list, nor through a name that may by then hold another function."""
    if use.kind != "call" or use.value.type != "identifier":
        return use.kind != "each"
    found = terms.options(machine.frame(use.place.script).attempt(use.value))
    return not any(isinstance(term, Func) and term.node != function for term in found)


def _runs_soon(call: Point) -> bool:
    if listener := added_by(call):
        return listener.event in _ON_LOAD
    return (
        role_of(call) == "timer"
        or syntax.member_name(call.script, syntax.callee(call.node)) == "ready"
    )
