"""Limits in the config, globs, JSON from hooks, and `init`."""

import json
import os
import pty
import subprocess

import pytest
from helpers import register

import webmcp_lint
from webmcp_lint.model.product import NPM_SCOPE

BAD, VAGUE = register("a b"), register("run")


def files_of(project, *arguments, **more):
    return [finding["file"] for finding in project.json(*arguments, **more)["findings"]]


@pytest.mark.parametrize("name", [".webmcp-lint.yaml", ".webmcp-lint.yml"])
@pytest.mark.parametrize(
    ("config", "flags", "code"),
    [
        ("fail-on: warning", [], 1),
        ("fail-on: warning", ["--fail-on=error"], 0),
        ("max-warnings: 0", [], 1),
        ("max-warnings: 1", [], 0),
        ("max-warnings: 0", ["--max-warnings=1"], 0),
        ("max-warnings: 1", ["--max-warnings=0"], 1),
        ("max-warnings: -1", [], 2),
        ("fail-on: warnings", [], 2),
    ],
)
def test_limits_in_the_config(project, name, config, flags, code):
    assert project.write({"a.js": VAGUE, name: config}).run(*flags).returncode == code


def test_a_failure_names_the_config_that_sets_the_limit(project):
    project.write({"a.js": VAGUE, ".webmcp-lint.yml": "fail-on: warning\nmax-warnings: 0"})
    assert project.run("--quiet").stderr.splitlines() == [
        "Failed: `fail-on` in .webmcp-lint.yml counts 1 finding that --quiet hides.",
        "Too many warnings: found 1, and `max-warnings` in .webmcp-lint.yml allows 0.",
    ]


def test_of_two_configs_in_a_folder_one_is_said_not_to_count(project):
    project.write({"a.js": VAGUE, ".webmcp-lint.yaml": "", ".webmcp-lint.yml": "fail-on: info"})
    done = project.run()
    assert (done.returncode, ".webmcp-lint.yml: not read" in done.stderr) == (0, True)


def test_the_configs_baseline_holds_wherever_a_run_starts(project):
    project.write({"src/a.js": BAD, ".webmcp-lint.yaml": "baseline: known.json"}).commit()
    assert "known.json: no such baseline" in project.run().stderr
    assert project.run("--update-baseline", cwd="src").returncode == 0
    assert json.loads(project.read("known.json"))["findings"][0]["file"] == "src/a.js"
    assert files_of(project) == files_of(project, "a.js", cwd="src") == project.rules() == []
    assert files_of(project, "--no-baseline") == ["src/a.js"]
    project.write({"none.json": '{"version": 1, "findings": []}'})
    assert files_of(project, "--baseline=none.json") == ["src/a.js"]


def test_a_package_has_its_own_limits_or_those_above_it(project):
    project.write({".webmcp-lint.yaml": "baseline: all.json\nmax-warnings: 1"})
    project.write({"a/.webmcp-lint.yaml": "target: current", "a/a.js": BAD})
    project.write({"b/.webmcp-lint.yaml": "baseline: own.json\nmax-warnings: 1", "b/b.js": BAD})
    assert project.commit().run("--update-baseline").returncode == 0
    stored = (json.loads(project.read(name))["findings"] for name in ("all.json", "b/own.json"))
    assert [[entry["file"] for entry in entries] for entries in stored] == [["a/a.js"], ["b.js"]]
    project.write({"a/new.js": VAGUE, "b/new.js": VAGUE})
    assert [project.run(cwd=folder).returncode for folder in (".", "a", "b")] == [0, 0, 0]
    assert "found 2, and `max-warnings` in .w" in project.write({"top.js": VAGUE}).run().stderr


def test_limits_come_from_no_config_outside_the_repository_and_a_broken_one_is_named(project):
    project.write(
        {"../.webmcp-lint.yaml": "fail-on: never", "a/.webmcp-lint.yaml": "", "a/a.js": BAD}
    )
    assert project.commit().run("a").returncode == 1
    done = project.write({".webmcp-lint.yaml": "fail-on: never\nrulez: {}"}).run("a")
    assert (done.returncode, "warning: .webmcp-lint.yaml:2: unknown" in done.stderr) == (1, True)


def test_without_git_a_subfolder_may_update_its_packages_baseline(project):
    project.write({"src/a.js": BAD, ".webmcp-lint.yaml": "baseline: known.json"})
    assert "no run passes until" in project.run("init").stdout
    assert project.run("--update-baseline", cwd="src").returncode == 0


