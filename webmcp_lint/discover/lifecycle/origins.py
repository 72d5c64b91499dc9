"""Where a value in a React render comes from, through variables, props, hooks and contexts.

The evaluator gives what a value is. This gives which render it belongs to.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import (
    Context,
    Func,
    Outside,
    Point,
    calls_from,
    entered_by,
    reactivity_of,
    terms,
    uses_of,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup, references
from webmcp_lint.source.script import Script

_MOST_HOPS = 24
_MOST_CALLERS = 8
_STATE_HOOKS = ("pair", "snapshot", "context")
_OTHER_HOOKS = ("listed", "memo", "callback", "ref")

Keys = tuple[str, ...]
Kind = Literal["state", "snapshot", "prop", "code", "unknown"]


class Origin(NamedTuple):
    """`keys` lead from what is made at the point to the value.

    state     a component's own, which a setter changes
    snapshot  what a store held during the render
    prop      a parameter of a component or a hook whose callers are not seen
    code      any other expression
    unknown   a variable that is assigned to, or one that cannot be followed
    """

    kind: Kind
    at: Point
    keys: Keys
    # The `useMemo` and `useCallback` calls that keep it from one render to the next.
    memos: tuple[Point, ...]
    # It was made by a component further up.
    is_handed_down: bool


class _Trace(NamedTuple):
    keys: Keys = ()
    memos: tuple[Point, ...] = ()
    is_handed_down: bool = False
    hops: int = 0

    def ends(self, kind: Kind, at: Point) -> Origin:
        return Origin(kind, at, self.keys, self.memos, self.is_handed_down)

    def under(self, *keys: str) -> "_Trace":
        return self._replace(keys=(*keys, *self.keys))


def origins(at: Point) -> list[Origin]:
    """None for a value that all renders share."""
    return list(_of(at, _Trace()))


def memos_around(at: Point, inside: Node | None = None) -> Iterator[Point]:
    """The `useMemo` and `useCallback` calls whose callback holds the point."""
    for above in (at.node, *at.script.ancestors(at.node)):
        if above == inside:
            return
        taken = syntax.call_taking(at.script, above) if above.type in syntax.FUNCTIONS else None
        call = taken and at.frame.around(taken[0]).at(taken[0])
        if call and reactivity_of(call) in ("memo", "callback"):
            yield call


def renders(function: Point, with_state: bool = False) -> bool:
    """It is surely a component or a hook. `with_state` asks for one that may render by itself."""
    wanted = _STATE_HOOKS if with_state else (*_STATE_HOOKS, *_OTHER_HOOKS)

    def find() -> bool:
        return any(
            (kind := reactivity_of(at)) in wanted and (kind != "pair" or _setters(at) is not None)
            for at, _ in calls_from(function, int(with_state), with_callbacks=False)
        )

    machine, key = function.machine, ("renders", function.place, function.frame.env, with_state)
    return function.node.type != "program" and machine.once(machine.root.memo, key, find, False)


def uses_hooks(function: Point) -> bool:
    """It may, as it calls one of React's or any function of a package."""

    def is_hook(call: Point) -> bool:
        found = terms.options(call.frame.ask(syntax.callee(call.node)))
        return bool(reactivity_of(call)) or any(isinstance(t, Outside) and t.module for t in found)

    return any(is_hook(reached.at) for reached in calls_from(function, 2, with_callbacks=False))


def _of(at: Point, trace: _Trace) -> Iterator[Origin]:
    at.machine.spend(1, at.span)
    node, trace = syntax.unwrap(at.node), trace._replace(hops=trace.hops + 1)
    if node.type == "jsx_expression" and syntax.parts(node):
        node = syntax.unwrap(syntax.parts(node)[0])
    at, key = at.frame.at(node), syntax.member_name(at.script, node)
    if trace.hops > _MOST_HOPS:
        yield trace.ends("unknown", at)
    elif node.type in syntax.NAMES:
        yield from _of_name(at, trace)
    elif key is not None:
        yield from _of(at.frame.at(syntax.member_object(node)), trace.under(key))
    elif node.type == "call_expression":
        yield from _of_call(at, trace)
    elif node.type in ("object", "array") and trace.keys:
        yield from _of_literal(at, trace)
    else:
        yield trace.ends("code", at)


