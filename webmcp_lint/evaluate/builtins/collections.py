"""Sets and maps. A map is kept as its list of pairs."""

from collections.abc import Hashable

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import ITEM, Call, Function, Path
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Container,
    Func,
    Origin,
    Prim,
    Several,
    Term,
    identity,
    made_at,
    one_of,
    options,
    perhaps,
    unknown_from,
)
from webmcp_lint.model.values import Unknown


def pair(at: Point, parts: Arr) -> Term:
    nothing = Prim(UNDEFINED, parts.span)
    given: list[Term] = parts.items if parts.exact else [unknown_from(parts)] * 2
    items = [*given, nothing, nothing][:2]
    return made_at(Arr(items, parts.span), Origin(at, ("pair",), tuple(map(identity, items))))


def side(item: Term, which: int) -> Term:
    def of(found: Term) -> Term:
        return found.items[which] if isinstance(found, Arr) else unknown_from(found)

    if isinstance(item, Several):
        return type(item)([o for found in item.options for o in options(of(found))], item.span)
    return of(item)


def _key(holder: Arr, item: Term) -> Hashable:
    """None if the key may be any."""
    found = options(side(item, 0) if holder.kind == "map" else item)
    is_known = len(found) == 1 and isinstance(found[0], Prim | Container | Func)
    return identity(found[0]) if is_known else None


def without_repeats(holder: Arr) -> Arr:
    """A repeated key keeps its first place, and takes its last value."""
    kept: dict[Hashable, Term] = {}
    exact, has_unknown_key = holder.exact, False
    for position, item in enumerate(holder.items):
        key = _key(holder, item)
        if key is None:
            exact = exact and len(holder.items) == 1
            has_unknown_key = True
            kept["unknown", position] = item
        elif key not in kept or not isinstance(item, Several):
            kept[key] = item
        elif holder.kind == "map":
            kept[key] = one_of([kept[key], item], item.span)
    items = list(kept.values())
    if has_unknown_key and holder.kind == "map" and not exact:
        # A later pair under an unknown key may replace any before it.
        last = max(n for n, item in enumerate(items) if _key(holder, item) is None)
        items[:last] = map(perhaps, items[:last])
    return Arr(items, holder.span, exact, holder.kind)


def remove(holder: Arr, call: Call | None) -> bool:
    """`delete`, or without a call `clear`. False if its outcome is not known."""
    if call is None:
        holder.items, holder.exact = [], True
        return True
    wanted = _key(Arr([], call.span), call.first)
    keys = [_key(holder, item) for item in holder.items]
    if wanted is None or None in keys:
        return False
    holder.items = [item for item, key in zip(holder.items, keys, strict=True) if key != wanted]
    return True


def _matches(call: Call, holder: Arr) -> tuple[list[Term], bool]:
    """The items that may have the key, and whether that is exactly those that do."""
    wanted = _key(Arr([], call.span), call.first)
    keys = [_key(holder, item) for item in holder.items]
    call.at.machine.spend(len(keys) // 8, call.span)
    pairs = zip(holder.items, keys, strict=True)
    found = [item for item, key in pairs if wanted is None or key in (None, wanted)]
    is_exact = wanted is not None and None not in keys
    return found, not found or (is_exact and not isinstance(found[0], Several))


def has(call: Call, holder: Arr) -> Term:
    found, is_exact = _matches(call, holder)
    return Prim(bool(found), call.span) if is_exact else unknown_from(call.first, call.span)


def get(call: Call, holder: Arr) -> Term:
    found, is_exact = _matches(call, holder)
    values = [side(item, 1) for item in found]
    return (
        values[0]
        if is_exact and values
        else one_of([*values, Prim(UNDEFINED, call.span)], call.span)
    )


def _new_set(call: Call) -> Term:
    found = call.at.items(call.first)
    return without_repeats(Arr(list(found.items), call.span, found.exact, "set"))


def _new_map(call: Call) -> Term:
    def as_pair(item: Term) -> Term:
        return item if isinstance(item, Unknown) else pair(call.at, call.at.items(item))

    found = call.at.items(call.first)
    pairs = [
        type(item)([as_pair(option) for option in item.options], item.span)
        if isinstance(item, Several)
        else as_pair(item)
        for item in found.items
    ]
    return without_repeats(Arr(pairs, call.span, found.exact, "map"))


def as_items(path: Path) -> list[Path]:
    """The result is a new collection of what the argument holds or returns."""
    return [(ITEM, *path[1:])] if path else []


FUNCTIONS = {
    **dict.fromkeys(("Set.new", "WeakSet.new"), Function(_new_set, as_items)),
    **dict.fromkeys(("Map.new", "WeakMap.new"), Function(_new_map, as_items)),
}
