"""`webmcp-lint-disable-line`, `-next-line` and `-file` comments."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from webmcp_lint.config.settings import Settings
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import UnusedSuppression
from webmcp_lint.rules.words import likely_meant
from webmcp_lint.source import syntax
from webmcp_lint.source.comments import comment_at
from webmcp_lint.source.document import Document

MARK = b"webmcp-lint-disable"
UNUSED = "unused-suppression"

_CLOSERS = {
    b"/*": b"*/",
    b"/**": b"*/",
    b"<!--": b"-->",
    b"{#": b"#}",
    b"{{--": b"--}}",
    b"<%#": b"%>",
}
_COMMENT = re.compile(
    rb"(//|/\*\*?|<!--|\{#|\{\{--|<%#)\s*" + MARK + rb"-(next-line|line|file)(?![\w-])"
)


class Suppression:
    """Text that only looks like a comment suppresses too, but is never reported or changed."""

    def __init__(
        self, document: Document, comment: Span, lines: range, rules: list[Span], keyword_end: int
    ) -> None:
        self.comment = comment
        self.lines = lines
        # With none named, it covers every rule.
        self.rules = rules
        self.used: set[str] = set()
        self._document = document
        self._keyword_end = keyword_end

    @property
    def real_comment(self) -> Span | None:
        """The comment that it opens, or the line comment that it ends."""
        found = comment_at(self._document, self.comment.start)
        if found is None or found.span.start == self.comment.start:
            return found and found.span
        are_lines = all(span.text.startswith("//") for span in (found.span, self.comment))
        return found.span if are_lines else None

    def covers(self, rule: str, line: int) -> bool:
        named = any(span.text == rule for span in self.rules) or (not self.rules and rule != UNUSED)
        if named and line in self.lines:
            self.used.add(rule)
            return True
        return False

    def unused(self, settings: Settings, every_rule_ran: bool) -> Iterator[UnusedSuppression]:
        comment = self.real_comment
        if comment is None:
            return
        ids = tuple(filter(comment.contains, self.rules))
        directive = self.comment._replace(end=ids[-1].end if ids else self._keyword_end)
        ran = {key for key, active in settings.active.items() if not active.rule.needs_browser}
        may_be_idle = ran - self.used - {UNUSED}
        idle = tuple(span for span in ids if span.text in may_be_idle)
        for span in ids:
            if span.text not in settings.known:
                likely = likely_meant(span.text, settings.known)
                yield UnusedSuppression(span.text, span, False, likely, directive)
            elif span in idle:
                yield UnusedSuppression(span.text, span, True, None, directive, ids, idle)
        if not self.rules and not self.used and every_rule_ran:
            yield UnusedSuppression(None, self.comment, True, None, directive)


def suppressions_in(document: Document) -> list[Suppression]:
    file = document.file
    found = []
    for match in _COMMENT.finditer(file.data):
        if not _may_suppress(document, match.start()):
            continue
        line = file.line_of(match.start())
        closer = _CLOSERS.get(match[1])
        stop = file.data.find(closer, match.end()) if closer else file.line_span(line).end
        if stop < 0:
            continue
        comment = Span(file, match.start(), stop + len(closer or b""))
        reason = file.data.find(b"--", match.end(), stop)
        names = re.compile(rb"[^\s,:*]+").finditer(
            file.data, match.end(), stop if reason < 0 else reason
        )
        lines = {
            b"line": range(line, line + 1),
            b"file": range(len(file.line_starts) + 1),
        }.get(match[2]) or _next_lines(document, file.line_of(comment.end) + 1)
        rules = [Span(file, *name.span()) for name in names]
        found.append(Suppression(document, comment, lines, rules, match.end()))
    return found


def by_line(suppressions: list[Suppression]) -> dict[int, list[Suppression]]:
    found: dict[int, list[Suppression]] = {}
    for suppression in suppressions:
        for line in suppression.lines:
            found.setdefault(line, []).append(suppression)
    return found


def _may_suppress(document: Document, offset: int) -> bool:
    script = document.script_at(Span(document.file, offset, offset + 1))
    if script is None:
        return True
    node = script.root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "comment"


def _next_lines(document: Document, line: int) -> range:
    """No comment can stand among attributes, so one before a tag covers the whole start tag."""
    file = document.file
    if line > len(file.line_starts):
        return range(0)
    ends = [
        file.line_of(tag.end)
        for tag in start_tags(document, file.line_span(line))
        if tag.line == line
    ]
    return range(line, max(ends, default=line) + 1)


def start_tags(document: Document, span: Span) -> Iterator[Span]:
    """The start tags, in markup or JSX, that overlap a span."""
    yield from (tag.span for tag in document.markup.tags_in(span)) if document.markup else ()
    for script in (script for script in document.scripts if script.extent.contains(span)):
        openers = re.compile(b"<").finditer(document.file.data, span.start, span.end)
        for offset in islice(chain([span.start], (found.start() for found in openers)), 20):
            node = script.root.descendant_for_byte_range(offset, offset + 1)
            opening = node and syntax.enclosing(script, node, (*syntax.JSX_TAGS, "statement_block"))
            if opening and opening.type in syntax.JSX_TAGS:
                yield script.span(opening)