def _of_name(at: Point, trace: _Trace) -> Iterator[Origin]:
    variable = lookup(at.script, at.node)
    if variable is None or variable.is_top_level:
        return
    home = at.frame.around(variable.node, variable.script)
    trace = trace._replace(memos=(*trace.memos, *memos_around(at, variable.scope)))
    keys, default = _way_into_pattern(variable)
    value = variable.holder.child_by_field_name("value")
    if variable.kind == "declaration":
        yield trace.ends("code", home.outside(variable.holder).at(variable.holder))
    elif assignments(variable) or keys is None:
        yield trace.ends("unknown", at)
    elif variable.kind == "variable" and value:
        yield from _of(home.at(value), trace.under(*keys))
    elif variable.kind == "parameter":
        yield from _of_parameter(home.at(variable.node), variable, trace, keys, default)
    else:
        yield trace.ends("unknown", at)


def _way_into_pattern(variable: Variable) -> tuple[Keys | None, Node | None]:
    """The keys that destructuring takes a variable from, and its default."""
    script, node = variable.script, variable.node
    keys: list[str | None] = []
    default = None
    for above in script.ancestors(node) if node != variable.holder else ():
        if node.type == "shorthand_property_identifier_pattern":
            keys.append(script.text(node))
        if above.type == "pair_pattern":
            keys.append(syntax.key_name(script, syntax.key_of(above)))
        elif above.type == "array_pattern":
            commas = (c.type == "," and c.start_byte < node.start_byte for c in above.children)
            keys.append(None if node.type == "rest_pattern" else str(sum(commas)))
        elif node == variable.node and above.type != "variable_declarator":
            default = above.child_by_field_name("right") or above.child_by_field_name("value")
        if above == variable.holder:
            break
        node = above
    known = tuple(key for key in reversed(keys) if key is not None)
    return known if len(known) == len(keys) else None, default


def _of_parameter(
    at: Point, variable: Variable, trace: _Trace, keys: Keys, default: Node | None
) -> Iterator[Origin]:
    function, script = variable.scope, variable.script
    parameters = syntax.parameters(function)
    callers = _callers(at.frame.at(function))
    inner = trace.under(*keys)
    if (
        variable.holder not in parameters
        or syntax.pattern_of(variable.holder).type == "rest_pattern"
    ):
        yield trace.ends("unknown", at)
        return
    if not callers:
        is_props = not trace.is_handed_down and _is_rendered_elsewhere(at.frame.at(function))
        yield (
            inner.ends("prop", at.frame.at(variable.holder))
            if is_props
            else trace.ends("unknown", at)
        )
    for caller in callers:
        if caller.node.type in syntax.JSX_TAGS:
            given = _attributes(*caller.place, inner.keys[0]) if inner.keys else None
            found = _of_tag(caller, given, inner)
        else:
            given = _argument(caller.node, parameters.index(variable.holder))
            found = (o for node in given or () for o in _of(caller.frame.at(node), inner))
        if given is None:
            yield trace.ends("unknown", at)
        elif not given and default:
            yield from _of(at.machine.frame(script).at(default), trace)
        else:
            yield from found


def _is_rendered_elsewhere(function: Point) -> bool:
    """It calls a hook, and is not run for each item of a list or as a callback."""
    uses = uses_of(function.machine, function.place)
    return all(use.kind in ("exported", "lost") for use in uses) and uses_hooks(function)


def _callers(function: Point) -> list[Point]:
    """The plain calls and the tags that run it."""
    binding = function.frame.env.find(function.node)
    places = [
        use.place
        for use in uses_of(function.machine, function.place)
        if use.kind == "call" and use.value == syntax.callee(use.place.node)
    ]
    if binding and binding.caller:
        return [binding.caller] if binding.caller.place in places else []
    frame = function.frame
    return [frame.around(node, script).at(node) for script, node in places[:_MOST_CALLERS]]


