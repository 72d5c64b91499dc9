"""One parsed piece of JavaScript or TypeScript: a whole file, or a script inside markup."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, wraps
from typing import Any, TypeVar, TypeVarTuple

import tree_sitter
import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node, Parser, Range, Tree

from webmcp_lint.model.spans import Span
from webmcp_lint.source.kinds import Language
from webmcp_lint.source.placeholders import Masked
from webmcp_lint.source.repairs import errors_in, repaired

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_GRAMMARS = {
    "javascript": tree_sitter_javascript.language,
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
}
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")
_AWAIT_CALL = re.compile(rb"await\s*\(")
_LONE_CR = re.compile(rb"\r(?!\n)")
# Past this many scans of the whole text, one index of its words costs less.
_SCANS_BEFORE_INDEX = 200


@cache
def _parser(language: Language) -> Parser:
    return Parser(tree_sitter.Language(_GRAMMARS[language]()))


def parse_range(parser: Parser, data: bytes, span: Span) -> Tree:
    """Parse part of a file, so that the nodes have the file's own byte offsets."""
    parser.included_ranges = [Range((0, 0), (2**31, 0), span.start, span.end)]
    return parser.parse(data)


class Script:
    def __init__(
        self,
        span: Span,
        language: Language,
        siblings: list["Script"],
        is_module: bool = False,
        masked: Masked | None = None,
    ) -> None:
        self.file = span.file
        self.extent = span
        self.language = language
        # The scripts of the same file, whose top-level names this one may see.
        self.siblings = siblings
        # The script that holds it in a string.
        self.outer: Script | None = None
        self.is_attribute = False
        # It runs once for each use of its Vue or Svelte file.
        self.is_instance = False
        # For code in markup: the component's script and the scopes around it, whose runs it is a
        # part of, and the functions that stand for those scopes, innermost first.
        self.within: tuple[Script, ...] = ()
        self.locals: list[tuple[Script, Node]] = []
        self.data = masked.data if masked else span.file.data
        self.placeholders = masked.placeholders if masked else []
        # What higher layers have worked out from the syntax alone.
        self.cache: dict[Any, Any] = {}
        self._is_module = is_module
        self._parents: dict[int, Node] = {}
        self._scanned = 0
        self._mentioned: dict[bytes, bool] = {}

    @cached_property
    def root(self) -> Node:
        data = _LONE_CR.sub(b"\n", self.data) if b"\r" in self.data else self.data
        root = self._parsed(self.language, data)
        if self.language == "javascript" and (
            root.has_error or self.mentions(b"@flow") or self._calls_await(root)
        ):
            # TypeScript's grammar also reads most of Flow, and `accessor` fields.
            typed = self._parsed("tsx", data)
            return root if typed.has_error else typed
        return root

    def _calls_await(self, root: Node) -> bool:
        """JavaScript's grammar takes `await (a).b` for a call of a function of that name."""
        places = (found.start() for found in _AWAIT_CALL.finditer(self.data, *self.extent[1:]))
        nodes = (root.descendant_for_byte_range(start, start + len("await")) for start in places)
        return any(n and n.type == "identifier" and self.text(n) == "await" for n in nodes)

    def _parsed(self, language: Language, data: bytes) -> Node:
        def parse(text: bytes) -> Node:
            return parse_range(_parser(language), text, self.extent).root_node

        return repaired(data, parse(data), parse)

    @cached_property
    def is_module(self) -> bool:
        return self._is_module or any(
            node.type in ("import_statement", "export_statement") for node in self.root.children
        )

    def errors(self) -> Iterator[Node]:
        return errors_in(self.root)

    def span(self, node: Node) -> Span:
        return Span(self.file, node.start_byte, node.end_byte)

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def mentions(self, word: bytes, node: Node | None = None) -> bool:
        if node:
            return self.data.find(word, *node.byte_range) >= 0
        if word not in self._mentioned:
            self._mentioned[word] = self.data.find(word, *self.extent[1:]) >= 0
        return self._mentioned[word]

    def matches(self, pattern: re.Pattern[bytes], node: Node) -> bool:
        if (pattern, node.id) not in self.cache:
            self.cache[pattern, node.id] = pattern.search(self.data, *node.byte_range)
        return bool(self.cache[pattern, node.id])

    def nodes_at(self, text: bytes) -> Iterator[Node]:
        """The smallest node around each place that has the text."""
        start = self.extent.start
        while (offset := self.data.find(text, start, self.extent.end)) >= 0:
            start = offset + len(text)
            yield from filter(None, [self.root.descendant_for_byte_range(offset, start)])

    def has_code(self, pattern: re.Pattern[bytes]) -> bool:
        """Whether the pattern matches anywhere but in a comment."""
        spans = (found.span() for found in pattern.finditer(self.data, *self.extent[1:]))
        nodes = (self.root.descendant_for_byte_range(*span) for span in spans)
        return any(node and node.type != "comment" for node in nodes)

    def is_templated(self, node: Node) -> bool:
        """Whether a server's placeholder stands inside the node."""
        return any(
            p.start < node.end_byte and node.start_byte < p.end and not p.is_comment
            for p in self.placeholders
        )

    def parent(self, node: Node) -> Node | None:
        # Node.parent descends from the root on every call, so each descent is remembered.
        parents, key = self._parents, node.id
        if key not in parents:
            above, reached = self.root, self.root.id
            while reached != key and (below := above.child_with_descendant(node)):
                reached = below.id
                parents[reached] = above
                above = below
        return parents.get(key)

    def ancestors(self, node: Node) -> Iterator[Node]:
        above, parent_of = self.parent(node), self._parents.get
        while above is not None:
            yield above
            above = parent_of(above.id)

    def words(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """The tokens that consist of exactly this word: names, keys and whole strings."""
        needle = word.encode("utf-8", "replace")
        start, end = within.byte_range if within else self.extent[1:]
        for offset in self._offsets(needle, start, end):
            place = offset, offset + len(needle)
            node = self.root.descendant_for_byte_range(*place)
            if node and node.byte_range == place:
                yield node

    def _offsets(self, needle: bytes, start: int, end: int) -> Iterator[int]:
        data = self.data
        self._scanned += end - start
        if self._scanned > _SCANS_BEFORE_INDEX * len(data) and _WORD.fullmatch(needle):
            yield from (at for at in self._index.get(needle, ()) if start <= at < end)
            return
        while needle and (offset := data.find(needle, start, end)) >= 0:
            start = offset + len(needle)
            joined_before = offset and data[offset - 1] in _WORD_BYTES
            if not joined_before and (start >= len(data) or data[start] not in _WORD_BYTES):
                yield offset

    @cached_property
    def _index(self) -> dict[bytes, list[int]]:
        index: dict[bytes, list[int]] = {}
        for found in _WORD.finditer(self.data, *self.extent[1:]):
            index.setdefault(found.group(), []).append(found.start())
        return index


def once_per_script(work: Callable[[Script, *Arguments], T]) -> Callable[[Script, *Arguments], T]:
    """For work that reads only the syntax of the script's file."""

    @wraps(work)
    def kept(script: Script, *arguments: *Arguments) -> T:
        key = work, arguments
        if key not in script.cache:
            script.cache[key] = work(script, *arguments)
        found: T = script.cache[key]
        return found

    return kept
