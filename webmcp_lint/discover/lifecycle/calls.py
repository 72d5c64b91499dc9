"""What surrounds one call of `registerTool`: its promise, its guards, and an earlier try."""

from collections.abc import Sequence

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.conditions import behind, mentions_api
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.evaluate import Place, Point, terms
from webmcp_lint.model.lifecycle import Call
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, in_try
from webmcp_lint.source.scopes import assignments, lookup
from webmcp_lint.source.script import Script


def call_facts(at: Point, routes: list[Route]) -> Call:
    script, call = at.place
    checked = syntax.is_in_optional_chain(call) or any(
        in_try(*step.place)
        or any(
            g.kind == "test" and mentions_api(step.at.frame.at(g.node)) for g in guards(*step.place)
        )
        for route in routes
        for step in route.steps
    )
    span = script.span(syntax.callee(call))
    return Call(span, _is_dropped(script, call), _is_in_try(script, call), checked)


def _is_dropped(script: Script, node: Node) -> bool:
    outer, above = syntax.in_context(script, node)
    if syntax.is_awaited(script, node):
        return False
    if member := syntax.member_on(script, node):
        call, name = syntax.call_of(script, member), syntax.member_name(script, member)
        passes_on = call and (
            name == "finally" or (name == "then" and len(syntax.arguments(call)) < 2)
        )
        return bool(call and passes_on and _is_dropped(script, call))
    if above.type == "arrow_function":
        taken = syntax.call_taking(script, above)
        return bool(taken and syntax.callee_name(script, taken[0]) == "forEach")
    if syntax.operator(above) == "&&" and syntax.is_field(outer, above, "right"):
        return _is_dropped(script, above)
    return above.type == "expression_statement" or syntax.operator(above) == "void"


def _is_in_try(script: Script, node: Node) -> bool:
    while not in_try(script, node):
        taken = syntax.call_taking(script, syntax.function_around(script, node))
        if not taken or syntax.callee_name(script, taken[0]) not in syntax.ITERATORS:
            return False
        node = taken[0]
    return True


def expects_refusal(place: Place) -> bool:
    """The call has a `catch` to itself, so the page carries on if the browser refuses it."""
    script, call = place
    member = syntax.member_on(script, call)
    attempt = syntax.enclosing(script, call, ("try_statement",))
    is_alone = attempt and len(syntax.parts(syntax.field(attempt, "body"))) == 1
    is_caught = is_alone and in_try(script, call) and not _is_dropped(script, call)
    return bool(is_caught or (member and syntax.member_name(script, member) == "catch"))


def is_fallback(at: Point, registrations: Sequence[Place]) -> bool:
    """Whether the call is tried only after another of the registrations has failed."""
    script, call = at.place

    def tries_first(node: Node | None) -> bool:
        earlier = (n for s, n in registrations if s is script and n.start_byte < call.start_byte)
        return node is not None and any(syntax.holds(node, other) for other in earlier)

    for guard in guards(script, call, script.root):
        if guard.kind == "catch":
            is_clause = guard.node.type == "catch_clause"
            if tries_first(script.parent(guard.node) if is_clause else guard.node):
                return True
        elif guard.kind == "test":
            before = syntax.previous_statement(script, guard.node)
            is_retry = before and before.type == "try_statement" and tries_first(before)
            if (before and is_retry and _sets_flag(script, before, guard)) or _counts_parameters(
                at, guard
            ):
                return True
    function = syntax.function_around(script, call)
    holder, taken = syntax.in_context(script, function)[1], syntax.call_taking(script, function)
    if taken and syntax.callee_name(script, taken[0]) == "catch":
        return tries_first(taken[0])
    return holder.type == "array" and tries_first(holder) and any(script.words("catch"))


def _counts_parameters(at: Point, guard: Guard) -> bool:
    """`registerTool.length`, which tells one form of the method from another."""
    parts = behind(at.frame.at(guard.node), 1)
    lengths = (part for part in parts if syntax.member_name(*part.place) == "length")
    return any(
        terms.hosts(p.frame.attempt(syntax.member_object(p.node)), "method") for p in lengths
    )


def _sets_flag(script: Script, attempt: Node, guard: Guard) -> bool:
    for node in syntax.descendants(guard.node):
        variable = lookup(script, node) if node.type == "identifier" else None
        writes = assignments(variable) if variable else []
        if key := syntax.member_name(script, node):
            writes = [
                m for m in syntax.members_named(script, key) if syntax.assignment_to(script, m)
            ]
        if any(syntax.holds(attempt, write) for write in writes):
            return True
    return False
