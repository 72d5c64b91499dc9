"""What the language server keeps between edits, and what it must not."""

import tomllib

import pytest
from editing import Editing
from helpers import ROOT, definition, register

from webmcp_lint.discover import surface
from webmcp_lint.lsp.workspace import Workspace

SITE = {
    "package.json": "{}\n",
    ".webmcp-lint.yaml": "rules:\n  generic-name: off\n",
    "index.html": '<script type="module" src="a.js"></script>\n<script src="page.js"></script>\n'
    '<form toolname="find_book" tooldescription="Find a book by its title."></form>\n',
    "other.html": '<script type="module" src="b.js"></script>\n<script src="page.js"></script>\n',
    "kit.js": "export const offer = (tool) =>\n  document.modelContext.registerTool(tool);\n",
    "names.js": 'export const NAME = "hold_book";\nexport const shared = { type: "object" };\n',
    "a.js": 'import * as kit from "./kit.js";\nimport { NAME, shared } from "./names.js";\n'
    f"const offered = 1;\nkit.offer({definition('X', 'inputSchema: shared,')});\n".replace(
        '"X"', "NAME"
    ),
    "b.js": 'import * as kit from "./kit.js";\nconst offered = 2;\n' + register(),
    "page.js": 'var LABEL = "a label";\n',
}
SPARE_LINES = [
    *(f"kit.offer({definition(name)});" for name in ("a b", "hold_book", "run")),
    *(f'import "./{name}.js";' for name in ("a", "b", "page")),
    register("L").replace('"L"', "LABEL"),
    'shared.type = "text";',
    'document.forms[0].addEventListener("submit", (e) => e.respondWith(1));',
    "// webmcp-lint-disable-next-line",
    '<script type="module" src="b.js"></script>',
    "<!--",
]
CASES = {
    f"{path.stem}/{case['id']}": case["files"]
    for path in sorted((ROOT / "tests/cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    if len(case["files"]) > 2
}


def hold_to_fresh_runs(editing, steps):
    seen = 0
    for _ in range(steps):
        for _ in range(editing.random.choice((1, 1, 3))):
            editing.step()
        found = editing.by_the_server()
        assert found == editing.by_a_fresh_run(), editing.log
        seen += len(found)
    return seen


@pytest.mark.parametrize("seed", range(8))
def test_after_random_edits_it_agrees_with_a_fresh_run(project, seed):
    paths = [project.write(SITE).path / name for name in SITE]
    assert hold_to_fresh_runs(Editing(paths, seed, SPARE_LINES), 80) > 0


@pytest.mark.parametrize("name", [*CASES][:: len(CASES) // 12])
def test_and_in_the_cases_of_many_files(project, name):
    paths = [project.write(CASES[name]).path / file for file in CASES[name]]
    hold_to_fresh_runs(Editing(paths, 0), 25)


def test_only_what_has_read_an_edit_is_scanned_again(project, monkeypatch):
    scanned, real = [], surface.FileScan

    def scan(*arguments):
        scanned.append(arguments[-1].file.path.rpartition("/")[2])
        return real(*arguments)

    def after(action, name=None, *text):
        scanned.clear()
        action(*([str(project.path / name)] if name else []), *(each.encode() for each in text))
        workspace.check()
        return scanned

    monkeypatch.setattr(surface, "FileScan", scan)
    workspace = Workspace()
    project.write({"package.json": "{}", "a.js": register("a"), "b.js": register("b")})
    assert after(workspace.edit, "a.js", register("a")) == ["a.js", "b.js"]
    assert after(workspace.edit, "b.js", register("b")) == []
    assert after(workspace.edit, "a.js", 'import "./c";' + register("a")) == ["a.js"]
    project.write({"a.js": 'import "./c";' + register("a"), ".a.js.swp": "", "notes.md": ""})
    assert after(workspace.doubt_disk) == []
    assert after(workspace.close, "b.js") == []
    project.write({"b.js": register("c")})
    assert after(workspace.doubt_disk) == ["b.js"]
    assert after(workspace.close, "a.js") == []
    assert after(workspace.edit, "b.js", register("c")) == []


OLD = register().replace("document", "navigator")
PATHS = '{"compilerOptions": {"paths": {"kit": ["../../lib/k.js"]}}}'
OFFER = "export function offer(tool) {\n  document.modelContext.registerTool(tool);\n}"
CALL = f'import {{ offer }} from "kit";\noffer({definition("a b")});'


@pytest.mark.parametrize(
    ("before", "change"),
    [
        (
            {"a.js": OLD, "a.test.js": "run();"},
            {"a.test.js": "navigator.modelContext = { registerTool() {} };"},
        ),
        (
            {"a.js": CALL, "lib/k.js": OFFER, "jsconfig.json": '{"extends": "base/paths.json"}'},
            {"node_modules/base/paths.json": PATHS},
        ),
        ({"a.js": OLD, ".webmcp-lint.yaml": "extends: base.yaml"}, {"base.yaml": ""}),
        ({"a.js": OLD}, {".gitignore": "a.js"}),
    ],
)
def test_a_change_to_a_file_that_is_not_linted_is_noticed(project, before, change):
    editing = Editing(
        [project.write({"package.json": "{}"} | before).path / "a.js"], 0, uses_disk=False
    )
    editing.step()
    earlier = editing.by_the_server()
    project.write(change)
    editing.workspace.doubt_disk()
    assert earlier != editing.by_the_server() == editing.by_a_fresh_run()


def test_an_error_in_a_wrappers_body_does_not_depend_on_who_reads_the_file_first(project):
    user = CALL.replace('"kit"', '"./kit.js"') + register().replace("() => 1", "offer")
    project.write(
        {"package.json": "{}", "kit.js": OFFER.replace("}", "const x = 1 2; }"), "z.js": user}
    )
    editing = Editing([project.path / "kit.js"], 0, uses_disk=False)
    editing.step()
    assert editing.by_the_server() == editing.by_a_fresh_run()
