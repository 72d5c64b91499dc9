"""Whether a type checker could object to a changed key. The linter checks no types itself."""

import os
import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place, spelt_key
from webmcp_lint.fixes.workshop import Workshop
from webmcp_lint.model.intents import Keyword
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

_CONFIGS = ("tsconfig.json", "jsconfig.json")
_NESTING = ("pair", "object", "array", "parenthesized_expression")
_LONGEST_CHAIN = 16


def are_checked(paths: Iterable[str], shop: Workshop) -> bool:
    project = shop.project
    scripts = [s for path in paths if (found := project.document(path)) for s in found.scripts]
    if any(s.language != "javascript" or s.mentions(b"@ts-check") for s in scripts):
        return True
    if "checks js" not in shop.memo:
        folders = project.packages.folders_up_from(shop.package.root)
        configs = (os.path.join(folder, name) for folder in folders for name in _CONFIGS)
        texts = (project.data(path) for path in configs if project.store.exists(path))
        shop.memo["checks js"] = any(b'"checkJs":true' in b"".join(t.split()) for t in texts)
    return bool(shop.memo["checks js"])


def call_around(place: Place) -> Node | None:
    """The call in whose argument the node is written, with no cast to a type on the way."""
    script, node = place
    for above in script.ancestors(node):
        if above.type == "arguments":
            return script.parent(above)
        if above.type not in _NESTING and not _is_cast_to_any(script, above):
            break
    return None


def goes_to_any(place: Place) -> bool:
    script, node = place
    call = call_around(place)
    if call is None or expects_error(place):
        return False
    casts = (n for n in script.ancestors(node) if syntax.holds(call, n))
    return any(_is_cast_to_any(script, n) for n in casts) or _is_any(
        script, field(call, "function")
    )


def expects_error(place: Place) -> bool:
    """Once the fault is mended, a `@ts-expect-error` for it is an error itself."""
    script, node = place
    statement = syntax.statement_around(script, node)
    around = filter(None, (statement.prev_sibling, statement))
    return any(
        script.mentions(b"@ts-expect-error", each)
        for each in around
        if each == statement or each.type == "comment"
    )


def types_with(key: str, shop: Workshop) -> list[set[str | None]]:
    """The keys of each of the project's object types that has this one."""
    if ("types", key) not in shop.memo:
        shop.memo["types", key] = list(_types_with(key, shop))
    found: list[set[str | None]] = shop.memo["types", key]
    return found


def types_refusing(
    keys: set[str | None], keyword: str, value: Keyword, shop: Workshop
) -> Iterator[Span]:
    """The project's types that fit a schema with these keys, and would not once it is changed."""
    if "schema types" not in shop.memo:
        shop.memo["schema types"] = list(_bodies_with("type", shop))
    for script, body in shop.memo["schema types"]:
        signatures = {spelt_key(script, each): each for each in parts(body)}
        is_indexed = any(each.type == "index_signature" for each in parts(body))
        needed = {key for key, each in signatures.items() if not syntax.has_token(each, "?")}
        if not is_indexed and not (needed <= keys and keys - {None} <= signatures.keys()):
            continue
        if keyword in signatures:
            if not _may_take(script, signatures[keyword], value):
                yield script.span(signatures[keyword])
        elif not is_indexed:
            yield script.span(body)


def _may_take(script: Script, signature: Node, value: Keyword) -> bool:
    """The annotation, or an alias that it names in its file, has the value or its primitive."""
    annotation = script.text(signature).partition(":")[2]
    for name in re.findall(r"\b[A-Z]\w*", annotation):
        aliases = (script.parent(token) for token in script.words(name))
        annotation += " ".join(
            script.text(alias)
            for alias in aliases
            if alias and alias.type == "type_alias_declaration"
        )
    item = value[0] if isinstance(value, tuple) else value
    primitive = {str: "string", bool: "boolean"}.get(type(item), "number")
    wanted = rf"""(?<!['"])\b(?:any|unknown|{primitive})\b|['"]{re.escape(str(value))}['"]"""
    return bool(re.search(wanted, annotation))


def _types_with(key: str, shop: Workshop) -> Iterator[set[str | None]]:
    for script, body in _bodies_with(key, shop):
        yield {spelt_key(script, each) for each in parts(body)}


def _bodies_with(key: str, shop: Workshop) -> Iterator[Place]:
    for script in shop.project.scripts_naming(key, shop.project.mentioning(key)):
        for token in script.words(key):
            member = syntax.enclosing(script, token, ("property_signature", "statement_block"))
            if member and member.type == "property_signature" and spelt_key(script, member) == key:
                yield Place(script, script.parent(member) or member)


def _is_cast_to_any(script: Script, node: Node) -> bool:
    return node.type == "as_expression" and script.text(parts(node)[-1]) == "any"


def _is_any(script: Script, node: Node) -> bool:
    for _ in range(_LONGEST_CHAIN):
        variable = lookup(script, node) if node.type == "identifier" else None
        if variable and (annotation := variable.holder.child_by_field_name("type")):
            return [variable.script.text(part) for part in parts(annotation)] == ["any"]
        if variable and variable.start and variable.keyword == "const":
            script, node = variable.script, variable.start
        elif node.type in syntax.MEMBERS:
            node = field(node, "object")
        elif node.type in ("parenthesized_expression", "non_null_expression") and parts(node):
            node = parts(node)[0]
        elif node.type == "binary_expression" and syntax.operator(node) in ("??", "||"):
            node = field(node, "left")
        else:
            break
    return _is_cast_to_any(script, node)
