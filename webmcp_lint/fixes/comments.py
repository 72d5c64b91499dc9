"""Taking an ignore comment, or one id of it, out, and leaving the code around it as it runs."""

import re
from collections.abc import Iterator

from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.intents import RemoveSuppression
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import UnusedSuppression
from webmcp_lint.source import syntax
from webmcp_lint.source.comments import Comment, comment_at, is_directive
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import is_json

_OPENER = re.compile(rb"/\*\*?|//+|<!--|\{#|\{\{--|<%#")
_CLOSER = re.compile(rb"(?:\*+/|-->|#\}|--\}\}|%>)\Z")
_BEFORE_REASON = re.compile(rb"[\s,:*]*(?:--+[ \t]*)?")
# At the start of a comment, such words would begin to count for some tool.
_WOULD_COUNT = re.compile(r"[@#!/<\[>-]|(?:globals?|exported)\s|[\w-]*(?:lint|[- ]ignore)\b")
_HALF_WRITTEN = re.compile(rb"(?:&#?\w*|[<{@])\Z")
_JSX_TEXT = ("jsx_text", "html_character_reference")
_BY_HAND = "Without the comment, {}. Remove it by hand."


def remove(intent: RemoveSuppression, shop: Workshop) -> Fix:
    unused = intent.unused
    path = unused.span.file.path
    document = None if is_json(path) else shop.project.document(path)
    comment = document and comment_at(document, unused.directive.start)
    if not document or not comment:
        raise Withheld
    if len(unused.idle) < len(unused.ids):
        return Fix("Remove it", (_without_id(unused),), True)
    return Fix("Remove it", (_without_directive(document, comment, unused.directive),), True)


def _without_id(unused: UnusedSuppression) -> Edit:
    own, index = unused.span, unused.ids.index(unused.span)
    if index:
        span = own._replace(start=unused.ids[index - 1].end)
    else:
        span = own._replace(end=unused.ids[1].start)
    return Edit(span if span.first_line() == span else own, "")


def _without_directive(document: Document, comment: Comment, directive: Span) -> Edit:
    file, start, end = comment.span
    opener = _OPENER.match(file.data, directive.start)
    is_line = file.data.startswith(b"//", start)
    closer = None if is_line else _CLOSER.search(file.data, directive.end, end)
    gap = _BEFORE_REASON.match(file.data, directive.end, closer.start() if closer else end)
    assert opener and gap
    reason = Span(file, gap.end(), closer.start() if closer else end).text
    if reason.strip(" \t\r\n*"):
        words = Span(file, opener.end(), gap.end())
        if _WOULD_COUNT.match(reason.lstrip()):
            raise Withheld(_BY_HAND.format("its other words might count for another tool"))
        # Its line ends stay, as they may end a statement.
        return Edit(words, "".join(re.findall(r"\r\n?|\n", words.text)) + " ")
    head = file.data[start : directive.start]
    if head.strip(b"/ \t"):
        return Edit(Span(file, start + len(head.rstrip()), end), "")
    if comment.node and comment.braces:
        return _out_of_jsx(document, comment, comment.braces)
    if comment.node:
        return _out_of_script(document, comment.span)
    return _out_of_markup(document, comment)


def _sides(span: Span) -> tuple[Span, Span]:
    """What stands before it on its first line, and after it on its last."""
    file = span.file
    first, last = file.line_span(span.line), file.line_span(file.line_of(span.end - 1))
    return first._replace(end=span.start), last._replace(start=span.end)


def _with_space(span: Span, before: bool, after: bool) -> Span:
    """The span with the blanks on one or both of its sides."""
    left, right = (side.file.data[side.start : side.end] for side in _sides(span))
    start = span.start - (len(left) - len(left.rstrip(b" \t"))) * before
    return Span(span.file, start, span.end + (len(right) - len(right.lstrip(b" \t"))) * after)


def _line_above(document: Document, span: Span) -> Iterator[str]:
    """The comments on the line above it that are about its own line."""
    if span.line > 1:
        line = span.file.line_span(span.line - 1)
        for found in _OPENER.finditer(line.file.data, line.start, line.end):
            comment = comment_at(document, found.start())
            text = comment.span.text if comment else line.text
            yield from [text] if is_directive(text) else ()
        if closing := comment_at(document, max(line.start, line.end - 2)):
            yield from [closing.span.text] if is_directive(closing.span.text) else ()


