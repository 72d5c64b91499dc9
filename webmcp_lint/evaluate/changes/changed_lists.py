"""An array, a set or a map after the changes to it."""

from webmcp_lint.evaluate.builtins import arrays, collections
from webmcp_lint.evaluate.changes.assignments import value_given
from webmcp_lint.evaluate.changes.changed_objects import escape_reason
from webmcp_lint.evaluate.changes.history import Done
from webmcp_lint.evaluate.changes.positions import Touch
from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Container,
    Prim,
    Term,
    is_index,
    number_of,
    options,
    perhaps,
    sometimes,
    string_of,
)
from webmcp_lint.evaluate.language import control
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.evaluate.language.literals import extend, given_by
from webmcp_lint.evaluate.language.members import accessed_key
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax

_ADDERS = ("push", "unshift", "add", "set")
_REORDERS = ("sort", "reverse")
_REMOVERS = ("pop", "shift", "delete", "clear")


def changed_list(made: Arr, done: list[Done[Touch]]) -> Arr:
    # A change that may come at any time may have moved the items before any other change.
    is_moved = any(each.needs is None and not each.is_once and not each.is_off for each in done)
    result = Arr(list(made.items), made.span, made.exact and not is_moved, made.kind)
    for each in done:
        point, touch = each.write.point, each.write.what
        if touch.kind == "method":
            _call(result, each)
        elif each.is_off:
            continue
        elif touch.kind == "set":
            _set(result, each)
        else:
            _unsettle(result, [escape_reason(touch)._replace(kind="replaced")])
        point.machine.spend(1, result.span)
    return collections.without_repeats(result) if made.kind in ("set", "map") else result


def _unsettle(result: Arr, added: list[Term]) -> None:
    """Any item may be gone."""
    result.items = [*map(perhaps, result.items), *map(perhaps, added)]
    result.exact = False


def _call(result: Arr, done: Done[Touch]) -> None:
    point = done.write.point
    name = string_of(accessed_key(point.frame, syntax.callee(point.node)))
    call, is_sure = Call(point, given_by(point)), done.is_sure and done.is_once
    if name in _ADDERS:
        _add(result, name, done, is_sure)
    elif done.is_off:
        return
    elif name is None:
        _unsettle(result, [Unknown("it is changed at run time", point.span, "replaced")])
    elif not (is_sure and _exactly(result, name, call)):
        if name in _REORDERS:
            result.exact = False
        else:
            _unsettle(
                result, [] if name in _REMOVERS else call.arguments(2 if name == "splice" else 0)
            )


def _exactly(result: Arr, name: str, call: Call) -> bool:
    if name == "clear" or (result.kind != "array" and name == "delete"):
        return collections.remove(result, call if name == "delete" else None)
    return result.exact and not call.given.rest and arrays.change(result, name, call)


def _add(result: Arr, name: str, done: Done[Touch], is_sure: bool) -> None:
    point = done.write.point
    added = Arr([], point.span)
    for argument in syntax.arguments(point.node):
        inner = syntax.parts(argument)[:1] if argument.type == "spread_element" else []
        value = point.frame.value(inner[0] if inner else argument)
        extend(added, point.frame.at(argument).items(value) if inner else Arr([value], value.span))
    if done.is_off and not any(isinstance(o, Container) for i in added.items for o in options(i)):
        return
    if name == "set":
        added = Arr([collections.pair(point, added)], added.span)
    if not is_sure:
        is_doubtful = done.is_off or not done.write.is_aimed or _may_be_filtered(point)
        added = Arr(
            list(map(perhaps if is_doubtful else sometimes, added.items)), added.span, False
        )
    if name == "unshift":
        result.items, added.items = added.items, result.items
    extend(result, added)


def _may_be_filtered(point: Point) -> bool:
    key = "filtered", point.node.id
    return point.machine.once(point.frame.env.memo, key, lambda: _is_in_doubt(point), True)


def _is_in_doubt(point: Point) -> bool:
    for link in call_chain(point):
        loops = [env.binding for _, env in link.frame.env.links()]
        if any(b and b.certainty in ("possible", "guessed") for b in (*loops, activation(link))):
            return True
        found = control.conditions(link)
        if found and control.may_be_filtered(link, found, syntax.arguments(link.node)):
            return True
    return False


def _set(result: Arr, done: Done[Touch]) -> None:
    point, member = done.write.point, done.write.what.target
    key = accessed_key(point.frame, member)
    name = key.text if isinstance(key, Prim) else None
    if result.kind != "array" or (name is not None and name != "length" and not is_index(name)):
        return
    value, items = value_given(point, member), result.items
    is_exact = done.is_sure and (result.exact or number_of(value) == 0)
    if name == "length":
        length = number_of(value)
        if is_exact and isinstance(length, int) and 0 <= length <= len(items):
            result.items, result.exact = items[:length], True
        else:
            _unsettle(result, [])
    elif name and is_exact and result.exact and int(name) <= len(items):
        items[int(name) : int(name) + 1] = [value]
        result.exact = point.node.type != "unary_expression"
    else:
        _unsettle(result, [value])
