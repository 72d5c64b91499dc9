"""The React sample and its mended twin, built by Vite and used in Chromium.

Each probe says whether one finding's failure shows. All must in the sample, and none in its twin.
"""

import pytest
from helpers import ROOT, SAMPLES

import webmcp_lint


def gives(tab, tool, text, /, **given):
    return text in (tab.call(tool, **given).get("result") or "")


def parameters(tab, name):
    (tool,) = (tool for tool in tab.tools() if tool["name"] == name)
    return tool["inputSchema"].get("properties", {})


def counts_an_old_tray(tab):
    tab.page.get_by_text("Add a packet").click()
    return not gives(tab, "count_packets", '"packets":1')


def changes_tools_on_typing(tab):
    tab.tools()
    tab.page.evaluate("() => { document.modelContext.ontoolchange = () => window.changed = true }")
    tab.page.get_by_label("Today's note").fill("Frost")
    tab.tools()
    return tab.page.evaluate("'changed' in window")


def stays_in_the_shed(tab):
    tab.page.get_by_text("Leave the shed").click()
    return "list_shed_stock" in tab.names()


def loses_tools_on_going_back(tab):
    assert "find_nearest_tap" in tab.names()
    tab.leave_and_return("rules.html")
    return "find_nearest_tap" not in tab.names()


PROBES = {
    "stale-state": counts_an_old_tray,
    "unstable-registration": changes_tools_on_typing,
    "missing-teardown": stays_in_the_shed,
    "lost-registration": loses_tools_on_going_back,
    "duplicate-name": lambda tab: not gives(tab, "water_bed", "south", bed="south"),
    "library-mismatch": lambda tab: not gives(tab, "get_calendar", "leeks"),
    "invalid-form-response": lambda tab: not gives(tab, "find_sowing_month", "May", crop="beans"),
    "missing-form-response": lambda tab: not gives(tab, "estimate_harvest", '"kilos":6', rows=3),
    "invalid-tool-attribute": lambda tab: not gives(tab, "search_advice", "Mulch", words="slugs"),
    "exposed-spam-trap": lambda tab: "website" in parameters(tab, "search_advice"),
    "unconverted-schema": lambda tab: "plot" not in parameters(tab, "find_nearest_tap"),
    "invalid-schema": lambda tab: "check_bonfire_day" not in tab.names(),
    "unknown-entry-point": lambda tab: "get_gate_hours" not in tab.names(),
}


@pytest.mark.parametrize(("sample", "faults"), [("allotment", [*PROBES]), ("allotment-mended", [])])
def test_the_findings_are_the_failures(project, need, open_tab, sample, faults):
    findings = webmcp_lint.lint(SAMPLES / sample).findings
    assert sorted(finding.rule for finding in findings) == sorted(faults)

    vite = need("vite")
    project.copy_sample(sample)
    (project.path / "node_modules").symlink_to(ROOT / "tests/node/node_modules")
    done = project.run("build", "--base", "./", command=vite)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [rule for rule, fails in PROBES.items() if fails(open_tab("dist/index.html"))] == faults
