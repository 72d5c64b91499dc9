"""The model's places and findings in the protocol's terms."""

from bisect import bisect_left
from collections.abc import Container, Iterable
from pathlib import Path

from lsprotocol import types

from webmcp_lint.lsp.completion import Choice
from webmcp_lint.model.findings import Edit, Finding, Severity
from webmcp_lint.model.product import NAME
from webmcp_lint.model.spans import ColumnUnit, SourceFile, Span, length_in
from webmcp_lint.report.messages import in_full
from webmcp_lint.report.rule_pages import rule_page
from webmcp_lint.rules.base import Rule

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}


class Converter:
    def __init__(self, open_paths: Container[str] = ()) -> None:
        self.unit: ColumnUnit = "utf-16"
        # The client's own spelling of each open file's address, which may go through a link.
        self.uris: dict[str, str] = {}
        self._open_paths = open_paths
        # The folder for the rules' pages, which lasts as long as the server runs.
        self.pages = ""
        self._written: dict[str, str] = {}

    def uri(self, path: str) -> str:
        return self.uris.get(path) or Path(path).as_uri()

    def range(self, span: Span) -> types.Range:
        return types.Range(*(self._position(span.file, offset) for offset in span[1:]))

    def _position(self, file: SourceFile, offset: int) -> types.Position:
        line, column = file.position(offset, self.unit)
        # Editors hide a file's BOM. One that they send is a character of the first line.
        if line == 1 and file.path in self._open_paths:
            column += length_in(self.unit, file.data[: file.line_starts[0]])
        return types.Position(line - 1, column - 1)

    def offset(self, file: SourceFile, position: types.Position) -> int:
        if position.line >= len(file.line_starts):
            return len(file.data)
        line = file.line_span(position.line + 1)
        starts = [at for at in range(line.start, line.end) if file.data[at] & 0xC0 != 0x80]
        index = bisect_left(
            starts, position.character, key=lambda at: self._position(file, at).character
        )
        return starts[index] if index < len(starts) else line.end

    def edits(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for span, text in edits:
            own = changes.setdefault(self.uri(span.file.path), [])
            own.append(types.TextEdit(self.range(span), text))
        return types.WorkspaceEdit(changes)

    def diagnostic(self, finding: Finding, rule: Rule | None) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri(r.span.file.path), self.range(r.span)), r.message
            )
            for r in finding.related
        ]
        return types.Diagnostic(
            range=self.range(finding.span),
            message=in_full(finding),
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            code_description=types.CodeDescription(self._page_of(rule)) if rule else None,
            source=NAME,
            related_information=related or None,
        )

    def completion(self, word: Span, choice: Choice) -> types.CompletionItem:
        kinds = types.CompletionItemKind
        return types.CompletionItem(
            choice.label,
            kind=kinds.Property if choice.is_key else kinds.EnumMember,
            documentation=choice.description or None,
            text_edit=types.TextEdit(self.range(word), choice.label + ": " * choice.is_key),
        )

    def _page_of(self, rule: Rule) -> str:
        """A file of the server's own, so that the link works offline and for house rules."""
        path = Path(self.pages, f"{rule.id}.md")
        if self._written.get(rule.id) != rule.page:
            path.write_text(rule_page(rule), encoding="utf-8")
            self._written[rule.id] = rule.page
        return path.as_uri()
