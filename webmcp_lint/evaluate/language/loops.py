"""The rounds of a loop, or of a callback that is run for each item."""

import operator as comparing
from collections.abc import Callable, Iterator

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Certainty, Frame, Point
from webmcp_lint.evaluate.core.machine import LimitError
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Container,
    Each,
    Lazy,
    Obj,
    Prim,
    Several,
    Term,
    is_opaque,
    mapped,
    number_of,
    options,
    sometimes,
    unknown_from,
)
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup
from webmcp_lint.source.script import Script, once_per_script
from webmcp_lint.source.syntax import field, is_field, operator

_MAY_STOP = ("some", "every", "find", "findIndex")
_BOUNDS: dict[str, Callable[[float, float], bool]] = {
    "<": comparing.lt,
    "<=": comparing.le,
    ">": comparing.gt,
    ">=": comparing.ge,
}
_UNCOUNTED = Binding(position=0, ordered=False, certainty="conditional", timing="repeated")
# A loop's test and its update run between its rounds.
_BETWEEN_ROUNDS = _UNCOUNTED._replace(position=-1)


def rounds(items: Arr) -> Iterator[tuple[Term, Binding]]:
    """A round for each item. One that is several objects gets a round for each of them."""
    for position, item in enumerate(items.items):
        found = [item]
        sure: Certainty = "sure"
        is_split = isinstance(item, Several) and (
            not items.exact or any(isinstance(option, Container) for option in item.options)
        )
        if is_split:
            found, sure = options(item), "conditional" if isinstance(item, Each) else "possible"
        for option in found:
            is_many = not items.exact and is_opaque(option)
            binding = _UNCOUNTED if is_many else Binding(ordered=items.exact, certainty=sure)
            yield option, binding._replace(position=position)


def callback_rounds(at: Point, source: Term, method: str) -> list[Binding]:
    """What `forEach` and its kin pass for each item."""
    items, found = at.items(source), []
    for item, binding in rounds(items):
        index: Term = Prim(binding.position, item.span)
        if not items.exact:
            index = Unknown("it is a position in a list", item.span)
        values = [item, item if items.kind == "set" else index, source]
        if items.kind == "map":
            pair = item.items if isinstance(item, Arr) else [unknown_from(item)] * 2
            values[:2] = reversed(pair)
        if method in _MAY_STOP and len(items.items) > 1 and (binding.position or not items.exact):
            binding = binding._replace(certainty="possible")
        found.append(binding._replace(values=list(map(Lazy.of, values))))
    return found


def own_keys(at: Point, term: Term) -> Term:
    """`Object.keys`."""

    def keys(found: Term) -> Term:
        if not isinstance(found, Obj):
            return Arr([unknown_from(found)], at.span, False)
        result = Arr([], at.span, not found.rest)
        for key in found.keys():  # noqa: SIM118
            entry = found.entries[key]
            name = Prim(key, entry.key_span, entry.key_span)
            result.items.append(sometimes(name) if entry.optional else name)
            result.exact = result.exact and not entry.optional
        result.items += [found.rest] if found.rest else []
        return result

    return mapped(at.contents(term), keys)


def loops_around(script: Script, node: Node) -> list[tuple[Node, bool]]:
    """The loops of the node's own function, outermost first, and whether it is in their body."""
    key = "loops", node.id
    if key not in script.cache:
        found, below = [], node
        for above in script.ancestors(node):
            if above.type in syntax.OWNERS:
                break
            if above.type in syntax.LOOPS:
                runs_once = is_field(below, above, "right") or is_field(below, above, "initializer")
                is_round = is_field(below, above, "body") or above.type == "for_in_statement"
                found += [] if runs_once else [(above, is_round)]
            below = above
        script.cache[key] = found[::-1]
    loops: list[tuple[Node, bool]] = script.cache[key]
    return loops


def in_each_round(frame: Frame, node: Node, inside: Node | None = None) -> list[Frame]:
    """The node's frame for each round of the loops around it. `inside` passes over outer loops."""
    frames = [frame.around(node)]
    for loop, is_round in loops_around(frame.script, node):
        if frame.env.find(loop) or (inside and syntax.holds(loop, inside)):
            continue
        frames = [
            inner
            for outer in frames
            for inner in (
                iterations(outer, loop) if is_round else [outer.bind(loop, _BETWEEN_ROUNDS)]
            )
        ]
        if len(frames) > limits.TOOLS_PER_CALL:
            raise too_many_runs(frame.at(loop))
    return frames


def too_many_runs(at: Point) -> LimitError:
    reason = f"it runs for over {limits.TOOLS_PER_CALL:,} callers and items"
    return LimitError(reason, at.span.first_line())


def iterations(frame: Frame, loop: Node) -> list[Frame]:
    """Whether a round is cut off by an earlier one's `break` is left to `control`."""
    frame = frame.outside(loop)
    unknown = Unknown("it changes as the loop runs", frame.span(loop).first_line())
    uncounted = [frame.bind(loop, _UNCOUNTED._replace(rest=unknown))]

    def find() -> list[Frame]:
        items = _items(frame, loop)
        if items is None:
            return uncounted
        frame.machine.spend(len(items.items) // 4, items.span)
        return [
            frame.bind(loop, binding._replace(values=[Lazy.of(item)]))
            for item, binding in rounds(items)
        ]

    return frame.machine.once(frame.env.memo, ("rounds", loop.id), find, uncounted)


def _items(frame: Frame, loop: Node) -> Arr | None:
    at = frame.at(loop)
    if loop.type == "for_in_statement":
        source = frame.value(field(loop, "right"))
        return at.items(own_keys(at, source) if syntax.has_token(loop, "in") else source)
    counter = counter_of(frame.script, loop)
    if counter is None:
        return None
    test, update = syntax.unwrap(field(loop, "condition")), field(loop, "increment")
    first = next(
        d for d in syntax.parts(field(loop, "initializer")) if _declares(frame.script, d, counter)
    )
    start = number_of(frame.value(field(first, "value")))
    bound = number_of(frame.value(field(test, "right")))
    if start is None or bound is None:
        return None
    step = 1 if operator(update) == "++" else -1
    found = Arr([], at.span.first_line())
    while _BOUNDS[operator(test)](start, bound):
        if len(found.items) >= limits.TOOLS_PER_CALL:
            return None
        found.items.append(Prim(start, found.span))
        start += step
    return found


@once_per_script
def counter_of(script: Script, loop: Node) -> Variable | None:
    """The `i` of `for (let i = a; i < b; i++)`, if nothing else in the loop changes it."""
    return _counter(script, loop) if loop.type == "for_statement" else None


def _counter(script: Script, loop: Node) -> Variable | None:
    test, update = syntax.unwrap(field(loop, "condition")), field(loop, "increment")
    if update.type != "update_expression" or operator(test) not in _BOUNDS:
        return None
    name = field(update, "argument")
    counter = lookup(script, name) if name.type == "identifier" else None
    if counter is None or script.text(field(test, "left")) != counter.name:
        return None
    is_started = any(
        _declares(script, d, counter) for d in syntax.parts(field(loop, "initializer"))
    )
    is_changed = any(syntax.holds(field(loop, "body"), use) for use in assignments(counter))
    return counter if is_started and not is_changed else None


def _declares(script: Script, declarator: Node, variable: Variable) -> bool:
    is_set = declarator.type == "variable_declarator" and declarator.child_by_field_name("value")
    return bool(is_set) and script.text(field(declarator, "name")) == variable.name
