"""Write docs/catalogue.png, a picture of a sample's catalogue. It needs `chromium` on the path."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
WIDTH, MARGIN = 1080, 8


def main() -> None:
    command = [sys.executable, "-m", "webmcp_lint", "list", "--format", "html"]
    html = subprocess.check_output(command, cwd=ROOT / "sample_repos/allotment", text=True)
    program = shutil.which("chromium") or sys.exit("chromium is not on the path")
    with sync_playwright() as playwright:
        # Coloured edges on letters would double the size of the file.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 2 * WIDTH})
        page.set_content(html)
        bottom = page.locator(".tool").first.evaluate("(it) => it.getBoundingClientRect().bottom")
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN}
        page.screenshot(path=ROOT / "docs/catalogue.png", clip=clip)


if __name__ == "__main__":
    main()
