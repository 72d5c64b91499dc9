"""The command line: exit codes, streams, formats and flags."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest
from helpers import register, start_interruptible

BAD_NAME = register("a b")


def test_exit_codes(project):
    project.write({"good.js": register(), "bad.js": BAD_NAME, "weak.js": register("run")})
    codes = {
        ("good.js",): 0,
        ("bad.js",): 1,
        ("bad.js", "--format", "sarif"): 1,
        ("bad.js", "--fail-on", "never"): 0,
        ("weak.js",): 0,
        ("weak.js", "--fail-on", "warning"): 1,
        ("missing.js",): 2,
        ("--select", "invalid-nam"): 2,
        ("--no-such-flag",): 2,
    }
    assert {arguments: project.run(*arguments).returncode for arguments in codes} == codes


def test_text_report(project):
    project.write({"app.js": 'document.modelContext.registerTool({ ...rest,\n\tname: "本 b" });'})
    assert project.run().stdout == (
        "error[invalid-name]: The name `本 b` has the character '本', "
        "so the browser refuses the tool\n"
        " --> app.js:2:8\n"
        '2 |     name: "本 b" });\n'
        "  |           ^^^^^^\n"
        "  = help: Use 1 to 128 ASCII letters, digits, `_`, `.` or `-`, as in `b`.\n\n"
        "Found 1 tool in 1 file, 1 with unknown parts. `webmcp-lint list` says which.\n1 error.\n"
    )


def test_an_empty_run_says_so_in_every_format(project):
    assert "Found no WebMCP tools" in project.run().stdout
    assert "Found no WebMCP tools" in project.run("--format", "concise").stderr


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(project, env, coloured):
    project.write({"app.js": BAD_NAME})
    ours, theirs = pty.openpty()
    base = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    subprocess.run(["webmcp-lint"], stdout=theirs, env=base | {"TERM": "xterm"} | env, check=False)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


def test_a_long_run_shows_progress_on_a_terminal(project):
    # This git hangs, so the run lasts until the line has been seen.
    project.write({"app.js": BAD_NAME, "bin/git": "#!/bin/sh\nexec sleep 60\n"})
    (project.path / "bin/git").chmod(0o755)
    env = os.environ | {"PATH": f"{project.path}/bin:{os.environ['PATH']}"}
    ours, theirs = pty.openpty()
    with start_interruptible("diff", "main", stderr=theirs, env=env) as run:
        os.close(theirs)
        shown = os.read(ours, 4096)
        run.send_signal(signal.SIGINT)
    assert re.match(rb"\r\x1b\[K[A-Z].* \(\d+ s\)", shown)
    assert run.returncode == 130


def test_an_unsaved_buffer_is_checked_in_its_project(project):
    project.write({"package.json": "{}", "name.js": 'export default "taken"', "app.js": ""})
    buffer = 'import name from "./name.js";\n' + register("X").replace('"X"', "name + '!'")
    done = project.run("--format", "concise", "--stdin-filename", "app.js", input=buffer)
    assert re.fullmatch(r"app.js:2:50: error: The name `taken!` .* \[invalid-name\]\n", done.stdout)


def test_output_writes_the_format_and_prints_the_text(project):
    done = project.write({"app.js": BAD_NAME}).run("--format", "json", "--output", "out/r.json")
    assert done.stdout.startswith("error[invalid-name]")
    (finding,) = json.loads(project.read("out/r.json"))["findings"]
    assert (finding["file"], finding["column"], finding["end_column"]) == ("app.js", 50, 55)


def test_force_exclude(project):
    project.write(
        {".webmcp-lint.yaml": "exclude: [old/]", "old/a.js": BAD_NAME, "a.test.js": BAD_NAME}
    )
    assert project.run().returncode == 0
    for name in ("old/a.js", "a.test.js"):
        assert project.run(name).returncode == 1
        assert project.run("--force-exclude", "--force-exclude", name).returncode == 0


def test_list_shows_sizes(project):
    project.copy_sample("library")
    listing = project.json("list")
    assert listing["summary"]["tokens"] == sum(t["size"]["tokens"] for t in listing["tools"]) > 0
    assert re.search(
        r"holds.cancel +bookId +consequential, destructive +\d+ +\d+ +src/tools.js:\d+",
        project.run("list").stdout,
    )


def test_explain(project):
    assert "## Bad" in project.run("explain", "invalid-name").stdout
    assert re.search(r"missing-required +schema +warning in strict", project.run("explain").stdout)
    assert "did you mean `invalid-name`" in project.run("explain", "invalid-nam").stderr


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_linted_text_stays_text(project, name):
    hostile = "\\n::error::x ##[error]y \x1b[2J\x9b\u202e"
    done = project.write({"::a,b.js": register(hostile)}).run("--format", name)
    assert done.returncode == 1
    assert not re.search("[\x1b\x9b\u202e]|##\\[", done.stdout + done.stderr)
    commands = [line for line in done.stdout.split("\n") if line.lstrip().startswith("::")]
    assert all(line.startswith("::error title=webmcp-lint") for line in commands)
    assert bool(commands) == (name == "github")


def test_ci_formats_give_paths_from_the_repository_root(project):
    project.write({"web/[id] 1%.js": "/* 😀 */ " + BAD_NAME}).commit()
    run = json.loads(project.run("--format", "sarif", cwd="web").stdout)["runs"][0]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "web/%5Bid%5D%201%25.js"
    assert place["region"]["startColumn"] == len("/* xx */ ") + 50
    assert "file=web/[id] 1%25.js,line=1," in project.run("--format", "github", cwd="web").stdout
    (entry,) = json.loads(project.run("--format", "gitlab", cwd="web").stdout)
    assert entry["location"] == {"path": "web/[id] 1%.js", "lines": {"begin": 1}}


def test_gitlab_fingerprints_are_distinct_and_survive_a_move(project):
    def marks():
        return [e["fingerprint"] for e in json.loads(project.run("--format", "gitlab").stdout)]

    call = "document.modelContext.unregisterTool(name);\n"
    before = project.write({"a.js": call * 2}) and marks()
    assert len(set(before)) == 2
    assert (project.write({"a.js": "\n\n" + call * 2}) and marks()) == before


def test_sarif_passes_microsofts_validator(project, need):
    multitool = need("sarif-multitool")
    project.copy_sample("hotel").copy_sample("notes").write({"[x].js": register("{0} [a](1)")})
    project.run("--format", "sarif", "--output", "lint.sarif")
    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}

    def errors(*options):
        done = project.run("validate", "lint.sarif", *options, command=multitool, env=env)
        assert "Analysis completed" in done.stdout, done.stdout + done.stderr
        # It exits 0 on an invalid file, so its output is what counts.
        return re.findall(r".*: error .*", done.stdout)

    assert errors() == errors("--rule-kind", "Gh") == []
    project.write({"lint.sarif": project.read("lint.sarif").replace('"startLine"', '"line"')})
    assert errors()


def test_a_console_that_is_not_utf8(project):
    done = project.write({"本.js": register("本")}).run(env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (1, "")
    assert "\\u672c.js:1:50" in done.stdout


def test_a_closed_pipe_ends_quietly(project):
    project.write({"app.js": BAD_NAME})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["webmcp-lint"], stdout=writing, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_ends_quietly(project):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start_interruptible("--stdin-filename", "a.js", **pipes) as process:
        # More than a pipe holds, so this returns only once the command is reading.
        process.stdin.write(b" " * 1_000_000)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130


def with_ctrl_c(project, setup, *arguments):
    script = f"""
