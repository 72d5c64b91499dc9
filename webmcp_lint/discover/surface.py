"""Putting the scans of single files together into packages."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from webmcp_lint.discover.duplicates.clashes import clashes
from webmcp_lint.discover.legacy.polyfills import brought_by_hooks, published_polyfills
from webmcp_lint.discover.markers import Markers
from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.old_api import old_api
from webmcp_lint.discover.registrations.inferred import inferred_tools
from webmcp_lint.discover.registrations.libraries import Libraries
from webmcp_lint.discover.scan import FileScan
from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.source.project import Project

# Told of a bug of the linter's own: the file or package in which it struck, and the exception.
OnCrash = Callable[[str, Exception], None]


class _Kept(NamedTuple):
    """A scan, with the files that it read and the words that it searched for."""

    scan: FileScan | None
    paths: set[str]
    words: set[bytes]


class Discovery:
    """With `incremental`, each file is scanned apart, and again only when `changed` says so."""

    def __init__(
        self, project: Project, declared: Sequence[Library], incremental: bool = False
    ) -> None:
        self._project = project
        self._libraries = Libraries(project, declared)
        self._markers = Markers(self._libraries.rows)
        self._shared = None if incremental else Evaluator(project, self._libraries.rows)
        self._kept: dict[str, _Kept] = {}
        self._packages: dict[str, tuple[list[FileScan], Package]] = {}

    def changed(self, path: str, before: bytes) -> None:
        self._project.refresh(path)
        texts = before, self._project.data(path)
        for other, kept in list(self._kept.items()):
            if (
                other == path
                or path in kept.paths
                or any((word in texts[0]) != (word in texts[1]) for word in kept.words)
            ):
                del self._kept[other]
        self._packages.pop(self._project.packages.root_of_file(path), None)

    def packages(self, on_crash: OnCrash) -> list[Package]:
        project = self._project
        by_root: dict[str, list[FileScan]] = {}
        for count, path in enumerate(project.paths, 1):
            if path not in self._kept:
                project.progress(f"Reading files: {count:,} of {len(project.paths):,}")
                project.paths_used, project.words_used = set(), set()
                try:
                    scan = self._scan(path)
                except Exception as error:
                    on_crash(path, error)
                    continue
                self._kept[path] = _Kept(scan, project.paths_used, project.words_used)
            if scan := self._kept[path].scan:
                for root in {
                    self._root_of(path),
                    *(self._root_of(s.origin) for s in scan.occurrences),
                }:
                    by_root.setdefault(root, []).append(scan)
        project.paths_used, project.words_used = set(), set()
        project.progress("Checking tools")
        found = []
        for root, scans in sorted(by_root.items()):
            try:
                if root not in self._packages or self._packages[root][0] != scans:
                    self._packages[root] = scans, self._package(root, scans)
                found.append(self._packages[root][1])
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

    def _package(self, root: str, scans: list[FileScan]) -> Package:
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
            tuple(
                dict.fromkeys(clashes(project, occurrences, any(scan.swaps_sets for scan in scans)))
            ),
            {page: tuple(found) for page, found in pages.items()},
            polyfills,
        )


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
