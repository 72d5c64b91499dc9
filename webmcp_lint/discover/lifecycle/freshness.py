"""Whether the tools of one registration keep up with their component's state."""

from collections.abc import Iterator

from webmcp_lint.discover.lifecycle import renders
from webmcp_lint.discover.lifecycle.captures import captures
from webmcp_lint.discover.lifecycle.copies import stale_copies, stale_refs
from webmcp_lint.discover.lifecycle.routes import Route, routes_to
from webmcp_lint.evaluate import Func, Obj, Point, reactivity_of, terms
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.lifecycle import StaleRead


def stale_reads(
    at: Point, definition: Obj, name: str | None, library: Library | None
) -> Iterator[StaleRead]:
    keys = library.execute if library else ("execute",)
    given = (definition.get(key) for key in keys if key in definition.entries)
    for execute in (term for found in given for term in terms.present(found)):
        if isinstance(execute, Func):
            with at.machine.nearby():
                yield from _stale_reads(at, execute.frame.at(execute.node), name, library)


def _stale_reads(
    at: Point, execute: Point, name: str | None, library: Library | None
) -> Iterator[StaleRead]:
    copies, captured = list(stale_copies(execute, name)), list(captures(execute))
    routes = routes_to(at) if copies or captured else []
    yield from () if any(map(_is_reactive, routes)) else copies
    yield from stale_refs(execute, name)
    if captured and library:
        yield from renders.stale_in_hook(execute, captured, name, at)
    for route in routes if captured else ():
        yield from renders.stale_in_effect(execute, captured, name, route)


def _is_reactive(route: Route) -> bool:
    """Its effect runs again when reactive values change."""
    effect = route.effect
    return bool(effect and effect.node.type == "call_expression" and reactivity_of(effect))
