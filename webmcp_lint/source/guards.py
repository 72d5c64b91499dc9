"""The conditions under which a piece of code runs."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import (
    BLOCKS,
    FUNCTIONS,
    LOOPS,
    descendants,
    field,
    is_field,
    operator,
    parts,
    unwrap,
)

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")
_EXIT_WORD = re.compile(rb"\b(?:return|throw|continue|break)\b")
_SHORT_CIRCUITS = ("binary_expression", "augmented_assignment_expression")


class Guard(NamedTuple):
    """`node` is the test, which must come out as `outcome`, or else the construct itself.

    test   an `if`, a ternary, `&&`, `||`, or an earlier `if` that leaves
    case   a branch of a `switch`
    catch  runs after a failure: a `catch`, or what follows a `try` that leaves
    loop   may run any number of times
    other  the right of `??`, or what follows code that may leave
    """

    kind: Literal["test", "case", "catch", "loop", "other"]
    node: Node
    outcome: bool = True


def guards(script: Script, node: Node, until: Node | None = None) -> list[Guard]:
    """Every guard between the node and `until`, or else its function. Innermost first."""
    found = []
    for above in script.ancestors(node):
        if above.type in BLOCKS:
            found += [g for end, g in _exits(script, above) if end <= node.start_byte]
        if above == until or (until is None and above.type in FUNCTIONS):
            break
        if guard := _guard_of(node, above):
            found.append(guard)
        node = above
    return found


def _guard_of(node: Node, above: Node) -> Guard | None:
    kind = above.type
    if kind in ("if_statement", "ternary_expression"):
        if not is_field(node, above, "condition"):
            return Guard("test", field(above, "condition"), is_field(node, above, "consequence"))
    elif kind in _SHORT_CIRCUITS and is_field(node, above, "right"):
        sign = operator(above)[:2]
        if sign in ("&&", "||"):
            return Guard("test", field(above, "left"), sign == "&&")
        if sign == "??":
            return Guard("other", field(above, "left"), False)
    elif kind in ("switch_case", "switch_default"):
        return Guard("case", above)
    elif kind == "catch_clause":
        return Guard("catch", above)
    elif kind in LOOPS and is_field(node, above, "body"):
        return Guard("loop", above)
    return None


def _exits(script: Script, block: Node) -> list[tuple[int, Guard]]:
    """The statements of a block that may leave it: where each ends, and what follows from it."""
    key = "exits", block.id
    if key not in script.cache:
        script.cache[key] = [
            (statement.end_byte, guard)
            for statement in block.named_children
            if statement.type in ("if_statement", "try_statement", "switch_statement", *LOOPS)
            and script.matches(_EXIT_WORD, statement)
            for guard in _after(statement)
        ]
    exits: list[tuple[int, Guard]] = script.cache[key]
    return exits


def _after(statement: Node) -> list[Guard]:
    found = []
    rest: Node | None = statement
    while rest and rest.type == "if_statement" and always_leaves(field(rest, "consequence")):
        found.append(Guard("test", field(rest, "condition"), False))
        rest = next(iter(parts(rest.child_by_field_name("alternative"))), None)
    if rest is None:
        return found
    leaves = _EXITS[:1] if rest.type in ("switch_statement", *LOOPS) else _EXITS
    if rest.type == "try_statement" and always_leaves(field(rest, "body")):
        found.append(Guard("catch", rest))
    elif any(node.type in leaves for node in descendants(rest, FUNCTIONS)):
        found.append(Guard("other", rest, False))
    return found


def requirements(script: Script, guard: Guard) -> Iterator[tuple[Node, bool]]:
    """Each expression that a test needs to be truthy, or falsy."""
    pending = [(guard.node, guard.outcome)] if guard.kind == "test" else []
    while pending:
        node, wanted = pending.pop()
        node = unwrap(node)
        sign = operator(node)
        compared = script.text(field(node, "right")).strip("'\"") if "=" in sign else ""
        if sign in ("!", "typeof"):
            pending.append((field(node, "argument"), wanted != (sign == "!")))
        elif sign == ("&&" if wanted else "||"):
            pending += [(field(node, side), wanted) for side in ("left", "right")]
        elif compared in ("undefined", "null") or (
            compared == "function" and wanted != ("!" in sign)
        ):
            is_there = ("!" in sign) != (compared == "function")
            pending.append((field(node, "left"), wanted == is_there))
        else:
            yield node, wanted


def always_leaves(statement: Node) -> bool:
    """Whether control never falls off the end of the statement."""
    pending = [statement]
    while pending:
        node = pending.pop()
        inner = [part for part in parts(node) if part.type != "function_declaration"]
        if node.type in ("statement_block", "else_clause", "catch_clause") and inner:
            pending.append(inner[-1])
        elif node.type == "if_statement" and node.child_by_field_name("alternative"):
            pending += inner[1:]
        elif node.type == "try_statement":
            pending += [part for part in inner if part.type != "finally_clause"]
        elif node.type not in _EXITS:
            return False
    return True


def in_try(script: Script, node: Node, until: Node | None = None) -> bool:
    """Whether a `catch` in the node's function, or inside `until`, gets what the node throws."""
    for above in script.ancestors(node):
        if above == until or (until is None and above.type in FUNCTIONS):
            break
        if above.type == "try_statement" and is_field(node, above, "body"):
            if above.child_by_field_name("handler"):
                return True
        node = above
    return False
