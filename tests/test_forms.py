"""What the linter says of a form's fields and attributes, against what Chromium is given."""

import pytest
from rendering import bundle, bundle_script

FORM = '<form toolname="renew_loan" tooldescription="Renew the open loan.">'


def test_a_finding_stands_where_the_field_is_named(project):
    parts = """export const One = (props) => <input {...props} />;
        export const Address = () => <>
          <One name="town" />
          <input name="street" /></>;"""
    page = f"""import {{ Address, One }} from "./parts";
        export const Loan = () => {FORM}
          <One name="card" />
          <One name="weeks" />
          <Address /></form>;"""
    project.write({"parts.jsx": parts, "Loan.jsx": page})
    assert [(f["file"], f["line"]) for f in project.json("check")["findings"]] == [
        ("Loan.jsx", 3),
        ("Loan.jsx", 4),
        ("parts.jsx", 3),
        ("parts.jsx", 4),
    ]


def submits_itself(project, need, open_tab, files):
    need("esbuild")
    bundle(project, need("node"), files)
    return open_tab().page.evaluate("document.forms[0].hasAttribute('toolautosubmit')")


def with_attribute(attribute):
    return f"{FORM[:-1]} {attribute}></form>"


@pytest.mark.parametrize("attribute", ["toolautosubmit", "toolAutoSubmit={true}"])
def test_the_fix_has_react_render_autosubmit(project, need, open_tab, attribute):
    files = {"App.jsx": f'import "react"; export default () => {with_attribute(attribute)};'}
    assert project.write(files).rules() == ["invalid-tool-attribute"]
    project.run("check", "--fix")
    assert not submits_itself(project, need, open_tab, files)
    project.run("check", "--fix", "--unsafe-fixes", "App.jsx")
    assert project.rules("App.jsx") == []
    assert submits_itself(project, need, open_tab, files)


def test_a_packages_form_hands_the_boolean_to_react(project, need, open_tab):
    form = with_attribute("toolautosubmit").replace("form", "Form")
    files = {
        "App.jsx": f"""import "react"; import {{ Form, Formik }} from "formik";
            export default () => <Formik initialValues={{{{}}}}>{form}</Formik>;"""
    }
    assert "invalid-tool-attribute" in project.write(files).rules()
    assert not submits_itself(project, need, open_tab, files)


def test_preact_renders_autosubmit_and_hands_on_the_browsers_event(project, need, open_tab):
    need("esbuild")
    app = f"""/** @jsxImportSource preact */
        const answer = (e) => {{ e.preventDefault(); if (e.agentInvoked) e.respondWith("ok"); }};
        export default () => {with_attribute("toolautosubmit onSubmit={answer}")};"""
    manifest = '{"dependencies": {"preact": "11", "react": "19"}}'
    assert project.write({"App.jsx": app, "package.json": manifest}).rules() == []
    entry = 'import { h, render } from "preact"; import App from "./App"; render(h(App), root);'
    bundle_script(project, need("node"), entry)
    assert open_tab().call("renew_loan") == {"result": "ok"}


def test_autosubmit_is_not_turned_on_for_a_payment(project):
    form = '<form toolname="pay_fine" tooldescription="Pay the open fine." toolautosubmit />'
    project.write({"App.jsx": f'import "react"; export default () => {form};'})
    (finding,) = project.json("check", "--fix", "--unsafe-fixes")["findings"]
    assert finding["help"].startswith("Remove it")
    assert form in project.read("App.jsx")


@pytest.mark.parametrize(
    ("head", "dependencies", "is_react"),
    [
        ("", '"next": "16"', True),
        ("", "", False),
        ("", '"react": "19", "solid-js": "1"', False),
        ('import "react";', '"react": "19", "solid-js": "1"', True),
        ('import "react";', '"react": "npm:@preact/compat"', False),
        ('import "preact/hooks";', '"react": "19"', False),
        ("/** @jsxImportSource vue */", '"react": "19"', False),
    ],
)
def test_only_react_is_said_to_drop_autosubmit(project, head, dependencies, is_react):
    project.write({"package.json": f'{{"dependencies": {{{dependencies}}}}}'})
    project.write({"App.jsx": f"{head} export default () => {with_attribute('toolautosubmit')};"})
    assert project.rules() == ["invalid-tool-attribute"] * is_react


@pytest.mark.parametrize(
    "files",
    [
        {"App.vue": f"<template>{with_attribute(':toolautosubmit=false')}</template>"},
        {"App.svelte": with_attribute("toolautosubmit={false}")},
    ],
    ids=["vue", "svelte"],
)
def test_a_bound_false_turns_autosubmit_on(project, need, open_tab, files):
    assert project.write(files).rules() == ["invalid-tool-attribute"]
    assert submits_itself(project, need, open_tab, files)


def test_a_description_on_a_label_is_one_fault(project, visit):
    label = '<label toolparamdescription="From 1 to 4.">Weeks</label>'
    project.write({"index.html": f'{FORM}{label}<input name="weeks"></form>'})
    assert project.rules() == ["invalid-tool-attribute"]
    (tool,), _ = visit()
    assert tool["inputSchema"]["properties"] == {"weeks": {"type": "string"}}


@pytest.mark.parametrize(
    ("advice", "offered"),
    [
        ("", {"website": {"type": "string"}}),
        ("readonly", {}),
        (
            'toolparamdescription="Leave this empty."',
            {"website": {"type": "string", "description": "Leave this empty."}},
        ),
    ],
)
def test_the_help_for_a_spam_trap_leaves_it_in_the_form(project, open_tab, advice, offered):
    trap = f'<p inert hidden aria-hidden="true"><input name="website" tabindex="-1" {advice}></p>'
    project.write({"index.html": f"{FORM}{trap}</form>"})
    assert project.rules() == ["exposed-spam-trap"] * (not advice)
    tab = open_tab()
    assert tab.tools()[0]["inputSchema"]["properties"] == offered
    assert tab.page.evaluate("[...new FormData(document.forms[0]).keys()]") == ["website"]
