"""The tags of a page, a component or a server template, with the place of each attribute."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from webmcp_lint.model.spans import Span, decode
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.placeholders import Masked, Placeholder, mask_markup
from webmcp_lint.source.script import parse_range

_VOID = frozenset(
    ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr")
)
_TEXT_ONLY = ("textarea", "xmp", "title")
_TAG_NODES = ("start_tag", "self_closing_tag", "end_tag", "erroneous_end_tag")
# The grammar trips on these where a browser reads them as text.
_STRAY = re.compile(rb"<(?![A-Za-z/!])|&")
# It would take all that follows for the element's text. A component's compiler does not.
_CLOSES_ITSELF = re.compile(rb"<s(?=(?:cript|tyle)\b[^<>]*/>)")


class TagAttribute(NamedTuple):
    name: Span
    # Without its quotes. None for an attribute that has no `=`.
    value: Span | None
    span: Span


class Tag:
    def __init__(self, name: str, span: Span, attributes: list[TagAttribute]) -> None:
        self.name = name
        # The start tag.
        self.span = span
        self.attributes = attributes
        self.parent: Tag | None = None
        self.content: Span | None = None

    @property
    def extent(self) -> Span:
        """The start tag with its content."""
        return self.span._replace(end=(self.content or self.span).end)

    def text(self, name: str) -> str | None:
        """The value of an attribute, with any placeholders still in it."""
        for attribute in self.attributes:
            if attribute.name.text.lower() == name:
                return html.unescape(attribute.value.text) if attribute.value else ""
        return None


class Markup(NamedTuple):
    tags: list[Tag]
    placeholders: list[Placeholder]
    # Each `<!-- -->`, also in an element such as `<textarea>`, where a browser reads it as text.
    comments: tuple[Span, ...] = ()

    def placeholders_in(self, span: Span) -> list[Placeholder]:
        first = bisect_left(self.placeholders, span.start, key=lambda found: found.start)
        last = bisect_left(self.placeholders, span.end, key=lambda found: found.start)
        return [found for found in self.placeholders[first:last] if not found.is_comment]

    def tags_in(self, span: Span) -> list[Tag]:
        """Those whose start tag overlaps the span."""
        first = bisect_right(self.tags, span.start, key=lambda tag: tag.span.end)
        return self.tags[first : bisect_left(self.tags, span.end, key=lambda tag: tag.span.start)]

    def tags_around(self, span: Span) -> Iterator[Tag]:
        """Those that have the span in their content, from the innermost."""
        before = bisect_right(self.tags, span.start, key=lambda tag: tag.span.end)
        tag = self.tags[before - 1] if before else None
        while tag:
            if tag.content and tag.content.contains(span):
                yield tag
            tag = tag.parent


@cache
def _parser() -> Parser:
    # Imported here, as it brings `importlib.resources` and `tempfile` along.
    import tree_sitter_html

    return Parser(Language(tree_sitter_html.language()))


def parse_markup(span: Span, suffix: str, masked: Masked | None = None) -> Markup:
    """Only the grammar's tags are used. Its nesting is unreliable around template branches."""
    masked = masked or mask_markup(span, suffix)
    data = _STRAY.sub(b"_", masked.data)
    data = _CLOSES_ITSELF.sub(b"<x", data) if suffix in COMPONENTS else data
    tree = parse_range(_parser(), data, span)
    tags: list[Tag] = []
    stack: list[Tag] = []
    open_count: dict[str, int] = {}

    def element(name: str) -> str:
        """In a component's file, `<Base>` and `<Title>` are components."""
        return name if suffix in COMPONENTS else name.lower()

    def close(name: str, offset: int) -> None:
        while open_count.get(name):
            tag = stack.pop()
            open_count[tag.name.lower()] -= 1
            tag.content = Span(span.file, tag.span.end, offset)
            if tag.name.lower() == name:
                return

    nodes = list(_tags_and_comments(tree.root_node))
    for node in nodes:
        name_node = node.named_child(0) if node.named_child_count else None
        if name_node is None:
            continue
        name = decode(span.file.data[name_node.start_byte : name_node.end_byte])
        lowered = name.lower()
        if node.type.endswith("end_tag"):
            close(lowered, node.start_byte)
            continue
        top = element(stack[-1].name) if stack else ""
        if top in _TEXT_ONLY:
            continue
        if top == "option" and lowered in ("option", "optgroup"):
            close(top, node.start_byte)
        tag = Tag(name, Span(span.file, *node.byte_range), list(_attributes(node, span)))
        tag.parent = stack[-1] if stack else None
        tags.append(tag)
        if node.type == "start_tag" and element(name) not in _VOID:
            stack.append(tag)
            open_count[lowered] = open_count.get(lowered, 0) + 1
    for tag in stack:
        tag.content = Span(span.file, tag.span.end, span.end)
    comments = (Span(span.file, *node.byte_range) for node in nodes if node.type == "comment")
    return Markup(tags, masked.placeholders, tuple(comments))


def _tags_and_comments(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in _TAG_NODES or node.type == "comment":
            yield node
        else:
            pending.extend(reversed(node.named_children))


def _attributes(tag: Node, within: Span) -> Iterator[TagAttribute]:
    file = within.file
    for node in tag.named_children:
        if node.type != "attribute":
            continue
        parts = node.named_children
        value = None
        if len(parts) > 1:
            quote = int(parts[-1].type == "quoted_attribute_value")
            start = parts[-1].start_byte + quote
            value = Span(file, start, max(start, parts[-1].end_byte - quote))
        yield TagAttribute(Span(file, *parts[0].byte_range), value, Span(file, *node.byte_range))
