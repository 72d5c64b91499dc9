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
        self._has_fixes = True
        self._withheld: dict[object, str] = {}
        # A client waits for word of these, even if nothing has changed in them.
        self._edited: set[str] = set()
        self._told: set[str] = set()

    @property
    def owes_fixes(self) -> bool:
        return not self._has_fixes

    def edited(self, path: str, version: int) -> None:
        self._versions[path] = version
        self._edited.add(path)
        self.is_due = True

    def closed(self, path: str) -> None:
        self._versions.pop(path, None)
        self.is_due = True

    def of(self, path: str, with_fixes: bool = False) -> Checked | None:
        """What is known of an open file's package, after all edits so far."""
        self.publish(with_fixes)
        return self._checked.get(self._workspace.root_of(path)) if is_source(path) else None

    def diagnostic(self, finding: Finding, checked: Checked) -> types.Diagnostic:
        rule = checked.outcome.rules.get(finding.rule) if checked.outcome else None
        if not self._has_fixes:
            # The last reason stands in, so that the message does not flicker with each key.
            finding = finding._replace(withheld=self._withheld.get(_gist(finding)))
        return self._convert.diagnostic(finding, rule)

    def publish(self, with_fixes: bool) -> None:
        """Fixes wait for a pause. A diagnostic has only the reason why one is withheld."""
        if not self.is_due and (self._has_fixes or not with_fixes):
            return
        self.is_due, self._has_fixes = False, with_fixes or not self._checked
        self._checked = self._workspace.check(self._has_fixes)
        if self._has_fixes:
            findings = (f for checked in self._checked.values() for f in checked.findings)
            self._withheld = {_gist(f): f.withheld for f in findings if f.withheld}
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


def _gist(finding: Finding) -> object:
    return finding.span.file.path, finding.rule, finding.tool, finding.message
