"""`probe --source`: where findings point, and the browser as an oracle for `list` and `check`."""

import json

import pytest
from helpers import ROOT, SAMPLES, definition, register
from probing import browser_script, form, found, page, serving

from webmcp_lint.engine.probed_lists import as_read

SEEN_BY_AGENT = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
WRAPPER = """export function offer(tool) {
  return document.modelContext.registerTool({ ...tool, execute: () => 1 });
}"""
GENERATED = """import { offer } from "./wrapper.js";
// Ünïcödé 😀 comes before the call.
for (const name of document.title.split(" ")) offer({ name, description: document.title[0] });
"""
# What an early browser did, for the samples that are written for it.
PREVIEW_API = """<script>navigator.modelContext = { provideContext: ({ tools }) =>
  tools.forEach((tool) => document.modelContext.registerTool(tool)) }</script>"""
MOUNTED = {
    "index.html": '<script type="module" src="main.jsx"></script>',
    "main.jsx": """import { createRoot } from "react-dom/client";
      import { Planner } from "./src/Planner";
      createRoot(document.body).render(<Planner />);""",
    "vite.config.js": "export default { resolve: { alias: { '@': '/src' } } };",
}
# What `list` shows as well: tools that the browser refuses, and those whose code never gets to it.
ABSENT = {
    "hotel": {"find_rooms", "cancel booking"},
    "allotment": {"check_bonfire_day", "get_gate_hours"},
}


def built(project, need, *arguments):
    (project.path / "node_modules").symlink_to(ROOT / "tests/node/node_modules")
    done = project.run("build", *arguments, command=need("vite"))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir() if path.is_dir()))
def test_probe_and_list_agree_on_each_sample(project, need, chromium, tmp_path, sample):
    project.copy_sample(sample)
    if sample == "notes":
        project.run("--fix", "--unsafe-fixes")
    listed = {(t["file"], t["line"], t["name"]): t for t in project.json("list")["tools"]}
    checked = project.json("--preset", "strict")
    if sample == "tea-shop":
        project.write({"index.html": project.read("index.html").replace("<h1>", PREVIEW_API)})
    if sample == "trip-planner":
        project.write(MOUNTED)
    if is_built := any(project.path.glob("src/*.[jt]sx")):
        built(project, need)
    browser = browser_script(tmp_path / "browser", chromium)
    with serving(project, browser, "dist" if is_built else ".") as site:
        report = site.json("/", "--source", ".", "--preset", "strict", "--save", "seen.json")
    for seen in json.loads(project.read("seen.json"))["tools"]:
        written = listed.pop((seen["file"], seen["line"], seen["name"]))
        keys = [key for key in SEEN_BY_AGENT if f"/{key}" not in written["lost"]]
        assert [as_read(seen[key]) for key in keys] == [written[key] for key in keys]
    assert {name for *_, name in listed} == ABSENT.get(sample, set())
    if sample not in ABSENT:
        assert project.json("diff", "seen.json", ".")["changes"] == []
    ours = ("refused-registration", "never-offered")
    keys = ("rule", "severity", "file", "line", "column", "message", "help")
    known = found(checked, *keys)
    assert [f for f in found(report, *keys) if f not in known and f[0] not in ours] == []


def test_probe_and_list_agree_on_a_hidden_field(project, site):
    field = '<input type=hidden name=code pattern="[a-z]+" toolparamdescription="The code.">'
    project.write({"index.html": form(fields=field)})
    site.run("/", "--save", "seen.json")
    (seen,), (written,) = (
        json.loads(project.read("seen.json"))["tools"],
        project.json("list")["tools"],
    )
    assert seen["inputSchema"] == written["inputSchema"]
    assert seen["inputSchema"]["properties"]["code"]["pattern"] == "[a-z]+"


