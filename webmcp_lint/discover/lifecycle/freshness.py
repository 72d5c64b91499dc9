"""Whether the tools of one registration keep up with their component's state."""

from collections.abc import Iterator

from webmcp_lint.discover.lifecycle import renders
from webmcp_lint.discover.lifecycle.captures import captures
from webmcp_lint.discover.lifecycle.copies import stale_copies, stale_refs
from webmcp_lint.discover.lifecycle.routes import Route, routes_to
from webmcp_lint.evaluate import Func, Obj, Point, call_chain, reactivity_of, terms
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.lifecycle import StaleRead
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_CELLS = {"cell", "live", "keyed", "props"}
_MEMOS = {"memo", "callback"}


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
    # Following a value may parse other files, so each search needs a sign that it can succeed.
    used = _reactivity_near(at, execute)
    is_in_a_function = syntax.function_around(*execute.place).type != "program"
    routes = routes_to(at) if used or is_in_a_function else []
    if used & _CELLS and not any(map(_is_reactive, routes)):
        yield from stale_copies(execute, name)
    if "ref" in used:
        yield from stale_refs(execute, name)
    in_effects = [route for route in routes if renders.listed_effect(route)]
    in_hook = library is not None and bool(used & _MEMOS)
    if (in_effects or in_hook) and (captured := list(captures(execute))):
        yield from renders.stale_in_hook(execute, captured, name, at) if in_hook else ()
        for route in in_effects:
            yield from renders.stale_in_effect(execute, captured, name, route)


def _reactivity_near(*points: Point) -> set[str]:
    """The kinds of a framework's function that are named in the scripts on the way to these."""
    found: set[str] = set()
    for at in (link for point in points for link in call_chain(point)):
        script = at.script
        if "reactivity" not in script.cache:
            rows = (row for model in at.machine.models.all for row in model.reactivity.items())
            script.cache["reactivity"] = {kind for name, kind in rows if _names(script, name)}
        found |= script.cache["reactivity"]
    return found


def _names(script: Script, function: str) -> bool:
    """It calls or imports a function of this name."""
    for word in script.words(function.rpartition(".")[2]):
        above = script.parent(word) or word
        called = above if word.type == "property_identifier" else word
        if above.type == "import_specifier" or syntax.call_of(script, called):
            return True
    return False


def _is_reactive(route: Route) -> bool:
    """Its effect runs again when reactive values change."""
    effect = route.effect
    return bool(effect and effect.node.type == "call_expression" and reactivity_of(effect))
