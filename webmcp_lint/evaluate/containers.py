"""Object and array literals, spreads, enums, and the arguments and props of a call."""

from tree_sitter import Node

from webmcp_lint.evaluate.machine import Binding, Frame, LimitError, Place
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Entry,
    Func,
    Gap,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    gap_for,
    items_of,
    number_of,
    options,
    truth,
)
from webmcp_lint.evaluate.text import jsx_string
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source.syntax import JSX_TAGS, arguments, field, has_token, key_name, key_of, parts


def object_literal(frame: Frame, node: Node) -> Term:
    result = Obj({}, frame.span(node))
    members = parts(node)
    frame.machine.spend(len(members) // 4, result.span)
    for member in members:
        if member.type == "spread_element":
            for source in parts(member):
                spread(result, frame.value(source))
        elif member.type in ("pair", "method_definition", "shorthand_property_identifier"):
            if not has_token(member, "set"):
                _add_member(frame, result, member)
    if _is_damaged(node) or (frame.script.placeholders and _has_statement(frame, node)):
        frame.machine.visited.append(Place(frame.script, node))
        cause = Gap("its syntax cannot be read", result.span)
        return Obj(_intact(result, frame, members), result.span, cause)
    return result


def _is_damaged(node: Node) -> bool:
    """A syntax error inside a function leaves the object's own keys as they are."""
    return node.has_error and any(
        child.is_error or child.is_missing or (child.has_error and not _is_container(child))
        for child in node.children
    )


def _is_container(member: Node) -> bool:
    value = member.child_by_field_name("value") or member
    closed = value.text is not None and value.text.endswith((b"}", b"]"))
    return closed and not any(child.is_error or child.is_missing for child in member.children)


def _intact(result: Obj, frame: Frame, members: list[Node]) -> dict[str, Entry]:
    broken = {frame.span(member) for member in members if member.has_error}
    return {key: entry for key, entry in result.entries.items() if entry.span not in broken}


def _has_statement(frame: Frame, node: Node) -> bool:
    """A template's statement between the keys may add or drop any of them."""
    found = [p for p in frame.script.placeholders if p.is_blank and not p.is_comment]
    return any(
        node.descendant_for_byte_range(p.start, p.end) == node
        for p in found
        if node.start_byte < p.start < node.end_byte
    )


def _add_member(frame: Frame, result: Obj, member: Node) -> None:
    key = key_of(member)
    source = field(member, "value") if member.type == "pair" else member
    lazy = (
        member_value(frame, member, result)
        if member.type == "method_definition"
        else frame.lazy(source)
    )
    name = key_name(frame.script, key)
    computed: Term | None = None
    if name is None and parts(key):
        computed = frame.value(parts(key)[0])
        name = computed.text if isinstance(computed, Prim) else None
    if name is None or (frame.script.placeholders and frame.script.is_templated(key)):
        result.rest = gap_for(computed or result, frame.span(key))
        result.loose += (lazy,)
    else:
        result.entries[name] = Entry(frame.span(key), lazy, frame.span(member))


def member_value(frame: Frame, method: Node, this: Term) -> Lazy:
    """A method, or what a getter gives."""
    function = Func(frame, method)
    if has_token(method, "get"):
        return Lazy(
            lambda: frame.machine.call(function, Binding(this=this), function.span), function.span
        )
    return Lazy.of(function)


def spread(result: Obj, source: Term) -> None:
    sources = options(source)
    objects = [option for option in sources if isinstance(option, Obj)]
    for option in sources:
        gap = option.rest if isinstance(option, Obj) else gap_for(option)
        if gap and not isinstance(option, Prim):
            _shadow(result, gap)
    for option in objects:
        result.loose += option.loose
    for key in dict.fromkeys(key for option in objects for key in option.entries):
        found = [
            o.entries[key] for o in objects if key in o.entries and not o.entries[key].inherited
        ]
        if len(found) == len(sources) == 1:
            result.entries[key] = found[0]
        elif found:
            keeps_old = len(found) < len(sources)
            result.entries[key] = merged(found, result.entries.get(key), keeps_old)


def merged(found: list[Entry], old: Entry | None, keeps_old: bool) -> Entry:
    """An entry that is any of `found` or, if `keeps_old`, what was there before."""
    span = found[0].lazy.span

    def compute() -> Term:
        before = [old.lazy.get() if old else Prim(UNDEFINED, span)] if keeps_old else []
        return either([*before, *(entry.lazy.get() for entry in found)], span)

    return found[0]._replace(lazy=Lazy(compute, span))


def _shadow(result: Obj, gap: Gap) -> None:
    """An unknown spread is taken to replace the blanks before it, and to leave the rest."""

    def unless_blank(lazy: Lazy) -> Term:
        term = lazy.get()
        is_empty = isinstance(term, Obj) and not term.entries
        return gap if is_empty or truth(term) is False else term

    result.rest = gap
    for key, entry in result.entries.items():
        lazy = Lazy(lambda old=entry.lazy: unless_blank(old), entry.lazy.span)  # type: ignore[misc]
        result.entries[key] = entry._replace(lazy=lazy)


def array_literal(frame: Frame, node: Node) -> Term:
    result = Arr([], frame.span(node))
    for element in parts(node):
        if element.type == "spread_element" and parts(element):
            items, exact = items_of(frame.value(parts(element)[0]))
            extend(result, items, exact)
        else:
            result.items.append(frame.value(element))
    if _is_damaged(node) or (frame.script.placeholders and _has_statement(frame, node)):
        frame.machine.visited.append(Place(frame.script, node))
        result.exact = False
    return result


def extend(result: Arr, items: list[Term], exact: bool) -> None:
    if len(result.items) + len(items) > limits.LIST_LENGTH:
        raise LimitError(f"it makes a list of over {limits.LIST_LENGTH:,} items", result.span)
    result.items += items
    result.exact = result.exact and exact


def enumeration(frame: Frame, node: Node) -> Term:
    entries = {}
    following: float | None = 0
    for member in parts(field(node, "body")):
        key, span = key_of(member), frame.span(member)
        term: Term = Gap("it is computed at run time", span)
        if given := member.child_by_field_name("value"):
            term = frame.value(given)
        elif following is not None:
            term = Prim(following, span)
        following = None if (number := number_of(term)) is None else number + 1
        entries[key_name(frame.script, key) or ""] = Entry.of(term, frame.span(key))
    return Obj(entries, frame.span(node))


def props(frame: Frame, tag: Node) -> Obj:
    result = Obj({}, frame.span(tag))
    for attribute in tag.children_by_field_name("attribute"):
        inner = parts(attribute)
        if attribute.type != "jsx_attribute":
            for source in (source for element in inner for source in parts(element)):
                spread(result, frame.value(source))
            continue
        span = frame.span(attribute)
        if len(inner) < 2:
            lazy = Lazy.of(Prim(True, span))
        elif inner[1].type == "string":
            lazy = Lazy.of(jsx_string(frame, inner[1]))
        else:
            lazy = frame.lazy(inner[1])
        result.entries[frame.text(inner[0])] = Entry(frame.span(inner[0]), lazy, span)
    if tag.type == "jsx_opening_element":
        result.entries["children"] = Entry.of(Gap("it is rendered at run time", result.span))
    return result


def binding_for(frame: Frame, call: Node) -> Binding:
    """The arguments of a call, or the props of a JSX tag."""
    if call.type in JSX_TAGS:
        return Binding([Lazy(lambda: props(frame, call), frame.span(call))])
    values: list[Lazy] = []
    for argument in arguments(call):
        if argument.type != "spread_element" or not parts(argument):
            values.append(frame.lazy(argument))
            continue
        source = frame.value(parts(argument)[0])
        items, exact = items_of(source)
        if not exact:
            return Binding(values, rest=gap_for(source))
        values += map(Lazy.of, items)
    return Binding(values, source=call)


def argument(binding: Binding, position: int, span: Span) -> Term:
    if position < len(binding.values):
        return binding.values[position].get()
    return binding.rest or Prim(UNDEFINED, span)
