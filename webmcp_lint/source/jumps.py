"""Where `return`, `throw`, `break` and `continue` lead, and so what each may skip."""

from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script, once_per_script
from webmcp_lint.source.syntax import holds

_SIMPLE = ("expression_statement", "import_statement", "export_statement")


class Jump(NamedTuple):
    node: Node
    # What it leaves: a function, a loop or its body, a `switch`, a label or the body of a `try`.
    leaves: Node

    def ends(self, loop: Node) -> bool:
        return self.node.type != "throw_statement" and holds(self.leaves, loop)


def jumps_out_of(script: Script, node: Node) -> list[Jump]:
    """The jumps inside the node that leave it."""
    return [
        jump
        for jump in _jumps_in(script, syntax.function_around(script, node))
        if holds(node, jump.node) and holds(jump.leaves, node)
    ]


def jumps_before(script: Script, node: Node) -> list[Jump]:
    """The jumps in earlier statements that would skip the node."""
    found = []
    for jump in _jumps_in(script, syntax.function_around(script, node)):
        if jump.node.end_byte > node.start_byte:
            break
        if holds(jump.leaves, node):
            shared = next(above for above in script.ancestors(jump.node) if holds(above, node))
            # A function's declaration is hoisted above any jump.
            if shared.type in syntax.BLOCKS and node.type != "function_declaration":
                found.append(jump)
    return found


@once_per_script
def _jumps_in(script: Script, function: Node) -> list[Jump]:
    """In the order of the code."""
    found = []
    pending = [function.child_by_field_name("body") or function]
    while pending:
        node = pending.pop()
        if node.type in syntax.JUMPS:
            found.append(Jump(node, _left_by(script, node) or function))
        elif node.type in syntax.BLOCKS or node.type.endswith(("_statement", "_clause", "_body")):
            pending += reversed(node.named_children) if node.type not in _SIMPLE else ()
    return found


def _left_by(script: Script, jump: Node) -> Node | None:
    label, below = jump.child_by_field_name("label"), jump
    for above in script.ancestors(jump) if jump.type != "return_statement" else ():
        if above.type in syntax.FUNCTIONS:
            break
        if jump.type == "throw_statement":
            if above.type == "try_statement" and below.type == "statement_block":
                if above.child_by_field_name("handler"):
                    return below
        elif label:
            own = above.child_by_field_name("label")
            if above.type == "labeled_statement" and own and own.text == label.text:
                return above if jump.type == "break_statement" else syntax.field(below, "body")
        elif above.type in syntax.LOOPS:
            return above if jump.type == "break_statement" else below
        elif above.type == "switch_statement" and jump.type == "break_statement":
            return above
        below = above
    return None
