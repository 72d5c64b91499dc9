"""How long an `await` or a callback waits.

Promises that settle by themselves do so while the event is still being dispatched, and an answer
after them is in time. Only a wait for the network or a timer is sure to outlast the event.
"""

from enum import IntEnum

from tree_sitter import Node

from webmcp_lint.evaluate import Arr, Obj, Outside, Point, Prim, entered_by, role_of
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import assignments, lookup


class Wait(IntEnum):
    BRIEF = 0
    UNKNOWN = 1
    LONG = 2


_DEEPEST = 8
_TIMERS = {
    ("", name)
    for name in ("setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback")
}
_BRIEF = {("vue", "nextTick"), ("", "nextTick"), ("svelte", "tick")}
_ON_FIRST = ("Promise.resolve", "Promise.all", "Promise.allSettled")


def wait_for(promise: Point, depth: int = 0) -> Wait:
    frame, node = promise.frame, syntax.unwrap(promise.node)
    if depth > _DEEPEST:
        return Wait.UNKNOWN
    if node.type == "identifier" and (variable := lookup(frame.script, node)):
        is_own = syntax.function_around(frame.script, node) == syntax.function_around(
            variable.script, variable.node
        )
        # One that was made before this run may have settled long ago.
        if variable.start and is_own and not assignments(variable):
            return wait_for(frame.at(variable.start), depth + 1)
    if node.type == "array":
        items = (wait_for(frame.at(item), depth + 1) for item in syntax.parts(node))
        return max(items, default=Wait.BRIEF)
    if node.type in syntax.CALLS:
        return _of_call(frame.at(node), depth + 1)
    is_literal = node.type not in (*syntax.NAMES, *syntax.MEMBERS, "ternary_expression")
    is_plain = is_literal and isinstance(frame.ask(node), Prim | Obj | Arr)
    return Wait.BRIEF if is_plain or node.type == "template_string" else Wait.UNKNOWN


def wait_of_callbacks(call: Point) -> Wait | None:
    """Before the functions that a call is given run. None if they may run at once."""
    callee = syntax.callee(call.node)
    method = syntax.member_name(call.script, callee)
    if method in syntax.PROMISE_METHODS:
        return wait_for(call.frame.at(syntax.member_object(callee)))
    if _outside_name(call) in _TIMERS:
        return Wait.LONG
    if role_of(call) == "timer":
        return Wait.BRIEF
    return Wait.UNKNOWN if method == "addEventListener" else None


def _outside_name(call: Point) -> tuple[str, str] | None:
    function = call.frame.ask(syntax.callee(call.node))
    return (function.module, function.name) if isinstance(function, Outside) else None


def _of_call(call: Point, depth: int) -> Wait:
    frame, callee = call.frame, syntax.callee(call.node)
    given = [frame.at(argument) for argument in syntax.arguments(call.node)]
    if (method := syntax.member_name(call.script, callee)) in (
        *syntax.PROMISE_METHODS,
        "json",
        "text",
    ):
        waits = [_of_function(function, depth) for function in given]
        on_success = 0 if method == "catch" else 1
        waits[on_success:] = (min(wait, Wait.UNKNOWN) for wait in waits[on_success:])
        return max([wait_for(frame.at(syntax.member_object(callee)), depth), *waits])
    name = _outside_name(call)
    if name == ("", "fetch") or (name and name[0] == "axios"):
        return Wait.LONG
    if name in _BRIEF:
        return Wait.BRIEF
    if name and not name[0] and name[1] in _ON_FIRST:
        return wait_for(given[0], depth) if given else Wait.BRIEF
    if name == ("", "Promise") and given:
        return Wait.LONG if _settles_on_timer(given[0]) else Wait.UNKNOWN
    function = entered_by(call) if call.node.type == "call_expression" else None
    return _of_function(function, depth) if function else Wait.UNKNOWN


def _of_function(function: Point, depth: int) -> Wait:
    frame, script, node = function.frame, function.script, function.node
    if node.type not in syntax.FUNCTIONS:
        return Wait.UNKNOWN
    longest = Wait.BRIEF
    for inner in syntax.descendants(node, syntax.FUNCTIONS):
        if inner.type == "await_expression":
            wait = wait_for(frame.at(inner), depth)
            longest = max(longest, min(wait, Wait.UNKNOWN) if guards(script, inner) else wait)
    values = syntax.returned(script, node)
    results = [wait_for(frame.at(value), depth) for value in values]
    is_only_way = len(values) == 1 and not guards(script, values[0])
    result = max(results, default=Wait.BRIEF)
    return max(longest, result if is_only_way else min(result, Wait.UNKNOWN))


def _settles_on_timer(executor: Point) -> bool:
    """`(resolve) => setTimeout(resolve, 100)`, with or without a function around `resolve`."""
    if executor.node.type not in syntax.FUNCTIONS:
        return False
    body = syntax.field(executor.node, "body")
    statements = syntax.parts(body) if body.type == "statement_block" else []
    only = syntax.unwrap(syntax.parts(statements[0])[0]) if _is_one_call(statements) else body
    timer = executor.frame.at(only)
    return only.type == "call_expression" and _outside_name(timer) in _TIMERS


def _is_one_call(statements: list[Node]) -> bool:
    return [statement.type for statement in statements] == ["expression_statement"]
