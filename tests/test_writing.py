"""What `--fix` does to the disk, and the patch that `--diff` prints."""

import errno
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from helpers import SHARED_FIX, register

from webmcp_lint.engine.fixing import Rewrite
from webmcp_lint.engine.saving import save

OLD = register().replace("document", "navigator")
BAD = {name: register(f"{name} x") for name in ("a.js", "b.js")}
MENDED = {name: text.replace(" x", "_x", 1) for name, text in BAD.items()}


def run_after(project, script, *arguments, **more):
    """The real command, in a process that has run the script first."""
    script += "\nfrom webmcp_lint.cli.main import main; main()"
    return project.run("-c", script, *arguments, command=sys.executable, **more)


def on_disk(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def texts(project):
    return {name: data.decode() for name, data in on_disk(project.path).items()}


def apply_patch(project, *arguments, cwd=".", apply_in=None, env=None):
    done = subprocess.run(
        ["webmcp-lint", "--diff", *arguments],
        cwd=project.path / cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 1, done.stderr
    folder = project.path / (apply_in or cwd)
    subprocess.run(["git", "apply"], cwd=folder, input=done.stdout, check=True)
    return done


def test_every_other_byte_the_mode_and_links_are_kept(project):
    data = b"\xef\xbb\xbf// caf\xe9\r\n" + OLD.replace("\n", "\r\n").encode()
    path = project.write({"real/a.js": data, "real/b.js": data}).path
    (path / "real/a.js").chmod(0o750)
    (path / "soft.js").symlink_to("real/a.js")
    os.link(path / "real/b.js", path / "hard.txt")
    project.run("--fix", "soft.js", "real/b.js")
    fixed = data.replace(b"navigator", b"document")
    assert (path / "real/a.js").read_bytes() == (path / "hard.txt").read_bytes() == fixed
    assert (path / "soft.js").is_symlink()
    assert (path / "real/a.js").stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(path / "real")) == ["a.js", "b.js"]


def test_diff_writes_nothing(project):
    done = project.write({"a.js": OLD}).run("--diff")
    assert (done.returncode, project.read("a.js")) == (1, OLD)
    assert done.stdout == f"--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-{OLD}+{register()}"


@pytest.mark.parametrize(
    "env",
    [
        {},
        {"PYTHONIOENCODING": "ascii"},
        {"PYTHONIOENCODING": "cp1252"},
        {"PYTHONIOENCODING": "utf-16"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
)
def test_git_applies_the_patch_whatever_the_bytes(project, env):
    old = OLD.encode().strip()
    files = {
        "latin.js": b"// caf\xe9\n" + old + b" // \xff\n",
        "bom.js": b"\xef\xbb\xbf" + old + b"\n",
        "crlf.js": b"// a\r\n" + old + b"\r\n// b\r\n",
        "cr.js": b"// a\r" + old + b"\r// b\r",
        "controls.js": "// \f \v \x1b[2J \x85 \u202e 本 ##[x]\n".encode() + old + b"\n",
        "no-end.js": old,
        "with space/é 本.js": old + b"\n",
        'a"b\\c\td.js': old + b"\n",
    }
    apply_patch(project.write(files), env=env)
    fixed = {name: data.replace(b"navigator", b"document") for name, data in files.items()}
    assert on_disk(project.path) == fixed


@pytest.mark.parametrize(
    ("name", "path", "apply_in"),
    [
        ("app/a.js", ".", "app"),
        ("app/app/a b.js", ".", "app"),
        ("app/app/a b.js", ".", "."),
        ("lib/a.js", "../lib", "."),
    ],
)
def test_a_patch_from_a_subfolder(project, name, path, apply_in):
    project.write({name: OLD, "app/other.js": ""}).commit()
    done = apply_patch(project, path, cwd="app", apply_in=apply_in)
    assert project.read(name) == register()
    assert (b"Apply this patch in" in done.stderr) == (name != "app/a.js")


def test_on_a_terminal_the_patch_stays_text(project):
    project.write({"a\x1b.js": "// \x1b[2J\u202e\r\n" + OLD})
    ours, theirs = pty.openpty()
    subprocess.run(["webmcp-lint", "--diff"], stdout=theirs, check=False)
    shown = os.read(ours, 4096)
    assert b" // \\x1b[2J\\u202e\r\n" in shown
    assert b"\x1b" not in shown


@pytest.mark.parametrize(("link", "target"), [("a.js", "../lib/a.js"), ("lib", "../lib")])
def test_a_link_out_of_the_named_paths_is_not_followed(project, link, target):
    tool = "export default { name: 'ab', description: 'C d.', handler() {} };"
    source = "./a.js" if link == "a.js" else "./lib/a.js"
    main = f'import tool from "{source}";\nnavigator.modelContext.registerTool(tool);\n'
    project.write({"lib/a.js": tool, "site/main.js": main, "site/package.json": "{}"})
    (project.path / "site" / link).symlink_to(target)
    for flag in ("--diff", "--fix"):
        done = project.run("site", flag, "--unsafe-fixes")
        assert "a.js: not fixed, as a link leads it out of the named paths" in done.stderr
        assert "+export" not in done.stdout
    assert project.read("lib/a.js") == tool
    assert "document" in project.read("site/main.js")


def test_a_file_with_two_names_is_patched_once_under_its_own(project):
    project.write({"lib/a.js": OLD, "site/package.json": "{}", "lib/package.json": "{}"})
    (project.path / "site/a.js").symlink_to("../lib/a.js")
    apply_patch(project, "site", "lib")
    assert project.read("site/a.js") == register()
    done = project.write({"lib/a.js": OLD}).run("--fix", "site", "lib")
    assert (done.stderr, project.read("site/a.js")) == ("", register())


@pytest.mark.parametrize(
    "arguments",
    [
        ("--output", "report"),
        ("--output", "folder/report"),
        ("list", "--output", "report"),
        ("diff", "HEAD", "--output", "report"),
        ("--update-baseline", "--baseline", "report"),
    ],
)
def test_a_report_does_not_follow_a_link_out_of_the_project(project, tmp_path, arguments):
    (tmp_path / "outside").mkdir()
    (project.path / "report").symlink_to("../outside/report")
    (project.path / "folder").symlink_to("../outside")
    done = project.write({"a.js": OLD}).commit().run(*arguments)
    assert (done.returncode, os.listdir(tmp_path / "outside")) == (2, [])
    assert project.run(*arguments[:-1], done.stderr.split()[-1]).returncode != 2
    assert os.listdir(tmp_path / "outside") == ["report"]


def test_a_report_may_go_to_a_device(project):
    done = project.write({"a.js": OLD}).run("--format", "concise", "--output", "/dev/stderr")
    assert "[legacy-entry-point]" in done.stderr


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("arguments", [("--fix",), ("--output", "report")])
def test_a_signal_waits_until_the_files_are_written(project, name, step, arguments):
    script = f"""{SHARED_FIX}
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
real = os.{step}
os.{step} = lambda *given: (real(*given), os.kill(os.getpid(), signal.{name}))
"""
    done = run_after(project.write(BAD), script, *arguments)
    assert done.returncode == (130 if name == "SIGINT" else -signal.Signals[name])
    found = texts(project)
    if arguments == ("--fix",):
        assert found == MENDED
    else:
        assert (found.pop("report").endswith("--fix.\n"), found) == (True, BAD)


def test_a_read_only_file_keeps_back_the_files_that_share_its_fix(project):
    project.write(BAD | {"c.js": OLD})
    (project.path / "b.js").chmod(0o444)
    for flag in ("--diff", "--fix"):
        done = run_after(project, SHARED_FIX, flag)
        assert "b.js: not fixed, as it is read-only" in done.stderr
        assert "a.js: not fixed, as it must change together with b.js" in done.stderr
        assert done.stdout.count("+++") == (flag == "--diff")
    assert texts(project) == BAD | {"c.js": register()}


def chain_and_a_loner(project):
    """`a` goes with `b`, and `b` with `c`."""
    project.write(dict.fromkeys("abcd", "old"))
    partners = {"a": "b", "b": "ac", "c": "b", "d": ""}
    path = {name: str(project.path / name) for name in partners}
    return [
        Rewrite(path[name], b"old", b"new", 1, frozenset(map(path.get, others)))
        for name, others in partners.items()
    ]


def test_a_file_that_changed_is_left_alone_with_its_group(project):
    rewrites = chain_and_a_loner(project)
    project.write({"c": "edited"})
    assert [refusal.reason for refusal in save(rewrites)] == [
        "it changed since it was read",
        *["it must change together with c"] * 2,
    ]
    assert texts(project) == {"a": "old", "b": "old", "c": "edited", "d": "new"}


@pytest.mark.parametrize("step", ["chmod", "replace"])
def test_a_write_that_fails_undoes_its_group(project, monkeypatch, step):
    rewrites, real, calls = chain_and_a_loner(project), getattr(os, step), []

    def third_fails(*given, **more):
        calls.append(given)
        if len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left")
        real(*given, **more)

    monkeypatch.setattr(os, step, third_fails)
    assert save(rewrites)[0].reason == "it cannot be written: No space left"
    assert texts(project) == {"a": "old", "b": "old", "c": "old", "d": "new"}


def test_sarif_has_one_change_for_each_file(project):
    done = run_after(project.write(BAD), SHARED_FIX, "--format", "sarif")
    (fix,) = json.loads(done.stdout)["runs"][0]["results"][0]["fixes"]
    changes = fix["artifactChanges"]
    assert [(c["artifactLocation"]["uri"], len(c["replacements"])) for c in changes] == [
        ("a.js", 1),
        ("b.js", 1),
    ]


@pytest.mark.parametrize(
    ("flags", "stream"),
    [
        (("--fix",), "stdout"),
        (("--fix", "--format", "json"), "stdout"),
        (("--fix", "--format", "sarif"), "stdout"),
        (("--fix", "--format", "github"), "stderr"),
        (("--diff",), "stderr"),
    ],
)
def test_a_fix_shared_with_the_baseline_is_withheld_and_says_why(project, flags, stream):
    project.write({"a.js": BAD["a.js"]}).run("--baseline", "known.json", "--update-baseline")
    project.write(BAD | {"c.js": register("c x")})
    done = run_after(project, SHARED_FIX, "--baseline", "known.json", *flags)
    assert BAD.items() <= texts(project).items()
    told = [text.count("run with --no-baseline") for text in (done.stdout, done.stderr)]
    # The text report gives a reason that two findings share once.
    times = 2 if "--format" in flags else 1
    assert told == ([times, 0] if stream == "stdout" else [0, 1])
