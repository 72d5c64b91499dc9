"""Tools that a navigation loses or repeats, in Chromium with the real routers."""

import pytest
from rendering import bundle_script
from sites import build, install

RULES = ["lost-registration", "missing-teardown", "stale-state"]
OFFER = """
const offer = (signal, execute = () => 1) => document.modelContext
  .registerTool({ name: "count_seeds", description: "Count the seeds.", execute }, { signal })
  .catch((error) => { window.refusal = error.name; });
"""
ONCE = "const stop = new AbortController(); offer(stop.signal);"
ANEW = "let stop; function start() { stop = new AbortController(); offer(stop.signal); }"


def failures(tab):
    is_lost, is_refused = not tab.names(), tab.page.evaluate("'refusal' in window")
    return ["lost-registration"] if is_lost else ["missing-teardown"] * is_refused


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (ONCE + "addEventListener('pagehide', () => stop.abort());", ["lost-registration"]),
        (ONCE + "window.onbeforeunload = () => { stop.abort(); };", ["lost-registration"]),
        (ONCE + "addEventListener('pagehide', (e) => e.persisted || stop.abort());", []),
        (ANEW + "onpagehide = () => stop.abort(); addEventListener('pageshow', start);", []),
        (
            "const stop = new AbortController(); addEventListener('pagehide', () => stop.abort());"
            "addEventListener('pageshow', () => offer(stop.signal));",
            ["lost-registration"],
        ),
    ],
)
def test_going_back(project, open_tab, code, expected):
    project.write({"index.html": f'<script type="module">{OFFER}{code}</script>', "b.html": "B"})
    assert project.rules(select=RULES) == expected
    tab = open_tab()
    assert tab.names()
    tab.leave_and_return("b.html")
    assert failures(tab) == expected


@pytest.mark.parametrize("event", ["popstate", "hashchange", "turbo:load"])
@pytest.mark.parametrize(
    ("listener", "expected"),
    [("() => offer()", ["missing-teardown"]), ("() => { stop?.abort(); start(); }", [])],
)
def test_a_listener_for_each_navigation(project, open_tab, event, listener, expected):
    turbo = "node_modules/@hotwired/turbo/dist/turbo.es2017-umd.js"
    head = f'<script src="{turbo}"></script>' * (event == "turbo:load")
    head += '<script type="module" src="app.js"></script>'
    targets = ["a.html", "b.html"] if event == "turbo:load" else ["#a", "#b"]
    links = "".join(f'<a href="{target}">Go</a>' for target in targets)
    pages = dict.fromkeys(("index.html", "a.html", "b.html"), f"<head>{head}</head><body>{links}")
    project.write({**pages, "app.js": f"{OFFER}{ANEW} addEventListener('{event}', {listener});"})
    assert project.rules(select=RULES) == expected
    install(project)
    tab = open_tab()
    for target in targets:
        tab.page.click(f'[href="{target}"]')
        tab.page.wait_for_url(f"**/*{target}")
        tab.tools()
    assert failures(tab) == expected


def on(event, code):
    return f"document.addEventListener('astro:{event}', () => {{ {code} }});"


ASTRO = [
    ("", ONCE, []),
    ("", ONCE + on("before-swap", "stop.abort()"), ["lost-registration"]),
    ("", ONCE + on("before-preparation", "stop.abort()"), ["lost-registration"]),
    ("", ONCE + on("after-swap", "stop.abort()"), ["lost-registration"]),
    ("is:inline data-astro-rerun", ONCE + on("before-swap", "stop.abort()"), []),
    ("", on("page-load", "offer()"), ["missing-teardown"]),
    ("", "offer();" + on("after-swap", "offer()"), ["missing-teardown"]),
    (
        "",
        ANEW
        + "document.addEventListener('astro:page-load', start, { once: true });"
        + on("before-swap", "stop.abort()"),
        ["lost-registration"],
    ),
    ("", ANEW + on("page-load", "start()") + on("before-swap", "stop.abort()"), []),
]


def test_astros_client_router(project, open_tab):
    """One build serves all the cases, each of which has a layout and two pages of its own."""
    project.write({"package.json": '{"type": "module"}'})
    project.write({"astro.config.mjs": 'export default { base: "/dist" };'})
    for number, (attributes, code, expected) in enumerate(ASTRO):
        layout = f"src/layouts/Site{number}.astro"
        page = f'---\nimport Site from "../../layouts/Site{number}.astro";\n---\n<Site />'
        project.write({f"src/pages/{number}/{name}.astro": page for name in ("index", "next")})
        project.write(
            {
                layout: '---\nimport { ClientRouter } from "astro:transitions";\n---\n'
                f'<html><head><ClientRouter /></head><body><a href="next/">Next</a>'
                f"<script {attributes}>{{ {OFFER}{code} }}</script></body></html>"
            }
        )
        assert project.rules(layout, select=RULES) == expected, code
    build(project, "astro", "build")
    for number, (_, code, expected) in enumerate(ASTRO):
        tab = open_tab(f"dist/{number}/")
        assert tab.names(), code
        tab.page.evaluate(on("page-load", "window.hasSwapped = true"))
        tab.page.click("a")
        tab.page.wait_for_function("window.hasSwapped")
        assert failures(tab) == expected, code


ANGULAR = """
import "@angular/compiler";
import { Component, effect, provideZonelessChangeDetection, signal } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
OFFER
@Component({ selector: "#root", template: '<button (click)="add()">Add</button>' })
class Tray {
  packets = signal(0);
  constructor() { BODY }
  add() { this.packets.update((count) => count + 1); }
}
bootstrapApplication(Tray, { providers: [provideZonelessChangeDetection()] });
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("offer(undefined, () => this.packets());", []),
        ("const count = this.packets(); offer(undefined, () => count);", ["stale-state"]),
        (
            "effect(() => { this.packets(); offer(undefined, () => this.packets()); });",
            ["missing-teardown"],
        ),
        (
            "effect((onCleanup) => { const count = this.packets(), stop = new AbortController();"
            "offer(stop.signal, () => count); onCleanup(() => stop.abort()); });",
            [],
        ),
    ],
)
def test_angulars_signals(project, need, open_tab, body, expected):
    project.write({"tsconfig.json": '{"compilerOptions": {"experimentalDecorators": true}}'})
    project.write({"tray.ts": ANGULAR.replace("OFFER", OFFER).replace("BODY", body)})
    assert project.rules(select=RULES) == expected
    install(project)
    bundle_script(project, need("node"), 'import "./tray.ts";')
    tab = open_tab()
    tab.page.click("button")
    is_stale = tab.call("count_seeds") != {"result": "1"}
    assert failures(tab) + ["stale-state"] * is_stale == expected
