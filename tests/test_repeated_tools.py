"""Tools in lists, in components that are used twice, and in layouts. See repeated-tools.toml."""

import re
import tomllib
from urllib.parse import urljoin

import pytest
import sites
from helpers import ROOT
from releases import RELEASES, bundle_page
from rendering import MOUNTS, bundle

import webmcp_lint
from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.session import Session
from webmcp_lint.source.memo import TrackingMemo
from webmcp_lint.source.store import Store

CASES = tomllib.loads((ROOT / "tests/repeated-tools.toml").read_text(encoding="utf-8"))
RULES = {"duplicate-name": "error", "possible-duplicate-name": "warning"}
SHORT = {
    "REGISTER": "document.modelContext.registerTool({ name: 'vote', REST })",
    "TOOL": "name: 'vote', REST",
    "REST": "description: 'Mark a review as helpful.', execute: () => 1",
    "FORM": '<form toolname="vote" ABOUT></form>',
    "ABOUT": 'tooldescription="Vote for a review."',
    # Two items that only running the code shows.
    "LOADED": "JSON.parse(atob('W3siaWQiOjF9LHsiaWQiOjJ9XQ=='))",
}
HOOKS = ("@mcp-b/react-webmcp", "usewebmcp", "use-webmcp-tool", "@vueuse/core")
RENDERS_TWO = {
    "react": """const { createElement } = await import("react").then((found) => found.default);
      const { createRoot } = await import("react-dom/client").then((found) => found.default);
      createRoot(document.createElement("div")).render([1, 2].map(() => createElement(Card)));""",
    "vue": """const { createApp, h } = await import("vue");
      const render = () => [1, 2].map(() => h({ setup: () => (Card(), () => null) }));
      createApp({ render }).mount(document.createElement("div"));""",
}
ASTRO_CONFIG = """import react from "@astrojs/react";
export default {
  integrations: [react()], outDir: "site", base: "/site",
  vite: { ssr: { noExternal: ["@astrojs/react"] } },
};"""
COUNT_OFFERS = """let calls = 0;
  const register = document.modelContext.registerTool.bind(document.modelContext);
  document.modelContext.registerTool = (...given) => (calls++, register(...given));
  window.offers = () => calls + document.querySelectorAll("form[toolname]").length;"""


def files_of(case):
    def spelt(text):
        return re.sub(rf"\b({'|'.join(SHORT)})\b", lambda found: spelt(SHORT[found[0]]), text)

    return {"package.json": "{}"} | {path: spelt(case[path]) for path in case if "." in path}


@pytest.mark.parametrize("name", CASES)
def test_the_finding(project, name):
    case = CASES[name]
    project.write(files_of(case))
    result = webmcp_lint.lint()
    assert result.tools
    found = [finding for finding in result.findings if finding.rule in RULES]
    assert [RULES[finding.rule] for finding in found] == [case["is"]] * (case["is"] != "fine")
    if "at" in case:
        assert found[0].file.endswith(case["at"])


def test_an_edit_to_the_list_reaches_the_tool_in_another_file(project):
    files = files_of(CASES["own-hook-and-components-between"])
    session = Session([str(project.write(files).path)], Flags(), Store(TrackingMemo()))
    path = str(project.path / "App.jsx")

    def with_items(items):
        session.store.set_buffer(path, files["App.jsx"].replace("[1, 2, 3]", items).encode())
        return [RULES[found.rule] for found in session.check().findings if found.rule in RULES]

    seen = [with_items(items) for items in ("[1, 2]", "[1]", "load()")]
    assert seen == [["error"], [], ["warning"]]


def offered_and_kept(tab, address, least=1):
    tab.page.goto(urljoin(tab.page.url, address))
    tab.page.wait_for_function(f"offers() >= {least}")
    kept = len(tab.names())
    return tab.page.evaluate("offers()"), kept


def refused_in(seen):
    return {name for name, (offered, kept) in seen.items() if offered > kept}


def reported_in(names):
    return {name for name in names if CASES[name]["is"] != "fine"}


def count_offers(project, *pages):
    for page in pages:
        project.write({page: f"<script>{COUNT_OFFERS}</script>{project.read(page)}"})


def test_chromium_refuses_just_what_is_reported(project, need, open_tab):
    need("esbuild")
    apps = {name: files_of(case) for name, case in CASES.items() if case.get("runs")}
    starts = []
    for name, files in apps.items():
        kind = next(kind for kind in MOUNTS if f"App.{kind}" in files)
        files["main.js"] = f'import App from "./App.{kind}"; {MOUNTS[kind]}'
        project.write({f"{name}/{path}": text for path, text in files.items()})
        starts.append(f'if (location.search === "?{name}") require("./{name}/main.js");')
    # One bundle holds them all, and the address says which to start.
    chooser = {"App.svelte": f"<script>{''.join(starts)}</script>"}
    bundle(project.write(chooser), need("node"), chooser)
    count_offers(project, "index.html")
    tab = open_tab()
    seen = {name: offered_and_kept(tab, f"?{name}") for name in apps}
    assert all(kept for _, kept in seen.values())
    assert refused_in(seen) == reported_in(apps)


def test_the_hooks_hand_each_copy_to_the_browser(project, need, open_tab):
    need("esbuild")
    hooks = [release for release in RELEASES if release.package in HOOKS]
    tool = f'{{ name: "vote", handler: () => 1, {SHORT["REST"]} }}'
    starts = "".join(
        f"""if (location.search === "?{release.alias}") {{
          const {{ useWebMCP }} = await import("{release.alias}");
          const Card = () => (useWebMCP({tool}), null);
          {RENDERS_TWO["vue" if "vue" in release.package else "react"]}
        }}"""
        for release in hooks
    )
    # The older releases look only at `navigator`.
    bundle_page(project, need("node"), f"navigator.modelContext = document.modelContext; {starts}")
    count_offers(project, "index.html")
    tab = open_tab()
    seen = {release.alias: offered_and_kept(tab, f"?{release.alias}") for release in hooks}
    assert {release.package for release in hooks} == set(HOOKS)
    assert seen == dict.fromkeys(seen, (2, 1))


def test_astro_sends_what_is_reported(project, open_tab):
    names = [name for name in CASES if CASES[name].get("builds")]
    for name in names:
        for path, text in files_of(CASES[name]).items():
            if "pages/" in path:
                project.write({f"src/pages/{name}.astro": text.replace('"../', f'"../{name}/')})
            elif path != "package.json":
                project.write({f"src/{name}/{path.removeprefix('src/')}": text})
    project.write({"astro.config.mjs": ASTRO_CONFIG, "package.json": "{}"})
    sites.build(project, "astro", "build")
    count_offers(project, *(f"site/{name}/index.html" for name in names))
    tab = open_tab("site/")
    seen = {
        name: offered_and_kept(tab, f"/site/{name}/", int(name in reported_in(names)))
        for name in names
    }
    assert refused_in(seen) == reported_in(names)
