"""Putting the scans of single files together into packages."""

from collections.abc import Callable, Sequence

from webmcp_lint.discover.duplicates.clashes import clashes
from webmcp_lint.discover.legacy.polyfills import brought_by_hooks, published_polyfills
from webmcp_lint.discover.markers import Markers
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.old_api import old_api
from webmcp_lint.discover.registrations.inferred import inferred_tools
from webmcp_lint.discover.registrations.libraries import Libraries
from webmcp_lint.discover.scan import FileScan
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.source.memo import Question, TrackingMemo
from webmcp_lint.source.project import Project

# Told of a bug of the linter's own: the file or package in which it struck, and the exception.
OnCrash = Callable[[str, Exception], None]


class Discovery:
    def __init__(self, project: Project, declared: Sequence[Library]) -> None:
        self._project = project
        self._libraries = Libraries(project, declared)
        self._markers = Markers(self._libraries.rows)
        # What an evaluator remembers is read only once, so in an editor no two scans share one.
        is_tracked = isinstance(project.memo, TrackingMemo)
        self._shared = None if is_tracked else Evaluator(project, self._libraries.rows)

    def packages(self, on_crash: OnCrash) -> list[Package]:
        project = self._project
        by_root: dict[str, list[FileScan]] = {}
        for count, path in enumerate(project.paths, 1):
            project.progress(f"Reading files: {count:,} of {len(project.paths):,}")
            try:
                scan = project.memo.ask(self._scan, path)
            except Exception as error:
                on_crash(path, error)
                continue
            if scan:
                for root in set(map(self._root_of, (path, *(s.origin for s in scan.occurrences)))):
                    by_root.setdefault(root, []).append(scan)
        project.progress("Checking tools")
        found = []
        for root, scans in sorted(by_root.items()):
            try:
                found.append(project.memo.ask(self._package, root, tuple(scans)))
            except Exception as error:
                on_crash(root, error)
        return found

    def _root_of(self, path: str) -> str:
        return path if path.lower().endswith(".json") else self._project.packages.root_of_file(path)

    def machine(self) -> Evaluator:
        return self._shared or Evaluator(self._project, self._libraries.rows)

    def _scan(self, path: str) -> FileScan | None:
        project = self._project
        if not self._markers.in_file(path, project.data(path)) or project.is_built(path):
            return None
        document = project.document(path)
        return (
            FileScan(self.machine(), self._libraries, self._markers, document) if document else None
        )

    def _package(self, root: str, scans: Sequence[FileScan]) -> Package:
        project = self._project
        occurrences = [
            s for scan in scans for s in scan.occurrences if self._root_of(s.origin) == root
        ]
        own = [scan for scan in scans if self._root_of(scan.path) == root]
        tools = _merged(project, occurrences)
        if broken := {path for scan in own for path in scan.broken}:
            everything = [s.tool for scan in scans for s in scan.occurrences]
            tools += {
                t.span: t for t in inferred_tools(self.machine(), root, broken, everything)
            }.values()
        polyfills = Polyfills(
            tuple(published_polyfills(project, root, (own or scans)[0].path))
            or brought_by_hooks(tools),
            frozenset(name for scan in scans for name in scan.polyfills),
            any(scan.reads_navigator for scan in scans),
        )
        facts = [fact for scan in own for fact in scan.facts]
        facts += old_api(own)
        pages: dict[str, list[Tool]] = {}
        for tool in tools:
            for page in tool.pages or [""]:
                pages.setdefault(page, []).append(tool)
        return Package(
            root,
            tuple(tools),
            tuple(dict.fromkeys(facts)),
            tuple(dict.fromkeys(self._clashes(root, scans))),
            {page: tuple(found) for page, found in pages.items()},
            polyfills,
        )

    def _clashes(self, root: str, scans: Sequence[FileScan]) -> list[Clash]:
        by_name: dict[str | None, dict[Occurrence, Question]] = {}
        for scan in scans:
            for found in (s for s in scan.occurrences if self._root_of(s.origin) == root):
                by_name.setdefault(found.tool.name, {})[found] = self._scan, (scan.path,)
        swaps_sets = any(scan.swaps_sets for scan in scans)
        every: list[Clash] = []
        for group in by_name.values():
            # The evaluators of the scans are asked further.
            with self._project.memo.adding_to(group.values()):
                every += clashes(self._project, list(group), swaps_sets)
        return every


def _merged(project: Project, occurrences: list[Occurrence]) -> list[Tool]:
    """One definition is one tool, however many calls register it."""
    groups: dict[tuple[str | None, Span], list[Occurrence]] = {}
    for occurrence in occurrences:
        groups.setdefault(occurrence.tool.identity, []).append(occurrence)
    tools = []
    for group in groups.values():
        best = min(
            group,
            key=lambda found: (
                any(r.is_fallback for r in found.tool.registrations),
                found.tool.kind == "inferred",
                found.tool.is_possible or found.tool.has_possible_name,
                not found.tool.is_complete,
                found.replaces_all,
            ),
        ).tool
        registrations = {r.span: r for s in group for r in s.tool.registrations}
        registrations |= {r.span: r for r in best.registrations}
        tools.append(
            best._replace(
                registrations=tuple(registrations.values()),
                files=frozenset(path for s in group for path in s.tool.files),
                pages=best.pages
                or frozenset(page for s in group for page in project.pages.loading(s.origin)),
            )
        )
    return sorted(tools, key=lambda tool: (tool.span.order, tool.name or ""))
