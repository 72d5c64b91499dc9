import pytest
from helpers import register

import webmcp_lint

CONFIG = ".webmcp-lint.yaml"
ADMIN = "extends: house-rules\n"


def severities(**options):
    return [(f.file, f.rule, f.severity) for f in webmcp_lint.lint(**options).findings]


def test_extends_overrides_and_the_nearest_config(project):
    project.write(
        {
            "base.yaml": "rules: {generic-name: error}",
            CONFIG: (
                "extends: base.yaml\nexclude:\noverrides:\n- {files: ./old, rules: "
                "{generic-name: info}}"
            ),
            "own/" + CONFIG: "rules:\n  generic-name: off",
            "a.js": register("run"),
            "old/a.js": register("add"),
            "own/a.js": register("run"),
        }
    )
    assert severities() == [("a.js", "generic-name", "error"), ("old/a.js", "generic-name", "info")]
    assert len(severities(config="base.yaml")) == 3


def test_presets_targets_and_selection(project):
    project.write({"a.js": register("books.hold").replace("document", "navigator")})
    assert project.rules() == ["legacy-entry-point"]
    assert project.rules(target="preview") == project.rules(ignore=["api"]) == []
    assert project.rules(target="preview", preset="portable") == ["portable-name"]
    assert project.rules(select=["portable-name"]) == ["portable-name"]
    assert "missing-input-schema" in project.rules(preset="strict")


def test_a_polyfill_makes_an_old_name_a_warning(project):
    project.write(
        {"a.js": 'import "@mcp-b/global";\n' + register().replace("document", "navigator")}
    )
    assert severities() == [("a.js", "legacy-entry-point", "warning")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("preset: strict\nrule: {}", ":2: unknown key `rule`; did you mean `rules`?"),
        (
            "rules:\n\n  name-stlye: off",
            ":3: unknown rule `name-stlye`; did you mean `name-style`?",
        ),
        ("rules:\n  name-style:\n    stile: x", ":3: unknown key `stile`; did you mean `style`?"),
        ("rules:\n  name-style: warn", "did you mean `warning`?"),
        ("generic-name: off", "`generic-name`; it is a rule, and belongs directly under `rules`"),
        ("rules:\n  exclude: a.js", "`exclude`; it belongs at the top level"),
        ("parser: babel", "`parser`; here it takes `extends`, `preset`, "),
        ("rules:\n  no-console: off", "`no-console`; `webmcp-lint explain` lists the rules"),
        ("rules:\n  teardown: off", "did you mean `missing-teardown`?"),
        ("preset: default", "not `default`\n"),
        (
            "house-rules: [{id: a, message: b, schema: {patternProperties: {'(': {}}}}]",
            "`(` is no valid regular expression",
        ),
        ("rules:\n  name-style:", "and has no value"),
        ("rules:\n  name-style: {pattern: '('}", ":2: `pattern` is no valid regular expression"),
        ("rules:\n\tname-style: off", ":2: not valid YAML: YAML is indented with spaces"),
        ("exclude:\n  - *.js", "in quotes"),
        ("preset: strict\npreset: portable", "duplicate key"),
        ("target: preview\npreset:\xa0strict\nrules: {}", "has a no-break space"),
        ("- strict", ":1: expected keys"),
        ("extends: .webmcp-lint.yaml", "extends this file in turn"),
        ("extends: camelcase", "none of the packs camel-case"),
        (b"# caf\xe9\npreset: strict", "save the file as UTF-8"),
        ("a: &a [*a]", "aliases expanded"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expanded",
        ),
        (
            "house-rules: [{id: a, message: b, schema: {$ref: 'https://a.example'}}]",
            "never fetched",
        ),
        ("house-rules: [{id: invalid-name, message: b, schema: {}}]", "already taken"),
    ],
)
def test_a_mistake_names_its_file_line_and_cause(project, text, message):
    done = project.write({CONFIG: text}).run()
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {CONFIG}:")
    assert message in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(project, encoding):
    project.write(
        {CONFIG: "rules:\r\n  generic-name: off\r\n".encode(encoding), "a.js": register("run")}
    )
    assert project.rules() == []


def test_suppressions(project):
    form = '<form\n  toolname="a b"\n  tooldescription="Open the atlas.">'
    project.write(
        {
            "a.js": register("a b").rstrip()
            + " // webmcp-lint-disable-line invalid-name -- a demo",
            "b.js": "/* webmcp-lint-disable-file invalid-name, generic-name */\n"
            + register("b c")
            + register("run"),
            "c.html": (
                "<!-- webmcp-lint-disable-next-line invalid-name -->\n"
                f"{form.replace('a b', 'c d')}</form>"
            ),
            "d.jsx": "<p>\n{/* webmcp-lint-disable-next-line */}\n"
            + form.replace("a b", "d e")
            + "</form></p>",
        }
    )
    report = project.json()
    assert (report["findings"], report["summary"]["suppressed"]) == ([], 5)


