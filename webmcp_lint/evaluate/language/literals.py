"""Object and array literals, spreads, enums, and the arguments and props of a call."""

from itertools import pairwise

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Place, Point
from webmcp_lint.evaluate.core.machine import LimitError
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Arr,
    Entry,
    Func,
    Lazy,
    Obj,
    Origin,
    Prim,
    Several,
    Term,
    like,
    made_at,
    number_of,
    one_of,
    options,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.language import jsx
from webmcp_lint.evaluate.language.text import jsx_string
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.syntax import JSX_TAGS, arguments, field, has_token, key_name, key_of, parts


def object_literal(frame: Frame, node: Node) -> Term:
    result = Obj({}, frame.span(node))
    result.origin = Origin(frame.at(node))
    members = parts(node)
    frame.machine.spend(len(members) // 4, result.span)
    for member in members:
        if member.type == "spread_element":
            for source in parts(member):
                spread(frame.at(member), result, frame.value(source))
        elif member.type in ("pair", "method_definition", "shorthand_property_identifier"):
            _add_member(frame, result, member)
    if _is_damaged(node) or (frame.script.placeholders and _has_statement(frame, node)):
        frame.machine.damaged.append(Place(frame.script, node))
        broken = {frame.span(member) for member in members if member.has_error}
        result.entries = {k: e for k, e in result.entries.items() if e.span not in broken}
        result.rest = Unknown("its syntax cannot be read", result.span)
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


def _has_statement(frame: Frame, node: Node) -> bool:
    """A template's statement between the keys may add or drop any of them."""
    found = [p for p in frame.script.placeholders if p.is_blank and not p.is_comment]
    return any(
        node.descendant_for_byte_range(p.start, p.end) == node
        for p in found
        if node.start_byte < p.start < node.end_byte
    )


def key_term(frame: Frame, key: Node) -> Term:
    """The key of a pair, a method, a field or a pattern."""
    if frame.script.placeholders and frame.script.is_templated(key):
        return Unknown("the server fills it in from a template", frame.span(key), "fetched")
    name = key_name(frame.script, key)
    if name is None:
        return frame.value(next(iter(parts(key)), key))
    return Prim(name, frame.span(key))


def _add_member(frame: Frame, result: Obj, member: Node) -> None:
    key_node = key_of(member)
    key = key_term(frame, key_node)
    if member.type == "method_definition":
        entry = method_entry(frame, member, result.entries.get(getattr(key, "text", "")))
    else:
        lazy = frame.lazy(field(member, "value") if member.type == "pair" else member)
        entry = Entry(frame.span(key_node), lazy, frame.span(member))
    if not isinstance(key, Prim):
        may_replace(result, unknown_from(key, entry.key_span))
        result.loose += (entry.lazy,)
    elif key.value != "__proto__":
        result.entries[key.text] = entry
    elif truth(entry.lazy.get()) is not False:
        result.rest = Unknown("it inherits keys", entry.span)


def method_entry(frame: Frame, method: Node, earlier: Entry | None) -> Entry:
    """A method, or a getter and its setter."""
    key_span, span = frame.span(key_of(method)), frame.span(method)
    if has_token(method, "set"):
        if earlier and earlier.accessor:
            return earlier
        return Entry(key_span, Lazy.of(Prim(UNDEFINED, span)), span, accessor=True)
    lazy = Lazy(lambda: Func(frame, method), span)
    return Entry(key_span, lazy, span, accessor=has_token(method, "get"))


def spread(at: Point, result: Obj, source: Term) -> None:
    sources = options(at.contents(source))
    objects = [option for option in sources if isinstance(option, Obj)]
    for option in sources:
        is_blank = truth(option) is False or (isinstance(option, Prim) and option.value is True)
        cause = option.rest if isinstance(option, Obj) else unknown_from(option)
        if cause and not is_blank:
            may_replace(result, cause)
    for option in objects:
        result.loose += option.loose
    for key in dict.fromkeys(key for option in objects for key in option.entries):
        found = [o.entries[key] for o in objects if key in o.entries and not o.entries[key].hidden]
        is_always = len(found) == len(sources) and not any(entry.optional for entry in found)
        if is_always and not isinstance(source, Several):
            result.entries[key] = found[0]
        elif found:
            result.entries[key] = _merged(source, found, result, key, is_always)


def _merged(source: Term, found: list[Entry], result: Obj, key: str, is_always: bool) -> Entry:
    """The entry is any of `found` or, unless it is always among them, what was there before."""
    span, old = found[0].lazy.span, result.entries.get(key)
    before = old.lazy if old else Lazy.of(result.rest or Prim(UNDEFINED, span))

    def compute() -> Term:
        values = [entry.lazy.get() for entry in found]
        return like(source, values, span) if is_always else one_of([before.get(), *values], span)

    is_optional = not is_always and (old is None or old.optional)
    return found[0]._replace(lazy=Lazy(compute, span), optional=is_optional)


def may_replace(result: Obj, cause: Unknown) -> None:
    """Keys that cannot be read may be any keys, those that the object has included."""
    result.rest, other = cause, cause._replace(kind="replaced")
    for key, entry in result.entries.items():
        result.entries[key] = entry._replace(lazy=_or_else(entry.lazy, other))


def _or_else(lazy: Lazy, other: Term) -> Lazy:
    return Lazy(lambda: one_of([term := lazy.get(), other], term.span), lazy.span)


def array_literal(frame: Frame, node: Node) -> Term:
    result = Arr([], frame.span(node))
    result.origin = Origin(frame.at(node))
    for element in parts(node):
        if element.type == "spread_element" and parts(element):
            extend(result, frame.at(element).items(frame.value(parts(element)[0])))
        else:
            result.items.append(frame.value(element))
    tokens = [child.type for child in node.children if child.type != "comment"]
    if any(pair in (("[", ","), (",", ",")) for pair in pairwise(tokens)):
        result.exact = False
    if _is_damaged(node) or (frame.script.placeholders and _has_statement(frame, node)):
        frame.machine.damaged.append(Place(frame.script, node))
        result.exact = False
    return result


def extend(result: Arr, more: Arr) -> None:
    if len(result.items) + len(more.items) > limits.LIST_LENGTH:
        raise LimitError(f"it makes a list of over {limits.LIST_LENGTH:,} items", result.span)
    result.items += more.items
    result.exact = result.exact and more.exact


def enumeration(frame: Frame, node: Node) -> Term:
    entries = {}
    following: float | None = 0
    for member in parts(field(node, "body")):
        key, span = key_of(member), frame.span(member)
        term: Term = Unknown("it is computed at run time", span)
        if given := member.child_by_field_name("value"):
            term = frame.value(given)
        elif following is not None:
            term = Prim(following, span)
        following = None if (number := number_of(term)) is None else number + 1
        name = key_name(frame.script, key) or ""
        entries[name] = Entry.of(term, frame.span(key))
        if isinstance(term, Prim) and number is not None:
            # TypeScript also maps each number back to its name.
            entries[term.text] = Entry.of(Prim(name, span), frame.span(key))
    return made_at(Obj(entries, frame.span(node)), Origin(frame.at(node)))


def props(frame: Frame, tag: Node) -> Obj:
    result = Obj({}, frame.span(tag))
    for attribute in tag.children_by_field_name("attribute"):
        inner = parts(attribute)
        if attribute.type != "jsx_attribute":
            for source in (source for element in inner for source in parts(element)):
                spread(frame.at(attribute), result, frame.value(source))
            continue
        span = frame.span(attribute)
        if len(inner) < 2:
            lazy = Lazy.of(Prim(True, span))
        elif inner[1].type == "string":
            lazy = Lazy.of(jsx_string(frame, inner[1]))
        else:
            lazy = jsx.prop_value(frame, inner[1])
        result.entries[frame.text(inner[0])] = Entry(frame.span(inner[0]), lazy, span)
    element = frame.script.parent(tag) if tag.type == "jsx_opening_element" else None
    # A tag that is never closed has an error for its parent.
    if element and not element.is_error and (children := jsx.children_of(frame, element)):
        result.entries["children"] = Entry(result.span, children, result.span)
    return result


def jsx_element(frame: Frame, node: Node) -> Term:
    frame, tag = frame.around(node), node.child_by_field_name("open_tag") or node
    given = Lazy(lambda: props(frame, tag), frame.span(tag), (tag.id, frame.env))
    return jsx.Jsx(frame.at(tag), jsx.component_of(frame, tag), given)


def given_by(at: Point) -> Binding:
    """The arguments of a call, or the props of a JSX tag."""
    frame, call = at
    if call.type in JSX_TAGS:
        lazy = Lazy(lambda: props(frame, call), at.span, (call.id, frame.env))
        return Binding([lazy], certainty="conditional", timing="later")
    values: list[Lazy] = []
    for argument in arguments(call):
        if argument.type != "spread_element" or not parts(argument):
            values.append(frame.lazy(argument))
            continue
        source = frame.value(parts(argument)[0])
        found = frame.at(argument).items(source)
        if not found.exact:
            return Binding(values, rest=unknown_from(source))
        values += map(Lazy.of, found.items)
    return Binding(values)
