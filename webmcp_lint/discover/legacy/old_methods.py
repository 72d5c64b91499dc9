"""Calls of methods that the API no longer has."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import api_calls
from webmcp_lint.discover.lifecycle.conditions import tests_version
from webmcp_lint.evaluate import Frame, Place, Point, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import OLD_METHODS, PROVIDE, REGISTER, TESTING_ENTRY_POINT
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.scopes import lookup, references


class OldCall(NamedTuple):
    method: str
    member: Place
    call: Node
    # A browser that lacks the method skips the call, or the error is caught.
    guarded: bool
    # The objects on which it may find the API, or else the name of the API for tests.
    owners: frozenset[str]

    @property
    def span(self) -> Span:
        script, member = self.member
        return script.span(member.child_by_field_name("property") or member)

    @property
    def on_navigator(self) -> bool:
        is_old_place = self.owners in ({"navigator"}, {TESTING_ENTRY_POINT})
        return is_old_place and self.method != "unregister"


class NewerWays(NamedTuple):
    """What else the package does, beside which an old call may be a mere fallback."""

    registers: bool
    passes_signal: bool
    lists: bool
    reads_document: bool


def old_calls(frame: Frame) -> Iterator[OldCall]:
    machine, script = frame.machine, frame.script
    for method in (*OLD_METHODS, "unregister"):
        for call in api_calls(machine, script, method):
            # No browser ever had `window.modelContext`, so there the object is a library's.
            if owners := call.owners - {"window"}:
                guarded = is_guarded(machine.at(call.place)) or is_guarded(machine.at(call.source))
                yield OldCall(method, call.source, call.place.node, guarded, owners)
        for member in syntax.members_named(script, method):
            direct = syntax.call_of(script, member)
            if (
                direct
                and syntax.member_name(script, syntax.member_object(member)) == TESTING_ENTRY_POINT
            ):
                guarded, owners = is_guarded(frame.at(direct)), frozenset([TESTING_ENTRY_POINT])
                yield OldCall(method, Place(script, member), direct, guarded, owners)
    yield from _calls_of_results(frame)


def _calls_of_results(frame: Frame) -> Iterator[OldCall]:
    """`const off = registerTool(...)`, and then a bare `off()`."""
    for call in api_calls(frame.machine, frame.script, REGISTER):
        script, holder = call.place.script, syntax.in_context(*call.place)[1]
        name = syntax.field(holder, "name")
        is_held = call.owners and holder.type == "variable_declarator" and name.type == "identifier"
        variable = lookup(script, name) if is_held and script is frame.script else None
        for use in references(variable) if variable else []:
            later = syntax.call_of(script, use)
            if later and not guards(script, later) and not is_guarded(frame.at(later)):
                if len(terms.options(frame.attempt(use))) == 1:
                    yield OldCall("unregister", Place(script, use), later, False, call.owners)


def is_guarded(at: Point) -> bool:
    script, node = at.place
    # `method?.bind(context)` and `method?.call(context)` stop at a missing method too.
    through = syntax.member_on(script, node) if node.type in syntax.MEMBERS else None
    if in_try(script, node) or (through and syntax.is_optional(through)):
        return True
    return (node.type == "call_expression" and syntax.is_optional(node)) or any(
        guard.kind == "catch" or (guard.kind == "test" and tests_version(at.frame.at(guard.node)))
        for guard in guards(script, node, script.root)
    )


def is_fallback(old: OldCall, newer: NewerWays) -> bool:
    if not (old.guarded or (old.on_navigator and newer.reads_document)):
        return False
    if old.method == "listTools":
        return newer.lists
    script, function = old.member.script, syntax.function_around(*old.member)
    if old.method == PROVIDE and not _provides_nothing(old):
        return newer.registers
    # It is a part of the old way to register, and not the only way to remove.
    beside = REGISTER if old.method == PROVIDE else PROVIDE
    is_a_part = old.method in (PROVIDE, "clearContext") and any(
        syntax.function_around(script, word) == function for word in script.words(beside, function)
    )
    return newer.passes_signal or (is_a_part and newer.registers)


def _provides_nothing(old: OldCall) -> bool:
    """As `provideContext({ tools: [] })`, which only clears."""
    given = [part for node in syntax.arguments(old.call) for part in syntax.descendants(node)]
    return all(n.type in ("object", "pair", "property_identifier", "array") for n in given)
