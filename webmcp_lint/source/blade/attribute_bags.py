"""The methods of a component's `$attributes`, and of its slots."""

from webmcp_lint.model.spans import Span
from webmcp_lint.source.blade.printing import escaped, printed, trimmed
from webmcp_lint.source.blade.values import (
    Array,
    Bag,
    Item,
    NotKnownError,
    Opaque,
    Text,
    Value,
    are_equal,
    array,
    decided,
    is_set,
    kebab,
    string,
    truth,
)

# Their values are joined, and no tool depends on them.
_APPENDED = ("class", "style")


def bag_method(bag: Bag, name: str, given: list[Value], span: Span) -> Value:
    first, second = (*given, None, None)[:2]
    match name:
        case "merge":
            defaults = array(first).items if given else {}
            escapes = len(given) < 2 or decided(truth(second))
            items = {
                str(key): Item(at, escaped(value) if escapes else value)
                for key, (at, value) in defaults.items()
            }
            return merged(bag, items, span)
        case "class" | "style":
            return Bag(bag.items | {name: Item(span, _unknown_text(span))}, bag.rest)
        case "twmerge":
            return bag_method(bag, "class", given, span)
        case "only" | "onlyprops" | "except" | "exceptprops" if first is not None:
            names = prop_names(array(first)) if name.endswith("props") else _strings(first)
            keeps = name.startswith("only")
            return Bag({k: v for k, v in bag.items.items() if (k in names) == keeps}, bag.rest)
        case "wherestartswith" | "thatstartwith" | "wheredoesntstartwith":
            starts, keeps = tuple(filter(None, _strings(first))), "doesnt" not in name
            items = {k: v for k, v in bag.items.items() if k.startswith(starts) == keeps}
            return Bag(items, bag.rest)
    if bag.rest:
        raise NotKnownError
    match name:
        case "get":
            item = bag.items.get(string(first))
            if item and second is None:
                return item.value
            return item.value if item and decided(is_set(item.value)) else second
        case "first":
            value = next((item.value for item in bag.items.values()), None)
            return value if first is None or decided(is_set(value)) else first
        case "has" | "hasany" | "missing":
            found = [key in bag.items for value in given for key in _strings(value)]
            return any(found) if name == "hasany" else all(found) == (name == "has")
        case "all" | "getattributes" | "toarray":
            return Array(dict([*bag.items.items()]))
        case "isempty" | "isnotempty":
            return slot_method(Text(tuple(printed(bag, span))), name)
    raise NotKnownError


def merged(bag: Bag, defaults: dict[str, Item], span: Span) -> Bag:
    if bag.rest:
        defaults = {key: Item(at, Opaque.at(span)) for key, (at, _) in defaults.items()}
    both = [name for name in _APPENDED if name in bag.items and name in defaults]
    appended = {name: Item(bag.items[name].key_span, _unknown_text(span)) for name in both}
    return Bag(defaults | bag.items | appended, bag.rest)


def slot_method(slot: Text, name: str) -> Value:
    if name == "tohtml":
        return Text(slot.pieces)
    if name not in ("isempty", "isnotempty", "hasactualcontent") or (
        name == "hasactualcontent" and b"<!--" in slot.certain
    ):
        raise NotKnownError
    content = Text(tuple(trimmed(list(slot.pieces))))
    if content.known is None and not content.certain.strip():
        raise NotKnownError
    return are_equal(content, Text(()), True) == (name == "isempty")


def prop_names(props: Array) -> set[str]:
    names = {k if isinstance(k, str) else string(item.value) for k, item in props.items.items()}
    return names | set(map(kebab, names))


def _unknown_text(span: Span) -> Text:
    return Text(tuple(printed(Opaque.at(span, "text"), span)))


def _strings(value: Value) -> set[str]:
    return set(map(string, value.values if isinstance(value, Array) else [value]))
