"""The open files of an editor, and the sessions that lint them."""

import os
from typing import NamedTuple

from webmcp_lint.config.files import ConfigError
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.baselines import Baselines, baseline_path
from webmcp_lint.engine.session import Outcome, Session, deep_stack
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source.kinds import is_source
from webmcp_lint.source.memo import TrackingMemo
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.resolve import bundlers
from webmcp_lint.source.store import Store


class Checked(NamedTuple):
    """What came of the open files of one package."""

    findings: list[Finding]
    errors: list[str]
    session: Session | None = None
    outcome: Outcome | None = None
    # Of the whole package.
    tools: int = 0


class Workspace:
    """One session for each package that has had an open file. They share what has been read."""

    def __init__(self) -> None:
        self._memo = TrackingMemo()
        self.store = Store(self._memo)
        self._sessions: dict[str, Session | LintError] = {}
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
        """By the root of each package that has an open file."""
        self._catch_up()
        groups: dict[str, list[SourceFile]] = {}
        for path in sorted(filter(is_source, self.store.buffers)):
            groups.setdefault(self.root_of(path), []).append(self.store.buffers[path])
        with deep_stack():
            if not all(self._prepare(root, files) for root, files in groups.items()):
                self._start_afresh()
                return self.check(with_fixes)
            found = {
                root: self._memo.ask(self._check, root, tuple(files), with_fixes)
                for root, files in groups.items()
            }
        self._memo.sweep()
        return found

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
        self._baselines = Baselines()
        self._packages = Packages(self.store, [])
        self._started_at = self._memo.revision

    def _prepare(self, root: str, files: list[SourceFile]) -> bool:
        """False if the package's session does not consult the files that it now should."""
        paths = [file.path for file in files]
        try:
            if root not in self._sessions:
                self._sessions[root] = Session(paths, Flags(force_exclude=True), self.store)
            session = self._sessions[root]
            return isinstance(session, LintError) or session.project.show_instead(paths)
        except LintError as error:
            self._sessions[root] = error
            return True

    def _check(self, root: str, files: tuple[SourceFile, ...], with_fixes: bool) -> Checked:
        session = self._sessions[root]
        try:
            if isinstance(session, LintError):
                raise session.with_traceback(None)
            outcome = session.check(with_fixes)
        except ConfigError as error:
            return Checked([self._mistake(error.path, error.line, error.reason)], [str(error)])
        except LintError as error:
            return Checked([], [str(error)])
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

    def _mistake(self, path: str, line: int, reason: str) -> Finding:
        file = self.store.buffers.get(path) or SourceFile(path, b"\n" * line)
        span = file.line_span(min(line, len(file.line_starts)))
        return Finding("config", "linter", Severity.ERROR, reason, "", span)


def _is_setting(path: str) -> bool:
    """What is made of such a file, such as where each import leads, is not tracked."""
    return not is_source(path) or bool(bundlers.CONFIG.fullmatch(os.path.basename(path)))
