"""`server-side-registration` fires on just the routes that the real frameworks fail to render."""

import json
import re
import tomllib

import pytest
from helpers import ROOT, definition
from sites import build, serving

import webmcp_lint

SITES = tomllib.loads((ROOT / "tests/server-rendering.toml").read_text(encoding="utf-8"))
USE = f"document.modelContext?.registerTool({definition()});"
NO_DOCUMENT = re.compile(r"(document|window|navigator) is not defined|reading .+modelContext")
every_site = pytest.mark.parametrize("name", SITES)


def write(project, files, case=""):
    filled = {path: text.replace("USE", USE) for path, text in files.items()}
    project.write({p.replace("CASE", case): t.replace("CASE", case) for p, t in filled.items()})


def lay_out(project, name):
    """Give the site's commands, and the names of its cases that fail and that work."""
    site = SITES[name]
    base = SITES[site.get("like", name)]
    write(project, base["files"] | site.get("files", {}))
    fails, works = site["fails"], site.get("works", {})
    for case, files in (fails | works).items():
        write(project, files, case)
    return base, [*fails], [*works]


def found():
    return [f for f in webmcp_lint.lint().findings if f.rule == "server-side-registration"]


@every_site
def test_each_failing_route_gets_one_error(project, name):
    _, fails, works = lay_out(project, name)
    findings = found()
    parts = (re.split(r"[/.]", finding.file)[::-1] for finding in findings)
    cases = [next(p for p in each[2:] + each if p in (*fails, *works)) for each in parts]
    assert sorted(cases) == sorted(fails)
    assert {finding.severity for finding in findings} == {"error"}


@every_site
def test_the_framework_fails_on_just_those_routes(project, name):
    site, fails, works = lay_out(project, name)
    if "build" in site:
        build(project, *site["build"])
    with serving(project, *site["serve"]) as fetch:
        replies = {case: fetch(f"/{case}") for case in (*works, *fails)}
    statuses = {case: status for case, (status, _) in replies.items()}
    sent_in_time = [*works, *site.get("streamed", [])]
    assert statuses == dict.fromkeys(fails, 500) | dict.fromkeys(sent_in_time, 200)
    assert [case for case in fails if not NO_DOCUMENT.search(replies[case][1])] == []


def depends_on(*names, folder=""):
    return {f"{folder}package.json": json.dumps({"dependencies": dict.fromkeys(names, "*")})}


BODY = "export default function Page() { USE return <p />; }"
NEXT = depends_on("next") | {"src/pages/index.tsx": BODY}
NUXT = depends_on("nuxt") | {"app/pages/index.vue": "<script setup>USE</script>"}
KIT = depends_on("@sveltejs/kit") | {"src/routes/a/+page.svelte": "<script>USE</script>"}
REMIX = depends_on("@remix-run/dev") | {
    "app/root.tsx": "export default () => <html><Outlet /></html>;",
    "app/routes/a.tsx": BODY,
}
WORKSPACE = depends_on("next", folder="web/") | {
    "package.json": '{"workspaces": ["*"]}',
    "web/app/page.tsx": 'import "shared";',
    "shared/package.json": '{"name": "shared", "main": "index.ts"}',
    "shared/index.ts": "USE",
}
APP = "src/pages/_app.tsx"
# Each is a site that gets an error, and a change after which that is no longer certain.
DOUBTS = {
    "a Vite app": (NEXT, {"vite.config.ts": "export default {};"}),
    "no manifest": (
        {"next.config.mjs": "export default {};", "app/page.jsx": BODY},
        {"package.json": '{"dependencies": {"astro": "5"}}'},
    ),
    "other endings": (NEXT, {"next.config.js": 'export default { pageExtensions: ["p.tsx"] };'}),
    "another pages folder": (NEXT, {"pages/index.tsx": "export default () => <p />;"}),
    "a package of its own": (NEXT, {"src/package.json": "{}"}),
    "_app": (
        NEXT | {APP: "export default ({ Component }) => <main><Component /></main>;"},
        {APP: 'import Gate from "gate"; export default (p) => <Gate><p.Component /></Gate>;'},
    ),
    "jsdom": (NEXT, {"setup.ts": "(globalThis as any).document = new JSDOM().window.document;"}),
    "browser()": (NEXT, {"src/pages/index.tsx": BODY.replace("USE", "use(browser()); USE")}),
    "a parameter": (NEXT, {"src/pages/index.tsx": BODY.replace("()", "({ document })")}),
    "an unused import": (WORKSPACE, {"web/app/page.tsx": 'import { Tool } from "shared";'}),
    "a build for browsers": (
        WORKSPACE,
        {"shared/package.json": '{"name": "shared", "exports": {"browser": "./index.ts"}}'},
    ),
    "Nuxt's ssr": (NUXT, {"nuxt.config.ts": "export default { ssr: false };"}),
    "a rule": (NUXT, {"nuxt.config.ts": 'export default { routeRules: { "/": { ssr } } };'}),
    "Nuxt 2": (NUXT, {"package.json": '{"dependencies": {"nuxt": "^2.17.0"}}'}),
    "app.vue": (
        NUXT,
        {"app/app.vue": "<template><ClientOnly><NuxtPage /></ClientOnly></template>"},
    ),
    "a layout's ssr": (KIT, {"src/routes/+layout.ts": 'export { ssr } from "$lib/options";'}),
    "hash": (KIT, {"svelte.config.js": 'export default { kit: { router: { type: "hash" } } };'}),
    "Remix's ssr": (REMIX, {"vite.config.ts": "remix({ ssr: false });"}),
    "no outlet": (REMIX, {"app/root.tsx": "export default () => isReady && <Outlet />;"}),
}


@pytest.mark.parametrize(("site", "change"), DOUBTS.values(), ids=DOUBTS)
def test_a_doubt_silences_it(project, site, change):
    write(project, site)
    assert [finding.severity for finding in found()] == ["error"]
    write(project, change)
    assert found() == []


def test_a_registration_in_a_components_body_is_one_fault(project):
    page = BODY.replace("USE", f"const [n] = useState(0); {USE[:-1]}.catch(log);")
    assert project.write({"src/pages/index.tsx": page}).rules() == ["unstable-registration"]
    assert project.write(depends_on("next")).rules() == ["server-side-registration"]


def test_a_page_inside_a_packages_provider_is_a_warning(project):
    app = 'import { Theme } from "themes"; export default (p) => <Theme><p.Component /></Theme>;'
    write(project, NEXT | {APP: app})
    assert [(f.severity, "may run" in f.message) for f in found()] == [("warning", True)]


def test_a_rejection_that_nothing_waits_for_is_a_warning(project):
    write(project, NEXT | {"src/pages/index.tsx": "async function offer() { USE } void offer();"})
    assert [finding.severity for finding in found()] == ["warning"]
