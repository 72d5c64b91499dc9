"""Where the methods of arrays, maps, sets and promises take what they hold or are given."""

from typing import NamedTuple

from webmcp_lint.evaluate.core.hooks import ANY_DEPTH, ANY_KEY, ITEM, RESULT, Path

_GIVE_ITSELF = ("sort", "reverse", "fill", "copyWithin", "set", "add")
_GIVE_THE_ITEMS = (
    *("filter", "slice", "splice", "concat", "toSorted", "toReversed", "toSpliced", "with"),
    *("values", "keys", "flat"),
)
_GIVE_AN_ITEM = ("find", "findLast", "at", "pop", "shift", "reduce", "reduceRight")
_CALL_BACK = ("forEach", "map", "flatMap", "filter", "some", "every", "find", "findLast")
_CALL_BACK_TOO = ("findIndex", "findLastIndex", "sort", "toSorted", "reduce", "reduceRight")
_OTHERS = (
    *("includes", "indexOf", "lastIndexOf", "has", "join", "toString", "entries", "get"),
    *("push", "unshift", "delete", "clear", "then", "catch", "finally"),
)
_NOT_FOLLOWED = (
    *("next", "toArray", "take", "drop", "getOrInsert", "getOrInsertComputed"),
    *("union", "intersection", "difference", "symmetricDifference"),
)
KNOWN = frozenset(
    (*_GIVE_ITSELF, *_GIVE_THE_ITEMS, *_GIVE_AN_ITEM, *_CALL_BACK, *_CALL_BACK_TOO, *_OTHERS)
)
CALLING = frozenset((*_CALL_BACK, *_CALL_BACK_TOO, "then"))
# On something that cannot be read too, these are taken for an array's or a promise's.
KEEP_NOTHING = frozenset((*_CALL_BACK, "reduce", "concat", "includes", "indexOf", "has", "then"))


class Way(NamedTuple):
    """To the object from the call's result, from a parameter of its callback, or from its base."""

    path: Path
    parameter: int | None = None
    is_stored: bool = False


def through_method(name: str, path: Path) -> list[Way] | None:
    """For a method that is called on what holds the object. None if it may do anything."""
    if name in ("then", "catch", "finally"):
        return [Way(path), *([Way(path, 0)] if name == "then" else [])]
    ways = [Way(path)] if name in _GIVE_ITSELF else []
    ways += [Way(path, 2)] if name in _CALL_BACK else []
    if path[:1] not in ((ITEM,), (ANY_KEY,), (ANY_DEPTH,)):
        return ways
    if name not in KNOWN:
        return None if path[0] == ITEM and (not name or name in _NOT_FOLLOWED) else ways
    item = path if path[0] == ANY_DEPTH else path[1:]
    # A map is a list of pairs, so its values are one step further in.
    values = [item[1:]] if item[:1] == (ITEM,) else [item] if item[:1] == (ANY_DEPTH,) else []
    if name in _GIVE_THE_ITEMS:
        ways.append(Way((ITEM, *item)))
    if name in ("values", "keys", "flat"):
        ways += [Way((ITEM, *value)) for value in values]
    if name in _GIVE_AN_ITEM:
        ways.append(Way(item))
    if name == "get":
        ways += map(Way, values)
    if name == "entries":
        ways += [Way((ITEM, *item)), Way((ITEM, ITEM, *item))]
    if name in (*_CALL_BACK, *_CALL_BACK_TOO):
        ways.append(Way(item, 0))
    if name in _CALL_BACK_TOO[2:]:
        ways.append(Way(item, 1))
    if name == "forEach":
        ways += [Way(value, 0) for value in values]
    return ways


def given_to_method(name: str, position: int | None, path: Path) -> list[Way]:
    """For an argument that holds the object, or a callback that returns it."""
    if name in ("push", "unshift", "add", "splice", "fill"):
        return [Way((ITEM, *path), is_stored=True)]
    if name == "set":
        return [Way((ITEM, ITEM, *path), is_stored=True)]
    if name in ("concat", "with", "toSpliced"):
        return [Way((ITEM, *path)), *([Way(path)] if path else [])]
    returned = path[1:] if path[:1] == (RESULT,) and not position else None
    if name in ("reduce", "reduceRight"):
        total = path if position else returned
        return [] if total is None else [Way(total), Way(total, 0)]
    if returned is None:
        return []
    if name in ("map", "flatMap"):
        return [
            Way((ITEM, *returned)),
            *([Way(returned)] if name == "flatMap" and returned else []),
        ]
    return [Way(returned)] if name in ("then", "catch") else []
