"""Edits to object literals that keep the file's own style."""

import re

from webmcp_lint.model.findings import Edit
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Member, Object


def is_unchecked(tool: Tool, span: Span) -> bool:
    """No type checker can object to a changed key: it is JavaScript, or goes straight to `any`."""
    path, data = span.file.path.lower(), span.file.data
    if not path.endswith((".ts", ".tsx", ".mts", ".cts", ".astro")) and not re.search(
        rb"lang=.ts", data
    ):
        return True
    literal = tool.definition.span
    return literal.contains(span) and all(
        r.span.file is literal.file
        and " as any" in r.span.text
        and Span(literal.file, r.span.end, literal.start).text.strip() == "("
        for r in tool.registrations
    )


def _is_written_out(member: Member) -> bool:
    """It is `key: value`, a shorthand or a method, and not an assignment or an attribute."""
    after_key = Span(member.span.file, member.key_span.end, member.span.end).text
    return member.span.contains(member.key_span) and bool(re.match(r"\s*(?:[:(<]|$)", after_key))


def rename_key(member: Member, old: str, new: str) -> tuple[Edit, ...]:
    text = member.key_span.text
    if text.strip("'\"") != old or not _is_written_out(member):
        return ()
    is_shorthand = member.span == member.key_span
    return (Edit(member.key_span, f"{new}: {old}" if is_shorthand else text.replace(old, new)),)


def replace_text(span: Span, old: str, new: str) -> tuple[Edit, ...]:
    """Change a string, if it is written as one plain literal."""
    is_literal = old in (span.text, span.text[1:-1])
    return (Edit(span, span.text.replace(old, new)),) if is_literal else ()


def _key_like(member: Member, key: str) -> str:
    quote = member.key_span.text[0]
    return f"{quote}{key}{quote}" if quote in "'\"" else key


def add_member(after: Member, key: str, value: str) -> tuple[Edit, ...]:
    if not _is_written_out(after):
        return ()
    span = after.span
    starts_line = not Span(span.file, span.file.line_span(span.line).start, span.start).text.strip()
    text = f"{_key_like(after, key)}: {value}"
    if not starts_line:
        return (Edit(span.at_end(), f", {text}"),)
    # A comment at the end of the line stays with the member that it is about.
    rest = Span(span.file, span.end, span.file.line_span(span.at_end().line).end)
    if re.fullmatch(r"\s*,\s*(?://.*)?", rest.text):
        return (Edit(rest.at_end(), f"{span.file.newline}{span.indent}{text},"),)
    return (Edit(span.at_end(), f",{span.file.newline}{span.indent}{text}"),)


def remove_member(owner: Object, member: Member) -> tuple[Edit, ...]:
    span, data = member.span, member.span.file.data
    if not (owner.span.contains(span) and _is_written_out(member)):
        return ()
    after = re.compile(rb"[ \t]*,[ \t]*").match(data, span.end)
    if after is None:
        before = re.search(rb",\s*\Z", data[owner.span.start : span.start])
        start = owner.span.start + before.start() if before else span.start
        return (Edit(Span(span.file, start, span.end), ""),)
    first, last = span.file.line_span(span.line), span.file.line_span(span.at_end().line)
    if not data[first.start : span.start].strip() and after.end() == last.end:
        return (Edit(Span(span.file, first.start, last.end + len(span.file.newline)), ""),)
    return (Edit(Span(span.file, span.start, after.end()), ""),)
