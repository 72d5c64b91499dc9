"""What `getTools()` gives, in Chromium and in the shape that Chrome 160's types declare."""

import re

from helpers import ROOT, register

import webmcp_lint

AS_IN_CHROME_160 = """() => {
  class Tool {
    #listed;
    constructor(listed) { this.#listed = { ...listed, source: listed.window }; }
    static {
      for (const key of [
        "name", "title", "description", "inputSchema", "outputSchema", "annotations", "origin",
        "source",
      ]) {
        const get = function () { return this.#listed[key] ?? null; };
        Object.defineProperty(this.prototype, key, { get, enumerable: true });
      }
    }
  }
  const list = document.modelContext.getTools.bind(document.modelContext);
  document.modelContext.getTools = async () => (await list()).map((tool) => new Tool(tool));
}"""
SCHEMA = '{ type: "object", properties: { title: { type: "text" } } }'
PAGE = f"""<script type="module">
{register("hold_book", f"inputSchema: {SCHEMA}, annotations: {{ readOnlyHint: true }},")}
{register("hold_film")}
</script>"""


def export_snippet(page):
    return re.search(r"```js\n(copy\(.*?)```", page, re.DOTALL)[1]


def test_the_documented_export_works_in_both_shapes(project, open_tab):
    snippet = export_snippet((ROOT / "docs/discovery.md").read_text(encoding="utf-8"))
    project.write({"index.html": PAGE, "export.js": snippet})
    assert project.rules("export.js") == []
    assert export_snippet(project.run("explain", "unresolved-definition").stdout) == snippet
    tab = open_tab()
    assert tab.names() == ["hold_book", "hold_film"]
    in_console = f"async () => {{ let got; const copy = (t) => got = t; {snippet} return got; }}"
    project.write({"native.json": tab.page.evaluate(in_console)})
    tab.page.evaluate(AS_IN_CHROME_160)
    project.write({"getters.json": tab.page.evaluate(in_console)})
    assert '"inputSchema":null' in project.read("getters.json")

    def seen(path):
        result = webmcp_lint.lint(path)
        tools = [(t.name, t.description, t.input_schema, t.complete) for t in result.tools]
        return tools, sorted((finding.rule, finding.tool) for finding in result.findings)

    assert ("invalid-schema", "hold_book") in seen("index.html")[1]
    assert seen("native.json") == seen("getters.json") == seen("index.html")


# Each gives the first tool's name, if it works.
BREAK = (
    "({ ...tools[0] }).name",
    "Object.assign({}, tools[0]).name",
    "tools.map(({ window, ...rest }) => rest)[0].name",
    "Object.fromEntries(Object.entries(tools[0])).name",
    'JSON.parse(JSON.stringify(tools, (k, v) => (k === "window" ? undefined : v)))[0].name',
    "tools.find((tool) => tool.window === window)?.name",
)
THROW_ALREADY = ("JSON.stringify(tools)", "structuredClone(tools)", 'postMessage({ tools }, "/")')
LAST = (
    "[...tools][0].name",
    "tools.map(({ name }) => ({ name }))[0].name",
    'JSON.parse(JSON.stringify(tools, ["name"]))[0].name',
    "tools.find((tool) => (tool.source ?? tool.window) === window).name",
)


def test_just_what_breaks_is_reported(project, open_tab):
    def code(use):
        return (
            f"async () => {{ const tools = await document.modelContext.getTools(); return {use} }}"
        )

    def work(uses):
        results = (tab.page.evaluate(f"({code(use)})().catch((e) => e.name)") for use in uses)
        return [use for use, name in zip(uses, results, strict=True) if name == "hold_book"]

    for use in (*BREAK, *THROW_ALREADY, *LAST):
        rules = project.write({"use.js": code(use)}).rules("use.js")
        assert rules == ["invalid-consumer-call"] * (use not in LAST), use
    tab = project.write({"index.html": PAGE}) and open_tab()
    assert tab.names() == ["hold_book", "hold_film"]
    assert work((*BREAK, *LAST)) == [*BREAK, *LAST]
    errors = [tab.page.evaluate(f"({code(u)})().catch((e) => e.name)") for u in THROW_ALREADY]
    assert errors == ["TypeError", "DataCloneError", "DataCloneError"]
    tab.page.evaluate(AS_IN_CHROME_160)
    assert work((*BREAK, *LAST)) == [*LAST]


def test_a_list_is_followed_into_the_files_that_import_it(project):
    project.write(
        {
            "api.ts": "export const listed = async () =>\n"
            "(await document.modelContext?.getTools()) ?? [];",
            "List.tsx": 'import { listed } from "./api";\n'
            "listed().then((all) => all.map((tool) => <Row {...tool} />));",
        }
    )
    (finding,) = webmcp_lint.lint().findings
    assert (finding.severity, finding.line) == ("warning", 2)
