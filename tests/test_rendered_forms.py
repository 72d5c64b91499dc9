"""The forms that the linter reads from components, against those that Chromium is given."""

import tomllib

import pytest
from helpers import ROOT
from rendering import bundle
from test_browser import listed

import webmcp_lint

APPS = tomllib.loads((ROOT / "tests/rendered-forms.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", APPS)
def test_against_the_real_framework(project, need, visit, name):
    need("esbuild")
    project.write(APPS[name])
    read = listed()
    assert {tool.complete for tool in webmcp_lint.list_tools()} == {True}
    bundle(project, need("node"), APPS[name])
    assert visit() == (read, [])
