"""The reads of a parameter that throw if no argument is given for it."""

from tree_sitter import Node

from webmcp_lint.discover.handlers.parameter_use import ParameterUse
from webmcp_lint.evaluate import Frame
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves, guards
from webmcp_lint.source.scopes import Variable, assignments, lookup, references
from webmcp_lint.source.script import Script


class NeededKeys(ParameterUse):
    """It stops at a default, at `?.`, at a test and at a `catch` that carries on."""

    def _parameter(self, frame: Frame, function: Node, position: int, depth: int) -> None:
        has_default = any(
            node.type == "assignment_pattern" or node.child_by_field_name("value")
            for node in syntax.parameters(function)[position : position + 1]
        )
        if not has_default and not any(frame.script.words("arguments", function)):
            super()._parameter(frame, function, position, depth)

    def _rest(self, frame: Frame, pattern: Node, offset: int, depth: int) -> None:
        variable = lookup(frame.script, pattern.children[-1])
        if variable and len(references(variable)) == 1:
            super()._rest(frame, pattern, offset, depth)

    def _use(self, frame: Frame, node: Node, depth: int) -> None:
        script = frame.script
        variable = lookup(script, node) if node.type == "identifier" else None
        if variable is None or assignments(variable) or _is_excused(variable, node):
            return
        is_declared_from = syntax.in_context(script, node)[1].type == "variable_declarator"
        if _is_plain_read(script, node) or is_declared_from or syntax.call_taking(script, node):
            super()._use(frame, node, depth)


def _is_plain_read(script: Script, node: Node) -> bool:
    if member := syntax.member_on(script, node):
        return not syntax.is_optional(member)
    _, above = syntax.in_context(script, node)
    is_declarator = above.type == "variable_declarator"
    return is_declarator and syntax.field(above, "name").type == "object_pattern"


def _is_excused(variable: Variable, node: Node) -> bool:
    script, function = variable.script, syntax.function_around(variable.script, variable.node)
    for above in script.ancestors(node):
        if above == function:
            break
        handler = above.child_by_field_name("handler") if above.type == "try_statement" else None
        if handler and not always_leaves(handler):
            return True
    may_be_tested = any(
        use != node and not _is_plain_read(script, use) for use in references(variable)
    )
    return may_be_tested and bool(guards(script, node, function))
