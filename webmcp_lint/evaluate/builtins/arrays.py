"""The methods of arrays, and those that sets and maps share with them."""

from collections.abc import Callable
from functools import partial

from webmcp_lint.evaluate.builtins import collections
from webmcp_lint.evaluate.core.frames import Binding
from webmcp_lint.evaluate.core.hooks import ITEM, Call, Function
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Container,
    Func,
    Lazy,
    Obj,
    Possible,
    Prim,
    Several,
    Term,
    each,
    is_nullish,
    is_opaque,
    is_undefined,
    mapped,
    number_of,
    one_of,
    options,
    perhaps,
    sometimes,
    string_of,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.language.literals import extend
from webmcp_lint.evaluate.language.loops import callback_rounds
from webmcp_lint.evaluate.language.operators import equal
from webmcp_lint.evaluate.language.text import concatenate, is_one_unit_each
from webmcp_lint.model.values import Unknown

MUTATORS = frozenset(
    (
        *("push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"),
        *("add", "set", "delete", "clear"),
    )
)
Method = Callable[[Call, Arr], Term | None]


def method(call: Call, base: Arr, name: str) -> Term:
    if name in ("sort", "reverse", "fill", "set", "add"):
        return base
    modelled = _METHODS.get(name) if not call.given.rest or name == "concat" else None
    found = modelled(call, base) if modelled else None
    return found or Unknown(f"`{name}` is worked out at run time", call.span)


def _results(call: Call, base: Arr, name: str) -> list[tuple[Binding, Term]]:
    machine, this = call.at.machine, call.argument(1) if call.arity > 1 else None
    bindings = [b._replace(this=this) for b in callback_rounds(call.at, base, name)]
    if name == "filter":
        return [(b, machine.ask(partial(machine.call, call.at, call.first, b))) for b in bindings]
    return [(binding, machine.call(call.at, call.first, binding)) for binding in bindings]


def _as_sure_as(binding: Binding, term: Term) -> Term:
    if binding.certainty == "sure" or isinstance(term, Unknown):
        return term
    return sometimes(term) if binding.certainty == "conditional" else perhaps(term)


def _map(call: Call, base: Arr) -> Arr:
    by_position: dict[int | None, list[Term]] = {}
    for binding, result in _results(call, base, "map"):
        by_position.setdefault(binding.position, []).append(_as_sure_as(binding, result))
    items = [each(found, found[0].span) for found in by_position.values()]
    now = call.at.items(base)
    # One result stands for as many as there are unknown items.
    more = [item for item in now.items if not now.exact and is_opaque(item)]
    is_repeated = more and not any(map(is_opaque, items))
    return Arr(
        [*items, *map(unknown_from, more[:1])] if is_repeated else items, call.span, now.exact
    )


def _filter(call: Call, base: Arr) -> Term:
    result = Arr([], call.span, call.at.items(base).exact)
    for binding, outcome in _results(call, base, "filter"):
        item, is_kept = binding.argument(0, call.span), truth(outcome)
        result.exact = result.exact and is_kept is not None and binding.certainty == "sure"
        if is_kept is not False:
            result.items.append(_as_sure_as(binding, item) if is_kept else perhaps(item))
    return result


def _find(call: Call, base: Arr) -> Term:
    kept = _filter(call, base)
    assert isinstance(kept, Arr)
    nothing = Prim(UNDEFINED, call.span)
    if kept.exact:
        return next(iter(kept.items), nothing)
    return one_of([*kept.items, nothing], call.span)


def _outcomes(call: Call, base: Arr) -> list[bool | None] | None:
    found = _results(call, base, "filter")
    is_exact = call.at.items(base).exact and all(b.certainty == "sure" for b, _ in found)
    return [truth(result) for _, result in found] if is_exact else None


def _position(outcomes: list[bool | None] | None) -> int | None:
    """Of the first that is true, or -1."""
    for position, outcome in enumerate(outcomes or ()):
        if outcome is not False:
            return position if outcome else None
    return None if outcomes is None else -1


def _index(position: int | None, call: Call) -> Term | None:
    return None if position is None else Prim(position, call.span)


def _is_found(position: int | None, call: Call, wanted: bool = True) -> Term | None:
    return None if position is None else Prim((position >= 0) == wanted, call.span)