def test_the_summary_says_where_each_tool_was_seen(project, site):
    code = register() + f"if (location.search) {{ {register('hold_film')} }}"
    project.write({"app/tools.js": code, "vendor.js": register("chat_with_us")})
    project.write({"index.html": page("import './app/tools.js'; import './vendor.js';")})
    report = site.json("/", "--source", "app", "--select", "never-offered")
    assert report["comparison"] == {
        "both": ["hold_book"],
        "source_only": ["hold_film"],
        "browser_only": ["chat_with_us"],
    }
    assert found(report, "severity", "file", "line") == [("info", "app/tools.js", 2)]
    assert found(site.json("/", "/?film", "--source", "app", "--select", "never-offered")) == []
    site.headers["/"] = {"Permissions-Policy": "tools=()"}
    assert found(site.json("/", "--source", "app")) == ["blocked-page"]


def test_a_finding_is_of_the_browsers_value_at_the_sources_line(project, site):
    code = """import { schema } from "./schema.js";
await document.modelContext.registerTool({
  name: "hold_book",
  description: document.title,
  inputSchema: schema,
  execute() {},
});"""
    schema = (
        "export const schema = {\n  type: 'object',\n  required: ['%s'], properties: {a: {}} };"
    )
    project.write({"src/tools.js": code, "src/schema.js": schema % "a"})
    project.write(
        {"live/tools.js": code, "live/schema.js": (schema % "b").replace("{}", "{type: 1}")}
    )
    project.write({"index.html": page("import './live/tools.js';", "<title>TODO</title>")})
    report = site.json(
        "/",
        "--source",
        "src",
        "--select",
        "vague-description,schema",
        "--ignore",
        "missing-property-description",
    )
    assert found(report, "rule", "file", "line") == [
        ("invalid-schema", "src/schema.js", 3),
        ("unknown-required", "src/schema.js", 3),
        ("vague-description", "src/tools.js", 4),
    ]
    assert ["another version" in f["help"] for f in report["findings"]] == [True, True, False]


def test_namesakes_are_told_apart_by_their_pages(project, site):
    markup = form(fields="<input name=title>")
    project.write({"a.html": markup.replace("title>", "year>"), "b.html": f"\n{markup}"})
    report = site.json("/b.html", "--source", ".")
    assert found(report, "rule", "file", "line") == [("missing-property-description", "b.html", 2)]


def test_a_computed_name_is_traced_to_its_definition(project, site):
    code = """const kind = document.title;
await document.modelContext.registerTool({
  name: `find_${kind}`, description: `Look for ${kind} on the shelves.`, execute() {},
  inputSchema: { type: "object", properties: { zzz: { type: "string" } } },
});"""
    markup = (
        '<form toolname="hold_{{ kind }}" tooldescription="Keep {{ kind }} at the desk for a day.">'
    )
    markup += "\n<input name=yyy></form>"
    project.write({"src/tools.js": code, "src/form.twig": markup})
    rendered = markup.replace("{{ kind }}", "maps")
    project.write(
        {"index.html": page("import './src/tools.js';", f"<title>maps</title>{rendered}")}
    )
    flags = ("--source", "src", "--select", "missing-property-description")
    assert found(site.json("/", *flags), "tool", "file", "line") == [
        ("find_maps", "src/tools.js", 4),
        ("hold_maps", "src/form.twig", 2),
    ]
    project.run("src", "--baseline", "known.json", "--update-baseline")
    assert found(site.json("/", *flags, "--baseline", "known.json")) == []


def test_a_fetched_tool_is_shown_in_its_document(project, site):
    code = """const { paths } = await (await fetch("api/openapi.json")).json();
for (const { get } of Object.values(paths)) {
  const properties = Object.fromEntries(get.parameters.map((it) => [it.name, it.schema]));
  await document.modelContext.registerTool({
    name: get.operationId, description: get.summary, inputSchema: { type: "object", properties },
    execute() {} });
}"""
    parameter = {"name": "shelf", "in": "query", "schema": {"type": "text"}}
    operation = {"operationId": "find_books", "summary": "TODO", "parameters": [parameter]}
    unnamed = {"summary": "List the films.", "parameters": []}
    text = json.dumps({"paths": {"/a": {"get": operation}, "/b": {"get": unnamed}}}, indent=1)
    project.write({"index.html": page(code), "api/openapi.json": text, "api/other.json": text})
    report = site.json("/", "--source", ".", "--select", "description,invalid-schema,registration")
    lines = text.splitlines()
    assert {(f["file"], lines[f["line"] - 1].strip()) for f in report["findings"]} == {
        ("api/openapi.json", '"summary": "TODO",'),
        ("api/openapi.json", '"type": "text"'),
        ("api/openapi.json", '"summary": "List the films.",'),
    }
    assert report["comparison"]["browser_only"] == ["find_books"]


