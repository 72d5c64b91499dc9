"""Which keys of one parameter a function reads, through the functions that it passes it to."""

from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.calls import enter
from webmcp_lint.evaluate.containers import binding_for
from webmcp_lint.evaluate.flow import BUILT_IN_METHODS
from webmcp_lint.evaluate.machine import Binding, Frame
from webmcp_lint.evaluate.terms import Func, Gap, present
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.syntax import field, is_field

_DEEPEST = 4
_TESTS = ("if_statement", "unary_expression", "expression_statement")


class KeyRead(NamedTuple):
    """`node` is the member access, or the key's place in a pattern."""

    key: str
    frame: Frame
    node: Node


def called_by_browser(function: Func) -> Frame:
    return enter(function, Binding(rest=Gap("the agent supplies it", function.span)))


def callee_of(frame: Frame, call: Node) -> tuple[Func, Frame] | None:
    """The one function of the project that a call runs, and the frame inside it."""
    target = syntax.callee(call)
    start = target
    while start.type in syntax.MEMBERS:
        start = syntax.member_object(start)
    if start.type not in ("identifier", "this", *syntax.FUNCTIONS):
        return None
    if syntax.member_name(frame.script, target) in BUILT_IN_METHODS:
        return None
    found = present(frame.attempt(target))
    if len(found) != 1 or not isinstance(found[0], Func) or found[0].node.type in syntax.CLASSES:
        return None
    return found[0], enter(found[0], binding_for(frame, call))


class ParameterUse:
    def __init__(self, frame: Frame, function: Node, position: int) -> None:
        self.reads: list[KeyRead] = []
        # Handed to unknown code, spread or indexed: any key may be read.
        self.escapes = False
        self._seen: set[int] = set()
        self._parameter(frame, function, position, 0)

    def _parameter(self, frame: Frame, function: Node, position: int, depth: int) -> None:
        if frame.script.mentions(b"arguments[", function) or frame.script.mentions(
            b"arguments)", function
        ):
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
        if frame.text(syntax.callee(call)).startswith("console."):
            return
        called = callee_of(frame, call) if depth < _DEEPEST else None
        if called:
            self._parameter(called[1], called[0].node, position, depth + 1)
        else:
            self.escapes = True
