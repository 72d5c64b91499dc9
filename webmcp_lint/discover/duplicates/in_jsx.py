"""Where an element goes from its tag: into other elements and lists, and out of its function."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.duplicates.doubts import doubts_between
from webmcp_lint.discover.duplicates.lists import in_list
from webmcp_lint.discover.duplicates.ways import Doubt, Level, Spot, Way
from webmcp_lint.discover.duplicates.wrappers import ROUTERS, outside_level
from webmcp_lint.evaluate import Context, Func, Outside, Point, Term
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field

_PASS_ON = ("jsx_expression", "spread_element", "return_statement")
_DEEPEST = 8


class Returned(NamedTuple):
    """The element is in what this function returns."""

    function: Point
    way: Way


def element_of(tag: Point) -> Point:
    is_opening = tag.node.type == "jsx_opening_element"
    return tag.frame.at((is_opening and tag.script.parent(tag.node)) or tag.node)


def flow(at: Point, way: Way, depth: int = 0) -> Iterator[Spot | Returned]:
    """It ends wherever code may take one element of several, as an index or a table does."""
    script, frame = at.script, at.frame
    node = start = at.node
    while depth < _DEEPEST:
        node, above = syntax.in_context(script, node)
        if above != node and _is_passed_on(node, above):
            node = above
            continue
        if above.type == "jsx_attribute":
            above = element_of(frame.at(script.parent(above) or above)).node
        elif above.type in syntax.JSX_TAGS:  # a spread of props, with the children among them
            above = element_of(frame.at(above)).node
        elif above.type == "pair":
            above = script.parent(above) or above
        elif node.type == "return_statement":
            above = syntax.function_around(script, node)
        here = frame.around(above).at(above)
        if above.type in syntax.FUNCTIONS:
            if left := leaving(frame.at(start), above, way):
                yield Returned(here, left._replace(entry="result"))
            return
        doubts = doubts_between(frame.at(start), above)
        if doubts is None:
            return
        way = way.under(doubts).within(here.span)
        if above.type in ("variable_declarator", "arguments"):
            yield from _kept(frame.at(node), way, depth)
            return
        if above.type not in ("jsx_element", "jsx_self_closing_element", "array", "object"):
            return
        if above.type == "array":
            way = way._replace(pending=(*way.pending, way.spot("element", here.span, here.frame)))
        elif above.type == "object" and not _is_route(here, node):
            return
        else:
            level = _level_in(here, node, depth)
            yield from way.shown(level)
            way = way.under([Doubt(frame.span(start), level=level)] if level else [])
            way = way._replace(pending=())
            yield way.spot("element", here.span, here.frame)
            if above.type == "object" or _is_route_tag(_component(here)):
                way = way.under([Doubt(here.span, level=Level.WRAPPED)])
        way, node, start = way._replace(entry=here.span), above, above


def _is_passed_on(node: Node, above: Node) -> bool:
    if above.type == "ternary_expression":
        return not is_field(node, above, "condition")
    sign = syntax.operator(above) if above.type == "binary_expression" else ""
    return (
        above.type in _PASS_ON
        or sign in ("||", "??")
        or (sign == "&&" and is_field(node, above, "right"))
    )


def leaving(at: Point, function: Node, way: Way) -> Way | None:
    """The way once it has left the function that it is in. None if the place is never reached."""
    doubts = doubts_between(at, function)
    if doubts is None:
        return None
    # A loop with a `return` in it renders one item, and one around a call runs it for each.
    loops = [
        n
        for n in at.script.ancestors(at.node)
        if n.type in syntax.LOOPS and syntax.holds(function, n)
    ]
    for loop in loops:
        bound = at.frame.env.find(loop)
        if not bound or bound.certainty != "sure":
            doubts.append(Doubt(at.frame.span(loop)))
    return way.under(doubts).within(at.frame.span(function))


def _kept(at: Point, way: Way, depth: int) -> Iterator[Spot | Returned]:
    """It is given to a variable, pushed onto one, or rendered through a portal."""
    script, frame = at.script, at.frame
    _, holder = syntax.in_context(*at.place)
    taken = syntax.call_taking(*at.place)
    name = field(holder, "name")
    if taken:
        call, callee = frame.at(taken[0]), syntax.callee(taken[0])
        if syntax.callee_name(*call.place) == "createPortal":
            yield from flow(call, way, depth + 1)
        if syntax.member_name(script, callee) not in ("push", "unshift"):
            return
        name = syntax.member_object(callee)
    variable = lookup(script, name) if name.type == "identifier" else None
    if variable is None or variable.kind != "variable" or assignments(variable):
        return
    onward = _pushed(frame.at(taken[0]), variable, way) if taken else way
    for use in references(variable) if onward else ():
        there = frame.around(use).at(use)
        yield from flow(there, (onward or way)._replace(entry=there.span), depth + 1)


def _pushed(call: Point, variable: Variable, way: Way) -> Way | None:
    """The way past the loops between a `push` and the declaration of its list."""
    script, frame, start = call.script, call.frame, call.node
    for above in script.ancestors(call.node):
        is_last = above == variable.scope
        if not (is_last or above.type in syntax.LOOPS or above.type in syntax.FUNCTIONS):
            continue
        doubts = doubts_between(frame.at(start), above)
        if doubts is None:
            return None
        way, start = way.under(doubts).within(frame.span(above)), above
        if is_last:
            return way
        outer, source = frame.outside(above), above.child_by_field_name("right")
        if above.type in syntax.FUNCTIONS:
            taken = syntax.call_taking(script, above)
            if not taken or syntax.callee_name(script, taken[0]) != "forEach":
                return None
            source = syntax.member_object(syntax.callee(taken[0]))
        elif any(
            syntax.holds(above, n) for word in ("break", "return") for n in script.words(word)
        ):
            return None
        span, bound = frame.span(above).first_line(), frame.env.find(above)
        spots, way = in_list(way, span, outer, source and outer.at(source), bound)
        way = way._replace(pending=(*way.pending, *spots))
    return None


def _is_route(table: Point, value: Node) -> bool:
    """One of React Router's routes, with the value as its element or its children."""
    script = table.script
    key = syntax.key_name(script, syntax.key_of(syntax.in_context(script, value)[1]))
    return key in ("element", "children") and any(
        syntax.imports_from_package(script, r) for r in ROUTERS
    )


