"""Small apps, bundled and rendered by the real React, Vue or Svelte in Chromium."""

import json
import os

import pytest
from helpers import ROOT

BUNDLE = """
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { compile } from "svelte/compiler";
import { compileScript, compileTemplate, parse } from "vue/compiler-sfc";

function vue(source, filename) {
  const { descriptor } = parse(source, { filename });
  if (descriptor.scriptSetup) {
    return compileScript(descriptor, { id: filename, inlineTemplate: true }).content;
  }
  const script = descriptor.script?.content ?? "export default {}";
  const { code } = compileTemplate({ id: filename, filename, source: descriptor.template.content });
  return `${script.replace("export default", "const own =")}
    ${code}
    export default { ...own, render };`;
}
const svelte = (source, filename) => compile(source, { filename }).js.code;
const compiling = (filter, compiler) => ({
  name: compiler.name,
  setup: (bundler) => bundler.onLoad({ filter }, ({ path }) => (
    { contents: compiler(readFileSync(path, "utf8"), path), loader: "ts" })),
});
await build({
  stdin: { contents: entry, resolveDir: folder },
  outfile: `${folder}/node_modules/app.js`,
  nodePaths: ["node_modules", "../libraries/node_modules"],
  bundle: true,
  jsx: "automatic",
  plugins: [compiling(/\\.vue$/, vue), compiling(/\\.svelte$/, svelte)],
  define: { "process.env.NODE_ENV": JSON.stringify(mode) },
});
"""
MOUNTS = {
    "jsx": """import { createElement } from "react"; import { flushSync } from "react-dom";
        import { createRoot } from "react-dom/client";
        flushSync(() => createRoot(root).render(createElement(App)));""",
    "vue": 'import { createApp } from "vue"; createApp(App).mount(root);',
    "svelte": 'import { mount } from "svelte"; mount(App, { target: root });',
}


def bundle(project, node, files, mode="production"):
    """Write an index.html that renders the project's `App`."""
    kind = next(kind for kind in MOUNTS if f"App.{kind}" in files)
    bundle_script(project, node, f'import App from "./App.{kind}"; {MOUNTS[kind]}', mode)


def bundle_script(project, node, entry, mode="production"):
    """Write an index.html that runs this module."""
    script = (
        f"const [folder, entry, mode] = {json.dumps([str(project.path), entry, mode])};{BUNDLE}"
    )
    more = {"env": {"NODE_ENV": "production"}, "cwd": ROOT / "tests/node"}
    done = project.run("--input-type=module", command=node, input=script, **more)
    if "Could not resolve" in done.stderr and not os.environ.get("WEBMCP_LINT_ALL_TESTS"):
        pytest.skip("a package is not installed; see docs/development.md")
    assert done.returncode == 0, done.stderr
    page = '<!doctype html><meta charset="utf-8"><div id="root"></div>'
    project.write({"index.html": f'{page}<script src="node_modules/app.js"></script>'})
