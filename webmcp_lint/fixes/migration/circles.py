"""Which registrations a removal by name can reach. The others need no signal."""

from collections.abc import Sequence

from webmcp_lint.evaluate import Machine, terms
from webmcp_lint.fixes.migration.sites import Site, values_of
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, Problem


def circles_of(machine: Machine, package: Package, sites: Sequence[Site]) -> list[list[Site]]:
    """Sets of sites that share neither a name nor a script, so each has controllers of its own."""
    if any(site.kind in ("provide", "clear") for site in sites):
        return [[*sites]]
    registered: dict[Span, set[str | None]] = {}
    for tool in package.tools:
        for registration in tool.registrations:
            registered.setdefault(registration.span, set()).add(tool.name)
    problems = [fact.span for fact in package.facts if isinstance(fact, Problem)]
    names = {site: _names(machine, site, registered, problems) for site in sites}

    def meet(first: Site, second: Site) -> bool:
        ours, theirs = names[first], names[second]
        may_match = ours is None or theirs is None or not ours.isdisjoint(theirs)
        return first.kind != second.kind and may_match

    circles: list[list[Site]] = []
    for site in sites:
        if site.kind == "remove" or any(meet(site, other) for other in sites):
            near = [c for c in circles if any(o.script is site.script or meet(site, o) for o in c)]
            circles = [circle for circle in circles if circle not in near]
            circles.append([*(other for circle in near for other in circle), site])
    return circles


def _names(
    machine: Machine, site: Site, registered: dict[Span, set[str | None]], problems: list[Span]
) -> set[str] | None:
    """Those of every run. None if any is unknown."""
    if site.kind == "register":
        span = site.script.span(site.member)
        if any(map(span.contains, problems)):
            return None
        found = registered.get(span, set())
    else:
        values = values_of(machine, site.script, site.subject or site.call)
        found = {terms.string_of(term) for term in values}
    return {name for name in found if name is not None} if found and None not in found else None
