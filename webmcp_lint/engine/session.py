"""One run over some paths. An editor keeps it, and checks again after each edit."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.discover.surface import Discovery
from webmcp_lint.engine.globs import Glob
from webmcp_lint.engine.judge import Judge, Ruling
from webmcp_lint.model import limits
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.live import Survey
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, Problem, Tool, package_of_facts
from webmcp_lint.rules.base import Rule
from webmcp_lint.source.listing import Progress
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store

# One level of evaluation takes up to this many Python frames.
_FRAMES_PER_LEVEL = 16


class Crash(NamedTuple):
    """A bug of the linter's own, which cost the findings of one file or one rule."""

    path: str
    message: str


class Inventory(NamedTuple):
    tools: list[Tool]
    problems: list[Problem]
    files: int
    # The root of each package that offers a tool, by the tool's identity.
    packages: Mapping[object, Sequence[str]] = {}


class Outcome(NamedTuple):
    findings: list[Finding]
    inventory: Inventory
    rules: dict[str, Rule]
    suppressed: int = 0
    baselined: int = 0
    fixed: int = 0
    # From `probe`.
    survey: Survey | None = None


@contextmanager
def deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, limits.EVALUATION_DEPTH * _FRAMES_PER_LEVEL))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


class Session:
    def __init__(
        self,
        paths: Sequence[str],
        flags: Flags,
        store: Store | None = None,
        progress: Progress = lambda _: None,
        configs: Configs | None = None,
    ) -> None:
        self.store = store or Store()
        self.crashes: list[Crash] = []
        # Those from which the paths came.
        self.globs: Sequence[Glob] = ()
        self._flags = flags
        self._found: list[Package] = []
        named = [os.path.realpath(path) for path in paths]
        for given, path in zip(paths, named, strict=True):
            if not os.path.lexists(path) and path not in self.store.buffers:
                raise LintError(f"{given}: no such file or folder")
        self.configs = configs = configs or Configs(flags, self.store)
        self.store.size_limit = lambda path: configs.of(path).size_limit
        self.project = Project(
            named,
            self.store,
            lambda path: configs.of(path).excludes(path),
            flags.force_exclude,
            progress,
        )
        for path in named:
            configs.in_folder(path if os.path.isdir(path) else os.path.dirname(path))
        configs.check_selection()
        declared = [library for config in configs.loaded for library in config.libraries]
        self._discovery = Discovery(self.project, declared)

    def inventory(self) -> Inventory:
        return self.surface()[1]

    def surface(self) -> tuple[list[Package], Inventory]:
        """All that was consulted, and the part of it that was asked for."""
        with deep_stack():
            packages = self._found = self._packages()
            return packages, self._inventory(packages)

    def check(self, with_fixes: bool = True) -> Outcome:
        packages, inventory = self.surface()
        judge = self._judge()
        with deep_stack():
            find = judge.findings if with_fixes else judge.bare_findings
            findings = find(packages, self.every_rule_runs)
        return Outcome(findings, inventory, self.configs.rules, judge.suppressed)

    def review(self) -> tuple[Inventory, list[list[Ruling]]]:
        """The tools, and the rulings behind each finding that `check` would give."""
        packages, inventory = self.surface()
        with deep_stack():
            return inventory, self._judge().faults(packages, self.every_rule_runs)

    def ran(self, rule: str, path: str) -> bool:
        """Whether this run would have reported the rule in that file."""
        is_gone = any(g.would_match(path) for g in self.globs) and not os.path.lexists(path)
        return (is_gone or self.project.is_shown(path)) and (
            rule in self.configs.of(path).settings(path).active or self.every_rule_runs
        )

    def is_part_of(self, span: Span, name: str) -> bool:
        """Whether a tool of that name has the place in its definition, as of the last check."""
        named = (tool for package in self._found for tool in package.tools if tool.name == name)
        return any(part.contains(span) for tool in named for part in tool.places)

    def count_tools(self, root: str) -> int:
        """Those of a whole package, as of the last check."""
        return len({tool.identity for p in self._found if p.root == root for tool in p.tools})

    @property
    def every_rule_runs(self) -> bool:
        return not (self._flags.select or self._flags.ignore)

    def _judge(self) -> Judge:
        return Judge(self.project, self.configs, self._discovery.machine, self.crashed)

    def _packages(self) -> list[Package]:
        self.crashes.clear()
        packages = self._discovery.packages(self.crashed)
        refused = [problem for problem, matters in self.store.refused.values() if matters]
        return [*packages, package_of_facts(refused)]

    def _inventory(self, packages: list[Package]) -> Inventory:
        is_shown = self.project.is_shown
        tools: dict[object, Tool] = {}
        roots: dict[object, list[str]] = {}
        for root, tool in ((package.root, tool) for package in packages for tool in package.tools):
            homes = [tool.span, *(registration.span for registration in tool.registrations)]
            is_left_out = self.project.is_excluded(tool.span.file.path) and not is_shown(
                tool.span.file.path
            )
            if any(is_shown(span.file.path) for span in homes) and not is_left_out:
                known = tools.setdefault(tool.identity, tool)
                both = {r.span: r for r in (*known.registrations, *tool.registrations)}
                tools[tool.identity] = known._replace(
                    registrations=tuple(both.values()), pages=known.pages | tool.pages
                )
                roots.setdefault(tool.identity, []).append(root)
        problems = {
            fact
            for package in packages
            for fact in package.facts
            if isinstance(fact, Problem) and is_shown(fact.span.file.path)
        }
        return Inventory(
            sorted(tools.values(), key=lambda tool: (tool.span.order, tool.name or "")),
            sorted(problems, key=lambda problem: (problem.span.order, problem.reason)),
            sum(map(is_shown, self.project.paths)),
            roots,
        )

    def crashed(self, path: str, error: Exception) -> None:
        if isinstance(error, LintError) or os.environ.get("WEBMCP_LINT_TRACEBACK"):
            raise error
        where = "".join(f" {note}" for note in getattr(error, "__notes__", []))
        crash = Crash(path, f"internal error{where}: {type(error).__name__}: {error}")
        if crash not in self.crashes:
            self.crashes.append(crash)
