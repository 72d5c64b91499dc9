"""Tools in lists, in components that are used twice, and in layouts. See repeated-tools.toml."""

import re
import tomllib

import pytest
from helpers import ROOT
from rendering import bundle

import webmcp_lint

CASES = tomllib.loads((ROOT / "tests/repeated-tools.toml").read_text(encoding="utf-8"))
RULES = {"duplicate-name": "error", "possible-duplicate-name": "warning"}
SHORT = {
    "REGISTER": "document.modelContext.registerTool({ name: 'vote', REST })",
    "TOOL": "name: 'vote', REST",
    "REST": "description: 'Mark a review as helpful.', execute: () => 1",
    "FORM": '<form toolname="vote" ABOUT></form>',
    "ABOUT": 'tooldescription="Vote for a review."',
    # Two items that only running the code shows.
    "LOADED": "JSON.parse(atob('W3siaWQiOjF9LHsiaWQiOjJ9XQ=='))",
}
COUNT_OFFERS = """let calls = 0;
  const register = document.modelContext.registerTool.bind(document.modelContext);
  document.modelContext.registerTool = (...given) => (calls++, register(...given));
  window.offers = () => calls + document.querySelectorAll("form[toolname]").length;"""


def files_of(case):
    def spelt(text):
        return re.sub(rf"\b({'|'.join(SHORT)})\b", lambda found: spelt(SHORT[found[0]]), text)

    return {"package.json": "{}"} | {path: spelt(case[path]) for path in case if "." in path}


@pytest.mark.parametrize("name", CASES)
def test_the_finding(project, name):
    case = CASES[name]
    project.write(files_of(case))
    result = webmcp_lint.lint()
    assert result.tools
    found = [finding for finding in result.findings if finding.rule in RULES]
    assert [RULES[finding.rule] for finding in found] == [case["is"]] * (case["is"] != "fine")
    if "at" in case:
        assert found[0].file.endswith(case["at"])


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].get("runs")])
def test_chromium_refuses_just_what_is_reported(project, need, open_tab, name):
    need("esbuild")
    files = files_of(CASES[name])
    project.write(files)
    bundle(project, need("node"), files)
    page = project.read("index.html").replace("<div", f"<script>{COUNT_OFFERS}</script><div")
    project.write({"index.html": page})
    tab = open_tab()
    names = tab.names()
    assert names
    assert (tab.page.evaluate("offers()") > len(names)) == (CASES[name]["is"] != "fine")
