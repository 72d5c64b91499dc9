"""Keeping the client's diagnostics up to date."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from webmcp_lint.lsp.convert import Converter
from webmcp_lint.lsp.workspace import Checked, Workspace
from webmcp_lint.model.findings import Finding
from webmcp_lint.source.kinds import is_source


class Publisher:
    def __init__(self, server: LanguageServer, workspace: Workspace, convert: Converter) -> None:
        self.is_due = False
        self._server = server
        self._workspace = workspace
        self._convert = convert
        self._checked: dict[str, Checked] = {}
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._versions: dict[str, int] = {}
        # A client waits for word of these, even if nothing has changed in them.
        self._edited: set[str] = set()
        self._told: set[str] = set()

    def edited(self, path: str, version: int) -> None:
        self._versions[path] = version
        self._edited.add(path)
        self.is_due = True

    def closed(self, path: str) -> None:
        self._versions.pop(path, None)
        self.is_due = True

    def of(self, path: str) -> Checked | None:
        """What is known of an open file's package, after all edits so far."""
        self.publish()
        return self._checked.get(self._workspace.root_of(path)) if is_source(path) else None

    def diagnostic(self, finding: Finding, checked: Checked) -> types.Diagnostic:
        rule = checked.outcome.rules.get(finding.rule) if checked.outcome else None
        return self._convert.diagnostic(finding, rule)

    def publish(self) -> None:
        if not self.is_due:
            return
        self.is_due = False
        self._checked = self._workspace.check()
        found = self._by_file()
        for path in sorted({*found, *self._published, *self._edited}):
            if path in self._edited or found.get(path) != self._published.get(path):
                uri, version = self._convert.uri(path), self._versions.get(path)
                params = types.PublishDiagnosticsParams(uri, found.get(path, []), version)
                self._server.text_document_publish_diagnostics(params)
        self._published, self._edited = found, set()
        errors = {error for checked in self._checked.values() for error in checked.errors}
        for error in sorted(errors - self._told):
            self._server.window_log_message(types.LogMessageParams(types.MessageType.Error, error))
        self._told = errors

    def _by_file(self) -> dict[str, list[types.Diagnostic]]:
        found: dict[str, list[types.Diagnostic]] = {}
        for checked in self._checked.values():
            for finding in checked.findings:
                own = found.setdefault(finding.span.file.path, [])
                # Packages that share a config each meet its mistake.
                if finding.rule != "config" or not own:
                    own.append(self.diagnostic(finding, checked))
        return found
