"""Whether React renders an element each time that it renders the component around it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.server.unconditional import always_runs, only_function
from webmcp_lint.evaluate import Context, Func, Outside, Point
from webmcp_lint.model import guesses
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import declared_in, references

_TRANSPARENT = ("Fragment", "StrictMode", "Profiler")
_DEEPEST = 8


class Showing(NamedTuple):
    """A package's component may hold its children back, unless `trusts_packages`."""

    trusts_packages: bool
    depth: int = _DEEPEST

    def is_shown(self, at: Point) -> bool:
        """For a tag, or an expression between tags."""
        script, node = at.place
        node = (script.parent(node) or node) if node.type == "jsx_opening_element" else node
        for above in script.ancestors(node):
            if above.type in ("return_statement", "arrow_function"):
                return always_runs(at)
            if above.type == "jsx_element":
                if not self._passes_children_on(at.frame.at(above.named_children[0])):
                    return False
            elif above.type not in ("jsx_expression", *syntax.WRAPPERS):
                return False
        return False

    def _passes_children_on(self, tag: Point) -> bool:
        name = tag.node.child_by_field_name("name")
        if name is None or (name.type == "identifier" and tag.script.text(name)[:1].islower()):
            return True
        component = tag.frame.attempt(name)
        if isinstance(component, Outside):
            if component.module in ("react", ""):
                return component.name.endswith(_TRANSPARENT)
            whole_name = f"{component.module} {component.name}"
            return self.trusts_packages and not guesses.HOLDS_BACK.search(whole_name)
        function, inner = only_function(component), self._replace(depth=self.depth - 1)
        return isinstance(component, Context) or bool(
            function and self.depth and inner.shows_prop(function, "children")
        )

    def shows_prop(self, component: Func, name: str) -> bool:
        """It renders the prop as content, or as a tag."""
        script = component.frame.script
        places = (syntax.call_of(script, use) or use for use in _reads(component, name))
        return self._shows_any(component, places)

    def shows_tag(self, component: Func, name: str) -> bool:
        script = component.frame.script
        tags = (syntax.call_of(script, use) for use in script.words(name, component.node))
        return self._shows_any(component, filter(None, tags))

    def _shows_any(self, component: Func, places: Iterable[Node]) -> bool:
        frame = component.frame
        own = (n for n in places if syntax.function_around(frame.script, n) == component.node)
        return any(self.is_shown(frame.at(node)) for node in own)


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
