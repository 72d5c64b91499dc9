"""Each case in discovery.toml is a small project, with the tools that it must list."""

import re
import tomllib

import pytest
from helpers import ROOT, definition, register

import webmcp_lint

CASES = tomllib.loads((ROOT / "tests/discovery.toml").read_text(encoding="utf-8"))


def expanded(text):
    """`TOOL(a)` stands for a sound definition of that name."""
    return re.sub(r"TOOL\((\w+)\)", lambda found: definition(found[1]), text)


@pytest.mark.parametrize("name", CASES)
def test_case(project, name):
    case = dict(CASES[name])
    tools, expect = case.pop("tools"), case.pop("expect", [])
    partial = case.pop("partial", False)
    project.write({"package.json": "{}"} | {path: expanded(text) for path, text in case.items()})
    result = webmcp_lint.lint(ignore=["generic-name", "missing-read-only-hint"])
    assert sorted(tool.name or "?" for tool in result.tools) == sorted(tools.split())
    assert sorted(finding.rule for finding in result.findings) == sorted(expect)
    assert any(not tool.complete for tool in result.tools) == partial


def test_a_finding_points_at_the_file_that_holds_the_text(project):
    project.write(
        {
            "names.js": 'export const NAME =\n  "not a name";',
            "app.js": 'import { NAME } from "./names.js";\n' + register("X").replace('"X"', "NAME"),
        }
    )
    result = webmcp_lint.lint()
    assert [(f.rule, f.file, f.line) for f in result.findings] == [("invalid-name", "names.js", 2)]
    assert [(tool.file, tool.line) for tool in result.tools] == [("app.js", 2)]


def test_a_name_from_a_caller_or_a_row_is_placed_there(project):
    source = """const offer = (name) => document.modelContext.registerTool({ name, ...rest });
    offer("one");
    for (const [name] of [
      ["two"],
    ]) offer(name);"""
    project.write({"app.js": source})
    assert [(t.name, t.line) for t in webmcp_lint.list_tools()] == [("one", 2), ("two", 4)]


def test_a_wrapper_in_another_package_is_seen_from_one_named_file(project):
    project.write(
        {
            "package.json": "{}",
            "kit/package.json": '{"name": "kit", "main": "dist/index.js"}',
            "kit/src/index.ts": (
                "export const offer = (t) => document.modelContext.registerTool(t);"
            ),
            "app/package.json": "{}",
            "app/main.ts": 'import { offer } from "kit"; // tools\n'
            + f"offer({definition('a b')});",
        }
    )
    assert project.rules("app/main.ts") == ["invalid-name"]


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "a b", "description": "Look it up.", "inputSchema": null, "title": ""}]',
        '{"result": {"tools": [{"name": "a b", "description": "Look it up."}]}}',
    ],
)
def test_an_exported_list_is_linted_only_when_named(project, text):
    project.write({"tools.json": text})
    assert project.rules("tools.json") == ["invalid-name"]
    assert project.rules() == []


def test_an_exported_schema_may_be_json_text(project):
    schema = r'"{\"type\": \"object\", \"properties\": {}, \"required\": [\"q\"]}"'
    project.write(
        {"t.json": f'[{{"name": "ab", "description": "Look it up.", "inputSchema": {schema}}}]'}
    )
    assert project.rules("t.json") == ["unknown-required"]


def test_walks_skip_what_is_not_the_projects_own_code(project):
    skipped = ["node_modules/p/a.js", "dist/a.js", "a.test.js", "__mocks__/a.js", "old/a.js"]
    minified = register("built") + "function f(a){return a};" * 400
    project.write(dict.fromkeys(skipped, register("skipped")))
    project.write(
        {".gitignore": "old/", "docs/index-1a2b.js": minified, "app/build/page.js": register()}
    )
    assert project.names() == ["hold_book"]
    assert [tool.name for tool in webmcp_lint.list_tools("a.test.js")] == ["skipped"]


def test_a_polyfill_may_install_itself_through_a_loop(project):
    polyfill = """for (const host of [navigator, document])
      Object.defineProperty(host, "modelContext", { value: { registerTool() {} } });"""
    project.write({"shim.js": polyfill, "a.js": register().replace("document", "navigator")})
    found = [(f.rule, f.severity) for f in webmcp_lint.lint().findings]
    assert found == [("legacy-entry-point", "warning")]
