"""Adding keywords to a parameter's schema: the fix, and the help where there is none."""

import json
import re

import pytest
from fixing import findings_of, fix, offers
from schema_oracle import SETUPS, by_package

RULES = ("constraint-in-prose", "fractional-count")
OFFER = "document.modelContext.registerTool"
HEAD = "name: 'find_books', description: 'Find books by title.', execute() {}"
LIMIT = "{ type: 'number', description: 'Rows to give.' }"
SINCE = "{ type: 'string', description: 'As YYYY-MM-DD.' }"


def offering(properties):
    return (
        f"{OFFER}({{ {HEAD}, inputSchema: {{ type: 'object', properties: {{ {properties} }} }} }});"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SINCE, "{ type: 'string', description: 'As YYYY-MM-DD.', format: 'date' }"),
        (
            '{"type":"string","description":"Either `it\'s` or `a`."}',
            '{"type":"string","description":"Either `it\'s` or `a`.", "enum":["it\'s", "a"]}',
        ),
        (
            "{ type: 'string', description: \"`it's` or `a`\" }",
            "{ type: 'string', description: \"`it's` or `a`\", enum: ['it\\'s', 'a'] }",
        ),
        (
            "{\n\ttype: `number`,\n\tdescription: 'How many (1-9).', // why\n}",
            "{\n\ttype: `integer`,\n\tdescription: 'How many (1-9).', // why"
            "\n\tminimum: 1,\n\tmaximum: 9,\n}",
        ),
        (
            "{\n  description: 'How many (1-9).',\n  type: ['number', 'null']\n}",
            "{\n  description: 'How many (1-9).',\n  type: ['integer', 'null'],"
            "\n  minimum: 1,\n  maximum: 9\n}",
        ),
        (
            "{ type: 'array', description: 'Any of: a, b', items: { type: 'string' } }",
            "{ type: 'array', description: 'Any of: a, b', items: { type: 'string', "
            "enum: ['a', 'b'] } }",
        ),
    ],
)
def test_the_fix_is_unsafe_and_keeps_the_style(project, before, after, newline):
    before, after = (offering(f"kind: {text}").replace("\n", newline) for text in (before, after))
    project.write({"a.js": before})
    fix(*RULES)
    assert project.read("a.js") == before
    fix(*RULES, unsafe=True)
    assert project.read("a.js") == after


def test_a_json_file_stays_json(project):
    def text(**limit):
        return json.dumps({"type": "object", "properties": {"limit": limit}}, indent=2)

    script = f"import inputSchema from './s.json'; {OFFER}({{ {HEAD}, inputSchema }});"
    project.write({"a.js": script, "s.json": text(type="number", description="Rows (1-50).")})
    done = project.run("--fix", "--unsafe-fixes", "--select", ",".join(RULES))
    assert done.returncode == 0, done.stderr
    wanted = text(type="integer", description="Rows (1-50).", minimum=1, maximum=50)
    assert project.read("s.json") == wanted


@pytest.mark.parametrize(
    ("start", "properties", "reason"),
    [
        ("const n = { type: 'number' };", "limit: n, price: n", "share"),
        ("const n = { type: 'number' };", "limit: n, price: { ...n, minimum: 0 }", "share"),
        ("const n = { type: 'number' };", "limit: { ...n, minimum: 0 }", "shared"),
        ("const n = () => ({ type: 'number' });", "limit: n()", "share"),
        ("const kinds = { n: { type: 'number' } };", "limit: kinds.n", "share"),
        ("const NUMBER = 'number';", "limit: { type: NUMBER }", "shared"),
        (f"const day = {SINCE};", "since: day, until: day", "share"),
        (
            "const text = (description) => ({ type: 'string', description });",
            "since: text('As YYYY-MM-DD.'), title: text('Some words.')",
            "share",
        ),
        (
            "const items = { type: 'string' };",
            "q: { type: 'array', description: 'Any of: a, b', items }",
            "share",
        ),
        (f"const limit = {LIMIT}; if (limit.type === 'number') draw();", "limit", "read at a.js:1"),
        (
            "import { z } from 'zod';",
            "...z.toJSONSchema(z.object({ limit: z.number() })).properties",
            "library",
        ),
        ("", "q: { type: 'string', description: 'true or false' }", "alone"),
        ("", f"limit: JSON.parse('{json.dumps({'type': 'number'})}')", "literal"),
    ],
)
def test_the_fix_is_withheld_with_a_reason(project, start, properties, reason):
    project.write({"a.js": f"{start}\n{offering(properties)}"})
    (finding,) = findings_of(*RULES)
    assert finding.fix is None
    assert reason in finding.withheld


