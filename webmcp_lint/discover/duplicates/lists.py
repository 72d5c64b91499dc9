"""How many times a list renders what is written for its items."""

from tree_sitter import Node

from webmcp_lint.discover.duplicates.ways import Doubt, Level, Spot, Way
from webmcp_lint.discover.lifecycle.conditions import behind
from webmcp_lint.evaluate import Arr, Binding, Frame, Obj, Point, Prim, Term, terms
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax


def in_list(
    way: Way, span: Span, frame: Frame | None, source: Point | None, bound: Binding | None = None
) -> tuple[list[Spot], Way]:
    """A spot for each of up to two items, and the way on. `bound` is the round that is meant."""
    rounds: list[int] = []
    is_sure = False
    if way.level <= Level.SHARED:
        if bound and bound.position is not None and bound.timing != "repeated":
            rounds, is_sure = [bound.position], bound.certainty == "sure"
        else:
            least, most = _length(source) if source and not bound else (0, 2)
            rounds, is_sure = list(range(most)), least == most > 0
    if not is_sure:
        may_be_one = bool(rounds and source and _picks_one(source))
        way = way.under([Doubt(span, level=Level.OWN if may_be_one else Level.SHARED)])
    spots = [way._replace(entry=number).spot("list", span, frame) for number in rounds]
    return spots, way._replace(entry=span)


def _length(source: Point) -> tuple[int, int]:
    """The least and the most items that it has, counted up to two."""

    def lists() -> Term:
        return terms.mapped(source.frame.value(source.node), source.contents)

    whole = source.machine.attempt(lists, limits.STEPS_PER_WALK)
    found = list(map(_bounds, terms.options(whole)))
    least = 0 if isinstance(whole, terms.Possible) else min(low for low, _ in found)
    return min(least, 2), min(max(high for _, high in found), 2)


def _bounds(term: Term) -> tuple[int, int]:
    if isinstance(term, Arr) and term.exact:
        return len(term.items), len(term.items)
    if isinstance(term, Arr) and not any(
        terms.is_opaque(o) for i in term.items for o in terms.options(i)
    ):
        return 0, len(term.items) if len(term.items) != 1 else 2
    # Vue counts up to a number, and goes through an object's keys.
    if isinstance(count := terms.number_of(term), int):
        return max(count, 0), max(count, 0)
    if isinstance(term, Obj) and not term.rest and "length" not in term.entries:
        return 0, len(term.keys())
    return (0, 0) if isinstance(term, Prim) and not term.value else (0, 2)


def _picks_one(source: Point) -> bool:
    """It is cut down to a length that may be one, or to the item that equals something."""
    for part in behind(source, 2):
        if part.node.type != "call_expression":
            continue
        name, given = syntax.callee_name(*part.place), syntax.arguments(part.node)
        if name == "filter" and any(map(_compares, given)):
            return True
        if name == "slice" and given and _may_take_one(part, given):
            return True
    return False


def _compares(callback: Node) -> bool:
    return any(syntax.operator(node) in ("===", "==") for node in syntax.descendants(callback))


def _may_take_one(call: Point, given: list[Node]) -> bool:
    start, end = (terms.number_of(call.frame.ask(node)) for node in (given[0], given[-1]))
    if len(given) == 1:
        return start == -1
    if start is not None and end is not None:
        return end - start == 1
    last = syntax.unwrap(given[-1])
    return syntax.operator(last) == "+" and call.script.text(syntax.field(last, "right")) == "1"
