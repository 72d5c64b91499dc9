"""What the browser got, as the tools and facts that rules judge."""

import json
import os
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.exported import as_form, exported_tools
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model import limits
from webmcp_lint.model.forms import Attribute
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.surface import Fact, Registration, Tool
from webmcp_lint.model.values import Array, Const, Member, Object, Special, Value
from webmcp_lint.model.visits import Markup, Offer
from webmcp_lint.source.document import Document, parse
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store


class Received(SourceFile):
    """Text that we have written from the browser's state. No report shows it.

    It gives each value a span of its own. A finding there is shown at a stand-in.
    """

    def __init__(self, path: str, text: str, stand_in: Span) -> None:
        super().__init__(path, text.encode(errors="replace"))
        self.stand_in = stand_in
        # Parts of the text that have a better stand-in, the outer ones first.
        self.nearer: list[tuple[Span, Span]] = []


def shown_at(span: Span) -> Span:
    file = span.file
    if not isinstance(file, Received):
        return span
    return next((at for part, at in reversed(file.nearer) if part.contains(span)), file.stand_in)


def at_address(address: str) -> Span:
    return Span(SourceFile(address, b""), 0, 0)


class Reading(NamedTuple):
    tool: Tool | None
    facts: list[Fact]


class Receiver:
    """Reads with the same code as `check`, from text that has no file."""

    def __init__(self) -> None:
        self._machine = Evaluator(Project([], Store(), lambda _: False))
        self._numbers = count()

    def offer(self, offer: Offer, stand_in: Span) -> Reading:
        text = json.dumps([_down_to(2 * limits.VALUE_DEPTH, offer.definition)], indent=1)
        document = self._document(text, ".json", stand_in)
        tool, facts = _reading(exported_tools(self._machine.frame(document.scripts[0])))
        if tool and offer.is_form:
            tool = as_form(tool)
        elif tool:
            tool = tool._replace(kind="script", registrations=(_registration(offer, tool.span),))
        return Reading(tool, facts)

    def markup(self, markup: Markup, stand_in: Span) -> Reading:
        # Imported here, as many pages have no form.
        from webmcp_lint.discover.forms.tool_forms import forms_in

        document = self._document(markup.html, ".html", stand_in)
        tool, facts = _reading(forms_in(self._machine, document))
        return Reading(tool, [fact for fact in facts if isinstance(fact, Attribute)])

    def _document(self, text: str, suffix: str, stand_in: Span) -> Document:
        path = os.path.join(os.devnull, f"{next(self._numbers)}{suffix}")
        self._machine.renew_allowances()
        return parse(Received(path, text, stand_in))


def _down_to(depth: int, data: object) -> object:
    """No rule reads past the limit, and indented text grows with the square of its depth."""
    if isinstance(data, dict):
        return {key: _down_to(depth - 1, part) for key, part in data.items() if depth}
    return [_down_to(depth - 1, part) for part in data if depth] if isinstance(data, list) else data


def _reading(found: Iterator[Occurrence | Fact]) -> Reading:
    everything = list(found)
    tool = next((one.tool for one in everything if isinstance(one, Occurrence)), None)
    return Reading(tool, [one for one in everything if not isinstance(one, Occurrence)])


def _registration(offer: Offer, span: Span) -> Registration:
    given: dict[str, Value] = {}
    if offer.signal == "bare":
        return Registration(span, Special("signal", span))
    if offer.signal == "given":
        given["signal"] = Special("signal", span)
    if offer.exposed_to:
        given["exposedTo"] = Array(tuple(Const(origin, span) for origin in offer.exposed_to), span)
    members = {key: Member(span, value, span) for key, value in given.items()}
    return Registration(span, Object(members, span))
