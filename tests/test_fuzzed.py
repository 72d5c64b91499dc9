"""A few of the fuzzer's inputs, and what it has found. See scripts/fuzz.py."""

import json
from random import Random

import fuzzing
import pytest
from helpers import definition, register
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


@pytest.mark.parametrize(
    "code",
    [
        '<script>(()=>{tools"onMounted(()=>{\n  {.}).modelContext.provideContext({tools:{})})',
        "<script>" * 14
        + '<signal,) {\n    await navigator.modelContext?.provideContext({ tools: [.[ "ant")]] })',
    ],
    ids=["in a hook", "at the top"],
)
def test_a_call_in_a_script_that_has_no_statements_is_not_migrated(project, code):
    done = project.write({"Tray.vue": code}).run("--fix", "--unsafe-fixes")
    assert project.read("Tray.vue") == code
    assert "No statement holds the call at Tray.vue:2" in done.stdout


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


def test_tags_that_jsx_never_closes_are_not_each_others_children(project):
    fields = "".join(f'<input name="{name}">' for name in "abcd")
    project.write({"a.jsx": f'<form toolname="a" tooldescription="b">{fields}</form>'})
    assert "lost-form-field" not in project.rules()
    assert project.names() == ["a"]


def test_a_name_may_end_in_a_dot(project):
    project.write({"a.js": register("hold_book.")})
    assert project.run("--preset", "strict").returncode in (0, 1)


@pytest.mark.parametrize("key", ["other", "inputSchema", "pages"])
def test_an_export_that_is_nested_too_deeply_keeps_its_tool(project, key):
    tool = f'{{"name": "a", "description": "b", "{key}": {"[" * 1200}{"]" * 1200}}}'
    project.write({"tools.json": f'{{"probed": [], "tools": [{tool}]}}'})
    assert [tool["name"] for tool in project.json("list", "tools.json")["tools"]] == ["a"]


def test_an_entry_of_a_baseline_may_have_any_count(project):
    entry = {"file": "a.js", "rule": "invalid-name", "tool": "", "at": "", "count": 10**30}
    project.write({"a.js": register(), "b.json": json.dumps({"version": 1, "findings": [entry]})})
    assert "stale findings" in project.run("--baseline", "b.json").stderr


def test_a_fix_passes_over_a_key_that_is_a_fraction(project):
    code = register(more="0.5: 1,")
    project.write({"a.js": code.replace("execute", "handler")}).run("--fix", "--unsafe-fixes")
    assert project.read("a.js") == code


def test_an_alias_that_doubles_is_left_out(project):
    doubling = "".join(f"const a{n + 1} = join({f'a{n}, ' * 8});" for n in range(11))
    aliases = '{ "@": a11, "#": "./src" }'
    project.write(
        {
            "vite.config.js": f"const a0 = 'x'; {doubling} export default {{ alias: {aliases} }};",
            "src/tool.js": f"export default {definition()};",
            "a.js": "import tool from '#/tool'; document.modelContext.registerTool(tool);",
        }
    )
    assert project.names() == ["hold_book"]


def test_a_saved_list_need_not_say_why_a_schema_is_lost(project):
    for name, lost in (("old.json", []), ("new.json", ["/inputSchema"])):
        tool = {"name": "a", "file": "a.js", "line": 1, "lost": lost}
        project.write({name: json.dumps({"version": 1, "tools": [tool]})})
    assert "no longer reaches agents" in project.run("diff", "old.json", "new.json").stdout


def test_an_entry_of_a_baseline_may_have_a_path_of_any_depth(project):
    entry = {"file": "a/" * 3000, "rule": "invalid-name", "tool": "", "at": "", "count": 1}
    project.write({"a.js": register(), "b.json": json.dumps({"version": 1, "findings": [entry]})})
    assert "1 stale finding" in project.run("--baseline", "b.json").stderr
