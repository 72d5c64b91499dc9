"""Everything that starts from one file: its registrations, its forms and its use of the API."""

import re

from webmcp_lint.discover import blind_spots, consumers, lifecycle
from webmcp_lint.discover.definitions import Received, bad_shape, intended, received_at
from webmcp_lint.discover.entry_points import (
    EntryPoint,
    entry_points,
    navigator_only,
    polyfill_code,
)
from webmcp_lint.discover.exported import exported_tools
from webmcp_lint.discover.forms import forms_in, has_tool_markup
from webmcp_lint.discover.old_methods import OldCall, old_calls
from webmcp_lint.discover.routes import routes_to
from webmcp_lint.discover.sighting import Sighting
from webmcp_lint.discover.sites import Site, marker_of, sites_in
from webmcp_lint.discover.tools import build_tools
from webmcp_lint.evaluate.freeze import Freezer
from webmcp_lint.evaluate.libraries import Libraries
from webmcp_lint.evaluate.machine import Machine
from webmcp_lint.evaluate.terms import Gap, Obj, Term, gap_for, is_nullish
from webmcp_lint.model import standard
from webmcp_lint.model.surface import BadCall, Fact, Registration, Tool, ToolKind
from webmcp_lint.model.values import Object, Unknown, Value, is_special
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import is_declaration, is_json
from webmcp_lint.source.script import Script

_API_WORDS = [word.encode() for word in (standard.ENTRY_POINT, standard.REGISTER, standard.PROVIDE)]
_OTHER_WORDS = (b"unregistertool", b".executetool(", b"toolactivated", b"toolcancel")


class Markers:
    """The words for which a file is worth parsing."""

    def __init__(self, libraries: Libraries) -> None:
        self.exports = sorted({marker_of(row) for row in libraries.rows})
        self._common = [word for word in self.exports if b"mcp" not in word.lower()]

    def in_file(self, path: str, data: bytes) -> bool:
        if is_json(path) or b"odelContext" in data or b"provideContext" in data:
            return not is_declaration(path)
        lowered = data.lower()
        exports = self.exports if b"mcp" in lowered else self._common
        if any(map(data.__contains__, exports)):
            return not is_declaration(path)
        if b"tool" not in lowered:
            return False
        if b"registerTool" in data:
            return b"@modelcontextprotocol/" not in data and not is_declaration(path)
        return has_tool_markup(data, lowered) or any(word in lowered for word in _OTHER_WORDS)