def test_a_house_rule_behaves_like_a_built_in_one(project):
    project.write(
        {
            CONFIG: ADMIN,
            "a.js": register("admin.ban")
            + register("admin.mute", "annotations: { consequentialHint: true },")
            + register("admin.kick", "annotations: hintsFor(user),")
            + register("user.wave")
            + "// webmcp-lint-disable-next-line admin-is-consequential\n"
            + register("admin.warn"),
        }
    )
    (finding,) = project.json()["findings"]
    assert (finding["rule"], finding["severity"], finding["line"]) == (
        "admin-is-consequential",
        "error",
        1,
    )
    assert "`admin.*`" in project.run("explain", "admin-is-consequential").stdout
    assert '"id": "admin-is-consequential"' in project.run("--format", "sarif").stdout
    assert project.write({CONFIG: ADMIN + "rules: {admin-is-consequential: off}"}).rules() == []


def test_the_api_raises_its_own_error(project):
    with pytest.raises(webmcp_lint.LintError, match="no such file"):
        webmcp_lint.lint("missing.js")
    with pytest.raises(webmcp_lint.LintError, match="not one of"):
        webmcp_lint.lint(preset="loose")


def test_a_house_rule_keeps_an_id_that_a_later_rule_has(project):
    config = (
        "house-rules: [{id: blocked-page, message: Give a title., schema: {required: [title]}}]"
    )
    project.write({".webmcp-lint.yaml": config, "a.js": register()})
    (finding,) = project.json("--select", "blocked-page")["findings"]
    assert (finding["category"], finding["message"]) == ("house", "Give a title.")


@pytest.mark.parametrize("arguments", [["explain"], ["--select"], ["list", "--tool"]])
def test_no_far_fetched_name_is_offered(project, arguments):
    done = project.write({"a.js": register("shelve")}).run(*arguments, "spelling")
    assert (done.returncode, "you mean" in done.stderr) == (2, False)


@pytest.mark.parametrize(
    ("read", "declared", "is_offered"),
    [
        ("nmae", "name", True),
        ("qty", "quantity", True),
        ("book", "bookId", True),
        ("homeAddress", "workAddress", True),
        ("date", "name", False),
        ("limit", "title", False),
        ("author", "other", False),
    ],
)
def test_a_finding_offers_only_a_likely_name(project, read, declared, is_offered):
    source = register(more=f"inputSchema: {{ properties: {{ {declared}: {{}} }} }},")
    project.write({"a.js": source.replace("() => 1", f"(input) => input.{read}")})
    (finding,) = project.json("--select=undeclared-input")["findings"]
    assert (f"Did you mean `{declared}`" in finding["help"]) == is_offered


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("additionalProperties: false", r"'prix' does not match any of the regexes: '^\\p{Lu}'"),
        ("unevaluatedProperties: false", "('prix' was unexpected)"),
        (
            "$schema: 'https://json-schema.org/draft/2020-12/schema', "
            r"propertyNames: {pattern: '^\p{Lu}'}",
            "'prix' does not match",
        ),
    ],
)
def test_a_house_rules_patterns_are_javascripts(project, rest, said):
    keys = rf"{{patternProperties: {{'^\p{{Lu}}': {{required: [type]}}}}, {rest}}}"
    schema = f"{{properties: {{inputSchema: {{properties: {{properties: {keys}}}}}}}}}"
    tools = {"fine": "Été: { type: 'string' }", "bare": "Été: {}", "lower": "prix: {}"}
    source = "".join(
        register(name, f"inputSchema: {{ properties: {{ {own} }} }},")
        for name, own in tools.items()
    )
    config = f"house-rules: [{{id: caps, message: b, tools: '[!x]*', schema: {schema}}}]"
    bare, lower = project.write({CONFIG: config, "a.js": source}).json("--select=caps")["findings"]
    assert ("'type' is a required" in bare["help"], said in lower["help"]) == (True, True)


def test_a_stored_house_rule_may_have_pythons_pattern_for_keys(project):
    keys = "{patternProperties: {'(?i)^ID': {required: [type]}}}"
    schema = f"{{properties: {{inputSchema: {{properties: {{properties: {keys}}}}}}}}}"
    config = f"house-rules: [{{id: ids, message: b, schema: {schema}}}]"
    source = register(more="inputSchema: { properties: { id: {} } },")
    (finding,) = project.write({CONFIG: config, "a.js": source}).json("--select=ids")["findings"]
    assert "'type' is a required" in finding["help"]
