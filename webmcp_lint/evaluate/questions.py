"""Questions about one run of a place that take the whole evaluator to answer."""

from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame, Place, Point
from webmcp_lint.evaluate.core.hooks import Function, Reactivity, Role
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import Several, Term, present
from webmcp_lint.evaluate.language import classes, control
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.evaluate.language.runs import runs, with_each_option
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

# exact     it runs with these values, perhaps under a condition that does not look at them
# possible  it may never run with these values
# guessed   only a name suggests that it does
Likelihood = Literal["exact", "possible", "guessed"]


def runs_of(machine: Machine, place: Place, values: list[Node]) -> list[Frame]:
    """A frame for each caller, item and whole object that the values at the place depend on."""
    return [inner for frame in runs(machine, place, values) for inner in _by_option(frame, values)]


def _by_option(frame: Frame, values: list[Node]) -> list[Frame]:
    for holder in _read_twice(frame, values):
        variable, value = lookup(frame.script, holder), frame.ask(holder)
        if variable and isinstance(value, Several):
            return with_each_option(frame, variable, value)
    return [frame]


def _read_twice(frame: Frame, values: list[Node]) -> Iterator[Node]:
    """The names of which a literal takes several keys, as in `{name: row.id, title: row.label}`."""
    seen = set()
    for literal in (found for node in values if (found := syntax.unwrap(node)).type == "object"):
        for pair in (part for part in syntax.parts(literal) if part.type == "pair"):
            value = syntax.unwrap(syntax.field(pair, "value"))
            start = syntax.chain_start(value)
            if start != value and start.type == "identifier":
                if frame.text(start) in seen:
                    yield start
                    return
                seen.add(frame.text(start))


def likelihood(at: Point) -> Likelihood | None:
    """Whether the call at the point is made in this run. None if it is not."""
    found: Likelihood = "exact"
    for link in call_chain(at):
        conditions = control.conditions(link)
        if conditions is None and not control.is_switched_off(link):
            return None
        certainties = {env.binding.certainty for _, env in link.frame.env.links()}
        if "guessed" in certainties:
            found = "guessed"
        elif found == "exact" and (
            conditions is None
            or "possible" in certainties
            or _may_be_withdrawn(link)
            or control.may_be_filtered(
                link,
                conditions,
                syntax.arguments(link.node)[:1] if link is at else syntax.arguments(link.node),
            )
        ):
            found = "possible"
    return found


def _may_be_withdrawn(at: Point) -> bool:
    """Its method is overridden, or its timer may be cancelled by the next call of its function."""
    script, function = at.script, syntax.function_around(*at.place)
    if function.type == "method_definition":
        return activation(at) is None and classes.is_overridden(at.frame, function)
    taken, run = syntax.call_taking(script, function), at.frame.env
    if not taken or not run.place or not run.binding.caller:
        return False
    holder = syntax.in_context(script, taken[0])[1]
    return holder.type == "assignment_expression" and role_of(at.frame.at(taken[0])) == "timer"


def role_of(call: Point) -> Role:
    """What a model says of the function that is called: an effect, its teardown, or a timer."""
    if reactivity_of(call) in ("tracking", "watching"):
        return "effect"
    return next((function.role for function in _modelled(call) if function.role), "")


def takes_cleanup(effect: Point) -> bool:
    return any(function.takes_cleanup for function in _modelled(effect))


def reactivity_of(call: Point) -> Reactivity:
    return next(filter(None, map(call.machine.models.reactivity, _called(call))), "")


def _modelled(call: Point) -> Iterator[Function]:
    return filter(None, map(call.machine.models.function, _called(call)))


def _called(call: Point) -> list[Term]:
    return present(call.frame.ask(syntax.callee(call.node)))
