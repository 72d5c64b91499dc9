"""Whether React renders an element each time that it renders the component around it."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from webmcp_lint.discover.server.unconditional import always_runs, only_function
from webmcp_lint.evaluate import Context, Func, Outside, Point
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import declared_in, references

_TRANSPARENT = ("Fragment", "StrictMode", "Profiler")
_DEEPEST = 8


def is_shown(at: Point, depth: int = _DEEPEST) -> bool:
    """For a tag, or an expression between tags. An outside component may hold its children back."""
    script, node = at.place
    node = (script.parent(node) or node) if node.type == "jsx_opening_element" else node
    for above in script.ancestors(node):
        if above.type in ("return_statement", "arrow_function"):
            return always_runs(at)
        if above.type == "jsx_element":
            if not _passes_children_on(at.frame.at(above.named_children[0]), depth):
                return False
        elif above.type not in ("jsx_expression", *syntax.WRAPPERS):
            return False
    return False


def _passes_children_on(tag: Point, depth: int) -> bool:
    name = tag.node.child_by_field_name("name")
    if name is None or (name.type == "identifier" and tag.script.text(name)[:1].islower()):
        return True
    component = tag.frame.attempt(name)
    if isinstance(component, Outside):
        return component.module in ("react", "") and component.name.endswith(_TRANSPARENT)
    function = only_function(component)
    return isinstance(component, Context) or bool(
        function and depth and shows_prop(function, "children", depth - 1)
    )


def shows_prop(component: Func, name: str, depth: int = _DEEPEST) -> bool:
    """It renders the prop as content, or as a tag."""
    script = component.frame.script
    places = (syntax.call_of(script, use) or use for use in _reads(component, name))
    return _shows_any(component, places, depth)


def shows_tag(component: Func, name: str) -> bool:
    script = component.frame.script
    tags = (syntax.call_of(script, use) for use in script.words(name, component.node))
    return _shows_any(component, filter(None, tags), _DEEPEST)


def _shows_any(component: Func, places: Iterable[Node], depth: int) -> bool:
    frame = component.frame
    own = (n for n in places if syntax.function_around(frame.script, n) == component.node)
    return any(is_shown(frame.at(node), depth) for node in own)


def _reads(component: Func, name: str) -> Iterator[Node]:
    script = component.frame.script
    if component.node.type not in syntax.FUNCTIONS:
        return
    for own, variable in declared_in(script, component.node).items():
        for use in references(variable):
            member = syntax.member_on(script, use)
            if member and syntax.member_name(script, member) == name:
                yield member
            elif own == name and not member:
                yield use
