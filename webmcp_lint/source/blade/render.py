"""Rendering a view, with its components and includes, into pieces of HTML."""

import re
from contextlib import suppress
from typing import NamedTuple

from webmcp_lint.model import guesses
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.blade import directives, props, values
from webmcp_lint.source.blade.application import STEPS_PER_VIEW, Application, TooCostlyError
from webmcp_lint.source.blade.components import Component, Passed, resolve
from webmcp_lint.source.blade.control import Control
from webmcp_lint.source.blade.functions import hidden_field
from webmcp_lint.source.blade.php import ANY, Code
from webmcp_lint.source.blade.printing import escaped, joined, printed, trimmed, under
from webmcp_lint.source.blade.scope import Scope
from webmcp_lint.source.blade.statements import Statements
from webmcp_lint.source.blade.template import Part
from webmcp_lint.source.blade.values import (
    Arm,
    Array,
    Bag,
    Item,
    NotKnownError,
    Opaque,
    Piece,
    Text,
    Use,
    Value,
)
from webmcp_lint.source.syntax import parts

_DEEPEST = 100
# A view that is inside itself this often is taken to go on without end.
_MOST_REENTRIES = 4
_FORM = re.compile(rb"<form[\s>]|\stoolname=", re.IGNORECASE)


class _Open(NamedTuple):
    """A component whose slots are being filled, or whose view is being rendered."""

    variables: dict[str, Value]
    slots: dict[str, Value]


def render(application: Application, file: SourceFile) -> list[Piece]:
    """With whatever its controller or its caller passes left unknown."""
    renderer = Renderer(application)
    if (application.name_of(file.path) or "").startswith("components."):
        renderer.scope.may_hold_slots = True
        renderer.scope.variables["attributes"] = Bag({}, Opaque.at(Span(file, 0, 0)))
    renderer.run(application.template(file))
    return renderer.output + renderer.deferred


