"""The protocol's handlers."""

import gc
import os
import re
import sys
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote, unquote

from lsprotocol import types
from pygls.exceptions import FeatureNotificationError, JsonRpcException, JsonRpcRequestCancelled
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from webmcp_lint.engine.signals import scratch_folder
from webmcp_lint.lsp import actions, completion
from webmcp_lint.lsp.convert import Converter
from webmcp_lint.lsp.inbox import Inbox, Message
from webmcp_lint.lsp.publisher import Publisher
from webmcp_lint.lsp.workspace import Workspace
from webmcp_lint.model.findings import Edit
from webmcp_lint.model.product import NAME, VERSION
from webmcp_lint.model.spans import ColumnUnit, SourceFile
from webmcp_lint.source.kinds import SOURCE_SUFFIXES, is_config
from webmcp_lint.source.lock_files import LOCK_FILES

FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.{NAME}"
# A request of our own: the package of an open file, and how many tools it has.
PACKAGE = f"{NAME}/package"


class _Protocol(LanguageServerProtocol):
    def _handle_notification(self, method_name: str, params: Any) -> None:
        super()._handle_notification(method_name, params)
        # pygls 3.0 would keep a finished future for each keystroke.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def take(self, message: Message, inbox: Inbox) -> None:
        """A request between two edits would keep them from being merged, unless it is dropped."""
        if "method" in message and "id" in message and inbox.is_cancelled(message):
            self._send_response(message["id"], error=JsonRpcRequestCancelled().to_response_error())
        else:
            self.handle_message(self.structure_message(message))


# Whole texts are asked for, as pygls miscounts lines after a form feed when it applies edits.
server = LanguageServer(
    NAME, VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
)
_protocol = cast(_Protocol, server.protocol)
_workspace = Workspace()
_convert = Converter(_workspace.store.buffers)
_publisher = Publisher(server, _workspace, _convert)


def serve() -> None:
    """Not pygls's `start_io`: after a signal, that waits for a thread which waits for input."""
    inbox = Inbox(sys.stdin.fileno(), _when_idle, _in_a_pause)
    # pygls closes its output on `exit`.
    with scratch_folder() as _convert.pages, open(sys.stdout.fileno(), "wb", closefd=False) as out:
        _protocol.set_writer(StdoutWriter(out))
        for message in inbox:
            try:
                _protocol.take(message, inbox)
            except Exception as error:
                server.report_server_error(error, JsonRpcException)


def _when_idle(with_fixes: bool = False) -> None:
    """Edits are only noted as they come, so those that were queued cost one run."""
    try:
        if not _protocol.is_shut_down:
            _publisher.publish(with_fixes)
    except Exception as error:
        server.report_server_error(error, FeatureNotificationError)


def _in_a_pause() -> None:
    if _publisher.owes_fixes:
        _when_idle(with_fixes=True)
        gc.collect()


def _path(uri: str) -> str | None:
    # pygls would lose the bytes of a name that is not UTF-8, so it gets them as surrogates.
    bare = unquote(uri, errors="surrogateescape")
    kept = re.sub("[%?#;]", lambda sign: quote(sign[0]), bare)
    path = to_fs_path(kept) if uri.startswith("file:") else None
    return os.path.realpath(path) if path else None


def _open_file(uri: str) -> SourceFile | None:
    return _workspace.store.buffers.get(_path(uri) or "")


def _edited(uri: str, version: int, text: str) -> None:
    if path := _path(uri):
        _convert.uris[path] = uri
        _workspace.edit(path, text.encode("utf-8", "replace"))
        _publisher.edited(path, version)


