"""What removes a tool: an aborted signal or an old method, and whether an effect has either."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall, given_to
from webmcp_lint.discover.lifecycle.conditions import other_guards, remembers_a_run
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.evaluate import (
    Controller,
    LimitError,
    Obj,
    Outside,
    Point,
    Term,
    calls_from,
    entered_by,
    role_of,
    terms,
)
from webmcp_lint.model import guesses, limits
from webmcp_lint.model.lifecycle import Effect
from webmcp_lint.model.standard import TEARDOWN_METHODS
from webmcp_lint.model.values import Object, Special, Unknown, Value, members_of
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import bound_names, lookup, references

UNREGISTERS = (*TEARDOWN_METHODS, "unregister")
_DEEPEST = 3


def effects(call: ApiCall, routes: list[Route]) -> Iterator[Effect]:
    for route in routes:
        if route.effect is None or _runs_once(route):
            continue
        script, node = route.effect.place
        name = syntax.callee(node)
        if node.type in syntax.FUNCTIONS:
            name = syntax.key_of(
                node if node.type == "method_definition" else script.parent(node) or node
            )
        aborts = _has_signal(call, route)
        yield Effect(
            script.text(name),
            script.span(name),
            call.place.span.first_line(),
            aborts,
            not aborts and any(map(_may_unregister, _hooks_beside(route.effect))),
            call.method,
        )


def _runs_once(route: Route) -> bool:
    return any(
        guard.kind in ("test", "other")
        and guard.node.type not in syntax.LOOPS
        and not guard.node.type.endswith("_statement")
        and remembers_a_run(step.at.frame.at(guard.node))
        for step in route.steps
        for guard in other_guards(step.at)
    )


def _hooks_beside(effect: Point) -> Iterator[Point]:
    """The effect, and the other hooks of its component, in any of which the cleanup may be."""
    yield effect
    script, frame = effect.script, effect.frame
    component = syntax.enclosing(*effect.place, {*syntax.FUNCTIONS, "class_body", "object"})
    for node in syntax.descendants(component or script.root):
        if node.type in syntax.FUNCTIONS:
            if syntax.method_name(script, node) in effect.machine.models.unmount_methods:
                yield frame.at(node)
        elif node.type == "call_expression" and node != effect.node and syntax.arguments(node):
            is_angulars = syntax.member_name(script, syntax.callee(node)) == "onDestroy"
            if is_angulars or (
                syntax.callee(node).type == "identifier"
                and role_of(frame.at(node)) in ("effect", "teardown")
            ):
                yield frame.at(node)


def _may_unregister(hook: Point) -> bool:
    machine = hook.machine

    def find() -> bool:
        return any(is_unregistering(reached.at) for reached in calls_from(hook, _DEEPEST))

    try:
        with machine.nearby():
            return machine.on_budget(limits.STEPS_PER_WALK, find)
    except LimitError:
        return True


def is_unregistering(call: Point) -> bool:
    callee = syntax.callee(call.node)
    if syntax.member_name(call.script, callee) in ("call", "apply"):
        callee = syntax.member_object(callee)
    key = syntax.member_name(call.script, callee)
    if key is not None:
        return bool(guesses.UNREGISTERS.search(key))
    return any(
        (
            isinstance(term, terms.Host)
            and (term.kind == "registration" or term.detail in UNREGISTERS)
        )
        or (isinstance(term, Outside) and guesses.UNREGISTERS.search(term.name))
        or (isinstance(term, Unknown) and guesses.UNREGISTERS.search(_key_behind(call, callee)))
        for term in terms.options(call.frame.ask(callee))
    )


def _key_behind(call: Point, name: Node) -> str:
    """The key that a name is taken from, as in `const { unregister: off } = useTools()`."""
    variable = lookup(call.script, name) if name.type == "identifier" else None
    if variable is None:
        return ""
    above = variable.script.parent(variable.node) or variable.node
    key = syntax.key_of(above) if above.type == "pair_pattern" else variable.node
    return variable.script.text(key) if syntax.is_pattern_key(variable.script, key) else ""


def _has_signal(call: ApiCall, route: Route) -> bool:
    """Whether the registration, reached by this route, has a signal that something may abort."""
    at = _along(route)
    given = given_to(at, call.method)
    if given is None or given.rest:
        return True
    options = at.machine.attempt(lambda: given.argument(1, at.span))
    for option in terms.present(options):
        if not isinstance(option, Obj):
            return True
        for signal in terms.present(_signal_of(at, option)):
            controller = signal.inner if isinstance(signal, terms.Host) else None
            if not isinstance(controller, Controller) or _may_be_aborted(controller.made):
                return True
    return False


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


def _may_be_aborted(made: Point) -> bool:
    """Whether anything but its `signal` is ever taken from a controller."""
    script = made.script
    _, holder = syntax.in_context(*made.place)
    uses = [made.node]
    if holder.type == "variable_declarator":
        pattern = syntax.field(holder, "name")
        if pattern.type == "object_pattern":
            return len(list(bound_names(pattern))) > 1
        variable = lookup(script, pattern)
        is_exported = syntax.statement_around(script, holder).type == "export_statement"
        if variable is None or is_exported or (variable.is_top_level and not script.is_module):
            return True
        uses = references(variable)
    members = (syntax.member_on(script, use) for use in uses)
    return not all(member and syntax.member_name(script, member) == "signal" for member in members)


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
