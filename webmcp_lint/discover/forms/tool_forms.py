"""Declarative tools: the forms of pages, components, JSX and HTML strings."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.verdicts import Answers
from webmcp_lint.discover.forms.attributes import AUTOSUBMIT, attributes_of, is_dropped
from webmcp_lint.discover.forms.blade import from_blade
from webmcp_lint.discover.forms.controls import Controls
from webmcp_lint.discover.forms.elements import Element, Elements, Renderer
from webmcp_lint.discover.forms.jsx_elements import around, from_jsx
from webmcp_lint.discover.forms.jsx_runtime import is_react
from webmcp_lint.discover.forms.markup_elements import from_markup
from webmcp_lint.discover.forms.schema import form_schema
from webmcp_lint.discover.forms.template_forms import rendered_forms
from webmcp_lint.discover.markers import FORM_WITH_SPREAD, tool_attributes
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.tools import build_tools
from webmcp_lint.evaluate import (
    Entry,
    Frame,
    Lazy,
    LimitError,
    Machine,
    Obj,
    Point,
    likelihood,
    runs_of,
)
from webmcp_lint.model import limits
from webmcp_lint.model.forms import Form
from webmcp_lint.model.standard import FORM_ATTRIBUTES
from webmcp_lint.model.surface import Fact, Registration, Tool
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.components import is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Markup
from webmcp_lint.source.script import Script
from webmcp_lint.source.strings import Held

_FIELDS = {"toolname": "name", "tooldescription": "description", "tooltitle": "title"}


def forms_in(machine: Machine, document: Document) -> Iterator[Occurrence | Fact]:
    if document.markup and is_component(document.file.path):
        yield from _in_component(machine, document, document.markup)
    elif document.markup:
        read = from_blade if document.file.path.endswith(".blade.php") else from_markup
        yield from _in_markup(machine, Elements(machine, read(machine, document, document.markup)))
    strings = {held.node: held for held in document.strings.pages}
    for script in (script for script in document.scripts if script.mentions(b"<")):
        yield from _in_jsx(machine.frame(script))
        strings |= {
            text: Held(script, text, script.span(text)) for text in _rendered_strings(script)
        }
    for text, held in strings.items():
        elements = Elements(machine, from_markup(machine, document, held.markup()))
        for element in elements.all:
            element.branch = text, element.branch
        yield from _in_markup(machine, elements)


def _rendered_strings(script: Script) -> Iterator[Node]:
    """Templates that go into the page. Markup in any other string is a sample."""
    pieces = (node for node in script.nodes_at(b"<form") if node.type == "string_fragment")
    for text in filter(None, dict.fromkeys(map(script.parent, pieces))):
        if text.type == "template_string" and _is_rendered(script, text):
            yield text


def _is_rendered(script: Script, text: Node) -> bool:
    _, above = syntax.in_context(script, text)
    if taken := syntax.call_taking(script, text):
        return syntax.callee_name(script, taken[0]) == "insertAdjacentHTML"
    if above.type in syntax.ASSIGNMENTS:
        return syntax.member_name(script, syntax.field(above, "left")) == "innerHTML"
    if above.type == "pair":
        return syntax.key_name(script, syntax.key_of(above)) == "template"
    return above.type == "call_expression" and syntax.callee_name(script, above) == "html"


def _in_markup(machine: Machine, elements: Elements) -> Iterator[Occurrence | Fact]:
    for element in elements.all:
        yield from attributes_of(elements, element)
        if _is_tool_form(elements, element):
            yield from _occurrences(machine, elements, element)


def _in_component(
    machine: Machine, document: Document, markup: Markup
) -> Iterator[Occurrence | Fact]:
    written = Elements(machine, from_markup(machine, document, markup))
    for tag, element in zip(markup.tags, written.all, strict=True):
        yield from attributes_of(written, element)
        found: dict[object, Occurrence | Fact] = {}
        for elements, form in rendered_forms(written, document, element, tag):
            for one in (
                _occurrences(machine, elements, form) if _is_tool_form(elements, form) else ()
            ):
                found.setdefault(one.tool.identity if isinstance(one, Occurrence) else one, one)
        yield from found.values()


def _occurrences(
    machine: Machine, elements: Elements, form: Element
) -> Iterator[Occurrence | Fact]:
    # Markup is rendered once its file's scripts have run.
    empty = Script(form.span.at_start(), "javascript", [])
    script = machine.root.memo.setdefault(("form", form.span), empty)
    tools, faults = _read(machine.frame(script).at(script.root), elements, form)
    yield from faults
    for tool in tools:
        is_always = not (form.is_repeated or tool.has_possible_name)
        yield Occurrence(
            tool._replace(is_possible=form.is_doubtful), is_always=is_always, branch=form.branch
        )


def _in_jsx(frame: Frame) -> Iterator[Occurrence | Fact]:
    script, machine = frame.script, frame.machine
    if script.language == "typescript":
        return
    tags: dict[Node, None] = {}
    marks = (
        at for at in tool_attributes(script.data) if script.extent.start <= at < script.extent.end
    )
    tokens = [script.root.descendant_for_byte_range(at, at + 1) for at in marks]
    if FORM_WITH_SPREAD.search(script.data) and machine.project.mentioning("tooldescription"):
        tokens += script.words("form")
    for token in filter(None, tokens):
        above = script.parent(token)
        tag = above if above is None or above.type != "jsx_attribute" else script.parent(above)
        if tag and tag.type in syntax.JSX_TAGS:
            tags[tag] = None
    renderer: Renderer = "react" if tags and is_react(machine.project, script) else "jsx"
    for tag in sorted(tags, key=lambda node: node.start_byte):
        name = script.text(syntax.callee(tag))
        if not name.islower() and not name.lower().endswith("form"):
            continue

        attributes = tag.children_by_field_name("attribute")
        naming = [
            a
            for a in attributes
            if a.type != "jsx_attribute" or script.text(a.children[0]).lower() == "toolname"
        ]
        try:
            runs = machine.on_budget(limits.STEPS_PER_VALUE, partial(_runs, frame.at(tag), naming))
        except LimitError:
            runs = [(frame.at(tag), False)]
        for at, is_possible in runs:
            elements = Elements(machine, from_jsx(at.frame, tag))
            if not elements.all:
                continue
            form = elements.all[0]
            form.renderer = renderer
            yield from attributes_of(elements, form)
            if not _is_tool_form(elements, form):
                continue
            with machine.nearby():
                form.parent = around(at.frame, tag)
            if any(above.tag == "noscript" for above in form.ancestors()):
                continue
            tools, faults = _read(at, elements, form)
            yield from faults
            for tool in tools:
                yield Occurrence(
                    tool._replace(is_possible=is_possible), at, is_always=not is_possible
                )


def _runs(tag: Point, values: list[Node]) -> list[tuple[Point, bool]]:
    """Each rendering of a tag, and whether it is only possible."""
    points = [frame.at(tag.node) for frame in runs_of(tag.machine, tag.place, values)]
    found = [(at, likelihood(at)) for at in points]
    return [(at, how != "exact") for at, how in found if how] or [(tag, True)]


def _is_tool_form(elements: Elements, element: Element) -> bool:
    given = [name for name in ("toolname", "tooldescription") if elements.value(element, name)]
    if element.is_component:
        # A component such as a router's `Form` passes its attributes on to a real one.
        return len(given) == 2 and element.tag.endswith("form") and not element.is_own
    return element.tag == "form" and bool(given)


def _read(at: Point, elements: Elements, form: Element) -> tuple[list[Tool], list[Fact]]:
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
            definition.entries.setdefault(
                key, Entry.of(Unknown("another attribute may give it", span))
            )
    dropped = form.attributes[AUTOSUBMIT].name_span if is_dropped(elements, form) else None
    is_on = elements.flag(form, AUTOSUBMIT) and not dropped
    autosubmit = form.attributes[AUTOSUBMIT].span if is_on else None
    with at.machine.nearby():
        answers = Answers(elements, form, controls)
        facts = Form(span, tuple(controls.fields), autosubmit, answers.unanswered(), dropped)
        faults: list[Fact] = list(answers.faults())
    tools = build_tools(at, definition, "form", Registration(span)).tools
    extra = {facts.unanswered.span.file.path} if facts.unanswered else set()
    return [tool._replace(form=facts, files=tool.files | extra) for tool in tools], faults
