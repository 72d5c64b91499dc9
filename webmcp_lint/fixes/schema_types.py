"""Whether a project's own type for a parameter's schema would refuse a keyword."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place, spelt_key
from webmcp_lint.fixes.workshop import Workshop, once_per_package
from webmcp_lint.model.intents import Keyword
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import parts

# Such a type stands beside that of `properties`, so no other file need be parsed.
_TYPES_PROPERTIES = rb"properties\??\s*:\s*(?:[A-Z]|\{\s*(?:readonly\s*)?\[)"


def types_refusing(literal: Place, keyword: str, value: Keyword, shop: Workshop) -> Iterator[Span]:
    """The types that fit the literal as it is, and would not once the keyword is set."""
    written = {spelt_key(literal.script, member): member for member in parts(literal.node)}
    given = written["type"].child_by_field_name("value") if "type" in written else None
    kind = given and syntax.string_value(literal.script, syntax.unwrap(given))
    for script, body in _types_with_type(literal.span.file.path, shop):
        signatures = {spelt_key(script, each): each for each in parts(body)}
        is_indexed = any(each.type == "index_signature" for each in parts(body))
        needed = {key for key, each in signatures.items() if not syntax.has_token(each, "?")}
        has_the_keys = needed <= written.keys() and written.keys() - {None} <= signatures.keys()
        if not (is_indexed or has_the_keys):
            continue
        kinds = _annotation(script, signatures["type"])
        # A name from another file may stand for any kind.
        if kind and not (_names(kinds) or _may_take(kinds, kind)):
            continue
        if keyword not in signatures:
            yield from () if is_indexed else [script.span(body)]
            continue
        annotation = _annotation(script, signatures[keyword])
        is_frozen_list = isinstance(value, tuple) and _is_frozen(literal)
        if not _may_take(annotation, value) or (is_frozen_list and _is_mutable_list(annotation)):
            yield script.span(signatures[keyword])


@once_per_package
def _types_with_type(path: str, shop: Workshop) -> list[Place]:
    paths = dict.fromkeys([path, *_files_that_type_schemas(shop)])
    return [
        Place(script, body)
        for script in shop.project.scripts_naming("type", paths)
        for token in script.words("type")
        if (member := script.parent(token)) and member.type == "property_signature"
        if spelt_key(script, member) == "type" and (body := script.parent(member))
    ]


@once_per_package
def _files_that_type_schemas(shop: Workshop) -> list[str]:
    paths = shop.project.mentioning("properties")
    return [path for path in paths if re.search(_TYPES_PROPERTIES, shop.project.data(path))]


def _annotation(script: Script, signature: Node) -> str:
    """With each alias that it names and that its file declares."""
    own = script.text(signature).partition(":")[2]
    holders = (script.parent(token) for name in _names(own) for token in script.words(name))
    aliases = (each for each in holders if each and each.type == "type_alias_declaration")
    return " ".join([own, *map(script.text, aliases)])


def _names(annotation: str) -> list[str]:
    return re.findall(r"\b[A-Z]\w*", annotation)


def _may_take(annotation: str, value: Keyword) -> bool:
    item = value[0] if isinstance(value, tuple) else value
    primitive = {str: "string", bool: "boolean"}.get(type(item), "number")
    wanted = rf"""(?<!['"])\b(?:any|unknown|{primitive})\b|['"]{re.escape(str(value))}['"]"""
    return bool(re.search(wanted, annotation))


def _is_frozen(literal: Place) -> bool:
    casts = (n for n in literal.script.ancestors(literal.node) if n.type == "as_expression")
    return any(syntax.has_token(cast, "const") for cast in casts)


def _is_mutable_list(annotation: str) -> bool:
    return "readonly" not in annotation.lower() and ("[]" in annotation or "Array" in annotation)
