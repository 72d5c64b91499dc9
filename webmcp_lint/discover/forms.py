"""Declarative tools: the forms of pages, components, JSX and HTML strings."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from webmcp_lint.discover.elements import Element, Elements, from_jsx, from_markup
from webmcp_lint.discover.form_controls import Controls
from webmcp_lint.discover.form_schema import form_schema
from webmcp_lint.discover.sighting import Sighting
from webmcp_lint.discover.submit import unanswered
from webmcp_lint.discover.tools import build_tools
from webmcp_lint.evaluate.containers import props
from webmcp_lint.evaluate.machine import Frame, LimitError, Machine, Place
from webmcp_lint.evaluate.terms import Entry, Gap, Lazy, Obj, Prim
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import FORM_ATTRIBUTES
from webmcp_lint.model.surface import Attribute, Form, Registration, Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import parse_markup
from webmcp_lint.source.placeholders import mask_ranges
from webmcp_lint.source.script import Script

_ATTRIBUTE = re.compile(
    rb"""(?<=[\s:.])tool(?!tip|bar|s\b)[\w-]{3,20}(?:\]?\s*=\s*["'{\w<]|\s*/?>|\s+\w+=)""",
    re.IGNORECASE,
)
_ALLOWS_TOOLS = re.compile(rb"""allow=.[^"']*\btools\b""")
_SPREAD = re.compile(rb"<form[^>]{0,300}\{\.\.\.")
_OUTSIDE_FORMS = re.compile(rb"tool-?(?:name|description|autosubmit)=|toolDescription=")
_FIELDS = {"toolname": "name", "tooldescription": "description", "tooltitle": "title"}
_RENDERS = re.compile(r"(?:innerHTML\s*\+?=|insertAdjacentHTML\(.*|\bhtml|\btemplate\s*:)\s*$")


def has_tool_markup(data: bytes, lowered: bytes) -> bool:
    if b"<form" in lowered or b"<iframe" in lowered:
        may_spread = _SPREAD.search(data) and re.search(rb"tool(?!tip|bar)|mcp", lowered)
        return bool(may_spread or _tool_attributes(data))
    return any(_OUTSIDE_FORMS.match(data, at) for at in _tool_attributes(data))


def _tool_attributes(data: bytes) -> list[int]:
    """Where an attribute about tools may start."""
    starts = (found.start() for found in re.finditer(b"tool", data.lower()))
    allows = (found.start() for found in _ALLOWS_TOOLS.finditer(data))
    return [*(at for at in starts if _ATTRIBUTE.match(data, at)), *allows]


def forms_in(machine: Machine, document: Document) -> Iterator[Sighting | Attribute]:
    if document.markup:
        yield from _in_markup(
            machine, Elements(machine, from_markup(machine, document, document.markup))
        )
    for script in document.scripts:
        if script.mentions(b"<"):
            yield from _in_jsx(machine.at(script))
            for text in _rendered_strings(script):
                holes = [node.byte_range for node in syntax.substitutions(text)]
                span = Span(script.file, text.start_byte + 1, text.end_byte - 1)
                markup = parse_markup(span, ".html", mask_ranges(span, holes) if holes else None)
                elements = Elements(machine, from_markup(machine, document, markup))
                for element in elements.all:
                    element.branch = text, element.branch
                yield from _in_markup(machine, elements)


def _rendered_strings(script: Script) -> Iterator[Node]:
    """Templates that go into the page. Markup in any other string is a sample."""
    seen = set()
    for found in re.finditer(rb"<form\b", script.data[: script.extent.end]):
        node = script.root.descendant_for_byte_range(*found.span())
        text = node and script.parent(node)
        if text and text.type == "template_string" and text not in seen:
            seen.add(text)
            before = Span(script.file, max(text.start_byte - 80, 0), text.start_byte).text
            if _RENDERS.search(before):
                yield text


def _in_markup(machine: Machine, elements: Elements) -> Iterator[Sighting | Attribute]:
    for element in elements.all:
        yield from _attributes(elements, element)
        if _is_tool_form(elements, element):
            script = Script(element.span.at_start(), "javascript", [])
            for tool in _tools(machine.at(script), elements, element):
                yield Sighting(tool, exact=not element.is_repeated, branch=element.branch)