def test_a_schema_that_several_tools_use_alike_is_fixed_once(project):
    tools = offering("limit") + offering("limit").replace("find_books", "find_films")
    project.write({"a.js": f"const limit = {LIMIT};\n{tools}"})
    assert offers(*RULES) == ["unsafe"]


def test_typescript_that_compiled_still_does(project, need, monkeypatch):
    properties = {
        "{ type: string; description: string }": ["unsafe", "none"],
        "{ type: 'string' | 'number'; description?: string; format?: string }": ["none", "unsafe"],
        "{ type: Kind; description?: string; format?: 'uri' }": ["unsafe", "none"],
        "{ type: Kind; [keyword: string]: unknown }": ["unsafe", "unsafe"],
        "object": ["unsafe", "unsafe"],
    }
    start = """type Kind = 'string' | 'number' | 'integer';
    type Tool = { name: string; description: string; execute(): void; inputSchema: Schema };
    type Schema = { type: 'object'; properties: Record<string, Property> };
    declare const document: { modelContext: { registerTool(tool: Tool): void } };
    export {};
    """
    tool = offering(f"limit: {LIMIT}, since: {SINCE}")
    for number, kind in enumerate(properties):
        text = f"{start}type Property = {kind};\n{tool}"
        project.write({f"{number}/package.json": "{}", f"{number}/a.ts": text})
    options = '{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}'
    project.write({"tsconfig.json": options})
    for number, wanted in enumerate(properties.values()):
        monkeypatch.chdir(project.path / str(number))
        assert offers(*RULES) == wanted
        fix(*RULES, unsafe=True)
    assert project.run(command=need("tsc")).stdout == ""


@pytest.mark.parametrize(("kind", "offer"), [("string[]", "none"), ("readonly string[]", "unsafe")])
def test_a_list_under_as_const_needs_a_readonly_type(project, need, kind, offer):
    text = f"""type Property = {{ type: string; description: string; enum?: {kind} }};
    declare const document: any;
    const side = {{ type: 'string', description: 'Either left or right.' }} as const;
    export const properties: Record<string, Property> = {{ side }};
    {offering("side")}"""
    options = '{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}'
    project.write({"a.ts": text, "tsconfig.json": options})
    assert offers(*RULES) == [offer]
    fix(*RULES, unsafe=True)
    assert project.run(command=need("tsc")).stdout == ""


IN_ZOD = [
    ("z.string()", "As YYYY-MM-DD.", {"format": "date"}),
    ("z.string()", "An ISO 8601 timestamp.", {"format": "date-time"}),
    ("z.string()", "An ISO 8601 duration.", {"format": "duration"}),
    ("z.string()", "A UUID.", {"format": "uuid"}),
    ("z.string()", "A valid email address.", {"format": "email"}),
    ("z.string()", "A valid URL.", {"format": "uri"}),
    ("z.string()", "As MM/YYYY.", {"pattern": r"^[0-9]{2}\/[0-9]{4}$"}),
    ("z.string()", "One of: a, b", {"enum": ["a", "b"]}),
    ("z.string()", "true or false", {"type": "boolean"}),
    ("z.string()", "Words (2-9 characters)", {"minLength": 2, "maxLength": 9}),
    ("z.number()", "How many.", {"type": "integer"}),
    ("z.number()", "Depth (1-9, default 2)", {"minimum": 1, "maximum": 9, "default": 2}),
    ("z.array(z.string())", "Labels (max 5)", {"maxItems": 5}),
    ("z.array(z.string())", "Any of: a, b", {"items": {"type": "string", "enum": ["a", "b"]}}),
]


