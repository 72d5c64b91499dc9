"""What the migration writes, what it withholds, and what it leaves working."""

import base64
import hashlib
import json
import re

import pytest
from helpers import definition, register

SELECT = ("--select", "legacy-entry-point,removed-method")
TOOL = definition()
OLD = register().replace("document", "navigator")
PROVIDES = f"navigator.modelContext.provideContext({{ tools: [{TOOL}] }});\n"
OLD_POLYFILL = {"package.json": '{"dependencies": {"@mcp-b/global": "2.3.2", "zod": "3.25.76"}}'}


def migrate(project, files, *arguments):
    project.write({"package.json": "{}"} | files)
    return project.run("--fix", "--unsafe-fixes", *SELECT, *arguments)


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
            "const { modelContext } = navigator;\nmodelContext?.registerTool(t);",
            "const { modelContext } = document;\nmodelContext?.registerTool(t);",
        ),
    ],
)
def test_a_plain_move_is_safe(project, before, after):
    project.write({"a.js": before}).run("--fix")
    assert project.read("a.js") == after


def test_a_move_off_a_polyfill_is_unsafe_and_keeps_it_as_a_fallback(project):
    text = "import '@mcp-b/global'\nconst a = 1\nnavigator.modelContext.registerTool(t)"
    project.write({"a.js": text}).run("--fix")
    assert project.read("a.js") == text
    project.run("--fix", "--unsafe-fixes")
    moved = ";(document.modelContext ?? navigator.modelContext)"
    assert project.read("a.js") == text.replace("navigator.modelContext", moved)


def test_a_test_that_mocks_navigator_makes_the_move_unsafe(project):
    project.write({"package.json": "{}", "a.js": OLD, "a.test.js": "navigator.modelContext = {};"})
    [fix] = [finding["fix"] for finding in project.json(*SELECT)["findings"]]
    assert not fix["safe"]
    assert "`a.test.js` must follow by hand" in fix["title"]


SERVER_MODULES = [
    "const has = typeof navigator !== 'undefined';\n"
    "export default () => has && 'modelContext' in navigator;",
    "export const has = typeof navigator !== 'undefined';\n"
    "export default () => [has, has && !!navigator.modelContext];",
    "import { has } from './has.js';\nexport default () => has && 'modelContext' in navigator;",
    "const has = () => typeof navigator === 'object';\n"
    "export default () => { if (!has() || !navigator.modelContext) return 1; return 2; };",
    "export default () => typeof navigator !== 'undefined' && "
    "[typeof navigator.userAgent, navigator.modelContext];",
    "export default () => globalThis.navigator && 'modelContext' in globalThis.navigator;",
    "export default () => globalThis.navigator?.modelContext?.registerTool({});",
    "export default () => { if (typeof navigator === 'undefined') return 1; const seen = 2;\n"
    "const context = navigator.modelContext; return context ? 3 : seen; };",
    "import { has } from './has.js';\nexport default () => has && navigator['modelContext'];",
    "export default () => { if (typeof navigator === 'undefined') return 1;\n"
    "else { return navigator.modelContext ? 2 : 3; } };",
    "export default () => ('modelContext' in navigator ? 1 : 2);",
    "const nav = typeof navigator === 'undefined' ? undefined : navigator;\n"
    "export default () => nav?.modelContext;",
    "import { has } from './has.js';\n"
    "export default () => { if (!has) return 1;\n"
    "const { modelContext } = navigator; return modelContext; };",
]
ON_A_SERVER = """
Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Node" } });
for (let number = 0; number < process.argv[2]; number++) {
  console.log(JSON.stringify((await import(`./${number}/a.js`)).default()));
}
"""


def test_a_server_that_has_only_navigator_sees_no_change(project, need):
    for number, text in enumerate(SERVER_MODULES):
        project.write(
            {
                f"{number}/package.json": '{"type": "module"}',
                f"{number}/has.js": "export const has = typeof navigator !== 'undefined';",
                f"{number}/a.js": text,
            }
        )
    project.write({"server.mjs": ON_A_SERVER})

    def serve():
        done = project.run("server.mjs", str(len(SERVER_MODULES)), command=need("node"))
        return done.stdout, done.stderr

    before = serve()
    assert before[1] == ""
    assert project.run("--fix", "--unsafe-fixes", *SELECT).returncode == 0
    assert serve() == before


