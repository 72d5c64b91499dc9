"""The comments of a file, as its trees have them. Text that only looks like one is none."""

import re
from bisect import bisect_right
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import HTML, is_page
from webmcp_lint.source.markup import Markup
from webmcp_lint.source.placeholders import Placeholder

# A browser reads no comment in these.
_TEXT_ONLY = ("textarea", "title", "xmp", "iframe", "noembed", "noframes", "plaintext")
_KEEP_SPACE = ("pre", "listing")
_TEXT_NODES = ("jsx_element", "string", "template_string", "regex")
# By a comment's opener: the files that have such comments, and the other tags of that language.
_TEMPLATE_COMMENTS = {
    b"{{--": ((".blade.php",), ()),
    b"{#": ((".twig", ".jinja", ".jinja2", ".j2", ".njk"), (b"{%", b"{{")),
    b"<%#": ((".erb", ".ejs", ".eex"), (b"<%",)),
}
_OPENS_VERBATIM = re.compile(rb"\{%[-+]?\s*(end)?(?:raw|verbatim)\b|(?<!@)@(end)?verbatim\b")
_DIRECTIVE = re.compile(
    r"-next-line|@ts-(?:expect-error|ignore)|(?:biome|deno-lint|c8|v8)[- ]ignore"
)


class Comment(NamedTuple):
    span: Span
    # Its node, in a script.
    node: Node | None = None
    # The `{ }` of JSX or of Astro that hold nothing else.
    braces: Span | None = None
    # It stands in an element whose white space shows.
    keeps_space: bool = False


def is_directive(text: str) -> bool:
    """Whether a comment tells some tool about the line after it."""
    return bool(_DIRECTIVE.search(text))


def comment_at(document: Document, offset: int) -> Comment | None:
    at = Span(document.file, offset, offset + 1)
    script = document.script_at(at)
    if script is None:
        is_read = not any(span.contains(at) for _, span in document.unread)
        return _in_markup(document.markup, at) if document.markup and is_read else None
    node = script.root.descendant_for_byte_range(at.start, at.end)
    above = node and script.parent(node)
    if not node or not above or node.type != "comment" or above.type in _TEXT_NODES:
        return None
    if script.outer or script.is_attribute:
        return None
    element = script.parent(above) if above.type == "jsx_expression" else None
    is_child = element is not None and element.type == "jsx_element"
    braces = script.span(above) if is_child and above.named_child_count == 1 else None
    span = script.span(node)
    # The grammar counts the first half of a CRLF to a line comment.
    return Comment(span.first_line() if span.text.startswith("//") else span, node, braces)


def _in_markup(markup: Markup, at: Span) -> Comment | None:
    for tag in markup.tags_in(at):
        is_between_attributes = not any(a.span.contains(at) for a in tag.attributes)
        return _of_template(markup, at) if is_between_attributes else None
    around = {tag.name for tag in markup.tags_around(at)}
    around = {name.lower() for name in around} if is_page(at.file.path) else around
    if not around.isdisjoint((*_TEXT_ONLY, "script", "style")):
        return None
    keeps_space = not around.isdisjoint(_KEEP_SPACE)
    if found := None if keeps_space else _of_template(markup, at):
        return found
    index = bisect_right(markup.comments, at.start, key=lambda span: span.start)
    span = markup.comments[index - 1] if index else None
    if span is None or not span.contains(at) or _is_in_braces(markup, span):
        return None
    return Comment(span, keeps_space=keeps_space)


def _is_in_braces(markup: Markup, comment: Span) -> bool:
    """Braces that are still open hold a string, as in `{"<!-- -->"}`."""
    file, start, _ = comment
    before = _placeholder_at(markup, start - 1)
    is_cut_short = before is not None and before.end == start and file.data[start - 1] != ord("}")
    return is_cut_short and file.path.endswith((".svelte", ".astro"))


def _placeholder_at(markup: Markup, offset: int) -> Placeholder | None:
    index = bisect_right(markup.placeholders, offset, key=lambda found: found.start)
    found = markup.placeholders[index - 1] if index else None
    return found if found and offset < found.end else None


def _is_its_language(markup: Markup, comment: Span) -> bool:
    """An `.html` file is taken for a template if it has other tags of that language."""
    data, path = comment.file.data, comment.file.path.lower()
    return any(
        path.endswith(suffixes) or (path.endswith(HTML) and _has_tag(markup, data, others))
        for opener, (suffixes, others) in _TEMPLATE_COMMENTS.items()
        if data.startswith(opener, comment.start)
    )


def _has_tag(markup: Markup, data: bytes, openers: tuple[bytes, ...]) -> bool:
    return any(not p.is_comment and data.startswith(openers, p.start) for p in markup.placeholders)


def _of_template(markup: Markup, at: Span) -> Comment | None:
    file, found = at.file, _placeholder_at(markup, at.start)
    if found is None:
        return None
    span = Span(file, found.start, found.end)
    if found.is_comment and _is_its_language(markup, span):
        marks = _OPENS_VERBATIM.findall(file.data, 0, span.start)
        return Comment(span) if not marks or any(marks[-1]) else None
    if file.path.endswith(".astro") and span.text.startswith("{"):
        inner = span.text[1:-1].strip().encode()
        if inner.startswith(b"/*") and inner.find(b"*/") == len(inner) - 2:
            first = file.data.index(b"/*", span.start)
            return Comment(Span(file, first, first + len(inner)), braces=span)
    return None
