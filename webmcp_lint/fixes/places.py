"""From the spans in an intent to the syntax tree, and the places where no edit is made."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Place, spelt_key
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.script import Script

_PLAIN_WORDS = re.compile(r"[\w.?: ]*")


class Written(NamedTuple):
    """A member of an object literal."""

    script: Script
    node: Node
    literal: Node
    key: str

    @property
    def holder(self) -> Place:
        return Place(self.script, self.literal)

    @property
    def value(self) -> Node:
        """A shorthand and a method are their own values."""
        return self.node.child_by_field_name("value") or self.node


def place_of(span: Span, shop: Workshop) -> Place:
    """The smallest node around the span."""
    if is_json(span.file.path):
        raise Withheld
    return _node_at(span, shop)


def literal_at(span: Span, shop: Workshop) -> Place:
    """The object literal with just this span. It alone may be in a JSON file."""
    found = _node_at(span, shop)
    if found.node.type != "object" or found.span != span or found.node.has_error:
        raise Withheld("No object literal spells this out. Change it by hand.")
    return found


def _node_at(span: Span, shop: Workshop) -> Place:
    document = shop.project.document(span.file.path)
    script = document.script_at(span) if document and document.file is span.file else None
    node = script and script.root.named_descendant_for_byte_range(span.start, span.end)
    if not script or not node:
        raise Withheld
    return Place(script, node)


def member_at(key: Span, shop: Workshop) -> Written:
    """Withholds the fix for a key that is computed, is assigned, or belongs to a class."""
    script, node = place_of(key, shop)
    for above in script.ancestors(node):
        if above.type == "object":
            name = spelt_key(script, node) if node.type != "spread_element" else None
            if name is not None and script.span(syntax.key_of(node)).contains(key):
                if not above.has_error:
                    return Written(script, node, above, name)
            break
        node = above
    raise Withheld


def where(span: Span, shop: Workshop) -> str:
    path = path_from(shop.package.root, span.file.path)
    return f"{path.replace(os.sep, '/')}:{span.line}"


def fix_of(title: str, edits: Iterable[Edit], is_safe: bool, shop: Workshop) -> Fix:
    fix = Fix(title, tuple(edits), is_safe)
    for edit in fix.edits:
        require_editable(edit, is_safe, shop)
    return fix


def require_editable(edit: Edit, is_safe: bool, shop: Workshop) -> None:
    """In a string or an attribute, a quote or a line's end may break what holds the code."""
    span = edit.span
    script = place_of(span, shop).script
    if any(p.start < span.end and span.start < p.end for p in script.placeholders):
        raise Withheld("A server's template writes a part of this code. Change it by hand.")
    is_plain = is_safe and _PLAIN_WORDS.fullmatch(edit.text + span.text)
    if (script.outer or script.is_attribute) and not is_plain:
        raise Withheld("The code stands in a string or an attribute. Change it by hand.")
