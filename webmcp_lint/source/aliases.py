"""Other names for a value or its parts: `const p = schema.properties`, or a loop's item."""

from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, bound_names, lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field

# A member access, a key, or None for every key or item.
Step = Node | str | None


def aliases_at(script: Script, reference: Node) -> Iterator[tuple[Variable, tuple[Step, ...]]]:
    """The variables that this use of a name sets up, each with the way to the part it names."""
    node, path = syntax.member_chain(script, reference)
    outer, above = syntax.in_context(script, node)
    if above.type == "variable_declarator" and is_field(outer, above, "value"):
        yield from _in_pattern(script, field(above, "name"), path)
        return
    if path and syntax.member_name(script, node) == "forEach":
        node, path = field(node, "object"), path[:-1]
    view = ""
    if taken := syntax.call_taking(script, node):
        node, view = taken[0], script.text(syntax.callee(taken[0]))
    item = _item_pattern(script, node) if view in ("", "Object.values", "Object.entries") else None
    if item and view == "Object.entries":
        is_pair = item.type == "array_pattern" and syntax.has_token(item, ",")
        item = next(reversed(syntax.parts(item)), None) if is_pair else None
    if item:
        yield from _in_pattern(script, item, (*path, None))


def _item_pattern(script: Script, collection: Node) -> Node | None:
    """What receives each item, in a `for of` loop or a `forEach` callback."""
    outer, above = syntax.in_context(script, collection)
    if above.type == "for_in_statement" and is_field(outer, above, "right"):
        return field(above, "left") if syntax.has_token(above, "of") else None
    call = syntax.call_of(script, above) if syntax.member_name(script, above) == "forEach" else None
    for callback in syntax.arguments(call)[:1] if call else ():
        if callback.type in syntax.FUNCTIONS:
            return next(map(syntax.pattern_of, syntax.parameters(callback)), None)
    return None


def _in_pattern(
    script: Script, pattern: Node, path: tuple[Step, ...]
) -> Iterator[tuple[Variable, tuple[Step, ...]]]:
    for name in bound_names(pattern):
        inside = takewhile(lambda node: syntax.holds(pattern, node), script.ancestors(name))
        nodes = [name, *inside][::-1] if name != pattern else []
        keys = [
            syntax.key_name(script, syntax.key_of(node))
            for node in nodes
            if node.type in ("pair_pattern", "shorthand_property_identifier_pattern")
        ]
        is_part = not any(node.type in ("rest_pattern", "array_pattern") for node in nodes)
        if is_part and (variable := lookup(script, name)):
            yield variable, (*path, *keys)
