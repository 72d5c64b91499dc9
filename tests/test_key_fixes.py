"""Fixes that rename, move, add or unquote a key: when each is safe, and what it writes."""

import pytest
from fixing import findings_of, fix, offers

RULES = (
    *("unknown-keyword", "missing-field", "ignored-field"),
    *("invalid-annotation", "missing-consequential-hint"),
)
OFFER = "document.modelContext.registerTool"
HEAD = "name: 'find_books', description: 'Find books by title.'"
BASE = f"{HEAD}, execute() {{}}"
TOOL = f"{{ {HEAD}, handler: () => 1 }}"
SCHEMA = "{ type: 'object', properties: {} }"
STOP = "const stop = new AbortController();"


def with_keywords(keywords):
    return f"{{ {BASE}, inputSchema: {{ type: 'object', properties: {{ q: {keywords} }} }} }}"


def offer_in(project, files):
    project.write({"package.json": "{}"} | (files if isinstance(files, dict) else {"a.js": files}))
    (found,) = set(offers(*RULES))
    return found


USES = {
    "safe": [
        "console.log(t.name, typeof t, t === other, t ? 1 : 2, 'title' in t)",
        "const { name, ...rest } = t; rest.description",
        "const list = [t]; list.forEach((each) => log(each.name)); list.includes(t); list.length",
        "const label = ({ name }) => name; label(t)",
        "Object.freeze(t); Array.isArray(t); t.hasOwnProperty('title')",
        "const table = { t }; Object.keys(table); Object.values(table).map((each) => each.name)",
        "for (const key of ['name', 'description']) log(t[key])",
        "const other = { handler: 1 }; other.handler",
        "const seen = new Map(); seen.set(t.name, t); seen.get('a').name",
    ],
    "unsafe": [
        *("validate(t)", "JSON.stringify(t)", "console.log(t)", "Object.keys(t)", "t[key]"),
        *("for (const key in t) log(key)", "window.tool = t", "[t].forEach(console.log)"),
        *("structuredClone(t)", "t.execute?.()", "'execute' in t", "export { t }", "eval(code)"),
        *("validate({ tools: [t] })", "validate(() => t)", "validate({ ...t })", "throw t"),
        *("Object.assign({}, t)", "Object.create(t)", "tag`${t}`", "<List tools={[t]} />"),
        *("({ ...unknown, ...t })", "({ __proto__: t })", "new Proxy(t, traps)", "key in t"),
        *("(function () { log(arguments[0]) })(t)", "function* each() { yield t }"),
        *("class Shelf { tool = t }", "Array.from([t], validate)", "outside.tool = t"),
        *("Promise.resolve(t).then(console.log)", "({ execute: () => t })"),
        "const table = { t, check }; table.check()",
        "JSON.stringify({ t, self() { return this.name } })",
    ],
    "none": [
        *("t.handler()", "t['handler']", "t?.handler", "const { handler } = t", "'handler' in t"),
        *("const { handler: run = 1 } = t", "const copy = { ...t }; copy.handler()"),
        *("const { name, ...rest } = t; rest.handler", "[t].map((each) => each.handler)"),
        *(
            "(({ handler }) => handler)(t)",
            "const key = 'handler'; t[key]",
            "const u = t; u.handler",
        ),
        *("Object.hasOwn(t, 'handler')", "t.hasOwnProperty('handler')", "get(t, 'handler')"),
        *("const find = () => t; find().handler", "for (const each of [t]) each.handler()"),
        *("const seen = new Map([['a', t]]); seen.get('a').handler", "({ execute: run, ...t })"),
        "const table = {}; table[t.name] = t; table[name].handler()",
        "const box = { t, run() { return this.t.handler() } }",
        "function run() { return this.handler() } run.call(t)",
        "class Shelf { tool = t; run() { this.tool.handler() } }",
    ],
}


@pytest.mark.parametrize(
    ("use", "offer"), [(use, offer) for offer, uses in USES.items() for use in uses]
)
def test_a_rename_is_as_safe_as_the_objects_readers_allow(project, use, offer):
    assert offer_in(project, f"import 'a'; const t = {TOOL}; {OFFER}(t); {use};") == offer


