"""The methods of arrays, maps and sets, and the keys and values of an object."""

from webmcp_lint.evaluate.containers import argument, extend
from webmcp_lint.evaluate.machine import Binding, Machine
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Choice,
    Entry,
    Ext,
    Gap,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    is_nullish,
    is_opaque,
    items_of,
    number_of,
    options,
    present,
    string_of,
    truth,
)
from webmcp_lint.evaluate.text import concatenate
from webmcp_lint.model.spans import Span


def callback_binding(source: Term, item: Term, position: int, exact: bool) -> Binding:
    """What `forEach` and its kin pass for one item."""
    if isinstance(source, Arr) and source.kind == "map" and isinstance(item, Arr):
        return Binding([Lazy.of(part) for part in reversed(item.items)])
    index = Prim(position, item.span) if exact else Gap("it is a position in a list", item.span)
    return Binding([Lazy.of(item), Lazy.of(index), Lazy.of(source)])


def method(machine: Machine, base: Arr, name: str, given: Binding, span: Span) -> Term:
    def results() -> list[Term]:
        function = argument(given, 0, span)
        if isinstance(function, Ext) and function.name == "Boolean":
            return base.items
        return [
            machine.call(function, callback_binding(base, item, n, base.exact), span)
            for n, item in enumerate(base.items)
        ]

    match name:
        case "map":
            return Arr(results(), span, base.exact)
        case "flatMap":
            return _flattened(results(), base.exact, span)
        case "flat":
            return _flattened(base.items, base.exact, span)
        case "concat":
            return _flattened([base, *(lazy.get() for lazy in given.values)], True, span)
        case "filter" | "find":
            outcomes = list(map(truth, results()))
            kept = [
                item for item, keep in zip(base.items, outcomes, strict=True) if keep is not False
            ]
            exact = base.exact and None not in outcomes
            if name == "filter":
                return Arr(
                    [either(present(item) or [item], item.span) for item in kept], span, exact
                )
            return kept[0] if exact and kept else either([*kept, Prim(UNDEFINED, span)], span)
        case "reduce" if len(given.values) == 2:
            return _reduced(machine, base, given, span)
        case "join" if base.exact:
            separator = string_of(given.values[0].get()) if given.values else ","
            pieces = [Prim("", span) if is_nullish(item) else item for item in base.items]
            if separator is not None:
                return concatenate(pieces, span, separator)
        case "slice":
            numbers = [number_of(lazy.get()) for lazy in given.values[:2]]
            bounds = [int(n) for n in numbers if n is not None and float(n).is_integer()]
            if base.exact and not given.rest and len(bounds) == len(numbers):
                start, end = bounds + [0, len(base.items)][len(bounds) :]
                return Arr(base.items[start:end], span)
            return Arr(base.items, span, False)
        case "sort" | "toSorted" | "reverse" | "toReversed":
            return Arr(base.items, span, False)
        case "values" | "keys" | "entries":
            return _view(base, name, span)
        case "get" | "at" | "shift" | "pop":
            return _lookup(base, argument(given, 0, span), span)
        case "includes" | "has" if base.exact and base.items:
            wanted = argument(given, 0, span)
            if isinstance(wanted, Prim) and all(isinstance(item, Prim) for item in base.items):
                return Prim(any(string_of(item) == wanted.text for item in base.items), span)
    return Gap(f"`{name}` is worked out at run time", span)


def _flattened(items: list[Term], exact: bool, span: Span) -> Arr:
    result = Arr([], span, exact)
    for item in items:
        for option in options(item):
            inner = items_of(option) if isinstance(option, Arr) or is_opaque(option) else None
            extend(result, *(inner or ([option], True)))
        result.exact = result.exact and not isinstance(item, Choice)
    return result


def _reduced(machine: Machine, base: Arr, given: Binding, span: Span) -> Term:
    function, total = (lazy.get() for lazy in given.values)
    for item in base.items:
        total = machine.call(function, Binding([Lazy.of(total), Lazy.of(item)]), span)
    return total if base.exact or isinstance(total, Obj | Arr) else gap_for(base, span)


def _view(base: Arr, name: str, span: Span) -> Term:
    if base.kind == "map" and name != "entries":
        return Arr([_side(item, name == "values") for item in base.items], span, base.exact)
    if base.kind == "array" and name != "values":
        indexes = [
            callback_binding(base, item, n, base.exact).values[1].get()
            for n, item in enumerate(base.items)
        ]
        pairs: list[Term] = [
            Arr(list(pair), span) for pair in zip(indexes, base.items, strict=True)
        ]
        return Arr(indexes if name == "keys" else pairs, span, base.exact)
    return Arr(base.items, span, base.exact)


def _side(pair: Term, second: bool) -> Term:
    if isinstance(pair, Arr) and len(pair.items) == 2:
        return pair.items[second]
    return gap_for(pair)


def _lookup(base: Arr, key: Term, span: Span) -> Term:
    if base.kind != "map":
        return either([*base.items, Prim(UNDEFINED, span)], span)
    text = string_of(key)
    found = [
        _side(pair, True)
        for pair in base.items
        if text is None or string_of(_side(pair, False)) in (text, None)
    ]
    return either(
        [*found, Gap("it is looked up at run time", span)]
        if not found
        else [*found, Prim(UNDEFINED, span)],
        span,
    )


def entries_of(term: Term, span: Span) -> Term:
    """`Object.entries`."""
    result = Arr([], span, not isinstance(term, Choice))
    for option in present(term):
        if not isinstance(option, Obj):
            extend(result, [gap_for(option)], False)
            continue
        for key, entry in option.entries.items():
            value = entry.lazy.get()
            if not entry.inherited and (present(value) or not isinstance(value, Prim)):
                name = Prim(key, entry.key_span, entry.key_span)
                found = either(present(value), value.span)
                extend(result, [Arr([name, found], entry.span)], not isinstance(value, Choice))
        if option.rest:
            loose = [Arr([option.rest, lazy.get()], lazy.span) for lazy in option.loose]
            extend(result, [*loose] or [option.rest], False)
    return result


def values_of(term: Term, span: Span) -> Term:
    items, exact = items_of(entries_of(term, span))
    return Arr([_side(item, True) for item in items], span, exact)


def keys_of(term: Term, span: Span) -> Term:
    if isinstance(term, Obj) and not term.rest:
        keys = [(key, entry.key_span) for key, entry in term.entries.items()]
        return Arr([Prim(key, at, at) for key, at in keys], span)
    items, exact = items_of(entries_of(term, span))
    return Arr([_side(item, False) for item in items], span, exact)


def from_entries(term: Term, span: Span) -> Term:
    items, exact = items_of(term)
    result = Obj({}, span, None if exact else gap_for(term, span))
    for item in items:
        key, value = _side(item, False), _side(item, True)
        if isinstance(key, Prim):
            result.entries[key.text] = Entry.of(value, key.span)
        else:
            result.rest = gap_for(key)
            result.loose += (Lazy.of(value),)
    return result
