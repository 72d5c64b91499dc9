"""What removes a tool: an aborted signal or an old method, and whether an effect has either."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.lifecycle import signals
from webmcp_lint.discover.lifecycle.conditions import other_guards, remembers_a_run
from webmcp_lint.discover.lifecycle.listeners import is_ended
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.evaluate import LimitError, Outside, Point, calls_from, role_of, terms
from webmcp_lint.model import guesses, limits
from webmcp_lint.model.lifecycle import Effect
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import TEARDOWN_METHODS
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

UNREGISTERS = (*TEARDOWN_METHODS, "unregister")
# Events that come on each navigation within one document, whose tools stay.
NAVIGATIONS = (
    *("popstate", "hashchange", "astro:page-load", "astro:after-swap"),
    *("turbo:load", "turbolinks:load", "livewire:navigated"),
)
_DEEPEST = 3


def effect_on(call: ApiCall, route: Route) -> Effect | None:
    """What may run the registration again, and whether the tools are removed before that."""
    listener = route.listener if _runs_on_each_navigation(route) else None
    if listener:
        name, span = listener.event, listener.span
        hooks = iter([listener.function.frame.at(listener.function.script.root)])
    elif route.effect:
        span = name_of(route.effect)
        name, hooks = span.text, hooks_beside(route.effect)
    else:
        return None
    if _runs_once(route):
        return None
    controllers = signals.controllers_of(call, route)
    tries = [signals.dead_aborts(controller, route) for controller in controllers or ()]
    # A signal on the tool is a fault of its own, and moving it mends this one.
    aborts = controllers is None or None in tries or signals.has_signal_on_tool(call, route)
    return Effect(
        name,
        span,
        call.place.span.first_line(),
        aborts,
        not aborts and any(map(_may_unregister, hooks)),
        call.method,
        listener is not None,
        next((dead for found in tries for dead in found or ()), None),
    )


def _runs_on_each_navigation(route: Route) -> bool:
    listener = route.listener
    return bool(listener and listener.event in NAVIGATIONS and not is_ended(listener))


def name_of(effect: Point) -> Span:
    script, node = effect.place
    if node.type not in syntax.FUNCTIONS:
        return script.span(syntax.callee(node))
    member = node if node.type == "method_definition" else script.parent(node) or node
    return script.span(syntax.key_of(member))


def _runs_once(route: Route) -> bool:
    return any(
        guard.kind in ("test", "other")
        and guard.node.type not in syntax.LOOPS
        and not guard.node.type.endswith("_statement")
        and remembers_a_run(step.at.frame.at(guard.node))
        for step in route.steps
        for guard in other_guards(step.at)
    )


def hooks_beside(effect: Point) -> Iterator[Point]:
    """The effect, and the other hooks of its component, in any of which the cleanup may be."""
    yield effect
    script, frame = effect.script, effect.frame
    holder = syntax.enclosing(*effect.place, {*syntax.FUNCTIONS, "class_body", "object"})
    component = frame.at(holder or script.root)
    key = "hooks", component.node.id
    hooks: list[Point] = frame.machine.once(frame.env.memo, key, lambda: _hooks_in(component), [])
    yield from (hook for hook in hooks if hook.node != effect.node)


def _hooks_in(component: Point) -> list[Point]:
    return list(filter(_is_hook, map(component.frame.at, syntax.descendants(component.node))))


def _is_hook(at: Point) -> bool:
    script, node = at.place
    if node.type in syntax.FUNCTIONS:
        return syntax.method_name(script, node) in at.machine.models.unmount_methods
    if node.type != "call_expression" or not syntax.arguments(node):
        return False
    callee = syntax.callee(node)
    is_angulars = syntax.member_name(script, callee) == "onDestroy"
    return is_angulars or (callee.type == "identifier" and role_of(at) in ("effect", "teardown"))


def _may_unregister(hook: Point) -> bool:
    machine, memo, key = hook.machine, hook.frame.env.memo, ("unregisters", hook.node.id)

    def find() -> bool:
        return any(is_unregistering(reached.at) for reached in calls_from(hook, _DEEPEST))

    if key not in memo:
        try:
            with machine.nearby():
                memo[key] = machine.on_budget(limits.STEPS_PER_WALK, find)
        except LimitError:
            return True
    return bool(memo[key])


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
