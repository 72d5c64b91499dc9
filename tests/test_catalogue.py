"""What `list` says of each tool, read from the terminal and from JSON."""

import json
import re

import pytest
from catalogues import UNSEEN, hostile_list, page, taking, tool
from helpers import ROOT, SAMPLES

STRING = {"type": "string"}
FORMATS = ["text", "json", "html", "markdown"]


def shown(project, *arguments):
    """The output, with its white space evened out."""
    done = project.run("list", *arguments)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def rules_by_section(project, *names):
    """The rules that stand with the named tools, and those that stand apart."""
    text = shown(project, *(f"--tool={name}" for name in names))
    own, _, others = text.partition("Other findings")
    return [re.findall(r"(?:error|warning|info)\[([\w-]+)\]", part) for part in (own, others)]


def test_the_table_has_descriptions_and_totals_for_each_page(project):
    project.write(
        {
            "a.html": page("site.js", "a.js"),
            "b.html": page("site.js"),
            "c.html": page("site.js"),
            "site.js": tool("find_books", "Find books\nby title. " + "More words. " * 20),
            "a.js": tool("hold_book"),
            "app/package.json": "{}",
            "app/main.js": tool("renew_loan"),
        }
    )
    tokens = {it["name"]: it["size"]["tokens"] for it in project.json("list")["tools"]}
    text = project.run("list").stdout
    assert re.findall(r"^(?:Page|Package) .*", text, re.M) == [
        "Page a.html",
        "Page b.html and 1 other page with the same tools",
        "Package app (pages not known)",
    ]
    assert [int(n) for n in re.findall(r"^(?:\d tools?|Total) +\d+ +(\d+)$", text, re.M)] == [
        tokens["find_books"] + tokens["hold_book"],
        tokens["find_books"],
        tokens["renew_loan"],
        sum(tokens.values()),
    ]
    assert re.search(r"site.js:1\n  Find books by title. More words.{30,50}\.\.\.\n", text)


def test_a_tool_that_two_apps_share_is_in_the_totals_of_both(project):
    use = 'import { it } from "../kit/it.js"; await document.modelContext.registerTool(it);'
    project.write({f"{name}/package.json": "{}" for name in ("kit", "shop", "desk")})
    project.write({"kit/it.js": 'export const it = { name: "hold_book", execute() {} };'})
    project.write({"shop/a.js": use, "desk/a.js": use, "shop/index.html": page("a.js")})
    [listed] = project.json("list")["tools"]
    assert (listed["pages"], listed["packages"]) == (["shop/index.html"], ["desk", "shop"])
    assert re.search("Page shop/index.html hold_book .* Package desk .* hold_book", shown(project))


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (
            taking(
                {"n": {"type": "integer", "maximum": 9, "minimum": 1, "default": 2}}, required=["n"]
            ),
            "n integer, required default: 2; at least: 1; at most: 9",
        ),
        (
            taking({"day": {"type": ["string", "null"], "format": "date", "description": "When."}}),
            "day string | null, optional When. format: date",
        ),
        (
            taking({"to": {"type": "array", "items": taking({"town": STRING}, required=["town"])}}),
            "to array of object, optional to[] object to[].town string, required",
        ),
        (
            taking({"tags": {"type": "array", "items": STRING, "uniqueItems": True}}),
            "tags array of string, optional uniqueItems: true",
        ),
        (
            taking({"at": {"type": "array", "prefixItems": [STRING, False]}}),
            "at array, optional at[0] string at[1] never",
        ),
        (
            taking({"id": {"anyOf": [STRING | {"maxLength": 3}, {"type": "null"}]}}),
            "id string | null, optional id (option 1) string max length: 3 id (option 2) null",
        ),
        (
            taking({"by": {"oneOf": [{"const": "r", "title": "Rail"}], "enum": ["r"], **STRING}}),
            'by string, optional one of: "r" (Rail)',
        ),
        (
            taking({"map": {"type": "object", "additionalProperties": STRING}}),
            "map object, optional map.* string",
        ),
        (
            taking({"top": {"$ref": "#/$defs/n"}})
            | {"$defs": {"n": taking({"next": {"$ref": "#/$defs/n"}})}},
            "top object, optional top.next object, optional shaped like: top",
        ),
        (taking({"a": {"$ref": "other.json"}}), 'a type unknown, optional $ref: "other.json"'),
        (taking({"a": "string"}), 'a invalid, optional written as: "string"'),
        (taking({}, required=["a"]), 'Whole schema: required: ["a"]'),
        (taking({}), "None."),
        ("await fetch(url)", "Unknown."),
        (
            '{ properties: { a: await fetch(url), b: { type: "string", enum: await fetch(url) } }}',
            "a type unknown, optional description unknown keywords: unknown "
            "b string, optional one of: unknown",
        ),
        (
            '{ properties: { a: { type: "string", enum: ["x", document.title] } } }',
            'a string, optional one of: "x" (may have more or fewer)',
        ),
        (
            '{ properties: { a: { type: "string", default: "x", ...window.more } } }',
            'a string (possible), optional description unknown default: "x" (possible); '
            "other keywords: unknown",
        ),
        (
            '{ properties: { a: { type: "string" } }, required: await fetch(url) }',
            "a string, required: unknown",
        ),
        (
            '{ properties: { a: { type: "string" }, ...window.more, b: { type: "string" } } }',
            "a (possible) string, optional description unknown b string, optional "
            "There may be more than these.",
        ),
    ],
)
def test_parameters(project, schema, expected):
    project.write({"a.js": tool("hold_book", inputSchema=schema)})
    text = shown(project, "--tool", "hold_book")
    assert re.search(r"Parameters (.*?) (Could not|Findings|Found)", text)[1] == expected


