"""What an undecided test in a submit handler is about."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Point, terms
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, requirements
from webmcp_lint.source.scopes import assignments, lookup
from webmcp_lint.source.script import Script

_FINDS = {"getElementById", "querySelector", "closest", "forms", "elements"}
_ELEMENTS = _FINDS | {"target", "currentTarget"}
_VALIDATES = {"checkValidity", "reportValidity"}
_READS_AS_IT_IS = _FINDS | {"get", "FormData", "String", "toString"}
_DEEPEST = 4


class Checks(NamedTuple):
    """What the browser has made sure of before it dispatches the event."""

    is_valid: bool = False
    is_filled: bool = False


def treats_all_alike(test: Point) -> bool:
    """It looks only at the page and at what was typed, so it cannot tell a person from an agent."""
    return all(
        terms.truth(test.frame.ask(leaf)) is not None
        or _is_on_input(test.script, leaf)
        or _is_always_there(test.frame.at(leaf))
        for leaf in _leaves(test.node)
    )


def is_only_defensive(test: Point, outcome: bool, checks: Checks) -> bool:
    """The test never comes out so when an agent submits a working page."""
    frame, script = test.frame, test.script
    for node, wanted in requirements(script, Guard("test", test.node, outcome)):
        sign = syntax.operator(node)
        if sign in ("&&", "||"):
            sides = (frame.at(side) for side in syntax.chain(node, [sign]))
            if all(
                terms.truth(frame.ask(side.node)) is (not wanted)
                or is_only_defensive(side, wanted, checks)
                for side in sides
            ):
                return True
        elif wanted:
            if syntax.member_name(script, node) == "defaultPrevented":
                return True
        elif _is_always_there(frame.at(node)) or _was_checked(script, node, checks):
            return True
    return False


def _leaves(test: Node) -> Iterator[Node]:
    for operand in syntax.chain(test, ("&&", "||")):
        if syntax.operator(operand) == "!":
            yield from _leaves(syntax.field(operand, "argument"))
        else:
            yield operand


def _is_on_input(script: Script, node: Node) -> bool:
    names = {syntax.last_name(script, inner) for inner in _sources(script, node)}
    reads_field = names & {"value", "checked"} and names & _ELEMENTS
    return bool(reads_field or names & {"FormData", *_VALIDATES})


def _is_always_there(at: Point) -> bool:
    """An element, or the API itself."""
    script, node = at.script, _start_of(at.script, at.node)
    if syntax.operator(node) == "in":
        return syntax.string_value(script, syntax.field(node, "left")) == ENTRY_POINT
    if syntax.operator(node) == "instanceof":
        return _is_always_there(at.frame.at(syntax.field(node, "left")))
    name = syntax.member_name(script, syntax.callee(node) if node.type in syntax.CALLS else node)
    is_found = terms.hosts(at.frame.ask(at.node), "element")
    return bool(is_found) or name in (*_ELEMENTS, "current", ENTRY_POINT)


def _was_checked(script: Script, node: Node, checks: Checks) -> bool:
    found = list(_sources(script, node))
    calls = {syntax.callee_name(script, call) for call in found if call.type in syntax.CALLS}
    if calls & _VALIDATES:
        return checks.is_valid
    is_comparison = _start_of(script, node).type == "binary_expression"
    return checks.is_filled and not is_comparison and calls <= _READS_AS_IT_IS


def _start_of(script: Script, node: Node) -> Node:
    """What a name that never changes is given. Anything else stands for itself."""
    node = syntax.unwrap(node)
    variable = lookup(script, node) if node.type == "identifier" else None
    if variable and variable.script is script and variable.start and not assignments(variable):
        return syntax.unwrap(variable.start)
    return node


def _sources(script: Script, node: Node, depth: int = 0) -> Iterator[Node]:
    """The nodes of an expression, and of those from which its names have their values."""
    for inner in syntax.descendants(node, syntax.FUNCTIONS):
        yield inner
        variable = lookup(script, inner) if inner.type == "identifier" else None
        if variable and variable.script is script and variable.kind == "variable":
            given = variable.holder.child_by_field_name("value")
            if given and depth < _DEEPEST and not assignments(variable):
                yield from _sources(script, given, depth + 1)
