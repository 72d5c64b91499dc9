import pytest
from helpers import register

from webmcp_lint.engine.fixing import fix_in_memory
from webmcp_lint.model.findings import Edit, Finding, Fix, Severity
from webmcp_lint.source.store import Store

OLD = register().replace("document", "navigator")
CONTEXT = "{ registerTool(tool: object): void }"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "if (typeof navigator !== 'undefined' && 'modelContext' in navigator) "
            "window.navigator.modelContext.registerTool(t)",
            "if (typeof document !== 'undefined' && 'modelContext' in document) "
            "window.document.modelContext.registerTool(t)",
        ),
        (
            "import '@mcp-b/global'\nconst a = 1\nnavigator.modelContext.registerTool(t)",
            "import '@mcp-b/global'\nconst a = 1\n"
            ";(document.modelContext ?? navigator.modelContext).registerTool(t)",
        ),
        (
            "document.modelContext.registerTool({ ...t, name: 'ab',\n  annotations: {\n"
            "    destructiveHint: true, // why\n  } })",
            "document.modelContext.registerTool({ ...t, name: 'ab',\n  annotations: {\n"
            "    destructiveHint: true, // why\n    consequentialHint: true,\n  } })",
        ),
        (
            "document.modelContext.registerTool({ name: 'ab', description: 'C d.', handler })",
            "document.modelContext.registerTool({ name: 'ab', description: 'C d.', "
            "execute: handler })",
        ),
    ],
)
def test_safe_fixes_keep_the_style(project, before, after):
    project.write({"a.js": before}).run("--fix")
    assert project.read("a.js") == after


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": OLD, "b.js": "navigator.modelContext?.clearContext();"},
        {"a.js": OLD.replace("() => 1", "(input, client) => client.requestUserInteraction(ask)")},
    ],
    ids=["wakes a removed method", "wakes a confirmation"],
)
def test_a_fix_that_could_break_something_is_unsafe(project, files):
    project.write({"package.json": "{}"} | files).run("--fix")
    assert project.read("a.js") == files["a.js"]
    project.run("--fix", "--unsafe-fixes")
    assert project.read("a.js") != files["a.js"]


def test_typescript_that_compiled_still_does(project, need):
    compiler = need("tsc")
    sources = {
        "cast.ts": (
            f"type Nav = Navigator & {{ modelContext?: {CONTEXT} }};\n"
            f"(navigator as Nav).modelContext?.registerTool({{}});"
        ),
        "alias.ts": (
            f"const nav = navigator as Navigator & {{ modelContext?: {CONTEXT} }};\n"
            f"if (nav.modelContext) nav.modelContext.registerTool({{}});"
        ),
        "any.ts": (
            "if ('modelContext' in navigator) (navigator as any).modelContext.registerTool({});"
        ),
        "global.ts": (
            f"declare global {{ interface Navigator {{ modelContext?: {CONTEXT} }} }}\n"
            f"if (navigator.modelContext) navigator.modelContext.registerTool({{}});"
        ),
        "other.ts": "navigator.modelContext?.registerTool({});",
    }
    project.write({name: f"{text}\nexport {{}};\n" for name, text in sources.items()})
    project.write(
        {"tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}'}
    )
    assert project.run(command=compiler).stdout == ""
    assert project.run("--fix", "--select", "legacy-entry-point").returncode == 0
    assert project.run(command=compiler).stdout == ""


def test_a_fix_that_would_not_parse_is_refused(project):
    store = Store()
    span = store.file(str(project.write({"a.js": "run();"}).path / "a.js")).line_span(1)
    fix = Fix("Break it", (Edit(span, "run(;"),), safe=True)
    finding = Finding("a", "api", Severity.ERROR, "", "", span, fix=fix)
    rewrites, refusals = fix_in_memory(store, lambda: [finding], unsafe=False)
    assert (rewrites, [r.reason for r in refusals]) == ([], ["it would no longer parse"])


def test_code_in_a_string_or_an_attribute_gets_only_safe_fixes_of_plain_words(project):
    tool = "{ name: 'find_loans', description: 'Find the loans by title.', handler: () => 1 }"
    old = f"navigator.modelContext?.provideContext({{ tools: [{tool}] }})".replace(
        "handler", "execute"
    )
    files = {
        "a.html": f'<p x-init="document.modelContext.registerTool({tool})"></p>',
        "b.js": f'export const GET = () => new Response("{old}");',
    }
    assert project.write(files).run("--fix", "--unsafe-fixes").returncode == 1
    assert project.read("a.html") == files["a.html"].replace("handler", "execute")
    assert project.read("b.js") == files["b.js"]
