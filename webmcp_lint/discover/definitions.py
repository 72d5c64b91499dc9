"""What one registration site receives, for each of its callers and items."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.sites import Site
from webmcp_lint.evaluate.bindings import loop_bindings
from webmcp_lint.evaluate.containers import argument, binding_for
from webmcp_lint.evaluate.lists import values_of
from webmcp_lint.evaluate.machine import Binding, Fork, Frame, LimitError, Machine
from webmcp_lint.evaluate.terms import (
    Arr,
    Choice,
    Entry,
    Func,
    Gap,
    Lazy,
    Obj,
    Prim,
    Term,
    gap_for,
    is_undefined,
    items_of,
    options,
    present,
    string_of,
    truth,
)
from webmcp_lint.model import limits
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import CallShape
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards

_LEAVES = re.compile(rb"\b(?:break|catch)\b")
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")


class Received(NamedTuple):
    """One value that a site is given in the place of a tool."""

    frame: Frame
    term: Term
    options: Lazy | None = None
    # Its position in a list of tools, and whether it is certainly there.
    position: int = 0
    exact: bool = True


def received_at(machine: Machine, site: Site) -> list[Received]:
    frame = machine.at(site.place.script)
    search = partial(machine.explore, frame, lambda bound: _receive(bound, site))
    try:
        batches = machine.on_budget(limits.STEPS_PER_CALL, search)
    except LimitError as error:
        return [Received(frame, error.gap)]
    return [received for batch in batches for received in batch]


def _receive(frame: Frame, site: Site) -> list[Received]:
    found = list(_arguments(frame, site))
    for received in found:
        if isinstance(received.term, Obj):
            frame.machine.attempt(partial(_identify, received.term))
    _fork_on_loops(frame, site.place.node)
    return [] if _is_passed_over(frame, site.place.node) else found


def _fork_on_loops(frame: Frame, call: Node) -> None:
    """A loop over a known list registers a tool once for each item, even if it reads none."""
    script = frame.script
    for loop in (guard.node for guard in guards(script, call) if guard.kind == "loop"):
        is_retry = script.matches(_LEAVES, loop)
        if loop.type.startswith("for") and not is_retry and not frame.env.find(loop):
            bindings = loop_bindings(frame, loop)[:2]
            if len(bindings) > 1 and bindings[0].exact and frame.env.is_open:
                raise Fork(loop, frame.env, lambda _: bindings)  # noqa: B023


def _identify(definition: Obj) -> Term:
    """Read the name while callers can still be forked on."""
    name = definition.get("name")
    return definition.get("description") if isinstance(name, Gap) else name


def _is_passed_over(frame: Frame, call: Node) -> bool:
    """Whether a test of the tool itself keeps this one from being registered."""
    script = frame.script
    given = [node for node in syntax.arguments(call)[:1] if node.type != "spread_element"]
    names = {
        script.text(node)
        for argument_node in given
        for node in syntax.descendants(syntax.unwrap(argument_node), syntax.FUNCTIONS)
        if node.type in syntax.NAMES
    }
    for guard in guards(script, call):
        if guard.kind == "test" and names & set(_IDENTIFIER.findall(script.text(guard.node))):
            if frame.passes([guard]) is False:
                return True
    return False


def _arguments(frame: Frame, site: Site) -> Iterator[Received]:
    span, library = site.place.span, site.library
    given = binding_for(frame, site.place.node)
    given = given._replace(values=given.values[site.skipped :])
    if library and library.shape in ("positional", "sdk"):
        yield Received(frame, _from_positions(given, library, span))
        return
    position = library.argument if library else 0
    term = argument(given, max(len(given.values) - 1, 0) if position is None else position, span)
    key = library.key if library else "tools" if site.kind == "provide" else None
    if key:
        if library and library.export == "form" and not isinstance(term, Obj):
            return
        # Sites also pass `provideContext` a bare list, which is as plainly meant.
        if library or not isinstance(term, Arr):
            term = frame.machine.member(frame, term, Prim(key, span), span)
        if is_undefined(term):
            return
    if library:
        term = unwrapped(frame, term)
    extra = given.values[1] if len(given.values) > 1 else None
    if site.kind == "provide" or (library and library.shape == "list"):
        is_table = site.kind == "provide" and isinstance(term, Obj) and not term.rest
        items, exact = items_of(values_of(term, span) if is_table else term)
    else:
        items, exact = [term], True
    for index, item in enumerate(items):
        for option in present(item) if isinstance(item, Choice) else [item]:
            if truth(option) is not False or item is term:
                certain = exact and len(options(item)) == 1
                yield Received(frame, option, extra, index, certain)


def unwrapped(frame: Frame, term: Term) -> Term:
    """Libraries for Vue and Svelte take a ref or a getter in the place of a value."""
    if isinstance(term, Obj) and term.kind == "ref":
        return term.get("value")
    if isinstance(term, Func):
        return frame.machine.call(term, Binding(), term.span)
    return term


def _from_positions(given: Binding, library: Library, span: Span) -> Term:
    if len(given.values) < 3:
        return given.rest or Gap("its arguments are not in the order that the library takes", span)
    name, second, third = (Entry(lazy.span, lazy, lazy.span) for lazy in given.values[:3])
    if library.shape == "positional":
        return Obj({"name": name, "description": second, "execute": third}, span, kind="derived")
    config = second.lazy.get()
    result = config.copy() if isinstance(config, Obj) else Obj({}, span, gap_for(config))
    result.entries |= {"name": name, "execute": third}
    return result


def bad_shape(site: Site, received: Received) -> CallShape | None:
    """How a call that is certainly the browser's fails to pass one tool."""
    call = site.place.node
    if site.kind != "register" or not site.is_certain or call.has_error:
        return None
    given = syntax.arguments(call)[site.skipped :]
    if not given or given[0].type in ("null", "undefined", *syntax.FUNCTIONS):
        return "empty"
    if isinstance(received.term, Arr) and received.term.kind == "array":
        return "array"
    is_name = string_of(received.term) is not None and received.exact
    return "positional" if is_name or (len(given) > 2 and isinstance(received.term, Gap)) else None


def intended(site: Site, received: Received) -> list[Term]:
    """The definitions that a call of the wrong shape was meant to register."""
    if isinstance(received.term, Arr):
        return [option for item in received.term.items for option in present(item)]
    given = binding_for(received.frame, site.place.node)
    if len(given.values) < 2:
        return []
    name, second = (Entry(lazy.span, lazy, lazy.span) for lazy in given.values[:2])
    config = second.lazy.get()
    result = config.copy() if isinstance(config, Obj) else Obj({"description": second}, name.span)
    result.entries["name"] = name
    result.rest = Gap("the call has the wrong shape", name.span)
    return [result]
