"""The calls that running a piece of code may make, in it and in the functions that it enters."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Point
from webmcp_lint.evaluate.core.terms import Func, Term, is_replaced, present
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import enter
from webmcp_lint.evaluate.language.literals import given_by
from webmcp_lint.evaluate.modules.uses import BUILT_IN_METHODS
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax

_MOST_FUNCTIONS = 30


class Reached(NamedTuple):
    """One call, and the calls on the way to it, outermost first."""

    at: Point
    through: tuple[Point, ...]


def called_from_outside(function: Func, reason: str) -> Frame:
    return enter(None, function, Binding(rest=Unknown(reason, function.span)))


def _only_function(term: Term) -> Func | None:
    found = [option for option in present(term) if not is_replaced(option)]
    function = found[0] if len(found) == 1 else None
    return function if isinstance(function, Func) and not classes.is_class(function) else None


def entered_by(call: Point) -> Point | None:
    """The one function of the project that a call runs, in the frame of that run."""
    frame, target = call.frame, syntax.callee(call.node)
    is_named = syntax.chain_start(target).type in ("identifier", "this", *syntax.FUNCTIONS)
    if not is_named and target.type != "call_expression":
        return None
    if syntax.member_name(call.script, target) in BUILT_IN_METHODS:
        return None
    function = _only_function(frame.attempt(target))
    return enter(call, function, given_by(call)).at(function.node) if function else None


def calls_from(start: Point, depth: int, with_callbacks: bool = True) -> Iterator[Reached]:
    """`with_callbacks` adds the functions that the code only defines, hands on or returns."""
    seen = {start.node}

    def walk(code: Point, through: tuple[Point, ...]) -> Iterator[Reached]:
        frame = code.frame
        for node in syntax.descendants(code.node, () if with_callbacks else syntax.FUNCTIONS):
            at = frame.at(node)
            if node.type == "call_expression":
                yield Reached(at, through)
            if len(through) >= depth or len(seen) > _MOST_FUNCTIONS:
                continue
            inner = []
            if node.type == "call_expression":
                inner = [entered_by(at)]
            elif with_callbacks and node.type in (
                "arguments",
                "return_statement",
                "arrow_function",
            ):
                inner = [_named_function(frame, part) for part in _handed_on(node)]
            for function in filter(None, inner):
                if function.node not in seen and not (
                    function.script is code.script
                    and with_callbacks
                    and syntax.holds(code.node, function.node)
                ):
                    seen.add(function.node)
                    yield from walk(function, (*through, at))

    return walk(start, ())


def _handed_on(node: Node) -> list[Node]:
    return [syntax.field(node, "body")] if node.type == "arrow_function" else syntax.parts(node)


def _named_function(frame: Frame, node: Node) -> Point | None:
    function = _only_function(frame.ask(node)) if node.type == "identifier" else None
    return (
        called_from_outside(function, "other code supplies it").at(function.node)
        if function
        else None
    )
