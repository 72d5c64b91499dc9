"""The extension in real VS Code, and the recipe for Helix in real Helix."""

import re
import shutil
import subprocess
import tomllib

import pytest
from helpers import ROOT, register
from playwright.sync_api import expect
from vscode import code_server

from webmcp_lint.source.kinds import SOURCE_SUFFIXES

TOOL = """\
await document.modelContext.registerTool({
  name: "hold_book",
  description: "Keep a book at the desk.",
  execute: () => 1,
});
"""


@pytest.fixture
def vscode(project, packages, need, chromium, tmp_path_factory):
    (vsix,) = packages.glob("*.vsix")
    home = tmp_path_factory.mktemp("home")
    project.write({"package.json": "{}"})
    return lambda **options: code_server(
        need("code-server"), chromium, vsix, home, project.path, **options
    )


def test_a_day_in_the_editor(project, vscode):
    project.write({"tools.js": TOOL, "other.js": register("lend_book"), ".webmcp-lint.yml": ""})
    on_save = {"editor.codeActionsOnSave": {"source.fixAll.webmcp-lint": "explicit"}}
    with vscode(settings=on_save) as window:
        page, keys = window.page, window.page.keyboard
        window.open("tools.js")
        expect(window.status).to_have_text("2 WebMCP tools")
        expect(window.errors).to_have_count(0)

        def retype(line, column, old, new):
            window.go_to(line, column)
            for _ in old:
                keys.press("Delete")
            keys.insert_text(new)
            keys.press("Escape")

        retype(4, 3, "execute", "handler")
        expect(window.errors).to_have_count(1)
        window.go_to(4, 5)
        window.command("Quick Fix")
        expect(page.locator(".action-widget .monaco-list-row.focused")).to_contain_text("Rename to")
        keys.press("Enter")
        expect(window.errors).to_have_count(0)
        expect(window.text).to_contain_text("execute")

        retype(4, 3, "execute", "handler")
        keys.insert_text(" ")
        expect(window.errors).to_have_count(1)
        keys.press("Control+s")
        expect(page.locator(".tab.active.dirty")).to_have_count(0)
        assert project.read("tools.js") == TOOL.replace("execute", "execute ")

        window.go_to(2, 12)
        window.command("Show or Focus Hover")
        expect(page.locator(".monaco-hover:visible")).to_contain_text("as the agent sees it")

        window.open(".webmcp-lint.yml")
        for typed, choice in (("fail", "fail-on"), ("war", "warning")):
            keys.type(typed)
            keys.press("Control+Space")
            expect(page.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text(choice)
            keys.press("Enter")
        expect(window.text).to_have_text("fail-on: warning")

        project.write({"more/third.js": register("renew_loan")})
        window.open("tools.js")
        expect(window.status).to_have_text("3 WebMCP tools")
        (project.path / "more").rename(project.path / "dist")
        expect(window.status).to_have_text("2 WebMCP tools")

        window.status.click()
        catalogue = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        expect(catalogue.locator(".tool")).to_have_count(2)
        expect(catalogue.locator("code").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        catalogue.get_by_role("searchbox").fill("lend")
        expect(catalogue.locator(".tool:visible")).to_have_count(1)


def test_the_projects_own_version_runs_only_once_it_is_trusted(project, vscode, packages, tmp_path):
    project.write({"tools.js": TOOL.replace("execute", "handler")})
    assert (
        project.run("install", "--offline", *packages.glob("*.tgz"), command="npm").returncode == 0
    )
    (own,) = project.path.glob("node_modules/*/*/build/webmcp-lint")
    own.rename(f"{own}-itself")
    own.write_text(f'#!/bin/sh\ntouch {tmp_path}/has-run\nexec {own}-itself "$@"')
    own.chmod(0o755)
    project.write({".vscode/settings.json": f'{{"webmcp-lint.path": "{own}"}}'})
    with vscode(is_trusted=False) as window:
        window.open("tools.js")
        expect(window.errors).to_have_count(1)
        expect(window.status).to_have_attribute("aria-label", re.compile("extension's own build"))
        assert not (tmp_path / "has-run").exists()

        project.write({".vscode/settings.json": "{}"})
        window.trust()
        expect(window.status).to_have_attribute("aria-label", re.compile("project's own install"))
        assert (tmp_path / "has-run").exists()

        shutil.rmtree("node_modules")
        expect(window.status).to_have_attribute("aria-label", re.compile("extension's own build"))
        expect(window.status).to_have_text("1 WebMCP tool")

        project.write({".vscode/settings.json": '{"webmcp-lint.path": "not/there"}'})
        expect(window.status).to_have_attribute("aria-label", re.compile("is not running"))


def test_the_extension_takes_every_kind_of_source():
    source = (ROOT / "packaging/vscode/src/server.ts").read_text()
    listed = re.search(r'SUFFIXES =\s+"(.*)"', source)[1]
    assert [f".{name}" for name in listed.split(",")] == list(SOURCE_SUFFIXES)


def test_the_recipe_for_helix_keeps_each_languages_own_servers(project, need):
    recipe = re.search(r"```toml\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.S)[1]

    def servers(language, home):
        env = {"XDG_CONFIG_HOME": str(project.path / home), "HOME": str(project.path)}
        health = subprocess.check_output([need("hx"), "--health", language], env=env, text=True)
        listed = re.sub(r"\x1b\[[\d;]*m", "", health).partition("Configured debug")[0]
        return re.findall(r"[✓✘] ([\w-]+):", listed)

    project.write({"ours/helix/languages.toml": recipe})
    for name in (language["name"] for language in tomllib.loads(recipe)["language"]):
        assert servers(name, "ours") == [*servers(name, "none"), "webmcp-lint"], name