def test_references_that_multiply_stay_small(project):
    level = {
        str(n): taking({key: {"$ref": f"#/$defs/{n + 1}"} for key in "abcdef"}) for n in range(30)
    }
    union = {"anyOf": [{"$ref": "#/properties/union"}] * 6}
    schema = taking({"union": union, "top": {"$ref": "#/$defs/0"}}) | {"$defs": level}
    project.write({"a.js": tool("hold_book", inputSchema=schema)})
    text = shown(project, "--tool", "hold_book")
    assert "top.a.a.a object" in text
    assert len(text) < 200_000


def test_unknown_and_possible_parts_of_a_tool_are_said_to_be_so(project):
    hints = "{ readOnlyHint: true, ...window.more, consequentialHint: window.risky }"
    code = tool("hold_book", annotations=hints).replace('"Keep a book at the desk."', "await get()")
    project.write({"a.js": code})
    text = shown(project, "--tool", "hold_book")
    assert "The description is unknown." in text
    assert "readOnlyHint: true (possible), consequentialHint: unknown" in text
    assert "for what is known" in text
    assert re.search("Could not be read .*the description", text)
    assert "hold_book ~ readOnly (possible)" in shown(project)
    assert project.json("list")["tools"][0]["possible"] == ["/annotations/readOnlyHint"]


def test_a_lost_schema_is_not_called_empty(project):
    text = shown(project.copy_sample("allotment"), "--tool", "find_nearest_tap")
    assert "Parameters The schema never reaches agents. Never reaches agents the input" in text


@pytest.mark.parametrize("format_name", FORMATS)
def test_tools_are_chosen_by_name_in_every_format(project, format_name):
    project.copy_sample("hotel")
    text = shown(project, "--tool", "find_rooms", "--tool", "pay_deposit", "--format", format_name)
    for description in ("TODO", "Find the rooms that are free", "Pay the deposit"):
        assert description in text
    assert "cancel booking" not in text


def test_a_choice_of_tools_has_its_own_summary_and_is_saved_without_findings(project):
    project.copy_sample("hotel")
    chosen = project.json("list", "--tool", "pay_deposit")
    assert chosen["summary"]["tokens"] == chosen["tools"][0]["size"]["tokens"]
    assert (chosen["summary"]["tools"], chosen["summary"]["left_out"]) == (1, 3)
    text = shown(project, "--tool", "pay_deposit", "--format", "json", "-o", "one.json")
    assert "Showing 1 of 4 tools. 1 warning." in text
    assert json.loads(project.read("one.json")) == chosen


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("findRoom", "Did you mean `find_rooms`?"),
        ("deposit", "Did you mean `pay_deposit`?"),
        ("get_rooms", "Did you mean `find_rooms`?"),
        ("zzz", "`webmcp-lint list` shows the names."),
    ],
)
def test_an_unknown_name_is_an_error(project, name, advice):
    done = project.copy_sample("hotel").run("list", "--tool", "find_rooms", "--tool", name)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"error: no tool is named `{name}`. {advice}\n"