CONTEXT = "{ registerTool(tool: Tool): void; unregisterTool(name: string): void }"
TYPED = {
    "cast": f"type Nav = Navigator & {{ modelContext?: {CONTEXT} }};\n"
    "(navigator as Nav).modelContext?.registerTool(tool);",
    "alias": f"const nav = navigator as Navigator & {{ modelContext?: {CONTEXT} }};\n"
    "if (nav.modelContext) nav.modelContext.registerTool(tool);",
    "shared-alias": f"const nav = navigator as Navigator & {{ modelContext?: {CONTEXT} }};\n"
    "if (nav.onLine && nav.modelContext) nav.modelContext.registerTool(tool);",
    "any": "if ('modelContext' in navigator) (navigator as any).modelContext.registerTool(tool);",
    "global": f"declare global {{ interface Navigator {{ modelContext?: {CONTEXT} }} }}\n"
    "if (navigator.modelContext) navigator.modelContext.registerTool(tool);",
    "effect": f"""import {{ useEffect }} from "react";
interface Context {CONTEXT}
const NAME = "a";
export function useTools() {{
  useEffect(() => {{
    const context = (navigator as unknown as {{ modelContext?: Context }}).modelContext;
    if (!context) return;
    context.registerTool({{ ...tool, name: "a", execute: (input) => input.length }});
    return () => context.unregisterTool(NAME);
  }}, []);
}}""",
    "provides": """interface Given { tools: Tool[] }
declare global {
  interface Navigator {
    modelContext?: { provideContext(given: Given): void; clearContext?: () => void };
  }
}
export function offer(more: Tool[]) {
  if (!navigator.modelContext) return;
  if (more.length) navigator.modelContext.provideContext({ tools: more });
  else navigator.modelContext.provideContext({
    tools: [tool, { name: "b", description: "B.", execute: (input) => input.length }],
  });
}
export function withdraw() {
  const context = navigator.modelContext;
  if (context?.clearContext) context.clearContext();
}""",
    "class": f"""const find = (): ({CONTEXT}) | undefined => (navigator as any).modelContext;
export class Tray extends HTMLElement {{
  connectedCallback() {{
    find()?.registerTool(tool);
  }}
  disconnectedCallback() {{
    find()?.unregisterTool(tool.name);
  }}
}}""",
    "handle": """interface Handle { unregister(): void }
declare global { interface Navigator { modelContext: { registerTool(tool: Tool): Handle } } }
const handles: Handle[] = [];
export const add = () => handles.push(navigator.modelContext.registerTool(tool));
export const remove = () => handles.forEach((handle) => handle.unregister());""",
    "expected-errors": """import { useEffect } from "react";
export function useTools() {
  useEffect(() => {
    // @ts-expect-error - there are no types yet
    navigator.modelContext.provideContext({ tools: [tool, tool] });
    return () => {
      // @ts-expect-error - there are no types yet
      navigator.modelContext.clearContext();
    };
  }, []);
}""",
    "expected-errors-by-name": """export function add() {
  // @ts-expect-error - there are no types yet
  navigator.modelContext.registerTool({ ...tool, ...tool });
}
export function drop(name: string) {
  try {
    // @ts-expect-error - there are no types yet
    navigator.modelContext.unregisterTool(name);
  } catch {}
}""",
    "lists": """declare global {
  interface Navigator { modelContext?: { provideContext(given: { tools?: Tool[] }): void } }
}
export const some = (tools?: Tool[]): void => navigator.modelContext?.provideContext({ tools });
export const any = (tools: any) => { navigator.modelContext?.provideContext({ tools }); };
export const more = (tools: Tool[]) => {
  navigator.modelContext?.provideContext({ tools: [...tools, { ...tool, execute: (i) => i }] });
};
some([tool]); any([tool]); more([tool]);""",
    "type-guard": """type Context = { provideContext(given: { tools: Tool[] }): void };
const isContext = (value: unknown): value is Context => 'provideContext' in (value as object);
const context: unknown = (navigator as any).modelContext;
if (isContext(context)) context.provideContext({ tools: [tool] });""",
    "two-files": {
        "api.d.ts": f"interface Navigator {{ readonly modelContext: {CONTEXT} }}",
        "a.ts": "export const add = () => navigator.modelContext.registerTool(tool);",
        "b.ts": "export const drop = (n: string) => navigator.modelContext.unregisterTool(n);",
    },
    "package": {
        "package.json": '{"devDependencies": {"mcp-types": "1.0.0"}}',
        "node_modules/mcp-types/index.d.ts": f"interface Navigator {{ modelContext: {CONTEXT} }}",
        "a.ts": """/// <reference types="mcp-types" />
export const add = () => void navigator.modelContext.registerTool(tool);
export const drop = (name: string) => navigator.modelContext.unregisterTool(name);""",
    },
}
AMBIENT = """
interface Tool { name: string; description: string; execute(input: string): unknown }
declare const tool: Tool;
declare module "react" {
  export function useEffect(effect: () => void | (() => void), list: unknown[]): void;
}
"""
CHECKS = {"strict": True, "noEmit": True, "noUnusedLocals": True}


