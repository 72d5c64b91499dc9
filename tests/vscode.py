"""Real VS Code: code-server on loopback, with the built extension, driven through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

from chromium import QUIET
from playwright.sync_api import expect, sync_playwright

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Light Modern",
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "security.workspace.trust.startupPrompt": "never",
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "editor.wordBasedSuggestions": "off",
    # The only underlines are then the extension's.
    "javascript.validate.enable": False,
    "typescript.disableAutomaticTypeAcquisition": True,
}
MILLISECONDS = 60_000


class Window:
    def __init__(self, page):
        self.page = page
        self.errors = page.locator(".monaco-editor .squiggly-error")
        self.status = page.locator(".statusbar-item", has_text="WebMCP")
        self.text = page.locator(".editor-instance .view-lines").first

    def _pick(self, typed, label):
        """The list fills as the window loads, so it is opened until it has the entry."""
        page, end = self.page, time.monotonic() + MILLISECONDS / 1000
        row = page.locator(".quick-input-list .monaco-list-row", has_text=label).first
        while True:
            page.locator(".command-center-center").click()
            page.locator(".quick-input-box input").fill(typed)
            try:
                return row.click(timeout=5000)
            except Exception:
                page.keyboard.press("Escape")
                if time.monotonic() > end:
                    raise

    def command(self, title):
        self._pick(f">{title}", title)

    def open(self, name):
        self._pick(name, name)
        expect(self.page.locator(".tab.active")).to_contain_text(name)
        self.text.click()

    def go_to(self, line, column):
        self._pick(f":{line}:{column}", "line")

    def trust(self):
        self.command("Workspaces: Manage Workspace Trust")
        self.page.get_by_role("button", name="Trust", exact=True).click()


@contextmanager
def code_server(program, chromium, vsix, home, folder, settings=(), is_trusted=True, **options):
    user = home / "data/User"
    user.mkdir(parents=True)
    (user / "settings.json").write_text(json.dumps(SETTINGS | dict(settings)))
    # conda-forge's script splits its arguments at spaces.
    vsix = shutil.copy(vsix, home)
    # It wants the Node that it came with.
    path = f"{os.path.dirname(program)}{os.pathsep}{os.defpath}"
    env = {"PATH": path, "HOME": str(home), "EXTENSIONS_GALLERY": "{}"}
    command = [program, f"--user-data-dir={user.parent}", f"--extensions-dir={home / 'extensions'}"]
    subprocess.run(
        [*command, f"--install-extension={vsix}"], env=env, check=True, capture_output=True
    )
    command += ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry"]
    command += ["--disable-update-check", *["--disable-workspace-trust"] * is_trusted]
    log = home / "log"
    expect.set_options(timeout=MILLISECONDS)
    with (
        log.open("w") as output,
        subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as server,
    ):
        try:
            while not (address := re.search(r"listening on (http://\S+/)", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            with sync_playwright() as playwright:
                # Coloured edges on letters would double the size of a picture.
                browser = playwright.chromium.launch(
                    executable_path=chromium, args=[*QUIET, "--disable-lcd-text"]
                )
                page = browser.new_page(**options)
                page.set_default_timeout(MILLISECONDS)
                page.goto(f"{address[1]}?folder={folder}")
                try:
                    yield Window(page)
                finally:
                    page.screenshot(path=home / "last.png")
        finally:
            expect.set_options(timeout=None)
            os.killpg(server.pid, signal.SIGKILL)
