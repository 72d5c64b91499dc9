"""Write docs/vscode.png: `python scripts/editor_picture.py VSIX`.

It needs `chromium` and `code-server` on the path.
"""

import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from vscode import code_server  # noqa: E402


def main() -> None:
    programs = [
        shutil.which(n) or sys.exit(f"{n} is not on the path") for n in ("code-server", "chromium")
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(ROOT / "sample_repos/hotel", Path(name, "hotel"))
        places = Path(sys.argv[1]).resolve(), Path(name, "home"), folder
        with code_server(*programs, *places, viewport={"width": 1080, "height": 600}) as window:
            window.open("rooms.js")
            window.errors.first.wait_for()
            window.command("View: Close Primary Side Bar")
            window.command("View: Toggle Problems")
            window.go_to(12, 5)
            window.command("Quick Fix")
            window.page.locator(".action-widget").first.wait_for()
            window.page.screenshot(path=ROOT / "docs/vscode.png")


if __name__ == "__main__":
    main()
