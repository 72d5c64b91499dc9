"""The code that hears a form's submit event: its attributes, and listeners that scripts add."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.events import EventKind
from webmcp_lint.discover.forms.elements import Attr, Element, Elements
from webmcp_lint.evaluate import Frame, Func, Machine, Point, Template, Term, terms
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
    # The attribute, if the handler is made by its code. A finding about that code stands there.
    inline: Span | None = None
    # `return false` cancels the submission, once the handler is done.
    heeds_false: bool = False
    is_action: bool = False


def in_attributes(machine: Machine, element: Element, kind: EventKind) -> Iterator[Listener]:
    for name, attribute in element.attributes.items():
        place = attribute.span.first_line()
        if found := _HANDLER_ATTRIBUTE.fullmatch(name):
            is_native = found[1] == "on"
            code = _statements_of(attribute, is_native)
            yield Listener(
                _as_function(code, is_native) if code else _value_of(machine, attribute),
                place,
                kind,
                cancelled=attribute.name_span if "prevent" in found[2] else None,
                inline=attribute.span if code or _is_call(attribute) else None,
                heeds_false=bool(code) and is_native,
            )


def as_action(elements: Elements, form: Element) -> Iterator[Listener]:
    """React cancels the submission to run a function that is given as the `action`."""
    is_own = form.renderer == "react" and not (form.is_wrapped or form.is_component)
    action = elements.value(form, "action") if is_own else None
    if isinstance(action, Func):
        place = form.attributes["action"].span.first_line()
        yield Listener(None, place, "react", cancelled=place, is_action=True)


def _statements_of(attribute: Attr, is_native: bool) -> Point | None:
    """The code of an attribute in markup, unless it only gives a function."""
    code = attribute.code() if attribute.code else None
    # Code in braces is always a value.
    if code is None or code.script.extent != attribute.lazy.span:
        return None
    statements = syntax.parts(code.node)
    is_one = [statement.type for statement in statements] == ["expression_statement"]
    is_function = is_one and syntax.parts(statements[0])[0].type in _NAMES_A_FUNCTION
    return code if is_native or not is_function else None


def _is_call(attribute: Attr) -> bool:
    nodes = syntax.descendants(attribute.code().node, syntax.FUNCTIONS) if attribute.code else ()
    return any(node.type == "call_expression" for node in nodes)


def _value_of(machine: Machine, attribute: Attr) -> Term | None:
    span = attribute.lazy.span
    if attribute.code is None and span == attribute.name_span:
        # In Svelte, this hands the event to the component's user.
        return Unknown("it is forwarded", span) if span.file.path.endswith(".svelte") else None
    template = _vue_template(machine, span) if attribute.code else None
    # A handler is often a prop.
    with machine.searching_callers(True):
        return machine.attempt(partial(template.value, span) if template else attribute.lazy.get)


def _vue_template(machine: Machine, code: Span) -> Template | None:
    path = code.file.path
    document = machine.project.document(path) if path.endswith(".vue") else None
    return document and Template.of(machine, document)


def _as_function(code: Point, is_native: bool) -> Term:
    """The function's head is written over the attribute's name, so that each place stays."""
    machine, (file, start, end) = code.machine, code.script.extent
    head = b"event=>{" if is_native else b"$event=>{"
    data = file.data[: start - len(head)] + head + file.data[start:end] + b"}"
    whole = Span(file, start - len(head), end + 1)
    script = Script(whole, "tsx", code.script.siblings, is_module=True, masked=Masked(data, []))
    if template := _vue_template(machine, whole):
        script.within = (template.component.instance,)
    # The memo keeps the script alive, as its nodes' ids are keys there.
    script = machine.root.memo.setdefault(("handler", whole), script)
    if script.root.has_error:
        return Unknown("it cannot be parsed", code.span)
    return machine.frame(script).attempt(syntax.parts(syntax.parts(script.root)[0])[0])


def in_scripts(elements: Elements, form: Element, paths: Iterable[str]) -> Iterator[Listener]:
    """Without those that are attached to another element."""
    for listener, targets in _not_for_other_ids(elements, form, paths):
        if any(_selects(elements, form, target) for target in targets):
            yield listener
        elif not targets or not all(_is_other(elements, form, target) for target in targets):
            yield listener._replace(tie="loose")


def _not_for_other_ids(
    elements: Elements, form: Element, paths: Iterable[str]
) -> list[tuple[Listener, list[Term]]]:
    """Each of a page's many forms may have a listener of its own."""
    memo, key = elements.machine.root.memo, ("submit listeners by id", *paths)
    if key not in memo:
        added = list(added_in(elements.machine, key[1:]))
        by_id: dict[str | None, list[int]] = {}
        for index, (_, targets) in enumerate(added):
            for target_id in set(map(_id_of, targets)) or (None,):
                by_id.setdefault(target_id, []).append(index)
        memo[key] = added, by_id
    added, by_id = memo[key]
    ids = [elements.text(e, "id") for e in (form, *form.ancestors()) if "id" in e.attributes]
    if form.has_spread or None in ids:
        return list(added)
    wanted = (None, elements.text(form, "name"), *ids)
    return [added[index] for index in sorted({n for one in wanted for n in by_id.get(one, ())})]


