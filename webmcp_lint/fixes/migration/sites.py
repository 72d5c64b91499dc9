"""The calls that a migration rewrites."""

import os
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Arr, Machine, Obj, Place, Term, runs_of, terms
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

# register  adds one tool          provide  replaces all tools
# remove    removes one by name    clear    removes all tools
Kind = Literal["register", "provide", "remove", "clear"]
_PLAIN = ("identifier", "shorthand_property_identifier", "this", "string", "number")


class Site(NamedTuple):
    kind: Kind
    script: Script
    call: Node
    # The tool, the list of tools, or the name.
    subject: Node | None = None
    # The subject is an object with the list under `tools`, or with the name under `name`.
    is_wrapped: bool = False

    @property
    def member(self) -> Node:
        return syntax.callee(self.call)

    @property
    def receiver(self) -> Node:
        return syntax.field(self.member, "object")

    @property
    def method(self) -> str:
        return syntax.callee_name(self.script, self.call)

    @property
    def where(self) -> str:
        return where(self.script.span(self.member).at_end())

    @property
    def own_signal(self) -> Node | None:
        """The member of its options that gives one."""
        options = [syntax.unwrap(node) for node in syntax.arguments(self.call)[1:]]
        return next((_member_named(self.script, node, "signal") for node in options), None)


def where(span: Span) -> str:
    return f"{os.path.basename(span.file.path)}:{span.line}"


def _member_named(script: Script, literal: Node, key: str) -> Node | None:
    members = syntax.parts(literal) if literal.type == "object" else []
    named = (m for m in reversed(members) if syntax.key_name(script, syntax.key_of(m)) == key)
    return next(named, None)


def value_of(member: Node) -> Node:
    return member.child_by_field_name("value") or member


def is_plain(node: Node) -> bool:
    """It can be written twice: working it out has no effect."""
    node = syntax.unwrap(node)
    if node.type == "member_expression":
        return is_plain(syntax.field(node, "object"))
    if node.type == "template_string":
        return all(is_plain(syntax.parts(part)[0]) for part in syntax.substitutions(node))
    is_simple = node.type == "subscript_expression" or syntax.operator(node) in ("+", "??", "||")
    return all(map(is_plain, syntax.parts(node))) if is_simple else node.type in _PLAIN


def is_optional_parameter(script: Script, node: Node) -> bool:
    variable = lookup(script, node) if node.type in syntax.NAMES else None
    return variable is not None and variable.holder.type == "optional_parameter"


def registration_site(call: ApiCall) -> Site:
    script, node = call.place
    return Site("register", script, node, next(iter(syntax.arguments(node)), None))


def values_of(machine: Machine, script: Script, node: Node) -> list[Term]:
    """What an expression is, for each of its callers and items."""
    frames = runs_of(machine, Place(script, node), [node])
    return [term for frame in frames for term in terms.options(frame.attempt(node))]


def site_of(machine: Machine, old: OldCall) -> Site:
    script, member = old.member
    place = where(script.span(member).at_end())
    given = syntax.arguments(old.call)
    is_direct = syntax.call_of(script, member) == old.call and member.type == "member_expression"
    if not is_direct or any(node.type == "spread_element" for node in given):
        raise Withheld(f"`{old.method}` at {place} is not called directly.")
    if old.method == "unregisterTool" and given:
        are_tools = {isinstance(term, Obj) for term in values_of(machine, script, given[0])}
        if len(are_tools) > 1:
            raise Withheld(f"`{old.method}` at {place} is given both tools and names.")
        return Site("remove", script, old.call, given[0], True in are_tools)
    if old.method != PROVIDE or not given:
        return Site("clear", script, old.call)
    for options in map(syntax.unwrap, given[1:]):
        if syntax.parts(options) != [_member_named(script, options, "signal")]:
            raise Withheld(f"`{PROVIDE}` at {place} is given more than `tools`.")
    context = syntax.unwrap(given[0])
    if context.type == "object":
        tools = _member_named(script, context, "tools")
        if len(syntax.parts(context)) > bool(tools):
            raise Withheld(f"`{PROVIDE}` at {place} is given more than `tools`.")
        listed = tools and syntax.unwrap(value_of(tools))
        if not tools or (listed and listed.type == "array" and not syntax.parts(listed)):
            return Site("clear", script, old.call)
        return Site("provide", script, old.call, value_of(tools))
    found = [term for term in values_of(machine, script, context) if not terms.is_nullish(term)]
    if found and all(isinstance(term, Arr) for term in found):
        return Site("provide", script, old.call, given[0])
    if found and all(
        isinstance(t, Obj) and [*t.entries] == ["tools"] and not t.rest for t in found
    ):
        return Site("provide", script, old.call, given[0], True)
    raise Withheld(f"What `{PROVIDE}` is given at {place} cannot be read.")


def name_node(script: Script, tool: Node) -> tuple[Node, bool] | None:
    """What gives a tool's name, and whether that is the name itself or a tool that has it."""
    tool = syntax.unwrap(tool)
    if tool.type != "object":
        return tool, False
    name = _member_named(script, tool, "name")
    spreads = [part for part in syntax.parts(tool) if part.type == "spread_element"]
    if name and all(spread.end_byte <= name.start_byte for spread in spreads):
        return value_of(name), True
    return (
        name_node(script, syntax.parts(spreads[0])[0]) if len(spreads) == 1 and not name else None
    )
