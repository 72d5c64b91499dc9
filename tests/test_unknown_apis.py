"""APIs that never existed: their spellings, what may define them, and that Chromium lacks them."""

import pytest
from helpers import definition, register

import webmcp_lint

TOOL = definition()
NAMES = (
    *("window.modelContext", "navigator.mcp", "navigator.mcpActions", "navigator.webMCP"),
    *("navigator.ai", "navigator.agent", "navigator.tools", "document.webmcp", "document.mcp"),
    *("document.modelcontext", "navigator.modelContextProtocol", "window.agent", "window.mcp"),
)
METHODS = ("addTool", "registerTools", "register", "defineTool", "tool", "provideTools")
CALLS = {name: f"{name}.registerTool({TOOL});" for name in NAMES} | {
    f"document.modelContext.{name}": f"document.modelContext.{name}({TOOL});" for name in METHODS
}
ON_NAVIGATOR = f"navigator.mcp?.register({TOOL});"
ON_WINDOW = f"window.modelContext?.registerTool({TOOL});"
GLOBAL = f"window.mcp.registerTool({TOOL});"
ADDS = f"document.modelContext.addTool({TOOL});"
REAL = register("hold_film")


def page(address, code):
    return {"index.html": f'<script src="{address}"></script><script>{code}</script>'}


def manifest(name):
    return {"package.json": f'{{"dependencies": {{"{name}": "1.0.0"}}}}'}


ERRORS = {
    "alias": f"const nav = navigator as any; const api = nav.mcp; api!.addTool({TOOL});",
    "pattern": f"const {{ mcpActions }} = window.navigator; mcpActions?.register({TOOL});",
    "two of them": f"(navigator.mcp ?? document.mcp).register({TOOL});",
    "positional": 'navigator.ai.registerTool("hold_book", {}, hold);',
    "on the owner": f"navigator.registerTool({TOOL});",
    "list of tools": f"document.modelContext.tools.push({TOOL});",
    "list on another object": f"navigator.ai.tools.register({TOOL});",
    "other imports": f'import {{ Bell }} from "icons"; show(Bell()); {ON_WINDOW}',
    "parameter": f"function offer(to) {{ to.addTool({TOOL}); }} offer(document.modelContext);",
    "field": "class A { constructor() { this.modelContext = window.modelContext; }"
    f" go() {{ this.modelContext.registerTool({TOOL}); }} }} new A().go();",
    "effect": f'import {{ useEffect }} from "react"; useEffect(() => {{ {ON_WINDOW} }}, []);',
    "tests the real one": f"if (document.modelContext) {ON_WINDOW}",
    "one slip among real calls": f"if (document.modelContext) {{ {REAL} {ADDS} }}",
    "another tool beside real calls": f"async function offer() {{ {ON_WINDOW} {REAL} }}",
    "real calls elsewhere": {"a.js": ON_NAVIGATOR, "b.js": REAL},
    "types define nothing": {"a.ts": ON_NAVIGATOR, "a.d.ts": "interface Navigator { mcp: any }"}
    | manifest("webmcp-types"),
    "a hook": {"a.js": ON_NAVIGATOR} | manifest("use-webmcp-tool"),
    "a known polyfill": {"a.js": f'import "@mcp-b/global"; {ON_WINDOW}'}
    | manifest("@mcp-b/global"),
    "a server": {"a.js": ON_NAVIGATOR} | manifest("mcp-handler"),
    "own script": page("own.js", ON_WINDOW) | {"own.js": "show({ modelContext: 1 });"},
}
WARNINGS = {
    "global": GLOBAL,
    "vendored script": page("lib.min.js", ON_WINDOW) | {"lib.min.js": "install()"},
    "script in JSX": {"a.js": ON_WINDOW, "b.jsx": '<Script src="https://cdn.example/w.js" />'},
    "made script": {"a.js": ON_WINDOW, "b.js": 'const s = createElement("script"); s.src = url;'},
    "installer": f'import {{ install }} from "acme"; install(); {ON_WINDOW}',
    "remote script": page("https://cdn.example/charts.js", ON_NAVIGATOR),
    "missing bundle": page("/built/app.js", ADDS),
}
SILENT = {
    "in a chain": f"(document.modelContext ?? window.modelContext).registerTool({TOOL});",
    "else": f"if (document.modelContext) {{ {REAL} }} else navigator.mcp.register({TOOL});",
    "tested method": f"{register()} if ('addTool' in document.modelContext) {ADDS}",
    "the same tool twice": f"{register()} {ON_WINDOW}",
    "without the real method": f"if (document.modelContext.registerTool) {{ {REAL} }} else {ADDS}",
    "after a failure": f"try {{ {REAL} }} catch {{ {ADDS} }}",
    "adapter": {"a.js": "export const add = (tool) => navigator.mcp.register(tool);", "b.js": REAL},
    "assigned": {"a.js": ON_NAVIGATOR, "b.ts": "(navigator as any).mcp ??= make();"},
    "defined": {"a.js": ON_WINDOW, "b.js": 'Object.defineProperty(self, "modelContext", made);'},
    "by a constant": {"a.js": ON_NAVIGATOR, "b.js": 'const KEY = "mcp"; navigator[KEY] = make();'},
    "copied": {"a.js": ON_NAVIGATOR, "b.js": "Object.assign(navigator, { mcp });"},
    "var": f"var modelContext = make(); {ON_WINDOW}",
    "added method": {"a.js": ADDS, "b.js": "ModelContext.prototype.addTool = add;"},
    "own polyfill": {"a.js": ADDS, "b.js": "document.modelContext ??= new Shim();"},
    "dependency": {"a.js": ON_NAVIGATOR} | manifest("acme-mcp-bridge"),
    "a polyfill's method": {"a.js": ADDS} | manifest("@mcp-b/global"),
    "script about it": page("https://cdn.example/webmcp.js", ON_NAVIGATOR),
    "any script": page("https://cdn.example/widget.js", GLOBAL),
    "import for effect": {"a.js": ON_WINDOW, "b.js": 'import "acme-shim";'},
    "late import": {"a.js": ON_WINDOW, "b.js": 'await import("acme-shim");'},
    "required": f'require("acme-shim"); {ON_WINDOW}',
    "shadowed": f"export function test(navigator) {{ {ON_NAVIGATOR} }}",
    "server": 'import { mcp } from "acme"; mcp.registerTool("a", {}, navigator.mcpName);',
    "other agent": 'window.agent.register("visitor"); navigator.ai.create({}); useTool(1);',
}
EXPECTED = [
    pytest.param(files, severities, id=name)
    for table, severities in ((ERRORS, ["error"]), (WARNINGS, ["warning"]), (SILENT, []))
    for name, files in table.items()
]


def found():
    return [f for f in webmcp_lint.lint().findings if f.rule == "unknown-entry-point"]


@pytest.mark.parametrize(("files", "severities"), EXPECTED)
def test_severity(project, files, severities):
    project.write({"a.ts": files} if isinstance(files, str) else files)
    assert [finding.severity for finding in found()] == severities


def test_chromium_lacks_each_reported_name(project, open_tab):
    project.write({f"{number}.js": call for number, call in enumerate(CALLS.values())})
    assert sorted(finding.message.split("`")[1] for finding in found()) == sorted(CALLS)
    tab = project.write({"index.html": "<p>"}) and open_tab()
    assert tab.page.evaluate("typeof document.modelContext.registerTool") == "function"
    assert {tab.page.evaluate(f"typeof {name}") for name in CALLS} == {"undefined"}
