"""The open files of an editor, and the sessions that lint them."""

import os
from typing import NamedTuple

from webmcp_lint.config.files import ConfigError
from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.engine.baseline_choice import Baselines, baseline_path
from webmcp_lint.engine.session import Outcome, Session, deep_stack
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source.kinds import is_config, is_source
from webmcp_lint.source.memo import TrackingMemo
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.resolve import bundlers
from webmcp_lint.source.store import Store

# To come back to one of these costs no new scan.
_CLOSED_PACKAGES_KEPT = 3


class Checked(NamedTuple):
    """What came of the open files of one package."""

    findings: list[Finding]
    errors: list[str]
    session: Session | None = None
    outcome: Outcome | None = None
    # Of the whole package.
    tools: int = 0


class Workspace:
    """One session for each package that has, or lately had, an open file. They share a store."""

    def __init__(self) -> None:
        self._memo = TrackingMemo()
        self.store = Store(self._memo)
        self._sessions: dict[str, Session] = {}
        # The open files of each package when it last had any, the latest last.
        self._recent: dict[str, tuple[SourceFile, ...]] = {}
        self._baselines = Baselines()
        self._packages = Packages(self.store, [])
        self._started_at = self._memo.revision
        self._doubts_disk = False

    def edit(self, path: str, data: bytes) -> None:
        self._doubts_disk |= path not in self.store.buffers or not is_source(path)
        self.store.set_buffer(path, data)

    def close(self, path: str) -> None:
        self.store.buffers.pop(path, None)
        self.doubt_disk()

    def doubt_disk(self) -> None:
        """Anything may have changed there."""
        self._doubts_disk = True

    def root_of(self, path: str) -> str:
        return self._packages.root_of_file(path)

    def check(self, with_fixes: bool = True) -> dict[str, Checked]:
        """By the root of each package that has an open file, and the path of each open config."""
        self._catch_up()
        groups: dict[str, list[SourceFile]] = {}
        for path in sorted(filter(is_source, self.store.buffers)):
            groups.setdefault(self.root_of(path), []).append(self.store.buffers[path])
        found = {}
        for root, files in groups.items():
            try:
                with deep_stack():
                    if not self._prepare(root, [file.path for file in files]):
                        self._start_afresh()
                        return self.check(with_fixes)
                    self._recent.pop(root, None)
                    self._recent[root] = tuple(files)
                    found[root] = self._memo.ask(self._check, root, tuple(files), with_fixes)
            except LintError as error:
                found[root] = self._failure(error)
        for path in filter(is_config, self.store.buffers):
            try:
                Configs(Flags(), self.store).of(path)
            except LintError as error:
                found[path] = self._failure(error)
        self._forget_old_work(len(groups))
        return found

    def _forget_old_work(self, open_packages: int) -> None:
        for root in [*self._recent][: -open_packages - _CLOSED_PACKAGES_KEPT]:
            del self._recent[root], self._sessions[root]
        checks = (
            (self._check, (root, files, with_fixes))
            for root, files in self._recent.items()
            for with_fixes in (False, True)
        )
        self._memo.keep_only(checks)

    def _catch_up(self) -> None:
        is_stale = self._doubts_disk and self._memo.has_disk_changed()
        if self._doubts_disk and not is_stale:
            try:
                self.store.reread()
            except LintError:  # from the config that has the limit on a file's size
                is_stale = True
        self._doubts_disk = False
        edited = (path for path, at in self.store.edits.items() if at > self._started_at)
        if is_stale or any(map(_is_setting, edited)):
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._memo.clear()
        self.store.forget_disk()
        self._sessions.clear()
        self._recent.clear()
        self._baselines = Baselines()
        self._packages = Packages(self.store, [])
        self._started_at = self._memo.revision

    def _prepare(self, root: str, paths: list[str]) -> bool:
        """False if the package's session does not consult the files that it now should."""
        if root not in self._sessions:
            self._sessions[root] = Session(paths, Flags(force_exclude=True), self.store)
        return self._sessions[root].project.show_instead(paths)

    def _check(self, root: str, files: tuple[SourceFile, ...], with_fixes: bool) -> Checked:
        session = self._sessions[root]
        # It is asked again only so that the memo keeps the answer.
        self._prepare(root, [file.path for file in files])
        outcome = session.check(with_fixes)
        paths = {file.path for file in files}
        findings = [
            f
            for f in self._unknown(outcome, session, root)
            if f.span.file.path in paths or f.rule == "config"
        ]
        errors = [f"{os.path.basename(crash.path)}: {crash.message}" for crash in session.crashes]
        return Checked(findings, errors, session, outcome, session.count_tools(root))

    def _unknown(self, outcome: Outcome, session: Session, root: str) -> list[Finding]:
        """A baseline that cannot be read hides nothing, and the config says so."""
        config = session.configs.in_folder(root)
        try:
            path = baseline_path(session.configs, config)
            if path and self.store.exists(path):
                self.store.settings_in(path)  # so that a change to it is noticed
            return self._baselines.new_among(outcome.findings, session)
        except (LintError, OSError) as error:
            stated = session.configs.limits(config).get("baseline")
            mistakes = [self._mistake(stated.path, stated.line, str(error))] if stated else []
            return [*outcome.findings, *mistakes]

    def _failure(self, error: LintError) -> Checked:
        if isinstance(error, ConfigError):
            return Checked([self._mistake(error.path, error.line, error.reason)], [str(error)])
        return Checked([], [str(error)])

    def _mistake(self, path: str, line: int, reason: str) -> Finding:
        file = self.store.buffers.get(path) or SourceFile(path, b"\n" * line)
        span = file.line_span(min(line, len(file.line_starts)))
        return Finding("config", "linter", Severity.ERROR, reason, "", span)


def _is_setting(path: str) -> bool:
    """What is made of such a file, such as where each import leads, is not tracked."""
    return not is_source(path) or bool(bundlers.CONFIG.fullmatch(os.path.basename(path)))
