"""What code does with the result of `registerTool`, which was once a way to remove the tool."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Machine, Place, role_of, takes_cleanup, uses_of
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

# Stands for a key where the result itself is called.
CALLED = ""
_CHOICES = ("??", "||", "&&")


def keys_used(machine: Machine, call: Place) -> set[str]:
    """Those that a promise lacks, as far as names, returns and callers lead."""
    found: set[str] = set()
    places = [call]
    for script, node in places:
        for step in _steps(machine, script, node):
            if isinstance(step, str):
                found.add(step)
            elif step not in places:
                places.append(step)
    return found - {*syntax.PROMISE_METHODS}


def _steps(machine: Machine, script: Script, node: Node) -> Iterator[Place | str]:
    outer, above = syntax.in_context(script, node)
    if member := syntax.member_on(script, node):
        yield from filter(None, [syntax.member_name(script, member)])
    elif syntax.call_of(script, node):
        yield CALLED
    elif syntax.operator(above) in _CHOICES or above.type == "ternary_expression":
        yield from [] if syntax.is_field(outer, above, "condition") else [Place(script, above)]
    elif above.type == "variable_declarator" and syntax.is_field(outer, above, "value"):
        yield from _reads_of(script, syntax.field(above, "name"))
    elif above.type == "assignment_expression" and syntax.is_field(outer, above, "right"):
        yield from _reads_of(script, syntax.unwrap(syntax.field(above, "left")))
    elif above.type == "return_statement" or (
        above.type == "arrow_function" and syntax.is_field(outer, above, "body")
    ):
        yield from _takers_of(machine, script, syntax.function_around(script, outer))


def _reads_of(script: Script, target: Node) -> Iterator[Place | str]:
    if target.type == "object_pattern":
        yield from (script.text(syntax.key_of(part)) for part in syntax.parts(target))
    elif target.type == "identifier" and (variable := lookup(script, target)):
        yield from (Place(variable.script, use) for use in references(variable))
    elif key := syntax.member_name(script, target):
        members = syntax.members_named(script, key)
        yield from (Place(script, m) for m in members if script.text(m) == script.text(target))


def _takers_of(machine: Machine, script: Script, function: Node) -> Iterator[Place | str]:
    taken = syntax.call_taking(script, function)
    if taken and role_of(at := machine.frame(script).at(taken[0])) == "effect":
        yield from [CALLED] if takes_cleanup(at) and not syntax.has_token(function, "async") else []
    elif function.type != "program" and not taken:
        uses = uses_of(machine, Place(script, function))
        yield from (use.place for use in uses if use.kind == "call")