def _argument(call: Node, position: int) -> list[Node] | None:
    given = syntax.arguments(call)[: position + 1]
    return None if any(node.type == "spread_element" for node in given) else given[position:]


def _attributes(script: Script, tag: Node, name: str) -> list[Node] | None:
    """Those that may give the prop. None where a `key` may make the component anew with it."""
    found = []
    for attribute in tag.children_by_field_name("attribute"):
        key = script.text(syntax.parts(attribute)[0]) if attribute.type == "jsx_attribute" else ""
        if key == "key":
            return None
        found += [attribute] if key in (name, "") else []
    return found


def _of_tag(tag: Point, attributes: list[Node] | None, trace: _Trace) -> Iterator[Origin]:
    trace = trace._replace(is_handed_down=True)
    for attribute in attributes or ():
        if attribute.type == "jsx_attribute":
            nodes, keys = syntax.parts(attribute)[1:], trace.keys[1:]
        else:
            nodes, keys = [n for p in syntax.parts(attribute) for n in syntax.parts(p)], trace.keys
        for node in nodes:
            yield from _of(tag.frame.at(node), trace._replace(keys=keys))


def _of_literal(at: Point, trace: _Trace) -> Iterator[Origin]:
    key, inner = trace.keys[0], trace._replace(keys=trace.keys[1:])
    members = syntax.parts(at.node)
    if at.node.type == "array":
        given = _item(members, key)
        yield from _of(at.frame.at(given), inner) if given else [trace.ends("code", at)]
        return
    for member in reversed(members):
        if member.type == "spread_element":
            yield from (o for n in syntax.parts(member) for o in _of(at.frame.at(n), trace))
        elif syntax.key_name(at.script, syntax.key_of(member)) == key:
            yield from _of(at.frame.at(member.child_by_field_name("value") or member), inner)
            return


def _item(items: list[Node], key: str) -> Node | None:
    before = items[: int(key) + 1] if terms.is_index(key) and int(key) < len(items) else []
    return before[-1] if before and all(n.type != "spread_element" for n in before) else None


def _of_call(at: Point, trace: _Trace) -> Iterator[Origin]:
    kind, first = reactivity_of(at), syntax.arguments(at.node)[:1]
    if kind == "pair":
        yield from [trace.ends("state", at)] if trace.keys[:1] == ("0",) and _is_set(at) else ()
    elif kind == "snapshot":
        yield trace.ends("snapshot", at)
    elif kind == "context" and first:
        yield from _of_context(at.frame.at(first[0]), trace)
    elif kind == "callback" and first:
        yield from _of(at.frame.at(first[0]), trace._replace(memos=(*trace.memos, at)))
    elif kind == "memo" and first and isinstance(made := at.frame.ask(first[0]), Func):
        yield from _of_result(made.frame.at(made.node), trace._replace(memos=(*trace.memos, at)))
    elif not kind and (function := entered_by(at)) and uses_hooks(function):
        yield from _of_result(function, trace)
    elif kind not in ("steady", "ref"):
        yield trace.ends("code", at)


def _setters(pair: Point) -> list[Node] | None:
    """None if its result is not taken apart, as that of Nuxt's `useState` is not."""
    pattern = syntax.field(syntax.in_context(*pair.place)[1], "name")
    return syntax.parts(pattern)[1:] if pattern.type == "array_pattern" else None


def _is_set(pair: Point) -> bool:
    names = _setters(pair)
    setters = (lookup(pair.script, name) for name in names or ())
    return names is None or any(setter and references(setter) for setter in setters)


def _of_result(function: Point, trace: _Trace) -> Iterator[Origin]:
    for node in syntax.returned(*function.place):
        yield from _of(function.frame.at(node), trace)


def _of_context(at: Point, trace: _Trace) -> Iterator[Origin]:
    context = at.frame.ask(at.node)
    tags = context.providers(at.machine) if isinstance(context, Context) else []
    yield from () if tags else [trace.ends("unknown", at)]
    for tag in tags[:_MOST_CALLERS]:
        yield from _of_tag(tag, _attributes(*tag.place, "value"), trace.under("value"))
