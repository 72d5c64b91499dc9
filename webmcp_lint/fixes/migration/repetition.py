"""Whether a call is made at most once. In doubt it is not, which only costs a longer fix."""

from itertools import combinations

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.listeners import added_by
from webmcp_lint.evaluate import Machine, Place, Use, uses_of
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.script import Script

_DEEPEST = 5
_RUNS_IT_ONCE = ("then", "finally", "setTimeout", "queueMicrotask", "requestIdleCallback", "ready")


def runs_once(machine: Machine, place: Place, within: Node | None = None, depth: int = 0) -> bool:
    """Once for each run of the function `within`, or else once for each load of the page."""
    script, node = place
    if depth > _DEEPEST or any(guard.kind == "loop" for guard in guards(script, node)):
        return False
    function = syntax.owner_around(script, node)
    if function == within:
        return within is not None or not script.is_instance
    if function is None or function.type not in syntax.FUNCTIONS:
        return False
    uses = uses_of(machine, Place(script, function))
    return (
        bool(uses)
        and all(_is_one_run(machine, use) for use in uses)
        and all(are_exclusive(a.place, b.place) for a, b in combinations(uses, 2))
        and all(runs_once(machine, use.place, within, depth + 1) for use in uses)
    )


def _is_one_run(machine: Machine, use: Use) -> bool:
    if use.place.node.type != "call_expression" or use.kind not in ("call", "then", "callback"):
        return False
    if listener := added_by(machine.at(use.place)):
        return listener.is_once or listener.event in ("load", "DOMContentLoaded")
    return use.kind == "call" or syntax.callee_name(*use.place) in _RUNS_IT_ONCE


def are_exclusive(first: Place, second: Place) -> bool:
    """They are on the two sides of one test."""
    if first.script is not second.script:
        return False
    ours, theirs = (_outcomes(*place) for place in (first, second))
    return any((test, not outcome) in theirs for test, outcome in ours)


def _outcomes(script: Script, node: Node) -> set[tuple[Node, bool]]:
    return {(guard.node, guard.outcome) for guard in guards(script, node) if guard.kind == "test"}
