"""Blade views are read as Laravel itself renders them."""

import json
import subprocess
import tomllib

import pytest
from helpers import ROOT, write

import webmcp_lint
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.session import Session
from webmcp_lint.source.memo import TrackingMemo
from webmcp_lint.source.store import Store

FOLDER = ROOT / "tests/blade"
SAMPLES = tomllib.loads((FOLDER / "views.toml").read_text(encoding="utf-8"))
PAGE = "resources/views/page.blade.php"


@pytest.fixture
def rendered(project, need, tmp_path):
    """The tools of the page that Laravel renders."""

    def tools(data):
        (tmp_path / "cache").mkdir(exist_ok=True)
        arguments = [FOLDER / "render.php", project.path, tmp_path / "cache", json.dumps(data)]
        done = subprocess.run([need("php"), *arguments], capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        write(tmp_path, {"site/page.html": done.stdout})
        return by_name(webmcp_lint.list_tools(tmp_path / "site"))

    return tools


def by_name(tools):
    return {tool.name: tool for tool in tools}


def told(tool):
    return tool.title, tool.description, tool.input_schema


def assert_borne_out(read, gaps, real):
    """What is said of a tool that is read in part holds for this rendering of it."""
    schema, truth = read.input_schema, real.input_schema
    if "/inputSchema/properties" not in gaps:
        assert truth["properties"].keys() <= schema["properties"].keys()
    assert set(schema["required"]) <= set(truth["required"])
    for name, keywords in schema["properties"].items():
        if not any(gap.startswith(f"/inputSchema/properties/{name}/") for gap in gaps):
            assert keywords == truth["properties"][name]
        for key in keywords.keys() & {"type", "description"}:
            assert keywords[key] == truth["properties"][name][key]


@pytest.mark.parametrize("view", SAMPLES["view"], ids=lambda view: view["id"])
def test_a_view_has_the_tools_that_laravel_renders(project, rendered, view):
    project.write(SAMPLES["shared"] | view.get("files", {}) | {PAGE: view["page"]})
    result = webmcp_lint.lint()
    read = by_name(result.tools)
    gaps = {tool["name"]: tool["unknown"] for tool in project.json("list")["tools"]}
    assert [finding.message for finding in result.findings if finding.severity == "error"] == []
    assert set(map(bool, gaps.values())) == {view.get("partial", False)}, gaps
    for data in view.get("data", [{}]):
        real = rendered(data)
        assert sorted(tool.name for tool in result.tools) == sorted(real)
        for name, tool in read.items():
            if tool.complete:
                assert told(tool) == told(real[name])
            else:
                assert_borne_out(tool, gaps[name], real[name])


def test_expressions_have_the_values_that_php_gives(project, rendered):
    lines = (FOLDER / "expressions.txt").read_text(encoding="utf-8").splitlines()
    fields = [
        f'<input name="line{number}" toolparamdescription="={{{{ {line} }}}}">'
        for number, line in enumerate(lines, 1)
    ]
    variables = (
        "$word = 'book'; $none = null; $list = ['x', 'y']; $row = ['a' => 1, 'none' => null];"
    )
    project.write(
        {
            PAGE: '<form toolname="a" tooldescription="b"><x-fields /></form>',
            "resources/views/components/fields.blade.php": "\n".join(
                [f"@php {variables} @endphp", *fields]
            ),
        }
    )
    [tool] = webmcp_lint.list_tools()
    assert tool.input_schema == rendered({})["a"].input_schema
    assert len(tool.input_schema["properties"]) == len(lines)


def form(inside="", description="Find books by their title."):
    return f'<form toolname="find_books" tooldescription="{description}">{inside}</form>\n'


def reasons(project):
    [tool] = project.json("list")["tools"]
    return [gap["reason"] for gap in tool["unknown_reasons"]]


@pytest.mark.parametrize(
    ("name", "text", "key", "place"),
    [
        ("en/tools.php", "<?php return [\n  'find' => 'TODO',\n];", "tools.find", (2, 13)),
        ("en.json", '{\n  "Find": "TODO"\n}', "Find", (2, 11)),
    ],
)
def test_a_finding_points_at_the_translated_text(project, name, text, key, place):
    project.write({f"lang/{name}": text, PAGE: form(description=f"{{{{ __('{key}') }}}}")})
    [finding] = project.json("check")["findings"]
    assert (finding["file"], finding["line"], finding["column"]) == (f"lang/{name}", *place)
    assert project.rules(PAGE) == ["vague-description"]


@pytest.mark.parametrize("where", ["at the text", "at the call"])
def test_a_comment_ignores_a_translated_text(project, where):
    ignore = "webmcp-lint-disable-next-line vague-description"
    in_file, in_view = (
        (f"// {ignore}", "") if where == "at the text" else ("", f"{{{{-- {ignore} --}}}}")
    )
    project.write(
        {
            "lang/en/tools.php": f"<?php return [\n{in_file}\n'find' => 'TODO'];",
            PAGE: f"{in_view}\n" + form(description="@lang('tools.find')"),
        }
    )
    assert project.rules() == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "the translation files for `en` were not found"),
        (
            {"lang/de/tools.php": "<?php return [];"},
            "the translation files for `en` were not found",
        ),
        (
            {"lang/en.json": "{}", "app/A.php": "<?php $this->loadJsonTranslationsFrom(where());"},
            "its text may be loaded at run time",
        ),
        (
            {"lang/en.json": "{}", "bootstrap/app.php": "<?php $app->useLangPath($path);"},
            "its text may be loaded at run time",
        ),
        ({"lang/en.json": "{"}, "en.json cannot be read as JSON"),
        (
            {"lang/en/tools.php": "<?php return load();"},
            "its text in en/tools.php is computed at run time",
        ),
        (
            {"config/app.php": "<?php return ['locale' => env('LOCALE')];"},
            "`locale` in config/app.php cannot be read",
        ),
    ],
)
def test_a_text_that_cannot_be_read_is_unknown(project, files, reason):
    project.write(files | {PAGE: form(description="{{ __('tools.find') }}")})
    assert reasons(project) == [reason]
    assert project.rules() == []