def _level_in(element: Point, inner: Node, depth: int) -> Level:
    """What an element does with a child or a prop."""
    script = element.script
    holder = syntax.in_context(script, inner)[1]
    key = None
    if holder.type in ("pair", "jsx_attribute"):
        key = script.text(holder.named_children[0])
    if element.node.type == "object":
        return Level.NONE if key == "element" else Level.WRAPPED
    component = _component(element)
    if component is None:
        tag = element.node.child_by_field_name("open_tag") or element.node
        return Level.PICKS if key or script.text(syntax.callee(tag)) == "noscript" else Level.NONE
    if _is_route_tag(component) and key == "element":
        return Level.NONE
    return _level_of(element, component, key or "children", depth)


def _component(element: Point) -> Term | None:
    """None for an element of HTML, or a fragment."""
    tag = element.node.child_by_field_name("open_tag") or element.node
    name = tag.child_by_field_name("name")
    if name is None or (name.type == "identifier" and element.script.text(name)[:1].islower()):
        return None
    with element.machine.roughly():
        return element.frame.ask(name)


def _is_route_tag(component: Term | None) -> bool:
    return (
        isinstance(component, Outside)
        and component.name == "Route"
        and component.module.startswith(ROUTERS)
    )


def _level_of(tag: Point, component: Term, key: str, depth: int) -> Level:
    if isinstance(component, Context):
        return Level.NONE if key == "children" else Level.PICKS
    if isinstance(component, Outside) and key == "children":
        return outside_level(component)
    if not isinstance(component, Func) or component.node.type not in syntax.FUNCTIONS:
        return Level.WRAPPED

    def find() -> Level:
        levels = [
            found.way.level
            for use in _uses_of_prop(component.frame.script, component.node, key)
            for found in flow(component.frame.at(use), Way(()), depth + 2)
            if isinstance(found, Returned) and found.function.node == component.node
        ]
        return min(*levels, Level.WRAPPED) if levels else Level.PICKS

    machine = tag.machine
    return machine.once(machine.root.memo, ("shows", component.node.id, key), find, Level.WRAPPED)


def _uses_of_prop(script: Script, component: Node, key: str) -> Iterator[Node]:
    """The expressions that read it, and the elements that a spread hands the children to."""
    for parameter in syntax.parameters(component)[:1]:
        names = [
            n for n in syntax.descendants(syntax.pattern_of(parameter)) if "identifier" in n.type
        ]
        own = [name for name in names if script.text(name) == key]
        for name in own or names:
            variable = lookup(script, name)
            for use in references(variable) if variable and variable.node == name else ():
                member = syntax.member_on(script, use)
                if own:
                    yield use
                elif member and syntax.member_name(script, member) == key:
                    yield member
                elif (
                    key == "children" and syntax.in_context(script, use)[1].type == "spread_element"
                ):
                    yield use
