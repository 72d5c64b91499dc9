"""The markup of a Vue or Svelte file: the names that it declares, and the code that it holds."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.component_parts import Parts
from webmcp_lint.source.document import Document
from webmcp_lint.source.markup import Markup, Tag, TagAttribute
from webmcp_lint.source.placeholders import Masked
from webmcp_lint.source.script import Script

_V_FOR = re.compile(rb"\s*(?P<names>.+?)\s+(?:in|of)\s+(?P<given>.+)", re.S)
_V_BIND = re.compile(r"(?:v-bind:|:|\.)([\w-]+)(?:\.\w+)*")
_V_CONDITIONS = ("v-if", "v-else-if", "v-else")
_BINDS, _HANDLES = re.compile(r"v-model|bind:"), re.compile(r"@|v-on:|on")
_BLOCKS = {
    "loop": re.compile(rb"\{#each\s+(?P<given>.+)\s+as\s+(?P<names>.+?)(?:\s*\(.*\))?\s*\}", re.S),
    "constant": re.compile(rb"\{@const\s+(?P<names>.+?)\s*=(?P<given>.+)\}", re.S),
    "unknown": re.compile(
        rb"\{(?:#snippet\s+[\w$]+\s*|(?:#await\s.+\s|:)(?:then|catch)\s+)(?P<names>.+)\}", re.S
    ),
}
_CONDITION = re.compile(rb"\{(?:#|:else\s+)if\b(.*)\}", re.S)

ScopeKind = Literal["loop", "constant", "unknown"]


class Scope(NamedTuple):
    """Names that one part of the markup sees. They are parsed as a function's parameters."""

    kind: ScopeKind
    names: Span
    # The loop's list, or the constant's value.
    given: Span | None
    extent: Span


class Given(NamedTuple):
    """One attribute as a prop. Without a name it is spread. Each piece is text, or else code."""

    name: str | None
    attribute: TagAttribute
    pieces: list[tuple[Span, str | None]]


def is_component(path: str) -> bool:
    return path.endswith((".vue", ".svelte"))


def full_name(tag: Tag) -> str:
    """The grammar takes the `.Root` of `<Field.Root>` for an attribute."""
    first = tag.attributes[0].name if tag.attributes else None
    is_joined = first and first.start == tag.span.start + 1 + len(tag.name)
    return tag.name + first.text if first and is_joined else tag.name


