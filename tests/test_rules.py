"""Every rule against its fixture and against the examples on its page.

A fixture marks each line that must get a finding with `expect`, and each look-alike with
`silent:`. Its first line may give a config.
"""

import re

import pytest
from helpers import ROOT, examples

import webmcp_lint
from webmcp_lint.rules.catalog import built_in_rules

RULES = {key: rule for key, rule in built_in_rules().items() if not rule.needs_browser}
every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


def lay_fixture(project, rule):
    (path,) = (ROOT / "tests/fixtures").glob(f"{rule.id}.*")
    data = path.read_bytes()
    config = re.match(rb"// config: (.*)", data)
    project.write({path.name: data} | ({".webmcp-lint.yaml": config[1]} if config else {}))
    # A comment is unused only if its rule has run.
    selected = [rule.id, "invalid-name"] if rule.id == "unused-suppression" else [rule.id]
    return path.name, data, selected


@every_rule
def test_fixture(project, rule):
    _, data, selected = lay_fixture(project, rule)
    lines = enumerate(data.split(b"\n"), 1)
    expected = [number for number, line in lines if re.search(rb"(//|--) expect\b", line)]
    assert expected, "a fixture needs a finding"
    assert b" silent: " in data, "a fixture needs a look-alike"
    found = [f for f in webmcp_lint.lint(select=selected).findings if f.rule == rule.id]
    assert [finding.line for finding in found] == expected
    assert all(finding.help.endswith((".", "?")) for finding in found)


@every_rule
def test_fixes_parse_remove_their_findings_and_settle(project, rule):
    name, _, selected = lay_fixture(project, rule)
    arguments = ("--select", ",".join([*selected, "parse-error"]))
    before = project.json(*arguments)["findings"]
    assert any(finding["fix"] for finding in before) == rule.fixable
    if not rule.fixable:
        return
    after = project.json(*arguments, "--fix", "--unsafe-fixes")["findings"]
    assert [f["message"] for f in after] == [f["message"] for f in before if not f["fix"]]
    fixed = project.read(name)
    project.json(*arguments, "--fix", "--unsafe-fixes")
    assert project.read(name) == fixed


@every_rule
def test_examples_do_what_the_page_says(project, rule):
    found = examples(rule)
    options = {"select": [rule.id]} if rule.preset != "recommended" else {}
    if "config" in found:
        project.write({".webmcp-lint.yaml": found["config"][1]})
    name = f"example.{found['bad'][0]}"
    assert rule.id in project.write({name: found["bad"][1]}).rules(**options)
    findings = project.write({name: found["good"][1]}) and webmcp_lint.lint(**options).findings
    assert [f.rule for f in findings if f.rule == rule.id or f.severity == "error"] == []


def test_generated_pages_are_current(project):
    done = project.run(str(ROOT / "scripts/generate.py"), "--check", command="python")
    assert done.returncode == 0, done.stdout + done.stderr
