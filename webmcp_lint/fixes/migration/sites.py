"""The calls that a migration rewrites, and the names of the tools that each one is about."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.legacy.old_methods import OldCall
from webmcp_lint.evaluate import Arr, Frame, Machine, Obj, Place, Term, runs_of, terms
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup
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
    # The subject is an object with the list under `tools`.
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
        return next((member_named(self.script, node, "signal") for node in options), None)


def where(span: Span) -> str:
    return f"{span.file.path.rpartition('/')[2]}:{span.line}"


def member_named(script: Script, literal: Node, key: str) -> Node | None:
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


def registration_site(call: ApiCall) -> Site:
    script, node = call.place
    return Site("register", script, node, next(iter(syntax.arguments(node)), None))


def site_of(machine: Machine, old: OldCall) -> Site:
    script, member = old.member
    place = where(script.span(member).at_end())
    given = syntax.arguments(old.call)
    is_direct = syntax.call_of(script, member) == old.call and member.type == "member_expression"
    if not is_direct or any(node.type == "spread_element" for node in given):
        raise Withheld(f"`{old.method}` at {place} is not called directly.")
    if old.method == "unregisterTool" and given:
        return Site("remove", script, old.call, given[0])
    if old.method != PROVIDE or not given:
        return Site("clear", script, old.call)
    for options in map(syntax.unwrap, given[1:]):
        if syntax.parts(options) != [member_named(script, options, "signal")]:
            raise Withheld(f"`{PROVIDE}` at {place} is given more than `tools`.")
    context = syntax.unwrap(given[0])
    if context.type == "object":
        tools = member_named(script, context, "tools")
        if len(syntax.parts(context)) > bool(tools):
            raise Withheld(f"`{PROVIDE}` at {place} is given more than `tools`.")
        listed = tools and syntax.unwrap(value_of(tools))
        if not tools or (listed and listed.type == "array" and not syntax.parts(listed)):
            return Site("clear", script, old.call)
        return Site("provide", script, old.call, value_of(tools))
    frames = runs_of(machine, Place(script, old.call), [context])
    found = [term for frame in frames for term in terms.present(frame.attempt(context))]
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
    name = member_named(script, tool, "name")
    spreads = [part for part in syntax.parts(tool) if part.type == "spread_element"]
    if name and all(spread.end_byte <= name.start_byte for spread in spreads):
        return value_of(name), True
    return (
        name_node(script, syntax.parts(spreads[0])[0]) if len(spreads) == 1 and not name else None
    )


def names_of(machine: Machine, site: Site) -> set[Hashable] | None:
    """The names that it registers or removes: as text, or else as the way to them."""
    if site.subject is None or site.kind == "provide":
        return None
    frame = machine.frame(site.script)
    found = (
        name_node(site.script, site.subject) if site.kind == "register" else (site.subject, True)
    )
    return found and _keys(frame, found[0], () if found[1] else ("name",))


def _keys(frame: Frame, node: Node, path: tuple[str, ...]) -> set[Hashable] | None:
    script, node = frame.script, syntax.unwrap(node)
    while node.type == "member_expression":
        node, path = syntax.member_object(node), (syntax.last_name(script, node), *path)
    variable = lookup(script, node) if node.type in syntax.NAMES else None
    if variable and (listed := _iterated(variable)):
        items = frame.machine.attempt(lambda: frame.at(node).items(frame.value(listed)))
        texts = {_text(frame, node, item, path) for item in getattr(items, "items", ())}
        if texts and None not in texts:
            return {*texts}
        way = _keys(frame, listed, ())
        return way and {("each", *way, path)}
    if (text := _text(frame, node, frame.attempt(node), path)) is not None:
        return {text}
    if variable and variable.start and variable.keyword == "const" and variable.script is script:
        inner = name_node(script, variable.start) if path == ("name",) else None
        if inner and is_plain(inner[0]):
            return _keys(frame, inner[0], () if inner[1] else path)
    if node.type == "this":
        return {("this", path)}
    return {(variable.node.id, path)} if variable and not assignments(variable) else None


def _text(frame: Frame, node: Node, term: Term, path: tuple[str, ...]) -> str | None:
    def follow() -> Term:
        found = term
        for key in path:
            found = frame.at(node).member(found, key)
        return found

    return terms.string_of(frame.machine.attempt(follow))


def _iterated(variable: Variable) -> Node | None:
    """The list whose every item the variable takes."""
    script = variable.script
    if variable.kind == "loop":
        is_whole = syntax.field(variable.holder, "left") == variable.node
        is_of = syntax.has_token(variable.holder, "of")
        return syntax.field(variable.holder, "right") if is_whole and is_of else None
    taken = syntax.call_taking(script, variable.scope) if variable.kind == "parameter" else None
    if taken and syntax.member_name(script, syntax.callee(taken[0])) in ("forEach", "map"):
        if syntax.pattern_of(syntax.parameters(variable.scope)[0]) == variable.node:
            return syntax.member_object(syntax.callee(taken[0]))
    return None
