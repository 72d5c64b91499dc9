"""Whether a type checker could object to a changed key. The linter checks no types itself."""

import os
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place, spelt_key
from webmcp_lint.fixes.workshop import Workshop, once_per_package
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
    is_typed = any(s.language != "javascript" or s.mentions(b"@ts-check") for s in scripts)
    return is_typed or _checks_javascript(shop)


@once_per_package
def _checks_javascript(shop: Workshop) -> bool:
    project = shop.project
    folders = project.packages.folders_up_from(shop.package.root)
    configs = (os.path.join(folder, name) for folder in folders for name in _CONFIGS)
    texts = (project.data(path) for path in configs if project.store.exists(path))
    return any(b'"checkJs":true' in b"".join(text.split()) for text in texts)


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


@once_per_package
def types_with(key: str, shop: Workshop) -> list[set[str | None]]:
    """The keys of each of the project's object types that has this one."""
    return list(_types_with(key, shop))


def _types_with(key: str, shop: Workshop) -> Iterator[set[str | None]]:
    for script in shop.project.scripts_naming(key, shop.project.mentioning(key)):
        for token in script.words(key):
            member = syntax.enclosing(script, token, ("property_signature", "statement_block"))
            if member and member.type == "property_signature" and spelt_key(script, member) == key:
                yield {spelt_key(script, each) for each in parts(script.parent(member))}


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
