"""The text report folds the repeats of a rule, and loses nothing by it."""

import re

import pytest
from helpers import register

HANDLER = register("NAME").replace("execute", "handler")


def headings(text):
    return re.findall(r"^(\w+)\[([\w-]+)\]", text, re.MULTILINE)


def with_handlers(*names):
    return "".join(HANDLER.replace("NAME", name) for name in names)


def test_repeats_stand_under_one_excerpt(project):
    project.write(
        {"a.js": with_handlers("hold_book", "lend_book"), "b.js": with_handlers("hold_book")}
    )
    assert project.run("--select", "missing-field").stdout.split("\n")[4:] == [
        "  = help: Rename `handler` to `execute`.",
        "  = fix: Rename to `execute` (--fix)",
        "  = also in 2 places:",
        "      a.js:2:108: The callback of `lend_book` is under `handler`, not `execute`",
        "      b.js:1:108",
        "",
        "Found 3 tools in 2 files, all read whole.",
        "3 errors.",
        "Fixable: 3 with --fix.",
        "",
    ]


def test_other_advice_stands_once_for_the_places_that_share_it(project):
    keys = ["handler", "callback", "run", "callback", "handler"]
    tools = [register(f"hold_{n}").replace("execute", key) for n, key in enumerate(keys)]
    shown = project.write({"a.js": "".join(tools)}).run("--select", "missing-field").stdout
    repeats = shown[shown.index("  = also") : shown.index("\n\n")]
    assert re.sub(r":\d+: The .*", "", repeats).split("\n") == [
        "  = also in 2 places:",
        "      a.js:3",
        "        help: Rename `run` to `execute`.",
        "      a.js:5",
        "  = also in 2 places, each with:",
        "      help: Rename `callback` to `execute`.",
        "      a.js:2",
        "      a.js:4",
    ]


def test_a_place_without_the_first_ones_fix_says_so(project):
    bare = register("lend_book").replace("execute: () => 1", "")
    shown = project.write({"a.js": with_handlers("hold_book") + bare}).run().stdout
    assert re.search(r"  = fix: .*\n.*\n +a.js:2:.*\n +help: .*\n +no fix\n", shown)


def test_a_place_that_alone_has_a_fix_shows_it(project):
    bare = register("lend_book").replace("execute: () => 1", "")
    shown = project.write({"a.js": bare + with_handlers("hold_book")}).run().stdout
    assert re.search(r"a.js:2:.*\n +help: .*\n +fix: Rename to `execute` \(--fix\)\n", shown)


def test_every_place_and_every_word_of_the_findings_is_shown(project):
    project.copy_sample("allotment").copy_sample("hotel")
    project.write({"twice.js": (register("hold_book") + register("lend_book")) * 2})
    shown = project.run("--preset", "strict").stdout
    findings = project.json("--preset", "strict")["findings"]
    assert len(headings(shown)) == len({(f["rule"], f["severity"]) for f in findings})
    assert len(headings(shown)) < len(findings)
    for finding in findings:
        for place in (finding, *finding["related"]):
            assert "{file}:{line}:{column}".format(**place) in shown
            assert all(part in shown for part in place["message"].partition(", so "))
        notes = (finding["help"], finding["withheld"], finding["fix"] and finding["fix"]["title"])
        assert all(note in shown for note in notes if note)


def test_errors_come_last_and_never_under_a_warning(project):
    config = """
rules: {generic-name: info}
overrides: [{files: c.js, rules: {invalid-name: warning}}]
"""
    files = {"a.js": register("a b"), "c.js": register("c d"), "d.js": register("run")}
    project.write(files | {"e.js": register("e f"), ".webmcp-lint.yaml": config})
    shown = project.run().stdout
    assert headings(shown) == [
        ("info", "generic-name"),
        ("warning", "invalid-name"),
        ("error", "invalid-name"),
    ]
    assert shown.endswith("2 errors, 1 warning, 1 info.\n")
    in_order = ["a.js", "c.js", "d.js", "e.js"]
    assert re.findall(r"^\w.js", project.run("--format", "concise").stdout, re.M) == in_order
    assert [finding["file"] for finding in project.json()["findings"]] == in_order


def test_a_comment_hides_one_place_of_a_habit(project):
    comment = "// webmcp-lint-disable-next-line missing-field\n"
    shown = project.write({"a.js": comment + with_handlers("hold_book", "lend_book")}).run().stdout
    assert "--> a.js:3:" in shown
    assert "1 error (1 ignored by comments)." in shown


def test_linted_text_stays_text_in_the_other_places(project):
    hostile = "\\n::error::x ##[error]y \x1b[2J\x9b\u202e"
    files = {name: register(f"{n}{hostile}") for n, name in enumerate(["!.js", "::a.js"])}
    done = project.write(files | {"::b\x1b.js": register("a b") * 2}).run()
    assert "also in 3 places" in done.stdout
    assert not re.search("[\x1b\x9b\u202e]|##\\[|^\\s*::", done.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("text", "cells"), [("本", 2), ("e\u0301", 1), ("👩\u200d💻", 2), ("❤\ufe0f", 2)]
)
def test_the_underline_counts_a_terminals_cells(project, text, cells):
    def underline(comment):
        return (
            project.write({"a.js": f"/*{comment}*/" + register("a b")}).run().stdout.split("\n")[3]
        )

    assert underline(text) == underline("x" * cells)


def test_tables_and_wrapped_text_count_cells_too(project):
    source = register("NAME").replace("Keep NAME at the desk.", "WORD " * 40)

    def listed(word, *flags):
        project.write({"a.js": source.replace("NAME", word).replace("WORD", word)})
        return project.run("list", *flags).stdout.replace("本", "xx").split("\n")

    assert listed("本本")[2].index("a.js") == listed("xxxx")[2].index("a.js")
    assert 70 < len(listed("本本", "--tool=本本")[1]) <= 80


@pytest.mark.parametrize("command", [["check"], ["list"], ["list", "--tool=a b"], ["explain"]])
def test_ascii_needs_no_wcwidth(project, command):
    project.write({"a.js": register("a b")})
    imported = project.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("click" in imported, "wcwidth" in imported) == (True, False)
