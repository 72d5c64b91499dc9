"""The code that hears a form's submit event: its attributes, and listeners that scripts add."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.events import EventKind
from webmcp_lint.discover.forms.elements import Attr, Element, Elements
from webmcp_lint.evaluate import Frame, Func, Machine, Template, Term, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.placeholders import Masked
from webmcp_lint.source.script import Script

_HANDLER_ATTRIBUTE = re.compile(r"(@|v-on:|x-on:|on:?)submit(.*)")
# jQuery takes several types at once, and a namespace after each.
_SUBMIT_TYPE = re.compile(r"(?:[a-z.]+ )*submit(?:[ .][a-z .]+)?")
_LISTENS = ("addEventListener", "on", "one", "bind", "listen", "fromEvent", "HostListener")
_NAMES_A_FUNCTION = syntax.FUNCTIONS | syntax.MEMBERS | {"identifier"}

# own     it is attached to the form
# loose   it may be, or it may hear the event on its way through the page
Tie = Literal["own", "loose"]


class Listener(NamedTuple):
    # None for a modifier that stands alone, as in `@submit.prevent`.
    handler: Term | None
    place: Span
    kind: EventKind
    tie: Tie = "own"
    # Where a modifier cancels the submission before the handler runs.
    cancelled: Span | None = None
    # It is the text of an attribute, and so the place for any finding about it.
    is_inline: bool = False
    # `return false` cancels the submission, once the handler is done.
    heeds_false: bool = False


def in_attributes(machine: Machine, element: Element, kind: EventKind) -> Iterator[Listener]:
    for name, attribute in element.attributes.items():
        if found := _HANDLER_ATTRIBUTE.fullmatch(name):
            cancelled = attribute.name_span if "prevent" in found[2] else None
            listener = Listener(None, attribute.span.first_line(), kind, cancelled=cancelled)
            yield _with_handler(machine, listener, attribute, is_native=found[1] == "on")


def _with_handler(
    machine: Machine, listener: Listener, attribute: Attr, is_native: bool
) -> Listener:
    code = attribute.code() if attribute.code else None
    if code is None and attribute.lazy.span == attribute.name_span:
        # In Svelte, this hands the event to the component's user.
        is_forwarded = attribute.span.file.path.endswith(".svelte")
        forwarded = Unknown("it is forwarded", attribute.span)
        return listener._replace(handler=forwarded if is_forwarded else None)
    if code is None or code.node.type == "jsx_expression":
        return listener._replace(handler=machine.attempt(attribute.lazy.get))
    text, document = code.script.extent, machine.project.document(code.script.file.path)
    template = document and text.file.path.endswith(".vue") and Template.of(machine, document)
    if text != attribute.lazy.span:  # it stands in braces
        return listener._replace(handler=machine.attempt(attribute.lazy.get))
    statements = syntax.parts(code.node)
    only = syntax.parts(statements[0]) if len(statements) == 1 else []
    if not is_native and only and only[0].type in _NAMES_A_FUNCTION:
        if statements[0].type == "expression_statement":
            get = (lambda: template.value(text)) if template else attribute.lazy.get
            return listener._replace(handler=machine.attempt(get))
    script = _as_function(code.script, b"event" if is_native else b"$event")
    script.within = (template.component.instance,) if template else ()
    script = machine.root.memo.setdefault(("handler", text), script)
    handler: Term = Unknown("it cannot be parsed", text)
    if not script.root.has_error:
        handler = machine.frame(script).attempt(syntax.parts(syntax.parts(script.root)[0])[0])
    return listener._replace(handler=handler, is_inline=True, heeds_false=is_native)


def _as_function(code: Script, parameter: bytes) -> Script:
    """The function's head is written over the attribute's name, so that each place stays."""
    file, start, end = code.extent
    head = parameter + b"=>{"
    data = file.data[: start - len(head)] + head + file.data[start:end] + b"}"
    whole = Span(file, start - len(head), end + 1)
    return Script(whole, "tsx", code.siblings, is_module=True, masked=Masked(data, []))


def in_scripts(elements: Elements, form: Element, paths: Iterable[str]) -> Iterator[Listener]:
    """Without those that are attached to another element."""
    machine = elements.machine
    for frame in map(machine.frame, machine.project.scripts_naming("submit", paths)):
        for token in frame.script.nodes_at(b"submit"):
            for listener, target in _attached_by(frame, token):
                found = terms.present(frame.attempt(target)) if target else []
                if any(_selects(elements, form, option) for option in found):
                    yield listener
                elif not found or not all(_is_other(elements, form, option) for option in found):
                    yield listener._replace(tie="loose")


def under_computed_names(machine: Machine, scripts: Iterable[Script]) -> Iterator[Listener]:
    """Listeners whose type of event is not written in place, and may be `submit`."""
    for frame in map(machine.frame, scripts):
        for member in syntax.members_named(frame.script, "addEventListener"):
            call = syntax.call_of(frame.script, member)
            given = syntax.arguments(call) if call else []
            if given[1:] and given[0].type != "string":
                names = set(map(terms.string_of, terms.options(frame.attempt(given[0]))))
                handler = frame.attempt(given[1])
                if names & {"submit", None} and isinstance(handler, Func):
                    yield Listener(handler, frame.span(member), "native", "loose")


def around_in_jsx(machine: Machine, form: Element, kind: EventKind) -> Iterator[Listener]:
    """Handlers of the file's other tags, which may stand around the form."""
    for word in ("onSubmit", "onSubmitCapture"):
        for script in machine.project.scripts_naming(word, [form.span.file.path]):
            for attribute in filter(None, map(script.parent, script.words(word))):
                tag = script.parent(attribute) if attribute.type == "jsx_attribute" else None
                whole = script.parent(tag) if tag and tag.type == "jsx_opening_element" else None
                if whole and whole.start_byte < form.span.start < whole.end_byte:
                    handler = machine.frame(script).attempt(syntax.parts(attribute)[-1])
                    yield Listener(handler, script.span(attribute), kind, "loose")


