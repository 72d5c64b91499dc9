"""Whether two registrations of one name meet on a page: certainly, possibly, or not at all."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

from tree_sitter import Node

from webmcp_lint.discover.lifecycle import expects_refusal
from webmcp_lint.discover.routes import Route, Step, conditions, routes_to
from webmcp_lint.evaluate.machine import Frame, Place
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Clash, Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, requirements
from webmcp_lint.source.kinds import is_page
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

# Each registration is compared with this many before it, which keeps the work linear.
_NEIGHBOURS = 8
_RELEASE = re.compile(rb"(?i)abort|unregister|clearContext|provideContext")
_RELEASING_NAME = re.compile(
    r"(?i)abort|unregister|clear|dispose|clean|stop|teardown|destroy|reset"
)
_COMPONENT_FILES = (".jsx", ".tsx", ".vue", ".svelte")
_MOUNT_POINT = re.compile(rb"""id=["']?(?:root|app)\b|type=["']?module|%\w+\.body%|\{[{%]|<[?%]""")
_ROUTE_FILE = re.compile(
    r"[\\/](?:pages|routes|views|screens)[\\/]|(?:[\\/.+-]page|Page|View|Screen|routes)\.\w+$"
)


class Sighting:
    """One tool, as it reaches one registration or stands in one form."""

    def __init__(
        self,
        tool: Tool,
        frame: Frame | None = None,
        place: Place | None = None,
        position: int = 0,
        exact: bool = True,
        replaces_all: bool = False,
        branch: object = None,
    ) -> None:
        self.tool = tool
        self.frame = frame
        self.place = place
        self.position = position
        self.exact = exact
        # `provideContext` drops every earlier tool.
        self.replaces_all = replaces_all
        # For a form in markup: equal for two forms that are always rendered together.
        self.branch = branch

    @cached_property
    def routes(self) -> list[Route]:
        return routes_to(self.frame, self.place) if self.frame and self.place else []

    @cached_property
    def origin(self) -> str:
        """The file whose code asks for the registration."""
        script, node = self.place or (None, None)
        for _ in range(10):
            if not (self.frame and script and node):
                break
            binding = self.frame.env.find(syntax.function_around(script, node))
            if not (binding and binding.caller):
                break
            script, node = binding.caller
        return (script.file if script else self.tool.span.file).path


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
            earlier = [first for first in earlier if not _on_other_pages(project, first, second)]
            certain = (
                c for first in [*earlier, second] if (c := _certain(project, name, first, second))
            )
            possible = (
                Clash(name, first.tool.span_of_name, second.tool.span_of_name, False)
                for first in earlier
                if not swaps_sets and not _kept_apart(project, first, second)
            )
            if clash := next(certain, None) or next(possible, None):
                yield clash


def _on_other_pages(project: Project, first: Sighting, second: Sighting) -> bool:
    one, other = (project.pages.loading(sighting.origin) for sighting in (first, second))
    if one and other:
        return not one & other
    # A bundler puts components only on a page that has a place for them.
    pages, loose = (one, second) if one else (other, first)
    return (
        bool(pages)
        and loose.origin.endswith(_COMPONENT_FILES)
        and all(_is_static(project.data(page)) for page in pages)
    )


def _is_static(page: bytes) -> bool:
    return b"<body" in page and not _MOUNT_POINT.search(page)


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
        _releases(s.place.script, s.function) for s in inner
    ):
        return None
    if first.tool.library and any(
        "enabled" in s.tool.definition.span.text for s in (first, second)
    ):
        return None
    if a.place == b.place:
        loop = next((g.node for g in reversed(guards(*a.place)) if g.kind == "loop"), a.place.node)
        inside = [g for g in conditions(frame, a.place) if syntax.holds(loop, g.node)]
        together = not inside and not _releases(a.place.script, loop)
    elif a.function == b.function:
        together = (
            conditions(frame, a.place) == conditions(frame, b.place)
            and not _exclusive(a.place, b.place)
            and (bool(inner) or not expects_refusal(b.place))
            and not _released_between(a.place, b.place)
        )
    else:
        together = (
            one.is_on_load
            and other.is_on_load
            and _is_unconditional(frame, (a, b))
            and not any(s.place.script.matches(_RELEASE, s.place.script.root) for s in (a, b))
            and _load_together(project, a.place.script, b.place.script)
        )
    places = sorted((s.place.span.first_line() for s in (a, b)), key=lambda span: span.order)
    return (places[0], places[1]) if together else None


