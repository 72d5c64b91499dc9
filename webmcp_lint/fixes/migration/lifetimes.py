"""Where the controllers live, so that each tool goes when the old calls removed it."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Machine, Place
from webmcp_lint.fixes.migration import hooks
from webmcp_lint.fixes.migration.hooks import Hook
from webmcp_lint.fixes.migration.names import are_the_same
from webmcp_lint.fixes.migration.removals import extent_of
from webmcp_lint.fixes.migration.repetition import are_exclusive, runs_once
from webmcp_lint.fixes.migration.sites import Site
from webmcp_lint.fixes.migration.statements import statement_of
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

# latest   one controller, for the tools that the last `provideContext` gave
# shared   one controller, for all tools since the last were removed
# by-name  one controller for each tool
Store = Literal["latest", "shared", "by-name"]


class Lifetimes(NamedTuple):
    # The sites that use the controller of a hook, in its body or in its cleanup.
    hooked: dict[Site, Hook]
    # What the other sites use. With none, their tools stay as long as the page.
    store: Store | None = None


def lifetimes_of(machine: Machine, sites: Sequence[Site]) -> Lifetimes:
    """`sites` are all those that may share a page."""
    hooked = _hooked(machine, sites)
    kinds = {site.kind for site in sites}
    free = [site for site in sites if site not in hooked and not _ends_by_itself(machine, site)]
    provides = [site for site in sites if site.kind == "provide"]
    if kinds <= {"register", "remove"}:
        if all(site.kind == "register" for site in free):
            return Lifetimes(hooked)
        return Lifetimes({}, "shared" if _removes_all_at_once(machine, sites) else "by-name")
    if _is_one_choice(provides):
        owners = {hooked.get(site) for site in provides}
        if not free and len(owners) <= 1:
            if not any(hook and hooks.may_be_mounted_twice(machine, hook) for hook in owners):
                return Lifetimes(hooked)
        elif free == provides and kinds <= {"provide", "register"}:
            if all(runs_once(machine, _place(site)) for site in provides):
                return Lifetimes({})
    if "remove" in kinds:
        return Lifetimes({}, "by-name")
    has_no_room = not all(statement_of(site.script, site.call) for site in provides)
    if has_no_room or any(site.kind == "register" and not site.own_signal for site in sites):
        return Lifetimes({}, "shared")
    return Lifetimes(hooked, "latest")


def _ends_by_itself(machine: Machine, site: Site) -> bool:
    if site.kind != "provide" or not site.own_signal:
        return site.own_signal is not None
    hook = hooks.hook_around(machine, _place(site))
    return bool(hook and hook.cleanups and runs_once(machine, _place(site), hook.function))


def _place(site: Site) -> Place:
    return Place(site.script, site.call)


def _is_one_choice(sites: Sequence[Site]) -> bool:
    return all(are_exclusive(_place(a), _place(b)) for a, b in combinations(sites, 2))


def _hooked(machine: Machine, sites: Sequence[Site]) -> dict[Site, Hook]:
    adding: dict[Hook, list[Site]] = {}
    for site in sites:
        if site.kind in ("register", "provide") and not site.own_signal:
            if hook := hooks.hook_around(machine, _place(site)):
                adding.setdefault(hook, []).append(site)
    found: dict[Site, Hook] = {}
    for hook, own in adding.items():
        removing = [
            site
            for site in sites
            if site.kind in ("remove", "clear") and site.script is hook.script
            if any(syntax.holds(cleanup, site.call) for cleanup in hook.cleanups)
        ]
        if found.keys().isdisjoint(removing) and _is_closed(machine, hook, own, removing):
            found |= dict.fromkeys([*own, *removing], hook)
    return found


def _is_closed(machine: Machine, hook: Hook, adding: list[Site], removing: list[Site]) -> bool:
    """One abort in the cleanup does what the old calls did, or what they left undone."""
    provides = [site for site in adding if site.kind == "provide"]
    if any(syntax.holds(cleanup, site.call) for site in adding for cleanup in hook.cleanups):
        return False
    if provides and not (
        provides == adding
        and _is_one_choice(provides)
        and all(runs_once(machine, _place(site), hook.function) for site in provides)
    ):
        return False
    if not removing:
        skips = any(hooks.skips_later_runs(machine, hook, site.call) for site in adding)
        return bool(provides) and not skips
    for cleanup in hook.cleanups:
        inside = [site for site in removing if syntax.holds(cleanup, site.call)]
        if inside and not _is_one_step(machine, inside, cleanup):
            return False
        is_by_name = inside and all(site.kind == "remove" for site in inside)
        if is_by_name and not are_the_same(machine, inside, adding, in_one_run=True):
            return False
    return True


def _is_one_step(machine: Machine, removing: list[Site], function: Node) -> bool:
    """The calls run all or none, and can be taken out whole."""
    script = removing[0].script
    extents = [extent_of(machine, site, with_loops=True) for site in removing]
    return (
        all(syntax.function_around(script, extent) == function for extent in extents)
        and all(
            e.type.endswith("_statement") or e == syntax.field(function, "body") for e in extents
        )
        and len({tuple(guards(script, extent)) for extent in extents}) == 1
        and not any(guard.kind == "loop" for guard in guards(script, extents[0]))
        and not _orphans_an_import(script, extents)
    )


def _orphans_an_import(script: Script, extents: list[Node]) -> bool:
    names = (n for extent in extents for n in syntax.descendants(extent) if n.type == "identifier")
    variables = filter(None, {lookup(script, name) for name in names})
    return any(
        variable.kind in ("import", "parameter")
        and not any(syntax.holds(extent, variable.node) for extent in extents)
        and all(any(syntax.holds(e, use) for e in extents) for use in references(variable))
        for variable in variables
    )


def _removes_all_at_once(machine: Machine, sites: Sequence[Site]) -> bool:
    """As the `stop` of a start and stop pair does."""
    removing = [site for site in sites if site.kind == "remove"]
    adding = [site for site in sites if site.kind == "register"]
    script = removing[0].script
    function = syntax.function_around(script, extent_of(machine, removing[0], with_loops=True))
    return (
        all(site.script is script for site in removing)
        and function.type != "program"
        and _is_one_step(machine, removing, function)
        and not any(site.own_signal for site in adding)
        and are_the_same(machine, removing, adding, in_one_run=False)
    )
