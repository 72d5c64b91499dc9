"""The rules about what a handler does, beside what Chromium does with the same code."""

import json

import pytest

import webmcp_lint

TEXT = 'inputSchema: { type: "object", properties: { text: { type: "string" } } },'


def tool(body, name="hold_book", more=""):
    return (
        f'document.modelContext.registerTool({{ name: "{name}", description: "Keep it.", {more}\n'
        f"  async execute({{ text }}) {{ {body} }} }});\n"
    )


def page(*code):
    return f'<div id="panel"></div><script type="module">{"".join(code)}</script>'


WAIT = "await new Promise((resolve) => setTimeout(resolve, 1400));"


@pytest.mark.parametrize(
    ("body", "is_lost"),
    [
        (f'location.assign("other.html"); {WAIT}', True),
        (f'window.open("other.html", "_self"); {WAIT}', True),
        (f"location.reload(); {WAIT}", True),
        ('setTimeout(() => location.assign("other.html"), 100);', False),
        ('location.href = "#shelf";', False),
        ('history.pushState(null, "", "other.html");', False),
    ],
)
def test_leaving_the_page(project, open_tab, body, is_lost):
    frame = page(tool(f'{body} return "done";'))
    index = '<iframe src="frame.html"></iframe>'
    project.write({"index.html": index, "frame.html": frame, "other.html": "Other"})
    assert bool(project.rules(select=["navigation-before-result"])) == is_lost
    assert (open_tab().call("hold_book") != {"result": "done"}) == is_lost


@pytest.mark.parametrize(
    ("body", "runs"),
    [
        ("panel.innerHTML = `<p>${text}</p>`;", True),
        ('panel.insertAdjacentHTML("beforeend", text.trim());', True),
        ("panel.innerHTML = JSON.stringify({ text });", True),
        ("panel.textContent = text;", False),
        ('panel.innerHTML = text.replaceAll("<", "&lt;");', False),
    ],
)
def test_input_as_markup(project, open_tab, body, runs):
    project.write({"index.html": page(tool(f"{body} return 1;", more=TEXT))})
    assert bool(project.rules(select=["unsafe-input"])) == runs
    tab = open_tab()
    tab.call("hold_book", text="<img src=absent.png onerror=window.ran=true>")
    tab.page.wait_for_function("[...document.images].every((image) => image.complete)")
    tab.tools()
    assert tab.page.evaluate("'ran' in window") == runs


@pytest.mark.parametrize(
    ("address", "text", "leaves"),
    [
        ("`/${text}`", "/other.example", True),
        ("`https://library.example${text}`", "@other.example", True),
        ("`/books/${text}`", "/other.example", False),
        ("`/?q=${text}`", "//other.example", False),
    ],
)
def test_input_that_can_name_the_host(project, open_tab, address, text, leaves):
    # The address is only parsed: this page's `location` is never set.
    body = f"return new URL({address}, location.href).host;"
    project.write({"index.html": page(tool(body, more=TEXT))})
    project.write({"app.js": tool(f"location.assign({address});", more=TEXT)})
    assert bool(project.rules("app.js", select=["unsafe-input"])) == leaves
    assert (open_tab().call("hold_book", text=text) == {"result": "other.example"}) == leaves


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ('await fetch("absent", { method: "POST" }); return "done";', "unchecked-response"),
        ('try { await shelf.hold(text); } catch {} return "done";', "false-success"),
        ('save(text); return "done";', "false-success"),
        ('document.getElementById(text)?.click(); return "done";', "false-success"),
    ],
)
def test_a_failure_that_passes_for_done(project, open_tab, body, rule):
    save = "async function save(text) { await shelf.hold(text); }"
    project.write({"index.html": page(save, tool(body, more=TEXT))})
    assert project.rules(select=["handler"]).count(rule) == 1
    assert open_tab().call("hold_book", text="absent") == {"result": "done"}


def test_a_helpers_message_never_reaches_the_agent(project, open_tab):
    need = 'function need(text) { if (!text) throw new Error("Give a title."); }'
    project.write({"index.html": page(need, tool("need(text); return text;", more=TEXT))})
    assert project.rules(select=["handler"]) == ["throws-error"]
    assert open_tab().call("hold_book") == {"error": "UnknownError"}


def test_strict_also_reports_an_error_that_is_thrown_again(project):
    project.write({"app.js": tool("try { return await load(); } catch (error) { throw error; }")})
    assert "throws-error" not in project.rules()
    assert "throws-error" in project.rules(preset="strict")


def test_a_shared_helper_is_one_fault_unless_each_tool_has_to_change(project):
    helpers = "const show = (text) => { panel.innerHTML = text; location.reload(); };\n"
    tools = [tool("show(text); return 1;", name, TEXT) for name in ("first", "second")]
    project.write({"app.js": helpers + "".join(tools)})
    selected = ["unsafe-input", "navigation-before-result"]
    assert [(f.rule, f.line) for f in webmcp_lint.lint(select=selected).findings] == [
        ("unsafe-input", 1),
        ("navigation-before-result", 3),
        ("navigation-before-result", 5),
    ]
    project.write({"app.js": "// webmcp-lint-disable-next-line\n" + helpers + "".join(tools)})
    assert project.rules(select=selected) == []


def test_a_released_baseline_still_hides_a_throw_that_more_tools_now_reach(project):
    need = 'function need(text) { if (!text) throw new Error("Give a title."); return text; }\n'
    tools = tool("need(text); return 1;", "first") + tool("return need(text);", "second")
    known = {"file": "app.js", "rule": "throws-error", "tool": "second", "at": "throw", "count": 1}
    baseline = json.dumps({"version": 1, "findings": [known]})
    project.write({"app.js": need + tools, "baseline.json": baseline})
    found = project.json("--select", "throws-error", "--baseline", "baseline.json")
    assert [(f["tool"], f["line"]) for f in found["findings"]] == [("first", 3)]


def test_a_long_handler_costs_no_tool(project):
    body = "".join(f"shelf.rows[{n}].turn(text);" for n in range(900))
    loop = f"""for (const row of {list(range(400))}) document.modelContext.registerTool({{
      name: `turn_${{row}}`, description: "Turn one row.", execute() {{ {body} }} }});"""
    tools = project.write({"app.js": loop}).json("list")["tools"]
    assert [tool["complete"] for tool in tools] == [True] * 400
