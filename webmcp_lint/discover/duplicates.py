"""Whether two registrations of one name meet on a page: certainly, possibly, or not at all."""

from collections.abc import Iterator
from itertools import combinations, product

from webmcp_lint.discover.lifecycle import expects_refusal
from webmcp_lint.discover.routes import Route, Step, conditions
from webmcp_lint.discover.separation import (
    RELEASE,
    exclusive,
    kept_apart,
    on_other_pages,
    released_between,
    releases,
)
from webmcp_lint.discover.sighting import Sighting
from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Clash
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.kinds import is_page
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

# Each registration is compared with this many before it, which keeps the work linear.
_NEIGHBOURS = 8


def clashes(project: Project, sightings: list[Sighting], swaps_sets: bool) -> Iterator[Clash]:
    """`swaps_sets` says that the package clears its tools somewhere, to offer another set."""
    by_name: dict[str, list[Sighting]] = {}
    for sighting in sightings:
        is_fallback = any(r.is_fallback for r in sighting.tool.registrations)
        if sighting.tool.name and not is_fallback and sighting.tool.kind != "inferred":
            by_name.setdefault(sighting.tool.name, []).append(sighting)
    for name, group in by_name.items():
        group.sort(key=lambda sighting: sighting.tool.span.order)
        for index, second in enumerate(group):
            earlier = group[max(index - _NEIGHBOURS, 0) : index]
            earlier = [first for first in earlier if not on_other_pages(project, first, second)]
            certain = (
                c for first in [*earlier, second] if (c := _certain(project, name, first, second))
            )
            possible = (
                Clash(name, first.tool.span_of_name, second.tool.span_of_name, False)
                for first in earlier
                if not swaps_sets and not kept_apart(project, first, second)
            )
            if clash := next(certain, None) or next(possible, None):
                yield clash


def _certain(project: Project, name: str, first: Sighting, second: Sighting) -> Clash | None:
    spans = first.tool.span_of_name, second.tool.span_of_name
    if not (first.exact and second.exact):
        return None
    if not first.place or not second.place:
        return (
            Clash(name, *spans, True)
            if first is not second and _with_form(project, first, second)
            else None
        )
    if first is second and first.tool.kind != "script":
        return None
    pairs = (
        combinations(first.routes, 2) if first is second else product(first.routes, second.routes)
    )
    for one, other in pairs:
        if places := _meet(project, first, second, one, other):
            return Clash(name, *(spans if spans[0] != spans[1] else places), True)
    return None


def _with_form(project: Project, first: Sighting, second: Sighting) -> bool:
    form, other = (second, first) if first.place else (first, second)
    page = form.tool.span.file
    if not other.frame or not other.place:
        return form.branch is not None and form.branch == other.branch
    # A script can only count on a form that the page always has, and that nothing takes away.
    if form.branch != (page.path, 0, None) or not is_page(page.path) or other.replaces_all:
        return False
    frame = other.frame
    return any(
        route.is_on_load
        and _is_loaded_by(project, route.steps[0].place.script.file.path, page.path)
        and not any(s.place.script.mentions(b"remove") for s in route.steps)
        and _is_unconditional(frame, route.steps)
        for route in other.routes
    )


def _meet(
    project: Project, first: Sighting, second: Sighting, one: Route, other: Route
) -> tuple[Span, Span] | None:
    """Where two routes part, if the second is sure to run when the first does."""
    frame = first.frame
    assert frame
    shared = 0
    for a, b in zip(one.steps, other.steps, strict=False):
        if a[:2] != b[:2]:
            break
        shared += 1
    if shared == min(len(one.steps), len(other.steps)):
        last = one.steps[-1].place.span.first_line()
        return (last, last) if one == other and first.position != second.position else None
    a, b = one.steps[shared], other.steps[shared]
    inner = (*one.steps[shared + 1 :], *other.steps[shared + 1 :])
    if first.replaces_all or second.replaces_all or not (a.exact and b.exact):
        return None
    if not _is_unconditional(frame, inner) or any(
        releases(s.place.script, s.function) for s in inner
    ):
        return None
    if first.tool.library and any(
        "enabled" in s.tool.definition.span.text for s in (first, second)
    ):
        return None
    if a.place == b.place:
        loop = next((g.node for g in reversed(guards(*a.place)) if g.kind == "loop"), a.place.node)
        inside = [g for g in conditions(frame, a.place) if syntax.holds(loop, g.node)]
        together = not inside and not releases(a.place.script, loop)
    elif a.function == b.function:
        together = (
            conditions(frame, a.place) == conditions(frame, b.place)
            and not exclusive(a.place, b.place)
            and (bool(inner) or not expects_refusal(b.place))
            and not released_between(a.place, b.place)
        )
    else:
        together = (
            one.is_on_load
            and other.is_on_load
            and _is_unconditional(frame, (a, b))
            and not any(s.place.script.matches(RELEASE, s.place.script.root) for s in (a, b))
            and _load_together(project, a.place.script, b.place.script)
        )
    places = sorted((s.place.span.first_line() for s in (a, b)), key=lambda span: span.order)
    return (places[0], places[1]) if together else None


def _is_unconditional(frame: Frame, steps: tuple[Step, ...]) -> bool:
    return all(step.exact and not conditions(frame, step.place) for step in steps)


def _load_together(project: Project, one: Script, other: Script) -> bool:
    if one.file is other.file:
        return not one.placeholders and b"{%" not in one.file.data and b"<?" not in one.file.data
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
        modules = [
            m for m in project.importers(current) if _imports_statically(project, m, current)
        ]
        found += [other for other in dict.fromkeys([*pages, *modules]) if other not in found]
    return set(found)


def _always_loads(project: Project, page: str, path: str) -> bool:
    data = project.data(page)
    may_choose = any(mark in data for mark in (b"nomodule", b"{%", b"<?", b"<%", b"@if"))
    return not may_choose and path in project.pages.scripts_of(page)


def _imports_statically(project: Project, importer: str, path: str) -> bool:
    document = project.document(importer)
    return any(
        project.resolver.module(syntax.string_value(script, source) or "", importer) == path
        for script in (document.scripts if document else [])
        for statement in script.root.named_children
        if (source := statement.child_by_field_name("source"))
        and not syntax.has_token(statement, "type")
    )
