"""Tools that come through props, stores, attributes and strings are those that Chromium gets."""

import tomllib

import pytest
from helpers import ROOT
from rendering import bundle
from test_browser import listed

import webmcp_lint

APPS = tomllib.loads((ROOT / "tests/running-apps.toml").read_text(encoding="utf-8"))
REST = "inputSchema: { type: 'object' }, execute: () => 1"


def read_whole():
    assert {tool.complete for tool in webmcp_lint.list_tools()} == {True}
    return listed()


@pytest.mark.parametrize("name", APPS)
def test_against_the_real_framework(project, need, visit, name):
    need("esbuild")
    read = project.write(APPS[name]) and read_whole()
    bundle(project, need("node"), APPS[name])
    assert visit() == (read, [])


def test_against_the_real_alpine(project, need, visit):
    need("esbuild")  # installed together with Alpine
    page = f"""<div x-data="{{ init() {{ this.offer('outer') }},
        offer(name) {{ document.modelContext.registerTool({{ name, description: name, {REST} }}) }}
      }}">
      <p x-data="{{ other: 1 }}" x-init="offer('inner')"></p></div>
      <script defer src="node_modules/alpinejs/dist/cdn.js"></script>"""
    read = project.write({"index.html": page}) and read_whole()
    (project.path / "node_modules").symlink_to(ROOT / "tests/node/node_modules")
    assert visit() == (read, [])


def test_a_page_in_a_string_is_read_as_it_is_served(project, need, visit):
    code = r"""const SITE = "Library", rows = [{ name: "row", description: "A <b> row." }];
    const page = `<!doctype html><form toolname="ask" tooldescription="Ask."><input name="q"></form>
    <script>
      const offer = (tool) => document.modelContext.registerTool({ ...tool, REST });
      for (const row of ${JSON.stringify(rows).replace(/</g, "\\u003c")}) offer(row);
      const count = ${1 + 1}, path = /\\/\\d/;
      offer({ name: 'escapes', description: 'The ${SITE}\\'s "one"\\n\\\\ \u00e9' });
      offer({ name: "nested", description: \`Say \${count} things.\` });
    <\/script>`;
    require("fs").writeFileSync("index.html", "<meta charset=utf-8>" + page);"""
    read = project.write({"site.cjs": code.replace("REST", REST)}) and read_whole()
    assert project.run("site.cjs", command=need("node")).returncode == 0
    assert visit() == (read, [])