class Renderer(Control):
    def __init__(self, application: Application) -> None:
        super().__init__(Scope(application, {}, True))
        application.steps_left = STEPS_PER_VIEW
        self.output: list[Piece] = []
        # What `@push` and `@section` send to another place on the page.
        self.deferred: list[Piece] = []
        self._application = application
        self._uses: tuple[Use, ...] = ()
        self._components: list[_Open] = []
        self._views: list[SourceFile] = []
        self._depth = 0

    def run(self, body: list[Part]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise TooCostlyError
        with self.under():
            for part in body:
                self._run(part)
        self._depth -= 1

    def _print(self, value: Value, span: Span) -> None:
        pieces = printed(value, span)
        self._application.spend(values.size(Text(tuple(pieces))))
        self.output += [
            piece._replace(
                when=(*self.when, *piece.when),
                uses=self._uses if piece.uses is None else piece.uses,
            )
            for piece in pieces
        ]

    def _captured(self, body: list[Part]) -> list[Piece]:
        before, self.output, self.when = (self.output, self.when), [], ()
        self.run(body)
        found, (self.output, self.when) = self.output, before
        return found

    def _run(self, part: Part) -> None:
        span = part.span
        if part.kind == "text":
            self._print(_as_written(span), span)
        elif part.kind == "client":
            self._print(Opaque.at(span, "text", "a script fills it in"), span)
        elif part.kind == "echo":
            self._print(escaped(self.first(part.code)), span)
        elif part.kind == "raw":
            self._print(self.first(part.code), span)
        elif part.kind == "php" or (part.kind == "directive" and part.name in ("php", "unset")):
            self._php(part.code, span)
        elif part.kind != "directive":
            self._tag(part)
        elif part.is_block:
            self._block(part)
        else:
            try:
                self._print(self._directive(part), span)
            except NotKnownError:
                self._print(Opaque.at(span, "markup"), span)

    def _php(self, code: Code, span: Span) -> None:
        if not code.is_valid:
            # Such as `<?php if ($a): ?>`, on which all that follows may depend.
            self.scope.forget([ANY], span)
            self._print(Opaque.at(span, "markup"), span)
            self.when = (*self.when[:_DEEPEST], Arm.new())
            return
        statements = Statements(code, self.scope)
        statements.run(parts(code.root))
        self._print(Text(tuple(statements.output)), span)

    def _block(self, block: Part) -> None:
        name, span = block.name, block.span
        if name in directives.LOOPS:
            self.loop(block)
        elif name == "switch":
            self.switch(block)
        elif name in directives.TRANSPARENT:
            self.run(block.body)
        elif name in directives.DEFERRED:
            for arm in (block, *block.others):
                self.deferred += under(Arm.new(), self._captured(arm.body))
            if block.end and block.end.name == "show":
                self._print(Opaque.at(span, "markup"), span)
        elif name == "slot":
            self._fill(self.first(block.code), block)
        elif name == "component":
            self._old_component(block)
        elif name == "lang":
            self._print(Opaque.at(span, "text"), span)
        else:
            if name in ("error", "session", "context"):
                self.scope.forget(["message" if name == "error" else "value"], span)
            self.choose([block, *block.others])

    def _directive(self, part: Part) -> Value:
        """What a directive without a body prints."""
        name, span = part.name, part.span
        if name in ("csrf", "method"):
            return hidden_field("_token" if name == "csrf" else "_method", span)
        if name in ("class", "style"):
            return joined(
                [Text.of(f'{name}="', span), Opaque.at(span, "text"), Text.of('"', span)], span
            )
        if name in directives.PRINT_TEXT:
            return Opaque.at(span, "text")
        if name == "slot":
            slot, value = (*self.arguments(part.code), None)[:2]
            self._set_slot(slot, value, span)
        if name in directives.PRINT_NOTHING:
            return None
        given = self.arguments(part.code)
        first = next(iter(given), None)
        if name in directives.FLAGS:
            word, outcome = Text.of(name, span), values.truth(first)
            return values.either(word, None, span) if outcome is None else word if outcome else None
        if name == "lang":
            return self._application.call("trans", given, span)
        if name in directives.INCLUDES:
            self._include(name, given)
        elif name == "props":
            props.declare(self.scope, first, span)
        elif name == "aware":
            props.inherit(self.scope, first, [c.variables for c in self._components], span)
        elif name not in directives.KNOWN and guesses.HOLDS_NO_FIELDS.search(name):
            return Opaque.at(span, "text")
        elif name == "inject":
            self.scope.forget([values.string(first)], span)
        else:
            raise NotKnownError
        return None

    def _enter(self, view: SourceFile, variables: dict[str, Value], is_open: bool) -> None:
        if self._views.count(view) >= _MOST_REENTRIES:
            self._print(Opaque.at(Span(view, 0, 0), "markup"), Span(view, 0, 0))
            return
        outer, self.scope = self.scope, Scope(self._application, variables, is_open)
        self._application.spend(len(variables))
        self._views.append(view)
        self.run(self._application.template(view))
        self._views.pop()
        self.scope = outer

    def _include(self, directive: str, given: list[Value]) -> None:
        outcome: bool | None = True
        if directive in ("includewhen", "includeunless") and given:
            outcome, given = values.truth(given[0]), given[1:]
            outcome = outcome if outcome is None else outcome == (directive == "includewhen")
        if outcome is False:
            return
        name, data = (*given, None, None)[:2]
        view = self._application.view(values.string(name))
        if view is None:
            raise NotKnownError
        with self.under(*([] if outcome else [Arm.new()])):
            self._enter(view, self.scope.variables | _variables(data), self.scope.is_open)

    def _tag(self, part: Part) -> None:
        passed, name = self._passed(part), part.name
        if name.partition(":")[0] == "slot":
            written = values.camel(inline) if "-" in (inline := name[5:]) else inline
            named = passed.items.get("name", Item(part.span, None)).value
            self._fill(Text.of(written, part.span) if written else named, part)
            return
        # What is around a form is none of its parts, and must not make it vanish.
        if not _FORM.search(part.span.file.data, *part.inside[1:]):
            with suppress(NotKnownError):
                if name == "dynamic-component" and "component" in passed.items:
                    name = values.string(passed.items.pop("component").value)
                outer = self.scope.variables.get("attributes")
                self._component(resolve(self._application, name, passed, outer), part)
                return
        self._unknown_component(part, passed)

    def _passed(self, tag: Part) -> Passed:
        passed = Passed({}, set(), tag.span)
        for name, span, written, is_bound in tag.token.given:
            code = tag.given[written] if written else None
            value: Value = True
            if isinstance(code, Code):
                value = self.first(code)
            elif code is not None:
                pieces = [piece._replace(uses=None) for piece in self._captured(code)]
                value = Text(tuple(pieces) or _as_written(written or span).pieces)
            passed.items[name] = Item(span, value)
            passed.bound.update([name] if is_bound else [])
        return passed

    def _old_component(self, block: Part) -> None:
        name, data = (*self.arguments(block.code), None, None)[:2]
        if not _FORM.search(block.span.file.data, *block.inside[1:]):
            with suppress(NotKnownError):
                if view := self._application.view(values.string(name)):
                    self._component(Component(view, _variables(data)), block)
                    return
        self._print(Opaque.at(block.span, "markup"), block.span)
        self._in_place(block)

    def _component(self, component: Component, tag: Part) -> None:
        self._components.append(opened := _Open(component.variables, {}))
        slot = Text(tuple(trimmed(self._captured(tag.body))), True)
        uses, self._uses = self._uses, (*self._uses, Use(tag.span))
        with self.under(*[Arm.new()] * component.is_optional):
            variables = component.variables | {"slot": slot} | opened.slots
            self._enter(component.view, variables, component.is_open or ANY in opened.slots)
        self._uses = uses
        self._components.pop()

    def _fill(self, name: Value, slot: Part) -> None:
        if not self._components or ANY in self._components[-1].variables:
            with self.under(Arm.new()):
                self.run(slot.body)
        else:
            content = Text(tuple(trimmed(self._captured(slot.body))), True)
            self._set_slot(name, content, slot.span)

    def _set_slot(self, name: Value, value: Value, span: Span) -> None:
        if not self._components:
            return
        slots = self._components[-1].slots
        key = (name.known if isinstance(name, Text) else None) or ANY
        slots[key] = values.either(value, slots.get(key), span) if self.when else value

    def _in_place(self, tag: Part) -> None:
        """Print the slots of a component that is not rendered, where they stand."""
        self._components.append(_Open({ANY: None}, {}))
        with self.under(Arm.new()):
            self.run(tag.body)
        self._components.pop()

    def _unknown_component(self, tag: Part, passed: Passed) -> None:
        file, start, end = span = tag.span
        opening = Text((Piece(f"<x-{tag.name} ".encode(), Span(file, start, start + 1)),))
        closing = Text((Piece(b" >", Span(file, end - 1, end)),))
        self._print(joined([opening, passed.bag(), closing], span), span)
        self._in_place(tag)
        self._print(Text.of(f"</x-{tag.name}>", tag.end.span if tag.end else span), span)


def _as_written(span: Span) -> Text:
    return Text((Piece(span.file.data[span.start : span.end], span),))


def _variables(data: Value) -> dict[str, Value]:
    return {str(key): item.value for key, item in values.array(data or Array({})).items.items()}
