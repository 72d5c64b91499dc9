"""What a user sees of schema libraries: messages, places, `list` and `diff`."""

import json

import pytest
from helpers import definition, register

import webmcp_lint

VALIBOT = 'import * as v from "valibot"; import { toJsonSchema } from "@valibot/to-json-schema";'
ARKTYPE = 'import { type } from "arktype";'
TYPEBOX = 'import { Type } from "@sinclair/typebox";'


def with_schema(imports, schema):
    return f"{imports}\n{register(more=f'inputSchema: {schema},')}"


def findings(rule):
    return [finding for finding in webmcp_lint.lint().findings if finding.rule == rule]


@pytest.mark.parametrize(
    ("imports", "schema", "library", "converter"),
    [
        ('import * as z from "zod/mini";', "z.object({})", "zod", "z.toJSONSchema"),
        ('import { z } from "zod/v3";', "z.object({})", "zod", "zodToJsonSchema"),
        (VALIBOT, "v.object({})", "valibot", "@valibot/to-json-schema"),
        (ARKTYPE, "type({})", "arktype", ".toJsonSchema()"),
    ],
)
def test_a_raw_schema_names_its_converter(project, imports, schema, library, converter):
    project.write({"a.js": with_schema(imports, schema)})
    (finding,) = findings("unconverted-schema")
    assert f"This {library}" in finding.message
    assert converter in finding.help
    assert ("toJSONSchema" in finding.help) == (converter == "z.toJSONSchema")


@pytest.mark.parametrize(
    ("imports", "schema"),
    [
        (
            VALIBOT,
            "toJsonSchema(v.object({\ndepth: v.optional(v.pipe(v.number(), v.minValue(1)),\n0) }))",
        ),
        (ARKTYPE, "type({\ndepth: type('number').atLeast(1).default(\n0) }).toJsonSchema()"),
        (TYPEBOX, "Type.Object({\ndepth: Type.Number({ minimum: 1, default:\n0 }) })"),
        (
            'import * as z from "zod/mini";',
            "z.toJSONSchema(z.object({\ndepth: z._default(z.number().check(z.gte(1)),\n0) }))",
        ),
    ],
)
def test_findings_point_into_the_schemas_own_file(project, imports, schema):
    project.write(
        {
            "input.js": f"{imports} export const input = {schema};",
            "a.js": with_schema('import { input } from "./input.js";', "input"),
        }
    )
    found = [*findings("missing-property-description"), *findings("schema-contradiction")]
    assert [(f.file, f.line, f.column) for f in found] == [("input.js", 2, 1), ("input.js", 3, 1)]


def test_a_hook_is_not_taken_to_convert_bare_valibot(project):
    project.write(
        {
            "a.js": f"""{VALIBOT} import {{ useWebMCP }} from "usewebmcp";
            useWebMCP({{ name: "a", description: "Find loans.", execute: go,
              inputSchema: v.object({{ q: v.string() }}) }});"""
        }
    )
    assert "unconverted-schema" not in project.rules()
    (tool,) = project.json("list")["tools"]
    assert tool["unknown"] == ["/inputSchema"]


def test_the_old_converter_cannot_read_zod_3_inside_zod_4(project):
    imports = 'import { z } from "zod/v3"; import convert from "zod-to-json-schema";'
    project.write({"a.js": with_schema(imports, "convert(z.object({ q: z.string() }))")})
    for version, is_read in [("3.24.6", False), ("3.25.0", True)]:
        manifest = f'{{"dependencies": {{"zod": "4.1.0", "zod-to-json-schema": "{version}"}}}}'
        project.write({"package.json": manifest})
        assert [tool.complete for tool in webmcp_lint.list_tools()] == [is_read]


def test_diff_sees_a_change_in_typebox(project):
    before = (
        "Type.Object({ q: Type.String({ maxLength: 80 }), page: Type.Optional(Type.Number()) })"
    )
    after = "Type.Object({ q: Type.String({ maxLength: 40 }), page: Type.Number() })"
    project.write({"a.js": with_schema(TYPEBOX, before)}).commit()
    project.write({"a.js": with_schema(TYPEBOX, after)})
    done = project.run("diff", "HEAD")
    assert done.returncode == 1
    assert "`page` is newly required" in done.stdout
    assert "narrower `maxLength` of 40" in done.stdout