@pytest.mark.parametrize("sample", ["allotment", "hotel", "notes"])
def test_every_finding_of_check_is_in_the_catalogue(project, sample):
    text = shown(project, str(SAMPLES / sample), "--format", "markdown")
    found = set(re.findall(r"\*\*(\w+)\*\* `([\w-]+)` at `(.+?):(\d+)`", text))
    checked = project.json("check", str(SAMPLES / sample))["findings"]
    assert (
        found == {(f["severity"], f["rule"], f["file"], str(f["line"])) for f in checked} != {*()}
    )


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("search_advice", "invalid-tool-attribute"),
        ("find_sowing_month", "invalid-form-response"),
        ("estimate_harvest", "missing-form-response"),
        ("count_packets", "stale-state"),
        ("water_bed", "duplicate-name"),
        ("clear_note", "unstable-registration"),
        ("list_shed_stock", "missing-teardown"),
    ],
)
def test_a_finding_about_the_code_of_a_tool_stands_with_it(project, name, rule):
    own, others = rules_by_section(project.copy_sample("allotment"), name)
    assert rule in own
    assert others == ["unknown-entry-point"]


def test_a_shared_fault_stands_with_each_tool_in_its_own_words_and_counts_once(project):
    names = ["hold_book", "renew_loan"]
    code = "".join(tool(name, f"Call {name} on a loan.", annotations="hints") for name in names)
    project.write(
        {"a.js": "const hints = { readOnlyHint: true, consequentialHint: true };\n" + code}
    )
    text = shown(project, "--tool", "hold_book", "--tool", "renew_loan")
    shared = r"conflicting-annotations\] a.js:1 \(shared with 1 other tool\) `(\w+)`"
    assert re.findall(shared, text) == names
    assert re.search(r"whole\. 1 error\b", text)


def test_namesakes_and_nameless_tools_keep_their_own_findings(project):
    nameless = tool("NAME", "TODO").replace('"NAME"', "document.title")
    project.write({"a/package.json": "{}", "a/a.js": tool("hold_book") + nameless})
    project.write({"b/package.json": "{}", "b/b.js": tool("hold_book", "TODO")})
    sections = shown(project, "--format", "markdown").split("### ")[1:]
    assert [(it.split("`")[1], "vague-description" in it) for it in sections] == [
        ("hold_book", False),
        ("(unknown name)", True),
        ("hold_book", True),
    ]


def test_other_findings_are_those_of_the_chosen_tools_packages(project):
    old = tool("renew_loan").replace("document", "navigator")
    project.write({"a/package.json": "{}", "a/a.js": tool("hold_book")})
    project.write({"b/package.json": "{}", "b/b.js": old})
    assert rules_by_section(project, "renew_loan")[1] == ["legacy-entry-point"]
    assert rules_by_section(project, "hold_book")[1] == []


@pytest.mark.parametrize("config", ["", "rules:\n  unresolved-definition: off\n"])
@pytest.mark.parametrize("format_name", ["text", "html", "markdown"])
def test_a_place_that_cannot_be_followed_is_shown_once(project, config, format_name):
    code = tool("hold_book") + "await document.modelContext?.registerTool(await fetch(url));"
    project.write({"a.js": code, ".webmcp-lint.yaml": config})
    text = shown(project, "--tool", "hold_book", "--format", format_name)
    assert text.partition("Could not be followed")[2].count("cannot be checked") == 1
    assert text.count("cannot be checked") == 1


def test_findings_obey_the_config_and_comments(project):
    project.write({"a.js": tool("hold_book", "TODO")})
    assert "warning[vague-description]" in shown(project, "--tool", "hold_book")
    project.write({"own.yaml": "rules:\n  vague-description: error\n"})
    assert "error[vague-description]" in shown(project, "--tool=hold_book", "--config=own.yaml")
    project.write(
        {"a.js": "// webmcp-lint-disable-next-line vague-description\n" + project.read("a.js")}
    )
    assert "No findings." in shown(project, "--tool", "hold_book")


