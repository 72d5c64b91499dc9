"""Windows' drives and backslashes, with `ntpath` in place of this system's paths."""

import json
import ntpath
import os
import sys
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest
from helpers import register
from wcmatch import _wcparse

from webmcp_lint.engine import globs

BAD = register("a b")
OLD = register().replace("document", "navigator")
# The real command, for which each folder called `drive-X` is a drive. All else is on C.
WITH_DRIVES = """
import ntpath, os, re
from webmcp_lint.cli.main import main

def on_drive(path):
    found = re.search("/drive-(.)", os.path.abspath(path))
    return f"{found[1] if found else 'C'}:{os.path.abspath(path)}"

def relpath(path, start="."):
    return ntpath.relpath(on_drive(path), on_drive(start)).replace("\\\\", "/")

def commonpath(paths):
    return ntpath.commonpath([*map(on_drive, paths)])[2:].replace("\\\\", "/")

os.path.relpath, os.path.commonpath = relpath, commonpath
main()
"""


@pytest.fixture
def run(project):
    """It runs on D."""
    project.write({"drive-D/package.json": "{}"})

    def on_d(*arguments):
        return project.run("-c", WITH_DRIVES, *arguments, command=sys.executable, cwd="drive-D")

    return on_d


def test_a_config_on_another_drive(project, run):
    config = str(project.path / "drive-E/lint.yaml")
    project.write({"drive-D/a.js": BAD, "drive-D/old.js": register("c d"), config: "rule: {}"})
    assert run("--config", config).stderr.startswith(f"error: {config}:1: unknown key `rule`")
    project.write({config: "exclude: old.js\nbaseline: known.json"})
    known = str(project.path / "drive-E/known.json")
    assert (
        "Wrote 1 finding"
        in run("--config", config, "--baseline", known, "--update-baseline").stderr
    )
    done = run("--config", config)
    assert (done.returncode, done.stderr) == (0, "")
    project.write({"drive-D/.webmcp-lint.yaml": f"extends: {config}"})
    assert f"Kept {known}" in run("init").stdout


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_a_project_on_another_drive(project, run, name):
    configs = {"drive-E/.webmcp-lint.yaml": "", "drive-E/.webmcp-lint.yml": ""}
    project.write({"drive-E/a.js": BAD} | configs)
    done = run(str(project.path / "drive-E/*.js"), "--format", name)
    assert (done.returncode, f"{project.path}/drive-E/a.js" in done.stdout) == (1, True)
    assert f"{project.path}/drive-E/.webmcp-lint.yml: not read" in done.stderr


def test_a_search_upwards_ends_at_the_root_of_a_drive(project):
    script = """if True:
        import os
        from webmcp_lint.cli.main import main
        split = os.path.split
        os.path.split = lambda path: (path, "") if path.endswith("drive-D") else split(path)
        os.path.dirname = lambda path: os.path.split(os.fspath(path))[0]
        main()"""
    source = 'import { NAME } from "kit";' + BAD.replace('"Keep a b at the desk."', "NAME")
    project.write({"drive-D/site/a.js": source})
    done = project.run("-c", script, command=sys.executable, cwd="drive-D/site")
    assert (done.returncode, done.stderr) == (1, "")


def test_packages_on_two_drives(project, run):
    project.write(
        {
            "drive-D/package.json": '{"dependencies": {"kit": "workspace:*"}}',
            "drive-D/a.js": 'import { NAME } from "kit";' + OLD.replace('"hold_book"', "NAME"),
            "drive-E/package.json": '{"name": "kit"}',
            "drive-E/index.js": 'export const NAME = "lend_book";' + OLD,
        }
    )
    listed = json.loads(run("list", ".", "../drive-E", "--format=json").stdout)
    assert {tool["name"] for tool in listed["tools"]} == {"hold_book", "lend_book"}
    assert (
        "one patch cannot hold files on several drives" in run(".", "../drive-E", "--diff").stderr
    )
    assert run(".", "../drive-E", "--fix").returncode == 0


def test_diff_with_the_temporary_folder_on_another_drive(project, run):
    inner = type(project)(project.path / "drive-D")
    inner.write({"a.js": register(), ".webmcp-lint.yaml": "rule: {}"}).commit()
    inner.write({".webmcp-lint.yaml": ""})
    assert "whose own fails: .webmcp-lint.yaml:1: unknown key" in run("diff", "HEAD").stdout


def test_vites_glob_away_from_the_working_drive(project, run):
    page = """const all = import.meta.glob(["./t/*.js", "!**/b.js"], { eager: true });
      for (const { name } of Object.values(all)) """ + register("X").replace('"X"', "name")
    tools = {f"drive-D/t/{name}.js": f'export const name = "{name}";' for name in "ab"}
    project.write({"drive-D/main.js": page} | tools)
    assert [t["name"] for t in json.loads(run("list", "--format=json").stdout)["tools"]] == ["a"]


@pytest.mark.parametrize(
    ("written", "folders", "path"),
    [
        (r"src\*.js", ["src"], r"src\a.js"),
        (r".\src\**\*.{js,ts}", ["src"], r"src\deep\a.ts"),
        (r"src\[id]\*.JS", [r"src\[id]"], r"src\[id]\a.js"),
        (r"{.\src,.\lib}\*.js", ["."], r"lib\a.js"),
        (r"D:\site\*\*.js", [r"D:\site"], r"D:\site\src\a.js"),
        (r"{D:\site,..\kit}\*.js", [r"D:\site", r"..\kit"], r"C:\kit\a.js"),
        (r"\\host\share\*.js", ["\\\\host\\share\\"], r"\\host\share\a.js"),
    ],
)
def test_a_glob_with_backslashes(monkeypatch, written, folders, path):
    def realpath(name):
        return ntpath.normpath(ntpath.join(r"C:\work", name))

    def relpath(name, start):
        return ntpath.relpath(realpath(name), start)

    paths = vars(ntpath) | {"realpath": realpath, "relpath": relpath}
    paths["lexists"] = lambda name: str(name).endswith("[id]")
    windows = SimpleNamespace(**vars(os) | {"path": SimpleNamespace(**paths), "sep": "\\"})
    monkeypatch.setattr(globs, "os", windows)
    monkeypatch.setattr(globs, "Path", PureWindowsPath)
    monkeypatch.setattr("webmcp_lint.source.walk.os", windows)
    monkeypatch.setattr("wcmatch.util._PLATFORM", "windows")
    monkeypatch.setattr("wcmatch.util.CASE_FS", False)
    # It keeps its patterns, whichever platform they were compiled for.
    monkeypatch.setattr(_wcparse, "_compile", _wcparse._compile.__wrapped__)
    found = globs.globs_in(written)
    assert [glob.folder for glob in found] == folders
    assert any(glob.would_match(realpath(path)) for glob in found)
    assert not any(glob.would_match(realpath(path) + "x") for glob in found)
