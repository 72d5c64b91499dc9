"""The elements that JSX renders, through the project's own components."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from webmcp_lint.discover.forms import packages
from webmcp_lint.discover.forms.elements import Attr, Element
from webmcp_lint.discover.forms.jsx_children import Children
from webmcp_lint.discover.forms.rendering import Spot, Tree, attribute_of
from webmcp_lint.evaluate import (
    Binding,
    Context,
    Frame,
    Func,
    Jsx,
    Lazy,
    Obj,
    Outside,
    Prim,
    Term,
    enter,
    outermost,
    spread,
    terms,
)
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax

# React leaves these out for any value that counts as false, an empty string included.
_FLAGS = ("required", "disabled", "readOnly", "multiple")


def from_jsx(frame: Frame, tag: Node) -> list[Element]:
    """The element that `tag` opens, first, and then all inside it."""
    element = frame.attempt(tag)
    return (
        _Renderer(Tree(frame.machine, frame.span(tag))).form(element)
        if isinstance(element, Jsx)
        else []
    )


def around(frame: Frame, tag: Node) -> Element | None:
    """The innermost of the tags that are written around this one, with the others as ancestors."""
    script, memo, found = frame.script, frame.machine.root.memo, None
    wholes = [above for above in script.ancestors(tag) if above.type == "jsx_element"]
    for opening in (whole.child(0) for whole in reversed(wholes)):
        jsx = frame.attempt(opening) if opening and opening != tag else None
        if isinstance(jsx, Jsx):
            found = Element(_name_of(jsx), jsx.span, found, not _name_of(jsx).islower())
            # The props take in every child, so the forms in one element share the work.
            key = "attributes around", script, opening, frame.env
            if key not in memo:
                memo[key] = dict(_attributes(jsx, _props(jsx)))
            found.attributes = memo[key]
    return found


class _Renderer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._machine = tree.machine
        self._children = Children(tree, self._element)

    def form(self, jsx: Jsx) -> list[Element]:
        tree, given = self._tree, _props(jsx)
        component, name = self._machine.attempt(jsx.component.get), _name_of(jsx)
        own = [found for found in terms.present(component) if isinstance(found, Func)]
        is_found_elsewhere = any(map(_renders_tool_form, own))
        if own and not is_found_elsewhere:
            self._element(jsx, tree.top)
            forms = [e for e in tree.all if e.tag.endswith("form") and "toolname" in e.attributes]
            if len(forms) == 1:
                forms[0].span = jsx.at.span
                return [forms[0], *forms[0].descendants()]
        form = tree.add(name, jsx.at.span, tree.top, terms.string_of(component) is None)
        form.is_own = is_found_elsewhere
        self._fill(form, jsx, given, tree.top)
        known = packages.rendered_by(component) if isinstance(component, Outside) else None
        if known and known.tag == "form":
            form.is_wrapped = True
            packages.add_own_handler(known, form)
        return [form, *form.descendants()]

    def _element(self, jsx: Jsx, spot: Spot) -> None:
        start = len(self._tree.all)
        self._as(self._machine.attempt(jsx.component.get), jsx, _props(jsx), spot)
        tag = jsx.at.node
        whole = jsx.at.script.parent(tag) if tag.type == "jsx_opening_element" else tag
        if not _name_of(jsx).islower() and tag.child_by_field_name("name"):
            self._tree.place_at(jsx.span, jsx.at.frame.span(whole or tag), start)

    def _as(self, component: Term, jsx: Jsx, given: Obj, spot: Spot) -> None:
        deeper = self._tree.deeper(spot)
        if deeper is None:
            return
        spot = deeper
        if isinstance(component, terms.Several):
            for arm, option in enumerate(component.options):
                self._as(option, jsx, given, spot.under(jsx.identity(), arm))
        elif name := terms.string_of(component):
            element = self._tree.add(name, jsx.span, spot, is_component="-" in name)
            self._fill(element, jsx, given, spot)
        elif isinstance(component, Prim):
            self._inner(jsx, given, spot)
        elif isinstance(component, Context):
            value = Lazy(partial(given.get, "value"), jsx.span)
            self._inner(
                jsx, given, spot._replace(provided={**spot.provided, component.made: value})
            )
        elif isinstance(component, Func) and component.node.type not in syntax.CLASSES:
            self._own(component, jsx, given, spot)
        elif not isinstance(component, Outside) or not self._outside(component, jsx, given, spot):
            element = self._tree.add_unread(_name_of(jsx), jsx.span, spot)
            self._fill(element, jsx, given, spot)
            self._in_props(jsx, spot.inside(element))

    def _own(self, component: Func, jsx: Jsx, given: Obj, spot: Spot) -> None:
        if any(syntax.members_named(component.frame.script, "defaultProps")):
            given = given.copy()
            given.rest = given.rest or Unknown("`defaultProps` may give it", jsx.span)
        binding = self._tree.mount(spot).binding(given)
        self._children.returned(enter(jsx.at, component, binding), component.node, spot)

    def _outside(self, component: Outside, jsx: Jsx, given: Obj, spot: Spot) -> bool:
        """False if what the package's component renders is not known."""
        machine = self._machine
        if machine.models.function(component):
            call = partial(machine.call, jsx.at, component, Binding([Lazy.of(given)]))
            self._children.term(machine.attempt(call), jsx.at, spot, is_text=False)
            return True
        known = packages.rendered_by(component)
        if known is None:
            return False
        if known.is_slot or terms.truth(machine.attempt(partial(given.get, "asChild"))):
            self._onto_child(jsx, given, spot)
        elif other := next((key for key in packages.RENAMING_PROPS if key in given.entries), None):
            rest = given.copy()
            self._as(machine.attempt(rest.entries.pop(other).lazy.get), jsx, rest, spot)
        else:
            attributes = dict(_attributes(jsx, given))
            inside = packages.add(self._tree, known, jsx.span, spot, attributes, bool(given.rest))
            if known.shows_children:
                self._inner(jsx, given, inside)
                self._in_props(jsx, inside)
        return True

    def _onto_child(self, jsx: Jsx, given: Obj, spot: Spot) -> None:
        """A slot hands its props to its one child, whose own props come first."""
        found = terms.options(self._machine.attempt(partial(given.get, "children")))
        for arm, child in enumerate(found):
            at = spot.under(jsx.identity(), arm) if found[1:] else spot
            if not isinstance(child, Jsx):
                self._children.term(child, jsx.at, at)
                continue
            merged = given.copy()
            for key in ("children", "asChild"):
                merged.entries.pop(key, None)
            spread(jsx.at, merged, _props(child))
            self._element(Jsx(child.at, child.component, Lazy.of(merged)), at)

    def _fill(self, element: Element, jsx: Jsx, given: Obj, spot: Spot) -> None:
        element.attributes = dict(_attributes(jsx, given))
        element.has_spread = bool(given.rest)
        self._inner(jsx, given, spot.inside(element))
        if "dangerouslySetInnerHTML" in given.entries:
            self._tree.add_markup(jsx.span, spot.inside(element))

    def _inner(self, jsx: Jsx, given: Obj, spot: Spot) -> None:
        if "children" in given.entries:
            self._children.term(self._machine.attempt(partial(given.get, "children")), jsx.at, spot)
        elif given.rest and jsx.at.node.type == "jsx_self_closing_element":
            spot.parent.is_open = True

    def _in_props(self, jsx: Jsx, spot: Spot) -> None:
        """An outside component may render the elements that its props are given."""
        for attribute in jsx.at.node.children_by_field_name("attribute"):
            for node in outermost(attribute):
                if syntax.function_around(jsx.at.script, node).start_byte < attribute.start_byte:
                    self._children.code(jsx.at.frame.at(node), spot.under((node.id, "prop")))
                elif not jsx.at.script.text(attribute).startswith("on"):
                    self._children.code(jsx.at.frame.at(node), spot.repeated((node.id, "prop")))


