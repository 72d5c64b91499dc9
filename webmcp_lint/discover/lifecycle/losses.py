"""Aborts after which nothing registers the tools again."""

from collections.abc import Iterator

from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.lifecycle.conditions import other_guards
from webmcp_lint.discover.lifecycle.latches import is_ref, latch_on, ref_writes
from webmcp_lint.discover.lifecycle.listeners import Listener, listeners_for
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.discover.lifecycle.signals import aborts_from, controllers_of
from webmcp_lint.discover.lifecycle.teardown import NAVIGATIONS, hooks_beside, name_of
from webmcp_lint.evaluate import (
    Controller,
    Func,
    Point,
    called_from_outside,
    calls_from,
    terms,
)
from webmcp_lint.model.lifecycle import Loss
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, requirements
from webmcp_lint.source.scopes import assignments, lookup

# The page may be kept in the back/forward cache after these, and `pageshow` brings it back.
_LEAVES = ("pagehide", "beforeunload")
_SWAPS = ("astro:before-preparation", "astro:before-swap", "astro:after-swap")


def losses(call: ApiCall, routes: list[Route]) -> Iterator[Loss]:
    for route in routes:
        controllers = controllers_of(call, route) or []
        if len(controllers) == 1:
            with controllers[0].made.machine.nearby():
                yield from _on_leaving(controllers[0], route, routes)
                yield from _in_cleanup(controllers[0], route)


def _on_leaving(controller: Controller, route: Route, routes: list[Route]) -> Iterator[Loss]:
    registration = route.steps[-1].at.span.first_line()
    paths = {controller.span.file.path, *(step.at.span.file.path for step in route.steps)}
    for event in (*_LEAVES, *_SWAPS):
        for listener in listeners_for(controller.made.machine, event, paths):
            abort = _sure_abort(_code_of(listener), controller, route)
            if abort is None:
                continue
            if any(_runs_again(other, event) for other in routes):
                if _runs_again(route, event) and _is_made_once(controller):
                    yield Loss("spent", controller.span, event, registration, abort.span)
            elif event in _LEAVES and not _may_restore(listener, route):
                yield Loss("cached", listener.span, event, registration, abort.span)
            elif event in _SWAPS and _runs_once_a_visit(routes):
                yield Loss("swapped", listener.span, event, registration, abort.span)


def _runs_again(route: Route, event: str) -> bool:
    """It may, once the page is back or the next one is shown."""
    listener = route.listener
    if listener is None or listener.event not in NAVIGATIONS:
        return listener is not None
    return event in _SWAPS and not listener.is_once


def _runs_once_a_visit(routes: list[Route]) -> bool:
    """Given that no listener runs them again."""
    return all((r.is_on_load or r.listener) and not _is_rerun(r.steps[0].at) for r in routes)


def _code_of(listener: Listener) -> list[Point]:
    at = listener.function
    functions = (term for term in terms.options(at.frame.ask(at.node)) if isinstance(term, Func))
    return [
        called_from_outside(found, "an event supplies it").at(found.node) for found in functions
    ]


def _sure_abort(code: list[Point], controller: Controller, route: Route) -> Point | None:
    """One under no condition but the registration's own, or that there is something to abort."""
    shared = {guard for step in route.steps for guard in guards(*step.place)}
    for chain in (chain for part in code for chain in aborts_from(part, controller)):
        if _precedes_the_registration(chain[0], route) and not _is_made_once(controller):
            continue  # it ends the controller of an earlier run
        tests = ((at, guard) for at in chain for guard in other_guards(at) if guard not in shared)
        if all(_tests_the_receiver(at, guard) for at, guard in tests):
            return chain[-1]
    return None


def _precedes_the_registration(call: Point, route: Route) -> bool:
    first = route.steps[0]
    is_beside = syntax.function_around(*call.place) == first.function
    return is_beside and call.node.end_byte <= first.at.node.start_byte


def _tests_the_receiver(call: Point, guard: Guard) -> bool:
    if guard.kind != "test" or call.node.type != "call_expression":
        return False
    nodes = [syntax.callee(call.node), *(node for node, _ in requirements(call.script, guard))]
    return len({call.script.text(syntax.chain_start(node)) for node in nodes}) == 1


def _may_restore(leaving: Listener, route: Route) -> bool:
    """A `pageshow` listener may lead to it unseen, make its effect run again, or reload."""
    machine, effect = leaving.function.machine, route.effect
    component = effect and syntax.function_around(*effect.place)
    paths = machine.project.mentioning("pageshow") + machine.project.mentioning("onpageshow")
    root_of = machine.project.packages.root_of_file
    near = {path for path in paths if root_of(path) == root_of(leaving.span.file.path)}
    for listener in listeners_for(machine, "pageshow", near):
        at = listener.function
        if not (effect or route.is_on_load or route.listener):
            return True
        if effect and component and at.script is effect.script and syntax.holds(component, at.node):
            return True
        calls = (found.at for code in _code_of(listener) for found in calls_from(code, 2))
        if any(syntax.callee_name(*call.place) == "reload" for call in calls):
            return True
    return False


def _is_rerun(at: Point) -> bool:
    document = at.machine.project.document(at.span.file.path)
    tags = document.markup.tags if document and document.markup else []
    return any(
        tag.text("data-astro-rerun") is not None and tag.content and tag.content.contains(at.span)
        for tag in tags
    )


def _is_made_once(controller: Controller) -> bool:
    """It is the module's, or a ref's, and nothing replaces it."""
    script, made = controller.made.place
    value, _ = syntax.call_taking(script, made) or (made, 0)
    holder = syntax.in_context(script, value)[1]
    name = syntax.field(holder, "name") if holder.type == "variable_declarator" else None
    variable = lookup(script, name) if name else None
    if variable is None or assignments(variable):
        return False
    if value == made:
        return variable.is_top_level and not script.is_instance
    return is_ref(controller.made.frame, variable) and not ref_writes(variable)


def _returned_abort(at: Point, controller: Controller) -> Point | None:
    """A `return controller.abort()` that is reached whenever the point is."""
    script = at.script
    for result in map(syntax.unwrap, syntax.returned(script, syntax.function_around(*at.place))):
        is_later = result.start_byte > at.node.start_byte
        if is_later and {*guards(script, result)} <= {*guards(*at.place)}:
            if any(c[-1].node == result for c in aborts_from(at.frame.at(result), controller)):
                return at.frame.at(result)
    return None


def _in_cleanup(controller: Controller, route: Route) -> Iterator[Loss]:
    effect, first = route.effect, route.steps[0]
    if effect is None:
        return
    hook, registration = name_of(effect).text, route.steps[-1].at.span.first_line()
    if early := _returned_abort(first.at, controller):
        yield Loss("at-once", early.span, hook, registration, early.span)
        return
    latch = latch_on(route)
    if not latch and not _is_made_once(controller):
        return
    if abort := _sure_abort(list(hooks_beside(effect)), controller, route):
        if latch:
            yield Loss("latched", latch.span, latch.span.text, registration, abort.span)
        else:
            yield Loss("spent", controller.span, hook, registration, abort.span)
