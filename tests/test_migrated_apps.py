"""Each app in migrations.toml is migrated by the real command, and then used in Chromium."""

import json
import tomllib

import pytest
from helpers import ROOT
from releases import FOLDER, RELEASES, need_releases
from rendering import bundle, bundle_script

TABLE = tomllib.loads((ROOT / "tests/migrations.toml").read_text(encoding="utf-8"))
CASES = [
    pytest.param(kind, case, id=f"{kind}-{case['id']}")
    for kind in TABLE["app"]
    for case in TABLE[kind]
]
RULES = "legacy-entry-point,removed-method"
MUST_BE_SILENT = {
    *RULES.split(","),
    "missing-teardown",
    "stale-state",
    "lost-registration",
    "unconverted-schema",
}
# An old polyfill has an API for tests in place of `getTools`.
CALL_EACH = """async () => {
  await new Promise((resolve) => setTimeout(resolve, 100));
  const context = document.modelContext;
  const old = !context && navigator.modelContextTesting;
  const tools = await (old ? old.listTools() : context.getTools());
  const call = (tool) => old
    ? old.executeTool(tool.name, "{}")
    : context.executeTool(tool, {}).catch(() => context.executeTool(tool, "{}"));
  const text = (result) => (/^\\{/.test(result) ? JSON.parse(result).content[0].text : result);
  const lines = tools.map(async (tool) => `${tool.name}=${text(await call(tool))}`);
  return (await Promise.all(lines)).sort().join(" ");
}"""


def write_app(project, kind, case):
    dependencies = {kind: "*", "zod": "4.6.7"}
    if "polyfill" in case:
        need_releases()
        package, _, version = case["polyfill"].rpartition("@")
        dependencies[package] = version
        [release] = [r for r in RELEASES if (r.package, r.version) == (package, version)]
        link = project.path / "node_modules" / package
        link.parent.mkdir(parents=True)
        link.symlink_to(FOLDER / "node_modules" / release.alias)
    files = {**TABLE["shared"], **TABLE["app"][kind], **case["files"]}
    project.write({"package.json": json.dumps({"dependencies": dependencies}), **files})
    return files


def steps_of(tab):
    logged = []
    tab.page.on("console", lambda message: logged.append(message.text * (message.type == "error")))
    seen = [tab.page.evaluate(CALL_EACH)]
    for step in (1, 2, 3):
        tab.page.evaluate("(step) => void goTo(step)", step)
        seen.append(tab.page.evaluate(CALL_EACH))
    return seen, [*map(str, tab.errors), *(text for text in logged if text and "404" not in text)]


@pytest.mark.parametrize(("kind", "case"), CASES)
def test_a_migrated_app_works(project, need, open_tab, kind, case):
    files = write_app(project, kind, case)
    project.run("--fix", "--unsafe-fixes", "--select", RULES)
    code = "\n".join(project.read(name) for name in case["files"])
    findings = project.json()["findings"]
    faults = [f for f in findings if f["severity"] == "error" or f["rule"] in MUST_BE_SILENT]
    assert [(f["rule"], f["withheld"]) for f in faults] == [], code
    assert [piece for piece in case.get("holds", []) if piece not in code] == [], code
    assert [piece for piece in case.get("lacks", []) if piece in code] == [], code
    if kind == "module":
        bundle_script(project, need("node"), 'import "./main.js";')
    elif kind != "page":
        # Only in development does React's StrictMode run each effect twice.
        bundle(project, need("node"), files, "development")
    for native in (True, False) if "polyfill" in case else (True,):
        assert steps_of(open_tab(native=native)) == (case["steps"], []), (native, code)
    if "parameters" in case:
        assert [*open_tab().tools()[0]["inputSchema"]["properties"]] == case["parameters"]


CHESS = """import { useEffect, useState } from "react";
export default function App() {
  const [moves, setMoves] = useState(0);
  useEffect(() => {
    navigator.modelContext.provideContext({
      tools: [{
        name: "make_move",
        description: "Make the next move on the board.",
        async execute() {
          setMoves(moves + 1);
          await new Promise((resolve) => setTimeout(resolve, 100));
          return String(moves + 1);
        },
      }],
    });
  }, [moves]);
  return null;
}"""


def test_a_call_that_replaces_its_own_tool_still_gets_its_answer(project, need, open_tab):
    files = {"package.json": '{"dependencies": {"react": "*"}}', "App.jsx": CHESS}
    assert project.write(files).run("--fix", "--unsafe-fixes").returncode == 0
    bundle(project, need("node"), files)
    tab = open_tab()
    assert [tab.call("make_move") for _ in range(3)] == [{"result": n} for n in "123"]