def added_in(machine: Machine, paths: Iterable[str]) -> Iterator[tuple[Listener, list[Term]]]:
    """Each listener for `submit` that the files add, with what it may be attached to."""
    for frame in map(machine.frame, machine.project.scripts_naming("submit", paths)):
        key = "submit listeners", frame.script
        if key not in machine.root.memo:
            machine.root.memo[key] = [
                (listener, terms.present(frame.attempt(target)) if target else [])
                for token in frame.script.nodes_at(b"submit")
                for listener, target in _attached_by(frame, token)
            ]
        yield from machine.root.memo[key]


def under_computed_names(machine: Machine, scripts: Iterable[Script]) -> Iterator[Listener]:
    """Listeners whose type of event is not written in place, and may be `submit`."""
    for frame in map(machine.frame, scripts):
        key = "listeners under computed names", frame.script
        if key not in machine.root.memo:
            machine.root.memo[key] = list(_under_computed_names(frame))
        yield from machine.root.memo[key]


def _under_computed_names(frame: Frame) -> Iterator[Listener]:
    for member in syntax.members_named(frame.script, "addEventListener"):
        call = syntax.call_of(frame.script, member)
        given = syntax.arguments(call) if call else []
        if given[1:] and given[0].type != "string":
            names = set(map(terms.string_of, terms.options(frame.attempt(given[0]))))
            handler = frame.attempt(given[1])
            if names & {"submit", None} and isinstance(handler, Func):
                yield Listener(handler, frame.span(member), "native", "loose")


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
    if not whole:
        return False
    selector = whole.removeprefix("form")
    names = [f"#{elements.text(form, key)}" for key in ("id", "name")]
    classes = [f".{name}" for name in (elements.text(form, "class") or "").split()]
    if selector in (*names, *classes) or f"={elements.text(form, 'toolname')}]" in re.sub(
        "[\"']", "", selector
    ):
        return True
    is_any_form = whole in ("form", "form[toolname]")
    return is_any_form and len([*islice((e for e in elements.all if e.tag == "form"), 2)]) == 1


def _id_of(target: Term) -> str | None:
    found = re.fullmatch(r"(?:form)?#([\w-]+)", _selector(target))
    return found and found[1]


def _is_other(elements: Elements, form: Element, target: Term) -> bool:
    """It is found by an id that neither the form has, nor anything around it."""
    target_id = _id_of(target)
    if target_id is None or form.has_spread:
        return False
    return not any(
        "id" in element.attributes and elements.text(element, "id") in (target_id, None)
        for element in (form, *form.ancestors())
    )
