"""Pages and scripts that are held in a string of another script."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.markup import Markup, parse_markup
from webmcp_lint.source.placeholders import FILLER, Masked, Placeholder
from webmcp_lint.source.script import Script

SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")

_API = re.compile(rb"\.(?:registerTool|provideContext)(?=\s*[(?]|\.\w)|\btoolname\s*=")
_TAG = re.compile(rb"\s*<[A-Za-z!]")
_SCRIPT_TAG = re.compile(rb"<script\b.*<\\?/script", re.I | re.S)


class Held(NamedTuple):
    """A string that uses the API. It may as well be a sample, which the browser never runs."""

    outer: Script
    node: Node
    # Its first word of the API.
    mark: Span

    @property
    def inside(self) -> Span:
        return Span(self.outer.file, self.node.start_byte + 1, self.node.end_byte - 1)

    @property
    def is_markup(self) -> bool:
        text = self.outer.data, *self.inside[1:]
        return bool(_TAG.match(*text) or _SCRIPT_TAG.search(*text))

    def markup(self) -> Markup:
        return parse_markup(self.inside, ".html", self._masked())

    def scripts(self) -> list[Script]:
        """None of them, if any cannot be parsed."""
        masked, found = self._masked(), list[Script]()
        spans = {self.inside: ""}
        if self.is_markup:
            tags = (tag for tag in self.markup().tags if tag.name.lower() == "script")
            spans = {tag.content: (tag.text("type") or "").lower() for tag in tags if tag.content}
        for span, kind in spans.items():
            if kind in SCRIPT_TYPES and span.text.strip():
                found.append(Script(span, "javascript", found, kind == "module", masked))
                found[-1].outer = self.outer
        return [] if any(script.root.has_error for script in found) else found

    def _masked(self) -> Masked:
        """A substitution is a hole. So is an escape, as it is longer here than in the page."""
        data, holes = bytearray(self.outer.data), []
        _, above = syntax.in_context(self.outer, self.node)
        is_raw = above.type == "call_expression" and syntax.callee_name(self.outer, above) == "raw"
        quote, is_inside = bytes([data[self.node.start_byte]]), False
        for part in self.node.named_children:
            start, end = part.byte_range
            written = bytes(data[start:end])
            if part.type == "string_fragment" or (is_raw and part.type == "escape_sequence"):
                continue
            if written == b"\\" + quote:
                is_inside = not is_inside
                data[start:end] = b" " + quote if is_inside else quote + b" "
                continue
            holes.append(Placeholder(start, end, False))
            if data[start - 1 : end + 6].lower() == b"<\\/script":
                data[start - 1 : end] = b" </"
            elif written == b"\\\\" and data[end] in b"'\"/":
                data[start:end] = b"$\\"  # it keeps that sign from ending a string or a pattern
            else:
                data[start:end] = b" \n" if written == b"\\n" else FILLER * (end - start)
        return Masked(bytes(data), holes)


class Strings:
    """What has become of a file's strings that use the API."""

    def __init__(self) -> None:
        # Markup that is served.
        self.pages: list[Held] = []
        # Those that may well run, but are not read.
        self.unread: list[Held] = []


def held_in(script: Script) -> Iterator[Held]:
    seen = set()
    if not any(map(script.mentions, (b".registerTool", b".provideContext", b"toolname"))):
        return
    for found in _API.finditer(script.data, *script.extent[1:]):
        mark = Span(script.file, found.start() + found[0].startswith(b"."), found.end())
        node = script.root.descendant_for_byte_range(mark.start, mark.end)
        string = script.parent(node) if node and node.type == "string_fragment" else None
        if string and string not in seen:
            seen.add(string)
            yield Held(script, string, mark)
