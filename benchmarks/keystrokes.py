"""From an action to its diagnostics: `python benchmarks/keystrokes.py CHECKOUTS`. Linux only."""

import asyncio
import re
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

EDITS, REPEATS, QUEUED = 200, 20, 40
# The file that is typed in, and another of its package, which is opened.
FILES = {
    "pizza-maker/script.js": "pizza-maker/index.html",
    "coffee-shop/index.html": "coffee-shop/order_history.html",
    "webmcp-maze/src/webmcp/tools/MoveTool.ts": "webmcp-maze/src/webmcp/tools/LookTool.ts",
    "react-flightsearch/src/webmcp.ts": "react-flightsearch/src/App.tsx",
}
COLUMNS = ("Key", "95th percentile", "Import path", "Open", "Save", f"{QUEUED} queued", "Memory")


class Editor:
    def __init__(self, path: Path) -> None:
        self.client = LanguageClient("benchmark", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda _: None)
        self.document = types.TextDocumentIdentifier(path.resolve().as_uri())
        self.version = 0

    def open(self, path: Path) -> None:
        item = types.TextDocumentItem(path.resolve().as_uri(), "", 0, path.read_text("utf-8"))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, path: Path) -> None:
        document = types.TextDocumentIdentifier(path.resolve().as_uri())
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def save(self) -> None:
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document))

    def type(self, before: str, after: str, times: int = 1) -> None:
        for _ in range(times):
            self.version += 1
            change = types.TextDocumentContentChangeWholeDocument(f"{before}{self.version}{after}")
            named = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))

    async def timed(self, action, *arguments) -> float:
        """A hover is answered after the diagnostics of all that came before it."""
        start = time.perf_counter()
        action(*arguments)
        hover = types.HoverParams(self.document, types.Position(0, 0))
        await self.client.text_document_hover_async(hover)
        return (time.perf_counter() - start) * 1000

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.client._server.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def split_at(pattern: str, text: str) -> tuple[str, str]:
    at = re.search(pattern, text).end()
    return text[:at], text[at:]


async def work_in(path: Path, other: Path) -> list[str]:
    editor, text = Editor(path), path.read_text("utf-8")
    client = editor.client
    await client.start_io(sys.executable, "-m", "webmcp_lint", "server")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    await editor.timed(editor.open, path)
    in_description = split_at(r"""description:\s*["'`]""", text)
    # A file that imports nothing is given an import.
    names_a_file = r"""from ["']\.|<script[^>]* src=["']"""
    in_path = split_at(names_a_file, f'{text}\nimport {{ a }} from "./a.js";')
    in_path = split_at(names_a_file, text) if re.search(names_a_file, text) else in_path

    keys = [await editor.timed(editor.type, *in_description) for _ in range(EDITS)]
    paths, opens, saves, bursts = [], [], [], []
    for _ in range(REPEATS):
        paths.append(await editor.timed(editor.type, *in_path))
        bursts.append(await editor.timed(editor.type, *in_description, QUEUED))
        saves.append(await editor.timed(editor.save))
        opens.append(await editor.timed(editor.open, other))
        await editor.timed(editor.close, other)
    memory = editor.megabytes()
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    times = [statistics.median(keys), statistics.quantiles(keys, n=20)[-1]]
    times += map(statistics.median, (paths, opens, saves, bursts))
    return [*(f"{each:.0f} ms" for each in times), f"{memory:.0f} MB"]


def main() -> None:
    print(f"| File | {' | '.join(COLUMNS)} |\n|---|{'---|' * len(COLUMNS)}")
    demos = Path(sys.argv[1], "GoogleChromeLabs+webmcp-tools", "demos")
    for name, other in FILES.items():
        cells = asyncio.run(work_in(demos / name, demos / other))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