def _in_jsx(frame: Frame) -> Iterator[Sighting | Attribute]:
    script, machine = frame.script, frame.machine
    if script.language == "typescript":
        return
    tags: dict[Node, None] = {}
    marks = (
        at for at in _tool_attributes(script.data) if script.extent.start <= at < script.extent.end
    )
    tokens = [script.root.descendant_for_byte_range(at, at + 1) for at in marks]
    if _SPREAD.search(script.data) and machine.project.mentioning("tooldescription"):
        tokens += script.words("form")
    for token in filter(None, tokens):
        above = script.parent(token)
        tag = above if above is None or above.type != "jsx_attribute" else script.parent(above)
        if tag and tag.type in syntax.JSX_TAGS:
            tags[tag] = None
    for tag in sorted(tags, key=lambda node: node.start_byte):
        name = script.text(syntax.callee(tag))
        if not name.islower() and not re.search(r"(?i)form$", name):
            continue

        def named(bound: Frame, tag: Node = tag) -> Frame:
            given = props(bound, tag)
            for key in ("toolname", "toolName"):
                given.get(key)
            return bound

        try:
            frames = machine.on_budget(
                limits.STEPS_PER_VALUE, partial(machine.explore, frame, named)
            )
        except LimitError:
            frames = [frame]
        for bound in frames:
            elements = Elements(machine, from_jsx(bound, tag))
            if not elements.all:
                continue
            form = elements.all[0]
            yield from _attributes(elements, form)
            if _is_tool_form(elements, form):
                yield from (
                    Sighting(t, bound, Place(script, tag)) for t in _tools(bound, elements, form)
                )


def _is_tool_form(elements: Elements, element: Element) -> bool:
    given = [name for name in ("toolname", "tooldescription") if elements.value(element, name)]
    if element.is_component:
        # A component such as a router's `Form` passes its attributes on to a real one.
        return len(given) == 2 and element.tag.endswith("form") and not _is_own(elements, element)
    return element.tag == "form" and bool(given)


def _is_own(elements: Elements, component: Element) -> bool:
    """The project's own component is followed from its `<form>` to here."""
    project, name = elements.machine.project, component.name
    defines = re.compile(rb"(?:function|const)\s+%s\b" % re.escape(name.encode()))
    texts = map(project.data, project.mentioning(name))
    return any(
        defines.search(data) and b"<form" in data and b"toolname" in data.lower() for data in texts
    )


def _tools(frame: Frame, elements: Elements, form: Element) -> list[Tool]:
    span = form.span.first_line()
    controls = Controls(elements, form)
    definition = Obj(
        {"inputSchema": Entry.of(form_schema(elements, controls, span), span)}, span, kind="derived"
    )
    for name, key in _FIELDS.items():
        if term := elements.value(form, name):
            attribute = form.attributes[name]
            definition.entries[key] = Entry(attribute.name_span, Lazy.of(term), attribute.span)
    is_misspelt = any(n.startswith("tool") and n not in FORM_ATTRIBUTES for n in form.attributes)
    if form.has_spread or is_misspelt:
        for key in ("name", "description"):
            definition.entries.setdefault(key, Entry.of(Gap("another attribute may give it", span)))
    autosubmit = (
        form.attributes["toolautosubmit"].span if elements.flag(form, "toolautosubmit") else None
    )
    with frame.machine.without_callers():
        facts = Form(span, tuple(controls.fields), autosubmit, unanswered(elements, form))
    tools, _ = build_tools(frame, definition, "form", Registration(span))
    extra = {facts.unanswered.file.path} if facts.unanswered else set()
    return [tool._replace(form=facts, files=tool.files | extra) for tool in tools]


def _attributes(elements: Elements, element: Element) -> Iterator[Attribute]:
    for name, attribute in element.attributes.items() if not element.is_component else ():
        if name.startswith("tool") or (name == "allow" and element.tag == "iframe"):
            term = elements.value(element, name)
            text = term.text if isinstance(term, Prim) and attribute.is_literal else None
            yield Attribute(
                name, attribute.name_span, element.tag, text, frozenset(element.attributes)
            )
