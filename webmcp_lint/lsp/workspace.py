"""The open files of an editor, and the sessions that lint them."""

import os
from collections.abc import Iterator

from webmcp_lint.config.files import ConfigError
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.session import Outcome, Session
from webmcp_lint.model.findings import Finding, Severity
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import SourceFile
from webmcp_lint.source.kinds import is_source
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store


class Workspace:
    """One session for each package that has an open file. They share parsed files."""

    def __init__(self) -> None:
        self.store = Store()
        self.errors: list[str] = []
        self.outcomes: dict[str, Outcome] = {}
        self._sessions: dict[str, Session] = {}

    def reload(self) -> None:
        """Anything may have changed on disk."""
        self.store.forget_disk()
        self._sessions.clear()

    def edit(self, path: str, data: bytes) -> None:
        before = self.store.buffers.get(path)
        self.store.set_buffer(path, data)
        if before is None or not is_source(path):
            self.reload()
            return
        for root, session in list(self._sessions.items()):
            if not session.changed(path, before.data):
                del self._sessions[root]

    def close(self, path: str) -> None:
        self.store.drop_buffer(path)
        self.reload()

    def findings(self) -> dict[str, list[Finding]]:
        """The findings of every open file, and of a config file that has a mistake."""
        found: dict[str, list[Finding]] = {path: [] for path in self.store.buffers}
        self.errors, self.outcomes = [], {}
        for root, paths in self._open_by_package().items():
            for finding in self._lint(root, paths):
                path = finding.span.file.path
                if path in paths or (finding.rule == "config" and not found.get(path)):
                    found.setdefault(path, []).append(finding)
        return found

    def _open_by_package(self) -> dict[str, list[str]]:
        packages = Packages(self.store, [])
        groups: dict[str, list[str]] = {}
        for path in filter(is_source, self.store.buffers):
            groups.setdefault(packages.root_of_file(path), []).append(path)
        return groups

    def _lint(self, root: str, paths: list[str]) -> Iterator[Finding]:
        try:
            if root not in self._sessions:
                flags = Flags(force_exclude=True)
                self._sessions[root] = Session(paths, flags, self.store, incremental=True)
            session = self._sessions[root]
            outcome = session.check()
        except ConfigError as error:
            self._sessions.pop(root, None)
            self.errors.append(str(error))
            yield self._config_finding(error)
            return
        except LintError as error:
            self.errors.append(str(error))
            return
        self.errors += [
            f"{os.path.basename(crash.path)}: {crash.message}" for crash in session.crashes
        ]
        self.outcomes |= dict.fromkeys(paths, outcome)
        yield from outcome.findings

    def _config_finding(self, error: ConfigError) -> Finding:
        file = self.store.buffers.get(error.path) or SourceFile(error.path, b"\n" * error.line)
        span = file.line_span(min(error.line, len(file.line_starts)))
        return Finding("config", "linter", Severity.ERROR, error.reason, "", span)
