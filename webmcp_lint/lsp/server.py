"""The protocol's handlers."""

import os
import sys
from threading import Event
from typing import Any, cast

from lsprotocol import types
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from webmcp_lint.engine.signals import scratch_folder
from webmcp_lint.lsp import actions
from webmcp_lint.lsp.convert import Converter
from webmcp_lint.lsp.workspace import Workspace
from webmcp_lint.model.findings import Edit, Finding
from webmcp_lint.model.product import NAME, VERSION
from webmcp_lint.model.spans import ColumnUnit, SourceFile
from webmcp_lint.source.kinds import CONFIG_NAME, SOURCE_SUFFIXES, is_source
from webmcp_lint.source.lock_files import LOCK_FILES

FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.{NAME}"


class _Protocol(LanguageServerProtocol):
    def _handle_notification(self, method_name: str, params: Any) -> None:
        super()._handle_notification(method_name, params)
        # pygls 3.0 would keep a finished future for each keystroke.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]


# Whole texts are asked for, as pygls miscounts lines after a form feed when it applies edits.
server = LanguageServer(
    NAME, VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
)
_workspace = Workspace()
_convert = Converter()
_published: dict[str, list[Finding]] = {}
_told: set[str] = set()


def serve() -> None:
    """Not pygls's `start_io`: after a signal, that waits for a thread which waits for input."""
    # pygls closes its output on `exit`.
    with scratch_folder() as _convert.pages, open(sys.stdout.fileno(), "wb", closefd=False) as out:
        server.protocol.set_writer(StdoutWriter(out))
        run(Event(), sys.stdin.buffer, server.protocol, error_handler=server.report_server_error)


def _path(uri: str) -> str | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath(path) if path else None


def _open_file(uri: str) -> SourceFile | None:
    return _workspace.store.buffers.get(_path(uri) or "")


def _edited(uri: str, text: str) -> None:
    if path := _path(uri):
        _convert.uris[path] = uri
        _workspace.edit(path, text.encode("utf-8", "replace"))
        _publish(path)


def _publish(edited: str | None = None) -> None:
    found = _workspace.findings()
    for path in {*found, *_published}:
        if path == edited or found.get(path) != _published.get(path):
            diagnostics = [_diagnostic(finding) for finding in found.get(path, [])]
            server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(_convert.uri(path), diagnostics)
            )
    _published.clear()
    _published.update(found)
    for error in set(_workspace.errors) - _told:
        server.window_log_message(types.LogMessageParams(types.MessageType.Error, error))
    _told.clear()
    _told.update(_workspace.errors)


def _diagnostic(finding: Finding) -> types.Diagnostic:
    outcome = _workspace.outcomes.get(finding.span.file.path)
    return _convert.diagnostic(finding, outcome.rules.get(finding.rule) if outcome else None)


@server.feature(types.INITIALIZED)
def initialized(_: types.InitializedParams) -> None:
    encoding = server.workspace.position_encoding or "utf-16"
    _convert.unit = cast(ColumnUnit, getattr(encoding, "value", encoding))
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        endings = ",".join(suffix[1:] for suffix in (*SOURCE_SUFFIXES, ".json"))
        names = (f"*.{{{endings}}}", CONFIG_NAME, *LOCK_FILES)
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in names]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration(NAME, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    _edited(params.text_document.uri, params.text_document.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        _edited(params.text_document.uri, params.content_changes[-1].text)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    if path := _path(params.text_document.uri):
        _workspace.close(path)
        _publish()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(_: types.DidSaveTextDocumentParams) -> None:
    _workspace.reload()
    _publish()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    if any(_open_file(change.uri) is None for change in params.changes):
        _workspace.reload()
        _publish()


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix, FIX_ALL]),
)
def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
    file = _open_file(params.text_document.uri)
    document = _workspace.store.document(file.path) if file and is_source(file.path) else None
    if file is None or document is None:
        return []

    def is_wanted(kind: str) -> bool:
        return not params.context.only or any(
            f"{kind}.".startswith(f"{getattr(k, 'value', k)}.") for k in params.context.only
        )

    def action(title: str, edits: tuple[Edit, ...], **more: Any) -> types.CodeAction:
        return types.CodeAction(title, edit=_convert.edits(edits), **more)

    findings = _published.get(file.path, [])
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    here = [f for f in findings if f.span.line in lines or f.span.at_end().line in lines]
    offered = []
    for finding in here if is_wanted("quickfix") else []:
        about = {"kind": types.CodeActionKind.QuickFix, "diagnostics": [_diagnostic(finding)]}
        if fix := finding.fix:
            title = fix.title + ("" if fix.safe else " (unsafe: review the result)")
            offered.append(action(title, fix.edits, is_preferred=fix.safe, **about))
        comment = actions.ignore_comment(document, finding)
        offered.append(action(f"Ignore `{finding.rule}` on this line", (comment,), **about))
    # It costs a run of its own, so it is made only when asked for or beside a fix.
    fixable = findings if params.context.only else here
    if is_wanted(FIX_ALL) and any(finding.fix and finding.fix.safe for finding in fixable):
        if edit := actions.fix_all(_workspace.store, file):
            offered.append(action("Apply all safe WebMCP fixes", (edit,), kind=FIX_ALL))
    return offered


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    file = _open_file(params.text_document.uri)
    outcome = _workspace.outcomes.get(file.path) if file else None
    if file is None or outcome is None:
        return None
    offset = _convert.offset(file, params.position)
    for tool in outcome.inventory.tools:
        member = tool.definition.members.get("name")
        for span in (tool.span, *((member.value.span, member.span) if member else ())):
            if span.file is file and span.start <= offset <= span.end:
                text = types.MarkupContent(types.MarkupKind.Markdown, actions.hover_text(tool))
                return types.Hover(text, _convert.range(span))
    return None