@pytest.mark.parametrize("format_name", ["text", "json"])
def test_the_plain_list_runs_no_rule_and_loads_no_templates(project, format_name):
    project.copy_sample("hotel")
    done = project.run("list", "--format", format_name, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "engine.tool_lists" in done.stderr
    assert not re.search("jinja2|attribution|catalogue.entries|saved_lists", done.stderr)


@pytest.mark.parametrize("format_name", ["text", "json"])
def test_a_saved_list_is_shown_as_it_was(project, format_name):
    project.copy_sample("allotment").run("list", "--format", "json", "-o", "saved.json")
    saved, live = (project.run("list", it, "--format", format_name) for it in ("saved.json", "."))
    assert saved.stdout == live.stdout != ""


@pytest.mark.parametrize("format_name", ["text", "html", "markdown"])
def test_a_saved_list_is_not_said_to_be_clean(project, format_name):
    old = {"name": "hold_book", "file": "a.js", "line": 3, "complete": False}
    project.write({"old.json": json.dumps({"version": 1, "tools": [old]})})
    text = shown(project, "old.json", "--tool", "hold_book", "--format", format_name)
    for words in ("a.js:3", "a saved list holds no findings", "the saved list does not say why"):
        assert words in text
    assert "No findings" not in text


def test_a_saved_list_may_give_addresses_and_stand_beside_source(project):
    address = "https://shop.example/cart?a=1"
    listed = {"name": "pay", "file": "app.js", "line": 1, "pages": [address]}
    project.write({"live.json": json.dumps({"version": 1, "tools": [listed]})})
    text = shown(project.write({"a.js": tool("hold_book")}), "live.json", ".", "--format=markdown")
    assert f"## Page `{address}` 1 tool" in text
    assert "Found 2 tools in 2 files" in text
    assert "1 from saved lists not checked" in text


@pytest.mark.parametrize(
    ("version", "more", "error"),
    [(2, {}, "has version 2"), (1, {"description": 3}, "was not saved from")],
)
def test_a_bad_saved_list_is_refused(project, version, more, error):
    listed = {"name": "pay", "file": "a.js", "line": 1} | more
    project.write({"bad.json": json.dumps({"version": version, "tools": [listed]})})
    done = project.run("list", "bad.json")
    assert (done.returncode, error in done.stderr) == (2, True)


def test_an_exported_list_is_still_linted(project):
    exported = {"version": 1, "tools": [{"name": "hold_book", "description": "TODO"}]}
    project.write({"tools.json": json.dumps(exported)})
    assert "warning[vague-description]" in shown(project, "tools.json", "--tool", "hold_book")


@pytest.mark.parametrize("format_name", ["html", "markdown"])
def test_the_output_is_the_same_each_time_and_names_no_folder_above(project, format_name):
    project.copy_sample("allotment")
    first, second = (
        project.run("list", "--format", format_name, env={"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first.stdout == second.stdout
    assert str(project.path.parent) not in first.stdout
    assert first.stderr == "Found 11 tools in 14 files, 2 with unknown parts.\n"


@pytest.mark.parametrize("format_name", ["text", "html", "markdown"])
def test_no_control_or_runner_command_is_printed(project, format_name):
    names = [f"before{mark}after" for mark in UNSEEN if mark != "\ud800"]
    commands = "x" * 78 + " ::error::a\n::error::b ##[error]c"
    project.write({"tools.json": hostile_list(), "a.js": tool("run", commands)})
    for chosen in ([], [f"--tool={name}" for name in (*names, "run")]):
        text = project.run("list", ".", "tools.json", *chosen, "--format", format_name).stdout
        assert "before\\u202eafter" in text
        assert not re.search(rf"(?m)[{''.join(UNSEEN)}]|^\s*::error|##\[", text)


def test_the_manual_shows_real_output(project):
    manual = (ROOT / "docs/catalogue.md").read_text(encoding="utf-8")
    example = re.search(r"```console\n\$ webmcp-lint (.*)\n((?s:.*?))```", manual)
    assert project.run(*example[1].split(), cwd=ROOT).stdout == example[2]
