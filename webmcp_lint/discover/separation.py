"""What keeps two registrations apart: other pages, exclusive branches, or a teardown between."""

import re
from itertools import product

from tree_sitter import Node

from webmcp_lint.discover.routes import conditions
from webmcp_lint.discover.sighting import Sighting
from webmcp_lint.evaluate.machine import Place
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, requirements
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

RELEASE = re.compile(rb"(?i)abort|unregister|clearContext|provideContext")
_RELEASING_NAME = re.compile(
    r"(?i)abort|unregister|clear|dispose|clean|stop|teardown|destroy|reset"
)
_COMPONENT_FILES = (".jsx", ".tsx", ".vue", ".svelte")
_MOUNT_POINT = re.compile(rb"""id=["']?(?:root|app)\b|type=["']?module|%\w+\.body%|\{[{%]|<[?%]""")
_ROUTE_FILE = re.compile(
    r"[\\/](?:pages|routes|views|screens)[\\/]|(?:[\\/.+-]page|Page|View|Screen|routes)\.\w+$"
)


def kept_apart(project: Project, first: Sighting, second: Sighting) -> bool:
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
    if any(exclusive(a, b) for a, b in product(*places)):
        return True
    return any(
        releases(script, syntax.function_around(script, node), end=node.start_byte)
        for script, node in dict.fromkeys((*places[0], *places[1]))
    )


def on_other_pages(project: Project, first: Sighting, second: Sighting) -> bool:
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


def releases(script: Script, node: Node, start: int = 0, end: int | None = None) -> bool:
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
                variable and variable.script.matches(RELEASE, variable.holder)
            ):
                return True
            if any(script.matches(RELEASE, n) for n in syntax.arguments(call)) and (
                syntax.last_name(script, target) == "forEach"
            ):
                return True
    return False


def released_between(one: Place, other: Place) -> bool:
    first, second = sorted((one.node, other.node), key=lambda node: node.start_byte)
    around = next(a for a in one.script.ancestors(first) if syntax.holds(a, second))
    return releases(one.script, around, first.end_byte, second.start_byte)


def _place_of(project: Project, span: Span) -> Place | None:
    document = project.document(span.file.path)
    for script in document.scripts if document else []:
        node = script.root.descendant_for_byte_range(span.start, span.end)
        if script.extent.contains(span) and node:
            return Place(script, node)
    return None


def exclusive(one: Place, other: Place) -> bool:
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
