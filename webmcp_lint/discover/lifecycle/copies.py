"""Copies of state that do not follow it: of a reactive value, or in a ref that nothing updates."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.captures import captures, free_reads, name_read
from webmcp_lint.discover.lifecycle.latches import is_ref
from webmcp_lint.evaluate import Func, Place, Point, reactivity_of, terms
from webmcp_lint.model.lifecycle import StaleRead
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup, references

_DEEPEST = 2
_SETTERS = ("set", "update")


class _Cell(NamedTuple):
    """One mention of a reactive value, and the call that makes it."""

    name: Point
    made: Place


def stale_copies(execute: Point, tool: str | None) -> Iterator[StaleRead]:
    code = list(_with_helpers(execute, _DEEPEST))
    for read in (read for part in code for read in free_reads(part)):
        copy = _value_of(read)
        for cell in _cells_read(copy) if copy else ():
            # Beside the live value, a copy is there to compare with, or to go back to.
            is_live = any(other.made == cell.made for part in code for other in _cells_in(part))
            if copy and not is_live and _is_changed(cell, _DEEPEST):
                yield StaleRead("copied", copy.span, tool, read.span, name_read(read))


def stale_refs(execute: Point, tool: str | None) -> Iterator[StaleRead]:
    for read in (read for part in _with_helpers(execute, _DEEPEST) for read in free_reads(part)):
        ref = lookup(read.script, syntax.chain_start(read.node))
        if ref and ref.start and is_ref(read.frame, ref) and _is_only_read(ref):
            made = read.frame.around(ref.start).at(ref.start)
            is_state = any(any(captures(made.frame.at(n))) for n in syntax.arguments(made.node))
            if is_state and _is_the_answer(read):
                yield StaleRead("ref", made.span, tool, read.span, name_read(read))


def _is_only_read(ref: Variable) -> bool:
    script = ref.script
    wholes = (syntax.member_chain(script, use) for use in references(ref))
    return all(n.type in syntax.MEMBERS and not syntax.assignment_to(script, n) for n in wholes)


def _is_the_answer(read: Point) -> bool:
    """A first value that is compared with, or set again, is kept on purpose."""
    script, above = read.script, syntax.in_context(*read.place)[1]
    taken = syntax.call_taking(script, read.node)
    is_set = taken and terms.hosts(read.frame.ask(syntax.callee(taken[0])), "setter")
    return not is_set and above.type != "binary_expression"


def _with_helpers(function: Point, depth: int) -> Iterator[Point]:
    yield function
    for read in free_reads(function) if depth else ():
        found = read.frame.ask(read.node) if syntax.call_of(*read.place) else None
        if isinstance(found, Func) and found.frame.script is function.script:
            yield from _with_helpers(found.frame.at(found.node), depth - 1)


def _value_of(read: Point) -> Point | None:
    """The expression that gives a variable or a parameter its only value."""
    variable = lookup(read.script, syntax.chain_start(read.node))
    if variable is None or assignments(variable):
        return None
    frame = read.frame.around(variable.node, variable.script)
    if variable.kind == "variable":
        value = variable.holder.child_by_field_name("value")
        return frame.at(value) if value else None
    return _argument_for(frame.at(variable.node), variable)


def _argument_for(at: Point, variable: Variable) -> Point | None:
    run, parameters = at.frame.env.find(variable.scope), syntax.parameters(variable.scope)
    patterns = [syntax.pattern_of(parameter) for parameter in parameters]
    if not run or not run.caller or variable.node not in patterns:
        return None
    given = syntax.arguments(run.caller.node)[patterns.index(variable.node) :]
    return run.caller.frame.at(given[0]) if given else None


def _cells_in(code: Point) -> Iterator[_Cell]:
    return filter(None, (_cell(code.frame.at(node)) for node in syntax.descendants(code.node)))


def _cells_read(value: Point) -> Iterator[_Cell]:
    """Those whose content the expression takes now, unless it hands that to a function."""
    pending = [value.node]
    while pending:
        node = pending.pop()
        if cell := _cell(value.frame.at(node)):
            yield from [cell] if _content(cell) else ()
        elif node.type in syntax.CALLS:
            pending.append(syntax.callee(node))
        elif node.type not in syntax.FUNCTIONS:
            pending += node.named_children


def _cell(at: Point) -> _Cell | None:
    """For a variable, or a field of `this`."""
    script, node = at.place
    start = None
    if node.type in syntax.NAMES and (variable := lookup(script, node)):
        script, start = variable.script, variable.start
    elif node.type == "member_expression" and syntax.member_object(node).type == "this":
        body, key = (
            syntax.enclosing(script, node, ("class_body",)),
            syntax.member_name(script, node),
        )
        fields = (member for member in syntax.parts(body) if member.type in syntax.FIELDS)
        named = (f for f in fields if syntax.key_name(script, syntax.key_of(f)) == key)
        start = next((member.child_by_field_name("value") for member in named), None)
    if start is None or start.type != "call_expression":
        return None
    made = Place(script, start)
    return _Cell(at, made) if reactivity_of(at.machine.at(made)) in ("cell", "live") else None


def _content(cell: _Cell) -> Node | None:
    """The expression around the name that is the value: itself, its `value`, or a call of it."""
    script, name = cell.name.place
    if reactivity_of(cell.name.machine.at(cell.made)) == "live":
        return name
    member = syntax.member_on(script, name)
    is_boxed = member and syntax.member_name(script, member) == "value"
    return member if is_boxed else syntax.call_of(script, name)


def _is_changed(cell: _Cell, depth: int) -> bool:
    """Its script or its markup sets it, or another that it is computed from."""
    at, script = cell.name, cell.made.script
    if any(map(terms.is_replaced, terms.options(at.frame.ask(at.node)))):
        return True
    own = syntax.key_of(syntax.in_context(*cell.made)[1])
    name, frame = script.text(own), at.machine.frame(script)
    for node in (*script.words(name), *syntax.members_named(script, name)):
        use = _cell(frame.at(node)) if node != own else None
        if use and use.made == cell.made and _is_set(use):
            return True
    sources = _cells_in(frame.at(cell.made.node)) if depth else ()
    return any(_is_changed(source, depth - 1) for source in sources)


def _is_set(use: _Cell) -> bool:
    script, content = use.name.script, _content(use)
    member = syntax.member_on(script, use.name.node)
    is_called = member and not content and syntax.member_name(script, member) in _SETTERS
    return bool(is_called or (content and syntax.assignment_to(script, content)))
