"""`t("key")` gives what the real library gives, or is unknown."""

import json

import pytest
from helpers import ROOT, register

import webmcp_lint

GERMAN = {"tools": {"hold": "Ein Buch zurücklegen."}}
ENGLISH = {
    "tools": {"hold": "Keep a book.", "back": "Take a book back.", "it": "It's <5 & more"},
    "tools.flat": "A key with a dot.",
    "double": "Keep {{ what }} for {{days}} days.",
    "single": "Keep { what } for {days} days.",
    "position": "Keep {0}.",
    "odd": {"nested": "$t(tools.hold)", "link": "@:tools.hold", "plural": "one | two", "q": "a''b"},
    "book_one": "One book.",
    "book_other": "Some books.",
}
VALUES = '{ what: "a book", days: 3 }'
HOOK = """
import { createElement } from "react";
import { renderToString } from "react-dom/server";
const inRender = (hook, wrap) => {
  let t;
  renderToString(wrap(createElement(() => void (t = hook()))));
  return t;
};
"""
# The set-up, the calls that must be exact, and those that may be unknown.
LIBRARIES = {
    "i18next": (
        """import i18next from "i18next";
        import { initReactI18next, useTranslation } from "react-i18next";
        await i18next.use(initReactI18next).init({ lng: "de-AT", fallbackLng: ["en"],
          resources: { de: { translation: de }, en: { translation: en, desk: en.tools } } });
        const fixed = i18next.getFixedT(null, "translation", "tools");
        const useDesk = () => useTranslation(["desk"]).t;
        const useTools = () => useTranslation("translation", { keyPrefix: "tools" }).t;""",
        [
            *('i18next.t("tools.hold")', 'i18next.t("tools.back")', 'i18next.t("tools.flat")'),
            *('i18next.t("desk:hold")', 'i18next.t("hold", { ns: "desk" })', 'fixed("back")'),
            *('i18next.t("tools.gone")', 'i18next.t("desk:gone")', 'fixed("gone")'),
            *('i18next.t("gone", "A default.")', 'i18next.t("gone", { defaultValue: "Another." })'),
            *('i18next.t("Note: a sentence.")', f'i18next.t("double", {VALUES})'),
            *('useDesk()("it")', 'useTools()("hold")', 'useTools()("gone")'),
        ],
        [
            *('i18next.t("book", { count: 2 })', 'i18next.t("odd.nested")', 'i18next.t("odd")'),
            *('i18next.t("double")', 'i18next.t("double", { what: "<b>", days: null })'),
            *('i18next.t("hold", { ns: globalThis.process ? "desk" : "" })', 'i18next.t("")'),
            'useTools()("desk:hold")',
        ],
    ),
    "use-intl": (
        """import { IntlProvider, useTranslations } from "use-intl";
        const useAll = () => useTranslations(), useTools = () => useTranslations("tools");""",
        [
            *('useAll()("tools.hold")', 'useTools()("back")', 'useTools()("gone")'),
            f'useAll()("single", {VALUES})',
        ],
        ['useAll()("odd.q")', 'useAll()("odd.q", {})', 'useAll()("odd")', 'useTools()("it")'],
    ),
    "vue-i18n": (
        """import { createI18n } from "vue-i18n";
        const { t } = createI18n({ legacy: false, locale: "de-AT", fallbackLocale: "en",
          messages: { de, en } }).global;""",
        [
            *('t("tools.hold")', 't("tools.back")', 't("tools.flat")', 't("tools.gone")'),
            *('t("gone", "A default.")', f't("single", {VALUES})', 't("position", ["it"])'),
        ],
        ['t("odd.link")', 't("odd.plural")', 't("odd.plural", 2)', 't("single")', 't("odd")'],
    ),
}
WRAPS = {"use-intl": '(c) => createElement(IntlProvider, { locale: "en", messages: en }, c)'}
TEXTS = "".join(
    f'import {name} from "./locales/{name}.json" with {{ type: "json" }};\n'
    for name in ("de", "en")
)


