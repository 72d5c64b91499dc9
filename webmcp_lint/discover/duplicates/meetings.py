"""Where the ways of one name meet: in a list, in one piece of markup, or in a page's layout."""

from collections.abc import Iterator
from itertools import combinations, product

from tree_sitter import Node

from webmcp_lint.discover.duplicates.layouts import wraps
from webmcp_lint.discover.duplicates.separation import may_remove
from webmcp_lint.discover.duplicates.ways import Level, Spot
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.evaluate import Place, Point, calls_from, entered_by
from webmcp_lint.model import guesses
from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import in_try
from webmcp_lint.source.project import Project

Held = tuple[Occurrence, Spot]

# This many ways into one piece of code are compared, which keeps the work linear.
_MOST_WAYS = 8
# A framework shows these exports of a layout's file in the place of the page.
_INSTEAD_OF_PAGES = ("ErrorBoundary", "HydrateFallback", "CatchBoundary")


def meetings(project: Project, name: str, group: list[Occurrence]) -> list[Clash]:
    """One for each place to edit, the surest first."""
    by_code: dict[object, list[Held]] = {}
    for occurrence in group:
        for spot in occurrence.spots:
            by_code.setdefault((spot.span, spot.kind == "list"), []).append((occurrence, spot))
    pairs = (pair for held in by_code.values() for pair in combinations(held[:_MOST_WAYS], 2))
    found = [clash for one, other in pairs if (clash := _in_one_render(name, one, other))]
    found += _under_layouts(project, name, [held for each in by_code.values() for held in each])
    best: dict[Span, Clash] = {}
    for clash in sorted(found, key=lambda clash: not clash.certain):
        best.setdefault(clash.definition or clash.second, clash)
    return list(best.values())


def _in_one_render(name: str, first: Held, second: Held) -> Clash | None:
    (one, a), (other, b) = sorted(
        (first, second), key=lambda held: [s.order for s in held[1].links[::-1]]
    )
    is_one_tool = one.tool.span == other.tool.span
    if a.entry == b.entry or (a.frame and b.frame and not a.frame.env.may_be(b.frame.env)):
        return None
    if a.is_once and b.is_once and is_one_tool:
        return None
    # Two conditions may exclude each other, and one that both ways have may pick either.
    ours, theirs = ({doubt.key for doubt in spot.doubts} for spot in (a, b))
    is_nested = ours <= theirs or theirs <= ours
    if (
        _may_pick_either(a, b)
        or max(a.level, b.level) > Level.OWN
        or any(map(_may_give_way, (first, second)))
    ):
        return None
    is_sure, spans = not (a.doubts or b.doubts), (one.tool.span_of_name, other.tool.span_of_name)
    if a.kind == "list" and is_one_tool:
        is_plain = a.links == b.links and max(a.level, b.level) <= Level.SHARED
        return Clash(name, a.span, spans[1], is_sure, "list", spans[1]) if is_plain else None
    if not (is_nested and a.is_mounted and b.is_mounted and len(a.links) + len(b.links) > 2):
        return None
    if not is_one_tool:
        return Clash(name, *spans, is_sure, "render")
    return Clash(name, *_parting(a, b), is_sure, "render", spans[0]) if a.links != b.links else None


def _may_pick_either(one: Spot, other: Spot) -> bool:
    theirs = {doubt.key for doubt in other.doubts}
    return any(doubt.level > Level.SHARED and doubt.key in theirs for doubt in one.doubts)


def _may_give_way(held: Held) -> bool:
    """The code first removes a tool, or calls a check that throws, as it may for another copy."""
    at, spot = held[0].at, held[1]
    if at is None:
        return False
    for script, call in spot.calls:
        function = at.machine.at(Place(script, syntax.function_around(script, call)))
        if may_remove(function, end=call.start_byte) or (
            in_try(script, call) and _checks_before(function, call)
        ):
            return True
    return False


def _checks_before(function: Point, call: Node) -> bool:
    with function.machine.nearby():
        earlier = (
            r.at for r in calls_from(function, 0, False) if r.at.node.end_byte < call.start_byte
        )
        entered = filter(None, map(entered_by, earlier))
        return any(syntax.own_statements(*inner.place, "throw") for inner in entered)


def _parting(one: Spot, other: Spot) -> tuple[Span, Span]:
    """The innermost tags or calls by which two ways from one registration differ."""
    pairs = zip(one.links, other.links, strict=False)
    a, b = next((pair for pair in pairs if pair[0] != pair[1]), (one.links[-1], other.links[-1]))
    return a.first_line(), b.first_line()


def _under_layouts(project: Project, name: str, everything: list[Held]) -> Iterator[Clash]:
    tops = [held for held in everything if held[1].kind == "top" and held[1].level < Level.PICKS]
    if len({spot.span.file for _, spot in tops}) < 2:
        return
    layouts = [held for held in tops if _is_on_every_page(*held)]
    for (one, layout), (other, page) in product(layouts[: _MOST_WAYS**2], tops):
        if not wraps(project, layout.span.file.path, page.span.file.path) or _may_give_way(
            (other, page)
        ):
            continue
        spans = one.tool.span_of_name, other.tool.span_of_name
        if one.tool.span != other.tool.span:
            yield Clash(name, *spans, False, "layout")
        elif not (layout.is_once or _may_pick_either(layout, page)):
            yield Clash(name, *_parting(layout, page), False, "layout", spans[0])


def _is_on_every_page(occurrence: Occurrence, top: Spot) -> bool:
    """No test that may be of the address, or of what a page passes, stands between the two."""
    if top.frame and top.span.file is top.frame.script.file:
        script = top.frame.script
        node = script.root.descendant_for_byte_range(top.span.start, top.span.end)
        if node and syntax.function_name(script, node) in _INSTEAD_OF_PAGES:
            return False
    beside = (s for s in occurrence.spots if top.span.contains(s.span) and _holds_page(s))
    return any(
        all(doubt.within(top.span).level <= Level.OWN for doubt in spot.doubts)
        for spot in (top, *beside)
    )


def _holds_page(spot: Spot) -> bool:
    script = spot.frame.script if spot.frame and spot.kind == "element" else None
    words = (
        token for word in ("children", "Outlet") for token in (script.words(word) if script else ())
    )
    return any(spot.span.start <= token.start_byte < spot.span.end for token in words)


def on_other_routes(project: Project, first: Occurrence, second: Occurrence) -> bool:
    """Each is rendered only by pages, and by none that shows the other."""
    one, other = ({s.span.file.path for s in o.spots if s.kind == "top"} for o in (first, second))
    root = project.packages.root_of_file(first.origin)
    return (
        bool(one and other and not one & other)
        and all(guesses.ROUTE_FILE.search(path.removeprefix(root)) for path in one | other)
        and not any(wraps(project, a, b) or wraps(project, b, a) for a, b in product(one, other))
    )
