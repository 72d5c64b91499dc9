"""Code whose ways multiply is read, or is said not to be. benchmarks/scaling.py times it."""

import pytest
from helpers import definition, register

LAST = "function f0(t) { document.modelContext.registerTool(t).catch(report); }\n"


def wrappers(body, count=40, last=LAST):
    """`NEXT` in the body stands for the wrapper below."""
    bodies = (body.replace("NEXT", f"f{n}") for n in range(count))
    return last + "".join(f"function f{n}(t) {{ {code} }}\n" for n, code in enumerate(bodies, 1))


def lint(project, code):
    project.write({"package.json": "{}", "a.js": code})
    names = sorted(tool["name"] for tool in project.json("list")["tools"])
    return names, {f["rule"]: f["message"] for f in project.json()["findings"]}


@pytest.mark.parametrize(
    "body",
    [
        "if (on()) NEXT(t); else NEXT(t);",
        "if (on()) NEXT(t, { quiet: true }); else NEXT(t);",
        "console.log(t.name); try { NEXT(t); } catch { NEXT(t); }",
    ],
)
def test_wrappers_that_hand_a_tool_on_in_both_branches(project, body):
    assert lint(project, wrappers(body) + f"f40({definition()});") == (["hold_book"], {})


def test_wrappers_that_hand_it_on_twice_repeat_it(project):
    _, findings = lint(project, wrappers("NEXT(t); NEXT(t);") + f"f40({definition()});")
    assert list(findings) == ["duplicate-name"]


def test_each_tool_comes_through_them(project):
    names = [f"hold_book_{n}" for n in range(10, 20)]
    calls = "".join(f"f12({definition(name)});" for name in names)
    assert lint(project, wrappers("if (on()) NEXT(t); else NEXT(t);", 12) + calls)[0] == names


def test_the_one_way_that_is_taken_is_kept_among_many(project):
    branches = "".join(f"if (MODE === {n}) NEXT(t);" for n in range(20))
    code = f"const MODE = 19;{wrappers(branches, 3)}f3({definition('a b')});"
    project.write({"a.js": code})
    assert [(f["rule"], f["severity"]) for f in project.json()["findings"]] == [
        ("invalid-name", "error")
    ]


def test_a_wrapper_that_renames_its_tool_gives_every_name(project):
    names = [f"hold_book_{n}" for n in range(10, 30)]
    body = "".join(f"rename(t, '{name}'); f2(t);" for name in names)
    code = wrappers("NEXT(t);", 2) + "function rename(t, name) { t.name = name; }"
    assert lint(project, f"{code} function all(t) {{ {body} }} all({definition()});")[0] == names


OFFER = """function offer(name) {
  document.modelContext.registerTool({ name, description: "Keep it.", execute: () => 1 });
}"""
# Each gives the wrapper `add`, and its call for the name `NAME`.
NO_RELAYS = {
    "state": (
        "let now; const commit = (p) => offer(p + now); function add(p, n) { now = n; commit(p); }",
        "add('', 'NAME');",
    ),
    "default": ("function add(id, name = id) { offer(name); }", "add('NAME', undefined);"),
    "picked": (
        "const all = {}; const add = (key) => all[key].start('');",
        "all.NAME = { start(p) { offer(p + 'NAME'); } }; add('NAME');",
    ),
}


@pytest.mark.parametrize("way", NO_RELAYS)
def test_calls_that_look_alike_may_bring_other_values(project, way):
    wrapper, call = NO_RELAYS[way]
    names = [f"hold_book_{n}" for n in range(10, 22)]
    calls = "".join(call.replace("NAME", name) for name in names)
    assert lint(project, OFFER + wrapper + calls)[0] == names


def test_wrappers_that_copy_it_are_followed_in_part_and_say_so(project):
    code = wrappers("if (on()) NEXT({ ...t }); else NEXT({ ...t });", 20)
    names, findings = lint(project, f"{code} f20({definition()}); f20({definition('lend_book')});")
    assert names == ["hold_book", "lend_book"]
    assert "too many ways" in findings["unresolved-definition"]


def test_a_table_of_verbs_and_nouns_is_not_taken_for_such_wrappers(project):
    verbs = "".join(f"offer(`verb{n}_${{noun}}`);" for n in range(16))
    tool = "{ name, description: 'Do it to them.', execute: () => 1 }"
    code = f"const offer = (name) => document.modelContext.registerTool({tool});"
    code += f"function each(noun) {{ {verbs} }}" + "".join(f"each('noun{n}');" for n in range(16))
    assert len(lint(project, code)[0]) == 256


def test_a_short_loop_may_make_thousands_of_tools(project):
    tool = "{ name: `shelf_${n}`, description: `List shelf ${n}.`, execute: () => books(n) }"
    code = f"{LAST} for (let n = 0; n < 3000; n++) f0({tool});"
    project.write({"a.js": code})
    summary = project.json("list")["summary"]
    assert (summary["tools"], summary["unresolved"]) == (3000, 0)


