"""`--statistics`, `--quiet` and `--max-warnings`, alone and with the other flags."""

import json

import pytest
from helpers import register

ERROR = register("hold_book").replace("execute", "handler")
FIXABLE_WARNING = register("lend_book").replace("execute", "handler")
LENIENT = {".webmcp-lint.yaml": "overrides: [{files: mild.js, rules: {missing-field: warning}}]"}
WARNINGS = register("run") + register("exec")
TOO_MANY = "Too many warnings: found 2, and --max-warnings allows 1.\n"


@pytest.fixture
def warned(project):
    return project.write({"weak.js": WARNINGS})


@pytest.fixture
def mixed(warned):
    return warned.write({"bad.js": ERROR})


def test_statistics_count_each_rule(mixed):
    done = mixed.run("--statistics")
    table = "2  generic-name   warning\n1  missing-field  error    fixable: 1 with --fix\n"
    closing = (
        "Found 3 tools in 2 files, all read whole.\n1 error, 2 warnings.\nFixable: 1 with --fix.\n"
    )
    assert (done.returncode, done.stdout) == (1, f"{table}\n{closing}")
    concise = mixed.run("--statistics", "--format", "concise")
    assert (concise.stdout, concise.stderr) == (table, closing)


def test_statistics_as_json(mixed):
    report = mixed.json("--statistics")
    assert report["summary"] == mixed.json()["summary"]
    assert [tuple(row.items()) for row in report["statistics"]] == [
        tuple(zip(("rule", "severity", "count", "fixable", "unsafe_fixable"), row, strict=True))
        for row in [("generic-name", "warning", 2, 0, 0), ("missing-field", "error", 1, 1, 0)]
    ]


def test_statistics_of_a_clean_run(project):
    done = project.write({"a.js": register()}).run("--statistics")
    assert (done.returncode, done.stdout) == (0, project.run().stdout)
    assert project.json("--statistics")["statistics"] == []


def test_statistics_leave_the_saved_report_whole(mixed):
    done = mixed.run("--statistics", "--format", "sarif", "--output", "lint.sarif")
    assert done.stdout == mixed.run("--statistics").stdout
    assert len(json.loads(mixed.read("lint.sarif"))["runs"][0]["results"]) == 3


@pytest.mark.parametrize(
    "flags", ["--format sarif --fix", "--format github", "--format gitlab", "--diff"]
)
def test_statistics_refuse_what_has_no_place_for_them(mixed, flags):
    done = mixed.run("--statistics", *flags.split())
    assert (done.returncode, done.stdout, mixed.read("bad.js")) == (2, "", ERROR)
    assert "--statistics" in done.stderr


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_quiet_shows_errors_only(mixed, name):
    done = mixed.run("-q", "--format", name)
    assert (done.returncode, "bad.js" in done.stdout, "weak.js" in done.stdout) == (1, True, False)
    assert "1 error (2 warnings hidden by --quiet)." in done.stdout + done.stderr


def test_quiet_holds_for_statistics_and_a_saved_report(mixed):
    done = mixed.run("--quiet", "--statistics", "--output", "lint.txt")
    assert "generic-name" not in done.stdout + mixed.read("lint.txt")
    assert "hidden by --quiet" in mixed.read("lint.txt")


def test_quiet_claims_no_clean_run(warned):
    warned.write({"a.js": register("a" * 61)})
    done = warned.run("--quiet")
    assert done.returncode == 0
    assert done.stdout.endswith("No errors (2 warnings and 1 info hidden by --quiet).\n")
    assert warned.write({"a.js": register()}).run("-q", "a.js").stdout.endswith("No findings.\n")


def test_what_quiet_hides_still_fails_the_run(warned):
    done = warned.run("--quiet", "--fail-on", "warning")
    told = "Failed: --fail-on warning counts 2 findings that --quiet hides.\n"
    assert (done.returncode, done.stderr) == (1, told)
    done = warned.run("--quiet", "--max-warnings", "1")
    assert (done.returncode, done.stderr) == (1, TOO_MANY)


def test_quiet_fixes_errors_only(project):
    project.write({"bad.js": ERROR, "mild.js": FIXABLE_WARNING} | LENIENT)
    assert "mild.js" in project.run("--diff").stdout
    assert "mild.js" not in project.run("--diff", "--quiet").stdout
    done = project.run("--fix", "--quiet")
    assert (project.read("bad.js"), project.read("mild.js")) == (register(), FIXABLE_WARNING)
    assert done.stdout.endswith("No errors (1 warning hidden by --quiet, 1 fixed).\n")


def test_quiet_takes_nothing_from_a_baseline(mixed):
    baseline = ("--baseline", "known.json")
    mixed.run(*baseline, "--update-baseline")
    whole = mixed.read("known.json")
    mixed.run(*baseline, "--update-baseline", "--quiet")
    assert mixed.read("known.json") == whole
    done = mixed.run(*baseline, "--quiet")
    assert done.stdout.endswith("No findings (3 in the baseline).\n")
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("flags", "code", "told"),
    [
        ("--max-warnings 2", 0, ""),
        ("--max-warnings 1", 1, TOO_MANY),
        ("--max-warnings 1 --statistics", 1, TOO_MANY),
        ("--max-warnings 1 --fail-on never", 1, TOO_MANY),
        ("--max-warnings 2 --fail-on warning", 1, ""),
    ],
)
def test_max_warnings(warned, flags, code, told):
    done = warned.run(*flags.split())
    assert (done.returncode, done.stderr) == (code, told)


def test_max_warnings_counts_only_the_warnings_that_are_left(warned):
    warned.run("--baseline", "known.json", "--update-baseline")
    ignored = "// webmcp-lint-disable-next-line generic-name\n" + register("main")
    warned.write({"mild.js": ignored + register("a" * 61) + FIXABLE_WARNING} | LENIENT)
    flags = ("--baseline", "known.json", "--max-warnings", "0")
    assert "found 1, and" in warned.run(*flags).stderr
    assert warned.run(*flags, "--fix").returncode == 0


@pytest.mark.parametrize("value", ["-1", "many", "1.5", ""])
def test_max_warnings_refuses_a_bad_value(warned, value):
    done = warned.run(f"--max-warnings={value}")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Invalid value for '--max-warnings'" in done.stderr
