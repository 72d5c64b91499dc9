"""The language server, through a real client."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import pytest_lsp
from helpers import SHARED_FIX, register, start_interruptible
from lsprotocol import types
from pygls.uris import to_fs_path

from webmcp_lint.engine.session import Session
from webmcp_lint.lsp.actions import fix_all
from webmcp_lint.lsp.convert import Converter
from webmcp_lint.lsp.workspace import Workspace
from webmcp_lint.model.findings import Edit, Finding, Fix, Severity
from webmcp_lint.model.spans import SourceFile

OLD = register().replace("document", "navigator")


class Editor:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.texts = {}

    def document(self, name):
        return types.TextDocumentIdentifier((self.folder / name).as_uri())

    async def type(self, name, text):
        uri = self.document(name).uri
        if name in self.texts:
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            versioned = types.VersionedTextDocumentIdentifier(version=2, uri=uri)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(versioned, changes)
            )
        else:
            item = types.TextDocumentItem(uri, "javascript", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        # Messages are handled in order, so this answer comes after the diagnostics.
        await self.hover(name, 0, 0)
        return self.diagnostics(name)

    def diagnostics(self, name):
        return list(self.client.diagnostics[self.document(name).uri])

    async def hover(self, name, line, character):
        params = types.HoverParams(self.document(name), types.Position(line, character))
        return await asyncio.wait_for(self.client.text_document_hover_async(params), 60)

    async def actions(self, name, line):
        at = types.Position(line, 0)
        params = types.CodeActionParams(
            self.document(name), types.Range(at, at), types.CodeActionContext([])
        )
        return await self.client.text_document_code_action_async(params)

    async def apply(self, name, line, title):
        actions = await self.actions(name, line)
        (action,) = [action for action in actions if action.title.startswith(title)]
        text = self.texts[name]
        lines = text.splitlines(keepends=True)
        for edit in reversed(action.edit.changes[self.document(name).uri]):
            start, end = (
                len("".join(lines[: p.line])) + p.character
                for p in (edit.range.start, edit.range.end)
            )
            text = text[:start] + edit.new_text + text[end:]
        return await self.type(name, text)


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "webmcp_lint", "server"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(
        [sys.executable, "-c", f"{SHARED_FIX}\nfrom webmcp_lint.lsp.server import serve; serve()"]
    )
)
async def sharing_client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


def editor_for(client, project):
    return Editor(client, project.write({"package.json": "{}"}).path)


async def test_positions_after_emoji_crlf_and_form_feeds(client, project):
    editor = editor_for(client, project)
    await editor.type("a.js", "")
    (found,) = await editor.type("a.js", "// \f \u2028\r\n/* 😀 */ " + register("a b"))
    assert (found.code, found.range.start) == ("invalid-name", types.Position(1, 58))
    assert Path(to_fs_path(found.code_description.href)).read_text().startswith("# invalid-name")
    assert '"name": "a b"' in (await editor.hover("a.js", 1, 59)).contents.value
    assert await editor.hover("a.js", 1, 20) is None


async def test_a_shared_constant_and_the_config_update_other_files(client, project):
    editor = editor_for(client, project)
    await editor.type("name.js", 'export const NAME = "new_tool";')
    source = (
        'import { NAME } from "./name.js";\n' + register() + register("X").replace('"X"', "NAME")
    )
    assert await editor.type("a.js", source) == []
    await editor.type("name.js", 'export const NAME = "hold_book";')
    (found,) = editor.diagnostics("a.js")
    assert (found.code, found.related_information[0].location.range.start.line) == (
        "duplicate-name",
        1,
    )
    await editor.type(".webmcp-lint.yaml", "rules: {duplicate-name: off}")
    assert editor.diagnostics("a.js") == []
    (mistake,) = await editor.type(".webmcp-lint.yaml", "\nrule: {}")
    assert (mistake.range.start.line, "did you mean `rules`" in mistake.message) == (1, True)


async def test_a_new_caller_of_a_wrapper_is_found_as_it_is_typed(client, project):
    wrapper = "export const offer = (tool) => document.modelContext.registerTool(tool);"
    editor = editor_for(client, project.write({"kit.js": wrapper}))
    assert await editor.type("a.js", 'import * as kit from "./kit.js";') == []
    call = register("a b").replace("document.modelContext.registerTool", "kit.offer")
    assert [d.code for d in await editor.type("a.js", editor.texts["a.js"] + call)] == [
        "invalid-name"
    ]


async def test_quick_fix_and_fix_all(client, project):
    editor = editor_for(client, project)
    assert len(await editor.type("a.js", OLD.replace("execute", "handler"))) == 2
    assert len(await editor.apply("a.js", 0, "Rename to `execute`")) == 1
    await editor.type("a.js", OLD.replace("execute", "handler"))
    assert await editor.apply("a.js", 0, "Apply all") == []
    assert editor.texts["a.js"] == register()


async def test_a_fix_of_two_files_has_each_edit_under_its_own_address(sharing_client, project):
    editor = editor_for(sharing_client, project)
    await editor.type("b.js", "\n\n" + register("b x"))
    await editor.type("a.js", register("a x"))
    changes = (await editor.actions("a.js", 0))[0].edit.changes
    assert {uri: [e.range.start.line for e in edits] for uri, edits in changes.items()} == {
        editor.document("a.js").uri: [0],
        editor.document("b.js").uri: [2],
    }


def test_fix_all_leaves_a_fix_that_changes_another_file(project, monkeypatch):
    workspace, real = Workspace(), Session.check
    project.write({"a.js": OLD, "b.js": "other();"})
    own, other = (workspace.store.file(str(project.path / name)) for name in ("a.js", "b.js"))
    workspace.edit(own.path, own.data)
    edits = tuple(Edit(file.line_span(1).at_start(), "half();") for file in (own, other))
    shared = Finding("a", "api", Severity.ERROR, "", "", edits[0].span, fix=Fix("", edits, True))

    def check(self, with_fixes):
        outcome = real(self, with_fixes)
        return outcome._replace(findings=[shared, *outcome.findings])

    monkeypatch.setattr(Session, "check", check)
    assert fix_all(workspace, own).text == register()


def test_a_diagnostic_says_why_there_is_no_fix():
    span = SourceFile("/a.js", b"a").line_span(1)
    finding = Finding("a", "api", Severity.ERROR, "Old", "Move it.", span, withheld="It is shared.")
    assert Converter().diagnostic(finding, None).message == "Old. Move it. No fix: It is shared."


@contextmanager
def idle_server(scratch):
    """A server that has answered, and waits on an input that stays open."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start_interruptible(
        "server", env=os.environ | {"TMPDIR": str(scratch)}, **pipes
    ) as server:
        send(server, id=1, method="initialize", params={"capabilities": {}})
        server.stdout.readline()
        assert len(os.listdir(scratch)) == 1
        time.sleep(0.3)
        yield server


