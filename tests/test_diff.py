"""`diff` against real git repositories, and what it says of the parts that it cannot read."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from helpers import register

LOCAL = ("-c", "protocol.file.allow=always")


def taking(schema, name="hold_book"):
    return register(name, f"inputSchema: {{ type: 'object', {schema} }},")


OPTIONAL = taking("properties: { q: {} }")
REQUIRED = taking("properties: { q: {} }, required: ['q']")
BROKE = [("breaking", "parameter `q` is newly required")]
REMOVED = [("breaking", "was removed")]


def changes(project, *arguments, **more):
    return [(c["kind"], c["message"]) for c in project.json("diff", *arguments, **more)["changes"]]


def is_clean(project, *arguments, **more):
    done = project.run("diff", *arguments, **more)
    return (done.returncode, done.stdout) == (0, "Nothing changed for agents.\n")


def says(project, words, *arguments, **more):
    """It passes, but names the cause and claims no more than it knows."""
    done = project.run("diff", *arguments, **more)
    assert done.returncode == 0, done
    return words in done.stdout and "Nothing changed" not in done.stdout


def beside(project, name):
    (project.path.parent / name).mkdir(exist_ok=True)
    return type(project)(project.path.parent / name)


@pytest.fixture
def branched(project):
    """The branch breaks one tool, and main has since gained another."""
    project.write({"a.js": OPTIONAL}).commit().git("branch", "topic")
    project.write({"b.js": register("renew_loan")}).commit().git("checkout", "-q", "topic")
    return project.write({"a.js": REQUIRED}).commit()


@pytest.mark.parametrize(
    "given", ["main...HEAD", "main...", "main...topic", "main..", "main..topic", "...main", "main"]
)
def test_a_range_means_what_it_does_to_git(branched, given):
    found = {change["file"] for change in branched.json("diff", given)["changes"]}
    assert found == set(branched.git("diff", "--name-only", given).split())


def test_work_that_is_not_committed_is_noted_or_asked_for(branched):
    branched.write({"a.js": ""})
    assert changes(branched, "main...HEAD") == BROKE
    assert "not committed" in branched.run("diff", "main...HEAD").stdout
    assert changes(branched, "--merge-base", "main") == REMOVED


@pytest.mark.parametrize("depth", [(), ("--no-single-branch",)])
def test_the_cure_for_a_shallow_clone_works(branched, depth):
    branched.git("clone", "-q", "--depth=1", *depth, branched.path.as_uri(), "../shallow")
    clone = beside(branched, "shallow")
    done = clone.run("diff", "origin/main...HEAD")
    assert (done.returncode, "shallow clone" in done.stderr) == (2, True)
    clone.git(*re.search("`git (.*?)`", done.stderr)[1].split())
    assert changes(clone, "origin/main...HEAD") == BROKE
    assert "did you mean `origin/main`" in clone.run("diff", "main...").stderr


def test_bad_revisions_are_named(branched):
    branched.git("checkout", "-q", "--orphan", "apart")
    branched.commit()
    for arguments, words in [
        (["main..."], "share no history"),
        (["main...nope"], "nope: no such file or git revision"),
        (["../tools.json"], "../tools.json: no such file"),
        (["main..", "nope"], "nope: no such file or folder"),
        (["--merge-base", "a.js"], "is a file"),
    ]:
        done = branched.run("diff", *arguments)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_dubious_ownership_is_reported_as_that(branched):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
    done = branched.run("diff", "main", env=env | {"GIT_CONFIG_GLOBAL": os.devnull})
    assert (done.returncode, "dubious ownership" in done.stderr) == (2, True)
    assert f"safe.directory {branched.path}" in done.stderr


def test_a_linked_work_tree(branched):
    branched.git("worktree", "add", "-q", "--detach", "../linked", "topic")
    linked = beside(branched, "linked")
    assert changes(linked, "main...") == changes(linked, "HEAD~") == BROKE


TYPEBOX = 'import { Type as T } from "@sinclair/typebox";\n'


@pytest.mark.parametrize("around", ["#", "T.Intersect([T.Object({ n: T.Number() }), #])"])
def test_typebox_swaps_an_optional_parameter_for_a_required_one(project, around):
    def source(keys):
        schema = around.replace("#", f"T.Object({{ {keys} }})")
        return {"a.js": TYPEBOX + register(more=f"inputSchema: {schema},")}

    project.write(source("q: T.Optional(T.String())")).commit().write(source("id: T.String()"))
    assert [kind for kind, _ in changes(project, "HEAD")] == ["breaking"] * 2


@pytest.mark.parametrize(
    ("source", "count"),
    [
        (register(more="inputSchema: make(X),"), "partial_tools"),
        (taking("properties: { q: X }"), "partial_tools"),
        (taking("properties: { q: {} }, required: X"), "partial_tools"),
        (register(more="annotations: X,"), "partial_tools"),
        (register(more="title: X,"), "partial_tools"),
        (register().replace('"hold_book"', "X"), "partial_tools"),
        (register().replace('"Keep hold_book at the desk."', "X"), "partial_tools"),
        (register().replace("});", "}, { exposedTo: X });"), "partial_tools"),
        ("document.modelContext.registerTool(X);", "unresolved"),
        ("document.modelContext.registerTool({ name: 'X", "unresolved"),
        ("\0document.modelContext.registerTool(X);", "unresolved"),
    ],
)
def test_every_format_counts_what_it_could_not_compare(project, source, count):
    project.write({"a.js": source.replace("X", "one")}).commit()
    project.write({"a.js": source.replace("X", "two")})
    assert project.json("diff", "HEAD")["summary"][count] == 1
    words = "1 tool could be compared only in part" if "partial" in count else "1 place could not"
    for name in ("text", "markdown"):
        assert says(project, words, "HEAD", "--format", name)


def test_the_report_says_which_part_why_and_on_which_side(project):
    fetched = taking("properties: { q: { enum: await fetch('/') } }")
    project.write(
        {"a.js": fetched, "b.js": "document.modelContext.registerTool(await fetch('/'));"}
    )
    assert project.commit().write({"b.js": ""}).run("diff", "HEAD").stdout == (
        "Compared only in part:\n"
        "  `hold_book` (a.js:1)\n"
        "    `enum` of parameter `q`: it is fetched at run time (a.js:1)\n\n"
        "Could not be read:\n"
        "  b.js:1: Before the change, the tools that this call registers cannot be checked: "
        "it is fetched at run time\n\n"
        "No change found in what could be read. "
        "1 tool could be compared only in part, and 1 place could not be read.\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("properties: { ...more }", "properties: { ...more }, required: ['q']", "breaking"),
        ("properties: {}", "properties: { q: {} }, required: keys", "unknown"),
        ("properties: { ...more }", "properties: { ...more, q: {} }", "unknown"),
        ("properties: { q: {} }", "properties: { q: { not: { const: 1 } } }", "unknown"),
        (
            "additionalProperties: { maximum: 9 }",
            "additionalProperties: { maximum: 1 }",
            "breaking",
        ),
    ],
)
def test_a_schema_is_never_said_to_be_wider_on_a_guess(project, before, after, kind):
    project.write({"a.js": taking(before)}).commit().write({"a.js": taking(after)})
    assert [found for found, _ in changes(project, "HEAD")] == [kind]


def test_saved_lists_with_few_fields_or_wrong_ones(project):
    tool = {"name": "hold_book", "file": "a.js", "line": 1, "complete": False}
    project.write({"a.js": OPTIONAL, "old.json": json.dumps({"version": 1, "tools": [tool]})})
    assert says(project, "the saved list does not say why", "old.json")
    project.write({"old.json": json.dumps({"version": 1, "tools": [tool | {"unknown": 3}]})})
    assert "was not saved from" in project.run("diff", "old.json").stderr


@pytest.fixture
def with_submodule(project):
    inner = beside(project, "inner").write({"a.js": OPTIONAL}).commit()
    project.write({"main.js": register("renew_loan")}).commit()
    project.git(*LOCAL, "submodule", "add", "-q", inner.path.as_uri(), "kit")
    return project.commit()


def bump(project):
    beside(project, "inner").write({"a.js": REQUIRED}).commit()
    project.git(*LOCAL, "submodule", "update", "-q", "--remote")
    project.commit()


def test_a_submodule_is_read_at_its_commit(with_submodule):
    project = with_submodule
    assert is_clean(project, "HEAD")
    bump(project)
    assert changes(project, "HEAD~") == changes(project, "HEAD~...", "kit") == BROKE
    hook = {"GIT_DIR": str(project.path / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert changes(project, "HEAD~", env=hook) == BROKE
    project.git("-C", "kit", "checkout", "-q", "HEAD~")
    assert "not at its recorded commit" in project.run("diff", "HEAD~").stdout


def test_a_submodule_that_is_moved_or_removed(with_submodule):
    with_submodule.git("mv", "kit", "tools")
    assert is_clean(with_submodule, "HEAD")
    with_submodule.commit().git("rm", "-q", "tools")
    assert changes(with_submodule, "HEAD") == REMOVED


def test_a_submodule_that_is_not_checked_out_or_not_fetched(with_submodule):
    project = with_submodule
    bump(project)
    project.git("clone", "-q", project.path.as_uri(), "../clone")
    clone = beside(project, "clone")
    assert says(clone, "submodule is not checked out", "HEAD~")
    assert says(clone, "is not fetched", "HEAD~..")
    clone.git(*LOCAL, "submodule", "update", "-q", "--init", "--depth=1")
    assert says(clone, "is not fetched", "HEAD~")
    assert [kind for kind, _ in changes(clone, "HEAD~")] == ["unknown"]
    project.git("submodule", "deinit", "-q", "kit")
    assert says(project, "submodule is not checked out", "HEAD~")
    (project.path / "here").symlink_to(".")
    assert says(project, "submodule is not checked out", "HEAD~", "here")
    assert changes(project, "HEAD~..") == BROKE
    assert changes(project.write({"main.js": ""}), "HEAD") == REMOVED


@pytest.mark.parametrize("options", [(), ("--sparse-index",), ("--no-cone",)])
def test_a_sparse_checkout(project, options):
    project.write({"web/a.js": register("renew_loan"), "shop/deep/a.js": OPTIONAL}).commit()
    project.write({"shop/deep/a.js": REQUIRED}).commit()
    project.git("sparse-checkout", "set", *options, "web")
    assert says(project, "shop:1: This is outside the sparse checkout\n", "HEAD")
    assert says(project, "sparse checkout, and has changed", "HEAD~")
    assert is_clean(project, "HEAD~", "web")
    assert "sparse checkout" in project.run("diff", "HEAD", "shop/deep").stderr
    assert changes(project, "HEAD~...HEAD") == BROKE
    assert changes(project.write({"web/a.js": ""}), "HEAD") == REMOVED


def test_a_tool_may_have_moved_out_of_a_sparse_checkout(project):
    project.write({"web/a.js": OPTIONAL, "shop/a.js": ""}).commit()
    project.write({"web/a.js": "", "shop/a.js": "other();"}).commit()
    project.git("sparse-checkout", "set", "web")
    assert changes(project, "HEAD~") == REMOVED
    project.git("sparse-checkout", "disable")
    project.write({"shop/a.js": OPTIONAL}).commit().git("sparse-checkout", "set", "web")
    assert says(project, "was not found, but shop could not be read", "HEAD~2")


@pytest.mark.parametrize("target", ["../lib/a.js", "../lib/a.txt", "{top}/lib/a.js"])
def test_a_linked_file(project, target):
    real = f"lib/{os.path.basename(target)}"
    project.write({real: OPTIONAL, "web/package.json": "{}"})
    (project.path / "web/a.js").symlink_to(target.format(top=project.path))
    assert is_clean(project.commit(), "HEAD", "web")
    assert changes(project.write({real: REQUIRED}), "HEAD", "web") == BROKE


def test_a_linked_folder_that_now_leads_elsewhere(project):
    project.write({"v1/a.js": OPTIONAL, "v2/a.js": REQUIRED})
    (project.path / "live").symlink_to("v1")
    project.commit()
    (project.path / "live").unlink()
    (project.path / "live").symlink_to("v2")
    assert changes(project, "HEAD", "live") == BROKE


@pytest.mark.parametrize(("link", "target"), [("a.js", "../far/a.js"), ("lib", "../far")])
def test_a_link_out_of_the_repository_is_named(project, link, target):
    beside(project, "far").write({"a.js": "export const name = 'hold_book';"})
    source = "./a.js" if link == "a.js" else "./lib/a.js"
    main = f"import {{ name }} from '{source}';\n" + register().replace('"hold_book"', "name")
    (project.write({"main.js": main}).path / link).symlink_to(target)
    assert says(project.commit(), "a link out of the repository", "HEAD")
    found = project.json("diff", "HEAD")
    assert (found["changes"], found["summary"]["partial_tools"]) == ([], 1)


def test_a_workspace_link_leads_to_the_package_as_it_was(project):
    main = "import { name } from 'kit';\n" + register().replace('"hold_book"', "name")
    project.write({"package.json": '{"dependencies": {"kit": "1"}}', "main.js": main})
    project.write({"kit/package.json": "{}", "kit/index.js": "export const name = 'a_b';"})
    project.write({".gitignore": "node_modules", "node_modules/.keep": ""}).commit()
    (project.path / "node_modules/kit").symlink_to("../kit")
    project.write({"kit/index.js": "export const name = 'c_d';"})
    assert changes(project, "HEAD") == [("breaking", "was renamed to `c_d`")]


def test_attributes_do_not_change_the_verdict(project):
    lines = register("renew_loan").replace('"Keep renew_loan at the desk."', "`Keep\nit.`")
    form = '<form toolname="ask_desk" tooldescription="Ask\nthe desk."></form>\n'
    attributes = "* export-ignore text eol=crlf\nsecret.js filter=rot\n"
    project.write({".gitattributes": attributes, "b.js": lines, "c.html": form}).commit()
    for step in ("clean", "smudge"):
        project.git("config", f"filter.rot.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    project.write({"secret.js": OPTIONAL}).commit()
    for name in ("b.js", "c.html"):
        (project.path / name).unlink()
    project.git("checkout", ".")
    assert "\r\n" in project.read("b.js")
    assert is_clean(project, "HEAD")
    assert changes(project.write({"secret.js": REQUIRED}), "HEAD") == BROKE


def test_a_file_in_git_lfs(project, need):
    need("git-lfs")
    project.write({".gitattributes": "a.js filter=lfs -text"}).commit()
    project.git("lfs", "install", "--local")
    project.write({"a.js": OPTIONAL}).commit().write({"a.js": REQUIRED})
    assert changes(project, "HEAD") == BROKE
    pointer = project.git("show", "HEAD:a.js")
    assert hashlib.sha256(OPTIONAL.encode()).hexdigest() in pointer
    assert says(project.write({"a.js": pointer}), "Git LFS", "HEAD")
    shutil.rmtree(project.path / ".git/lfs")
    assert says(project.write({"a.js": REQUIRED}), "Git LFS", "HEAD")


@pytest.mark.parametrize(
    ("old", "new", "named", "cwd"),
    [
        ("web/src/a.js", "site/src/a.js", ".", "."),
        ("web/src/a.js", "site/src/a.js", "site", "."),
        ("web/src/a.js", "apps/site/src/a.js", ".", "apps/site"),
        ("web/a.js", "site/tools.js", "site", "."),
        ("web/a.js", "web/tools.js", "web/tools.js", "."),
        ("a.js", "site/a.js", "site", "."),
    ],
)
def test_a_path_that_had_another_name(project, old, new, named, cwd):
    project.write({old: OPTIONAL, "other/a.js": register("renew_loan")}).commit()
    os.renames(old, new)
    assert changes(project, "HEAD", named, cwd=cwd) == []
    assert changes(project.write({new: REQUIRED}), "HEAD", named, cwd=cwd) == BROKE
    assert changes(project.commit(), "HEAD~...", named, cwd=cwd) == BROKE


def test_a_new_folder_is_said_to_be_new(project):
    project.write({"a.js": register("renew_loan")}).commit().write({"site/a.js": OPTIONAL})
    assert says(project, "site is not in HEAD, so its tools count as added", "HEAD", "site")
    os.renames("a.js", "elsewhere/a.js")
    assert changes(project, "HEAD", "site") == [("added", "was added")]


def test_a_renamed_folder_keeps_its_pairs_and_its_blind_spots(project):
    blind = "document.modelContext.registerTool(load());"
    files = {"x/a.js": REQUIRED, "y/a.js": OPTIONAL, "b.js": blind, "c.js": register("renew_loan")}
    project.write({f"web/{name}": text for name, text in files.items()}).commit()
    os.rename("web", "site")
    assert changes(project.write({"site/c.js": ""}), "HEAD") == REMOVED


@pytest.mark.parametrize("broken", ["rules: [", "rule: {}", "extends: gone.yaml", "exclude: ['!']"])
@pytest.mark.parametrize("mended", ["exclude: [old/]", None])
def test_a_config_that_was_broken_does_not_stop_it(project, broken, mended):
    project.write({".webmcp-lint.yaml": broken, "a.js": OPTIONAL, "old/a.js": register("a_b")})
    project.commit().write({"a.js": REQUIRED})
    os.unlink(".webmcp-lint.yaml")
    project.write({".webmcp-lint.yaml": mended} if mended else {})
    assert "whose own fails: .webmcp-lint.yaml:" in project.run("diff", "HEAD").stdout
    assert changes(project, "HEAD") == BROKE


def test_what_is_excluded_today_is_not_called_removed(project):
    project.write({"a.js": OPTIONAL, "old/a.js": register("a_b")}).commit()
    assert is_clean(
        project.write({"lint.yaml": "exclude: [old/]"}), "HEAD", "--config", "lint.yaml"
    )
    assert is_clean(project.write({".git/info/exclude": "old/"}), "HEAD")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_no_temporary_folder(branched, tmp_path, name):
    # This git sends the signal when it is asked for the files, by which time the folder is there.
    script = f'[ "$1" = cat-file ] && kill -{name[3:]} $PPID\nexec {shutil.which("git")} "$@"'
    tools = beside(branched, "bin").write({"git": f"#!/bin/sh\n{script}\n"}).path
    (tools / "git").chmod(0o755)
    scratch, number = beside(branched, "scratch").path, signal.Signals[name]
    done = subprocess.run(
        ["webmcp-lint", "diff", "main..."],
        env=os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        check=False,
    )
    assert (done.returncode, os.listdir(scratch)) == (130 if name == "SIGINT" else -number, [])