class Component:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.is_vue = document.file.path.endswith(".vue")
        self.tags = document.markup.tags if document.markup else []
        self._fragments: dict[Span, Script] = {}

    @cached_property
    def instance(self) -> Script:
        """The script that runs once for each use. It is empty if the file has none."""
        empty = Script(Span(self.document.file, 0, 0), "javascript", [], is_module=True)
        empty.is_instance = True
        return next((script for script in self.document.scripts if script.is_instance), empty)

    @cached_property
    def parts(self) -> Parts:
        file = self.document.file
        markup = self.document.markup or Markup([], [])
        return Parts(markup, Span(file, 0, len(file.data)), self.is_vue)

    def code(self, span: Span) -> tuple[Script, Node | None]:
        """The expression in an attribute or in braces. None if it is not one."""
        is_object = span.text.lstrip().startswith("{")
        script = self._parsed(span, *((b"(", b")") if is_object else (b"", b"")))
        return script, _only_expression(script)

    def names(self, scope: Scope) -> tuple[Script, Node | None]:
        is_bare = not scope.names.text.startswith("(")
        script = self._parsed(scope.names, b"(" * is_bare, b")" * is_bare + b"=>0")
        return script, _only_expression(script)

    def _parsed(self, span: Span, before: bytes, after: bytes) -> Script:
        if span not in self._fragments:
            data, start, end = span.file.data, span.start - len(before), span.end + len(after)
            masked = None
            if before or after:
                masked = Masked(data[:start] + before + data[span.start : span.end] + after, [])
            script = Script(Span(span.file, start, end), "tsx", self.document.scripts, True, masked)
            outer = [self.names(scope) for scope in self.scopes_around(span)]
            script.locals = [(other, node) for other, node in reversed(outer) if node]
            script.within = (self.instance, *(other for other, _ in script.locals))
            self._fragments[span] = script
        return self._fragments[span]

    def scopes_around(self, span: Span) -> list[Scope]:
        """Outermost first."""
        return [
            scope
            for scope in self._scopes
            if scope.extent.contains(span)
            and not any(own and own.contains(span) for own in (scope.names, scope.given))
        ]

    def may_change(self, test: Span) -> bool:
        """Whether the code reads a key that the file sets on any object, such as a loop's item."""
        script = self.code(test)[0]
        keys = (syntax.member_name(script, node) for node in syntax.descendants(script.root))
        return any(key in self._keys_set for key in keys if key)

    @cached_property
    def _keys_set(self) -> set[str | None]:
        given = [(a.name.text, a.value) for tag in self.tags for a in tag.attributes if a.value]
        bound = [self.document.fragment(code) for name, code in given if _BINDS.match(name)]
        handlers = [self.document.fragment(code) for name, code in given if _HANDLES.match(name)]
        return {
            syntax.member_name(script, node)
            for script in (*self.document.scripts, *bound, *handlers)
            for node in syntax.descendants(script.root)
            if node.type in syntax.MEMBERS
            and (
                syntax.in_context(script, node)[1].type == "expression_statement"
                if script in bound
                else syntax.assignment_to(script, node)
            )
        }

    def conditions_around(self, tag: Tag) -> list[Span]:
        return [test for test, extent in self._conditions if extent.contains(tag.span)]

    @cached_property
    def _scopes(self) -> list[Scope]:
        found = [scope for tag in self.tags for scope in _scopes_of(tag)]
        for opener, branch, _ in self._blocks:
            for kind in ("loop", "constant", "unknown"):
                if match := _BLOCKS[kind].fullmatch(opener.file.data, *opener[1:]):
                    found.append(_scope(kind, match, branch))
        return sorted(found, key=lambda scope: scope.extent.start)

    @cached_property
    def _conditions(self) -> list[tuple[Span, Span]]:
        """Each test, with all the markup that depends on its outcome."""
        found = [
            (Span(opener.file, *match.span(1)), rest)
            for opener, _, rest in self._blocks
            if (match := _CONDITION.fullmatch(opener.file.data, *opener[1:]))
        ]
        chains: dict[Tag | None, list[Span]] = {}
        for tag in self.tags:
            for name, test, _ in tag.attributes:
                if name.text in _V_CONDITIONS:
                    earlier = chains.get(tag.parent, []) if name.text != "v-if" else []
                    chain = chains[tag.parent] = [*earlier, *filter(None, [test])]
                    found += [(each, tag.extent) for each in chain]
        return found

    @cached_property
    def _blocks(self) -> list[tuple[Span, Span, Span]]:
        """Each of Svelte's openers, with what follows it in its branch, and in its whole block."""
        file, markup = self.document.file, self.document.markup
        found: list[tuple[Span, Span, Span]] = []
        # For each open block, its openers so far and where the branch of each has ended.
        blocks: list[dict[Span, int | None]] = [{}]

        def end_branch(at: int) -> None:
            blocks[-1] = {opener: end or at for opener, end in blocks[-1].items()}

        def end_block(at: int) -> None:
            for opener, end in blocks.pop().items():
                found.append((opener, opener._replace(end=end or at), opener._replace(end=at)))

        for start, end, *_ in markup.placeholders if markup and not self.is_vue else ():
            sign = file.data[start + 1 : start + 2]
            if sign == b"/" and len(blocks) > 1:
                end_block(start)
            elif sign in b"#:@":
                blocks += [{}] if sign == b"#" else []
                if sign == b":":
                    end_branch(start)
                blocks[-1][Span(file, start, end)] = None
        while blocks:
            end_block(len(file.data))
        return found

    def given_by(self, tag: Tag) -> Iterator[Given]:
        read = _vue_prop if self.is_vue else self._svelte_prop
        return filter(None, map(read, tag.attributes))

    def _svelte_prop(self, attribute: TagAttribute) -> Given | None:
        name, value, _ = attribute
        if name.text.startswith("{"):
            is_spread = name.text.startswith("{...")
            code = Span(name.file, name.start + (4 if is_spread else 1), name.end - 1)
            return Given(None if is_spread else code.text.strip(), attribute, [(code, None)])
        prefix, _, key = name.text.rpartition(":")
        if prefix not in ("", "bind"):
            return None
        if value is None:
            own = Span(name.file, name.end - len(key), name.end)
            return Given(key, attribute, [(own, None)] if prefix else [])
        pieces: list[tuple[Span, str | None]] = []
        start = value.start
        for hole in self.document.markup.placeholders_in(value) if self.document.markup else ():
            pieces += _text(Span(name.file, start, hole.start)) if hole.start > start else []
            pieces.append((Span(name.file, hole.start + 1, hole.end - 1), None))
            start = hole.end
        pieces += _text(value._replace(start=start)) if start < value.end or not pieces else []
        return Given(key, attribute, pieces)


def _vue_prop(attribute: TagAttribute) -> Given | None:
    name, value, _ = attribute
    if bound := _V_BIND.fullmatch(name.text):
        own = Span(name.file, name.start + bound.start(1), name.start + bound.end(1))
        return Given(bound[1], attribute, [(value or own, None)])
    if name.text.startswith(("v-bind", ":")):
        # A computed name may be any.
        return Given(None, attribute, [(value if value and name.text == "v-bind" else name, None)])
    if name.text.startswith("v-model") and value:
        key = name.text.partition(".")[0].partition(":")[2]
        return Given(key or "modelValue", attribute, [(value, None)])
    if name.text.startswith(("v-", "@", "#")):
        return None
    return Given(name.text, attribute, _text(value or name.at_end()))


def _text(span: Span) -> list[tuple[Span, str | None]]:
    return [(span, html.unescape(span.text).replace("\r\n", "\n"))]


def _scopes_of(tag: Tag) -> Iterator[Scope]:
    for name, value, _ in tag.attributes:
        if name.text == "v-for" and value:
            match = _V_FOR.fullmatch(value.file.data, *value[1:])
            yield from [_scope("loop", match, tag.extent)] if match else ()
        elif name.text.startswith(("#", "v-slot")) and value and value.text and tag.content:
            yield Scope("unknown", value, None, tag.content)
        elif name.text.startswith("let:") and tag.content:
            inner = value and Span(value.file, value.start + 1, value.end - 1)
            yield Scope("unknown", inner or name._replace(start=name.start + 4), None, tag.content)


def _scope(kind: ScopeKind, match: re.Match[bytes], extent: Span) -> Scope:
    given = Span(extent.file, *match.span("given")) if kind != "unknown" else None
    return Scope(kind, Span(extent.file, *match.span("names")), given, extent)


def _only_expression(script: Script) -> Node | None:
    statements = syntax.parts(script.root)
    is_one = len(statements) == 1 and statements[0].type == "expression_statement"
    return syntax.parts(statements[0])[0] if is_one and not script.root.has_error else None