def send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)]
)
def test_a_signal_ends_it_and_leaves_no_folder_of_pages(tmp_path, stop, code):
    with idle_server(tmp_path) as server:
        server.send_signal(stop)
        assert (server.wait(30), server.stderr.read(), os.listdir(tmp_path)) == (code, b"", [])


@pytest.mark.parametrize(("is_shut_down", "code"), [(True, 0), (False, 1)])
def test_the_exit_code_tells_whether_it_was_shut_down(tmp_path, is_shut_down, code):
    with idle_server(tmp_path) as server:
        if is_shut_down:
            send(server, id=2, method="shutdown")
        send(server, method="exit")
        assert (server.wait(30), server.stderr.read(), os.listdir(tmp_path)) == (code, b"", [])


async def test_ignore_this_line_in_each_syntax(client, project):
    editor = editor_for(client, project)
    form = '  <form\n    toolname="{}" tooldescription="Open the atlas."></form>'
    for name, text, line, comment in [
        ("a.js", register("a b"), 0, "// webmcp"),
        ("b.html", form.format("b c"), 1, "  <!-- webmcp"),
        ("c.jsx", f"<div>\n{form.format('c d')}\n</div>", 2, "  {/* webmcp"),
    ]:
        assert len(await editor.type(name, text)) == 1
        assert await editor.apply(name, line, "Ignore") == []
        assert comment in editor.texts[name]


async def test_half_typed_code_never_crashes_it(client, project):
    editor = editor_for(client, project)
    source = project.copy_sample("hotel").read("bookings.js")
    for length in range(0, len(source), 13):
        await editor.type("bookings.js", source[:length])
    assert [message.message for message in client.log_messages] == []
    assert "invalid-name" in [found.code for found in await editor.type("bookings.js", source)]
