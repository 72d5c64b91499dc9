import pytest

from webmcp_lint.engine.fixing import fix_in_memory
from webmcp_lint.model.findings import Edit, Finding, Fix, Severity
from webmcp_lint.source.store import Store


@pytest.mark.parametrize(
    ("before", "after"),
    [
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