@server.feature(types.INITIALIZED)
def initialized(_: types.InitializedParams) -> None:
    encoding = server.workspace.position_encoding or "utf-16"
    _convert.unit = cast(ColumnUnit, getattr(encoding, "value", encoding))
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        endings = ",".join(suffix[1:] for suffix in (*SOURCE_SUFFIXES, ".json", ".yaml", ".yml"))
        names = (f"*.{{{endings}}}", ".gitignore", *LOCK_FILES)
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in names]
        # A folder that is moved has one event, under its own name.
        comes_or_goes = types.WatchKind.Create | types.WatchKind.Delete
        watchers.append(types.FileSystemWatcher("**/*", comes_or_goes))
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration(NAME, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    _edited(document.uri, document.version, document.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    if params.content_changes:
        _edited(document.uri, document.version, params.content_changes[-1].text)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    if path := _path(params.text_document.uri):
        _workspace.close(path)
        _publisher.closed(path)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(_: types.DidSaveTextDocumentParams) -> None:
    _workspace.doubt_disk()
    _publisher.is_due = True


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    if any(_open_file(change.uri) is None for change in params.changes):
        _workspace.doubt_disk()
        _publisher.is_due = True


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([types.CodeActionKind.QuickFix, FIX_ALL], resolve_provider=True),
)
def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
    file = _open_file(params.text_document.uri)
    checked = _publisher.of(file.path, with_fixes=True) if file else None
    if file is None or checked is None or checked.session is None:
        return []
    document = checked.session.project.document(file.path)

    def is_wanted(kind: str) -> bool:
        return not params.context.only or any(
            f"{kind}.".startswith(f"{getattr(k, 'value', k)}.") for k in params.context.only
        )

    def action(title: str, edits: tuple[Edit, ...], **more: Any) -> types.CodeAction:
        return types.CodeAction(title, edit=_convert.edits(edits), **more)

    findings = [finding for finding in checked.findings if finding.span.file.path == file.path]
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    here = [f for f in findings if f.span.line in lines or f.span.at_end().line in lines]
    offered = []
    for finding in here if is_wanted("quickfix") else []:
        diagnostics = [_publisher.diagnostic(finding, checked)]
        about = {"kind": types.CodeActionKind.QuickFix, "diagnostics": diagnostics}
        if fix := finding.fix:
            title = fix.title + ("" if fix.safe else " (unsafe: review the result)")
            offered.append(action(title, fix.edits, is_preferred=fix.safe, **about))
        if document:
            comment = actions.ignore_comment(document, finding)
            offered.append(action(f"Ignore `{finding.rule}` on this line", (comment,), **about))
    fixable = findings if params.context.only else here
    if is_wanted(FIX_ALL) and any(finding.fix and finding.fix.safe for finding in fixable):
        every = types.CodeAction(
            "Apply all safe WebMCP fixes", FIX_ALL, data=params.text_document.uri
        )
        # It costs runs of its own, and editors ask for actions at each move of the cursor.
        can_wait = _resolves_edits() and not params.context.only
        offered += [every] if can_wait or resolve_code_action(every).edit else []
    return offered


@server.feature(types.CODE_ACTION_RESOLVE)
def resolve_code_action(action: types.CodeAction) -> types.CodeAction:
    file = _open_file(action.data) if isinstance(action.data, str) and not action.edit else None
    if file:
        edit = actions.fix_all(_workspace, file)
        action.edit = _convert.edits([edit]) if edit else None
        _publisher.is_due = True
    return action


def _resolves_edits() -> bool:
    document = server.client_capabilities.text_document
    support = document and document.code_action and document.code_action.resolve_support
    return bool(support and "edit" in support.properties)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    file = _open_file(params.text_document.uri)
    checked = _publisher.of(file.path) if file else None
    if file is None or checked is None or checked.outcome is None:
        return None
    offset = _convert.offset(file, params.position)
    for tool in checked.outcome.inventory.tools:
        member = tool.definition.members.get("name")
        for span in (tool.span, *((member.value.span, member.span) if member else ())):
            if span.file is file and span.start <= offset <= span.end:
                text = types.MarkupContent(types.MarkupKind.Markdown, actions.hover_text(tool))
                return types.Hover(text, _convert.range(span))
    return None


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def complete(params: types.CompletionParams) -> list[types.CompletionItem] | None:
    file = _open_file(params.text_document.uri)
    if file is None or not is_config(file.path):
        return None
    word, choices = completion.choices_at(file, _convert.offset(file, params.position))
    return [_convert.completion(word, choice) for choice in choices]


@server.feature(PACKAGE)
def package(params: Any) -> dict[str, object] | None:
    file = _open_file(params.uri)
    checked = _publisher.of(file.path) if file else None
    if file is None or checked is None or checked.outcome is None:
        return None
    return {"root": Path(_workspace.root_of(file.path)).as_uri(), "tools": checked.tools}
