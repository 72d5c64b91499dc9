"""A registration's signal: which controller it has, and where that is aborted."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall, given_to
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.evaluate import (
    Controller,
    Obj,
    Point,
    Term,
    calls_from,
    entered_by,
    takes_cleanup,
    terms,
)
from webmcp_lint.model.lifecycle import DeadAbort
from webmcp_lint.model.values import Object, Special, Value, members_of
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_DEEPEST = 3
_HOLDS_IT = ("object", "pair", "array")


def controllers_of(call: ApiCall, route: Route) -> list[Controller] | None:
    """Those whose signal it is given on this route. None if it may be given another signal."""
    at = _along(route)
    given = given_to(at, call.method)
    if given is None or given.rest:
        return None
    found = []
    for options in terms.present(at.machine.attempt(lambda: given.argument(1, at.span))):
        if not isinstance(options, Obj):
            return None
        for signal in terms.present(_signal_of(at, options)):
            if not (isinstance(signal, terms.Host) and isinstance(signal.inner, Controller)):
                return None
            found.append(signal.inner)
    return found


def has_signal_on_tool(call: ApiCall, route: Route) -> bool:
    at = _along(route)
    given = given_to(at, call.method)
    tools = terms.present(at.machine.attempt(lambda: given.argument(0, at.span))) if given else []
    return any(isinstance(tool, Obj) and "signal" in tool.entries for tool in tools)


def _along(route: Route) -> Point:
    """The registration, with each function on the route given the arguments of its call there."""
    at = route.steps[0].at
    for step in route.steps[1:]:
        function = entered_by(at) if at.node.type == "call_expression" else None
        if function and function.node == step.function:
            at = function.frame.at(step.at.node)
        else:
            at = at.frame.around(step.at.node, step.at.script).at(step.at.node)
    return at


def _signal_of(at: Point, options: Term) -> Term:
    return at.machine.attempt(lambda: at.member(options, "signal"))


def aborts_from(code: Point, controller: Controller) -> Iterator[list[Point]]:
    """Each call that aborts it, last among the calls that lead there from the code."""
    for at, through in calls_from(code, _DEEPEST):
        if syntax.member_name(at.script, callee := syntax.callee(at.node)) == "abort":
            found = terms.options(at.frame.ask(syntax.member_object(callee)))
            if any(
                isinstance(c, Controller) and c.made.place == controller.made.place for c in found
            ):
                yield [*through, at]


def dead_aborts(controller: Controller, route: Route) -> list[DeadAbort] | None:
    """The tries to abort it that do nothing. None if anything may abort it."""
    script, made = controller.made.place
    _, holder = syntax.in_context(script, made)
    uses = [made]
    if holder.type == "variable_declarator":
        pattern = syntax.field(holder, "name")
        if pattern.type == "object_pattern":
            return [
                DeadAbort("unbound", script.span(key)) for key in script.words("abort", pattern)
            ]
        variable = lookup(script, pattern)
        is_exported = syntax.statement_around(script, holder).type == "export_statement"
        if variable is None or is_exported or (variable.is_top_level and not script.is_module):
            return None
        uses = references(variable)
    found = []
    home = syntax.function_around(script, made)
    for use in uses:
        member = syntax.member_on(script, use)
        key = member and syntax.member_name(script, member)
        if member and key == "abort" and _is_unbound(script, member):
            found.append(DeadAbort("unbound", script.span(member)))
        elif key != "signal":
            if not (_result_is_ignored(home, route) and _is_only_returned(script, use, home)):
                return None
            found.append(DeadAbort("ignored", script.span(member or use)))
    return found


def _is_unbound(script: Script, method: Node) -> bool:
    return not syntax.call_of(script, method) and not syntax.member_on(script, method)


def _is_only_returned(script: Script, use: Node, home: Node) -> bool:
    """The use, or the function that holds it, leaves `home` as its result and in no other way."""
    inner = [above for above in script.ancestors(use) if above.type in syntax.FUNCTIONS]
    inner = inner[: inner.index(home)] if home in inner else []
    value = inner[-1] if inner else use
    outer, above = syntax.in_context(script, value)
    name = value if value.type == "function_declaration" else above
    if inner and name.type in ("function_declaration", "variable_declarator"):
        variable = lookup(script, syntax.field(name, "name"))
        return bool(variable) and all(
            _is_result(script, other, home) for other in (references(variable) if variable else ())
        )
    return _is_result(script, outer, home)


def _is_result(script: Script, value: Node, function: Node) -> bool:
    outer, above = syntax.in_context(script, value)
    while above.type in _HOLDS_IT:
        outer, above = syntax.in_context(script, above)
    return outer in syntax.returned(script, function)


def _result_is_ignored(function: Node, route: Route) -> bool:
    depth = next((n for n, step in enumerate(route.steps) if step.function == function), None)
    if depth is None:
        return False
    if depth == 0:
        is_taken = route.effect and route.effect.node != function and takes_cleanup(route.effect)
        return not is_taken or syntax.has_token(function, "async")
    script, call = route.steps[depth - 1].place
    above, caller = syntax.in_context(script, call)[1], route.steps[depth - 1].function
    if caller.type != "program" and caller != function and _is_result(script, call, caller):
        return _result_is_ignored(caller, route)
    return above.type == "expression_statement" or syntax.operator(above) == "void"


def with_abort(at: Point, given: Term, options: Value) -> Value:
    """The options, with their signal marked if an earlier statement of the block has aborted it."""
    script, member = at.script, members_of(options).get("signal")
    signal = _signal_of(at, given) if member else None
    if not (
        isinstance(options, Object) and member and isinstance(signal, terms.Host) and signal.inner
    ):
        return options
    block = script.parent(syntax.statement_around(*at.place))
    for abort in syntax.members_named(script, "abort", block):
        call, name = syntax.call_of(script, abort), syntax.member_object(abort)
        statement = call and script.parent(call)
        if (
            not statement
            or script.parent(statement) != block
            or statement.type != "expression_statement"
        ):
            continue
        variable = lookup(script, name) if name.type == "identifier" else None
        if variable and variable.keyword == "const" and statement.end_byte <= at.node.start_byte:
            is_its_own = lookup(script, at.node, variable.name) == variable and variable.start
            made = signal.inner.made.node if isinstance(signal.inner, Controller) else None
            if is_its_own and variable.start and syntax.unwrap(variable.start) == made:
                aborted = member._replace(value=Special("aborted-signal", member.value.span))
                return options._replace(members={**options.members, "signal": aborted})
    return options
