"""A few of the fuzzer's inputs, and what it has found. See scripts/fuzz.py."""

import json
from random import Random

import fuzzing
import pytest
from helpers import register
from probing import names, page
from test_blade import PAGE, form

import webmcp_lint
from webmcp_lint.probe.source_maps import original_place

TEXTS = "lang/en/a.php"


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_damaged_input(target):
    for seed in range(60):
        fuzzing.check(target, fuzzing.TARGETS[target].make(Random(seed)))


@pytest.mark.parametrize(
    "view",
    [
        pytest.param(
            "@php " + "$a = $a ?? $a; " * 60 + "@endphp" + form('<input id="{{ $a }}" name=a>'),
            id="a default that doubles",
        ),
        pytest.param(
            "@php $a = 'ab';" + "$a = __('x :a :a :a', ['a' => $a]); " * 40 + "@endphp" + form(),
            id="a replacement that doubles",
        ),
        pytest.param(
            "@php if ($a) {}" + " elseif ($b) {}" * 6000 + "@endphp" + form(), id="many clauses"
        ),
    ],
)
def test_php_that_grows_leaves_the_form_a_tool(project, view):
    assert project.write({PAGE: view}).names() == ["find_books"]


@pytest.mark.parametrize(
    "code", ["$a = [$a, $a]; " * 60, "$a = [$a]; " * 9000, "$a = trim(' ');"], ids=len
)
def test_an_odd_translation_leaves_the_form_a_tool(project, code):
    view = form("<input name=a toolparamdescription=\"{{ __('a.b', ['n' => 1]) }}\">")
    project.write({PAGE: view, TEXTS: f"<?php $a = ['x']; {code} return ['b' => $a];"})
    assert project.names() == ["find_books"]


@pytest.mark.parametrize("markup", ["<b title=it's></b>", "<!-- never closed"])
def test_markup_in_a_views_label_is_no_text(project, markup):
    project.write({PAGE: form(f"<input id=a name=a><label for=a>Title{markup}</label>")})
    [tool] = webmcp_lint.list_tools()
    assert tool.input_schema["properties"]["a"]["description"] == "Title"


@pytest.mark.parametrize("given", ["{ name: 'ab' }", "[{ name: 'other' }]"])
def test_a_removal_that_stays_for_a_polyfill_and_names_no_tool_is_not_migrated(project, given):
    calls = (f"registerTool({given})", "unregisterTool('other')")
    code = "import '@mcp-b/global';\n" + "".join(f"navigator.modelContext.{c};\n" for c in calls)
    project.write({"package.json": '{"dependencies": {"@mcp-b/global": "4.0.0"}}', "a.js": code})
    done = project.run("--fix", "--unsafe-fixes")
    assert project.read("a.js") == code
    assert "`unregisterTool` at a.js:3 names no tool that this code registers" in done.stdout


def test_the_handle_of_a_registration_with_no_tool_is_not_migrated(project):
    code = "const handle = navigator.modelContext.registerTool();\nhandle.unregister();"
    done = project.write({"a.js": code}).run("--fix", "--unsafe-fixes")
    assert project.read("a.js") == code
    assert "A signal cannot be added to the call at a.js:1" in done.stdout


def test_a_half_typed_call_that_reaches_past_its_statement_is_not_migrated(project):
    call = 'await navigator.modelContext?.provideContext({ tools: [.[ "ant")]] })'
    code = "<script>" * 14 + f"<signal,) {{\n    {call}"
    done = project.write({"A.vue": code}).run("--fix", "--unsafe-fixes")
    assert project.read("A.vue") == code
    assert "Correct the file's syntax first" in done.stdout


def test_a_page_may_nest_a_schema_thousands_of_levels_deep(project, site):
    nesting = "let deep = {}; for (let n = 0; n < 3000; n++) deep = { items: deep };"
    project.write({"index.html": page(nesting + register(more="inputSchema: deep,"))})
    report = site.json("/", "--select", "unresolved-definition")
    assert names(report) == [["hold_book"]]
    assert "nested over 64 levels deep" in report["findings"][0]["message"]


def test_a_source_map_with_a_number_past_32_bits_gives_no_place():
    def place(column):
        return original_place(json.dumps({"sources": ["a.js"], "mappings": f"AAA{column}"}), 0, 0)

    assert place("+/////D").column == 2**31 - 1
    assert place("+/////H") is None


def test_a_probed_entry_of_a_baseline_may_have_any_count(project):
    files = fuzzing.probe.make(Random(0))
    entry = {"page": "/", "rule": "invalid-name", "tool": "a", "at": "", "count": 10**30}
    known = json.dumps({"version": 1, "findings": [], "probed": [entry]})
    fuzzing.check("probe", files | {"known.json": known})