import atexit, signal
from webmcp_lint.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
ctrl_c = lambda *_: signal.raise_signal(signal.SIGINT)
{setup}
main.main()
"""
    return project.run("-c", script, *arguments, command="python", input="")


def test_a_second_ctrl_c_after_the_clean_up_is_quiet(project):
    setup = """
from webmcp_lint.lsp.inbox import Inbox
Inbox.__iter__ = ctrl_c
main.run = lambda arguments, real=main.run: (real(arguments), ctrl_c())[0]
"""
    done = with_ctrl_c(project, setup, "server")
    assert (done.returncode, done.stderr) == (130, "")


def test_ctrl_c_as_a_finished_run_exits_is_quiet(project):
    done = with_ctrl_c(project.write({"app.js": BAD_NAME}), "atexit.register(ctrl_c)")
    assert (done.returncode, done.stderr) == (1, "")


def test_output_is_the_same_from_run_to_run(project):
    project.copy_sample("hotel")
    runs = {project.run("--format", "sarif", env={"PYTHONHASHSEED": seed}).stdout for seed in "123"}
    assert len(runs) == 1


@pytest.mark.parametrize(
    "sabotage",
    [
        "from webmcp_lint.discover.forms import tool_forms; tool_forms.forms_in = None",
        "from webmcp_lint.rules.forms import unsafe_autosubmit as it; it.autosubmit_risk = None",
    ],
)
def test_a_bug_costs_one_file_or_rule_and_exits_2(project, sabotage):
    project.copy_sample("hotel")
    script = f"{sabotage}; from webmcp_lint.cli.main import main; main()"
    done = project.run("-c", script, command="python", env={"WEBMCP_LINT_TRACEBACK": ""})
    assert done.returncode == 2
    assert "index.html: internal error" in done.stderr
    assert "Traceback" not in done.stderr
    assert "error[missing-field]" in done.stdout


def test_list_says_what_is_unknown_and_a_rule_fails_on_it(project):
    schema = 'inputSchema: { type: "object", properties: { shelf: { enum: await fetch("/") } } },'
    project.write({"a.js": register("find_loans", schema).replace("await d", "\nawait d")})
    line = "`enum` of parameter `shelf`: it is fetched at run time (a.js:2)"
    assert f"not checked:\n  find_loans  a.js:2\n    {line}\n" in project.run("list").stdout
    assert project.run().returncode == 0
    assert project.run("--select", "unknown-part").returncode == 1
    project.write({".webmcp-lint.yaml": "rules:\n  unknown-part: error\n"})
    assert project.run().returncode == 1