def test_typescript_that_compiled_still_does(project, need):
    options = CHECKS | {"target": "es2022", "module": "preserve", "types": [], "skipLibCheck": True}
    for name, source in TYPED.items():
        files = {"a.ts": f"{source}\nexport {{}};\n"} if isinstance(source, str) else source
        config = json.dumps({"compilerOptions": options})
        files = {"package.json": "{}", "tsconfig.json": config, "ambient.d.ts": AMBIENT} | files
        project.write({f"{name}/{path}": text for path, text in files.items()})

    def complaints():
        return project.run("--build", "--force", *TYPED, command=need("tsc")).stdout

    assert complaints() == ""
    done = project.run("--fix", "--unsafe-fixes", *SELECT)
    assert done.returncode == 0, done.stdout
    assert complaints() == ""


WITHHELD = {
    "the old list": (
        {"a.js": OLD, "b.js": "navigator.modelContext.listTools();"},
        "replace `listTools` at b.js:1",
    ),
    "a confirmation": (
        {"a.js": OLD.replace("() => 1", "(input, client) => client.requestUserInteraction?.(ask)")},
        "replace `requestUserInteraction` at a.js",
    ),
    "a polyfill's own method": (
        {"a.js": "const mc = navigator.modelContext;\nif (mc) mc.registerResource(page);"},
        "replace `registerResource` at a.js:2",
    ),
    "a polyfill's API for tests": (
        OLD_POLYFILL
        | {"a.js": f"import '@mcp-b/global';\n{OLD}navigator.modelContextTesting?.run();"},
        "replace `modelContextTesting`",
    ),
    "a schema that the polyfill converts": (
        OLD_POLYFILL
        | {
            "a.js": "import '@mcp-b/global';\nimport { z } from 'zod';\n"
            "navigator.modelContext.registerTool({ ...t, inputSchema: { title: z.string() } });"
        },
        "convert the schema at a.js:3",
    ),
    "more than tools": (
        {"a.js": "navigator.modelContext.provideContext({ tools, prompts });"},
        "is given more than `tools`",
    ),
    "a bound method": (
        {
            "a.js": "const mc = navigator.modelContext;\nconst add = mc.registerTool.bind(mc);\n"
            f"add({TOOL});\nonclick = () => mc.clearContext();"
        },
        "A signal cannot be added to the call at a.js:3",
    ),
    "a replaced method": (
        {
            "a.js": f"{OLD}const mc = navigator.modelContext;\n"
            "mc.registerTool = (tool) => log(tool);\n"
            "onclick = () => mc.clearContext();"
        },
        "is replaced at a.js:3",
    ),
    "other code's tools": (
        {"a.js": "navigator.modelContext.unregisterTool('hold_book');"},
        "removes tools that other code registers",
    ),
    "a form's tool": (
        {
            "a.html": '<form toolname="lend_book" tooldescription="Lend a book."></form><script>'
            f"{OLD}navigator.modelContext.unregisterTool('lend_book');</script>"
        },
        "removes tools that other code registers",
    ),
    "a retry that would never run": (
        {
            "a.js": f"const mc = navigator.modelContext, tool = {TOOL};\n"
            "try { mc.registerTool(tool); }\n"
            "catch { mc.unregisterTool(tool.name); mc.registerTool(tool); }"
        },
        "its `catch` would never run",
    ),
    "a test by a list of names": (
        {"a.js": f"if (['provideContext'].every((m) => navigator.modelContext[m])) {PROVIDES}"},
        "may be a test",
    ),
    "a read that no finding moves": (
        {"a.js": "(navigator.modelContext || navigator.ai.modelContext).provideContext([]);"},
        "look on `document`",
    ),
    "a component's markup": (
        {"A.svelte": f"<script>{OLD}</script>\n{{#if navigator.modelContext}}<p></p>{{/if}}"},
        "into the script",
    ),
    "a key of the old result": (
        {"a.js": f"log(navigator.modelContext.registerTool({TOOL}).id.length);"},
        "is now a promise",
    ),
    "a key of a polyfill's own": (
        {"a.js": f"{OLD}log(navigator.modelContext.tools.length);"},
        "replace `tools` at a.js:2",
    ),
    "a name that works already": ({"a.js": OLD, "b.js": register()}, "remove the second"),
    "names that are not known": (
        {
            "a.js": OLD,
            "b.js": "for (const t of await load()) document.modelContext.registerTool(t);",
        },
        "see that no name clashes with the tools that b.js:1",
    ),
    "an ignored call": (
        {
            "a.js": OLD + "// webmcp-lint-disable-next-line removed-method\n"
            "onclick = () => navigator.modelContext.clearContext();"
        },
        "which this run leaves out",
    ),
    "an attribute": (
        {"a.html": "<p x-init='navigator.modelContext.provideContext({ tools })'></p>"},
        "is in a string or an attribute",
    ),
}


