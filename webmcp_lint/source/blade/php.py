"""Parsed PHP: a whole file, or the code inside a Blade directive."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property

import tree_sitter_php
from tree_sitter import Language, Node, Parser

from webmcp_lint.model import limits
from webmcp_lint.model.spans import SourceFile, Span, decode
from webmcp_lint.source.syntax import descendants, parts

# Stands for every variable, where code may write to any.
ANY = "*"
CALLS = (
    "function_call_expression",
    "scoped_call_expression",
    "member_call_expression",
    "nullsafe_member_call_expression",
)
PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_SETS = ("assignment_expression", "error_suppression_expression")
_WRITES_ALL_IN_IT = (
    "reference_assignment_expression",
    "update_expression",
    "unset_statement",
    "by_ref",
    "global_declaration",
)
_CHANGES_IN_PLACE = re.compile(
    r"\w*sort|array_(?:push|pop|shift|unshift|splice|walk\w*)|shuffle|preg_match\w*|settype"
    r"|parse_str|data_(?:set|fill|forget)|set|forget|pull|setattributes|offset(?:un)?set"
)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_php.language_php_only()))


def field(node: Node, name: str) -> Node:
    found = node.child_by_field_name(name)
    assert found, f"a {node.type} has no {name}"
    return found


def text(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def last_name(node: Node | None) -> str:
    """A class or a function without its namespace."""
    return text(node).rpartition("\\")[2]


def callee(call: Node) -> str:
    """In lower case, as PHP ignores the case of these names."""
    name = call.child_by_field_name("function") or call.child_by_field_name("name")
    return last_name(name).lower()


def variable_name(node: Node) -> str | None:
    """A property of `$this` counts as a variable, under the name `this->...`."""
    if node.type == "variable_name":
        return text(node)[1:]
    if node.type in PROPERTIES and text(field(node, "object")) == "$this":
        return f"this->{text(field(node, 'name'))}"
    return None


def may_be_unset(node: Node) -> bool:
    """Whether PHP reads this variable without a complaint if it is not set."""
    while (above := node.parent) and above.type in ("subscript_expression", *PROPERTIES):
        node = above
    if above and above.type == "argument" and above.parent and (call := above.parent.parent):
        return callee(call) in ("isset", "empty")
    kind = text(above.child_by_field_name("operator")) if above else ""
    return bool(above and parts(above)[0] == node and (above.type in _SETS or "??" in kind))


class Code:
    """`before` and `after` make a fragment into a statement."""

    def __init__(self, span: Span, before: bytes = b"", after: bytes = b"\n;") -> None:
        self.extent = span
        self._before = before
        self._after = after

    @staticmethod
    def of_file(file: SourceFile) -> "Code":
        start = len(codecs.BOM_UTF8) if file.data.startswith(codecs.BOM_UTF8) else 0
        return Code(Span(file, start, len(file.data)), after=b"")

    @staticmethod
    def of_arguments(span: Span) -> "Code":
        return Code(span, b"f(", b"\n);")

    @cached_property
    def root(self) -> Node:
        file, start, end = self.extent
        return _parser().parse(self._before + file.data[start:end] + self._after).root_node

    @cached_property
    def is_valid(self) -> bool:
        """It has no syntax error, and is shallow enough to be read by recursion."""
        level = [self.root] if self.root.descendant_count > limits.SYNTAX_DEPTH else []
        for _ in range(limits.SYNTAX_DEPTH if level else 0):
            level = [child for node in level for child in node.named_children]
        return not level and not self.root.has_error

    @cached_property
    def arguments(self) -> list[Node] | None:
        """The `argument` nodes of code made by `of_arguments`. None if it is not valid."""
        statements = parts(self.root)
        if not self.is_valid or len(statements) != 1:
            return None
        call = parts(statements[0])[0]
        return parts(field(call, "arguments")) if call.type == CALLS[0] else None

    def span(self, node: Node) -> Span:
        file, start, end = self.extent
        shift = start - len(self._before)
        first, last = (min(max(offset + shift, start), end) for offset in node.byte_range)
        return Span(file, first, last)

    def written(self, node: Node | None = None) -> set[str]:
        """The variables that running the node, or all the code, may change."""
        first, last = (bisect_left(self._writes, (at,)) for at in (node or self.root).byte_range)
        return {name for _, name in self._writes[first:last]}

    @cached_property
    def _writes(self) -> list[tuple[int, str]]:
        if not self.is_valid:
            return [(self.root.start_byte, ANY)]
        nodes = descendants(self.root)
        return sorted((node.start_byte, name) for node in nodes for name in _written_by(node))


def _written_by(node: Node) -> Iterator[str]:
    targets: list[Node] = []
    if node.type in _ASSIGNMENTS:
        targets = [field(node, "left")]
    elif node.type in _WRITES_ALL_IN_IT:
        targets = [node]
    elif node.type == "foreach_statement":
        targets = parts(node)[1:2]
    elif node.type in CALLS and _CHANGES_IN_PLACE.fullmatch(callee(node)):
        targets = [node]
    elif node.type.startswith(("include", "require")) or (
        node.type in CALLS and callee(node) in ("extract", "eval")
    ):
        yield ANY
    for target in targets:
        while target.type == "subscript_expression":
            target = parts(target)[0]
        for inner in descendants(target):
            if inner.type == "dynamic_variable_name":
                yield ANY
            elif name := variable_name(inner):
                yield name
