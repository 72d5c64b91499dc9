"""Where a script looks for the API, and whether it looks on `navigator` alone."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import contexts_in
from webmcp_lint.evaluate import Frame, Obj, Place, owner_of, terms
from webmcp_lint.model.standard import ENTRY_POINT, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, in_try, requirements
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script, once_per_script
from webmcp_lint.source.syntax import field, holds, is_field

_PROBES = ("Reflect.get", "Reflect.has", "Object.hasOwn")
_DEFINERS = ("Object.defineProperty", "Reflect.defineProperty", "Reflect.set")


class EntryPoint(NamedTuple):
    """One `x.modelContext`, `"modelContext" in x` or `{modelContext} = x`.

    `holder` is that `x`, and `owner` what it is: empty if it may be anything.
    """

    script: Script
    node: Node
    holder: Node
    owner: str
    assigns: bool = False

    @property
    def may_be_document(self) -> bool:
        return self.owner in ("document", "")


def entry_points(frame: Frame) -> list[EntryPoint]:
    script = frame.script
    found = []
    for node, holder, assigns in _mentions(script):
        owner = _owner(frame, syntax.unwrap(holder))
        if owner is None:
            continue
        if assigns and not owner:
            # A polyfill may install itself on both objects, through a loop or a function.
            owners = {owner_of(option) for option in terms.present(frame.attempt(holder))}
            owner = next((name for name in ("navigator", "document") if name in owners), "")
        found.append(EntryPoint(script, node, holder, owner, assigns))
    return sorted(found, key=lambda point: point.node.start_byte)


def _owner(frame: Frame, holder: Node) -> str | None:
    """None for an object of the project's own, which merely has a key of that name."""
    text, name = frame.text(holder), syntax.member_name(frame.script, holder)
    if text in ("Navigator.prototype", "Document.prototype"):
        return text.partition(".")[0].lower()
    if name in ("document", "navigator"):
        return name
    term = frame.attempt(holder) if holder.type != "this" else None
    if term is None or any(
        isinstance(option, Obj) and not option.rest for option in terms.present(term)
    ):
        return None
    return owner_of(term)


def _mentions(script: Script) -> Iterator[tuple[Node, Node, bool]]:
    for member in syntax.members_named(script, ENTRY_POINT):
        outer, above = syntax.in_context(script, member)
        is_target = above.type in syntax.ASSIGNMENTS and is_field(outer, above, "left")
        if syntax.operator(above) != "delete":
            yield member, field(member, "object"), is_target
    for token in script.words(ENTRY_POINT):
        above = script.parent(token) or token
        if above.type == "string":
            _, holder = syntax.in_context(script, above)
            taken = syntax.call_taking(script, above)
            if syntax.operator(holder) == "in":
                yield holder, field(holder, "right"), False
            elif taken and taken[1] == 1:
                name = script.text(syntax.callee(taken[0]))
                if name in (*_PROBES, *_DEFINERS):
                    yield taken[0], syntax.arguments(taken[0])[0], name in _DEFINERS
        elif syntax.is_pattern_key(script, token):
            pattern = syntax.enclosing(script, token, ("object_pattern",))
            declarator = pattern and script.parent(pattern)
            if declarator and declarator.type == "variable_declarator":
                if value := declarator.child_by_field_name("value"):
                    yield declarator, value, False


@once_per_script
def installs_context(script: Script) -> bool:
    return any(assigns for _, _, assigns in _mentions(script))


def polyfill_code(points: list[EntryPoint]) -> list[Place]:
    """The function, or else the top-level statement, around each assignment of the entry point."""
    found = []
    for point in points:
        if point.assigns and point.owner:
            region = syntax.enclosing(point.script, point.node, syntax.FUNCTIONS)
            top = syntax.top_statement(point.script, point.node)
            found.append(Place(point.script, region or top))
    return found


def navigator_only(frame_of: dict[Script, Frame], points: list[EntryPoint]) -> list[EntryPoint]:
    """The reads of one file that look on `navigator`, where nothing then tries `document`."""
    old = [
        point
        for point in points
        if point.owner == "navigator" and not _falls_back(frame_of[point.script], point.node)
    ]
    new = [point for point in points if point.may_be_document]
    if not old or not new:
        return old
    passed = {
        (later.script, guard)
        for later in new
        if later.owner == "document"
        for guard in guards(later.script, later.node, later.script.root)
    }
    blocking = {point for script, guard in passed for point in _needed(script, guard, points, 0)}
    return [point for point in old if point in blocking or _fails_outright(point, new)]


def navigator_first(points: list[EntryPoint]) -> list[EntryPoint]:
    """The reads of `navigator` that a `??` or `||` tries before one of `document`."""
    on_document = {point.node for point in points if point.owner == "document"}
    return [
        point
        for point in points
        if point.owner == "navigator" and point.node.type in syntax.MEMBERS
        for first, *later in [_alternatives(point.script, point.node)]
        if first == point.node and on_document.intersection(later)
    ]


def _alternatives(script: Script, node: Node) -> list[Node]:
    while syntax.operator(above := syntax.in_context(script, node)[1]) in ("??", "||"):
        node = above
    return syntax.chain(node, ("??", "||"))


def _falls_back(frame: Frame, node: Node) -> bool:
    """Whether another operand of the same `??` or `||` chain gives the current entry point."""
    others = [operand for operand in _alternatives(frame.script, node) if operand != node]
    return any(c.detail == "document" for operand in others for c in contexts_in(frame, operand))


def _needed(
    script: Script, guard: Guard, points: list[EntryPoint], depth: int
) -> Iterator[EntryPoint]:
    """The `navigator` reads that must succeed for the guard to let code through."""
    for leaf, wanted in requirements(script, guard):
        inside = [p for p in points if p.script is script and holds(leaf, p.node)]
        if inside and wanted and all(point.owner == "navigator" for point in inside):
            yield from inside
        name = syntax.callee(leaf) if leaf.type == "call_expression" else leaf
        while name.type in syntax.MEMBERS and wanted:
            name = syntax.member_object(name)
        variable = lookup(script, name) if name.type == "identifier" and depth < 3 else None
        if inside or variable is None or variable.script is not script:
            continue
        if variable.keyword == "let":
            continue
        value = syntax.unwrap(variable.holder.child_by_field_name("value") or variable.holder)
        values = syntax.returned(script, value) if value.type in syntax.FUNCTIONS else [value]
        if len(values) == 1 and variable.kind != "parameter":
            yield from _needed(script, Guard("test", values[0], wanted), points, depth + 1)


def _fails_outright(point: EntryPoint, new: list[EntryPoint]) -> bool:
    """A bare `navigator.modelContext.registerTool(...)` throws, whatever the file does besides."""
    script = point.script
    member = syntax.member_on(script, point.node)
    if (
        member is None
        or syntax.member_name(script, member) != REGISTER
        or syntax.is_in_optional_chain(member)
    ):
        return False
    function = syntax.function_around(script, member)
    beside = function.type == "program" or any(
        other.script is script and holds(function, other.node) for other in new
    )
    tests = [guard for guard in guards(script, member, script.root) if guard.kind != "loop"]
    return beside and not tests and not in_try(script, member)
