"""Whether two registrations of one name meet on a page: certainly, possibly, or not at all."""

from collections.abc import Iterator
from itertools import combinations, product

from webmcp_lint.discover.duplicates.meetings import meetings, on_other_routes
from webmcp_lint.discover.duplicates.separation import (
    REMOVALS,
    exclusive,
    kept_apart,
    may_remove,
    on_other_pages,
    removed_between,
)
from webmcp_lint.discover.lifecycle.calls import expects_refusal
from webmcp_lint.discover.lifecycle.conditions import other_guards
from webmcp_lint.discover.lifecycle.routes import Route, Step
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.kinds import is_page
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

# Each registration is compared with this many before it, which keeps the work linear.
_NEIGHBOURS = 8
_TAKE_ELEMENTS = ("remove", "removeAttribute", "removeChild", "replaceChildren", "replaceWith")


def clashes(project: Project, occurrences: list[Occurrence], swaps_sets: bool) -> Iterator[Clash]:
    """`swaps_sets` says that the package clears its tools somewhere, to offer another set."""
    by_name: dict[str, list[Occurrence]] = {}
    for occurrence in occurrences:
        is_fallback = any(r.is_fallback for r in occurrence.tool.registrations)
        # Only `probe` knows a tool's pages this early, and the browser took what it lists.
        is_left_out = is_fallback or occurrence.tool.kind == "inferred" or occurrence.tool.pages
        if occurrence.tool.name and not is_left_out:
            by_name.setdefault(occurrence.tool.name, []).append(occurrence)
    for name, group in by_name.items():
        group.sort(key=lambda occurrence: occurrence.tool.span.order)
        found: list[Clash] = []
        for index, second in enumerate(group):
            earlier = group[max(index - _NEIGHBOURS, 0) : index]
            earlier = [first for first in earlier if not on_other_pages(project, first, second)]
            certain = (
                c for first in [*earlier, second] if (c := _certain(project, name, first, second))
            )
            possible = (
                Clash(name, first.tool.span_of_name, second.tool.span_of_name, False)
                for first in earlier
                if not swaps_sets
                and not kept_apart(project, first, second)
                and not on_other_routes(project, first, second)
            )
            found += filter(None, [next(certain, None) or next(possible, None)])
        yield from found
        yield from (c for c in meetings(project, name, group) if _is_new(c, found, swaps_sets))


def _is_new(clash: Clash, found: list[Clash], swaps_sets: bool) -> bool:
    """Two definitions that are known to clash get no second finding for where they are rendered."""
    if clash.cause == "list":
        return True
    places = {clash.first, clash.second}
    is_known = any(
        known.second in places or (known.certain and known.second == clash.definition)
        for known in found
    )
    return not is_known and not swaps_sets


def _certain(project: Project, name: str, first: Occurrence, second: Occurrence) -> Clash | None:
    spans = first.tool.span_of_name, second.tool.span_of_name
    if not (first.is_always and second.is_always):
        return None
    if not first.at or not second.at:
        return (
            Clash(name, *spans, True)
            if first is not second and _with_form(project, first, second)
            else None
        )
    if first is second and first.tool.kind != "script":
        return None
    if first.renderings and second.renderings and first.renderings[-1] != second.renderings[-1]:
        return None
    pairs = (
        combinations(first.routes, 2) if first is second else product(first.routes, second.routes)
    )
    for one, other in pairs:
        if places := _meet(project, first, second, one, other):
            return Clash(name, *(spans if spans[0] != spans[1] else places), True)
    return None


def _with_form(project: Project, first: Occurrence, second: Occurrence) -> bool:
    form, other = (second, first) if first.at else (first, second)
    page = form.tool.span.file
    if not other.at:
        return form.branch is not None and form.branch == other.branch
    # A script can only count on a form that the page always has, and that nothing takes away.
    if form.branch != (page.path, 0, None) or not is_page(page.path) or other.replaces_all:
        return False
    return any(
        route.is_on_load
        and _is_loaded_by(project, route.steps[0].place.script.file.path, page.path)
        and not any(_reads_any(step, _TAKE_ELEMENTS) for step in route.steps)
        and _is_unconditional(route.steps)
        for route in other.routes
    )