EXPORTED = {
    "tools.js": f"export const tools = [{TOOL}];",
    "main.js": f"import {{ tools }} from './tools.js'; for (const t of tools) {OFFER}(t);",
}
GLOBAL = {"a.js": f"var tool = {TOOL}; {OFFER}(tool);"}
PAGE = "<script src=a.js></script>"
COMPONENT = f"<script setup>const tool = {TOOL}; {OFFER}(tool);</script>"
TAKES = "import { tools } from './tools.js';"
CASES = {
    "safe": [
        EXPORTED,
        f"function start() {{ {STOP} {OFFER}({{ {BASE} }}, stop.signal); "
        "return () => stop.abort(); }",
        GLOBAL | {"index.html": f"{PAGE}<p class=tool>A tool.</p>"},
        {"A.vue": f"{COMPONENT}<template><p>A tool.</p></template>"},
        f"const offer = (t) => {OFFER}({{ ...t, title: 'A' }}); offer({TOOL});",
        f"import {{ find }} from 'a'; {OFFER}({{ {HEAD}, handler: find }})",
        f"import {{ useEffect, useMemo }} from 'react'; function A() {{ const t = useMemo(() => "
        f"({TOOL}), []); useEffect(() => {{ {OFFER}(t); }}, [t]); }}",
        {"a.ts": f"const mc = (document as any).modelContext; mc.registerTool({TOOL});"},
        {"a.ts": f"{OFFER}({with_keywords('{ maxlength: 4 }')})"},
        f"{STOP} {OFFER}({{ {BASE}, signal: stop.signal }}); onpagehide = () => stop.abort();",
        f"{OFFER}({{ {BASE}, annotations: {{ destructiveHint: true }} }})",
    ],
    "unsafe": [
        EXPORTED | {"package.json": '{"exports": "./tools.js"}'},
        EXPORTED | {"tools.test.js": f"{TAKES} expect(tools).toMatchSnapshot();"},
        EXPORTED | {"b.js": "for (const m of load()) m.tools[0].handler();"},
        EXPORTED | {"b.js": "export * as all from './tools.js';"},
        EXPORTED | {"b.js": "send(import.meta.glob('./*.js', { eager: true }));"},
        EXPORTED | {"b.js": "import { tools } from '@unknown/tools'; send(tools);"},
        {"A.vue": f"<script setup>const aTool = {TOOL}; {OFFER}(aTool)</script><B :a-tool />"},
        f"{OFFER}({with_keywords('{ maxlength: 4 }')}); use(await mc.getTools()).maxlength",
        f"const q = {{ maxlength: 4 }}; {OFFER}({with_keywords('{ items: q, default: q }')})",
        f"{OFFER}({with_keywords('{ maxlength: 4, minLength: 5 }')})",
        f"{OFFER}({with_keywords('{ requried: [`title`] }')})",
        f"{OFFER}({{ {HEAD}, *handler() {{}} }})",
        f"const handler = await load(); {OFFER}({{ {HEAD}, handler }})",
        f"{STOP} cancel(stop); {OFFER}({{ {BASE} }}, stop.signal)",
        f"{STOP} setTimeout(() => stop.abort(), 500); {OFFER}({{ {BASE} }}, stop.signal)",
        f"{STOP} const end = () => stop.abort(); end(); {OFFER}({{ {BASE} }}, stop.signal)",
        GLOBAL | {"index.html": f"{PAGE}<script src=built.js></script>"},
        {"A.vue": f"{COMPONENT}<template><Card :tool='tool' /></template>"},
        {"a.ts": f"{OFFER}({TOOL})"},
        {"a.js": f"// @ts-check\n{OFFER}({TOOL})"},
        {"a.ts": f"// @ts-expect-error\n{OFFER}({with_keywords('{ maxlength: 4 }')})"},
        {"a.ts": f"type Q = {{ maxlength: 4 }}; {OFFER}({with_keywords('{ maxlength: 4 }')})"},
        {"a.twig": f"<script>{OFFER}({with_keywords('{ maxlength: 4, {% a %} }')})</script>"},
        f"{OFFER}({{ {HEAD}, handler: make() }})",
        f"{OFFER}({{ {HEAD}, handler() {{ return this.name }} }})",
        f"{OFFER}({{ {HEAD}, handler, run }})",
        f"{OFFER}({{ {HEAD}, get handler() {{ return () => 1 }} }})",
        f"{OFFER}({{ {BASE}, parameters: load() }})",
        f"{OFFER}({{ {BASE}, exposedTo: ['https://a.example'] }})",
        f"{OFFER}({{ {BASE}, signal: AbortSignal.timeout(5) }})",
        f"{OFFER}({{ {BASE} }}, AbortSignal.timeout(5))",
        f"{STOP} on = () => {OFFER}({{ {BASE}, signal: stop.signal }}); off = () => stop.abort();",
        f"{OFFER}({{ name: 'save_book', description: 'Save it.', execute, readOnlyHint: true }})",
        f"{OFFER}({{ {HEAD}, readOnlyHint: true, execute: () => fetch(a, {{method: 'PUT'}}) }})",
        f"{OFFER}({{ {BASE}, annotations: {{ readonlyHint: 'false' }} }})",
        f"const yes = () => (count++, true); {OFFER}({{ {BASE}, readOnlyHint: yes(), title: count, "
        "annotations: {} })",
        f"const t = {{ {BASE}, readOnlyHint: true }}; {OFFER}(t); log(t.annotations?.readOnlyHint)",
        f"{OFFER}({with_keywords('{ min: 1 }')})",
        f"{OFFER}({with_keywords('{ maxlength: most }')})",
    ],
    "none": [
        EXPORTED | {"b.js": f"{TAKES} tools[0].handler();"},
        EXPORTED | {"tools.test.js": f"{TAKES} tools[0].handler();"},
        EXPORTED
        | {"A.svelte": f"<script>{TAKES}</script>{{#each tools as t}}{{t.handler()}}{{/each}}"},
        GLOBAL | {"index.html": f"{PAGE}<script>tool.handler()</script>"},
        GLOBAL | {"index.html": f"{PAGE}<button onclick='tool.handler()'>"},
        GLOBAL | {"b.js": "list.innerHTML = '<b onclick=\"tool.handler()\">';"},
        {"A.vue": f"{COMPONENT}<template><p @click='tool.handler()' /></template>"},
        {
            "a.js": f"import t from './t.json'; {OFFER}(t);",
            "t.json": '{"name": "a", "description": "Find.", "readOnlyHint": true}',
        },
        f"{OFFER}({{ {HEAD}, handler() {{}}, again() {{ return this.handler() }} }})",
        f"{OFFER}({{ {HEAD}, handler, execute: undefined }})",
        f"{OFFER}({with_keywords('{ regex: `[a-` }')})",
        {
            "package.json": '{"dependencies": {"@mcp-b/react-webmcp": "1.0.0"}}',
            "a.js": f"import {{ useWebMCP }} from '@mcp-b/react-webmcp'; const t = {TOOL}; "
            f"{OFFER}(t); function Desk() {{ useWebMCP(t); }}",
        },
        f"document.modelContext ??= {{ registerTool(t) {{ t.handler() }} }}; {OFFER}({TOOL})",
        f"const mc = document.modelContext, real = mc.registerTool.bind(mc); mc.registerTool = "
        f"(t) => {{ log(t.handler); real(t) }}; mc.registerTool({TOOL})",
        f"const least = {{ min: 1 }}; for (const type of ['string', 'number']) "
        f"{OFFER}({{ ...{with_keywords('{ type, ...least }')}, name: type }})",
        f"const offer = (name, parameters) => {OFFER}({{ {BASE}, name, parameters }}); "
        f"offer('a', {SCHEMA}); offer('b', ['q']);",
        f"{OFFER}({{ {HEAD}, handler, ...{{ execute: undefined }} }})",
        f"{OFFER}({{ {HEAD}, handler: one, handler: two }})",
        f"const key = 'handler'; {OFFER}({{ {HEAD}, [key]: run }})",
        f"const t = {{ {HEAD} }}; t.handler = () => 1; {OFFER}(t)",
        f"{OFFER}({{ {HEAD}, handler: /a/ }})",
        f"{OFFER}({{ {HEAD}, handler: class {{}} }})",
        f"{OFFER}({{ {BASE}, parameters: [{{ name: 'q' }}] }})",
        f"{OFFER}({{ {BASE}, parameters: {{ q: {{ type: 'string' }} }} }})",
        f"import z from 'zod'; {OFFER}({{ {BASE}, parameters: z.object({{ q: z.string() }}) }})",
        f"{STOP} {OFFER}({{ {BASE}, signal: stop }})",
        f"{STOP} stop.abort(); {OFFER}({{ {BASE}, signal: stop.signal }})",
        f"{STOP} stop.abort(); {OFFER}({{ {BASE} }}, stop.signal)",
        f"{STOP} const offer = (t, given) => {OFFER}(t, given); offer({{ {BASE} }}, stop.signal)",
        f"{STOP} {OFFER}.call(document.modelContext, {{ {BASE} }}, stop.signal)",
        f"{OFFER}({{ {BASE}, exposedTo: ['*'] }})",
        f"const shared = {{}}; {OFFER}({{ {BASE}, readOnlyHint: true, annotations: shared }})",
        f"const a = {{ readOnlyHint: 'true' }}; {OFFER}({{ {BASE}, annotations: a }}); "
        "a.readOnlyHint",
        f"const f = () => true; {OFFER}({{ {BASE}, annotations: {{ destructiveHint: f() }} }})",
        f"{OFFER}({with_keywords('{ maxlength: 4, max_length: 5 }')})",
        f"{OFFER}({with_keywords('{ maxlength: `4` }')})",
        f"{OFFER}({with_keywords('{ maxlength: -1 }')})",
    ],
}


