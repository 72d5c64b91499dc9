"""Code that a component writes into a `<script>` element from a template string."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.placeholders import mask_ranges
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_OPENS_SCRIPT = re.compile(rb"<[sS]cript\b")
_MOST_STEPS = 4


def inline_scripts(outer: Script) -> Iterator[Script]:
    """Code in any other string may be a sample, which the browser never runs."""
    if not outer.mentions(b"odelContext"):
        return
    for template in dict.fromkeys(_templates(outer)):
        # An escape reads differently in the page, so it is unknown, as a substitution is.
        holes = [
            part.byte_range for part in template.named_children if part.type != "string_fragment"
        ]
        span = Span(outer.file, template.start_byte + 1, template.end_byte - 1)
        script = Script(span, "javascript", [], masked=mask_ranges(span, holes))
        if script.mentions(b"odelContext") and not script.root.has_error:
            yield script


def _templates(script: Script) -> Iterator[Node]:
    for found in _OPENS_SCRIPT.finditer(script.data):
        name = script.root.descendant_for_byte_range(found.start() + 1, found.end())
        tag = name and script.parent(name)
        if not tag or tag.type not in ("jsx_opening_element", "jsx_self_closing_element"):
            continue
        for code in _contents(script, tag):
            yield from _behind(script, code, _MOST_STEPS)


def _behind(script: Script, node: Node, steps: int) -> Iterator[Node]:
    """The templates behind a constant, a function, `.trim()` or `String.raw`."""
    node = syntax.unwrap(node)
    sources: list[Node] = []
    if node.type == "template_string":
        yield node
    elif node.type == "identifier" and (variable := lookup(script, node)):
        sources = [variable.holder.child_by_field_name("value") or variable.holder]
    elif node.type in syntax.FUNCTIONS:
        sources = syntax.returned(script, node)
    elif node.type == "call_expression":
        target = syntax.callee(node)
        if script.text(target) == "String.raw":
            target = syntax.field(node, "arguments")
        sources = [syntax.member_object(target) if target.type in syntax.MEMBERS else target]
    for source in sources if steps else []:
        yield from _behind(script, source, steps - 1)


def _contents(script: Script, tag: Node) -> Iterator[Node]:
    for key in script.words("__html", tag):
        pair = script.parent(key)
        yield (pair and pair.child_by_field_name("value")) or key
    element = script.parent(tag) if tag.type == "jsx_opening_element" else None
    for child in syntax.parts(element) if element else []:
        if child.type == "jsx_expression":
            yield from syntax.parts(child)
