"""Whether a signal that the browser ignores today can count without the tool being lost."""

from tree_sitter import Node

from webmcp_lint.evaluate import Controller, Place, role_of, spelt_key, terms
from webmcp_lint.fixes.places import where
from webmcp_lint.fixes.readers import machine_of
from webmcp_lint.fixes.workshop import Withheld, Workshop
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references


def is_fresh_signal(signal: Place, call: Node, shop: Workshop) -> bool:
    """Its controller is known, and only a teardown or a later event aborts it."""
    script = signal.script
    term = machine_of(shop).frame(script).attempt(signal.node)
    if not isinstance(term, terms.Host) or not isinstance(term.inner, Controller):
        return False
    home, made = term.inner.made.place
    _, declarator = syntax.in_context(home, made)
    is_named = declarator.type == "variable_declarator"
    variable = lookup(home, syntax.field(declarator, "name")) if is_named else None
    if variable is None or variable.keyword != "const":
        return False
    named = (use for use in references(variable) if not _gives_only_its_signal(Place(home, use)))
    uses = [syntax.member_on(home, use) for use in named]
    aborts = [use for use in uses if use and syntax.member_name(home, use) == "abort"]
    function = syntax.function_around(script, call)
    for abort in aborts:
        if syntax.function_around(home, abort) == function and abort.end_byte < call.start_byte:
            place = where(home.span(abort), shop)
            raise Withheld(f"The signal is aborted at {place}. Make a new one for this call.")
    if not all(uses) or syntax.statement_around(home, made).type == "export_statement":
        return False
    # With one controller for many calls, a call after the first abort would be refused.
    is_for_this_call = syntax.function_around(home, made) == function
    owners = [syntax.function_around(home, abort) for abort in aborts]
    return all(
        is_for_this_call and owner != function and _waits(Place(home, owner), shop)
        for owner in owners
    )


def _gives_only_its_signal(use: Place) -> bool:
    """As in `const { signal } = controller`."""
    _, above = syntax.in_context(*use)
    pattern = above.child_by_field_name("name") if above.type == "variable_declarator" else None
    return [spelt_key(use.script, part) for part in syntax.parts(pattern)] == ["signal"]


def _waits(function: Place, shop: Workshop) -> bool:
    """It is a cleanup or a listener, or has a name that only such uses are made of."""
    script, node = function
    _, above = syntax.in_context(script, node)
    named = above if above.type == "variable_declarator" else node
    name = named.child_by_field_name("name") if node.type != "method_definition" else None
    if variable := name and lookup(script, name):
        return all(_is_handed_over(Place(script, use), shop) for use in references(variable))
    return _is_handed_over(function, shop)


def _is_handed_over(function: Place, shop: Workshop) -> bool:
    script = function.script
    if taking := syntax.call_taking(*function):
        is_teardown = role_of(machine_of(shop).at(Place(script, taking[0]))) == "teardown"
        return is_teardown or syntax.callee_name(script, taking[0]) == "addEventListener"
    _, above = syntax.in_context(*function)
    return above.type in ("return_statement", "assignment_expression")
