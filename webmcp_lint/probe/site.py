"""Putting the visits together: each tool once with its pages, and each fault once."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from webmcp_lint.model import standard
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.forms import Attribute
from webmcp_lint.model.live import BlockedPage, NeverOffered, Overlap, Refusal
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Fact, Package, Tool
from webmcp_lint.model.visits import Markup, Offer, Rejection, Visit
from webmcp_lint.probe.received import Reading, Receiver, at_address
from webmcp_lint.probe.sources import Sources
from webmcp_lint.probe.tracing import Tracer
from webmcp_lint.source.project import Project


class _Sighting(NamedTuple):
    """One tool on one page."""

    offer: Offer
    visit: Visit
    call: Span | None
    written: Tool | None
    markup: Reading

    @property
    def identity(self) -> object:
        """The same wherever all that a rule can see of it is, and its place in the source."""
        offer, (form, facts) = self.offer, self.markup
        fields = form.form.fields if form and form.form else ()
        return (
            (json.dumps(offer.definition), offer.is_form, offer.exposed_to, offer.signal),
            self.written and self.written.span,
            tuple((field.name, field.type, field.lost, field.hiding) for field in fields),
            tuple((a.name, a.element, a.text) for a in facts if isinstance(a, Attribute)),
        )


class Site:
    def __init__(self, visits: Sequence[Visit], sources: Sources, project: Project) -> None:
        self.tracer = Tracer(sources, project)
        self.facts: list[Fact] = []
        # The forms that the browser made no tool of, for want of a name or a description.
        self.broken_forms: list[Tool] = []
        # The first page of each tool, form and fact, by its `id`.
        self.first_pages: dict[int, str] = {}
        # The source's own tool for each that was offered, by `id` too.
        self.written: dict[int, Tool] = {}
        self._sources = sources
        self._receiver = Receiver()
        self._known: set[object] = set()
        self._refused: set[str | None] = set()
        self._pages: dict[str, list[Tool]] = {}
        self.tools = self._offered(visits)
        for visit in visits:
            self._add_failures(visit)
        self._unseen = sources.without({tool.name for tool in self.tools})
        if any(not (visit.failure or visit.blocker) for visit in visits):
            unseen = (tool for tool in self._unseen if tool.name not in self._refused)
            self.facts += [NeverOffered(tool.span_of_name, tool) for tool in unseen]

    @property
    def package(self) -> Package:
        pages = {page: tuple(tools) for page, tools in self._pages.items()}
        return Package("", tuple(self.tools), tuple(self.facts), (), pages, Polyfills(), True)

    @property
    def overlap(self) -> Overlap:
        def names(tools: Sequence[Tool]) -> set[str]:
            return {tool.name for tool in tools if tool.name}

        both = names([tool for tool in self.tools if id(tool) in self.written])
        return Overlap(*map(sorted, (both, names(self._unseen), names(self.tools) - both)))

    def _offered(self, visits: Sequence[Visit]) -> list[Tool]:
        groups: dict[object, list[_Sighting]] = {}
        for visit in visits:
            for sighting in (self._sighting(offer, visit) for offer in visit.offers):
                groups.setdefault(sighting.identity, []).append(sighting)
        tools = []
        for group in groups.values():
            pages = [*dict.fromkeys(sighting.visit.address for sighting in group)]
            if tool := self._tool(group[0], frozenset(pages)):
                tools.append(tool)
                for page in pages:
                    self._pages.setdefault(page, []).append(tool)
        return tools

    def _sighting(self, offer: Offer, visit: Visit) -> _Sighting:
        name, description, schema = map(
            offer.definition.get, ("name", "description", "inputSchema")
        )
        call = self.tracer.calls.in_source(offer.stack)
        written = self._sources.match(name, description, offer.is_form, offer.frame, call, schema)
        own = (
            m for m in visit.markup if offer.is_form and (m.tool, m.frame) == (name, offer.frame)
        )
        readings = (self._receiver.markup(markup, at_address(offer.frame)) for markup in own)
        return _Sighting(offer, visit, call, written, next(readings, Reading(None, [])))

    def _tool(self, sighting: _Sighting, pages: frozenset[str]) -> Tool | None:
        (offer, visit, call, written, (form, attributes)), tracer = sighting, self.tracer
        stand_in = call or tracer.calls.as_served(offer.stack, offer.frame)
        tool, problems = self._receiver.offer(offer, stand_in)
        self._add(problems, visit)
        self._add_attributes(attributes, written, visit)
        if tool is None:
            return None
        tool = _with_form(tool, form) if form else tool
        tool = tracer.onto(tool, written) if written else tracer.unmatched(tool, call, visit)
        tool = tool._replace(pages=pages)
        self.first_pages[id(tool)] = visit.address
        self.written |= {id(tool): written} if written else {}
        return tool

    def _add_failures(self, visit: Visit) -> None:
        blocker = visit.blocker
        lost = [rejection.name for rejection in visit.rejections]
        for rejection in () if blocker else visit.rejections:
            refusal = self._refusal(rejection, visit)
            place = None if is_address(refusal.span.file.path) else refusal.span
            if self._is_new(refusal.name, refusal.description, refusal.reason, place):
                self._add([refusal], visit)
        for markup in (markup for markup in visit.markup if markup.tool is None):
            lost.append(self._add_unregistered(markup, visit))
        self._refused.update(lost)
        if blocker and self._is_new(visit.address):
            names = tuple(dict.fromkeys(filter(None, lost)))
            self._add(
                [BlockedPage(at_address(visit.address), visit.address, blocker, names)], visit
            )

    def _refusal(self, rejection: Rejection, visit: Visit) -> Refusal:
        span, call = self.tracer.refusal(rejection, visit)
        return Refusal(
            span,
            rejection.name,
            rejection.error,
            rejection.reason,
            visit.address,
            visit.obstacles.get(rejection.frame),
            call,
            is_by_polyfill=rejection.is_by_polyfill,
            description=rejection.description,
        )

    def _add_unregistered(self, markup: Markup, visit: Visit) -> str | None:
        """Gives the form's name, if it is a form and has one."""
        form, attributes = self._receiver.markup(markup, at_address(markup.frame))
        written = form and self._sources.match(form.name, form.description, True, markup.frame)
        self._add_attributes(attributes, written, visit)
        if form is None:
            return None
        form = self.tracer.onto(form, written) if written else form
        obstacle = visit.obstacles.get(markup.frame)
        is_taken = any(
            (o.definition["name"], o.frame) == (form.name, markup.frame) for o in visit.offers
        )
        is_whole = form.description is not None and standard.NAME_PATTERN.fullmatch(form.name or "")
        if not self._is_new(
            form.name, form.description, is_taken, obstacle, written and written.span
        ):
            return form.name
        if not is_whole:
            self.broken_forms.append(form)
            self.first_pages[id(form)] = visit.address
        elif not visit.blocker and (not obstacle or obstacle.is_policy):
            refusal = Refusal(form.span_of_name, form.name, "", "", visit.address, obstacle)
            self._add([refusal._replace(is_taken=is_taken)], visit)
        return form.name

    def _add_attributes(self, seen: Sequence[Fact], form: Tool | None, visit: Visit) -> None:
        for fact in seen:
            if not isinstance(fact, Attribute):
                continue
            if self._is_new(fact.name, fact.element, fact.text, fact.siblings, form and form.span):
                place = self._sources.place_of(fact, form)
                self._add([fact._replace(span=place or fact.span)], visit)

    def _add(self, facts: Sequence[Fact], visit: Visit) -> None:
        self.facts += facts
        self.first_pages |= dict.fromkeys(map(id, facts), visit.address)

    def _is_new(self, *key: object) -> bool:
        """A layout's fault shows on each of its pages."""
        is_new = key not in self._known
        self._known.add(key)
        return is_new


def _with_form(tool: Tool, form: Tool) -> Tool:
    """The protocol says nothing of a form's title, or of its fields."""
    members = dict(tool.definition.members)
    members |= {key: member for key, member in form.definition.members.items() if key == "title"}
    return tool._replace(definition=tool.definition._replace(members=members), form=form.form)