@pytest.mark.parametrize("maps", ["true", "inline", "false", None])
def test_a_generated_tool_is_shown_at_its_call(project, site, need, maps):
    project.write({"src/main.js": GENERATED, "src/wrapper.js": WRAPPER.replace("\n", "\r\n")})
    project.write({"index.html": page("import './src/main.js';", "<title>hold_a hold_b</title>")})
    if maps:
        built(project, need, "--sourcemap", maps, "--base", "./")
    report = site.json(
        "/dist/" if maps else "/", "--source", "src", "--select", "vague-description"
    )
    assert found(report, "tool") == [("hold_a",), ("hold_b",)]
    for finding in report["findings"]:
        if maps == "false":
            assert finding["file"].startswith(site.at("/dist/assets/"))
        else:
            assert (finding["file"], finding["line"], finding["column"]) == (
                "src/wrapper.js",
                2,
                32,
            )


def test_comments_and_overrides_of_the_source_apply(project, site):
    def vague(name):
        return register(name).replace(f"Keep {name} at the desk.", "TODO")

    files = {
        "a.js": f"// webmcp-lint-disable-next-line vague-description\n{vague('hold_a')}",
        "b.js": vague("hold_b"),
        "d.js": f"// webmcp-lint-disable-next-line invalid-name\n{register('a b')}",
    }
    config = "overrides: [{ files: b.js, rules: { vague-description: error } }]"
    project.write(files | {".webmcp-lint.yaml": config})
    project.write({"index.html": page("".join(f"import './{name}';" for name in files))})
    report = site.json("/", "--source", ".", "--ignore", "similar-descriptions")
    assert found(report, "file", "severity") == [("b.js", "error")]
    assert report["summary"]["suppressed"] == 2


def test_a_refusal_is_not_lost_to_another_place_or_another_rule(project, site):
    ignoring = "// webmcp-lint-disable-next-line {}\n" + register("a b")
    project.write({"a.html": page(ignoring.replace("{}", "invalid-name", 1))})
    project.write({"b.html": page(ignoring.replace("{}", "duplicate-name", 1))})
    fetching = "document.modelContext.registerTool(await (await fetch('made/t.json')).json());"
    project.write({"c.html": page(fetching), "made/t.json": '{"name": "c d", "description": "C"}'})
    project.write({".webmcp-lint.yaml": "exclude: made/"})
    report = site.json("/a.html", "/b.html", "/c.html", "--source", ".")
    assert found(report, "rule", "file") == [("refused-registration", f"{n}.html") for n in "bc"]


def test_check_and_probe_share_a_baseline(project, site, tmp_path):
    flags = ("--baseline", "known.json")
    refused = f"document.modelContext.registerTool({definition('a b')});"
    code = register(
        "hold_book", "inputSchema: { type: 'object', required: ['a'], properties: {} },"
    )
    project.write({"index.html": page(code + refused), "other.html": page(register("c d"))})
    project.run(*flags, "--update-baseline")
    of_check = json.loads(project.read("known.json"))
    assert found(site.json("/", "--source", "index.html", *flags)) == []
    assert found(site.json("/", *flags)) == ["refused-registration", "unknown-required"]

    assert site.run("/", "/other.html", *flags, "--update-baseline").returncode == 0
    both = project.read("known.json")
    assert json.loads(both)["findings"] == of_check["findings"]
    assert "stale" not in project.run(*flags).stderr
    project.run(*flags, "--update-baseline")
    site.run("/", *flags, "--update-baseline")
    assert project.read("known.json") == both

    project.write({"index.html": page(f"\n\n{code}{register('e f')}")})
    with serving(project, site.browser) as preview:
        done = preview.run("/", "/other.html", *flags, "--format", "json")
    assert found(json.loads(done.stdout), "tool") == [("e f",)]
    assert "1 stale finding" in done.stderr
