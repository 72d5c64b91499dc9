"""What one registration site receives, for each of its callers and items."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.discover.api_calls import given_to
from webmcp_lint.discover.registrations.sites import Site
from webmcp_lint.evaluate import (
    Arr,
    Binding,
    Entry,
    Func,
    Lazy,
    Likelihood,
    LimitError,
    Machine,
    Obj,
    Point,
    Term,
    given_by,
    likelihood,
    runs_of,
    terms,
)
from webmcp_lint.model import limits
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.standard import PROVIDE, REGISTER
from webmcp_lint.model.surface import CallShape
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax


class Received(NamedTuple):
    """One value that one run of a site is given in the place of a tool."""

    at: Point
    term: Term
    given: Binding = Binding()
    likelihood: Likelihood = "exact"
    # Its position in a list of tools, and whether it is there whenever the site runs.
    position: int = 0
    is_always: bool = True

    @property
    def options(self) -> Lazy | None:
        return next(iter((self.given.values or ())[1:]), None)


def received_at(machine: Machine, site: Site) -> list[Received]:
    call = site.place.node
    values = syntax.arguments(call) if call.type in syntax.CALLS else [call]
    if site.call and site.call.how == "each":
        values = [syntax.callee(call)]
    found: list[Received] = []

    def search() -> None:
        frames = runs_of(machine, site.place, values)
        machine.file_budget.allow_for_tools(len(frames))
        for frame in frames:
            at = frame.at(call)
            if how_likely := likelihood(at):
                found.extend(_in_run(at, site, how_likely))

    try:
        machine.on_budget(limits.STEPS_PER_CALL, search)
    except LimitError as error:
        return [Received(machine.at(site.place), error.unknown)]
    return found


def _in_run(at: Point, site: Site, how_likely: Likelihood) -> Iterator[Received]:
    library, is_each = site.library, site.call and site.call.how == "each"
    if site.call and site.call.how == "handed-on":
        yield Received(at, Unknown("its method is handed to code that cannot be followed", at.span))
        return
    given = Binding() if is_each else given_to(at, site.method) if site.method else given_by(at)
    term = None if given is None else _argument(at, site, given)
    if given is None or term is None:
        return
    is_list = is_each or site.method == PROVIDE or (library and library.shape == "list")
    listed = at.items(term) if is_list else Arr([term], term.span)
    at.machine.file_budget.allow_for_tools(len(listed.items) if is_list else 0)
    for position, item in enumerate(listed.items):
        is_doubtful = isinstance(item, terms.Possible) and how_likely == "exact"
        for option in terms.options(item):
            if terms.truth(option) is not False or item is option is term:
                yield Received(
                    at,
                    option,
                    given,
                    "possible" if is_doubtful else how_likely,
                    position,
                    item is option,
                )


def _argument(at: Point, site: Site, given: Binding) -> Term | None:
    """The tool, or the list of tools. None if the call is given none."""
    library, span = site.library, at.span
    if site.call and site.call.how == "each":
        return at.frame.value(syntax.member_object(syntax.callee(at.node)))
    if library and library.shape in ("positional", "sdk"):
        return _from_positions(at, given, library)
    position = library.argument if library else 0
    term = given.argument(
        max(len(given.values or ()) - 1, 0) if position is None else position, span
    )
    if library and library.key:
        is_other_argument = library.export == "form" and not isinstance(term, Obj)
        term = at.member(term, library.key)
        if is_other_argument or terms.is_undefined(term):
            return None
    if site.method == PROVIDE:
        return terms.mapped(term, lambda option: _provided(at, option))
    return unwrapped(at, term) if library else term


def _provided(at: Point, argument: Term) -> Term:
    """Sites also pass a bare list, or a table of tools, which is as plainly meant."""
    tools = argument if isinstance(argument, Arr) else at.member(argument, "tools")
    table = at.contents(tools) if isinstance(tools, Obj) else None
    if isinstance(table, Obj) and not table.rest:
        return Arr(list(map(table.get, table.keys())), table.span)
    return tools


def unwrapped(at: Point, term: Term) -> Term:
    """Libraries for Vue and Svelte take a ref or a getter in the place of a value."""

    def inner(option: Term) -> Term:
        if isinstance(option, Obj) and option.kind == "ref":
            return at.member(option, "value")
        return at.machine.call(at, option, Binding()) if isinstance(option, Func) else option

    return terms.mapped(term, inner)


def _entries(given: Binding) -> list[Entry]:
    return [Entry(lazy.span, lazy, lazy.span) for lazy in given.values or ()]


def _from_positions(at: Point, given: Binding, library: Library) -> Term:
    if len(_entries(given)) < 3:
        reason = "its arguments are not in the order that the library takes"
        return given.rest or Unknown(reason, at.span)
    name, second, third, *_ = _entries(given)
    if library.shape == "positional":
        return Obj({"name": name, "description": second, "execute": third}, at.span, kind="derived")
    config = at.contents(second.lazy.get())
    is_read = isinstance(config, Obj)
    result = config.copy() if isinstance(config, Obj) else Obj({}, at.span)
    result.rest = result.rest if is_read else terms.unknown_from(config)
    result.entries |= {"name": name, "execute": third}
    return result


def bad_shape(site: Site, received: Received) -> CallShape | None:
    """How a call that is certainly the browser's fails to pass one tool."""
    call, term = site.place.node, received.term
    if site.method != REGISTER or not site.is_certain or call.has_error:
        return None
    if received.given.values == () or (site.call and site.call.is_detached):
        return None
    given = received.given.values or ()
    is_written_here = site.place.span.contains(term.span) and received.is_always
    if is_written_here and (terms.is_nullish(term) or isinstance(term, Func)):
        return "empty"
    if isinstance(term, Arr) and term.kind == "array":
        return "array"
    is_name = terms.string_of(term) is not None and received.is_always
    return "positional" if is_name or (len(given) > 2 and isinstance(term, Unknown)) else None


def intended(received: Received) -> list[Term]:
    """The definitions that a call of the wrong shape was meant to register."""
    at = received.at
    if isinstance(received.term, Arr):
        return [option for item in at.items(received.term).items for option in terms.present(item)]
    if len(_entries(received.given)) < 2:
        return []
    name, second, *_ = _entries(received.given)
    config = at.contents(second.lazy.get())
    result = config.copy() if isinstance(config, Obj) else Obj({"description": second}, name.span)
    result.entries["name"] = name
    result.rest = Unknown("the call has the wrong shape", name.span)
    return [result]
