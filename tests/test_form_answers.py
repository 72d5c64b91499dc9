"""What the linter says of a form's submit handler, against what Chromium does with it."""

import tomllib

import pytest
from helpers import ROOT
from rendering import bundle

import webmcp_lint

GROUPS = tomllib.loads((ROOT / "tests/form-answers.toml").read_text(encoding="utf-8"))
FORM = """<form id="find" toolname="find" tooldescription="Find books." toolautosubmit="" {on}>
<label>Title <input id="title" name="title" {field} /></label><button>Find</button></form>"""
LAYOUTS = {
    "html": ("index.html", "{before}{form}<script>{code}</script>"),
    "react": (
        "App.jsx",
        'import * as React from "react"; {before}\n'
        "export default function App() {{ {code}\nreturn {form}; }}",
    ),
    "vue": ("App.vue", "<script setup>{code}</script><template>{form}</template>"),
    "svelte": ("App.svelte", "<script>{code}</script>{form}"),
}
FAULTS = {
    "before": ("error", "before `preventDefault`"),
    "without": ("error", "without `preventDefault`"),
    "late": ("error", "event is over"),
    "perhaps late": ("warning", "may outlast"),
    "unasked": ("error", "when a person"),
    "never": ("warning", "cancelled and never answered"),
    "action": ("warning", "to run its `action`"),
    "sometimes": ("warning", "On this path"),
    "wrong event": ("warning", "React's event"),
}


def files_of(group, case):
    name, layout = LAYOUTS[group]
    parts = dict.fromkeys(("before", "code", "on", "field"), "") | case
    if "listener" in case:
        parts["code"] += f'\ndocument.forms.find.addEventListener("submit", {case["listener"]});'
    return {name: layout.format(form=FORM.format(**parts), **parts)} | case.get("files", {})


@pytest.mark.parametrize(
    ("group", "name"), [(group, name) for group in GROUPS for name in GROUPS[group]]
)
def test_finding(project, group, name):
    case = GROUPS[group][name]
    project.write(files_of(group, case))
    result = webmcp_lint.lint(select=["invalid-form-response", "missing-form-response"])
    assert [tool.name for tool in result.tools] == ["find"]
    found = [(finding.severity, finding.message) for finding in result.findings]
    assert len(found) == ("fault" in case), found
    if "fault" in case:
        severity, words = FAULTS[case["fault"]]
        assert found[0][0] == severity
        assert words in found[0][1]
    if "at" in case:
        (finding,) = result.findings
        line = project.read(finding.file).splitlines()[finding.line - 1]
        assert line[finding.column - 1 :].startswith(case["at"])


def works(tab, titles):
    """An agent is answered whatever it sends, and nothing throws when a person submits."""
    tab.page.reload()
    answers = [tab.call("find", title=title).get("result") for title in titles]
    tab.errors.clear()
    if tab.page.is_visible("#title"):
        tab.page.fill("#title", "Emma")
        tab.page.keyboard.press("Enter")
        tab.names()
    return answers == ["ok"] * len(titles) and not tab.errors


@pytest.mark.parametrize("group", GROUPS)
def test_faults_are_real_and_the_rest_works(project, need, open_tab, group):
    project.write({"index.html": ""})
    tab, seen = open_tab(), {}
    # The page stays where it is when the form is sent.
    tab.page.route("**/*?title=*", lambda route: route.fulfill(status=204))
    # Vue catches what a handler throws, and logs it.
    tab.page.on("console", lambda line: "respondWith" in line.text and tab.errors.append(line))
    for name, case in GROUPS[group].items():
        project.write(files := files_of(group, case))
        if group != "html":
            need("esbuild")
            bundle(project, need("node"), files)
        seen[name] = works(tab, ["Emma"] if "field" in case else ["Emma", ""])
    assert seen == {
        name: case.get("works", "fault" not in case) for name, case in GROUPS[group].items()
    }


@pytest.mark.parametrize(("mark", "rules"), [("", 1), ("\n//# sourceMappingURL=a.map", 0)])
def test_a_bundles_handlers_are_not_searched_for_late_answers(project, mark, rules):
    code = """async function submit(event) {
      event.preventDefault();
      await fetch("/books");
      if (event.agentInvoked) event.respondWith(Promise.resolve("Done."));
    }"""
    form = '<form toolname="find_books" tooldescription="Find books by title."></form>'
    project.write({"index.html": f'{form}<script src="a.js"></script>', "a.js": code + mark})
    assert project.rules().count("invalid-form-response") == rules
