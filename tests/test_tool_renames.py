"""A rename updates the name's other uses, or is not offered."""

import pytest
from fixing import findings_of, fix, offers
from helpers import register

CONFIG = {".webmcp-lint.yaml": "rules: {name-style: {style: snake_case}}"}
TOOL = register("findBooks")
MC = "document.modelContext"
NAMED = TOOL.replace('"findBooks",', "NAME,")


@pytest.mark.parametrize(
    "files",
    [
        {"b.js": f'{MC}.addEventListener("toolactivated", (e) => e.toolName === "findBooks");'},
        {"b.js": "on(({ toolName }) => { switch (toolName) { case 'findBooks': go(); } });"},
        {"b.js": f"const mc = {MC}; mc.unregisterTool(`findBooks`);"},
        {"b.js": f"(await {MC}.getTools()).find((tool) => tool.name === 'findBooks');"},
        {"b.js": register("hold_book").replace("Keep", "After `findBooks`, keep")},
        {"b.js": "// Goes with findBooks.\nfind('form[toolname=\"findBooks\"]');"},
        {"b.html": '<form toolname="findBooks" tooldescription="Find the books."></form>'},
        {"b.jsx": 'export default () => <form toolname="findBooks" tooldescription="Find." />;'},
        {"a.js": f"const NAME = 'findBooks'; {NAMED} {MC}.unregisterTool(NAME);console.log(NAME);"},
    ],
)
def test_the_other_uses_are_renamed_too(project, files):
    files = {"a.js": TOOL} | files
    project.write(CONFIG | files)
    fix("name-style", unsafe=True)
    assert {name: project.read(name) for name in files} == {
        name: text.replace("findBooks", "find_books") for name, text in files.items()
    }


def test_a_function_of_the_same_name_stays(project):
    code = "import { findBooks } from 'a'; // findBooks is slow.\nfindBooks();"
    project.write(CONFIG | {"a.js": TOOL + code})
    fix("name-style", unsafe=True)
    assert project.read("a.js") == register("find_books") + code


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.js", "const handlers = { findBooks() {} };"),
        ("b.js", "const handlers = { findBooks };"),
        ("b.js", "if (request.action === 'findBooks') go();"),
        ("b.js", "fetch('/api/findBooks');"),
        ("b.js", "on((e) => e.toolName.startsWith('find'));"),
        ("b.js", "on((e) => e.toolName === `find${what}`);"),
        ("b.js", "find('[toolname^=find]');"),
        ("b.js", "call('find_books');"),
        ("b.js", f"{MC}.unregisterTool('find' + 'Books');"),
        ("b.js", "export function findBooks() {} on((e) => actions[e.toolName]());"),
        ("b.html", "<button data-tool=findBooks>"),
        ("tests/a.test.js", "call('findBooks');"),
        ("style.css", "[toolname=findBooks] { color: red }"),
        ("server.py", "TOOLS = {'findBooks': find}"),
        ("a.js", f"const NAME = 'findBooks'; {NAMED}".replace("\n", " fetch(`/api/${NAME}`);")),
        (
            "a.js",
            TOOL.replace("await", "const t =").replace(f"{MC}.registerTool", "")[:-1]
            + f"{MC}.registerTool(t); run[t.name]();",
        ),
    ],
)
def test_a_use_that_cannot_be_updated_is_named(project, name, text):
    project.write(CONFIG | {"a.js": TOOL, name: text})
    (finding,) = findings_of("name-style")
    assert finding.fix is None
    assert f" at {name}:1" in finding.withheld


@pytest.mark.parametrize("other", ["find_books", "find-books"])
def test_two_tools_never_get_one_name(project, other):
    project.write(CONFIG | {"a.js": TOOL + register(other)})
    assert set(offers("name-style")) == {"none"}


def test_a_name_that_is_part_of_another_stays(project):
    longer = NAMED.replace("NAME", "NAME + '_due'")
    project.write(CONFIG | {"a.js": f"const NAME = 'findBooks'; {NAMED} {longer}"})
    assert offers("name-style") == ["none", "none"]


def test_a_rename_waits_until_its_rule_is_picked(project):
    page = f"""<form toolname="submit_review" tooldescription="Add a review."></form>
    <script type="module">
    for (const name of ["cart.add", "cart.open", "menu.open"]) {MC}.registerTool({{ name, ...t }});
    {MC}.addEventListener("toolactivated", (e) => e.toolName === "submit_review" && highlight());
    </script>""".replace("name, ...t", "name, description, execute")
    done = project.write({"a.html": page}).run("--fix", "--unsafe-fixes")
    assert project.read("a.html") == page
    assert "add `--select name-style`" in done.stdout
    assert "Fixable" not in done.stdout
    project.run("--fix", "--unsafe-fixes", "--select", "name-style")
    assert project.read("a.html") == page.replace("submit_review", "review.submit")
