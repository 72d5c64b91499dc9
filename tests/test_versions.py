"""Which version of a package a project is taken to have."""

import codecs
import itertools
import json

import pytest
from releases import FOLDER, need_releases

import webmcp_lint
from webmcp_lint.model.versions import version_range
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store

HOOKS = "@mcp-b/react-webmcp"
APP = f"""import {{ useWebMCP }} from "{HOOKS}";
export const useDesk = () => useWebMCP(
  {{ name: "hold_book", description: "Keep a book at the desk.", execute: () => hold() }});
"""


def manifest(wanted, **more):
    return json.dumps({"name": "shop", "dependencies": {HOOKS: wanted}, **more})


def installed(version, **more):
    return {"name": HOOKS, "version": version, **more}


def version_in(project, files, path="app.js"):
    project.write({path: APP, ".git/HEAD": ""} | files)
    found = Project([str(project.path)], Store(), lambda _: False)
    return found.version_of(HOOKS, str(project.path / path)).label


# In each, the root has 4.0.0 for `>=2`, and the workspace `apps/shop` has 5.1.0 for `*`.
LOCKS = {
    "package-lock.json": json.dumps(
        {
            "packages": {
                "apps/shop": {},
                f"apps/shop/node_modules/{HOOKS}": {"version": "5.1.0"},
                f"node_modules/{HOOKS}": {"version": "4.0.0"},
                f"node_modules/chat/node_modules/{HOOKS}": {"version": "2.3.2"},
            }
        }
    ),
    "pnpm-lock.yaml": f"""lockfileVersion: '9.0'

importers:

  .:
    dependencies:
      '{HOOKS}':
        specifier: '>=2'
        version: 4.0.0(react@19.3.1)

  apps/shop:
    devDependencies:
      '{HOOKS}':
        specifier: '*'
        version: 5.1.0

packages:

  '{HOOKS}@2.3.2':
    engines: {{node: '>=18'}}
""",
    "yarn.lock": f"""# yarn lockfile v1

"{HOOKS}@*", "{HOOKS}@^5":
  version "5.1.0"

"{HOOKS}@>=2.1":
  version "2.3.2"

"{HOOKS}@npm:^4, {HOOKS}@npm:>=2":
  version: 4.0.0
""",
    "bun.lock": f"""{{
  "workspaces": {{
    "apps/shop": {{ "name": "shop", }},
  }},
  "packages": {{
    "chat/{HOOKS}": ["{HOOKS}@2.3.2", "", {{}}],
    "{HOOKS}": ["{HOOKS}@4.0.0", "", {{}}],
    "shop/{HOOKS}": ["{HOOKS}@5.1.0", "", {{}}],
  }}
}}
""",
}
WORKSPACE = {"package.json": manifest(">=2", name="root"), "apps/shop/package.json": manifest("*")}
ON_DISK = f"node_modules/{HOOKS}/package.json"
CDN = f"https://esm.sh/{HOOKS}"


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("is_from_windows", [False, True])
def test_each_workspace_gets_its_own_entry_of_a_lock_file(project, lock, is_from_windows):
    data = LOCKS[lock].encode()
    data = codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n") if is_from_windows else data
    files = WORKSPACE | {lock: data}
    assert version_in(project, files) == "4.0.0"
    assert version_in(project, files, "apps/shop/src/app.js") == "5.1.0"


def test_a_line_of_spaces_in_a_lock_file(project):
    lock = LOCKS["pnpm-lock.yaml"].replace("\n", "\n \n")
    assert version_in(project, WORKSPACE | {"pnpm-lock.yaml": lock}) == "4.0.0"


@pytest.mark.parametrize("lock", LOCKS)
def test_a_lock_file_says_nothing_of_a_package_outside_its_workspace(project, lock):
    files = WORKSPACE | {lock: LOCKS[lock], "demo/package.json": manifest(">=3")}
    assert version_in(project, files, "demo/app.js") == ">=3"


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("data", [b"", b"\xff\0{", b"[]", b'{"packages": 1}', b"<<<<<<< HEAD\n"])
def test_a_damaged_lock_file_leaves_the_range(project, lock, data):
    assert version_in(project, {"package.json": manifest("^4"), lock: data}) == "^4"


