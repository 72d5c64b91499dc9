"""Which writes have happened, or may have, by the time that something is read."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cmp_to_key
from typing import Generic, NamedTuple, TypeVar

from tree_sitter import Node

from webmcp_lint.evaluate.changes.order import (
    Home,
    Moment,
    Order,
    compare,
    moments,
    owner_of,
    scopes_around,
)
from webmcp_lint.evaluate.core.frames import Env, Place, Point
from webmcp_lint.evaluate.core.terms import Term, each, is_nullish, one_of, options
from webmcp_lint.evaluate.language import control
from webmcp_lint.evaluate.language.calls import call_chain
from webmcp_lint.evaluate.language.loops import loops_around
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax

T = TypeVar("T")

# A condition of `control`, told apart by the calls that lead to it, and the outcome that it needs.
Requirement = tuple[Hashable, bool]


class Write(NamedTuple, Generic[T]):
    """One run of one place that changes something."""

    point: Point
    what: T
    moment: Moment
    # It is known to change this very object, and not perhaps another.
    is_aimed: bool = True


class Done(NamedTuple, Generic[T]):
    """A write that comes before a read, or may."""

    write: Write[T]
    # What must hold for it to have happened. None if even then it may not have.
    needs: frozenset[Requirement] | None
    # It happens at most once, and in this order.
    is_once: bool = True
    # Constants alone keep it from happening.
    is_off: bool = False

    @property
    def is_sure(self) -> bool:
        return self.needs is not None and not self.needs


def pinned_to(home: Home) -> dict[int, Env]:
    """The run of each scope that the home is in. A write inside one happens in that run."""
    pinned: dict[int, Env] = {}
    for point in call_chain(home.point):
        for scope in scopes_around(point.place):
            pinned.setdefault(scope.id, point.frame.around(scope).env)
        if point.script.is_instance and point.frame.env.find(root := point.script.root):
            pinned.setdefault(root.id, point.frame.around(root).env)
    return pinned


def writes_at(point: Point, what: T, home: Home, is_aimed: bool = True) -> list[Write[T]]:
    return [Write(point, what, moment, is_aimed) for moment in moments(point, home)]


def is_plainly_after(place: Place, read: Point, home: Home) -> bool:
    """Such a write needs no closer look, which would often lead back to the read."""
    if place.script is not read.script:
        return False
    if place.node != read.node and place.node.end_byte <= read.node.end_byte:
        return False
    owner = owner_of(place)
    if owner != owner_of(read.place) or owner != owner_of(home.point.place):
        return False
    return all(
        loop.id in home.scopes or not syntax.holds(loop, read.node)
        for loop, _ in loops_around(*place)
    )


def done_before(
    read: Point, writes: Sequence[Write[T]], home: Home, is_iterated: bool = False
) -> list[Done[T]]:
    """In the order in which they happen. Those that may happen at any time come last."""
    machine = read.machine
    machine.spend(len(writes) // 2, read.span)
    reads = moments(read, home)
    ordered: list[Done[T]] = []
    loose: list[Done[T]] = []
    for write in writes:
        orders = [compare(write.moment, moment, home) for moment in reads]
        if is_iterated and _happens_during(write.moment, read):
            orders = [(Order.UNKNOWN, 0)]
        outcomes = {
            _outcome(write, order, moment, depth, home)
            for (order, depth), moment in zip(orders, reads, strict=False)
        }
        if outcomes <= {Order.AFTER, None}:
            if None in outcomes and control.is_switched_off(write.point):
                loose.append(Done(write, None, False, is_off=True))
            continue
        needs = outcomes.pop()
        if outcomes or not isinstance(needs, frozenset):
            loose.append(Done(write, None, False))
        else:
            is_once = all(order is Order.BEFORE for order, _ in orders)
            ordered.append(Done(write, needs if write.is_aimed else None, is_once))
    return [*_in_order(ordered, home), *loose]


def _happens_during(moment: Moment, read: Point) -> bool:
    """It is in the body of the loop, or in the callback of the call, that reads."""
    if read.node.type in syntax.LOOPS:
        return any(
            s.point.script is read.script and _in_body(read.node, s.point.node) for s in moment
        )
    return any(step.point.node == read.node for step in moment[:-1])


def _in_body(loop: Node, node: Node) -> bool:
    return syntax.holds(syntax.field(loop, "body"), node)


def _outcome(
    write: Write[T], order: Order, read: Moment, depth: int, home: Home
) -> Order | frozenset[Requirement] | None:
    """What the write needs beyond what the read itself shows to hold. None if it cannot happen."""
    if order is Order.AFTER:
        return order
    if order is Order.UNKNOWN:
        # Ruling it out costs much, and a side question would seldom be decided by that.
        is_wanted = write.point.machine.is_thorough
        return None if is_wanted and control.conditions(write.point) is None else order
    needs = _requirements(write.moment, depth)
    if needs is None:
        return None
    if needs:
        known = _requirements(read[: depth + 1], depth) or frozenset()
        if any((what, not outcome) in known for what, outcome in needs):
            return None if order is Order.BEFORE else Order.UNKNOWN
        needs -= known
    for moment in moments(home.point, home)[:1] if needs else ():
        needs -= _requirements(moment, 0) or frozenset()
    return needs


def _requirements(moment: Moment, start: int) -> frozenset[Requirement] | None:
    found: set[Requirement] = set()
    way: tuple[Hashable, ...] = ()
    for depth, step in enumerate(moment):
        way = (*way, step.entered.position)
        if depth >= start:
            conditions = control.conditions(step.point)
            if conditions is None:
                return None
            found.update(((way, c.node.id, c.rounds), c.outcome) for c in conditions)
            if step.entered.certainty != "sure":
                found.add(((way, step.owner.id), True))
        way = (*way, step.point.node.id, *[run and run.position for run in step.rounds.values()])
    return frozenset(found)


def _in_order(done: list[Done[T]], home: Home) -> list[Done[T]]:
    def is_before(one: Done[T], other: Done[T]) -> bool:
        return compare(one.write.moment, other.write.moment, home)[0] in (Order.BEFORE, Order.AGAIN)

    def comparison(one: Done[T], other: Done[T]) -> int:
        return -1 if is_before(one, other) else 1

    done.sort(key=cmp_to_key(comparison))
    for position in range(1, len(done)):
        if not is_before(done[position - 1], done[position]):
            # Both have happened, but either may be the later.
            done[position] = done[position]._replace(needs=None, is_once=False)
    return done


def surviving(versions: Sequence[T], needs_of: Callable[[T], frozenset[Requirement] | None]) -> int:
    """How many of the last versions of a value may be its latest. One more if the first may too."""
    later: list[frozenset[Requirement]] = []
    for count, version in enumerate(reversed(versions), 1):
        needs = needs_of(version)
        later += [] if needs is None else [needs]
        if needs is not None and (not needs or (len(later) <= 16 and _covers(later))):
            return count
    return len(versions) + 1


def _covers(cases: list[frozenset[Requirement]]) -> bool:
    """Whether one of the cases holds however the conditions come out, as with `if` and `else`."""
    if not all(cases):
        return True
    every = {requirement for case in cases for requirement in case}
    what = next((what for what, outcome in every if (what, not outcome) in every), None)
    return what is not None and all(
        _covers([case - {(what, outcome)} for case in cases if (what, not outcome) not in case])
        for outcome in (True, False)
    )


def latest(values: Iterable[Term], span: Span) -> Term:
    """The one value beside null or undefined is exact: code that uses it has waited for it."""
    found = list(values)
    filled = [value for value in found if not all(map(is_nullish, options(value)))]
    return each(found, span) if len(filled) == 1 else one_of(found, span)
