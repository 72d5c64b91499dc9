"""The value of a variable that is assigned to, at one moment."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from tree_sitter import Node

from webmcp_lint.evaluate.changes import history
from webmcp_lint.evaluate.changes.history import Write
from webmcp_lint.evaluate.changes.order import Home, owner_of
from webmcp_lint.evaluate.core.frames import Place, Point
from webmcp_lint.evaluate.core.machine import Cell
from webmcp_lint.evaluate.core.terms import UNDEFINED, Prim, Term
from webmcp_lint.evaluate.language import operators
from webmcp_lint.evaluate.language.patterns import destructure
from webmcp_lint.evaluate.language.runs import runs
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.syntax import field


def assigned(read: Point, cell: Cell) -> Term:
    cycle: Term = Unknown("it is defined in terms of itself", read.span)
    key = "assigned", read.node.id, cell.targets[0].node.id
    return read.machine.once(read.frame.env.memo, key, lambda: _assigned(read, cell), cycle)


def _assigned(read: Point, cell: Cell) -> Term:
    home = Home.at(cell.home)
    writes: list[Write[Node]] = []
    for target in _in_reach(read, cell):
        place = Place(target.script, syntax.assignment_to(*target) or target.node)
        if not history.is_plainly_after(place, read, home):
            found = _writes(place, target.node, home)
            if found is None:
                return Unknown("it changes at run time", place.span.first_line())
            writes += found
    done = [each for each in history.done_before(read, writes, home) if not each.is_off]
    count = history.surviving(done, lambda version: version.needs)
    values = [cell.initial.get()] if count > len(done) else []
    values += [value_given(each.write.point, each.write.what) for each in done[-count:]]
    return history.latest(values, values[-1].span)


def _in_reach(read: Point, cell: Cell) -> Sequence[Place]:
    """Of a long row of `+=`, only the last before the read counts, and none that comes after it."""
    owner = owner_of(read.place)
    if len(cell.targets) < 3 or owner != owner_of(cell.home.place):
        return cell.targets
    own, others = _by_owner(cell, owner)

    def start_of(index: int) -> int:
        return cell.targets[index].node.start_byte

    loops = (above for above in read.script.ancestors(read.node) if above.type in syntax.LOOPS)
    end = bisect_left(own, max(node.end_byte for node in (read.node, *loops)), key=start_of)
    sure = (n for n in reversed(range(end)) if _is_on_the_way(cell.targets[own[n]], read.node))
    return [cell.targets[index] for index in sorted([*own[next(sure, 0) : end], *others])]


def _by_owner(cell: Cell, owner: Node) -> tuple[list[int], list[int]]:
    """The indexes of the targets in this function, in the order of the code, and of the others."""
    memo, targets = cell.home.frame.env.memo, cell.targets
    key = "targets by owner", owner.id, *targets
    if key not in memo:
        own = {index for index, target in enumerate(targets) if owner_of(target) == owner}
        others = [index for index in range(len(targets)) if index not in own]
        memo[key] = sorted(own, key=lambda index: targets[index].node.start_byte), others
    found: tuple[list[int], list[int]] = memo[key]
    return found


def _is_on_the_way(target: Place, read: Node) -> bool:
    """It starts a statement that has run whenever the read is reached."""
    script, name = target
    if read.start_byte < name.end_byte:
        return False
    write, statement, block, *_ = [*islice(script.ancestors(name), 3), name, name, name]
    return (
        (write.type == "assignment_expression" or syntax.operator(write) == "+=")
        and statement.type == "expression_statement"
        and block.type in ("statement_block", "program")
        and statement.end_byte <= read.start_byte < block.end_byte
    )


def _writes(place: Place, target: Node, home: Home) -> list[Write[Node]] | None:
    machine = home.point.machine

    def find() -> list[Write[Node]] | None:
        frames = runs(machine, place, [place.node], history.pinned_to(home))
        found = []
        for frame in frames:
            # A closure that another run has made writes to that run's variable.
            own = frame.around(home.point.node, home.point.script).env
            ours = home.point.frame.around(home.point.node).env
            if own is ours or own.may_be(ours):
                found += history.writes_at(frame.at(place.node), target, home, own is ours)
        return found

    key = "writes", home.point.node.id, target.id
    return machine.once(home.point.frame.env.memo, key, find, None)


def value_given(write: Point, target: Node) -> Term:
    """What an assignment of any kind leaves in one of its targets."""
    frame, node = write
    match node.type:
        case "assignment_expression" | "variable_declarator":
            names = ("left", "right") if node.type == "assignment_expression" else ("name", "value")
            left, right = (field(node, name) for name in names)
            value = frame.value(right)
            is_whole = syntax.unwrap(left) == target
            return value if is_whole else destructure(frame, syntax.unwrap(left), target, value)
        case "augmented_assignment_expression":
            return frame.value(node)
        case "update_expression":
            return operators.stepped(frame, node)
        case "unary_expression":
            return Prim(UNDEFINED, write.span)
    return Unknown("it changes as the loop runs", write.span.first_line())
