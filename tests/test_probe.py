"""What `probe` records of a page, and what the rules make of it."""

import json
import re

import pytest
from helpers import ROOT, definition, examples, register
from probing import INSECURE_HOST, browser_script, form, found, names, page
from rendering import bundle_script
from test_trial_tokens import SIGN, meta, token

from webmcp_lint.rules.catalog import built_in_rules

API = "document.modelContext"
FETCHING = f"""for (const tool of await (await fetch("tools.json")).json()) {{
  await {API}.registerTool({{ ...tool, execute: () => fetch("called") }});
}}"""


def attempt(*arguments):
    return f"try {{ await {API}.registerTool({', '.join(arguments)}); }} catch {{}}\n"


def test_tools_from_a_fetched_document_are_linted_whole_and_never_called(project, site):
    shelf = {"type": "object", "properties": {"shelf": {"type": "string"}}, "required": ["row"]}
    tools = [
        {"name": name, "description": f"Put a {name[5:]} aside at the desk.", "inputSchema": shelf}
        for name in ("hold_book", "hold_film")
    ]
    submitting = form(more='action="submitted" toolautosubmit')
    project.write({"index.html": page(FETCHING, submitting), "tools.json": json.dumps(tools)})
    site.delays["/tools.json"] = 1
    report = site.json("/", "--select", "schema")
    assert (report["summary"]["tools"], report["summary"]["partial_tools"]) == (3, 0)
    errors = [f for f in report["findings"] if f["severity"] == "error"]
    assert [(f["rule"], f["tool"], f["file"], f["line"]) for f in errors] == [
        ("unknown-required", "hold_book", site.at(), 4),
        ("unknown-required", "hold_film", site.at(), 4),
    ]
    assert all(f["tool"] in f["message"] and f["page"] == site.at() for f in report["findings"])
    assert set(site.requests) <= {"/", "/tools.json", "/favicon.ico"}


@pytest.mark.parametrize("key", ["refused-registration", "blocked-page", "never-offered"])
def test_examples_do_what_the_page_says(project, site, key):
    results = {}
    for heading, (language, code) in examples(built_in_rules()[key]).items():
        if language == "http":
            site.headers["/"], code = dict([code.strip().split(": ")]), ""
        project.write({"index.html": page(code)})
        results[heading] = [rule for rule in found(site.json("/", "--source", ".")) if rule == key]
    assert results == {"bad": [key], "good": []}


def test_the_browser_refuses_just_the_recorded_cases(project, site):
    cases = {
        "Duplicate tool name": (definition("hold_book"), "Rename one"),
        "Invalid tool name": (definition("a b"), "ASCII letters"),
        "Description is required": ("{ name: 'c', description: '', execute() {} }", "Say what"),
        "'execute'": ("{ name: 'd', description: 'D', handler() {} }", "a function"),
        "'inputSchema'": (definition("e", "inputSchema: 'text',"), "JSON Schema object"),
        "BigInt": (definition("f", "inputSchema: { const: 1n },"), "Correct what"),
        "exposedTo": (f"{definition('g')}, {{ exposedTo: ['*'] }}", "in full"),
        "'signal'": (f"{definition('h')}, {{ signal: null }}", "controller.signal"),
        "already aborted": (f"{definition('i')}, {{ signal: AbortSignal.abort() }}", "new Abort"),
        "not of type": ("'j', {}, () => 1", "one object"),
    }
    project.write({"index.html": page(register() + "".join(attempt(c) for c, _ in cases.values()))})
    report = site.json("/", "--select", "registration")
    assert [f["tool"] for f in report["findings"] if f["severity"] != "error"] == ["i"]
    for finding, (reason, (_, advice)) in zip(report["findings"], cases.items(), strict=True):
        assert reason in finding["message"] and advice in finding["help"]
    assert len(report["pages"][0]["refusals"]) == len(cases)


def test_a_tool_that_the_page_withdraws_is_no_refusal(project, site):
    twice = f"""for (const keeps of [false, true]) {{
      const controller = new AbortController();
      {API}.registerTool({definition()}, {{ signal: controller.signal }}).catch(() => {{}});
      if (!keeps) controller.abort(new Error("unmounted"));
    }}
    const once = new AbortController();
    await {API}.registerTool({definition("while_loading")}, {{ signal: once.signal }});
    once.abort();"""
    project.write({"index.html": page(twice)})
    report = site.json("/", "--select", "registration")
    assert (names(report), found(report)) == ([["hold_book"]], [])