@pytest.mark.parametrize(
    ("imports", "first", "doubled", "converted"),
    [
        (
            'import * as z from "zod";',
            "z.string()",
            "z.object({ a: #, b: # })",
            "z.toJSONSchema(s40)",
        ),
        (VALIBOT, "v.string()", "v.pipe(#, #, #)", "toJsonSchema(s40, { typeMode: 'input' })"),
        (VALIBOT, "v.string()", "v.union([#, #])", "toJsonSchema(s40)"),
        (ARKTYPE, "type('string')", "type({ a: #, b: # })", "s40.toJsonSchema()"),
        (TYPEBOX, "Type.String()", "Type.Object({ a: #, b: # })", "s40"),
    ],
)
def test_a_schema_that_doubles_meets_a_limit(project, imports, first, doubled, converted):
    steps = "".join(f"const s{n + 1} = {doubled.replace('#', f's{n}')};" for n in range(40))
    project.write({"a.js": with_schema(f"{imports} const s0 = {first}; {steps}", converted)})
    assert [(tool.name, tool.complete) for tool in webmcp_lint.list_tools()] == [
        ("hold_book", False)
    ]


ZOD = 'import * as z from "zod";'
QUERY = "z.object({ q: z.string() })"


def test_each_part_that_throws_is_reported_where_it_is_written(project):
    parts = "z.object({\nfrom: z.date(),\npage: z.string().transform(Number) })"
    project.write(
        {
            "input.js": f"{ZOD} export const input = {parts};",
            "a.js": with_schema(
                f'{ZOD} import {{ input }} from "./input.js";', "z.toJSONSchema(input)"
            ),
        }
    )
    date, transform = findings("invalid-schema")
    assert [(f.file, f.line, f.column) for f in (date, transform)] == [
        ("input.js", 2, 7),
        ("input.js", 3, 18),
    ]
    assert "`hold_book` is never registered" in date.message
    assert "z.iso.date()" in date.help
    assert 'io: "input"' in transform.help


@pytest.mark.parametrize(
    "schema", [QUERY, f"z.toJSONSchema({QUERY}.extend({{ day: z.date() }}))"], ids=["raw", "throws"]
)
def test_list_and_diff_show_no_schema_that_the_browser_never_gets(project, schema):
    working = {"a.js": with_schema(ZOD, f"z.toJSONSchema({QUERY})")}
    project.write(working).commit().write({"a.js": with_schema(ZOD, schema)})
    (tool,) = project.json("list")["tools"]
    assert (tool["inputSchema"], tool["complete"], tool["lost"]) == (None, False, ["/inputSchema"])
    assert "Never reaches agents:\n  hold_book" in project.run("list").stdout
    assert [change["kind"] for change in project.json("diff", "HEAD")["changes"]] == ["breaking"]
    project.commit().write(working)
    assert [change["kind"] for change in project.json("diff", "HEAD")["changes"]] == ["changed"]


def test_a_list_that_was_saved_with_the_schema_as_meant_fails_no_diff(project):
    saved = project.write({"a.js": with_schema(ZOD, f"z.toJSONSchema({QUERY})")}).json("list")
    del saved["tools"][0]["lost"]
    project.write({"a.js": with_schema(ZOD, QUERY), "saved.json": json.dumps(saved)})
    done = project.run("diff", "saved.json")
    assert done.returncode == 0
    assert "does not reach agents" in done.stdout


def test_a_raw_part_is_listed_as_unknown(project):
    schema = '{ type: "object", properties: { q: z.string(), n: { type: "number" } } }'
    (tool,) = project.write({"a.js": with_schema(ZOD, schema)}).json("list")["tools"]
    assert tool["inputSchema"]["properties"] == {"q": {}, "n": {"type": "number"}}
    assert tool["unknown"] == ["/inputSchema/properties/q"]


def test_a_polyfill_of_unknown_version_gives_no_error(project):
    source = with_schema('import "@mcp-b/global"; import { z } from "zod/v3";', QUERY)
    for version, severity in [("*", "warning"), ("^5.1.0", "error")]:
        manifest = json.dumps({"dependencies": {"@mcp-b/global": version}})
        project.write({"package.json": manifest, "a.js": source})
        assert [finding.severity for finding in findings("unconverted-schema")] == [severity]


def test_an_output_schema_that_a_hook_drops_is_not_listed(project):
    tool = definition(more=f"outputSchema: {QUERY},")
    project.write(
        {
            "package.json": '{"dependencies": {"use-webmcp-tool": "0.2.0"}}',
            "a.js": f'{ZOD} import {{ useWebMCP }} from "use-webmcp-tool"; useWebMCP({tool});',
        }
    )
    assert findings("unconverted-schema") == []
    assert project.json("list")["tools"][0]["outputSchema"] is None


def test_the_schema_of_an_inferred_tool_is_not_called_lost(project):
    tool = definition(more=f"inputSchema: {QUERY},")
    project.write(
        {"a.js": f"{ZOD} const hold = {tool};\ndocument.modelContext.registerTool(adapt(hold));"}
    )
    (listed,) = project.json("list")["tools"]
    assert (listed["kind"], listed["lost"]) == ("inferred", [])
    assert "q" in listed["inputSchema"]["properties"]
