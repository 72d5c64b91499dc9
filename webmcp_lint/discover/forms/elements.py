"""One view of elements, whether they are written in markup or in JSX."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.registrations.definitions import unwrapped
from webmcp_lint.evaluate import (
    Frame,
    Func,
    Lazy,
    Machine,
    Obj,
    Point,
    Prim,
    Term,
    concatenate,
    placeholder,
    props,
    terms,
)
from webmcp_lint.model import guesses
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import suffix_of
from webmcp_lint.source.markup import Markup, Tag, TagAttribute

_BOUND = re.compile(r"(?:v-bind:|x-bind:|:|th:)([\w-]+)(?:\.\w+)*|\[(?:attr\.)?(\w+)\]|[?.](\w+)")
# These may give an element any attribute, its name included.
_SPREADS = ("v-bind", "x-bind", "[formfield]", "[field]", "th:field", "asp-for")
_CONDITIONS = ("v-if", "v-else", "v-else-if", "x-if", "*ngif", "*ngswitchcase", "th:if")
_REPEATS = ("v-for", "x-for", "*ngfor", "th:each")
_NOT_TEXT = re.compile(
    r"<(select|textarea|script|style)\b.*?</\1\s*>|<!--.*?-->|<[^>]*>", re.I | re.S
)


class Attr(NamedTuple):
    """`is_literal` is false for a bound attribute, which a false or null value removes."""

    name_span: Span
    lazy: Lazy
    span: Span
    is_literal: bool = True
    # Its code, if it has any.
    code: Callable[[], Point] | None = None


class Element:
    def __init__(self, name: str, span: Span, parent: "Element | None", is_component: bool) -> None:
        self.name = name
        self.tag = name.lower()
        self.span = span
        self.parent = parent
        self.is_component = is_component
        self.attributes: dict[str, Attr] = {}
        self.children: list[Element] = []
        self.has_spread = False
        # It is a component of the project, which is followed from its own `<form>`.
        self.is_own = False
        # It may hold elements that cannot be seen from here.
        self.is_open = False
        self.is_repeated = False
        # A `<template>` of plain HTML, whose content is not on the page.
        self.is_inert = False
        # Equal for two elements that are always rendered together.
        self.branch: object = parent.branch if parent else None
        self.text: Callable[[], Term] = lambda: Prim("", span)
        if parent:
            parent.children.append(self)

    def ancestors(self) -> Iterator["Element"]:
        above = self.parent
        while above:
            yield above
            above = above.parent

    def descendants(self) -> Iterator["Element"]:
        pending = self.children[::-1]
        while pending:
            yield (element := pending.pop())
            pending += element.children[::-1]


class Elements:
    """Reads attributes, each on a budget of its own."""

    def __init__(self, machine: Machine, everything: list[Element]) -> None:
        self.machine = machine
        self.all = everything
        self.with_form_attribute = [
            element for element in everything if "form" in element.attributes
        ]

    @cached_property
    def _labels(self) -> dict[str | None, list[Element]]:
        labels: dict[str | None, list[Element]] = {}
        for label in (element for element in self.all if element.tag.endswith("label")):
            labels.setdefault(self._identifier(label, "for"), []).append(label)
        return labels

    def _identifier(self, element: Element, name: str) -> str | None:
        """An id that is made at run time is known by the code that makes it."""
        attribute = element.attributes.get(name)
        return attribute and (self.text(element, name) or attribute.lazy.span.text)

    def labels_for(self, control: Element) -> list[Element]:
        wanted = self._identifier(control, "id")
        return self._labels.get(wanted, []) if wanted else []

    def value(self, element: Element, name: str) -> Term | None:
        attribute = element.attributes.get(name)
        if attribute is None:
            return None
        term = self.machine.attempt(attribute.lazy.get)
        is_removed = not terms.present(term) or (isinstance(term, Prim) and term.value is False)
        return None if is_removed else term

    def text(self, element: Element, name: str) -> str | None:
        term = self.value(element, name)
        return term.text if isinstance(term, Prim) else None

    def flag(self, element: Element, name: str) -> bool | None:
        """Whether a boolean attribute is there. None if that depends on something."""
        term = self.value(element, name)
        if term is None:
            return False
        if element.attributes[name].is_literal:
            return True
        return True if isinstance(term, Prim) and isinstance(term.value, str) else terms.truth(term)


def from_markup(machine: Machine, document: Document, markup: Markup) -> list[Element]:
    path = document.file.path
    statements = [p.start for p in markup.placeholders if p.is_blank and not p.is_comment]
    has_components = suffix_of(path) in (".vue", ".svelte", ".astro", ".razor")
    made: dict[Tag | None, Element] = {}
    for tag in markup.tags:
        is_component = bool(re.search(r"[-:.]", tag.name)) or (
            has_components and tag.name[0].isupper()
        )
        element = made[tag] = Element(tag.name, tag.span, made.get(tag.parent), is_component)
        for attribute in tag.attributes:
            _add_attribute(machine, document, markup, element, attribute)
        is_template = element.tag == "template" and not has_components
        element.is_inert = is_template and element.attributes.keys() <= {"id", "class"}
        inherited = element.branch[2] if isinstance(element.branch, tuple) else None
        # A component decides when it shows what it is given, and each of its slots.
        is_slot = element.tag == "template" and any(
            n.startswith(("#", "v-slot")) for n in element.attributes
        )
        is_optional = (
            is_template
            or is_slot
            or is_component
            or any(name in element.attributes for name in _CONDITIONS)
        )
        element.branch = (
            path,
            bisect_left(statements, tag.span.start),
            tag if is_optional else inherited,
        )
        element.is_repeated = any(name in element.attributes for name in _REPEATS)
        if tag.content:
            inside = (
                markup.placeholders_in(tag.content) if element.tag in ("form", "select") else []
            )
            element.is_open = element.tag == "slot" or any(
                p.is_blank or _is_include(document, p.start) for p in inside
            )
            element.text = partial(_markup_text, markup, tag.content)
    return list(made.values())


def _is_include(document: Document, start: int) -> bool:
    return bool(
        re.match(
            rb"\{!!|\{\{\{|<%-|\{@|.{0,12}(?:form|render|slot|partial|field)",
            document.file.data[start : start + 30],
        )
    )


def _markup_text(markup: Markup, content: Span) -> Term:
    if markup.placeholders_in(content):
        return placeholder(content)
    return Prim(" ".join(html.unescape(_NOT_TEXT.sub("", content.text)).split()), content)


def _add_attribute(
    machine: Machine, document: Document, markup: Markup, element: Element, attribute: TagAttribute
) -> None:
    name, value = attribute.name.text, attribute.value
    has_braces = suffix_of(document.file.path) in (".svelte", ".astro")
    code = None
    if has_braces and re.fullmatch(r"\{\w+\}", name):
        name, code = name[1:-1], _within(attribute.name)
    elif markup.placeholders_in(attribute.name) or name.lower() in _SPREADS:
        element.has_spread = True
        return
    elif bound := _BOUND.fullmatch(name):
        name, code = bound[1] or bound[2] or bound[3], value
        if value is None and bound[1]:  # Vue's `:name` is `:name="name"`
            start = attribute.name.start + bound.start(1)
            code = Span(attribute.name.file, start, start + len(name))
    elif value and has_braces and [p[:2] for p in markup.placeholders_in(value)] == [value[1:]]:
        code = _within(value)
    elif (
        value
        and re.match(r"(?i)(?:@|v-on:|on:?)submit", name)
        and not markup.placeholders_in(value)
    ):
        code = value

    span = value or attribute.name
    before = Span(span.file, element.span.start, attribute.span.start)
    is_conditional = sum(p.is_blank for p in markup.placeholders_in(before)) % 2 == 1
    parsed = None
    if code and (has_braces or not markup.placeholders_in(code)) and not is_conditional:
        parsed = partial(_fragment, machine, document, code)
        lazy = Lazy(partial(_evaluate, parsed), span)
    elif (is_conditional and not value) or (value and markup.placeholders_in(value)):
        lazy = Lazy.of(placeholder(span))
    else:
        lazy = Lazy.of(Prim(html.unescape(value.text).replace("\r\n", "\n") if value else "", span))
    is_literal = code is None and not is_conditional
    element.attributes.setdefault(
        name.lower(), Attr(attribute.name, lazy, attribute.span, is_literal, parsed)
    )


def _within(braces: Span) -> Span:
    return Span(braces.file, braces.start + 1, braces.end - 1)


def _fragment(machine: Machine, document: Document, code: Span) -> Point:
    # The memo keeps the parsed fragment alive, as its nodes' ids are keys there.
    script = machine.root.memo.setdefault(("fragment", code), document.fragment(code))
    return machine.frame(script).at(script.root)


def _evaluate(parsed: Callable[[], Point]) -> Term:
    frame, root = parsed()
    nodes = [node for statement in syntax.parts(root) for node in syntax.parts(statement)]
    if len(nodes) != 1 or root.has_error:
        return Unknown("it is computed at run time", frame.script.extent)
    at = frame.at(nodes[0])
    return terms.mapped(
        frame.value(at.node), lambda t: unwrapped(at, t) if isinstance(t, Obj) else t
    )


def from_jsx(frame: Frame, tag: Node) -> list[Element]:
    """The element that `tag` opens, first, and then all inside it."""
    found: list[Element] = []
    script = frame.script
    top = script.parent(tag) if tag.type == "jsx_opening_element" else tag
    pending: list[tuple[Node, Element | None, Node | None]] = [(top or tag, None, None)]
    while pending:
        node, parent, hole = pending.pop()
        if node.type in ("jsx_element", "jsx_self_closing_element"):
            element = _jsx_element(frame, node, parent)
            if hole:
                element.branch = node
                inside = (a for a in script.ancestors(node) if syntax.holds(hole, a))
                element.is_repeated = any(a.type in syntax.FUNCTIONS for a in inside)
            found.append(element)
            children = syntax.parts(node)[1:-1] if node.type == "jsx_element" else []
            pending += [(child, element, None) for child in reversed(children)]
        elif node.type == "jsx_expression" and parent and not _holds_jsx(node):
            parent.is_open = parent.is_open or _may_render_fields(frame, node)
        else:
            pending += [(child, parent, hole or node) for child in reversed(syntax.parts(node))]
    return found


def _holds_jsx(node: Node) -> bool:
    return any(inner.type in syntax.JSX_TAGS for inner in syntax.descendants(node))


def _may_render_fields(frame: Frame, expression: Node) -> bool:
    names = (node for node in syntax.descendants(expression) if node.type.endswith("identifier"))
    if any(guesses.MAY_HOLD_FIELDS.search(frame.text(name)) for name in names):
        return True
    return bool(syntax.parts(expression) and terms.hosts(frame.ask(expression), "jsx"))


def _jsx_element(frame: Frame, node: Node, parent: Element | None) -> Element:
    tag = node.child_by_field_name("open_tag") or node
    name_node = tag.child_by_field_name("name")
    name = frame.text(name_node) if name_node else "template"
    is_component = not name[0].islower() or bool(re.search(r"[-.]", name))
    element = Element(name, frame.span(tag), parent, is_component)
    if name_node and is_component and name.lower().endswith("form"):
        found = terms.present(frame.ask(name_node))
        element.is_own = any(isinstance(f, Func) and _renders_tool_form(f) for f in found)
    given = frame.machine.attempt(lambda: props(frame, tag))
    written = {
        frame.span(node): syntax.parts(node)[-1]
        for node in tag.children_by_field_name("attribute")
        if node.type == "jsx_attribute"
    }
    element.has_spread = not isinstance(given, Obj) or bool(given.rest)
    for key, entry in given.entries.items() if isinstance(given, Obj) else ():
        value = written.get(entry.span)
        code = partial(frame.at, value) if value and value.type == "jsx_expression" else None
        attribute = Attr(entry.key_span, entry.lazy, entry.span, bool(value and not code), code)
        element.attributes["for" if key == "htmlFor" else key.lower()] = attribute
    element.text = partial(_jsx_text, frame, node)
    return element


def _renders_tool_form(component: Func) -> bool:
    script = component.frame.script
    has_name = any(script.words("toolname")) or any(script.words("toolName"))
    return has_name and any(syntax.call_of(script, token) for token in script.words("form"))


def _jsx_text(frame: Frame, element: Node) -> Term:
    pieces: list[Term] = []
    span = frame.span(element)
    pending = syntax.parts(element)[-2:0:-1] if element.type == "jsx_element" else []
    while pending:
        node = pending.pop()
        if node.type in ("jsx_text", "html_character_reference"):
            pieces.append(Prim(html.unescape(frame.text(node)), span))
        elif node.type == "jsx_expression" and syntax.parts(node):
            pieces.append(frame.value(node))
        elif node.type == "jsx_element" and not re.match(r"<(?:select|textarea)", frame.text(node)):
            pending += syntax.parts(node)[-2:0:-1]
    joined = concatenate(pieces, span)
    return Prim(" ".join(joined.text.split()), span) if isinstance(joined, Prim) else joined