@pytest.mark.parametrize("version", ["4.0.0", "5.1.0"])
def test_a_refusal_behind_a_polyfill_is_told_once(project, site, need, version):
    calls = register() + attempt(definition()) + attempt(definition("a b"))
    code = f"import 'mcp-b-global-{version}'; (async () => {{ {calls} }})();"
    bundle_script(project, need("node"), code)
    report = site.json("/", "--select", "registration")
    assert (names(report), found(report, "tool")) == ([["hold_book"]], [("a b",), ("hold_book",)])


def test_a_page_that_replaces_built_ins_hides_nothing(project, site):
    code = "window.Promise = class extends Promise {}; console.debug = JSON.stringify = () => {};"
    code += register() + attempt(definition("a b")) + "//# sourceURL=http://[name]/x.js\n"
    project.write({"index.html": page(code)})
    report = site.json("/", "--select", "registration")
    assert (names(report), found(report, "tool")) == ([["hold_book"]], [("a b",)])


def test_a_form_is_judged_on_each_page_where_it_differs(project, site):
    project.write({"a.html": form("pay_fine"), "b.html": form("pay_fine", more="toolautosubmit")})
    report = site.json("/a.html", "/b.html", "/b.html?again", "--select", "forms")
    assert found(report, "rule", "page") == [("unsafe-autosubmit", site.at("/b.html"))]


def test_the_page_behaves_as_it_does_unwatched(project, site):
    code = f"""const seen = new Promise((resolve) => {{ onunhandledrejection = resolve; }});
    {API}.registerTool({definition("a b")});
    const {{ reason }} = await seen;
    const isNative = String({API}.registerTool).includes("[native code]");
    const answer = await {API}.registerTool({definition()});
    await fetch(`saw?${{[reason.name, isNative, answer, setTimeout.name]}}`);"""
    project.write({"index.html": page(code)})
    site.json("/")
    assert "/saw?InvalidStateError,true,,setTimeout" in site.requests


def test_keys_that_the_browser_drops_are_judged(project, site):
    code = [
        register("hold_book", "parameters: { type: 'object', properties: { a: {} } },"),
        register("hold_film", "annotations: { readOnlyHint: 'false' }, title: 'Hold',"),
        attempt(definition("hold_map"), "new AbortController().signal"),
        attempt(definition("hold_disc"), "{ exposedTo: ['https://*.shop.test'] }"),
        register("hold_game", "inputSchema: { _def: { typeName: 'ZodObject' } },"),
    ]
    project.write({"index.html": page("".join(code))})
    rules = "ignored-field,invalid-annotation,overbroad-exposure,unconverted-schema"
    assert found(site.json("/", "--select", rules, "--save", "tools.json"), "tool", "rule") == [
        ("hold_book", "ignored-field"),
        ("hold_disc", "overbroad-exposure"),
        ("hold_film", "invalid-annotation"),
        ("hold_game", "unconverted-schema"),
        ("hold_map", "ignored-field"),
    ]
    saved = {tool["name"]: tool for tool in json.loads(project.read("tools.json"))["tools"]}
    assert saved["hold_film"]["title"] == "Hold"
    assert saved["hold_disc"]["exposedTo"] == ["https://*.shop.test"]


def test_each_frame_is_recorded(project, site):
    other = site.at("/", "localhost")
    frames = f"""<iframe src="near.html"></iframe><iframe src="{other}advert.html"></iframe>
      <iframe src="{other}far.html" allow="tools"></iframe><iframe src="{other}shut.html"></iframe>
      <iframe srcdoc='{form("find_maps")}'></iframe>"""
    project.write({"index.html": page(register(), frames), "advert.html": "<p>"})
    project.write({"near.html": page(register()), "far.html": page(register("hold_film"))})
    project.write({"shut.html": page(attempt(definition("hold_disc")), form())})
    report = site.json("/", "--select", "registration,api")
    assert sorted((tool["name"], tool["frame"]) for tool in report["pages"][0]["tools"]) == [
        ("find_maps", site.at("/#inline-frame")),
        ("hold_book", site.at()),
        ("hold_book", site.at("/near.html")),
        ("hold_film", f"{other}far.html"),
    ]
    assert found(report, "rule", "tool", "file") == [
        ("refused-registration", name, f"{other}shut.html") for name in ("find_films", "hold_disc")
    ]
    assert all('allow="tools"' in finding["help"] for finding in report["findings"])