@pytest.mark.parametrize(
    ("wanted", "files", "label"),
    [
        ("^4.0.0", {}, "^4.0.0"),
        ("latest", {}, ""),
        ("0.0.0-beta-7", {}, ""),
        (f"npm:{HOOKS}@4", {}, "4"),
        ("npm:a-fork@4", {}, ""),
        ("someone/fork#v4", {ON_DISK: json.dumps(installed("4.0.0"))}, ""),
        ("workspace:^4", {}, ""),
        ("latest", {ON_DISK: json.dumps(installed("4.0.0"))}, "4.0.0"),
        ("latest", {ON_DISK: "{"}, ""),
        ("^5", {ON_DISK: json.dumps(installed("4.0.0"))}, "^5"),
        ("^5", {"package-lock.json": LOCKS["package-lock.json"]}, "^5"),
        (
            ">=2",
            {"yarn.lock": LOCKS["yarn.lock"], ON_DISK: json.dumps(installed("5.1.0"))},
            "4.0.0",
        ),
        ("*", {name: LOCKS[name] for name in ("pnpm-lock.yaml", "yarn.lock")}, "4.0.0 or 5.1.0"),
        (
            "*",
            {"package-lock.json": json.dumps({"dependencies": {HOOKS: installed("2.3.2")}})},
            "2.3.2",
        ),
        ("*", {"pnpm-lock.yaml": f"dependencies:\n  '{HOOKS}': 2.3.2_react@18.2.0\n"}, "2.3.2"),
        ("^4", {"package.json": manifest("^4", overrides={HOOKS: "5.1.0"})}, "5.1.0"),
        ("catalog:", {"pnpm-workspace.yaml": f"catalog:\n  '{HOOKS}': ^4.0.0 # held\n"}, "^4.0.0"),
        ("catalog:ui", {"pnpm-workspace.yaml": f'catalogs:\n  ui:\n    "{HOOKS}": "^5"\n'}, "^5"),
        ("catalog:", {}, ""),
        ("^4", {"app.js": f'import "{CDN}@5.1.0?bundle";'}, "5.1.0"),
        ("^4", {"app.js": f'import "{CDN}";'}, ""),
        ("^4", {"app.js": f"// Once {CDN}@1.1.1\n{APP}"}, "^4"),
    ],
)
def test_where_a_version_comes_from(project, wanted, files, label):
    assert version_in(project, {"package.json": manifest(wanted)} | files) == label


def test_an_import_map_gives_the_version(project):
    page = f'<script type="importmap">{{ "imports": {{ "{HOOKS}": "{CDN}@%5E4" }} }}</script>'
    assert version_in(project, {"index.html": page}) == "^4"


@pytest.mark.parametrize(
    ("wanted", "is_error"),
    [
        ("^4", True),
        (">=2 <5", True),
        ("4 || 5", False),
        (">=4", False),
        ("^5", False),
        ("6", False),
    ],
)
def test_a_range_counts_only_if_all_that_it_admits_behaves_alike(project, wanted, is_error):
    project.write({"package.json": manifest(wanted), "app.js": APP})
    assert ("missing-field" in project.rules()) == is_error


def test_a_lock_file_past_the_size_limit_is_read_and_is_no_finding(project):
    lock = LOCKS["yarn.lock"] + "# padding\n" * 1_000_000
    project.write({"package.json": manifest(">=2"), "app.js": APP, "yarn.lock": lock})
    assert project.rules() == ["missing-field"]


def test_no_lock_file_is_opened_where_no_version_matters(project):
    watch = """
import sys, webmcp_lint
sys.addaudithook(lambda event, given: event == "open" and print(given[0]))
webmcp_lint.lint()
"""
    project.write(
        {"package.json": "{}", "a.js": "document.modelContext.registerTool({});", **LOCKS}
    )
    assert "yarn.lock" not in project.run("-c", watch, command="python").stdout
    project.write({"app.js": APP})
    assert "yarn.lock" in project.run("-c", watch, command="python").stdout


def test_a_finding_names_the_version_and_points_at_the_manifest(project):
    project.write({"package.json": manifest("^2.3.1"), "app.js": APP})
    (finding,) = webmcp_lint.lint(select=["outdated-library"]).findings
    assert f"`{HOOKS}` ^2.3.1 " in finding.message
    shown = project.run("--select", "outdated-library").stdout
    assert "package.json" in shown
    assert "Update it to version 4 or later." in shown


def test_ranges_admit_what_they_do_for_npm(project, need):
    need_releases()
    bases = ["0", "0.0", "0.2", "0.0.2", "0.2.1", "1", "1.x", "1.2", "1.2.x", "v1.2.1"]
    ranges = [sign + base for sign in ("", "=", "^", "~", ">", ">= ", "<", "<=") for base in bases]
    ranges += ["*", "", "x", "0.2 - 1", "0.2.1 - 1.2.1", ">=0.2 <2", "^1 || ^2"]
    ranges = [text for text in ranges if text not in ("<0", "<0.0")]
    releases = [".".join(digits) for digits in itertools.product("0123", repeat=3)]
    script = f"""const {{ satisfies }} = require("semver");
    console.log(JSON.stringify({ranges}.map((r) => {releases}.filter((v) => satisfies(v, r)))));"""
    admitted = json.loads(project.run("-e", script, command=need("node"), cwd=FOLDER).stdout)
    assert dict(zip(ranges, admitted, strict=True)) == {
        text: [v for v in releases if version_range(v).satisfies(text)] for text in ranges
    }
