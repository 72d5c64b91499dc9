"""The tools of one registration site, and what keeps any from being read."""

from collections.abc import Sequence

from webmcp_lint.discover import blind_spots
from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.lifecycle import calls, signals, teardown
from webmcp_lint.discover.lifecycle.dependencies import dependencies_of
from webmcp_lint.discover.lifecycle.freshness import stale_reads
from webmcp_lint.discover.lifecycle.losses import losses
from webmcp_lint.discover.lifecycle.renders import churn, churn_of_list
from webmcp_lint.discover.lifecycle.routes import routes_to
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.definitions import (
    Received,
    bad_shape,
    intended,
    received_at,
)
from webmcp_lint.discover.registrations.sites import Site
from webmcp_lint.discover.registrations.tools import build_tools
from webmcp_lint.evaluate import FileLimitError, Freezer, Machine, Obj, Point, Term, terms
from webmcp_lint.model.standard import PROVIDE, REGISTER
from webmcp_lint.model.surface import BadCall, Fact, Registration, Tool, ToolKind
from webmcp_lint.model.values import Object, Unknown, Value, is_special
from webmcp_lint.source import syntax


class SiteScan:
    """`neighbours` are all the sites of its file, one of which it may be a retry of."""

    def __init__(self, machine: Machine, site: Site, neighbours: Sequence[Site]) -> None:
        self.occurrences: list[Occurrence] = []
        self.facts: list[Fact] = []
        # Why some of its tools cannot be read.
        self.unknowns: list[Unknown] = []
        self.passes_signal = False
        self._machine = machine
        self._site = site
        self._span = site.place.script.span(syntax.callee(site.place.node))
        self._is_fallback = False
        machine.file_budget.allow_for_a_registration()
        try:
            self._read(neighbours)
        except FileLimitError:
            self.passes_signal = True  # for all that is known
            self.facts.append(blind_spots.out_of_steps(self._span))

    def _read(self, neighbours: Sequence[Site]) -> None:
        machine, site = self._machine, self._site
        at = machine.at(site.place)
        self._is_fallback = bool(site.call) and calls.is_fallback(at, [n.place for n in neighbours])
        is_detached = site.method == REGISTER and site.call and site.call.is_detached
        if is_detached:
            self.facts.append(BadCall("detached", self._span))
        if not (is_detached and site.call and site.call.how == "each"):
            self._scan()
        if site.call and site.call.how == "call" and not site.call.is_detached:
            self._scan_lifetime(site.call, at)
        elif site.library and site.library.behaviour.takes_dependencies:
            self.facts += machine.gather(churn_of_list(dependencies_of(at), at))

    def _scan_lifetime(self, call: ApiCall, at: Point) -> None:
        routes, gather = routes_to(at), self._machine.gather
        self.facts += [calls.call_facts(at, routes)] if call.method == REGISTER else []
        if self._is_fallback:
            return
        for route in routes:
            effect = teardown.effect_on(call, route)
            self.facts += [effect] if effect else []
            if call.method == REGISTER:
                self.facts += gather(
                    churn(route, bool(effect and (effect.aborts or effect.unregisters)))
                )
        self.facts += gather(losses(call, routes)) if self.passes_signal else []

    def _scan(self) -> None:
        site, everything = self._site, received_at(self._machine, self._site)
        unknowns = [unknown for received in everything for unknown in self._add(received)]
        if not everything and not (site.method == PROVIDE or (site.library and site.library.key)):
            unknowns.append(Unknown("nothing is seen to be put in its list", self._span))
        if len(unknowns) < len(everything):
            # Code that never runs to its end adds no tool to a list that others do fill.
            unknowns = [u for u in unknowns if u.kind not in ("uncalled", "thrown")]
        if not (
            self.occurrences or self.facts or unknowns or site.library or site.method == PROVIDE
        ):
            unknowns.append(Unknown("it is not seen to be given a tool", self._span))
        if unknowns and not self._is_fallback:
            self.unknowns = unknowns
            first = min(
                unknowns, key=lambda found: (found.kind != "limit", found.kind == "replaced")
            )
            self.facts.append(blind_spots.unresolved(self._span, first))

    def _add(self, received: Received) -> list[Unknown]:
        shape = bad_shape(self._site, received)
        if shape and self._is_fallback:
            return []
        if shape:
            self.facts.append(BadCall(shape, self._span, received.likelihood != "exact"))
        options = None if shape or self._site.library else self._options(received)
        registration = Registration(
            self._span, options, self._is_fallback, self._site.owners, self._site.library
        )
        definitions = intended(received) if shape else [received.term]
        return [
            u for term in definitions for u in self._add_definition(received, term, registration)
        ]

    def _options(self, received: Received) -> Value | None:
        if received.options is None:
            return None
        term = self._machine.attempt(received.options.get)
        options = Freezer(received.at).value(term)
        is_missing = is_special(options, "undefined")
        self.passes_signal |= not (
            is_missing
            or self._is_fallback
            or (isinstance(options, Object) and options.lacks("signal"))
        )
        return signals.with_abort(received.at, term, options)

    def _add_definition(self, received: Received, term: Term, made: Registration) -> list[Unknown]:
        site = self._site
        if not isinstance(term, Obj):
            return [] if terms.is_nullish(term) else [terms.unknown_from(term)]
        kind: ToolKind = "library" if site.library else "script"
        if not site.is_certain or received.likelihood == "guessed":
            kind = "inferred"
        built = build_tools(received.at, term, kind, made, site.library)
        self.facts += built.problems
        other = built.other_name
        tools = [tool for tool in built.tools if _is_identified(tool, term, other)]
        if tools and not self._is_fallback:
            stale = stale_reads(received.at, term, tools[0].name, site.library)
            self.facts += self._machine.gather(stale)
        for tool in tools:
            self._machine.file_budget.allow_for_result(tool.definition, tool.files)
            is_possible = received.likelihood != "exact"
            is_always = received.is_always and len(built.tools) == 1 and not is_possible
            self.occurrences.append(
                Occurrence(
                    tool._replace(is_possible=is_possible),
                    received.at,
                    received.position,
                    is_always and not tool.has_possible_name,
                    site.method == PROVIDE,
                    has_switch=built.has_switch,
                )
            )
        has_more = other and other.kind != "replaced" and any(tool.name for tool in tools)
        return [other] if other and (has_more or len(tools) < len(built.tools)) else []


def _is_identified(tool: Tool, source: Obj, why_unnamed: Unknown | None) -> bool:
    """With neither name nor description known, even in part, there is nothing to list."""
    definition, keys = tool.definition, ("name", "description")
    written = [source.entries[key].lazy.span.text[:1] for key in keys if key in source.entries]
    are_templates = len(written) == 2 and set(written) <= {"`", '"', "'"}
    if are_templates and (why_unnamed is None or why_unnamed.kind == "dynamic"):
        return True
    return not all(
        isinstance(definition.get(key), Unknown)
        or (definition.open and key not in definition.members)
        for key in keys
    )