def test_each_of_chromiums_form_issues_has_its_finding(project, site):
    forms = {
        "MissingToolName": ('<form tooldescription="Find films."></form>', "missing-field"),
        "MissingToolDescription": ('<form toolname="find_films"></form>', "missing-field"),
        "ParameterMissingName": (form(fields="<label>Title <input></label>"), "lost-form-field"),
        "RequiredParameterMissingName": (
            form(fields="<label>Year <input required></label>"),
            "lost-form-field",
        ),
        "ParameterMissingTitleAndDescription": (
            form(fields="<input name=title>"),
            "missing-property-description",
        ),
    }
    project.write({f"{kind}.html": markup for kind, (markup, _) in forms.items()})
    report = site.json(*(f"/{kind}.html" for kind in forms), "--ignore", "description")
    for seen, (kind, (_, rule)) in zip(report["pages"], forms.items(), strict=True):
        assert [issue["kind"] for issue in seen["form_issues"]] == [f"FormModelContext{kind}"]
        assert [f["rule"] for f in report["findings"] if f["page"] == seen["address"]] == [rule]


def test_forms_are_read_as_the_page_has_them(project, site):
    trap = '<p class="away"><label>Website <input name="website" tabindex="-1"></label></p>'
    clobbering = "".join(
        f"<label>The film's {name} <input name={name}></label>"
        for name in ("elements", "attributes", "localName", "childNodes", "parentElement")
    )
    hidden = form("pay_fine", "<label>PIN <input name=pin type=password></label>", "toolautosubmit")
    markup = [
        '<link rel="stylesheet" href="style.css"><div id="host"></div>',
        form("find_films", trap + clobbering, 'id="films"') + '<input form="films" id="year">',
        form("find_films") + form("find maps") + '<form tool-name="find_discs"></form>',
    ]
    code = f"host.attachShadow({{ mode: 'closed' }}).innerHTML = `{hidden}`;"
    project.write({"index.html": page(code, "".join(markup))})
    project.write({"style.css": ".away { position: absolute; left: -9999px }"})
    report = site.json("/", "--select", "forms,registration,sensitive-parameter")
    assert names(report) == [["find_films", "pay_fine"]]
    assert found(report) == [
        "exposed-spam-trap",
        "invalid-name",
        "invalid-tool-attribute",
        "lost-form-field",
        "refused-registration",
        "sensitive-parameter",
        "unsafe-autosubmit",
    ]
    assert any('`find_films`, `<input id="year">`' in f["message"] for f in report["findings"])


def test_a_form_is_refused_only_if_it_stays_without_its_tool(project, site):
    swap = """const [old] = document.forms;
    old.after(old.cloneNode(true));
    setTimeout(() => old.remove(), 200);"""
    anew = "setInterval(() => { document.body.innerHTML = document.body.innerHTML; }, 20);"
    project.write({"swapped.html": page(swap, form()), "anew.html": page(anew, form("find_maps"))})
    project.write({"keyed.html": form("find_discs")})
    site.headers["/keyed.html"] = {"Origin-Agent-Cluster": "?0"}
    keyed = site.at("/keyed.html", "localhost")
    report = site.json("/swapped.html", "/anew.html", keyed, "--select", "registration")
    assert names(report) == [[], ["find_maps"], []]
    assert found(report, "rule", "tool") == [
        ("refused-registration", name) for name in ("find_discs", "find_films")
    ]


def test_a_schema_past_the_limit_is_not_called_whole(project, site):
    code = "let s = {}; for (let n = 0; n < 600; n++) s = { properties: { a: s } };"
    project.write({"index.html": page(code + register("hold_book", "inputSchema: s,"))})
    report = site.json("/", "--select", "linter")
    assert (report["summary"]["partial_tools"], found(report)) == (1, ["unresolved-definition"])


def test_a_blocked_page_is_one_error_that_says_which_cause(project, site):
    code = page(f"await {API}?.registerTool({definition()});", form())
    project.write({"index.html": code, "shut.html": code})
    site.headers["/shut.html"] = {"Permissions-Policy": "tools=()"}
    report = site.json("/shut.html", site.at("/", INSECURE_HOST), "--source", ".", "--quiet")
    assert [seen["blocked"] for seen in report["pages"]] == ["header", "insecure"]
    assert found(report) == ["blocked-page"] * 2
    by_policy, by_address = (finding["message"] for finding in report["findings"])
    assert "permissions policy" in by_policy and "`hold_book` or `find_films`" in by_policy
    assert "insecure" in by_address