def _props(jsx: Jsx) -> Obj:
    given = jsx.at.machine.attempt(jsx.props.get)
    return given if isinstance(given, Obj) else Obj({}, jsx.span, terms.unknown_from(given))


def _name_of(jsx: Jsx) -> str:
    return jsx.component.span.text if len(jsx.component.span.text) < 100 else "component"


def _attributes(jsx: Jsx, given: Obj) -> Iterator[tuple[str, Attr]]:
    frame = jsx.at.frame
    written: dict[Span, Node] = {
        frame.span(node): syntax.parts(node)[-1]
        for node in jsx.at.node.children_by_field_name("attribute")
        if node.type == "jsx_attribute"
    }
    for key, entry in given.entries.items():
        value = written.get(entry.span)
        code = partial(frame.at, value) if value and value.type == "jsx_expression" else None
        lazy = entry.lazy
        if key in _FLAGS:
            lazy = lazy._replace(get=partial(_as_flag, lazy))
        attribute = attribute_of(entry)._replace(
            lazy=lazy, is_literal=bool(value and not code), code=code
        )
        yield "for" if key == "htmlFor" else key.lower(), attribute


def _as_flag(lazy: Lazy) -> Term:
    term = lazy.get()
    return Prim(False, term.span) if terms.truth(term) is False else term


def _renders_tool_form(component: Func) -> bool:
    script = component.frame.script
    has_name = any(script.words("toolname")) or any(script.words("toolName"))
    return has_name and any(syntax.call_of(script, token) for token in script.words("form"))