def test_a_file_has_one_budget_for_all_its_registrations(project):
    body = "if (on()) return NEXT(t); else return NEXT(t);"
    code = wrappers(body, last="const f0 = (t) => t;")
    code += f"await document.modelContext.registerTool(f40({definition()}));\n" * 30
    project.write({"a.js": code + register("a b"), "b.js": register("c d")})
    findings = project.json()["findings"]
    assert sum("too many steps" in f["message"] for f in findings) == 30
    assert [f["file"] for f in findings if f["rule"] == "invalid-name"] == ["a.js", "b.js"]


COPY = """function copy(node, depth) {
  const out = { type: node.type };
  if (node.items) out.items = copy(node.items, depth + 1);
  for (const key of Object.keys(node.properties ?? {})) {
    out.properties ??= {};
    out.properties[key] = copy(node.properties[key], depth + 1);
  }
  return out;
}"""


def test_a_recursive_copy_of_a_fetched_schema_is_past_no_limit(project):
    fetched = "const fetched = await (await fetch('/schema.json')).json();"
    names, findings = lint(
        project, COPY + fetched + register(more="inputSchema: copy(fetched, 0),")
    )
    assert names == ["hold_book"]
    assert "unresolved-definition" not in findings


def test_known_data_drives_a_recursion_beside_an_unknown_argument(project):
    code = """const nest = (node, seen) =>
      node.items ? { type: "array", items: nest(node.items, seen.next) } : { type: node.type };
    const list = { items: { items: { type: "string" } } };"""
    schema = "inputSchema: { type: 'object', properties: { q: nest(list, given()) } },"
    project.write({"a.js": code + register(more=schema)})
    (tool,) = project.json("list")["tools"]
    assert tool["inputSchema"]["properties"]["q"]["items"]["items"] == {"type": "string"}


MORE = """function tools(name, api, more) {
  const tool = { name, description: "Keep it at the desk.", execute: () => api.run() };
  return TEST ? [tool, ...tools(name + "_again", api.inner, false)] : [tool];
}
export function start(api) {
  for (const tool of tools("hold", api, true)) document.modelContext.registerTool(tool).catch(log);
}"""


def test_a_known_test_decides_a_recursion_beside_an_unknown_argument(project):
    assert lint(project, MORE.replace("TEST", "more"))[0] == ["hold", "hold_again"]


def test_a_recursion_that_is_cut_says_so(project):
    names, findings = lint(project, MORE.replace("TEST", "api.inner"))
    assert (names, "unresolved-definition" in findings) == (["hold"], True)


def test_the_budget_grows_with_the_forms_that_are_read(project):
    keys = [f"key{n}" for n in range(30)]
    code = f"""const Field = ({{ name }}) => <label>{{name}}<input name={{name}} /></label>;
    const Form = ({{ of }}) => <form toolname={{`save_${{of}}`}} tooldescription="Save it.">
      {{{keys}.map((key) => <Field name={{key}} />)}}</form>;
    export default () => {[f"shelf{n}" for n in range(100)]}.map((of) => <Form of={{of}} />);"""
    summary = project.write({"a.jsx": code}).json("list")["summary"]
    assert (summary["tools"], summary["unresolved"]) == (100, 0)


def test_no_migration_wakes_a_tool_beside_a_file_that_was_cut_short(project):
    costly = wrappers("return on() ? NEXT(t) : NEXT(t);", last="const f0 = (t) => t;")
    costly += f"document.modelContext.registerTool(f40({definition()}));"
    old = register().replace("document", "navigator")
    project.write({"package.json": "{}", "a.js": costly, "b.js": old})
    (finding,) = project.json("--select=legacy-entry-point")["findings"]
    assert (finding["fix"], "were not read" in finding["withheld"]) == (None, True)


def test_each_name_behind_an_index_file_is_found_in_any_order(project):
    sources = ("./a.js", "other-package", "./b.js", "./c.js")
    project.write(
        {f"{name}.js": f"export const {name} = {definition(f'hold_{name}')};" for name in "abc"}
    )
    project.write({"index.js": "".join(f'export * from "{source}";' for source in sources)})
    calls = "".join(f"document.modelContext.registerTool({name});" for name in "bxac")
    project.write({"app.js": f'import {{ a, b, c, x }} from "./index.js"; {calls}'})
    assert sorted(tool["name"] for tool in project.json("list")["tools"]) == [
        "hold_a",
        "hold_b",
        "hold_c",
    ]
    (finding,) = project.json("--select", "unresolved-definition")["findings"]
    assert "other-package" in finding["message"]


@pytest.mark.parametrize(("last", "is_reported"), [("", True), ("return { ok: true };", False)])
def test_results_past_the_limit_may_be_anything(project, last, is_reported):
    count = 300 if last else 100
    cases = "".join(f"if (input.shelf === {n}) return undefined;" for n in range(count))
    project.write({"a.js": register().replace("() => 1", f"(input) => {{ {cases} {last} }}")})
    assert bool(project.json("--select", "invalid-result")["findings"]) == is_reported