def test_a_config_cannot_lead_a_write_out_of_the_project(project):
    project.write({"a.js": BAD, ".webmcp-lint.yaml": "baseline: ../out.json"}).commit()
    for arguments in (["--update-baseline"], ["init", "--baseline"]):
        assert "outside the project" in project.run(*arguments).stderr
    assert not os.path.exists("../out.json")


def test_probe_obeys_the_configs_limits(project, site):
    project.write({"a.html": f'<script type="module">{VAGUE}</script>'})
    project.write({".webmcp-lint.yaml": "fail-on: warning\nbaseline: known.json"})
    given = ("probe", site.at("/a.html"), "--browser", str(site.browser))
    flags = ("--no-baseline", "--update-baseline", "--quiet")
    assert [project.run(*given, flag).returncode for flag in flags] == [1, 0, 0]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("src/*.js", ["src/a.js"]),
        ("./src/**/*.{js,ts}", ["src/[id]/c.js", "src/a.js", "src/b.ts"]),
        ("src/[id]/*.js", ["src/[id]/c.js"]),
        ("src/[ab].*", ["src/a.js", "src/b.ts"]),
        ("**/*", ["src/[id]/c.js", "src/a.js", "src/b.ts", "top.js"]),
        ("s?c", ["src/[id]/c.js", "src/a.js", "src/b.ts"]),
        ("{./src,./lib}/*.js", ["src/a.js"]),
        ("{.,src/}/*.js", ["src/a.js", "top.js"]),
        ("src/{../top,a}.js", ["src/a.js", "top.js"]),
        ("src/{../t*,/b.ts}", ["src/b.ts", "top.js"]),
        ("src/*.json", ["src/tools.json"]),
    ],
)
def test_a_glob_gives_what_a_walk_would_keep(project, pattern, found):
    names = ["top.js", "src/a.js", "src/b.ts", "src/[id]/c.js", "src/a.test.js", "src/old.js"]
    names += ["src/node_modules/d/d.js", "src/ignored.js"]
    project.write({name: register(f"a {n}") for n, name in enumerate(names)})
    project.write({"src/tools.json": '[{"name": "a b", "description": "Keep a book."}]'})
    project.write({".webmcp-lint.yaml": "exclude: old.js", ".gitignore": "ignored.js"}).commit()
    assert files_of(project, pattern, "--select=invalid-name") == found
    assert [tool["file"] for tool in project.json("list", pattern)["tools"]] == found
    assert [tool.file for tool in webmcp_lint.list_tools(pattern)] == found


def test_choices_in_braces_may_lead_to_other_folders(project):
    project.write({"a/a.js": BAD, "b/b.js": register("c d"), "c/c.js": register("e f")}).commit()
    for pattern in ("{../a,../b,../none}/*.js", f"{{{project.path}/a,../b}}"):
        found = project.json(pattern, cwd="c")["findings"]
        assert [finding["file"] for finding in found] == ["../a/a.js", "../b/b.js"]
    project.write(dict.fromkeys(["a/a.js", "c/c.js"], ""))
    changes = project.json("diff", "HEAD", "{../a,../none}/*.js", cwd="c")["changes"]
    assert [change["tool"] for change in changes] == ["a b"]


def test_a_glob_keeps_routes_and_leaves_bundles_and_dead_links(project):
    project.write({"package.json": "{}", "app/build/page.js": BAD})
    project.write({"app/made.js": f"{BAD}//# sourceMappingURL=made.js.map"})
    os.symlink("gone.js", "app/dead.js")
    assert files_of(project, "app/**/*.js") == ["app/build/page.js"]


@pytest.mark.parametrize("command", [["check"], ["diff", "HEAD"], ["diff", "HEAD..HEAD"]])
def test_a_glob_that_matches_nothing_is_an_error(project, command):
    done = project.write({"a.js": BAD}).commit().run(*command, "src/**/*.js")
    assert (done.returncode, "no file to lint matches it" in done.stderr) == (2, True)
    assert "too many patterns" in project.run(*command, "{1..2000}.js").stderr


@pytest.mark.parametrize("base", ["HEAD~", "HEAD~..HEAD"])
def test_diff_matches_a_glob_on_each_side(project, base):
    project.write({"src/a.js": register("gone"), "src/c.ts": register()}).commit()
    project.write({"README": ""}).git("rm", "-q", "src/a.js", "src/c.ts")
    changes = project.commit().json("diff", base, "src/*.js")["changes"]
    assert [(change["tool"], change["kind"]) for change in changes] == [("gone", "breaking")]


