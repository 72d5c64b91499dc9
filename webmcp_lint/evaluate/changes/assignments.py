"""The value of a variable that is assigned to, at one moment."""

from tree_sitter import Node

from webmcp_lint.evaluate.changes import history
from webmcp_lint.evaluate.changes.history import Write
from webmcp_lint.evaluate.changes.order import Home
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
    for target in cell.targets:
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
