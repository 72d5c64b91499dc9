"""Agreement with Chromium: as recorded in browser-cases.json, and live."""

import json

import pytest
from helpers import ROOT, examples
from probing import page

import webmcp_lint
from webmcp_lint.rules.catalog import built_in_rules

CASES = json.loads((ROOT / "tests/browser-cases.json").read_text(encoding="utf-8"))["cases"]
REGISTRATION = [
    rule
    for rule in built_in_rules().values()
    if rule.category == "registration" and not rule.needs_browser
]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_recorded_case(project, case):
    result = project.write({f"page.{case['kind']}": case["source"]}) and webmcp_lint.lint()
    if not case["accepted"]:
        assert any(finding.severity == "error" for finding in result.findings)
        return
    assert [f.rule for f in result.findings if f.category == "registration"] == []
    assert {tool["name"] for tool in case["tools"]} <= {tool.name for tool in result.tools}
    if case["kind"] == "html":
        assert [t.input_schema for t in result.tools] == [t["inputSchema"] for t in case["tools"]]


def test_probe_sees_each_case_as_it_was_recorded(project, site):
    for case in CASES:
        text = page(case["source"]) if case["kind"] == "js" else page("", case["source"])
        project.write({f"{case['id']}.html": text})
    report = site.json(*(f"/{case['id']}.html" for case in CASES), "--select", "registration")
    for case, seen in zip(CASES, report["pages"], strict=True):
        names = [sorted(tool["name"] for tool in side["tools"]) for side in (seen, case)]
        assert names[0] == names[1], case["id"]
        assert {issue["kind"] for issue in seen["form_issues"]} == set(case["issues"]), case["id"]
        refusals = [(refusal["error"], refusal["reason"]) for refusal in seen["refusals"]]
        if not case["error"] or "is not a function" in case["message"]:
            assert refusals == [], case["id"]
        elif refusals != [(case["error"], case["message"])]:
            assert case["message"] in "".join(seen["warnings"]), case["id"]
    accepted = {site.at(f"/{case['id']}.html") for case in CASES if case["accepted"]}
    assert [f["message"] for f in report["findings"] if f["page"] in accepted] == []


def listed():
    tools = sorted(webmcp_lint.list_tools(), key=lambda tool: tool.name)
    return [
        {"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools
    ]


@pytest.mark.parametrize("rule", REGISTRATION, ids=lambda rule: rule.id)
def test_chromium_refuses_each_bad_example_and_takes_each_good_one(project, visit, rule):
    for heading, (_, code) in examples(rule).items():
        project.write({"index.html": f'<!doctype html><script type="module">{code}</script>'})
        tools, errors = visit()
        assert bool(errors) == (heading == "bad")
        assert heading == "bad" or len(tools) == code.count("registerTool")


def test_the_clean_sample_is_listed_as_chromium_shows_it(project, visit):
    project.copy_sample("library")
    assert visit() == (listed(), [])


def test_the_fixes_bring_an_old_app_back(project, visit):
    project.copy_sample("notes")
    assert visit() == ([], [])
    project.run("--fix")
    assert visit() == ([], []), "safe fixes must not turn a quiet page into a crash"
    assert project.run("--fix", "--unsafe-fixes", "--fail-on", "info").returncode == 0
    tools, errors = visit()
    assert [tool["name"] for tool in tools] == ["add_note", "list_notes"]
    assert (tools, errors) == (listed(), [])


def test_odd_forms_get_the_schema_that_chromium_builds(project, visit):
    page = """<!doctype html><form toolname="odd" tooldescription="Fill in &amp; send.">
      <input name=" padded " type="nonsense" pattern="[a-" required>
      <label for="two">One</label><label for="two">Two</label><input id="two" name="two">
      <input name="off" type="number" min="0.5" max="x"><input name="day" type="date">
      <input name="lone" type="radio" value="a" toolparamdescription="Alone.">
      <select name="s"><optgroup label="G"><option>a b<option value=c>C</optgroup></select>
      <input name="fixed" type="checkbox" readonly><input name="pair" type="hidden">
      <input name="pair" type="checkbox"><button name="day"></button><input name="two" readonly>
      <template><input name="inert"></template><input name="at" type="time" step="1">
      <textarea name="t"><input name="text"></textarea>
    </form>"""
    project.write({"index.html": page})
    assert visit() == (listed(), [])
