"""From a keystroke to its diagnostics: `python benchmarks/keystrokes.py CHECKOUTS`. Linux only."""

import asyncio
import re
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

EDITS = 1_000
FILES = [
    "demos/pizza-maker/script.js",
    "demos/coffee-shop/index.html",
    "demos/webmcp-maze/src/webmcp/tools/MoveTool.ts",
]


def megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


async def type_into(path: Path) -> str:
    client, answers = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: answers.put_nowait(params)
    )
    await client.start_io(sys.executable, "-m", "webmcp_lint", "server")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    text, uri = path.read_text(encoding="utf-8"), path.resolve().as_uri()
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 0, text))
    )
    await answers.get()
    at = re.search(r"""description:\s*["'`]""", text).end()
    times, memory = [], []
    for version in range(1, EDITS + 1):
        change = types.TextDocumentContentChangeWholeDocument(f"{text[:at]}{version} {text[at:]}")
        document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
        start = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await answers.get()
        times.append((time.perf_counter() - start) * 1000)
        memory.append(megabytes(client._server.pid))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    slow = statistics.quantiles(times, n=20)[-1]
    return (
        f"{statistics.median(times):.0f} ms | {slow:.0f} ms | {max(memory[100:200]):.0f} MB "
        f"| {max(memory[-100:]):.0f} MB"
    )


def main() -> None:
    print(
        "| File | Median | 95th percentile | Memory, edits 101-200 | Memory, "
        "last 100 |\n|---|---|---|---|---|"
    )
    for name in FILES:
        path = Path(sys.argv[1], "GoogleChromeLabs+webmcp-tools", name)
        print(f"| {name} | {asyncio.run(type_into(path))} |", flush=True)


if __name__ == "__main__":
    main()