@pytest.mark.parametrize(("files", "reason"), WITHHELD.values(), ids=WITHHELD)
def test_what_cannot_be_migrated_whole_is_left_with_the_reason(project, files, reason):
    done = migrate(project, files)
    assert {name: project.read(name) for name in files} == files
    assert reason in done.stdout


def test_a_file_is_not_moved_alone_if_that_would_wake_another(project):
    files = {
        "a.js": "import { offer } from './b.js';\nif (navigator.modelContext) offer();",
        "b.js": f"export function offer() {{ {OLD} }}",
    }
    assert "b.js:1, which this run leaves out" in migrate(project, files, "a.js").stdout
    assert project.read("a.js") == files["a.js"]
    project.run("--fix")
    assert "navigator" not in project.read("a.js") + project.read("b.js")


def test_a_page_that_stands_apart_is_moved_while_another_is_not(project):
    stuck = "<script>navigator.modelContext.listTools();</script>"
    migrate(project, {"a.html": f"<script>{OLD}</script>", "b.html": stuck})
    assert (project.read("a.html"), project.read("b.html")) == (
        f"<script>{register()}</script>",
        stuck,
    )


def test_a_move_does_not_pass_while_a_test_for_an_old_method_keeps_the_tools_away(project, visit):
    script = f"if (navigator.modelContext?.provideContext) {{ {OLD} }}"
    migrate(project, {"index.html": f'<script type="module">{script}</script>'})
    assert len(visit()[0]) == 1


def test_a_fallback_for_old_browsers_stays(project):
    text = (
        f"const mc = navigator.modelContext, tools = [{TOOL}];\n"
        "if (mc.provideContext) mc.provideContext({ tools });\n"
        "else for (const tool of tools) mc.registerTool(tool);"
    )
    assert migrate(project, {"a.js": text}).returncode == 0
    assert project.read("a.js") == text.replace("navigator", "document")


def test_a_guarded_call_with_tools_of_its_own_is_no_fallback(project):
    other = PROVIDES.replace("navigator", "document").replace("hold_book", "find_films")
    project.write({"a.js": f"{register()}\nonclick = () => {{ try {{ {other} }} catch {{}} }};"})
    assert "removed-method" in project.rules()