def _every(call: Call, base: Arr) -> Term | None:
    outcomes = _outcomes(call, base)
    failures = outcomes and [None if outcome is None else not outcome for outcome in outcomes]
    return _is_found(_position(failures), call, wanted=False)


def _index_of(call: Call, base: Arr) -> int | None:
    now, wanted = call.at.items(base), call.first
    if not now.exact or call.arity != 1 or (isinstance(wanted, Prim) and wanted.text == "NaN"):
        return None
    call.at.machine.spend(len(now.items) // 8, call.span)
    return _position([equal(item, wanted) for item in now.items])


def _flattened(call: Call, items: list[Term], exact: bool) -> Arr:
    result = Arr([], call.span, exact)
    for item in items:
        lists = [
            o for o in options(item) if is_opaque(o) or (isinstance(o, Arr) and o.kind == "array")
        ]
        if not lists:
            result.items.append(item)
            continue
        others = [option for option in options(item) if option not in lists]
        wrap = perhaps if isinstance(item, Possible) else sometimes
        found = call.at.items(
            type(item)(lists, item.span) if isinstance(item, Several) and others else item
        )
        extend(result, Arr([*found.items, *map(wrap, others)], item.span, found.exact))
    return result


def _flat(call: Call, base: Arr) -> Term | None:
    depth, found = number_of(call.first) if call.arity else 1, call.at.items(base)
    if depth is None:
        return None
    for _ in range(int(min(depth, 8))):
        found = _flattened(call, found.items, found.exact)
    return Arr(list(found.items), call.span, found.exact)


def _flat_map(call: Call, base: Arr) -> Term:
    found = _map(call, base)
    return _flattened(call, found.items, found.exact)


def _reduce(call: Call, base: Arr) -> Term | None:
    bindings, now = callback_rounds(call.at, base, "reduce"), call.at.items(base)
    is_exact = now.exact and len(bindings) == len(now.items)
    if call.arity < 2 and not (is_exact and bindings):
        return None
    total = call.argument(1) if call.arity > 1 else bindings.pop(0).argument(0, call.span)
    for binding in bindings:
        given = binding._replace(values=[Lazy.of(total), *(binding.values or ())])
        result = call.at.machine.call(call.at, call.first, given)
        total = result if binding.certainty == "sure" else one_of([total, result], call.span)
    is_whole = all(isinstance(option, Container) for option in options(total))
    if is_exact or _is_the_start(call, total):
        return total
    return (
        perhaps(total)
        if is_whole and not any(map(is_opaque, now.items))
        else unknown_from(base, call.span)
    )


def _is_the_start(call: Call, total: Term) -> bool:
    """The callback fills one object, so its writes say what is certain."""
    return isinstance(total, Container) and total is call.argument(1)


def _join(call: Call, base: Arr) -> Term | None:
    now = call.at.items(base)
    separator = "," if is_undefined(call.first) else string_of(call.first)
    if not now.exact or separator is None or now.kind != "array":
        return unknown_from(one_of([*now.items, base], call.span), call.span)
    pieces = [
        mapped(item, lambda o: Prim("", o.span) if is_nullish(o) else o) for item in now.items
    ]
    return concatenate(pieces, call.span, separator)


def whole_numbers(terms: list[Term]) -> list[int] | None:
    numbers = [number for number in map(number_of, terms) if number is not None]
    found = [int(number) for number in numbers if isinstance(number, int)]
    return found if len(found) == len(terms) else None


def _slice(call: Call, base: Arr) -> Term:
    now, bounds = call.at.items(base), whole_numbers(call.arguments()[:2])
    if bounds == [] or bounds == [0]:
        return Arr(list(now.items), call.span, now.exact)
    if now.exact and bounds:
        return Arr(now.items[bounds[0] : bounds[1] if bounds[1:] else None], call.span)
    return Arr(list(map(perhaps, now.items)), call.span, False)


def _at(call: Call, base: Arr, position: float | None) -> Term:
    now, nothing = call.at.items(base), Prim(UNDEFINED, call.span)
    if not now.exact or not isinstance(position, int):
        return one_of([*now.items, nothing], call.span)
    return now.items[position] if -len(now.items) <= position < len(now.items) else nothing


def _copy_with(name: str) -> Method:
    def copy(call: Call, base: Arr) -> Term:
        now = call.at.items(base)
        result = Arr(list(now.items), call.span, now.exact)
        result.exact = result.exact and change(result, name, call)
        return result

    return copy


def _spliced(call: Call, base: Arr) -> Term:
    now = call.at.items(base)
    bounds = _splice_bounds(call, len(now.items)) if now.exact else None
    items = now.items[slice(*bounds)] if bounds else list(map(perhaps, now.items))
    return Arr(items, call.span, bounds is not None)


def _splice_bounds(call: Call, length: int) -> tuple[int, int] | None:
    numbers = whole_numbers(call.arguments()[:2])
    if not numbers:
        return None
    start = slice(numbers[0], None).indices(length)[0]
    return start, start + max(numbers[1], 0) if numbers[1:] else length


def _view(name: str) -> Method:
    def view(call: Call, base: Arr) -> Term:
        now = call.at.items(base)
        items = list(now.items)
        if now.kind == "map" and name != "entries":
            items = [collections.side(item, int(name == "values")) for item in items]
        elif now.kind != "map" and (name == "entries" or (name == "keys" and now.kind != "set")):
            items = [
                _as_sure_as(b, Arr([b.argument(1, call.span), b.argument(0, call.span)], call.span))
                if name == "entries"
                else b.argument(1, call.span)
                for b in callback_rounds(call.at, base, name)
            ]
        return Arr(items, call.span, now.exact and len(items) == len(now.items), "iterator")

    return view


def change(items: Arr, name: str, call: Call) -> bool:
    """Apply a method to an exact array in place. False if its outcome is not known."""
    found = items.items
    match name:
        case "pop" | "shift":
            items.items = found[:-1] if name == "pop" else found[1:]
        case "reverse":
            found.reverse()
        case "fill" if call.arity == 1:
            items.items = [call.first] * len(found)
        case "splice" if bounds := _splice_bounds(call, len(found)):
            found[slice(*bounds)] = call.arguments(2)
        case "sort" if len(found) < 2:
            pass
        case "sort" if not call.arity and all(map(_sorts_as_text, found)):
            found.sort(key=lambda item: item.text if isinstance(item, Prim) else "")
        case _:
            return False
    return True


def _sorts_as_text(item: Term) -> bool:
    return isinstance(item, Prim) and not is_undefined(item) and is_one_unit_each(item.text)


_METHODS: dict[str, Method] = {
    "map": _map,
    "flatMap": _flat_map,
    "flat": _flat,
    "concat": lambda call, base: _flattened(call, [base, *call.arguments()], True),
    "filter": _filter,
    "find": _find,
    "findIndex": lambda call, base: _index(_position(_outcomes(call, base)), call),
    "some": lambda call, base: _is_found(_position(_outcomes(call, base)), call),
    "every": _every,
    "indexOf": lambda call, base: _index(_index_of(call, base), call),
    "includes": lambda call, base: _is_found(_index_of(call, base), call),
    "reduce": _reduce,
    "join": _join,
    "slice": _slice,
    "splice": _spliced,
    "at": lambda call, base: _at(call, base, number_of(call.first)),
    "pop": lambda call, base: _at(call, base, -1),
    "shift": lambda call, base: _at(call, base, 0),
    "toSorted": _copy_with("sort"),
    "toReversed": _copy_with("reverse"),
    "has": lambda call, base: collections.has(call, call.at.items(base)),
    "get": lambda call, base: collections.get(call, call.at.items(base)),
    **{name: _view(name) for name in ("values", "keys", "entries")},
}


def _from(call: Call) -> Term:
    if any(isinstance(option, Obj | Func) for option in options(call.first)):
        return Unknown("it is made from something like a list", call.span)
    found = call.at.items(call.first)
    copy = Arr(list(found.items), call.span, found.exact)
    mapper = Call(call.at, call.given._replace(values=(call.given.values or ())[1:2]))
    return _map(mapper, copy) if call.arity > 1 else copy


def _is_array(call: Call) -> Term:
    def decide(term: Term) -> Term:
        is_array = isinstance(term, Arr) and term.kind == "array"
        return unknown_from(term, call.span) if is_opaque(term) else Prim(is_array, call.span)

    return mapped(call.first, decide)


FUNCTIONS = {
    "Array.from": Function(_from, collections.as_items),
    "Array.of": Function(
        lambda call: Arr(call.arguments(), call.span, not call.given.rest), lambda p: [(ITEM, *p)]
    ),
    "Array.isArray": Function(_is_array),
}