@pytest.mark.parametrize(
    ("files", "offer"), [(files, offer) for offer, cases in CASES.items() for files in cases]
)
def test_what_is_offered(project, files, offer):
    assert offer_in(project, files) == offer


def test_a_keyword_that_other_code_reads_is_left_with_that_place(project):
    code = f"const q = {{ type: 'string', maxlength: 40 }};\n{OFFER}({with_keywords('q')});\n"
    project.write({"app.js": f"{code}input.setAttribute('maxlength', q.maxlength);"})
    (finding,) = findings_of(*RULES)
    assert (finding.fix, finding.withheld) == (
        None,
        "`maxlength` is also used at app.js:3. Change both.",
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{HEAD}, handler }}", f"{HEAD}, execute: handler }}"),
        (f"{HEAD}, async 'handler'() {{}} }}", f"{HEAD}, async 'execute'() {{}} }}"),
        (f"{HEAD}, ['run'] /* a */ : go }}", f"{HEAD}, ['execute'] /* a */ : go }}"),
        (f"{BASE}, parameters: {SCHEMA} }}", f"{BASE}, inputSchema: {SCHEMA} }}"),
        (
            f"{BASE}, annotations: {{ readOnlyHint: `True` }} }}",
            f"{BASE}, annotations: {{ readOnlyHint: true }} }}",
        ),
        (
            f"readOnlyHint: true, {BASE}, idempotentHint: true }}",
            f"annotations: {{ readOnlyHint: true, idempotentHint: true }}, {BASE} }}",
        ),
        (
            f"{BASE},\n  readOnlyHint: true, // a\n"
            f"  annotations: {{\n    title: 'A' // b\n  }},\n}}",
            f"{BASE},\n  annotations: {{\n    title: 'A', // b\n"
            f"    readOnlyHint: true // a\n  }},\n}}",
        ),
        (
            f"{BASE},\n  annotations: {{}}, // a\n  // b\n  readOnlyHint: true\n}}",
            f"{BASE},\n  annotations: {{ readOnlyHint: true }} // a\n  // b\n}}",
        ),
        (
            f"{BASE}, /* a */ readOnlyHint /* b */: true /* c */, annotations: {{ /* d */ }} }}",
            f"{BASE}, /* a */ /* c */ annotations: {{ readOnlyHint /* b */: true /* d */ }} }}",
        ),
        (
            f"{BASE}, annotations: {{\n  'destructiveHint': true, // a\n}} }}",
            f"{BASE}, annotations: {{\n  'destructiveHint': true, // a\n"
            "  'consequentialHint': true,\n} }",
        ),
        (f"{BASE},\n  signal,\n}},", f"{BASE},\n}}, {{ signal }},"),
        (f"signal: stop.signal, {BASE} }}, {{}}", f"{BASE} }}, {{ signal: stop.signal }}"),
        (f"{BASE} }}, /* a */ signal", f"{BASE} }}, /* a */ {{ signal }}"),
    ],
)
def test_a_safe_fix_keeps_the_layout_and_the_comments(project, before, after, newline):
    def program(text):
        return f"{STOP} const {{ signal }} = stop;\n{OFFER}({{ {text});".replace("\n", newline)

    project.write({"a.js": program(before)})
    fix(*RULES)
    assert project.read("a.js") == program(after)


