"""What surrounds a registration: its promise, its fallbacks, and the effect that must undo it."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from tree_sitter import Node

from webmcp_lint.discover.routes import Route, conditions, mentions_feature_test
from webmcp_lint.discover.sites import Site
from webmcp_lint.evaluate.flow import ITERATORS
from webmcp_lint.evaluate.machine import Binding, Env, Frame, Place
from webmcp_lint.evaluate.terms import Host, Obj, present
from webmcp_lint.model.standard import PROVIDE, REGISTER
from webmcp_lint.model.surface import Call, Effect
from webmcp_lint.model.values import Object, Special, Value, members_of
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_UNREGISTERS = re.compile(rb"unregister|clearContext", re.IGNORECASE)
_CLEANS_UP = re.compile(rb"(?i)unmount|destroy|disconnected|clean|clear|dispose|deactivated")
# It is aborted here, or put where other code can reach it.
_KEEPS_CONTROLLER = re.compile(
    rb"abort|[\w\]]\s*=\s*\w*(?:[cC]ontroller|ac|ctrl)\b|\.current\s*=|(?<!const "
    rb")(?<!let )\b\w+ = new Abort"
)
_REMEMBERS = re.compile(
    r"(?i)regist|once|init|\.has\(|\.includes\(|\.current\b|done|started|loaded"
)


def call_facts(frame: Frame, site: Site, routes: list[Route]) -> Call:
    script, call = site.place
    checked = "?." in script.text(syntax.callee(call)) or any(
        in_try(*step.place)
        or any(
            mentions_feature_test(frame.machine.at(step.place.script), guard)
            for guard in guards(*step.place)
        )
        for route in routes
        for step in route.steps
    )
    span = script.span(syntax.callee(call))
    return Call(span, _is_dropped(script, call), _is_in_try(script, call), checked)


def _is_dropped(script: Script, node: Node) -> bool:
    outer, above = syntax.in_context(script, node)
    if any(a.type == "await_expression" for a in script.ancestors(node) if syntax.holds(outer, a)):
        return False
    if member := syntax.member_on(script, node):
        call, name = syntax.call_of(script, member), syntax.member_name(script, member)
        passes_on = call and (
            name == "finally" or (name == "then" and len(syntax.arguments(call)) < 2)
        )
        return bool(call and passes_on and _is_dropped(script, call))
    if above.type == "arrow_function":
        taken = syntax.call_taking(script, above)
        return bool(taken and syntax.callee_name(script, taken[0]) == "forEach")
    if syntax.operator(above) == "&&" and syntax.is_field(outer, above, "right"):
        return _is_dropped(script, above)
    return above.type == "expression_statement" or syntax.operator(above) == "void"


def _is_in_try(script: Script, node: Node) -> bool:
    while not in_try(script, node):
        taken = syntax.call_taking(script, syntax.function_around(script, node))
        if not taken or syntax.callee_name(script, taken[0]) not in ITERATORS:
            return False
        node = taken[0]
    return True


def expects_refusal(place: Place) -> bool:
    """The call has a `catch` to itself, so the page carries on if the browser refuses it."""
    script, call = place
    member = syntax.member_on(script, call)
    attempt = syntax.enclosing(script, call, ("try_statement",))
    is_alone = attempt and len(syntax.parts(syntax.field(attempt, "body"))) == 1
    is_caught = is_alone and in_try(script, call) and not _is_dropped(script, call)
    return bool(is_caught or (member and syntax.member_name(script, member) == "catch"))


def with_abort(site: Site, options: Value) -> Value:
    """The options, with their signal marked if an earlier statement of the block has aborted it."""
    script, call = site.place
    signal = members_of(options).get("signal")
    if not (isinstance(options, Object) and signal and site.place.span.contains(signal.value.span)):
        return options
    variable = lookup(script, call, signal.value.span.text.removesuffix(".signal"))
    declaration = variable and script.parent(variable.holder)
    if not (variable and declaration and syntax.has_token(declaration, "const")):
        return options
    block = script.parent(syntax.statement_around(script, call))
    for member in syntax.members_named(script, "abort", block):
        statement = syntax.statement_around(script, member)
        is_before = script.parent(statement) == block and statement.end_byte <= call.start_byte
        if is_before and script.text(statement).rstrip(";") == f"{variable.name}.abort()":
            aborted = signal._replace(value=Special("aborted-signal", signal.value.span))
            return options._replace(members={**options.members, "signal": aborted})
    return options


def is_fallback(site: Site) -> bool:
    """Whether the call is tried only after another has failed."""
    script, call = site.place

    def tries_first(node: Node | None) -> bool:
        methods = (
            m for name in (REGISTER, PROVIDE) for m in syntax.members_named(script, name, node)
        )
        return node is not None and any(m.end_byte <= call.start_byte for m in methods)

    for guard in guards(script, call, script.root):
        if guard.kind == "catch":
            is_clause = guard.node.type == "catch_clause"
            if tries_first(script.parent(guard.node) if is_clause else guard.node):
                return True
        elif guard.kind == "test":
            # A test of how many arguments the method takes, or a flag that an earlier try sets.
            test = script.text(guard.node)
            before = syntax.statement_around(script, guard.node).prev_named_sibling
            is_retry = before and before.type == "try_statement" and tries_first(before)
            if f"{REGISTER}.length" in test or (
                before and is_retry and _sets_flag(script.text(before), test)
            ):
                return True
    function = syntax.function_around(script, call)
    holder, taken = syntax.in_context(script, function)[1], syntax.call_taking(script, function)
    if taken and syntax.callee_name(script, taken[0]) == "catch":
        return tries_first(taken[0])
    return holder.type == "array" and tries_first(holder) and script.mentions(b"catch")


def _sets_flag(attempt: str, test: str) -> bool:
    flags = re.findall(r"(\w+)\s*=\s*(?:true|false)\b", attempt)
    return bool(set(flags) & set(re.findall(r"\w+", test)))


def effects(frame: Frame, site: Site, routes: list[Route]) -> Iterator[Effect]:
    for route in routes:
        if route.effect is None or _runs_once(frame, route):
            continue
        script, node = route.effect
        is_method = node.type in syntax.FUNCTIONS
        name = syntax.key_of(node) if is_method else syntax.callee(node)
        yield Effect(
            script.text(name),
            script.span(name),
            site.place.span.first_line(),
            _has_signal(frame, site, route, route.effect),
            _may_unregister(route, route.effect),
            PROVIDE if site.kind == "provide" else REGISTER,
        )


def _may_unregister(route: Route, effect: Place) -> bool:
    script, node = effect
    # React's cleanup is inside the effect. Other frameworks have a hook of their own for it.
    is_react = node.type in syntax.CALLS and syntax.callee_name(script, node).startswith("use")
    reach = node if is_react else script.root
    if script.matches(_UNREGISTERS, reach):
        return True
    scripts = {script, *(step.place.script for step in route.steps)}
    cleans_up = _calls_cleanup(effect) or script.matches(_CLEANS_UP, reach)
    return cleans_up and any(s.matches(_UNREGISTERS, s.root) for s in scripts)


def _calls_cleanup(effect: Place) -> bool:
    script, node = effect
    callback = next(iter(syntax.arguments(node)), node)
    return syntax.unwrap(callback).type not in syntax.FUNCTIONS or bool(
        syntax.returned(script, syntax.unwrap(callback))
    )


def _runs_once(frame: Frame, route: Route) -> bool:
    return any(
        _REMEMBERS.search(step.place.script.text(guard.node))
        or _is_flag(step.place.script, guard.node)
        for step in route.steps
        for guard in conditions(frame, step.place)
        if guard.kind == "test"
    )


def _is_flag(script: Script, test: Node) -> bool:
    name = re.escape(script.text(test).strip("()! ")[:100])
    return bool(re.search(rf"{name}\s*=\s*true".encode(), script.data))


def _has_signal(frame: Frame, site: Site, route: Route, effect: Place) -> bool:
    """Whether the registration, reached by this route, has a signal that something may abort."""
    env = frame.env
    for outer, inner in pairwise(route.steps):
        is_callback = syntax.call_taking(inner.place.script, inner.function)
        if not is_callback and syntax.callee_name(*outer.place) not in ITERATORS:
            env = Env(inner.function, Binding(caller=outer.place), env, is_world=True)
    given = syntax.arguments(site.place.node)[site.skipped + 1 :]
    for term in present(frame.within(env).attempt(given[0])) if given else []:
        if not isinstance(term, Obj):
            return True
        for signal in present(frame.machine.attempt(partial(term.get, "signal"))):
            controller = signal.inner if isinstance(signal, Host) else None
            if controller is None:
                return True
            if not effect.span.contains(controller.span) or effect.node.type not in syntax.CALLS:
                return b"abort" in controller.span.file.data + effect.script.data
            if effect.script.matches(_KEEPS_CONTROLLER, effect.node):
                return True
    return False