def test_a_globs_baseline_loses_the_entries_of_a_deleted_file(project):
    project.write({"src/a.js": BAD, "src/b.js": register("c d"), "top.js": register("e f")})
    project.write({".webmcp-lint.yaml": "baseline: ci/known.json"}).run("--update-baseline")
    os.remove("src/b.js")
    os.remove("top.js")
    assert "has 1 stale finding" in project.run("src/*.js").stderr
    assert "Wrote 2 findings" in project.run("src/*.js", "--update-baseline").stderr


def test_json_that_a_hook_hands_over_is_passed_over(project):
    files = {"package.json": '{"name": "a b", "description": ""}', "tsconfig.app.json": "{//\n}"}
    done = project.write(files).run(*files, "--fail-on=info")
    assert (done.returncode, done.stderr) == (0, "")
    tool = {"name": "a b", "description": "Keep a book."}
    files = {"en.json": '{"tools": "Tools", "description": ""}', "tools.json": json.dumps([tool])}
    assert files_of(project.write(files), *files, "--force-exclude") == ["tools.json"]


def test_init_writes_a_config_that_changes_nothing(project):
    before = project.copy_sample("hotel").run().stdout
    done = project.run("init", stdin=subprocess.DEVNULL)
    assert (done.returncode, "init --baseline" in done.stdout) == (0, True)
    assert not os.path.exists("webmcp-baseline.json")
    assert project.run().stdout == before
    uncommented = project.read(".webmcp-lint.yaml").split("\n", 1)[1].replace("\n# ", "\n")
    assert (
        project.write({".webmcp-lint.yaml": uncommented}).run("--update-baseline").returncode == 0
    )


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_init_offers_a_baseline_on_a_terminal(project, answer, code):
    project.write({"a.js": BAD})
    ours, its = pty.openpty()
    os.write(ours, answer)
    assert subprocess.run(["webmcp-lint", "init"], stdin=its, stdout=its).returncode == 0
    os.close(its)
    os.close(ours)
    assert project.run().returncode == code


def test_init_overwrites_nothing(project):
    files = {".webmcp-lint.yml": "# ours", "webmcp-baseline.json": "ours", "package.json": "{}"}
    done = project.write(files | {"a.js": BAD}).run("init", "--baseline")
    assert "Kept .webmcp-lint.yml" in done.stdout
    assert {name: project.read(name) for name in os.listdir() if name != "a.js"} == files


def test_init_does_not_hide_a_config_further_up(project):
    project.write({".webmcp-lint.yaml": "preset: strict", "web/a.js": BAD})
    done = project.run("init", "--baseline", cwd="web")
    assert "add this line to it: baseline: web/webmcp-baseline.json" in done.stdout
    assert sorted(os.listdir("web")) == ["a.js", "webmcp-baseline.json"]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.js", "No hook or CI was found"),
        (".husky/pre-commit", "In .husky/pre-commit"),
        (".lintstagedrc.json", "check --force-exclude"),
        (".lefthook.yaml", "{staged_files}"),
        (".pre-commit-config.yaml", "- id: webmcp-lint"),
        (".github/workflows/ci.yml", "- uses: actions/checkout"),
        (".gitlab-ci.yml", "codequality"),
    ],
)
def test_init_prints_only_the_lines_for_the_projects_tools(project, name, line):
    printed = project.write({name: ""}).run("init").stdout
    assert (line in printed, printed.count(":\n\n    ")) == (True, 1)


def test_init_leaves_a_packages_findings_to_its_own_baseline(project):
    project.write({"web/a.js": BAD, "top.js": register("c d")}).commit()
    project.run("init", "--baseline", cwd="web")
    project.write({"web/new.js": register("e f")}).run("init", "--baseline")
    assert (files_of(project), project.run().stderr) == (["web/new.js"], "")


def test_inits_hooks_go_to_the_folder_of_the_npm_project(project):
    pinned = json.dumps({"optionalDependencies": {f"{NPM_SCOPE}/webmcp-lint": "*"}})
    project.write({"my web/package.json": pinned, "lefthook.yml": "", ".husky/pre-commit": ""})
    printed = project.commit().run("init", cwd="my web").stdout
    assert "cd 'my web' && npx" in printed
    assert ('root: "my web/"' in printed, "installing.md" in printed) == (True, False)