@pytest.mark.parametrize(
    ("setup", "converted"),
    [("zod-4", 'z.toJSONSchema({}, {{ io: "input" }})'), ("zod-3", "zodToJsonSchema({})")],
)
def test_the_help_gives_that_keyword_in_the_real_zod(project, need, setup, converted):
    def schemas(starts):
        pairs = zip(starts, IN_ZOD, strict=True)
        shapes = (
            f'z.object({{ kind: {start}.optional().describe("{row[1]}") }})' for start, row in pairs
        )
        return [*map(converted.format, shapes)]

    def helps(starts):
        tools = (f"{OFFER}({{ {HEAD}, inputSchema: {schema} }});" for schema in schemas(starts))
        manifest = json.dumps({"dependencies": SETUPS[setup].dependencies})
        project.write(
            {"a.js": "\n".join([SETUPS[setup].imports, *tools]), "package.json": manifest}
        )
        return [re.search("`(.*?)`", finding.help)[1] for finding in findings_of(*RULES)]

    starts = [row[0] for row in IN_ZOD]
    pairs = zip(starts, helps(starts), strict=True)
    followed = [start + advice if advice[0] == "." else advice for start, advice in pairs]
    assert helps(followed) == []
    real = by_package(need("node"), SETUPS[setup], schemas(followed))
    for schema, (*_, keywords) in zip(real, IN_ZOD, strict=True):
        assert keywords.items() <= schema["properties"]["kind"].items()
        assert not schema.get("required")


def test_zod_requires_a_default_just_where_that_is_reported(project, need):
    shape = "z.object({ a: z.string().default('x'), b: z.string().default('y') })"
    schemas = [f"z.toJSONSchema({shape})", f'z.toJSONSchema({shape}, {{ io: "input" }})']
    tools = (f"{OFFER}({{ {HEAD}, inputSchema: {schema} }});" for schema in schemas)
    project.write({"a.js": "\n".join([SETUPS["zod-4"].imports, *tools])})
    (finding,) = findings_of("contradicting-description")
    assert (finding.span.line, 'io: "input"' in finding.help) == (2, True)
    real = by_package(need("node"), SETUPS["zod-4"], schemas)
    assert [schema.get("required") for schema in real] == [["a", "b"], None]


def form_with(fields):
    inputs = (
        f'<input name="f{number}" {attributes} toolparamdescription="{text}">\n'
        for number, (attributes, text, *_) in enumerate(fields)
    )
    return f'<form toolname="hold_book" tooldescription="Hold a book.">{"".join(inputs)}</form>'


def test_the_help_gives_that_keyword_in_chromium(project, visit):
    fields = [
        ("", "As YYYY-MM-DD.", {"format": "date"}),
        ("", "As HH:MM.", {"format": "^([01][0-9]|2[0-3]):[0-5][0-9]$"}),
        ("", "As DD.MM.YYYY.", {"pattern": "^[0-9]{2}[.][0-9]{2}[.][0-9]{4}$"}),
        ("", "true or false", {"type": "boolean"}),
        ('type="number"', "Weeks (1-4).", {"minimum": 1, "maximum": 4}),
        ('type="number" step="any"', "How many.", {"multipleOf": 1}),
    ]
    project.write({"index.html": form_with(fields)})
    advice = (" ".join(re.findall("`(.*?)`", finding.help)) for finding in findings_of(*RULES))
    # Of two attributes with one name, the first counts.
    followed = [(f"{new} {old}", text) for new, (old, text, _) in zip(advice, fields, strict=True)]
    project.write({"index.html": form_with(followed)})
    assert findings_of(*RULES) == []
    (tool,), _ = visit()
    for schema, field in zip(tool["inputSchema"]["properties"].values(), fields, strict=True):
        assert field[2].items() <= schema.items()


def test_what_chromium_drops_from_a_form_is_not_asked_for(project, visit):
    fields = [
        ('maxlength="80"', "A note (max 80 characters).", "maxLength"),
        ('type="email"', "A valid email address.", "format"),
        ('type="number" value="2"', "Depth. Defaults to 2.", "default"),
        ('type="url"', "A valid URL.", "format"),
    ]
    project.write({"index.html": form_with(fields)})
    assert findings_of(*RULES) == []
    (tool,), _ = visit()
    for schema, field in zip(tool["inputSchema"]["properties"].values(), fields, strict=True):
        assert field[2] not in schema
