"""How much code is there only to make one call of a removed method."""

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.conditions import only_tests_for_api
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration.sites import Site, is_plain
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script, once_per_script


def extent_of(machine: Machine, site: Site, with_loops: bool = False) -> Node:
    """The call with its `catch` and its feature test, and the loop that has nothing else in it."""
    script, frame = site.script, machine.frame(site.script)
    found = node = site.call
    while above := script.parent(node):
        if _passes_on(script, node, above):
            pass
        elif syntax.operator(above) == "&&" or above.type == "if_statement":
            test = above.child_by_field_name("left") or syntax.field(above, "condition")
            if test == node or above.child_by_field_name("alternative"):
                break
            if not only_tests_for_api(frame.at(test)):
                break
        elif above.type == "try_statement":
            if above.child_by_field_name("finalizer") or not _only_logs(script, above):
                break
        elif not (with_loops and _is_its_loop(script, node, above)):
            break
        node = above
        is_whole = node.type.endswith(("_statement", "_expression"))
        found = node if is_whole and node.type != "member_expression" else found
    return found


def _passes_on(script: Script, node: Node, above: Node) -> bool:
    if above.type in (*syntax.WRAPPERS, "expression_statement") or syntax.operator(above) == "void":
        return True
    if above.type == "statement_block":
        return _has_one_statement(script, above)
    return syntax.member_name(script, above) == "catch" or (
        syntax.member_name(script, node) == "catch" and above.type == "call_expression"
    )


@once_per_script
def _has_one_statement(_: Script, block: Node) -> bool:
    return len(syntax.parts(block)) == 1


def _only_logs(script: Script, attempt: Node) -> bool:
    handler = attempt.child_by_field_name("handler")
    calls = (
        syntax.parts(part)[:1] for part in syntax.parts(handler and syntax.field(handler, "body"))
    )
    return all(
        call
        and call[0].type == "call_expression"
        and syntax.is_of_console(script, syntax.callee(call[0]))
        for call in calls
    )


def _is_its_loop(script: Script, node: Node, above: Node) -> bool:
    if above.type == "for_in_statement":
        return syntax.is_field(node, above, "body") and is_plain(syntax.field(above, "right"))
    function = above if above.type in syntax.FUNCTIONS else node
    if above.type == "call_expression" and node.type == "arguments":
        function = syntax.parts(node)[0]
    taken = syntax.call_taking(script, function) if function.type in syntax.FUNCTIONS else None
    if not taken or syntax.member_name(script, syntax.callee(taken[0])) != "forEach":
        return False
    listed = syntax.member_object(syntax.callee(taken[0]))
    return all(map(is_plain, syntax.parts(listed) if listed.type == "array" else [listed]))
