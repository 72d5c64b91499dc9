"""Which keys of one parameter a function reads, through the functions that it passes it to."""

from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, entered_by, validated_under
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field

_DEEPEST = 4
_TESTS = ("if_statement", "unary_expression", "expression_statement")


class KeyRead(NamedTuple):
    """`node` is the member access, or the key's place in a pattern."""

    key: str
    frame: Frame
    node: Node


class ParameterUse:
    def __init__(self, frame: Frame, function: Node, position: int) -> None:
        self.reads: list[KeyRead] = []
        # Handed to unknown code, spread or indexed: any key may be read.
        self.escapes = False
        self._seen: set[int] = set()
        self._parameter(frame, function, position, 0)

    def _parameter(self, frame: Frame, function: Node, position: int, depth: int) -> None:
        if any(token.type == "identifier" for token in frame.script.words("arguments", function)):
            self.escapes = True
        for index, parameter in enumerate(syntax.parameters(function)):
            pattern = syntax.pattern_of(parameter)
            if pattern.type == "rest_pattern" and index <= position:
                self._rest(frame, pattern, position - index, depth)
            elif index == position:
                self._pattern(frame, pattern, depth)

    def _rest(self, frame: Frame, pattern: Node, offset: int, depth: int) -> None:
        """`(...args) => inner(...args)`."""
        variable = lookup(frame.script, pattern.children[-1])
        for node in references(variable) if variable else []:
            above = frame.script.parent(node)
            is_spread = above is not None and above.type == "spread_element"
            taken = syntax.call_taking(frame.script, above) if above and is_spread else None
            if taken:
                self._argument(frame, taken[0], taken[1] + offset, depth)
            else:
                self.escapes = True

    def _pattern(self, frame: Frame, pattern: Node, depth: int) -> None:
        script = frame.script
        if pattern.id in self._seen:
            return
        self._seen.add(pattern.id)
        if pattern.type == "identifier":
            variable = lookup(script, pattern)
            for node in references(variable) if variable else []:
                self._use(frame, node, depth)
            return
        for member in syntax.parts(pattern) if pattern.type == "object_pattern" else [pattern]:
            key = member.child_by_field_name("left") or syntax.key_of(member)
            name = syntax.key_name(script, key)
            if name is None or member.type in ("rest_pattern", "array_pattern"):
                self.escapes = True
            else:
                self.reads.append(KeyRead(name, frame, key))

    def _use(self, frame: Frame, node: Node, depth: int) -> None:
        script = frame.script
        outer, above = syntax.in_context(script, node)
        sign = syntax.operator(above)
        if member := syntax.member_on(script, node):
            name = syntax.member_name(script, member)
            written, holder = syntax.in_context(script, member)
            if name is None:
                self.escapes = True
            elif not (holder.type == "assignment_expression" and is_field(written, holder, "left")):
                self.reads.append(KeyRead(name, frame, member))
        elif above.type == "variable_declarator" and is_field(outer, above, "value"):
            self._pattern(frame, field(above, "name"), depth)
        elif taken := syntax.call_taking(script, node):
            self._argument(frame, *taken, depth)
        elif sign in ("??", "||") or (sign == "&&" and is_field(outer, above, "right")):
            self._use(frame, above, depth)
        elif above.type == "ternary_expression":
            if not is_field(outer, above, "condition"):
                self._use(frame, above, depth)
        elif sign == "in" or not (above.type in _TESTS or above.type == "binary_expression"):
            self.escapes = self.escapes or not is_field(outer, above, "left")

    def _argument(self, frame: Frame, call: Node, position: int, depth: int) -> None:
        if syntax.is_of_console(frame.script, syntax.callee(call)):
            return
        called = entered_by(frame.at(call)) if depth < _DEEPEST else None
        if called:
            self._parameter(called.frame, called.node, position, depth + 1)
        else:
            self.escapes = True
            key = validated_under(frame.at(call), position)
            for node in (
                [] if key is None else _read_under(frame.script, call, key) if key else [call]
            ):
                self._use(frame, node, depth)


def _read_under(script: Script, result: Node, key: str) -> list[Node]:
    """The expressions that give one key of a call's result."""
    _, holder = syntax.in_context(script, result)
    name = field(holder, "name") if holder.type == "variable_declarator" else result
    if name.type == "object_pattern":
        parts = (p for p in syntax.parts(name) if script.text(syntax.key_of(p)) == key)
        variables = (lookup(script, part.child_by_field_name("value") or part) for part in parts)
        return [use for variable in variables if variable for use in references(variable)]
    variable = lookup(script, name) if name != result else None
    members = (
        syntax.member_on(script, use) for use in (references(variable) if variable else [result])
    )
    return [member for member in members if member and syntax.member_name(script, member) == key]