class FileScan:
    def __init__(self, machine: Machine, markers: Markers, document: Document) -> None:
        self.path = document.file.path
        self.sightings: list[Sighting] = []
        self.facts: list[Fact] = []
        self.old_calls: list[OldCall] = []
        self.legacy_reads: list[EntryPoint] = []
        # The objects on which this file installs a context of its own.
        self.polyfills: set[str] = set()
        # The files in which a trail ended that a search by shape may pick up.
        self.broken: set[str] = set()
        self.registers = self.passes_signal = self.reads_document = self.swaps_sets = False
        self._machine = machine
        machine.visited.clear()
        if is_json(self.path):
            for found in exported_tools(machine.at(document.scripts[0])):
                self._add(found)
            return
        words = [*_API_WORDS, *markers.exports]
        scripts = [s for s in document.scripts if any(map(s.mentions, (*words, b"ool")))]
        deep = [p for script in scripts if (p := blind_spots.too_deep(script, words))]
        self.facts += deep[:1]
        if not deep:
            self._scan(document, scripts)

    def _scan(self, document: Document, scripts: list[Script]) -> None:
        machine, data = self._machine, document.file.data
        frames = {script: machine.at(script) for script in scripts}
        points = [point for frame in frames.values() for point in entry_points(frame)]
        own_code = polyfill_code(points)
        self.polyfills = {point.owner for point in points if point.assigns and point.owner}
        sites = [site for script in scripts for site in sites_in(machine, script)]
        for site in sites:
            self._scan_site(site)
        if own_code and not self.sightings:
            self.facts.clear()
            self.broken.clear()
            return

        def is_own(script: Script, start: int) -> bool:
            return any(s is script and n.start_byte <= start < n.end_byte for s, n in own_code)

        points = [p for p in points if not is_own(p.script, p.node.start_byte)]
        self.reads_document = any(point.may_be_document for point in points)
        self.legacy_reads = navigator_only(frames, points)
        for script, frame in frames.items():
            found = old_calls(frame)
            self.old_calls += [old for old in found if not is_own(script, old.call.start_byte)]
            with machine.without_callers():
                self.facts += [*consumers.listeners(frame), *consumers.consumer_calls(frame)]
            self.facts += [
                *blind_spots.made_at_run_time(script),
                *blind_spots.in_strings(script, scripts),
            ]
            if problems := list(blind_spots.applied(frame)):
                self.facts += problems
                self.broken.add(self.path)
        self.swaps_sets = any(old.method == "clearContext" for old in self.old_calls)
        if has_tool_markup(data, data.lower()):
            for found_in_form in forms_in(machine, document):
                self._add(found_in_form)
        for script in dict.fromkeys([*scripts, *(place.script for place in machine.visited)]):
            calls = [site.place.node for site in sites if site.place.script is script]
            if script.root.has_error:
                self.facts += blind_spots.syntax_errors(script, calls, machine.visited)

    def _add(self, found: Sighting | Fact) -> None:
        if isinstance(found, Sighting):
            self.sightings.append(found)
            self.facts += blind_spots.misdecoded(found.tool)
        else:
            self.facts.append(found)

    def _scan_site(self, site: Site) -> None:
        span = site.place.script.span(syntax.callee(site.place.node))
        is_fallback = not site.library and lifecycle.is_fallback(site)
        if site.kind == "detached":
            self.facts.append(BadCall("detached", span))
            if site.skipped:
                return
        everything = received_at(self._machine, site)
        gaps: list[Gap] = []
        for received in everything:
            shape = bad_shape(site, received)
            if shape and not is_fallback:
                self.facts.append(BadCall(shape, span))
            if shape and is_fallback:
                continue
            options = None
            if received.options and not site.library and not shape:
                options = Freezer(self._machine).value(self._machine.attempt(received.options.get))
                self.passes_signal = self.passes_signal or not _lacks_signal(options)
                options = lifecycle.with_abort(site, options)
            registration = Registration(span, options, is_fallback)
            for term in intended(site, received) if shape else [received.term]:
                gaps += self._add_definition(site, received, term, registration)
        if not everything and not (site.kind == "provide" or (site.library and site.library.key)):
            gaps.append(Gap("nothing is seen to be put in its list", span))
        if len(gaps) < len(everything):
            # Code that never runs to its end adds no tool to a list that others do fill.
            gaps = [gap for gap in gaps if gap.kind not in ("uncalled", "thrown")]
        if gaps and not is_fallback:
            gap = min(gaps, key=lambda found: found.kind != "limit")
            self.facts.append(blind_spots.unresolved(span, gap))
            self.broken |= {
                p for g in gaps if g.kind != "fetched" for p in (self.path, g.span.file.path)
            }
        if site.kind in ("register", "provide"):
            self._add_lifecycle(site, is_fallback)

    def _add_definition(
        self, site: Site, received: Received, term: Term, registration: Registration
    ) -> list[Gap]:
        if not isinstance(term, Obj):
            return [] if is_nullish(term) else [gap_for(term)]
        kind: ToolKind = "library" if site.library else "script" if site.is_certain else "inferred"
        tools, problems = build_tools(received.frame, term, kind, registration, site.library)
        self.facts += problems
        gap = gap_for(self._machine.attempt(lambda: term.get("name")))
        identified = [tool for tool in tools if _is_identified(tool, gap)]
        for tool in identified:
            exact = received.exact and len(tools) == 1
            self._add(
                Sighting(
                    tool,
                    received.frame,
                    site.place,
                    received.position,
                    exact,
                    site.kind == "provide",
                )
            )
        return [] if len(identified) == len(tools) else [gap]

    def _add_lifecycle(self, site: Site, is_fallback: bool) -> None:
        frame = self._machine.at(site.place.script)
        routes = routes_to(frame, site.place)
        if site.kind == "register":
            self.registers = True
            self.facts.append(lifecycle.call_facts(frame, site, routes))
        if not is_fallback:
            self.facts += lifecycle.effects(frame, site, routes)


def _lacks_signal(options: Value) -> bool:
    return is_special(options, "undefined") or (
        isinstance(options, Object) and options.lacks("signal")
    )


def _is_identified(tool: Tool, gap: Gap) -> bool:
    """With neither name nor description known, even in part, there is nothing to list."""
    definition = tool.definition
    texts = [definition.members.get(key) for key in ("name", "description")]
    if gap.kind == "dynamic" and all(m and re.search(r":\s*[`'\"]", m.span.text) for m in texts):
        return True
    return not all(
        isinstance(definition.get(key), Unknown)
        or (definition.open and key not in definition.members)
        for key in ("name", "description")
    )