def test_a_visitor_needs_a_valid_token(project, site, need, chromium, tmp_path):
    origin = site.at("")
    unsigned = [token(2, origin=origin), token(-2, origin=origin), token(2)]
    signed = project.run("-e", SIGN, json.dumps(unsigned), command=need("node"))
    key, (valid, expired, foreign) = json.loads(signed.stdout)
    code = f"if ({API}) {{ {register()} {attempt(definition('a b'))} }}"
    polyfill = "<script>document.modelContext = { registerTool: async () => {} }</script>"
    heads = [meta(valid), "", meta(expired), meta(foreign), "", polyfill]
    project.write({f"{number}.html": page(code, head) for number, head in enumerate(heads)})
    site.headers["/1.html"] = {"Origin-Trial": valid}
    browser = browser_script(tmp_path / "trusting", chromium, f"--origin-trial-public-key={key}")
    pages = [f"/{number}.html" for number in range(len(heads))]
    report = site.json(*pages, "--as-visitor", "--select", "blocked-page", browser=browser)
    assert names(report) == [["hold_book"]] * 2 + [[]] * 4
    assert [len(seen["refusals"]) for seen in report["pages"]] == [1, 1, 0, 0, 0, 0]
    causes = ["has expired", "for another origin", "no origin-trial token", "no origin-trial token"]
    for cause, finding in zip(causes, report["findings"], strict=True):
        assert cause in finding["message"] and "no API" in finding["message"]


def test_tools_are_compared_only_with_those_of_their_page(project, site):
    def alike(name):
        return register(name).replace(f"Keep {name}", "Keep a thing for the reader")

    project.write({"a.html": page(alike("hold_book")), "b.html": page(alike("keep_book"))})
    project.write({"c.html": page(alike("hold_film") + alike("keep_film"))})
    report = site.json("/a.html", "/b.html", "/c.html", "--select", "similar-descriptions")
    assert found(report, "tool", "page") == [("keep_film", site.at("/c.html"))]


def test_the_config_and_the_flags_apply(project, site):
    house = (
        "{ id: has-title, message: Give a title., severity: error, schema: {required: [title]} }"
    )
    config = f"house-rules: [{house}]\nrules: {{ refused-registration: warning }}"
    project.write({".webmcp-lint.yaml": config, "index.html": page(register() + register())})
    report = site.json("/", "--select", "has-title,registration")
    assert found(report, "rule", "severity") == [
        ("has-title", "error"),
        ("refused-registration", "warning"),
    ]
    assert site.run("/").returncode == 1
    assert site.run("/", "--ignore", "house").returncode == 0
    assert site.run("/", "--ignore", "house", "--max-warnings", "0").returncode == 1


def test_a_pages_text_stays_text_in_every_format(project, site):
    nasty = json.dumps("x\x1b[2J\n::error::a ##[error]b ##vso[c] \u202e\ud800")
    code = f"alert({nasty});" + attempt(f"{{ name: {nasty}, description: 'A', execute() {{}} }}")
    code += register("hold_book", f"inputSchema: {{ properties: {{ [{nasty}]: {{}} }} }},")
    project.write({"index.html": page(f"/* \x1b[2J */ {code}")})
    for name in ("text", "concise", "json", "sarif", "github", "gitlab"):
        done = site.run("/", "--format", name)
        assert done.returncode == 1, done.stderr
        for line in (done.stdout + done.stderr).split("\n"):
            assert not {"\x1b", "\u202e"} & set(line) and not re.search(r"##(vso)?\[", line)
            assert not line.lstrip().startswith("::error::") and ",file=" not in line


def test_sarif_with_addresses_is_valid(project, site, need):
    project.write({"index.html": page(register("a b"), form(fields="<input>"))})
    site.run("/?a[]=1|2#x", "--format", "sarif", "--output", "out.sarif")
    results = json.loads(project.read("out.sarif"))["runs"][0]["results"]
    places = {r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results}
    assert places and all(place.startswith(site.at("/?a%5B%5D=1%7C2")) for place in places)
    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    done = project.run("validate", "out.sarif", command=need("sarif-multitool"), env=env)
    assert ": error " not in done.stdout and "Analysis completed" in done.stdout


def test_the_documented_run_is_real(project, site):
    shown = (ROOT / "docs/probe.md").read_text().partition("--source .\n")[2].partition("```")[0]
    holds = """const hold = {
  name: "hold book",
  description: "Keep a book at the desk.", execute() {} };
document.modelContext.registerTool(hold);"""
    about = {
        "description": "List the branches of the library.",
        "annotations": {"readOnlyHint": True},
    }
    code = register("find_books", "annotations: { readOnlyHint: true },") + FETCHING
    code = code.replace("Keep find_books at the desk", "Find books in the catalogue by title")
    project.write({"index.html": page(code, '<script src="src/holds.js"></script>')})
    project.write({"src/holds.js": holds})
    project.write({"tools.json": json.dumps([{"name": "list_branches", **about}])})
    done = site.run("/", "--source", ".")
    assert done.stdout.replace(site.at(), "http://localhost:5173/") == shown
