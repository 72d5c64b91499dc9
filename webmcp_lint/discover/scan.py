"""Everything that starts from one file: its registrations, its forms and its use of the API."""

from collections.abc import Iterable
from itertools import filterfalse

from webmcp_lint.discover import blind_spots, consumers
from webmcp_lint.discover.duplicates.climb import find_spots
from webmcp_lint.discover.legacy.entry_points import (
    EntryPoint,
    entry_points,
    navigator_first,
    navigator_only,
    polyfill_code,
)
from webmcp_lint.discover.legacy.old_methods import OldCall, old_calls
from webmcp_lint.discover.legacy.polyfills import names_defined
from webmcp_lint.discover.markers import (
    LISTS_TOOLS,
    TRIAL_NAME,
    Markers,
    has_tool_markup,
    may_invent_an_api,
)
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.exported import exported_tools
from webmcp_lint.discover.registrations.libraries import Libraries
from webmcp_lint.discover.registrations.site_scan import SiteScan
from webmcp_lint.discover.registrations.sites import Site, sites_in
from webmcp_lint.discover.server.frameworks import has_framework
from webmcp_lint.discover.unknown_apis.uses import unknown_apis
from webmcp_lint.evaluate import FileLimitError, Machine
from webmcp_lint.model import standard
from webmcp_lint.model.lifecycle import Churn
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Fact
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.script import Script

_API_WORDS = [word.encode() for word in (standard.ENTRY_POINT, standard.REGISTER, standard.PROVIDE)]


