"""How long `probe` takes on a page that builds its tools from a fetched document."""

import json
import statistics
import subprocess
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import LINT

ROUNDS, TOOLS, PAGES = 9, 30, 10
PAGE = """<!doctype html><script type="module">
for (const tool of await (await fetch("tools.json")).json()) {
  await document.modelContext.registerTool({ ...tool, execute: () => fetch(tool.name) });
}
</script>"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def tool(number: int) -> dict[str, object]:
    shelf = {"type": "integer", "description": "The shelf's number, counted from the door."}
    return {
        "name": f"list_room{number}_books",
        "description": f"List the books on one shelf of reading room {number}.",
        "inputSchema": {"type": "object", "properties": {"shelf": shelf}},
    }


def seconds(arguments: list[str], folder: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([*LINT, "probe", *arguments], cwd=folder, capture_output=True, text=True)
    taken = time.perf_counter() - start
    assert f"Found {TOOLS} tools" in done.stdout and "all read whole" in done.stdout, done
    return taken


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "index.html").write_text(PAGE)
        Path(folder, "tools.json").write_text(json.dumps([*map(tool, range(TOOLS))], indent=2))
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}/"
            works = {
                "One page": [address],
                "One page, with `--source`": [address, "--source", "."],
                f"{PAGES} pages": [f"{address}?{number}" for number in range(PAGES)],
            }
            print("| Work | Median | Slowest |\n|---|---|---|")
            for name, arguments in works.items():
                times = [seconds(arguments, folder) for _ in range(ROUNDS)]
                print(f"| {name} | {statistics.median(times):.2f} s | {max(times):.2f} s |")


if __name__ == "__main__":
    main()
