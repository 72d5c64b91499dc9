"""Copies of state that do not follow it: of a reactive value, or in a ref that nothing updates."""

from collections.abc import Iterator

from webmcp_lint.discover.lifecycle.captures import captures, free_reads, is_tended, name_read
from webmcp_lint.discover.lifecycle.cells import cells_in, changing_reads, is_same
from webmcp_lint.discover.lifecycle.latches import is_ref, ref_writes
from webmcp_lint.evaluate import Func, Point, terms
from webmcp_lint.model.lifecycle import StaleRead
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup

_DEEPEST = 2


def stale_copies(execute: Point, tool: str | None) -> Iterator[StaleRead]:
    code = list(_with_helpers(execute, _DEEPEST))
    for read in (read for part in code for read in free_reads(part)):
        copy = _value_of(read)
        for cell in changing_reads(copy) if copy else ():
            # Beside the live value, a copy is there to compare with, or to go back to.
            is_live = any(is_same(other, cell) for part in code for other in cells_in(part))
            if copy and not is_live:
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
    given = syntax.arguments(ref.start) if ref.start else []
    is_holder = any(syntax.unwrap(n).type in ("object", "array", "new_expression") for n in given)
    return not ref_writes(ref) and not (is_holder and is_tended(ref))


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
