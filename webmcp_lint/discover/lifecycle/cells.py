"""The reactive values of Vue, Svelte and Angular: where they are read, and whether they change."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Place, Point, Prim, reactivity_of, terms
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

_DEEPEST = 2
_SETTERS = ("set", "update")


class Cell(NamedTuple):
    """One mention of a reactive value, and the call that makes it."""

    name: Point
    made: Place
    kind: str


def cells_in(code: Point) -> Iterator[Cell]:
    return filter(None, (_cell(code.frame.at(node)) for node in syntax.descendants(code.node)))


def changing_reads(value: Point) -> Iterator[Cell]:
    """Those whose content the expression takes now, and which get another content later."""
    pending = [value.node]
    while pending:
        node = pending.pop()
        if cell := _cell(value.frame.at(node)):
            yield from [cell] if _content(cell) and _is_changed(cell, _DEEPEST) else ()
        elif node.type in syntax.CALLS:
            # What a function is given may become a new reactive value.
            pending.append(syntax.callee(node))
        elif node.type not in syntax.FUNCTIONS:
            pending += node.named_children


def is_same(one: Cell, other: Cell) -> bool:
    is_other_prop = one.kind == "prop" and one.name.span.text != other.name.span.text
    return one.made == other.made and _keys(one) <= _keys(other) and not is_other_prop


def _cell(at: Point) -> Cell | None:
    """For a variable, or a field of `this`."""
    script, node = at.place
    holder = None
    if node.type in syntax.NAMES and (variable := lookup(script, node)):
        script, holder = variable.script, variable.holder if variable.kind == "variable" else None
    elif node.type == "member_expression" and syntax.member_object(node).type == "this":
        members = syntax.parts(syntax.enclosing(script, node, ("class_body",)))
        key = syntax.member_name(script, node)
        fields = (member for member in members if member.type in syntax.FIELDS)
        holder = next((f for f in fields if syntax.key_name(script, syntax.key_of(f)) == key), None)
    start = holder.child_by_field_name("value") if holder else None
    if holder is None or start is None or start.type != "call_expression":
        return None
    made = Place(script, start)
    kind = reactivity_of(at.machine.at(made))
    if syntax.key_of(holder).type == "object_pattern":
        # The compilers keep props live where they are taken apart.
        return Cell(at, made, "prop") if kind == "props" else None
    return Cell(at, made, kind) if kind in ("cell", "live", "keyed", "props") else None


def _content(cell: Cell) -> Node | None:
    """What takes the value out of the name: itself, a key or a pattern of it, or a call."""
    script, name = cell.name.place
    member, holder = syntax.member_on(script, name), syntax.in_context(script, name)[1]
    if cell.kind in ("live", "prop"):
        return name
    if cell.kind in ("keyed", "props"):
        pattern = syntax.field(holder, "name") if holder.type == "variable_declarator" else name
        return member or (pattern if pattern.type == "object_pattern" else None)
    is_boxed = member and syntax.member_name(script, member) == "value"
    return member if is_boxed else syntax.call_of(script, name)


def _is_changed(cell: Cell, depth: int) -> bool:
    """Its script, its markup or its parent sets it, or another that it is computed from."""
    at, script = cell.name, cell.made.script
    if cell.kind in ("prop", "props"):
        return _is_replaced_by_parent(cell)
    own = syntax.key_of(syntax.in_context(*cell.made)[1])
    name, frame = script.text(own), at.machine.frame(script)
    for node in (*script.words(name), *syntax.members_named(script, name)):
        use = _cell(frame.at(node)) if node != own else None
        if use and is_same(use, cell) and _is_set(use):
            return True
    # Markup that changes an object's insides leaves the object itself in place.
    is_plain = all(
        node.type not in ("object", "array") for node in syntax.arguments(cell.made.node)
    )
    if is_plain and any(map(terms.is_replaced, terms.options(at.frame.ask(at.node)))):
        return True
    sources = cells_in(frame.at(cell.made.node)) if depth else ()
    return any(_is_changed(source, depth - 1) for source in sources)


def _keys(cell: Cell) -> set[str | None]:
    content, script = _content(cell) if cell.kind in ("keyed", "props") else None, cell.name.script
    if content is None or content.type != "object_pattern":
        return {syntax.member_name(script, content)} if content else set()
    return {syntax.key_name(script, syntax.key_of(part)) for part in syntax.parts(content)}


def _is_set(use: Cell) -> bool:
    script, content = use.name.script, _content(use)
    member = syntax.member_on(script, use.name.node)
    if member and not content:
        return syntax.member_name(script, member) in _SETTERS
    is_target = content is not None and content.type != "object_pattern"
    return bool(content and is_target and syntax.assignment_to(script, content))


def _is_replaced_by_parent(cell: Cell) -> bool:
    """It starts as a known value, and is then given another."""
    at = cell.name
    with at.machine.searching_callers(True):
        whole = at.frame.attempt(at.node)
        keys = filter(None, _keys(cell))
        values = [whole] if cell.kind == "prop" else [at.member(whole, key) for key in keys]
    return any(
        isinstance(value, terms.Possible) and any(isinstance(o, Prim) for o in value.options)
        for value in values
    )