def _whole_lines(document: Document, span: Span) -> Edit:
    """A blank line stays where a comment above is about this line, and not about the next."""
    file, (before, after) = span.file, _sides(span)
    above = list(_line_above(document, span))
    if any("@ts-" in text for text in above) and not span.text.startswith("//"):
        # TypeScript looks past a blank line and a line comment, but not past a block.
        raise Withheld(_BY_HAND.format("the one above it would cover another line"))
    following = file.line_starts[file.line_of(span.end - 1) :][:1]
    is_kept = any("@ts-" not in text for text in above) or not following
    return Edit(Span(file, before.start, after.end if is_kept else following[0]), "")


def _out_of_script(document: Document, span: Span) -> Edit:
    script = document.script_at(span)
    if script and document.markup and not syntax.parts(script.root):
        if any(tag.content == script.extent for tag in document.markup.tags):
            raise Withheld(_BY_HAND.format("the `<script>` would hold nothing"))
    before, after = (side.text for side in _sides(span))
    if not before.strip() and not after.strip():
        return _whole_lines(document, span)
    if not after.strip() or span.text.startswith("//"):
        return Edit(_with_space(span, before=True, after=True), "")
    if span.first_line() != span or any(end in span.text for end in "\u2028\u2029"):
        # Such a comment counts as a line's end, after `return` and between statements.
        if before.strip() or any(_line_above(document, span)):
            return Edit(_with_space(span, True, True), span.file.newline + span.indent)
    if not before.strip() or before[-1] in "([{":
        return Edit(_with_space(span, before=False, after=True), "")
    if after[0] in ")]},;" or after[0].isspace():
        return Edit(_with_space(span, before=True, after=False), "")
    return Edit(span, "" if before[-1].isspace() else " ")


def _out_of_jsx(document: Document, comment: Comment, braces: Span) -> Edit:
    """The texts on its two sides become one, whose white space JSX may trim in another way."""
    script = document.script_at(braces)
    assert script and comment.node
    container = script.parent(comment.node) or comment.node
    element = script.parent(container) or container
    others = [node for node in element.children if node.type not in _JSX_TEXT]
    first, _, last = [container, *others, container][others.index(container) :][:3]
    text = Span(braces.file, min(first.end_byte, braces.start), max(last.start_byte, braces.end))
    # The text between two comments is part of both edits, so that they are not made in one pass.
    is_shared = any(n.type == "jsx_expression" and not syntax.parts(n) for n in (first, last))

    def sides(cut: Span) -> tuple[str, str]:
        return text._replace(end=cut.start).text, text._replace(start=cut.end).text

    before, after = (side.text.strip() for side in _sides(braces))
    cuts = [_with_space(braces, True, False), braces]
    cuts = cuts if before or after else [_whole_lines(document, braces).span]
    is_one_line = braces.first_line() == braces or not (before and after)
    for cut in cuts if is_one_line and not _follows_half_a_token(braces) else ():
        if "".join(map(_rendered, sides(braces))) == _rendered("".join(sides(cut))):
            return Edit(text, "".join(sides(cut))) if is_shared else Edit(cut, "")
    inside = Span(braces.file, braces.start + 1, braces.end - 1)
    return Edit(inside if inside.first_line() == inside else comment.span, "")


def _rendered(text: str) -> str:
    """JSX drops the white space around line ends, and joins the lines with one space."""
    lines = re.split(r"[ \t]*(?:\r\n?|\n)[ \t]*", text)
    return " ".join(filter(None, lines))


def _follows_half_a_token(span: Span) -> bool:
    """What follows it might complete a character reference, a tag or a placeholder."""
    return bool(_HALF_WRITTEN.search(span.file.data, _sides(span)[0].start, span.start))


def _out_of_markup(document: Document, comment: Comment) -> Edit:
    span = comment.braces or comment.span
    tags = document.markup.tags if document.markup else []
    before, after = (side.text for side in _sides(span))
    changes_text = Withheld(_BY_HAND.format("the page's text would change"))
    if comment.keeps_space:
        # A browser drops a line's end that comes right after `<pre>`.
        if _follows_half_a_token(span) or (
            not after and any(t.span.end == span.start for t in tags)
        ):
            raise changes_text
        return Edit(span, "")
    if not before.strip() and not after.strip():
        return _whole_lines(document, span)
    if _follows_half_a_token(span) and after[:1].strip():
        raise changes_text
    if span.file.path.endswith(".vue") and before.rstrip()[-1:] + after.lstrip()[:1] == "><":
        # Vue drops the blanks between a comment and a tag, but not those between two tags.
        return Edit(_with_space(span, before=True, after=True), "")
    if not after.strip():
        return Edit(_with_space(span, before=True, after=True), "")
    return Edit(_with_space(span, False, not before[-1:].strip()), "")