@pytest.mark.parametrize("library", LIBRARIES)
def test_against_the_real_library(project, need, library):
    need("tsc")  # installed together with the libraries
    setup, exact, others = LIBRARIES[library]
    calls = [*exact, *others]
    tools = "".join(
        f'document.modelContext.registerTool({{ name: "t{n:02}", description: {call} }});\n'
        for n, call in enumerate(calls)
    )
    rendered = f"(hook) => inRender(hook, {WRAPS.get(library, '(c) => c')})"
    real = [f"render(() => {call})" if call.startswith("use") else call for call in calls]
    project.write(
        {
            "package.json": '{"type": "module"}',
            "locales/de.json": json.dumps(GERMAN),
            "locales/en.json": json.dumps(ENGLISH),
            "page.js": f"{TEXTS}{setup}\n{tools}",
            "real.test.js": f"""{TEXTS}{setup}{HOOK} const render = {rendered};
                console.log(JSON.stringify([{", ".join(real)}]));""",
        }
    )
    (project.path / "node_modules").symlink_to(ROOT / "tests/node/node_modules")
    done = project.run("real.test.js", command=need("node"))
    assert done.returncode == 0, done.stderr
    expected = dict(zip(calls, json.loads(done.stdout.splitlines()[-1]), strict=True))
    listed = sorted(webmcp_lint.list_tools(), key=lambda tool: tool.name)
    found = dict(zip(calls, (tool.description for tool in listed), strict=True))
    said = [call for call in calls if call in exact or found[call] is not None]
    assert {call: found[call] for call in said} == {call: expected[call] for call in said}


PAGE = """import { t } from "i18next";
await document.modelContext.registerTool({
  name: "find_loans",
  %s
  description: t("%s"),
  annotations: { readOnlyHint: true },
  execute: () => 1,
});
"""


def findings(project, key, comment="", *paths):
    texts = '{\n  "tools": {\n    "hold": "TODO"\n  }\n}\n'
    project.write({"package.json": "{}", "locales/en.json": texts, "a.js": PAGE % (comment, key)})
    found = project.json("check", *paths)["findings"]
    return [(f["rule"], f["file"], f["line"], f["message"]) for f in found]


@pytest.mark.parametrize("paths", [[], ["a.js"]])
def test_a_finding_points_at_the_text(project, paths):
    [found] = findings(project, "tools.hold", "", *paths)
    assert found[:3] == ("vague-description", "locales/en.json", 3)


def test_a_comment_at_the_call_hides_it(project):
    assert findings(project, "tools.hold", "// webmcp-lint-disable-next-line") == []


def test_a_missing_key_is_named(project):
    message = "locales/en.json has no text for `tools.held`, so an agent gets the key itself"
    assert findings(project, "tools.held") == [("vague-description", "a.js", 5, message)]
    assert findings(project, "Keep a book at the desk.") == []


@pytest.mark.parametrize(
    "set_up",
    [
        'import i18next, { t } from "i18next";'
        'i18next.init({ lng: "en", resources: { en: { translation: en } } });',
        'import { createI18n } from "vue-i18n";'
        'const { t } = createI18n({ locale: "en", messages: { en } }).global;',
        'import { getRequestConfig, getTranslations } from "next-intl/server";'
        "export default getRequestConfig(() => ({ messages: en }));"
        "const t = await getTranslations();",
    ],
)
def test_a_file_of_texts_that_is_not_json_is_named(project, set_up):
    source = register().replace('"Keep hold_book at the desk."', 't("hold")')
    project.write({"a.js": f'import en from "./en.json"; {set_up}{source}', "en.json": '{"hold": '})
    [tool] = project.json("list")["tools"]
    [gap] = tool["unknown_reasons"]
    assert (gap["file"], gap["reason"]) == ("en.json", "it is not valid JSON")
