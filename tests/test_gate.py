"""What a team runs on every change: the baseline, `diff`, the hooks and the Action."""

import json
import os
import re
import shutil
import sys

import pytest
from helpers import ROOT, register
from probing import page
from ruamel.yaml import YAML

from webmcp_lint.source.kinds import SOURCE_SUFFIXES

BASELINE = ("--baseline", "known.json")


def with_input(schema, more=""):
    return register("hold_book", f"inputSchema: {{ type: 'object', {schema} }}, {more}")


@pytest.fixture
def checkout(tmp_path):
    """A copy of this project's work tree."""
    copy = tmp_path / "checkout"
    for name in ("webmcp_lint", "rules"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(ROOT / name, copy)
    return copy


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


def test_markdown_keeps_linted_text_as_text(project):
    project.write({"a.js": register("a|b`<img src=x> @team")}).commit().write({"a.js": ""})
    row = project.run("diff", "HEAD", "--format", "markdown").stdout.splitlines()[-1]
    assert row.startswith("| **breaking** |")
    assert (row.count("|"), "<img" in row, "@team" in row) == (5, False, False)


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


def test_the_actions_shell_steps(project, checkout, tmp_path, site):
    action = YAML(typ="safe").load(checkout / "action.yml")
    project.write({"my site/a.js": register()}).commit().git("branch", "topic")
    project.write({"my site/b.js": register("gained_by_main")}).commit().git("switch", "topic")
    project.write({"my site/a.js": register("a b")})
    files = {
        name: tmp_path / name for name in ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
    }
    env = {name: str(path) for name, path in files.items()}
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(checkout)}
    values = {f"inputs.{name}": spec["default"] for name, spec in action["inputs"].items()}
    values |= {"inputs.paths": "my site\n", "inputs.diff-base": "main"}
    values["inputs.probe"] = f"{site.at('/a.html')}\n\n {site.at('/b.html')} \n"
    project.write({"a.html": page(register()), "b.html": page(register("c d"))})
    (tmp_path / "google-chrome").symlink_to(site.browser)
    env["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    values["steps.python.outputs.python-path"] = sys.executable

    def written(name):
        text = files[name].read_text() if files[name].exists() else ""
        return dict(line.split("=", 1) for line in text.splitlines())

    results = []
    for step in (step for step in action["runs"]["steps"] if "run" in step):
        assert "${{" not in step["run"]
        values |= {
            f"steps.lint.outputs.{key}": text for key, text in written("GITHUB_OUTPUT").items()
        }
        given = {key: values[text.strip("${} ")] for key, text in step["env"].items()}
        arguments = ("-eo", "pipefail", "-c", step["run"])
        results.append(
            project.run(*arguments, command="bash", env=env | written("GITHUB_ENV") | given)
        )
    assert [done.returncode for done in results] == [0, 0, 1], results
    assert "::error title=webmcp-lint (invalid-name),file=my site/a.js" in results[1].stdout
    assert "(refused-registration),file=b.html,line=3" in results[1].stdout
    assert "(never-offered),file=my site/a.js" in results[1].stdout
    assert json.loads((tmp_path / "webmcp-lint.sarif").read_text())["runs"][0]["results"]
    summary = files["GITHUB_STEP_SUMMARY"].read_text()
    assert ("`hold_book` | was removed" in summary, "gained_by_main" in summary) == (True, False)


def test_actionlint_accepts_the_action_and_the_documented_workflows(project, need):
    actionlint = need("actionlint")
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    blocks = [b for page in pages for b in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)]
    workflows = [re.sub(r"OWNER/webmcp-lint@\S+", "./", b) for b in blocks if "jobs:" in b]
    assert workflows
    # actionlint does not look into an action's steps, so they are also tried as a job's.
    action = YAML(typ="safe").load(ROOT / "action.yml")
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    workflows.append(
        json.dumps({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    )
    project.write({f".github/workflows/{n}.yml": text for n, text in enumerate(workflows)})
    project.write({"action.yml": (ROOT / "action.yml").read_text()}).commit()
    done = project.run(command=actionlint)
    assert (done.returncode, done.stdout) == (0, "")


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
