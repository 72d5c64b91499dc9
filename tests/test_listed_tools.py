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
