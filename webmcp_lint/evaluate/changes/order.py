"""Which of two moments comes first.

A moment is a chain of calls that ends at a place. Two chains are walked together until they part,
and there the one that is earlier in the text, or in an earlier round, is the earlier.
"""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Place, Point, Timing
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.evaluate.language.loops import loops_around
from webmcp_lint.evaluate.modules.uses import Use, uses_of
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_MOST_MOMENTS = 12
_DEEPEST = 8
_TIMINGS: dict[str, Timing] = {"call": "now", "each": "repeated"}
_CALLS = frozenset(("call", "each", "then", "callback"))
_EVERY_ROUND = Binding(timing="repeated")
_ANY_TIME = Binding(certainty="conditional", timing="later")


class Order(Enum):
    BEFORE = "before"
    # Before, and perhaps in earlier rounds or calls too.
    AGAIN = "again"
    AFTER = "after"
    UNKNOWN = "unknown"


class Step(NamedTuple):
    """One place on the chain, and how the function around it came to run."""

    point: Point
    owner: Node
    entered: Binding
    # The loops around it in its function, outermost first, each with its round if that is known.
    rounds: dict[Node, Binding | None]
    # Where it stands in its function.
    offset: int
    # Only outside code calls its function, through a key that a model knows or that nothing reads.
    is_handler: bool = False


Moment: TypeAlias = tuple[Step, ...]


def _rounds(point: Point) -> dict[Node, Binding | None]:
    return {loop: point.frame.env.find(loop) for loop, _ in loops_around(*point.place)}


class Home(NamedTuple):
    """Where a variable or an object comes to be. Each run of `scopes` has one of its own."""

    point: Point
    scopes: frozenset[int]
    root: Node

    @staticmethod
    def at(point: Point) -> "Home":
        chain = list(call_chain(point))
        scopes = frozenset(scope.id for link in chain for scope in scopes_around(link.place))
        return Home(point, scopes, owner_of(chain[-1].place))


def scopes_around(place: Place) -> Iterator[Node]:
    """The loops and functions around a place, innermost first."""
    script, node = place
    while True:
        yield from (loop for loop, _ in reversed(loops_around(script, node)))
        owner = syntax.owner_around(script, node)
        if owner is None:
            return
        yield (node := owner)


def owner_of(place: Place) -> Node:
    return syntax.owner_around(*place) or place.script.root


def moments(point: Point, home: Home) -> list[Moment]:
    """One for each way in which the point's own file shows that it is reached."""
    found = _moments(point, point.node.end_byte, home, 0)
    if len(found) <= _MOST_MOMENTS:
        return found
    root = point.script.root
    start = Step(point.machine.at(Place(point.script, root)), root, Binding(), {}, 0)
    return [(start, found[0][-1]._replace(entered=_ANY_TIME))]


def _moments(point: Point, offset: int, home: Home, depth: int) -> list[Moment]:
    owner, binding, rounds = owner_of(point.place), activation(point), _rounds(point)
    if binding and binding.caller:
        step = Step(point, owner, binding, rounds, offset)
        outer = _moments(binding.caller, binding.caller.node.end_byte, home, depth)
        return [(*moment, step) for moment in outer]
    if owner == point.script.root or owner.id in home.scopes:
        return [(Step(point, owner, Binding(), rounds, offset),)]
    point.machine.spend(1, point.span)
    found: list[Moment] = []
    for start, at, entered, is_handler in _starts(point, owner, depth):
        step = Step(point, owner, entered, rounds, offset, is_handler)
        found += [(*moment, step) for moment in _moments(start, at, home, depth + 1)]
        if len(found) > _MOST_MOMENTS:
            break
    return found


def _starts(point: Point, function: Node, depth: int) -> Iterator[tuple[Point, int, Binding, bool]]:
    """Each place from which on the function may run, with its offset, and how it then runs."""
    frame, script = point.frame.outside(function), point.script
    defined = frame.at(function)
    is_function = function.type in syntax.FUNCTIONS
    uses: list[Use] = []
    if is_function and depth < _DEEPEST:
        uses = uses_of(point.machine, Place(script, function), in_own_file=True)
    inner = [use for use in uses if syntax.holds(function, use.place.node) and use.kind in _CALLS]
    outer = [use for use in uses if use not in inner]
    for use in (use for use in outer if use.kind in _CALLS):
        is_rendered = use.place.node.type in syntax.JSX_TAGS
        timing = "later" if inner or is_rendered else _TIMINGS.get(use.kind, "later")
        entered = Binding() if timing == "now" else _ANY_TIME._replace(timing=timing)
        start = frame.around(use.place.node, use.place.script).at(use.place.node)
        yield start, use.place.node.end_byte, entered, False
    kinds = {use.kind for use in outer}
    if kinds and kinds <= _CALLS:
        return
    is_keyed = classes.holder_of(script, _member(script, function)) is not None
    is_callback = syntax.function_name(script, function) in point.machine.models.callback_keys
    is_loose = depth >= _DEEPEST or kinds - {"exported", *_CALLS} or (is_keyed and not kinds)
    # What is only exported, or never used, cannot run before the code around it is done.
    offset = owner_of(defined.place).end_byte + 1
    if is_loose and not is_callback:
        offset = 0 if function.type == "function_declaration" else function.end_byte
    is_accessor = syntax.has_token(function, "get") or syntax.has_token(function, "set")
    yield defined, offset, _ANY_TIME, is_keyed and is_function and not is_accessor