def _attached_by(frame: Frame, token: Node) -> Iterator[tuple[Listener, Node | None]]:
    """The listener that a token `submit` or `onsubmit` attaches, and the code for its target."""
    script, node = frame.script, frame.script.parent(token) or token
    key = syntax.member_name(script, node) if token.type == "property_identifier" else None
    if key == "onsubmit":
        if assignment := syntax.assignment_to(script, node):
            handler = frame.attempt(syntax.field(assignment, "right"))
            listener = Listener(handler, frame.span(node), "native", heeds_false=True)
            yield listener, syntax.member_object(node)
    elif key == "submit":
        call = syntax.call_of(script, node)
        for last in syntax.arguments(call)[-1:] if call else ():
            if isinstance(handler := frame.attempt(last), Func):  # jQuery's
                yield Listener(handler, frame.span(node), "either", heeds_false=True), None
    elif _SUBMIT_TYPE.fullmatch(syntax.string_value(script, node) or "") and (
        taken := syntax.call_taking(script, node)
    ):
        call, position = taken
        name, callee = syntax.callee_name(script, call), syntax.callee(call)
        given = syntax.arguments(call)[position + 1 :]
        if name == "addEventListener" and position == 0 and given:
            target = syntax.member_object(callee) if callee.type in syntax.MEMBERS else None
            yield Listener(frame.attempt(given[0]), frame.span(callee), "native"), target
        elif name != "removeEventListener":
            functions = (term for term in map(frame.attempt, given) if isinstance(term, Func))
            unread = Unknown("it is attached by other code", frame.span(call))
            if heard := next(functions, unread if name in _LISTENS else None):
                yield Listener(heard, frame.span(callee), "either", heeds_false=True), None


def _selector(target: Term) -> str:
    return target.detail if isinstance(target, terms.Host) and target.kind == "element" else ""


def _selects(elements: Elements, form: Element, target: Term) -> bool:
    whole = _selector(target)
    selector = whole.removeprefix("form")
    names = [f"#{elements.text(form, key)}" for key in ("id", "name")]
    classes = [f".{name}" for name in (elements.text(form, "class") or "").split()]
    if selector in (*names, *classes) or f"={elements.text(form, 'toolname')}]" in re.sub(
        "[\"']", "", selector
    ):
        return True
    is_only_form = sum(element.tag == "form" for element in elements.all) == 1
    return is_only_form and whole in ("form", "form[toolname]")


def _is_other(elements: Elements, form: Element, target: Term) -> bool:
    """It is found by an id that neither the form has, nor anything around it."""
    found = re.fullmatch(r"(?:form)?#([\w-]+)", _selector(target))
    if found is None or form.has_spread:
        return False
    return not any(
        "id" in element.attributes and elements.text(element, "id") in (found[1], None)
        for element in (form, *form.ancestors())
    )
