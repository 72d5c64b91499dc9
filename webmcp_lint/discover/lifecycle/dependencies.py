"""A React hook's list of dependencies: what makes it change."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.discover.lifecycle.captures import Source, source_key
from webmcp_lint.discover.lifecycle.origins import Origin, origins, renders
from webmcp_lint.evaluate import Outside, Point, as_schema, entered_by
from webmcp_lint.source import syntax

_DEEPEST = 8
_NEW_OBJECTS = {"object", "array", "new_expression", "regex", "jsx_element", *syntax.JSX_TAGS}
_COPIES = ("map", "filter", "flatMap", "flat", "toSorted", "toReversed", "split", "bind")
_MAKERS = ("Object.keys", "Object.values", "Object.entries", "Object.fromEntries", "Array.from")


class Dependencies(NamedTuple):
    # The list that holds the last of them, which is the caller's where a hook hands one on.
    at: Point
    items: list[Point]
    # It may have others.
    is_open: bool = False


def dependencies_of(hook: Point) -> Dependencies | None:
    """None if it is given no list."""
    given = syntax.arguments(hook.node)
    if any(node.type == "spread_element" for node in given):
        return Dependencies(hook, [], True)
    return _listed(hook.frame.at(given[1]), _DEEPEST) if len(given) > 1 else None


def _listed(at: Point, depth: int) -> Dependencies:
    found = origins(at)
    if len(found) != 1 or found[0].at.node.type != "array" or found[0].keys or not depth:
        return Dependencies(at, [], True)
    whole = Dependencies(found[0].at, [])
    for item in map(found[0].at.frame.at, syntax.parts(found[0].at.node)):
        if item.node.type == "spread_element" and (spread := syntax.parts(item.node)):
            inner = _listed(item.frame.at(spread[0]), depth - 1)
            whole = Dependencies(
                inner.at, whole.items + inner.items, whole.is_open or inner.is_open
            )
        else:
            whole.items.append(item)
    return whole


def triggers(listed: Dependencies | None, depth: int = _DEEPEST) -> set[Source] | None:
    """The sources whose change may change the list. None if any render may."""
    if listed is None or listed.is_open or not depth:
        return None
    found: set[Source] = set()
    for origin in (origin for item in listed.items for origin in origins(item)):
        more = _triggers_of(origin, depth - 1)
        if more is None:
            return None
        found |= more
    return found


def _triggers_of(origin: Origin, depth: int) -> set[Source] | None:
    if origin.memos:
        return triggers(dependencies_of(origin.memos[0]), depth)
    if origin.kind in ("state", "snapshot", "prop"):
        return {source_key(origin)}
    if origin.kind == "code" and _knows_no_state(origin.at):
        return set()
    nodes = [*syntax.descendants(origin.at.node)]
    makes = any(n.type in (*_NEW_OBJECTS, *syntax.FUNCTIONS, "call_expression") for n in nodes)
    if origin.kind == "unknown" or (makes and not _is_text(origin.at)):
        return None
    names = [origin.at.frame.at(node) for node in nodes if node.type in syntax.NAMES]
    wholes = [at.frame.at(syntax.member_chain(*at.place)) for at in names]
    return triggers(Dependencies(origin.at, wholes), depth)


def _knows_no_state(at: Point) -> bool:
    """A package's hook that is given nothing, such as a router's, does not follow ours."""
    if at.node.type != "call_expression" or syntax.arguments(at.node):
        return False
    called = at.frame.ask(syntax.callee(at.node))
    return isinstance(called, Outside) and bool(called.module)


def _is_text(at: Point) -> bool:
    is_call = at.node.type == "call_expression"
    called = syntax.callee_name(*at.place) if is_call else ""
    return at.node.type == "template_string" or called in ("stringify", "join", "String", "Boolean")


def made_each_render(listed: Dependencies, depth: int = _DEEPEST) -> Iterator[tuple[Point, Point]]:
    """Each dependency that is surely a new object in every render, and where that is made."""
    for item in listed.items if depth else ():
        for origin in origins(item):
            if made := _made_anew(origin, depth - 1):
                yield item, made
                break


def _made_anew(origin: Origin, depth: int) -> Point | None:
    if origin.kind != "code" or origin.keys or not is_new(origin.at):
        return None
    made: Point | None = origin.at
    for memo in origin.memos:
        listed = dependencies_of(memo)
        made = (
            memo
            if listed is None
            else next((at for _, at in made_each_render(listed, depth)), None)
        )
        if made is None:
            return None
    maker = origin.memos[0] if origin.memos else origin.at
    function = maker.frame.at(syntax.function_around(*maker.place))
    return made if renders(function, with_state=origin.is_handed_down) else None


def is_new(at: Point, depth: int = 2) -> bool:
    node = syntax.unwrap(at.node)
    if node.type != "call_expression":
        return node.type in _NEW_OBJECTS or node.type in syntax.FUNCTIONS
    at, callee = at.frame.at(node), syntax.callee(node)
    if function := entered_by(at) if depth else None:
        results = syntax.returned(*function.place)
        return bool(results) and all(is_new(function.frame.at(n), depth - 1) for n in results)
    called = at.frame.ask(callee)
    if isinstance(called, Outside) and not called.module:
        return called.name in _MAKERS
    key = syntax.member_name(at.script, callee)
    if key in ("sort", "reverse"):
        sorted_list = at.frame.at(syntax.member_object(callee))
        is_call = sorted_list.node.type == "call_expression"
        return is_new(sorted_list, 0) or (
            is_call and syntax.callee_name(*sorted_list.place) == "slice"
        )
    if isinstance(called, Outside):
        return as_schema(at, at.frame.ask(node)) is not None
    return key in _COPIES
