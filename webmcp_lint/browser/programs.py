"""Finding the user's Chrome, Chromium or Edge."""

import os
import shutil
from collections.abc import Iterator

from webmcp_lint.model.product import LintError

_COMMANDS = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"),
    *("microsoft-edge", "microsoft-edge-stable", "msedge"),
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FILES = (
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
)


def find_browser(given: str | None) -> str:
    if given is None:
        found = next(filter(None, map(shutil.which, _usual_places())), None)
        if found is None:
            raise LintError(
                "no Chrome, Chromium or Edge was found. Install one, or name it with "
                "--browser PATH."
            )
        return found
    found = shutil.which(_inside_app(given) if given.rstrip("/").endswith(".app") else given)
    if found is None:
        raise LintError(f"--browser {given}: no such program, or it cannot be run")
    return found


def _usual_places() -> Iterator[str]:
    yield from _COMMANDS
    for folder in ("/Applications", os.path.expanduser("~/Applications")):
        yield from (_inside_app(f"{folder}/{name}.app") for name in _MAC_APPS)
    folders = [os.environ.get(key) for key in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
    for file in _WINDOWS_FILES:
        yield from (os.path.join(folder, file) for folder in folders if folder)


def _inside_app(bundle: str) -> str:
    name = os.path.basename(bundle.rstrip("/")).removesuffix(".app")
    return os.path.join(bundle, "Contents", "MacOS", name)
