"""Which files a run comes to: those that git tracks, and those whose names are not UTF-8."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import register

BAD = register("a b")
OLD = register().replace("document", "navigator")
CAFE = os.fsdecode(b"caf\xe9")


def linted(project, *arguments, **more):
    found = project.json(*arguments, "--select=invalid-name", **more)["findings"]
    return [finding["file"] for finding in found]


def with_tracked(project, names, ignored):
    """The ignore rules come after the commit."""
    project.write({name: register(f"a {n}") for n, name in enumerate(names)}).commit()
    return project.write({".gitignore": ignored}).commit()


def test_a_tracked_file_is_linted_though_it_is_ignored(project):
    with_tracked(project, ["a.js", "gone.js", "lib/deep/b.js"], "lib/\n*.js\n")
    project.write({"lib/new.js": BAD, "new.js": BAD})
    os.remove("gone.js")
    both = ["a.js", "lib/deep/b.js"]
    assert [finding["file"] for finding in project.json()["findings"]] == both
    assert linted(project, "**/*.js") == both
    assert linted(project, "--force-exclude", *both, "new.js") == both
    assert linted(project, cwd="lib") == ["deep/b.js"]


def test_a_named_folder_that_is_ignored_is_linted_whole(project):
    project.write({"public/index.html": "<p>Hello"}).commit()
    project.write({".gitignore": "public/", "public/tools.js": register("a b")})
    assert [f["rule"] for f in project.json("public")["findings"]] == ["invalid-name"]


def test_a_tracked_file_is_still_skipped_for_any_other_reason(project):
    names = ["node_modules/p/a.js", "vendor/a.js", "dist/a.js", "a.min.js", "old.js", "rg.js"]
    with_tracked(project, [*names, "a.js"], "*.js")
    project.write({"made.js": f"{BAD}//# sourceMappingURL=made.js.map"}).git("add", "-f", "made.js")
    project.write({".webmcp-lint.yaml": "exclude: old.js", ".ignore": "rg.js"})
    assert linted(project) == linted(project, "**/*.js") == ["a.js"]


def test_a_tracked_folder_that_has_become_a_link_is_not_followed(project, tmp_path):
    with_tracked(project, ["a.js", "lib/b.js"], "*.js")
    os.symlink(shutil.move("lib", tmp_path), "lib")
    assert linted(project) == ["a.js"]


@pytest.mark.parametrize("ignored", ["", "kit"])
def test_each_repository_says_what_it_tracks(project, tmp_path, ignored):
    for path in (tmp_path / "kit", project.path / "clone"):
        with_tracked(type(project)(path), ["b.js"], "*.js")
    project.git("init", "-q")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../kit", "kit")
    project.write({".gitignore": ignored, "kit/new.js": BAD})
    # As in a hook.
    env = {"GIT_DIR": str(project.path / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert linted(project, env=env) == ["clone/b.js", "kit/b.js"]


def test_a_linked_work_tree(project):
    with_tracked(project, ["a.js"], "*.js").git("worktree", "add", "-q", "../linked")
    assert linted(project, cwd="../linked") == ["a.js"]


def test_without_git_or_with_a_broken_index_the_ignore_rules_decide(project):
    with_tracked(project, ["a.js", "b.js"], "a.js")
    assert linted(project, command=shutil.which("webmcp-lint"), env={"PATH": ""}) == ["b.js"]
    project.write({".git/index": "broken"})
    assert linted(project) == ["b.js"]


@pytest.mark.parametrize("base", ["HEAD~", "HEAD~..HEAD"])
def test_diff_sees_a_tracked_file_on_both_sides(project, tmp_path, base):
    project.write({"a.js": register("gone") + register(), "b.js": register("kept")}).commit()
    project.write({".gitignore": "a.js"}).commit().write({"a.js": register()}).commit()
    type(project)(tmp_path).write({"git/ignore": "b.js"})
    changes = project.json("diff", base, env={"XDG_CONFIG_HOME": str(tmp_path)})["changes"]
    assert [(change["tool"], change["kind"]) for change in changes] == [("gone", "breaking")]


@pytest.fixture
def telltale(tmp_path):
    """A program, and the file that it makes."""
    program, trace = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\n: > '{trace}'\nexit 1\n")
    program.chmod(0o755)
    return str(program), trace


def test_no_program_of_the_repository_is_run(project, telltale):
    program, trace = telltale
    with_tracked(project, ["a.js"], "*.js").git("config", "core.fsmonitor", program)
    shutil.copy(program, "git")
    env = {"PATH": f".{os.pathsep}{os.environ['PATH']}"}
    assert linted(project, env=env) == ["a.js"]
    assert project.json("diff", "HEAD", env=env)["changes"] == []
    assert not trace.exists()
    project.git("ls-files")
    assert trace.exists()


def test_a_partial_clone_fetches_nothing(project, tmp_path, telltale):
    program, trace = telltale
    project.write({"a.js": BAD, "far/.gitignore": "*.js", "far/b.html": ""}).commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", "--sparse", project.path.as_uri(), "../part")
    part = type(project)(tmp_path / "part")
    part.git("config", "remote.origin.uploadpack", program)
    assert linted(part) == ["a.js"]
    assert not trace.exists()
    part.run("ls-files", "-ci", "--exclude-standard", command="git")
    assert trace.exists()


def test_odd_names_that_hold_no_tool_change_nothing(project):
    clean = project.write({"a.js": BAD}).run()
    project.write({f"{CAFE}.png": "", f"{CAFE}/notes.txt": ""})
    assert (project.run().stdout, clean.stderr) == (clean.stdout, "")
    assert linted(project.write({f"{CAFE}.js": "let a;"})) == ["a.js"]
    assert len(project.json()["findings"]) == 1


@pytest.mark.parametrize("has_git", [False, True])
def test_odd_names_are_ignored_and_skipped_as_others_are(project, has_git):
    kept = [f"{CAFE}.js", f"{CAFE}/deep/a.js", f"{CAFE}/gen/kept.ts"]
    others = [f"old/{CAFE}.js", f"{CAFE}.ts", f"{CAFE}/b.js", f"{CAFE}/old/a.js"]
    others += [f"{CAFE}/node_modules/a.js", f"{CAFE}.test.js", f"{CAFE}/out.html"]
    project.write({name: register(f"a {n}") for n, name in enumerate(kept + others)})
    project.write({".gitignore": "old/\n!\n*.ts", f"{CAFE}/.gitignore": "/b.js\n!kept.ts"})
    project.write({".webmcp-lint.yaml": "exclude: caf*/out.html"})
    if has_git:
        project.commit()
    assert linted(project) == linted(project, "**/*") == kept
    assert linted(project, cwd=CAFE) == ["deep/a.js", "gen/kept.ts"]


@pytest.fixture(params=[f"{CAFE}.js", f"{CAFE}/a.js"], ids=["file", "folder"])
def odd(request, project):
    project.write({request.param: BAD, "package.json": "{}"})
    return request.param


@pytest.mark.parametrize(
    ("command", "name", "spelt"),
    [
        *(("check", name, "caf\\udce9") for name in ("text", "concise", "json", "github")),
        ("check", "gitlab", "caf\\udce9"),
        ("check", "sarif", "caf%E9"),
        *(("list", name, "caf\\udce9") for name in ("text", "json", "html", "markdown")),
    ],
)
def test_every_format_names_an_odd_file(project, odd, command, name, spelt):
    done = project.run(command, "--format", name)
    assert (done.returncode, spelt in done.stdout) == (int(command == "check"), True), done.stderr
    project.run(command, "--format", name, "--output", "report")
    assert project.read("report") == done.stdout


def test_an_odd_file_in_a_baseline_a_saved_list_and_a_diff(project, odd):
    assert project.run("--baseline=known.json", "--update-baseline").returncode == 0
    assert project.json("--baseline=known.json")["findings"] == []
    project.run("list", "--format=json", "--output=saved.json")
    assert [tool["file"] for tool in json.loads(project.read("saved.json"))["tools"]] == [odd]
    assert project.commit().json("diff", "HEAD")["changes"] == []
    project.write({odd: register()}).commit()
    for base in ("saved.json", "HEAD~", "HEAD~..HEAD"):
        assert {c["tool"] for c in project.json("diff", base)["changes"]} == {"a b", "hold_book"}
    for name in ("text", "markdown"):
        assert project.run("diff", "HEAD~", "--format", name).returncode == 1


def test_an_odd_file_is_fixed(project, odd):
    assert project.write({odd: OLD}).run("--fix", odd).returncode == 0
    assert Path(odd).read_text() == register()


def test_a_project_in_an_odd_folder(project):
    inner = type(project)(project.path / CAFE / "site")
    with_tracked(inner, ["a.js", "b.js", "old.js"], "a.js")
    project.write({f"{CAFE}/.webmcp-lint.yaml": "exclude: old.js"})
    assert linted(inner) == ["a.js", "b.js"]
    assert inner.json("diff", "HEAD")["changes"] == []
    assert inner.run("init", "--baseline").returncode == 0
    assert linted(inner, "--baseline=webmcp-baseline.json") == []
