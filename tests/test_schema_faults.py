"""Converters that fail and schemas that are left raw, against the real packages in Chromium."""

import json
import tomllib

import pytest
from helpers import ROOT, definition
from rendering import bundle
from schema_oracle import SETUPS, THROWS, Setup, by_linter, by_package, rows

import webmcp_lint

TABLE = tomllib.loads((ROOT / "tests/schema_faults.toml").read_text(encoding="utf-8"))
PRELUDE = TABLE.pop("prelude")
FINDINGS = {
    "throws": [("invalid-schema", "error")],
    "unconverted": [("unconverted-schema", "error")],
    "doubtful": [("invalid-schema", "warning")],
    "works": [],
}
RULES = ["invalid-schema", "unconverted-schema"]
MANIFEST = json.dumps({"dependencies": {"zod": "^4.6.0", "arktype": "^3.0.0"}})


def registering(name, schema):
    return f"document.modelContext.registerTool({definition(name, f'inputSchema: {schema},')})"


def run_in_chromium(project, node, open_tab, names):
    """Each tool's input schema. Each has a module of its own, so one may throw."""
    loads = "".join(f'import("./{name}.js").catch(() => {{}});' for name in names)
    files = {"App.jsx": f"{loads} export default () => null;"}
    bundle(project.write(files), node, files)
    return {tool["name"]: tool["inputSchema"] for tool in open_tab().tools()}


def has_parameter(schema):
    return "q" in (schema or {}).get("properties", {})


def test_findings_and_lists_agree_with_chromium(project, need, open_tab):
    need("tsc")  # installed together with the libraries
    cases = [(kind, line) for kind, text in TABLE.items() for line in text.splitlines()]
    cases = {f"tool_{number}": case for number, case in enumerate(cases)}
    project.write({"package.json": MANIFEST})
    for name, (_, schema) in cases.items():
        # A bundle of this kind has no `await` at its top level.
        project.write(
            {f"{name}.js": f"{PRELUDE}(async () => {{ {registering(name, schema)}; }})();"}
        )
    findings = webmcp_lint.lint(select=RULES).findings
    listed = {tool.name: tool.input_schema for tool in webmcp_lint.list_tools()}
    real = run_in_chromium(project, need("node"), open_tab, cases)
    for name, (kind, schema) in cases.items():
        found = [(f.rule, f.severity) for f in findings if f.file == f"{name}.js"]
        assert found == FINDINGS[kind], schema
        is_sent = has_parameter(real.get(name))
        assert kind == "doubtful" or is_sent == (kind == "works"), schema
        assert kind != "throws" or name not in real, schema
        assert is_sent or not has_parameter(listed[name]), schema


@pytest.mark.parametrize("zod", ["zod", "zod4.0"])
def test_an_export_shows_what_was_left_raw(project, need, zod):
    need("tsc")
    raw = [line for line in TABLE["unconverted"].splitlines() if "JsonSchema(" not in line]
    raw = [line for line in raw if "JSONSchema(" not in line and "Schema.Struct" not in line]
    raw += [
        "toStandardJsonSchema(v.object({}))",
        '{ type: "object", properties: { q: z.string() } }',
    ]
    fine = [
        "z.toJSONSchema(plain)",
        '{ type: "object", properties: { def: { type: "string" }, domain: { type: "string" } } }',
        '{ type: "object", properties: { q: { type: "object", default: { domain: "object" } } } }',
    ]
    imports = PRELUDE.replace('"zod"', f'"{zod}"').replace("location.hash", '""')
    schemas = by_package(need("node"), SETUPS["zod-4"]._replace(imports=imports), raw + fine)
    tools = [
        {"name": f"tool_{number}", "description": "Hold a book.", key: schema}
        for number, schema in enumerate(schemas)
        for key in ["outputSchema" if number % 3 == 0 else "inputSchema"]
    ]
    project.write({"tools.json": json.dumps(tools, indent=1)})
    found = webmcp_lint.lint("tools.json", select=[*RULES, "unknown-keyword"]).findings
    assert [(f.tool, f.rule, f.severity) for f in found] == [
        (f"tool_{number}", "unconverted-schema", "error") for number in range(len(raw))
    ]


@pytest.mark.parametrize(
    ("name", "aliases"),
    [
        ("zod-4", {"zod": "zod4.0"}),
        ("valibot", {"@valibot/to-json-schema": "valibot-to-json-schema-1.0"}),
    ],
)
def test_the_first_release_throws_where_the_last_does(need, name, aliases):
    """So these errors need no version."""
    need("tsc")
    setup, failing = SETUPS[name], rows(name, "fails")
    throwing = [
        code
        for code, value in zip(failing, by_linter(setup, failing), strict=True)
        if value.faults[0].kind == "throws"
    ]
    imports = setup.imports.replace(", toStandardJsonSchema", "")
    old = by_package(need("node"), setup._replace(imports=imports, aliases=aliases), throwing)
    assert set(map(str, old)) == {THROWS}


def test_the_old_converter_gives_no_properties_beside_zod_4(need):
    need("tsc")
    setup = SETUPS["zod-4"]._replace(
        imports='import { z } from "zod/v3"; import convert from "zod-to-json-schema";',
        dependencies={"zod": "4.6.7", "zod-to-json-schema": "3.24.6"},
        aliases={"zod-to-json-schema": "zod-to-json-schema-3.24"},
    )
    code = ["convert(z.object({ q: z.string() }))"]
    assert [fault.kind for fault in by_linter(setup, code)[0].faults] == ["misapplied"]
    assert by_package(need("node"), setup, code)[0].keys() == {"$schema"}


OWN_FORM = """import * as z from "zod";
const day = z.date(); day._zod.toJSONSchema = () => ({ type: "string" });"""
FALLBACK = """import { configure } from "arktype/config";
configure({ toJsonSchema: { fallback: (context) => context.base } });
const { type } = await import("arktype");"""


@pytest.mark.parametrize(
    ("imports", "schema"),
    [
        (OWN_FORM, "z.toJSONSchema(z.object({ q: day }))"),
        (FALLBACK, 'type({ q: "Date" }).toJsonSchema()'),
    ],
    ids=["zod", "arktype"],
)
def test_a_library_that_is_set_up_not_to_throw(need, imports, schema):
    need("tsc")
    setup = Setup(imports, {}, {"arktype": "arktype2", "arktype/config": "arktype2/config"})
    assert "set-up" in by_linter(setup, [schema])[0].reason
    assert has_parameter(by_package(need("node"), setup, [schema])[0])