def _meet(
    project: Project, first: Occurrence, second: Occurrence, one: Route, other: Route
) -> tuple[Span, Span] | None:
    """Where two routes part, if the second is sure to run when the first does."""
    shared = 0
    for a, b in zip(one.steps, other.steps, strict=False):
        if (a.place, a.items) != (b.place, b.items):
            break
        shared += 1
    if shared == min(len(one.steps), len(other.steps)):
        last = one.steps[-1].place.span.first_line()
        return (
            (last, last)
            if len(one.steps) == len(other.steps) and first.position != second.position
            else None
        )
    a, b = one.steps[shared], other.steps[shared]
    inner = (*one.steps[shared + 1 :], *other.steps[shared + 1 :])
    if first.replaces_all or second.replaces_all or not (a.exact and b.exact):
        return None
    if not _is_unconditional(inner) or any(may_remove(s.at.frame.at(s.function)) for s in inner):
        return None
    if first.has_switch or second.has_switch:
        return None
    if a.place == b.place:
        loop = next((g.node for g in reversed(guards(*a.place)) if g.kind == "loop"), a.place.node)
        inside = [g for g in other_guards(a.at) if syntax.holds(loop, g.node)]
        together = not inside and not may_remove(a.at.frame.at(loop))
    elif a.function == b.function:
        together = (
            other_guards(a.at) == other_guards(b.at)
            and not exclusive(a.place, b.place)
            and (bool(inner) or not expects_refusal(b.place))
            and not removed_between(a.at, b.at)
        )
    else:
        together = (
            one.is_on_load
            and other.is_on_load
            and _is_unconditional((a, b))
            and not any(_reads_any(step, REMOVALS) for step in (a, b))
            and _load_together(project, a.place.script, b.place.script)
        )
    places = sorted((s.place.span.first_line() for s in (a, b)), key=lambda span: span.order)
    return (places[0], places[1]) if together else None


def _reads_any(step: Step, keys: tuple[str, ...]) -> bool:
    return any(any(syntax.members_named(step.at.script, key)) for key in keys)


def _is_unconditional(steps: tuple[Step, ...]) -> bool:
    return all(step.exact and not other_guards(step.at) for step in steps)


def _load_together(project: Project, one: Script, other: Script) -> bool:
    if one.file is other.file:
        is_one_page = one.siblings is other.siblings
        return (
            is_one_page and not one.placeholders and not _may_choose_scripts(project, one.file.path)
        )
    return bool(_loaders(project, one.file.path) & _loaders(project, other.file.path))


def _is_loaded_by(project: Project, path: str, page: str) -> bool:
    return page in _loaders(project, path)


def _loaders(project: Project, path: str) -> set[str]:
    """The file, and every page or module that always loads it."""
    found = [path]
    for current in found:
        if len(found) > 50:
            break
        pages = [p for p in project.pages.loading(current) if _always_loads(project, p, current)]
        modules = [m for m in project.importers(current) if current in project.static_imports(m)]
        found += [other for other in dict.fromkeys([*pages, *modules]) if other not in found]
    return set(found)


def _always_loads(project: Project, page: str, path: str) -> bool:
    return not _may_choose_scripts(project, page) and path in project.pages.scripts_of(page)


def _may_choose_scripts(project: Project, path: str) -> bool:
    """A template's branches, or `nomodule`, may leave any script out."""
    document = project.document(path)
    markup = document.markup if document else None
    return markup is not None and (
        any(found.is_blank and not found.is_comment for found in markup.placeholders)
        or any(tag.text("nomodule") is not None for tag in markup.tags)
    )
