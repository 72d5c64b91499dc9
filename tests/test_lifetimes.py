"""Each component in lifetimes.toml is linted, and then used in Chromium with its real framework.

A finding must be a failure there, and a component with none must work.
"""

import json
import tomllib

import pytest
from helpers import ROOT
from rendering import bundle

TABLE = tomllib.loads((ROOT / "tests/lifetimes.toml").read_text(encoding="utf-8"))
RULES = ["lost-registration", "missing-teardown", "stale-state", "unstable-registration"]
CASES = [
    pytest.param(framework, case, id=f"{framework}-{case['id']}")
    for framework in TABLE["app"]
    for case in TABLE[framework]
]
COUNT_CALLS = """() => {
  const register = document.modelContext.registerTool;
  window.calls = 0;
  document.modelContext.registerTool = function (...given) {
    window.calls++;
    return register.apply(this, given);
  };
}"""


def files_of(framework, case):
    def filled(text):
        for part in ("module", "body", "child"):
            text = text.replace(part.upper(), case.get(part, ""))
        return text

    app = {name: filled(text) for name, text in TABLE["app"][framework].items()}
    packages = json.dumps({"dependencies": {framework: "*"}})
    return {"package.json": packages, **TABLE["shared"], **app, **case.get("files", {})}


def failures(tab):
    """The rules whose failure shows while the tray is rendered again, changed, hidden and shown."""
    found = set()
    was_there = tab.names()
    tab.page.evaluate(COUNT_CALLS)
    tab.page.dispatch_event("#tick", "click")
    if tab.names() is not None and tab.page.evaluate("calls"):
        found.add("unstable-registration")
    tab.page.dispatch_event("#add", "click")
    answer = tab.call("count_seeds")
    if answer not in ({"result": "1"}, {"absent": True}):
        found.add("stale-state")
    tab.page.dispatch_event("#toggle", "click")
    if tab.names():
        found.add("missing-teardown")
    tab.page.dispatch_event("#toggle", "click")
    if not (was_there and "result" in answer and tab.names()):
        found.add("lost-registration")
    return found


@pytest.mark.parametrize(("framework", "case"), CASES)
def test_findings(project, framework, case):
    project.write(files_of(framework, case))
    assert set(project.names()) == {"count_seeds"}
    assert project.rules(select=RULES) == case.get("finding", "").split()


@pytest.mark.parametrize(("framework", "case"), CASES)
def test_the_browser_agrees(project, need, open_tab, framework, case):
    files = files_of(framework, case)
    bundle(project.write(files), need("node"), files)
    found = failures(open_tab())
    assert case["finding"] in found if "finding" in case else not found
