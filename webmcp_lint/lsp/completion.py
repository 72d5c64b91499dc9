"""Keys and values for the config file, from its schema. Half-typed YAML has no syntax tree."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from webmcp_lint.config.files import packs
from webmcp_lint.config.schema import config_schema
from webmcp_lint.model.spans import SourceFile, Span, decode

Schema = dict[str, Any]
_TOKEN = re.compile(
    r"""(?P<line>(?:\A|\r\n?|\n)[ ]*)|\#[^\r\n]*|(?P<item>-[ ]+)|(?P<sign>[][{},])|[ \t]+
    |["']?(?P<key>[\w$-]+)["']?:(?=\s|\Z)|"[^"\r\n]*"|'[^'\r\n]*'|(?P<text>[^][{},\s]+)""",
    re.VERBOSE,
)
_WORD_AT_END = re.compile(rb"[\w-]*\Z")
_WORD_AND_COLON = re.compile(rb"[\w-]*(?:: ?)?")
# Stands for any item of a list.
_ITEM = "-"


class Choice(NamedTuple):
    label: str
    is_key: bool
    description: str = ""


class _Step(NamedTuple):
    """One key or item on the way to the cursor. Inside brackets, a column means nothing."""

    name: str
    column: int
    bracket: str = ""


def choices_at(file: SourceFile, offset: int) -> tuple[Span, list[Choice]]:
    """The word that is being typed, and what may take its place."""
    line = file.line_span(file.line_of(offset))
    typed = _WORD_AT_END.search(file.data, line.start, offset)
    rest = _WORD_AND_COLON.match(file.data, offset, line.end)
    word = Span(file, typed.start() if typed else offset, rest.end() if rest else offset)
    if re.search(rb"(?:^|\s)#", file.data[line.start : offset]):
        return word, []
    keys, is_value = _place(decode(file.data[file.line_starts[0] : word.start]))
    root = config_schema()
    schemas = list(_forms(root, root))
    for key in keys:
        schemas = [f for schema in schemas for f in _forms(_inside(schema, key), root)]
    found = [choice for schema in schemas for choice in _choices(schema, is_value)]
    found += [Choice(name, False) for name in packs() if keys[:1] == ["extends"]]
    return word, list(dict.fromkeys(found))


def _place(before: str) -> tuple[list[str], bool]:
    """The keys that lead to the end of the text, and whether a value comes next."""
    steps: list[_Step] = []
    is_value, is_in_text, line_start = False, False, 0

    def leave(column: int, is_item: bool = False) -> None:
        # A list's dashes may stand right under its key.
        while steps and steps[-1].column >= column + (is_item and steps[-1].name != _ITEM):
            steps.pop()

    for token in _TOKEN.finditer(before):
        is_in_brackets = any(step.bracket for step in steps)
        if token["line"] is not None:
            line_start = token.end() - token[0].count(" ")
            is_value, is_in_text = is_value and is_in_brackets, False
        elif is_in_text or token["text"]:
            # In plain text, a bracket is a character like any other.
            is_in_text = not is_in_brackets
        elif (token["key"] or token["item"]) and not is_value:
            column = token.start() - line_start
            if not is_in_brackets:
                leave(column, bool(token["item"]))
            steps.append(_Step(token["key"] or _ITEM, column))
            is_value = bool(token["key"])
        elif token["sign"] in ("[", "{"):
            steps.append(_Step(_ITEM if token[0] == "[" else "", 0, token[0]))
            is_value = token[0] == "["
        elif token["sign"] and is_in_brackets:
            while not steps[-1].bracket:
                steps.pop()
            is_value = token[0] != "," or steps[-1].bracket == "["
            del steps[len(steps) - (token[0] != ",") :]
    if not is_value and not any(step.bracket for step in steps):
        leave(len(before) - line_start)
    return [step.name for step in steps if step.name], is_value


def _forms(schema: Schema, root: Schema) -> Iterator[Schema]:
    if "$ref" in schema:
        yield from _forms(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    elif "if" in schema:
        yield from (form for key in ("then", "else") for form in _forms(schema[key], root))
    elif schema:
        yield schema


def _inside(schema: Schema, key: str) -> Schema:
    if key == _ITEM:
        return dict(schema.get("items", {}))
    return dict(schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {})


def _choices(schema: Schema, is_value: bool) -> Iterator[Choice]:
    if is_value:
        values = ["true", "false"] if schema.get("type") == "boolean" else schema.get("enum", [])
        yield from (Choice(str(value), False) for value in values)
    else:
        for key, inner in schema.get("properties", {}).items():
            yield Choice(key, True, inner.get("description", ""))
