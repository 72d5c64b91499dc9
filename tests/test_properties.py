"""Seeded property tests."""

import json
import tempfile
from pathlib import Path

import esprima
from helpers import register, write
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import webmcp_lint
from webmcp_lint.rules.schemas import KEYWORDS, TYPES

scalars = st.none() | st.booleans() | st.integers(-5, 5) | st.sampled_from([0.5, "a", *TYPES])
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "a"]), inner, max_size=2)
    ),
    max_leaves=4,
)
ESCAPES = [
    "a",
    "é",
    "😀",
    " ",
    r"\n",
    r"\\",
    r"\x41",
    r"\u00e9",
    r"\u{1F600}",
    r"\ud83d\ude00",
    r"\'",
    r"\q",
    "\\\n",
]
literals = st.recursive(
    st.builds(
        lambda q, parts: q + "".join(parts) + q,
        st.sampled_from("'\""),
        st.lists(st.sampled_from(ESCAPES)),
    )
    | st.sampled_from(["0x1F", "0b101", "0o17", "1e3", ".5", "5.", "0", "1.25e-2", "true", "null"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(["a", "'b c'", "if", "7"]), inner).map(
            lambda keys: (
                "{" + "".join(f"{key}: {value}, /* , */" for key, value in keys.items()) + "}"
            )
        )
    ),
    max_leaves=6,
)


def linted(files, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(folder, files)
        return webmcp_lint.lint(Path(folder), **options)


def by_esprima(node):
    if node.type == "ArrayExpression":
        return [by_esprima(item) for item in node.elements]
    if node.type == "ObjectExpression":
        return {str(p.key.name or p.key.value): by_esprima(p.value) for p in node.properties}
    if isinstance(node.value, str):
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
    return node.value


@given(literals)
def test_literals_are_read_as_esprima_reads_them(literal):
    (tool,) = linted(
        {"a.js": register(more=f"inputSchema: {{ const: {literal} }},")}, select=["invalid-name"]
    ).tools
    assert tool.input_schema["const"] == by_esprima(
        esprima.parseScript(f"({literal})").body[0].expression
    )


@settings(max_examples=300)
@given(
    st.sampled_from(
        sorted(KEYWORDS.keys() - {"$id", "$anchor", "$dynamicAnchor", "additionalItems"})
    ),
    values,
)
@example("required", ["a", "a"])
def test_invalid_schema_agrees_with_the_meta_schema(keyword, value):
    schema = {"type": "object", "properties": {"q": {keyword: value}}}
    source = register(more=f"inputSchema: {json.dumps(schema)},")
    is_reported = bool(linted({"a.js": source}, select=["invalid-schema"]).findings)
    is_valid = Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema)
    assert is_reported != is_valid or (KEYWORDS[keyword] == "an object" and not is_reported)


FIELDS = {
    "name": ['"find_books"', '"a b"', '"run"'],
    "description": ['"Find books by their title."', '"TODO"', '""'],
    "inputSchema": [
        "null",
        '{ type: "object", properties: { q: { type: "text" } }, required: ["z"] }',
    ],
    "annotations": ["{ readOnlyHint: true, destructiveHint: true }", '{ readonlyHint: "true" }'],
    "execute": ["(input) => input.other", "() => {}", "42"],
}
# Each gives the code to put first, the expression to use, and another file.
MOVES = [
    lambda key, value: ("", value, ""),
    lambda key, value: (f"const {key}_ = {value};", f"{key}_", ""),
    lambda key, value: (f"function {key}_() {{ return {value}; }}", f"{key}_()", ""),
    lambda key, value: (f"const {key}_ = (value) => ({{ value }});", f"{key}_({value}).value", ""),
    lambda key, value: (
        f'import {{ {key}_ }} from "./b.js";',
        f"{key}_",
        f"export const {key}_ = {value};",
    ),
]


@given(
    st.fixed_dictionaries(
        {key: st.tuples(st.sampled_from(v), st.sampled_from(MOVES)) for key, v in FIELDS.items()}
    )
)
def test_moving_a_value_does_not_change_the_findings(fields):
    def messages(moves):
        first, used, other = zip(*(move(key, fields[key][0]) for key, move in moves), strict=True)
        members = ", ".join(f"{key}: {text}" for (key, _), text in zip(moves, used, strict=True))
        source = f"{''.join(first)}\ndocument.modelContext.registerTool({{ {members} }});"
        return sorted(f.message for f in linted({"a.js": source, "b.js": "".join(other)}).findings)

    assert messages([(k, move) for k, (_, move) in fields.items()]) == messages(
        [(k, MOVES[0]) for k in fields]
    )