def _member(script: Script, function: Node) -> Node:
    above = script.parent(function)
    return above if above and above.type in syntax.FIELDS else function


def compare(first: Moment, second: Moment, home: Home) -> tuple[Order, int]:
    """How `first` stands to `second`, and the step at which they part."""
    if first[0].owner != second[0].owner:
        return _across(first, second, home), 0
    again = False
    for depth, (one, other) in enumerate(zip(first, second, strict=False)):
        if one.owner != other.owner:
            return _in_one_call(one, other), depth
        rounds = [(one.owner, one.entered, other.entered)]
        for loop, ours in one.rounds.items():
            if loop in other.rounds:
                rounds.append((loop, ours or _EVERY_ROUND, other.rounds[loop] or _EVERY_ROUND))
        for scope, a, b in rounds:
            if a.position != b.position:
                if a.position is None or b.position is None or not a.ordered:
                    return Order.UNKNOWN, depth
                start = depth if scope == one.owner else depth + 1
                return _parted(a.position < b.position, first, second, start, again), depth
            again = again or (a.timing != "now" and scope.id not in home.scopes)
        if one.point.node != other.point.node or one.offset != other.offset:
            is_earlier = one.offset < other.offset or (
                one.offset == other.offset and syntax.holds(other.point.node, one.point.node)
            )
            return _parted(is_earlier, first, second, depth + 1, again), depth
    # One is the call in which the other happens, or they are one place.
    is_inside = len(first) < len(second)
    return (
        Order.UNKNOWN if again or (is_inside and _runs_later(second, len(first))) else Order.AFTER
    ), 0


def _parted(is_earlier: bool, first: Moment, second: Moment, start: int, again: bool) -> Order:
    if is_earlier:
        is_many = again or any(step.entered.timing == "repeated" for step in first[start:])
        return (
            Order.UNKNOWN if _runs_later(first, start) else Order.AGAIN if is_many else Order.BEFORE
        )
    return Order.UNKNOWN if again or _runs_later(second, start) else Order.AFTER


def _in_one_call(one: Step, other: Step) -> Order:
    """One `new` sets the fields before it runs the constructor."""
    is_own = one.point.script.parent(one.owner) == other.point.script.parent(other.owner)
    return Order.AFTER if is_own and other.owner.type in syntax.FIELDS else Order.UNKNOWN


def _runs_later(moment: Moment, start: int) -> bool:
    """Whether the code that starts the rest of the chain may go on before its end is reached."""
    return any(
        step.entered.timing == "later" or _pauses(step, moment[depth - 1] if depth else None)
        for depth, step in enumerate(moment[start:], start)
    )


def _pauses(step: Step, caller: Step | None) -> bool:
    script, owner, node = step.point.script, step.owner, step.point.node
    if syntax.has_token(owner, "*"):
        return True
    if not syntax.has_token(owner, "async"):
        return False
    waiting = caller and caller.point.script.parent(caller.point.node)
    if waiting and waiting.type == "await_expression" and step.entered.position is None:
        return False
    end = max([node.end_byte, *(loop.end_byte for loop in step.rounds)])
    return any(
        token.type == "await"
        and token.start_byte < end
        and syntax.function_around(script, token) == owner
        and not _is_around(script, token, node)
        for token in script.words("await", owner)
    )


def _is_around(script: Script, token: Node, node: Node) -> bool:
    """`await f()` waits only once `f` has been called, unless a loop comes back to it."""
    waiting = script.parent(token)
    is_around = waiting is not None and waiting != node and syntax.holds(waiting, node)
    return is_around and not loops_around(script, node)


def _across(first: Moment, second: Moment, home: Home) -> Order:
    """The chains start in different scripts, or in a function whose callers were left aside."""
    one, other = first[0], second[0]
    if other.owner.type in syntax.FIELDS:
        return Order.AFTER if one.owner.id in home.scopes else Order.UNKNOWN
    if _runs_later(first, 1):
        return Order.UNKNOWN
    if one.owner == home.root or (one.owner.id in home.scopes and home.root.type == "program"):
        return Order.BEFORE
    ours, theirs = one.point.script, other.point.script
    if one.owner.type != "program":
        return Order.UNKNOWN
    if ours.file is theirs.file:
        is_earlier = (ours.is_module, ours.extent.start) < (theirs.is_module, theirs.extent.start)
        return Order.BEFORE if is_earlier else Order.UNKNOWN
    is_imported = ours.file.path in one.point.machine.project.static_imports(theirs.file.path)
    return Order.BEFORE if is_imported else Order.UNKNOWN
