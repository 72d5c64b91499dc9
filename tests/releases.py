"""The releases that tests/libraries installs, bundled for a page."""

import json
import os
from typing import NamedTuple

import pytest
from helpers import ROOT

FOLDER = ROOT / "tests/libraries"
BUNDLE = """
import { build } from "esbuild";
await build({
  stdin: { contents: entry, resolveDir: folder },
  outdir: output,
  nodePaths: ["node_modules"],
  bundle: true,
  splitting: true,
  format: "esm",
  define: { "process.env.NODE_ENV": '"production"' },
});
"""


class Release(NamedTuple):
    # What it is imported as.
    alias: str
    package: str
    version: str


RELEASES = [
    Release(alias, *source.removeprefix("npm:").rsplit("@", 1))
    for alias, source in json.loads((FOLDER / "package.json").read_text())["dependencies"].items()
]


def need_releases():
    if not (FOLDER / "node_modules").is_dir():
        give_up = pytest.fail if os.environ.get("WEBMCP_LINT_ALL_TESTS") else pytest.skip
        give_up("tests/libraries is not installed; see docs/development.md")


def bundle_page(project, node, entry):
    """Write an index.html that runs `entry`, which imports from tests/libraries and tests/node."""
    need_releases()
    given = json.dumps([entry, str(FOLDER), str(project.path / "node_modules")])
    script = f"const [entry, folder, output] = {given};{BUNDLE}"
    done = project.run("--input-type=module", command=node, input=script, cwd=ROOT / "tests/node")
    assert done.returncode == 0, done.stderr
    page = '<!doctype html><script type="module" src="node_modules/stdin.js"></script>'
    project.write({"index.html": page})
