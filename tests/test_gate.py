"""What a team runs on every change: the baseline, `diff` and pre-commit."""

import json
import re
from xml.etree import ElementTree

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from helpers import ROOT, register
from ruamel.yaml import YAML

from webmcp_lint.source.kinds import SOURCE_SUFFIXES

BASELINE = ("--baseline", "known.json")


def with_input(schema, more=""):
    return register("hold_book", f"inputSchema: {{ type: 'object', {schema} }}, {more}")


def test_a_team_adopts_it_and_is_kept_from_new_faults(project):
    project.copy_sample("hotel").commit()
    assert project.run().returncode == 1
    assert project.run(*BASELINE, "--update-baseline").returncode == 0
    project.commit()

    moved = "// Bookings.\n\n" + project.read("bookings.js").replace('"', "'").replace("{ ", "{\n")
    project.write({"bookings.js": moved})
    assert project.json(*BASELINE)["findings"] == []

    project.write({"bookings.js": moved + register("move booking")}).commit()
    assert [f["tool"] for f in project.json(*BASELINE)["findings"]] == ["move booking"]
    assert project.run(*BASELINE).returncode == 1
    assert project.run("diff", "HEAD~1").returncode == 0

    project.write({"bookings.js": moved.replace("reference: {", "code: {")})
    project.git("add", "-A")
    status = project.git("status", "--porcelain")
    done = project.run("diff", "HEAD~1")
    assert done.returncode == 1
    assert "parameter `reference` was removed" in done.stdout
    assert project.git("status", "--porcelain") == status


def test_stale_entries_are_told_and_other_files_entries_kept(project):
    project.write({"a.js": register("a b"), "b.js": register("b c")}).run(
        *BASELINE, "--update-baseline"
    )
    project.write({"a.js": register()})
    assert "1 stale finding" in project.run(*BASELINE).stderr
    assert "stale" not in project.run(*BASELINE, "b.js").stderr
    project.run(*BASELINE, "--update-baseline", "a.js")
    entry = {"file": "b.js", "rule": "invalid-name", "tool": "b c", "at": "b", "count": 1}
    assert json.loads(project.read("known.json")) == {"version": 1, "findings": [entry]}


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", '{"version": 2, "findings": []}', "[]"])
def test_a_baseline_that_cannot_be_read_is_never_overwritten(project, text):
    done = project.write({"known.json": text}).run(*BASELINE, "--update-baseline")
    assert (done.returncode, project.read("known.json")) == (2, text)


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (register(), "", ["breaking"]),
        (register(), register().replace('"hold_book"', '"keep_book"'), ["breaking"]),
        (
            register(),
            register().replace("desk", "door") + register("new_tool"),
            ["added", "changed"],
        ),
        (register(), "document.modelContext.registerTool(await load());", ["unknown"]),
        (
            with_input("properties: {a: {}}"),
            with_input("properties: {a: {}}, required: ['a']"),
            ["breaking"],
        ),
        (with_input("properties: {a: {}}"), with_input("properties: {a: {}, b: {}}"), ["added"]),
        (with_input("properties: {a: {}}"), with_input("properties: {...fields}"), ["unknown"]),
        (
            with_input("properties: {a: {type: 'number'}}"),
            with_input("properties: {a: {type: 'integer'}}"),
            ["breaking"],
        ),
        (
            with_input("properties: {a: {type: 'integer'}}"),
            with_input("properties: {a: {anyOf: [{type: 'number'}, {type: 'null'}]}}"),
            ["changed"],
        ),
        (
            with_input("properties: {a: {enum: [1, 2]}}"),
            with_input("properties: {a: {enum: [1]}}"),
            ["breaking"],
        ),
        (
            with_input("properties: {a: {enum: [1, 2]}}"),
            with_input("properties: {a: {enum: [1, ...more]}}"),
            ["unknown"],
        ),
        (
            with_input("properties: {a: {items: {maximum: 9}}}"),
            with_input("properties: {a: {items: {maximum: 5}}}"),
            ["breaking"],
        ),
        (with_input("", "annotations: {readOnlyHint: true},"), with_input(""), ["safety"]),
        (
            with_input("", "annotations: {consequentialHint: true},"),
            with_input("", "annotations: hints,"),
            ["unknown"],
        ),
        (
            register(),
            register().replace("});", "}, { exposedTo: ['https://a.example'] });"),
            ["safety"],
        ),
    ],
)
def test_diff_against_a_saved_list(project, before, after, kinds):
    project.write({"a.js": before}).run("list", "--format", "json", "--output", "tools.json")
    done = project.write({"a.js": after}).run("diff", "tools.json", "--format", "json")
    assert [change["kind"] for change in json.loads(done.stdout)["changes"]] == kinds
    assert done.returncode == int(kinds in (["breaking"], ["safety"]))


