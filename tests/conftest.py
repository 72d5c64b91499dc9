"""The fixtures that most tests share: a project to run the real command in, and the oracles."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from chromium import tabs_on
from filelock import FileLock
from helpers import ROOT, write
from hypothesis import settings
from probing import browser_script, serving

import webmcp_lint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


class Project:
    """A folder of files, linted through the real command or the public API."""

    def __init__(self, path):
        self.path = path

    def write(self, files):
        write(self.path, files)
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def copy_sample(self, name):
        shutil.copytree(ROOT / "sample_repos" / name, self.path, dirs_exist_ok=True)
        return self

    def run(self, *arguments, command="webmcp-lint", env=None, cwd=".", **more):
        return subprocess.run(
            [command, *arguments],
            cwd=self.path / cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **more,
        )

    def json(self, *arguments, **more):
        done = self.run(*arguments, "--format", "json", **more)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = self.run(*identity, *arguments, command="git")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")
        return self

    def rules(self, *paths, **options):
        return [finding.rule for finding in webmcp_lint.lint(*paths, **options).findings]

    def names(self):
        return sorted(tool.name or "?" for tool in webmcp_lint.list_tools())


@pytest.fixture
def project(tmp_path, monkeypatch):
    path = tmp_path / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    return Project(path)


@pytest.fixture(scope="session")
def need():
    """Find a program. Without it the test is skipped, or fails where CI has promised it."""

    def find(*names):
        path = os.pathsep.join([str(ROOT / "tests/node/node_modules/.bin"), os.environ["PATH"]])
        found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
        if found is None:
            give_up = pytest.fail if os.environ.get("WEBMCP_LINT_ALL_TESTS") else pytest.skip
            give_up(f"{names[0]} is not installed; see docs/development.md")
        return found

    return find


@pytest.fixture(scope="session")
def packages(need, tmp_path_factory):
    """The folder that `packaging/build` fills, once for all the workers."""
    need("npm")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built packages"
    with FileLock(f"{folder}.lock"):
        if not any(folder.glob("*.vsix")):
            subprocess.run([sys.executable, ROOT / "packaging/build", folder], check=True)
    return folder


@pytest.fixture
def checkout(tmp_path):
    """A copy of this project's work tree."""
    copy = tmp_path / "checkout"
    for name in ("webmcp_lint", "rules"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def open_tab(project, chromium):
    with tabs_on(project.path, chromium) as opener:
        yield opener


@pytest.fixture
def chromium(need):
    return need("chromium", "chromium-browser")


@pytest.fixture
def site(project, chromium, tmp_path):
    with serving(project, browser_script(tmp_path / "browser", chromium)) as served:
        yield served


@pytest.fixture
def visit(open_tab):
    """Load the project's index.html in Chromium, and give its tools and uncaught errors."""

    def load():
        tab = open_tab()
        return tab.tools(), tab.errors

    return load