def test_typescript_that_compiled_still_does(project, need):
    declared = "declare const mc: { registerTool(tool: Tool): void };"
    tools = {
        f"{{ {HEAD}, handler() {{}} }}": "{ name: string; description: string; handler(): void }",
        with_keywords("{ maxlength: 4 }"): "{ [key: string]: unknown; inputSchema: object }",
        with_keywords("{ minlength: 4 }"): "{ [key: string]: unknown; inputSchema: "
        "{ type: string; properties: { q: { minlength: number } } } }",
        f"{{ {BASE}, annotations: {{ destructiveHint: true }} }}": "{ [key: string]: unknown; "
        "annotations: { destructiveHint: boolean } }",
    }
    files = {
        f"{number}.ts": f"type Tool = {kind};\n"
        + declared.replace("mc: {", "document: { modelContext: {").replace("};", "} };")
        + f"\n{OFFER}({tool});\n({OFFER} as any)({tool});\nexport {{}};"
        for number, (tool, kind) in enumerate(tools.items())
    }
    options = '{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}'
    project.write(files | {"tsconfig.json": options})
    assert project.run(command=need("tsc")).stdout == ""
    fix(*RULES)
    assert [project.read(name) != text for name, text in files.items()] == [True] * len(files)
    assert project.run(command=need("tsc")).stdout == ""
