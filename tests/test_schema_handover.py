"""A raw schema through real hooks and polyfills: the finding, and what agents get in Chromium."""

import json

from releases import FOLDER, RELEASES, bundle_page

import webmcp_lint

# The release, zod's version, the finding, and a schema that is meant to give a described `q`.
CASES = """
usewebmcp-5.1.0              4.6.7    none     z.object({ q })
usewebmcp-5.1.0              4.6.7    error    { q }
usewebmcp-5.1.0              4.1.12   error    z.object({ q })
usewebmcp-5.1.0              4.1.12   none     z.toJSONSchema(z.object({ q }), { io: "input" })
usewebmcp-5.1.0              3.25.76  error    z.object({ q })
usewebmcp-5.1.0              4.6.7    throws   z.object({ q, day: z.date() })
usewebmcp-5.1.0              4.6.7    none     z.object({ q: q.transform(Number) })
usewebmcp-5.1.0              4.6.7    error    v.object({ q: vq })
usewebmcp-5.1.0              4.6.7    none     toStandardJsonSchema(v.object({ q: vq }))
usewebmcp-5.1.0              4.6.7    throws   toStandardJsonSchema(v.object({ vq, q: v.date() }))
mcp-b-react-webmcp-4.0.0     4.6.7    error    toStandardJsonSchema(v.object({ vq, q: v.date() }))
usewebmcp-5.1.0              4.6.7    error    type({ q: ["string", "@", "Words."] })
mcp-b-react-webmcp-5.1.0     3.25.76  error    { q }
mcp-b-react-webmcp-4.0.0     3.25.76  none     { q }
mcp-b-react-webmcp-4.0.0     3.25.76  error    z.object({ q })
mcp-b-react-webmcp-4.0.0     3.25.76  none     z.object({ q }).shape
mcp-b-react-webmcp-4.0.0     4.6.7    error    z.object({ q, day: z.date() })
mcp-b-react-webmcp-2.3.2     4.6.7    warning  { q }
mcp-b-react-webmcp-2.3.2     4.6.7    error    z.object({ q, day: z.date() })
use-webmcp-tool-0.2.0        4.6.7    error    z.object({ q })
mcp-b-global-5.1.0           4.6.7    none     z.object({ q })
mcp-b-global-5.1.0           4.6.7    throws   z.object({ q, day: z.date() })
mcp-b-global-5.1.0           3.25.76  error    z.object({ q })
mcp-b-global-5.1.0           4.6.7    error    { q }
mcp-b-global-4.0.0           4.6.7    warning  z.object({ q })
mcp-b-global-2.3.2           3.25.76  none     z.object({ q })
mcp-b-webmcp-polyfill-2.3.2  4.6.7    error    z.object({ q, day: z.date() })
mcp-b-webmcp-polyfill-5.1.0  4.6.7    error    z.object({ q })
mcp-b-webmcp-polyfill-4.0.0  4.6.7    warning  z.object({ q })
mcp-b-webmcp-polyfill-4.0.0  3.25.76  error    z.object({ q })
"""
FINDINGS = {
    "none": [],
    "warning": [("unconverted-schema", "warning")],
    "error": [("unconverted-schema", "error")],
    "throws": [("invalid-schema", "error")],
}
ZODS = {"3.25.76": "zod", "4.1.12": "zod4-0", "4.6.7": "zod4-2"}
PROGRAM = """
import * as library from "LIBRARY";
import { z } from "ZOD";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
const q = z.string().describe("Words.");
const run = () => "Emma";
const tool = { name: "find", description: "Find books.", execute: run, handler: run,
  inputSchema: SCHEMA };
"""
# Each is loaded only where a schema has that word.
OTHERS = {
    "vq": """import * as v from "valibot";
    import { toStandardJsonSchema } from "@valibot/to-json-schema";
    const vq = v.pipe(v.string(), v.description("Words."));""",
    "type(": 'import { type } from "arktype";',
}
BY_HOOK = """const App = () => void library.useWebMCP(tool);
createRoot(document.createElement("div")).render(createElement(App));"""
BY_POLYFILL = "library.initializeWebMCPPolyfill?.(); OWNER.modelContext.registerTool(tool);"
# An old polyfill keeps its tools to itself.
SENT = """async (number) => {
  await self.load[number]().catch(() => {});
  await new Promise((resolve) => setTimeout(resolve, 200));
  const old = navigator.modelContext;
  const [tool] = old && old !== document.modelContext
    ? (old.listTools ? old : navigator.modelContextTesting).listTools()
    : (await document.modelContext?.getTools()) ?? [];
  return typeof tool?.inputSchema === "string" ? JSON.parse(tool.inputSchema) : tool?.inputSchema;
}"""


def is_described(schema):
    return (schema or {}).get("properties", {}).get("q", {}).get("description") == "Words."


def is_polyfill(release):
    return release.package.endswith(("global", "polyfill"))


def program(release, schema, library, zod):
    owner = "navigator" if release.version < "3" else "document"
    use = BY_POLYFILL.replace("OWNER", owner) if is_polyfill(release) else BY_HOOK
    others = "".join(code for word, code in OTHERS.items() if word in schema)
    filled = PROGRAM.replace("LIBRARY", library).replace("ZOD", zod).replace("SCHEMA", schema)
    return others + filled + use


def test_findings_agree_with_what_agents_get(project, need, open_tab):
    by_alias = {release.alias: release for release in RELEASES}
    cases = [line.split(maxsplit=3) for line in CASES.strip().splitlines()]
    loaders = []
    for number, (alias, zod, _, schema) in enumerate(cases):
        release = by_alias[alias]
        manifest = {"dependencies": {release.package: release.version, "zod": zod}}
        project.write(
            {
                f"{number}/package.json": json.dumps(manifest),
                f"{number}/a.js": program(release, schema, release.package, "zod"),
                f".built/{number}.js": program(release, schema, alias, ZODS[zod]),
            }
        )
        loaders.append(f"() => import({json.dumps(str(project.path / f'.built/{number}.js'))})")
    findings = webmcp_lint.lint(select=["invalid-schema", "unconverted-schema"]).findings
    listed = {tool.file: tool.input_schema for tool in webmcp_lint.list_tools()}
    (project.path / ".built/node_modules").symlink_to(FOLDER / "node_modules")
    bundle_page(project, need("node"), f"self.load = [{', '.join(loaders)}];")
    for number, case in enumerate(cases):
        alias, _, kind, _ = case
        gets = set()
        for native in {True, not is_polyfill(by_alias[alias])}:
            page = open_tab(native=native).page
            gets.add(is_described(page.evaluate(SENT, number)))
            page.close()
        found = [(f.rule, f.severity) for f in findings if f.file == f"{number}/a.js"]
        assert found == FINDINGS[kind], case
        assert (False in gets) if kind == "warning" else gets == {kind == "none"}, case
        assert kind == "warning" or is_described(listed[f"{number}/a.js"]) in gets, case