@pytest.mark.parametrize("text", ["a|b`<img src=x> @team", "www.a.example", "me@a.example"])
def test_markdown_keeps_linted_text_as_text(project, text):
    def taking(*names):
        return with_input(f"properties: {json.dumps({name: {} for name in names})}")

    project.write({"a.js": register(text) + taking(f"` {text} `")}).commit()
    report = project.write({"a.js": taking()}).run("diff", "HEAD", "--format", "markdown").stdout
    html = cmarkgfm.github_flavored_markdown_to_html(report, Options.CMARK_OPT_UNSAFE)
    body = ElementTree.fromstring(f"<main>{html}</main>").find("table/tbody")
    assert {element.tag for element in body.iter()} == {"tbody", "tr", "td", "strong", "code"}
    assert {row[1][0].text for row in body} == {text, "hold_book"}
    # GitHub looks for mentions after parsing, but never inside code.
    assert "@" not in re.sub("<code>.*?</code>", "", html)


def test_a_shallow_clone_is_told_how_to_fetch(project):
    project.write({"a.js": ""}).commit().write({"a.js": register()}).commit()
    project.git("clone", "-q", "--depth=1", project.path.as_uri(), "../shallow")
    done = project.run("diff", "HEAD~1", cwd="../shallow")
    assert done.returncode == 2
    assert "git fetch --unshallow" in done.stderr


def test_the_hooks_match_every_kind_of_source():
    for hook in YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml"):
        assert [s for s in SOURCE_SUFFIXES if not re.search(hook["files"], f"a{s.upper()}")] == []


def test_with_the_real_pre_commit(project, checkout, tmp_path):
    source = type(project)(checkout).commit()
    repo = {"repo": str(checkout), "rev": source.git("rev-parse", "HEAD").strip()}
    repo["hooks"] = [{"id": "webmcp-lint"}, {"id": "webmcp-lint-fix"}]
    page = '<script src="a.js"></script><script src="b.js"></script>'
    project.write({".pre-commit-config.yaml": json.dumps({"repos": [repo]})})
    project.write({"index.html": page, "a.js": register(), "b.js": ""}).commit()

    def stage_and_run(hook, text):
        project.write({"b.js": text}).git("add", "b.js")
        return project.run(
            "run", hook, command="pre-commit", env={"PRE_COMMIT_HOME": str(tmp_path / "cache")}
        )

    done = stage_and_run("webmcp-lint", register())
    assert (done.returncode, "error[duplicate-name]" in done.stdout) == (1, True), done.stdout
    done = stage_and_run("webmcp-lint", register("run"))
    assert (done.returncode, "warning[generic-name]" in done.stdout) == (0, True)
    done = stage_and_run("webmcp-lint-fix", register("new_tool").replace("execute", "handler"))
    assert (done.returncode, project.read("b.js")) == (1, register("new_tool"))


@pytest.mark.parametrize(("schema", "left"), [("shared", 0), ("{ ...own }", 1)])
def test_a_baseline_hides_a_shared_place_whichever_tool_it_is_reported_for(project, schema, left):
    """The first tool's description explains the parameter, so only the second is reported."""
    code = f"""const shared = {{ type: "object", properties: {{ barcode: {{ type: "string" }} }} }};
    const own = {{ type: "object", properties: {{ barcode: {{ type: "string" }} }} }};
    const tools = [
      {{ name: "lend", description: "Lend by barcode, the digits on it.", inputSchema: shared }},
      {{ name: "hold", description: "Keep a book at the desk.", inputSchema: {schema} }},
    ];
    for (const tool of tools) await document.modelContext.registerTool({{ ...tool, execute }});"""
    rule = "missing-property-description"
    entry = {"file": "a.js", "rule": rule, "tool": "lend", "at": "barcode", "count": 1}
    project.write({"a.js": code, "known.json": json.dumps({"version": 1, "findings": [entry]})})
    done = project.run("--baseline", "known.json", "--select", rule, "--fail-on", "warning")
    assert (done.returncode, "stale" in done.stderr) == (left, bool(left))