def test_a_call_beside_an_abort_only_becomes_optional(project):
    text = (
        "const mc = document.modelContext, controller = new AbortController();\n"
        f"mc.registerTool({TOOL}, {{ signal: controller.signal }});\n"
        "onclick = () => { mc.clearContext(); controller.abort(); };"
    )
    assert migrate(project, {"a.js": text}).returncode == 0
    assert project.read("a.js") == text.replace("clearContext()", "clearContext?.()")


@pytest.mark.parametrize(
    "text",
    [PROVIDES * 2, f"{OLD}\nnavigator.modelContext.clearContext();\n{OLD}"],
    ids=["provided twice", "cleared between"],
)
def test_one_name_in_turn_is_no_duplicate_afterwards(project, visit, text):
    migrate(project, {"index.html": f'<script type="module">{text}</script>'})
    tools, errors = visit()
    assert (len(tools), errors, project.run().returncode) == (1, [], 0)


@pytest.mark.parametrize(
    "stub",
    [
        "{ provideContext() {}, clearContext() {} }",
        "{ registerTool() {}, provideContext() {}, clearContext() {} }",
    ],
)
def test_a_page_with_a_stub_still_runs_where_the_api_is_missing(project, open_tab, stub):
    script = (
        f"const mc = navigator.modelContext ?? {stub};\n"
        f"mc.clearContext();\nmc.provideContext({{ tools: [{TOOL}] }});\nwindow.hasRun = true;"
    )
    assert migrate(project, {"index.html": f"<script>{script}</script>"}).returncode == 0
    bare = open_tab(native=False)
    assert (bare.page.evaluate("window.hasRun"), bare.errors) == (True, [])
    assert open_tab().names() == ["hold_book"]


@pytest.mark.parametrize("is_staff", [True, False])
def test_a_template_gives_the_same_tools_in_each_branch(project, visit, is_staff):
    tools = f"{TOOL}, {{% if staff %}} {definition('lend_book')}, {{% endif %}}"
    call = f"navigator.modelContext.provideContext({{ tools: [{tools}] }});"
    page = f"<script>\n{{% if staff %}}\n{PROVIDES}{{% endif %}}\n{call}\n</script>"
    assert migrate(project, {"index.html": page}).returncode == 0
    branch = re.compile(r"{% if staff %}(.*?){% endif %}", re.DOTALL)
    project.write({"index.html": branch.sub(r"\1" * is_staff, project.read("index.html"))})
    tools, errors = visit()
    assert (len(tools), errors) == (1 + is_staff, [])


def test_an_alias_that_another_script_sees_stays_navigator(project, visit):
    first = f"const nav = navigator;\nnav.modelContext?.registerTool({TOOL});"
    migrate(
        project, {"index.html": f"<script>{first}</script><script>nav.language.length</script>"}
    )
    tools, errors = visit()
    assert (len(tools), errors) == (1, [])


def test_an_inline_script_of_astro_gets_no_types(project, need):
    script = f"function offer() {{ {PROVIDES} }}\nonclick = offer;"
    assert migrate(project, {"a.astro": f"<script is:inline>{script}</script>"}).returncode == 0
    code = project.read("a.astro").removeprefix("<script is:inline>").removesuffix("</script>")
    assert project.run("--check", command=need("node"), input=code).stderr == ""


def pin_of(script, algorithm="sha256"):
    digest = hashlib.new(algorithm, script.encode()).digest()
    return f"{algorithm}-{base64.b64encode(digest).decode()}"


def test_a_script_that_is_pinned_by_its_hash_still_runs(project, visit):
    inline = f"\n{PROVIDES}"
    external = OLD.replace("hold_book", "find_films")
    policy, integrity = f"script-src 'self' '{pin_of(inline)}'", pin_of(external, "sha384")
    page = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><script>{inline}</script>'
        f'<script type="module" src="a.js" integrity="{integrity}"></script>'
    )
    migrate(project, {"index.html": page.replace("\n", "\r\n").encode(), "a.js": external})
    assert len(visit()[0]) == 2


def test_a_hash_in_the_hosts_headers_withholds_the_fix(project):
    files = {
        "a.html": f"<script>{OLD}</script>",
        "_headers": f"/*\n  X: script-src '{pin_of(OLD)}'",
    }
    assert "`_headers` allows this script by its hash" in migrate(project, files).stdout
    assert project.read("a.html") == files["a.html"]