def _is_unconditional(frame: Frame, steps: tuple[Step, ...]) -> bool:
    return all(step.exact and not conditions(frame, step.place) for step in steps)


def _releases(script: Script, node: Node, start: int = 0, end: int | None = None) -> bool:
    """Whether running this code may remove a tool. Functions that it only defines do not count."""
    end = node.end_byte if end is None else end
    for statement in node.named_children:
        if (
            statement.end_byte <= start
            or statement.start_byte >= end
            or statement.type in syntax.FUNCTIONS
        ):
            continue
        for call in syntax.descendants(statement, syntax.FUNCTIONS):
            if (
                call.type != "call_expression"
                or not start <= call.start_byte < call.end_byte <= end
            ):
                continue
            target = syntax.callee(call)
            variable = lookup(script, target) if target.type == "identifier" else None
            if _RELEASING_NAME.search(syntax.last_name(script, target)) or (
                variable and variable.script.matches(_RELEASE, variable.holder)
            ):
                return True
            if any(script.matches(_RELEASE, n) for n in syntax.arguments(call)) and (
                syntax.last_name(script, target) == "forEach"
            ):
                return True
    return False


def _released_between(one: Place, other: Place) -> bool:
    first, second = sorted((one.node, other.node), key=lambda node: node.start_byte)
    around = next(a for a in one.script.ancestors(first) if syntax.holds(a, second))
    return _releases(one.script, around, first.end_byte, second.start_byte)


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


def _kept_apart(project: Project, first: Sighting, second: Sighting) -> bool:
    one, other = first.tool, second.tool
    if one.span == other.span or first.replaces_all or second.replaces_all:
        return True
    places = [[step.place for route in s.routes for step in route.steps] for s in (first, second)]
    files = [
        {s.origin, *(p.script.file.path for p in at)}
        for s, at in zip((first, second), places, strict=True)
    ]
    root = project.packages.root_of_file(first.origin)
    if any(_ROUTE_FILE.search(path.removeprefix(root)) for path in files[0] ^ files[1]):
        return True
    if not first.place or not second.place:
        script = first if first.place else second
        if not script.frame:
            return one.span.file is other.span.file or first.branch is None or second.branch is None
        return any(conditions(script.frame, place) for place in (*places[0], *places[1]))
    if one.library and any("enabled" in tool.definition.span.text for tool in (one, other)):
        return True
    # A copy of a hook's tool in another component is how two views both offer it.
    if (
        one.library
        and one.span.file is not other.span.file
        and one.description == other.description
    ):
        return True
    for index, tool in enumerate((one, other)):
        places[index] += filter(None, [_place_of(project, tool.span)])
    if any(_exclusive(a, b) for a, b in product(*places)):
        return True
    return any(
        _releases(script, syntax.function_around(script, node), end=node.start_byte)
        for script, node in dict.fromkeys((*places[0], *places[1]))
    )


def _place_of(project: Project, span: Span) -> Place | None:
    document = project.document(span.file.path)
    for script in document.scripts if document else []:
        node = script.root.descendant_for_byte_range(span.start, span.end)
        if script.extent.contains(span) and node:
            return Place(script, node)
    return None


def _exclusive(one: Place, other: Place) -> bool:
    """Whether the two stand under tests that cannot both hold."""
    ours, theirs = (guards(*place, place.script.root) for place in (one, other))
    for a, b in product(ours, theirs):
        if a.node == b.node and a.outcome != b.outcome:
            return True
        if a.kind == b.kind == "case" and a.node != b.node and a.node.parent == b.node.parent:
            return True
    if any(guard.kind == "catch" for guard in {*ours} ^ {*theirs}):
        return True
    claims = [_claims(place.script, found) for place, found in ((one, ours), (other, theirs))]
    return any(claims[1].get(subject, claim) != claim for subject, claim in claims[0].items())


def _claims(script: Script, found: list[Guard]) -> dict[str, object]:
    """What the tests say of each expression: that it is true, false, or equal to a string."""
    claims: dict[str, object] = {}
    for guard in found:
        for leaf, wanted in requirements(script, guard):
            if syntax.operator(leaf) in ("===", "==") and wanted:
                sides = [script.text(syntax.field(leaf, side)) for side in ("left", "right")]
                claims[f"{sides[0]} =="] = sides[1]
            claims[script.text(leaf).replace("!=", "==")] = wanted != (
                "!=" in syntax.operator(leaf)
            )
    return claims
