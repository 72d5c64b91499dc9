"""A project served on loopback, and Chromium's tabs on it."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
# Forms register, and rejections are reported, in a later task.
SETTLE = "await new Promise((resolve) => setTimeout(resolve, 200));"
READ_TOOLS = f"""async () => {{ {SETTLE}
  const all = await document.modelContext.getTools();
  return all.map(({{ name, description, inputSchema }}) => ({{ name, description, inputSchema }}));
}}"""
CALL_TOOL = f"""async ([name, input]) => {{ {SETTLE}
  const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
  if (!tool) return {{ absent: true }};
  const answer = document.modelContext.executeTool(tool, input);
  return Promise.race([
    answer.then((result) => ({{ result }}), (error) => ({{ error: error.name }})),
    new Promise((resolve) => setTimeout(resolve, 1500, {{ hangs: true }})),
  ]);
}}"""


class Tab:
    def __init__(self, page, address):
        self.page = page
        self.errors = []
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.goto(address)

    def tools(self):
        return sorted(self.page.evaluate(READ_TOOLS), key=lambda tool: tool["name"])

    def names(self):
        return [tool["name"] for tool in self.tools()]

    def leave_and_return(self, path):
        """Go to another page and back, to the one that the back/forward cache has kept."""
        self.page.evaluate("(path) => { window.isKept = true; location.href = path; }", path)
        self.page.wait_for_url(f"**/{path}")
        self.page.go_back(wait_until="commit")
        assert self.page.evaluate("window.isKept")

    def call(self, tool, /, **given):
        """What an agent gets: `result`, `error`, `hangs` or `absent`."""
        return self.page.evaluate(CALL_TOOL, [tool, given])


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def end_headers(self):
        # Unlike `no-store`, this lets a page into the back/forward cache.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def send_head(self):
        # A file may be written twice within the second that its date can tell.
        del self.headers["If-Modified-Since"]
        return super().send_head()


@contextmanager
def tabs_on(folder, program):
    """Give a function that opens a page of the folder, with the browser's own WebMCP or without.

    Its other keywords are those of Playwright's `new_page`, such as `viewport`.
    """
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    handler = partial(_Files, directory=folder)
    browsers = {}
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def open_tab(path="index.html", native=True, flags=(), **options):
            arguments = (*QUIET, *flags, *["--enable-features=WebMCP"] * native)
            if arguments not in browsers:
                browsers[arguments] = playwright.chromium.launch(
                    executable_path=program,
                    args=arguments,
                    ignore_default_args=["--disable-back-forward-cache"],
                    chromium_sandbox=not is_root,
                )
            address = f"http://127.0.0.1:{server.server_port}/{path}"
            return Tab(browsers[arguments].new_page(**options), address)

        yield open_tab
        for browser in browsers.values():
            browser.close()
        server.shutdown()