def test_a_lost_field_is_shown_at_the_tag_that_asks_for_it(project):
    project.write(
        {
            "resources/views/components/box.blade.php": "<input {{ $attributes }}>",
            "resources/views/components/two.blade.php": "<x-box />\n<input>",
            PAGE: form("\n<x-box />\n<x-box />\n<x-two />"),
        }
    )
    found = webmcp_lint.lint(select="lost-form-field").findings
    assert [(finding.file.rpartition("/")[2], finding.line) for finding in found] == [
        ("two.blade.php", 1),
        ("two.blade.php", 2),
        ("page.blade.php", 2),
        ("page.blade.php", 3),
    ]


@pytest.mark.parametrize(
    "inside",
    [
        "{{ $this->form }}",
        "{{ Form::text('a') }}",
        "{{ html()->text('a') }}",
        "@honeypot",
        "@livewire('picker')",
        "@yield('fields')",
        "@include('missing')",
        "<x-outside::picker />",
        "<x-endless />",
        "<x-shared />",
        "<x-unseen />",
        "<x-inherits />",
        "<input {{ $more }}>",
        "<?php echo render_fields(); ?>",
        "@php $a = []; array_push($a, 1); @endphp @foreach($a as $n) {!! $n !!} @endforeach",
        "@php $n = 'a'; extract($more); @endphp <input name='{{ $n }}'>",
        "<?php $n = 1 ?> @while($more) <input name='{{ $n }}'> @php($n++) @endwhile",
    ],
)
def test_what_may_print_fields_leaves_their_list_open(project, inside):
    project.write(
        {
            "resources/views/components/endless.blade.php": "<x-endless /><x-endless />",
            "resources/views/components/shared.blade.php": "<input name='{{ $token ?? 'a' }}'>",
            "resources/views/components/unseen.blade.php": "<input name='{{ $given }}'>",
            "app/Providers/Views.php": "<?php View::share('token', token());",
            "resources/views/components/inherits.blade.php": "",
            "app/View/Components/Inherits.php": "<?php class Inherits extends Field {}",
            PAGE: form(f"\n{inside}\n"),
        }
    )
    assert reasons(project) == ["the form has fields that are rendered at run time"]


@pytest.mark.parametrize(
    "inside",
    [
        "@if(1) " * 3000,
        "{{ " + "(" * 3000 + "1" + ")" * 3000 + " }}",
        "@php " + "if (1) { " * 3000 + "}" * 3000 + " @endphp",
        "@php $a = 'aa'; " + "$a .= $a; " * 100 + "@endphp {{ $a }}",
        "@php $a = [1]; " + "$a = array_merge($a, $a); " * 100 + "@endphp",
        "@php $a = 'aa'; " + "$a = implode('', [$a, $a]); " * 100 + "@endphp",
        "@foreach(range(1, 200) as $a) " * 6 + "<br>",
        "@for($i = 0; true; $i++) @endfor",
        "@include('page') @include('page') @include('page')",
        '{{ {!! @if( <x-a b=" @php <?php ' * 500,
        "@else @endif </x-a> @case(1) <x-slot:a> @props @foreach @include() @lang() @slot",
        "{{ [1e999 => 1, [] => 2] }} {{ __(\"a\\0.b\") }} {{ __('../a.b') }} {{ __() }}",
    ],
    ids=lambda inside: inside[:24],
)
def test_odd_views_keep_their_tool(project, inside):
    project.write({PAGE: form() + inside})
    assert [tool["name"] for tool in project.json("list")["tools"]] == ["find_books"]


def test_an_editor_sees_a_change_to_a_file_that_a_view_reads(project):
    project.write(
        {
            "lang/en/tools.php": "<?php return ['find' => 'TODO'];",
            "resources/views/components/box.blade.php": "<input>",
            PAGE: form("<x-box />", "{{ __('tools.find') }}"),
        }
    )
    session = Session([str(project.path)], Flags(), Store(TrackingMemo()))

    def after(name, text):
        session.store.set_buffer(str(project.path / name), text)
        return sorted(finding.rule for finding in session.check().findings)

    assert len(session.check().findings) == 2
    assert after("resources/views/components/box.blade.php", b"") == ["vague-description"]
    assert after("lang/en/tools.php", b"<?php return ['find' => 'Find books by title.'];") == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(project, line_end):
    texts = "\ufeff<?php return [\n'find' => <<<'T'\n  Find books\n  by title.\n  T,\n];"
    page = "\ufeff" + form("\n@if(true)\n<input name=a>\n@endif\n", "{{ __('tools.find') }}")
    files = {"lang/en/tools.php": texts, PAGE: page}
    project.write({name: text.replace("\n", line_end) for name, text in files.items()})
    [tool] = webmcp_lint.list_tools()
    assert tool.description == "Find books\nby title."
    assert list(tool.input_schema["properties"]) == ["a"]
