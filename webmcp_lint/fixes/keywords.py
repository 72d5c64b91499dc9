"""Fixes that add keywords to a parameter's schema, or change its type. All are unsafe."""

import json

from tree_sitter import Node

from webmcp_lint.evaluate import Place, spelt_key
from webmcp_lint.fixes import members, type_checks
from webmcp_lint.fixes.places import fix_of, literal_at, where
from webmcp_lint.fixes.readers import readers_of
from webmcp_lint.fixes.schema_types import types_refusing
from webmcp_lint.fixes.style import style_of
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.intents import Keyword, SetKeywords
from webmcp_lint.rules.words import listed
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.script import Script


def set_keywords(intent: SetKeywords, shop: Workshop) -> Fix:
    literal = literal_at(intent.schema, shop)
    script, node = literal
    if members.has_template_branches(literal):
        raise Withheld("A server's template writes a part of this schema. Change it by hand.")
    if syntax.in_context(script, node)[1].type not in ("pair", "variable_declarator"):
        raise Withheld("Other properties may share this schema. Change it by hand.")
    written = {spelt_key(script, member): member for member in syntax.parts(node)}
    edits, added = [], []
    for keyword, value in intent.keywords:
        _require_typed(literal, keyword, value, shop)
        if keyword == "type":
            _require_type_unread(literal, shop)
            edits.append(_retyped(script, written.get(keyword), value))
        else:
            added.append(_member(script, written.get("type"), keyword, value))
    edits += members.appended_all(literal, added) if added else []
    names = listed(f"`{keyword}`" for keyword, _ in intent.keywords)
    title = f"{'Add' if added else 'Change'} {names}"
    if is_json(script.file.path):
        return Fix(title, tuple(edits))
    return fix_of(title, edits, False, shop)


def _require_type_unread(literal: Place, shop: Workshop) -> None:
    """Code that tests for `number` may not know `integer`."""
    for span in readers_of(literal, ("type",), shop).known:
        raise Withheld(f"`type` is also read at {where(span, shop)}. Change both.")


def _require_typed(literal: Place, keyword: str, value: Keyword, shop: Workshop) -> None:
    if type_checks.are_checked([literal.span.file.path], shop):
        if not type_checks.goes_to_any(literal):
            for span in types_refusing(literal, keyword, value, shop):
                raise Withheld(f"The type at {where(span, shop)} may not allow it. Change both.")


def _retyped(script: Script, member: Node | None, kind: Keyword) -> Edit:
    value = member and member.child_by_field_name("value")
    if value and not (value.type == "as_expression" and not syntax.has_token(value, "const")):
        value = syntax.unwrap(value)
        for node in syntax.parts(value) if value.type == "array" else [value]:
            if syntax.string_value(script, node) == "number":
                span = script.span(node)
                return Edit(span._replace(start=span.start + 1, end=span.end - 1), str(kind))
    raise Withheld("Its type is no plain string here, and may be shared. Change it by hand.")


def _member(script: Script, model: Node | None, keyword: str, value: Keyword) -> str:
    """It is spelt like `model`, another member of the same object."""
    given = model and model.child_by_field_name("value")
    if not model or not given or syntax.unwrap(given).type != "string":
        name = members.key_like(script, syntax.key_of(model), keyword) if model else keyword
        return f"{name}: {_code(value, style_of(script).quote)}"
    key = syntax.key_of(model)
    quote = script.text(syntax.unwrap(given))[0]
    gap = " " * (given.start_byte > key.end_byte + 1)
    # Without its own `as const`, a string would widen where a type wants the literal.
    is_const = given.type == "as_expression" and syntax.has_token(given, "const")
    suffix = " as const" * (is_const and isinstance(value, str))
    return f"{members.key_like(script, key, keyword)}:{gap}{_code(value, quote)}{suffix}"


def _code(value: Keyword, quote: str) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(_code(item, quote) for item in value)}]"
    text = json.dumps(value, ensure_ascii=False).replace("</", "<\\/")
    if isinstance(value, str) and quote == "'":
        return "'{}'".format(text[1:-1].replace('\\"', '"').replace("'", "\\'"))
    return text
