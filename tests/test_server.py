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
from types import SimpleNamespace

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


async def test_names_that_are_not_utf8(client, project):
    folder = os.fsdecode(b"caf\xe9 100%41 #1?")
    project.write({f"{folder}/name.js": 'export const NAME = "a b";', f"{folder}/b.js": register()})
    source = 'import { NAME } from "./name.js";\n' + register("X").replace('"X"', "NAME")
    editor = editor_for(client, project)
    (found,) = await editor.type(f"{folder}/c.js", register())
    other = found.related_information[0].location.uri
    assert (found.code, other) == ("possible-duplicate-name", editor.document(f"{folder}/b.js").uri)
    await editor.type(f"{folder}/a.js", source)
    assert '"name": "a b"' in (await editor.hover(f"{folder}/a.js", 1, 44)).contents.value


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


async def test_a_call_is_found_in_a_file_that_has_a_longer_word(client, project):
    wrapper = "export const offer = (tool) => document.modelContext.registerTool(tool);"
    files = {"kit.js": wrapper, "all.js": 'export * as kit from "./kit.js";'}
    editor = editor_for(client, project.write(files))
    assert await editor.type("a.js", 'import { kit } from "./all.js"; let offered;') == []
    call = register("a b").replace("document.modelContext.registerTool", "kit.offer")
    (found,) = await editor.type("a.js", editor.texts["a.js"] + call)
    assert found.code == "invalid-name"


@pytest.mark.parametrize("title", ["Rename to `execute`", "Apply all"])
async def test_a_bom_in_the_buffer_does_not_shift_a_fix(client, project, title):
    editor = editor_for(client, project)
    text = "\ufeff" + register().replace("execute", "handler")
    (found,) = await editor.type("a.js", text)
    assert found.range.start.character == text.index("handler")
    hovers = [await editor.hover("a.js", 0, text.index("name") - back) for back in (0, 1)]
    assert list(map(bool, hovers)) == [True, False]
    assert await editor.apply("a.js", 0, title) == []
    assert editor.texts["a.js"] == "\ufeff" + register()


async def test_it_obeys_the_baseline_as_that_changes(client, project):
    known, new = (register(name).replace("execute", "handler") for name in ("known", "new_one"))
    editor = editor_for(
        client, project.write({"a.js": known, ".webmcp-lint.yml": "\nbaseline: b.json"})
    )

    async def after_saving():
        client.text_document_did_save(types.DidSaveTextDocumentParams(editor.document("a.js")))
        await editor.hover("a.js", 0, 0)
        return editor.diagnostics("a.js"), editor.diagnostics(".webmcp-lint.yml")

    await editor.type("a.js", known)
    (shown,), (mistake,) = await after_saving()
    assert (shown.code, mistake.range.start.line) == ("missing-field", 1)
    assert "no such baseline" in mistake.message
    assert project.run("--update-baseline").returncode == 0
    assert await after_saving() == ([], [])
    assert [found.range.start.line for found in await editor.type("a.js", new + known)] == [0]
    await editor.apply("a.js", 0, "Apply all")
    assert editor.texts["a.js"] == register("new_one") + known
    project.write({"b.json": '{"version": 1, "findings": []}'})
    assert len((await after_saving())[0]) == 1


async def test_the_reason_for_no_fix_comes_in_a_pause_and_then_stays(client, project):
    editor = editor_for(client, project)
    text = "navigator.modelContext.provideContext(window.all);\n"
    await editor.type("a.js", "")
    await editor.type("a.js", text)
    while not any("No fix:" in found.message for found in editor.diagnostics("a.js")):
        await asyncio.sleep(0.1)
    before = [found.message for found in editor.diagnostics("a.js")]
    assert [found.message for found in await editor.type("a.js", "\n" + text)] == before


async def test_it_counts_the_tools_of_a_files_package(client, project):
    editor = editor_for(
        client,
        project.write({"b.js": register("lend"), "c/package.json": "{}", "c/c.js": register()}),
    )
    await editor.type("a.js", register())
    asked = {"uri": editor.document("a.js").uri}
    found = await client.protocol.send_request_async("webmcp-lint/package", asked)
    assert (found.root, found.tools) == (project.path.as_uri(), 2)


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        ("preset: strict\nfa", "fail-on: ", "warning"),
        ("\ufeffrules:\r\n  # a note: {\r\n\r\n  ", "invalid-name: ", "preset: "),
        ("rules:\n  invalid-name: off\n", "exclude: ", "invalid-name: "),
        ("rules:\n  name-style: ", "off", "style: "),
        ("rules:\n  name-style:\n    style: ", "snake_case", "off"),
        ("rules: { invalid-name: off, name-style: { severity: error, ", "style: ", "off"),
        ("rules: { name-style: { severity: error },\n", "generic-name: ", "style: "),
        ("overrides:\n- files: [a, b]\n  rules:\n    my-own: ", "info", "strict"),
        ("overrides:\n  - files: a\n  - pre", "preset: ", "exclude: "),
        ("house-rules:\n- message: Close each [ bracket\n", "preset: ", "id: "),
        ("extends: [camel-case, ", "namespace-verb", "rules: "),
        ("libraries:\n  - package: '@a/b'\n    converts-zod: ", "true", "list"),
    ],
)
async def test_completion_in_the_config(client, project, text, offered, not_offered):
    editor = editor_for(client, project)
    await editor.type(".webmcp-lint.yaml", text)
    end = types.Position(text.count("\n"), len(text.rpartition("\n")[2]))
    params = types.CompletionParams(editor.document(".webmcp-lint.yaml"), end)
    texts = [
        item.text_edit.new_text for item in await client.text_document_completion_async(params)
    ]
    assert (offered in texts, not_offered in texts) == (True, False)


async def test_completion_replaces_the_whole_key_and_a_mistake_shows_at_once(client, project):
    editor = editor_for(client, project)
    (mistake,) = await editor.type(".webmcp-lint.yml", "fail-on: error\nexclude: ['!']")
    assert mistake.range.start.line == 1
    params = types.CompletionParams(editor.document(".webmcp-lint.yml"), types.Position(0, 2))
    first, *_ = await client.text_document_completion_async(params)
    assert first.text_edit.range == types.Range(types.Position(0, 0), types.Position(0, 9))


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


def test_queued_edits_and_cancelled_requests_cost_one_run(project):
    document = {"uri": (project.path / "a.js").as_uri(), "languageId": "", "version": 0, "text": ""}
    place = {"textDocument": document, "position": {"line": 0, "character": 0}}
    with open("messages", "wb") as queue:
        writer = SimpleNamespace(stdin=queue)
        send(writer, id=1, method="initialize", params={"capabilities": {}})
        send(writer, method="textDocument/didOpen", params={"textDocument": document})
        for version in range(1, 41):
            change = {
                "textDocument": document | {"version": version},
                "contentChanges": [{"text": register(f"a {version}")}],
            }
            send(writer, method="textDocument/didChange", params=change)
            send(writer, id=-version, method="textDocument/hover", params=place)
            send(writer, method="$/cancelRequest", params={"id": -version})
        send(writer, id=2, method="textDocument/hover", params=place)
    with open("messages") as queue:
        said = project.run("server", stdin=queue).stdout
    # The reading runs beside the work, which may catch up with it once.
    assert (said.count("publishDiagnostics") <= 3, "`a 40`" in said) == (True, True)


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