class FileScan:
    def __init__(
        self, machine: Machine, libraries: Libraries, markers: Markers, document: Document
    ) -> None:
        self.path = document.file.path
        self.occurrences: list[Occurrence] = []
        self.facts: list[Fact] = []
        self.old_calls: list[OldCall] = []
        self.legacy_reads: list[EntryPoint] = []
        self.navigator_first: list[EntryPoint] = []
        # What a polyfill in this file supplies: the objects that it is on, and old methods.
        self.polyfills: set[str] = set()
        # The files in which a trail ended that a search by shape may pick up.
        self.broken: set[str] = set()
        self.registers = self.passes_signal = self.lists = False
        self.reads_document = self.reads_navigator = self.swaps_sets = False
        self._machine = machine
        self._libraries = libraries
        machine.damaged.clear()
        machine.renew_allowances()
        if is_json(self.path):
            self._add(exported_tools(machine.frame(document.scripts[0])))
            return
        try:
            with machine.file_budget.of(self.path):
                self._scan_source(markers, document)
        except FileLimitError:
            self.facts.append(blind_spots.out_of_steps(Span(document.file, 0, 0)))

    def _scan_source(self, markers: Markers, document: Document) -> None:
        machine = self._machine
        data, lowered = document.file.data, document.file.data.lower()
        is_of_the_api = markers.of_the_api(self.path, data, lowered)
        if is_of_the_api:
            words = [*_API_WORDS, *markers.exports]
            scripts = [s for s in document.scripts if any(map(s.mentions, (*words, b"ool")))]
            deep = [p for script in scripts if (p := blind_spots.too_deep(script, words))]
            self.facts += [*deep[:1], *blind_spots.in_other_languages(document)]
            self.facts += blind_spots.unread_code(document)
            if deep:
                return
            self._scan(document, scripts)
        if is_of_the_api or may_invent_an_api(data, lowered):
            self.facts += unknown_apis(machine, document)
        self._scan_lists_and_tokens(document, lowered)

    def _scan_lists_and_tokens(self, document: Document, lowered: bytes) -> None:
        machine = self._machine
        # Few files have these, so their code is imported on first use.
        if LISTS_TOOLS in document.file.data and self._is_near_the_api():
            from webmcp_lint.discover.listed_tools import plain_uses

            for script in document.scripts:
                self.facts += plain_uses(machine, script)
        if TRIAL_NAME in lowered:
            from webmcp_lint.discover.trials.expiry import expired_tokens

            self.facts += expired_tokens(machine, document)

    def _is_near_the_api(self) -> bool:
        """Many other things have a `getTools`, and it costs much to tell them from the API's."""
        project = self._machine.project
        roots = map(project.packages.root_of_file, project.mentioning(standard.ENTRY_POINT))
        return project.packages.root_of_file(self.path) in roots

    def _scan(self, document: Document, scripts: list[Script]) -> None:
        machine, data = self._machine, document.file.data
        frames = {script: machine.frame(script) for script in scripts}
        points = [point for frame in frames.values() for point in entry_points(frame)]
        own_code = polyfill_code(points)
        if owners := {point.owner for point in points if point.assigns and point.owner}:
            self.polyfills = {"api", *owners, *names_defined(scripts)}
        sites = [site for script in scripts for site in sites_in(machine, self._libraries, script)]
        with machine.file_budget.of(self.path):
            for site in sites:
                self._scan_site(site, sites)
        if own_code and not self.occurrences:
            self.facts.clear()
            self.broken.clear()
            return

        def is_own(script: Script, start: int) -> bool:
            return any(s is script and n.start_byte <= start < n.end_byte for s, n in own_code)

        points = [p for p in points if not is_own(p.script, p.node.start_byte)]
        self.reads_document = any(point.may_be_document for point in points)
        self.reads_navigator = any(point.owner in ("navigator", "") for point in points)
        self.legacy_reads = navigator_only(frames, points)
        self.navigator_first = navigator_first(points)
        if points and has_framework(machine):
            self._scan_for_the_server(points)
        for script, frame in frames.items():
            found = old_calls(frame)
            self.old_calls += [
                old for old in found if not is_own(script, old.member.node.start_byte)
            ]
            with machine.nearby():
                self.facts += [*consumers.listeners(frame), *consumers.consumer_calls(frame)]
            self.facts += blind_spots.made_at_run_time(script)
            self.lists |= any(syntax.members_named(script, "getTools"))
        self.swaps_sets = any(old.method == "clearContext" for old in self.old_calls)
        if has_tool_markup(data, data.lower()):
            self._scan_forms(document)
        for script in dict.fromkeys([*scripts, *(place.script for place in machine.damaged)]):
            if script.root.has_error:
                calls = [site.place.node for site in sites if site.place.script is script]
                self.facts += blind_spots.syntax_errors(
                    script, calls if script in scripts else None, machine.damaged
                )
        find_spots(machine, self.occurrences)

    def _scan_forms(self, document: Document) -> None:
        # Imported here, as most runs meet no form.
        from webmcp_lint.discover.forms.tool_forms import forms_in

        budget = self._machine.file_budget
        for found in forms_in(self._machine, document):
            self._add([found])
            if isinstance(found, Occurrence):
                budget.allow_for_tools(1)
                budget.allow_for_result(found.tool.definition, found.tool.files)

    def _scan_for_the_server(self, points: list[EntryPoint]) -> None:
        from webmcp_lint.discover.server.reads import reads_on_the_server

        reads = list(reads_on_the_server(self._machine, points))

        def is_same_fault(fact: Fact) -> bool:
            """To move it into an effect mends both."""
            return (
                isinstance(fact, Churn)
                and fact.kind == "render"
                and any(read.code.contains(fact.registration) for read in reads)
            )

        self.facts = [*filterfalse(is_same_fault, self.facts), *reads]

    def _add(self, everything: Iterable[Occurrence | Fact]) -> None:
        for found in everything:
            if isinstance(found, Occurrence):
                self.occurrences.append(found)
                self.facts += blind_spots.misdecoded(found.tool)
            else:
                self.facts.append(found)

    def _scan_site(self, site: Site, sites: list[Site]) -> None:
        scan = SiteScan(self._machine, site, sites)
        self._add([*scan.facts, *scan.occurrences])
        self.registers |= site.method == standard.REGISTER
        self.passes_signal |= scan.passes_signal
        for unknown in scan.unknowns:
            if unknown.kind not in ("fetched", "replaced"):
                self.broken |= {self.path, unknown.span.file.path}
