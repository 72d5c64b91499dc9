"""What a value in a handler is made from, followed back through variables, text and calls."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.handlers.callees import own_function
from webmcp_lint.evaluate import Point, validated_under
from webmcp_lint.model import limits
from webmcp_lint.model.handlers import ANY_KEY
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

Path = tuple[str, ...]

# These give their object, or their first argument, with nothing escaped or left out.
_KEEPING_METHODS = frozenset(
    (
        *("trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "toString", "normalize"),
        *("join", "sort", "reverse"),
    )
)
_KEEPING_FUNCTIONS = frozenset(
    (
        *("String", "decodeURI", "decodeURIComponent", "structuredClone", "Promise.resolve"),
        *("JSON.stringify", "JSON.parse", "Object.entries", "Object.values", "Object.fromEntries"),
        "Array.from",
    )
)
_CUTTING_METHODS = frozenset(("slice", "substring", "substr", "filter"))
_GLOBAL_OBJECTS = ("window", "globalThis", "self")
_ADDING_METHODS = ("push", "unshift")


class Source(NamedTuple):
    """A place from which a value comes. The trail ends there."""

    at: Point
    # The keys that are read from it on the way.
    path: Path = ()
    # The pieces of text that come before it.
    before: tuple[Point, ...] = ()
    # Only a part of it may arrive.
    is_cut: bool = False
    # It is the argument that the agent gives.
    is_input: bool = False

    def moved(self, node: Node) -> "Source":
        return Source(Point(self.at.frame.around(node), node), *self[1:])

    def under(self, *keys: str) -> "Source":
        return Source(self.at, (*keys, *self.path), *self[2:])


class Flow:
    """`execute` is the function whose first argument is the agent's input."""

    def __init__(self, execute: Node | None = None) -> None:
        self._execute = execute

    def sources(self, value: Point, through_calls: bool = True) -> list[Source]:
        """A call that is not known to keep its argument as it is ends the trail, as escapes do."""
        found, pending = [], [Source(value)]
        machine, span = value.machine, value.span
        seen: set[tuple[Point, Path]] = set()
        while pending and len(seen) < limits.HANDLER_TRAIL:
            trail = pending.pop()
            trail = trail.moved(syntax.unwrap(trail.at.node))
            if (key := (trail.at, trail.path)) not in seen:
                seen.add(key)
                machine.spend(1, span)
                ends = trail.is_input or (trail.at.node.type in syntax.CALLS and not through_calls)
                earlier = None if ends else self._earlier(trail)
                found += [trail] if earlier is None else []
                pending += reversed(earlier or [])
        return found

    def inputs_in(self, value: Point) -> set[str]:
        """The keys of the input on which it depends in any way. `ANY_KEY` is for the whole."""
        keys, pending, seen = set(), [value], {value}
        while pending and len(seen) < limits.HANDLER_TRAIL:
            frame, code = pending.pop()
            names = (node for node in syntax.descendants(code) if node.type in syntax.NAMES)
            for name in names:
                for source in self.sources(frame.at(_read_through(frame.script, name))):
                    if source.is_input:
                        keys.add(source.path[0] if source.path else ANY_KEY)
                    elif source.at not in seen and source.at.node.type not in syntax.OWNERS:
                        seen.add(source.at)
                        pending.append(source.at)
        return keys

    def _earlier(self, trail: Source) -> list[Source] | None:
        """Where the value was one step earlier. None if that cannot be said."""
        script, node = trail.at.place
        kind, sign = node.type, syntax.operator(node)
        if kind in syntax.NAMES:
            variable = lookup(script, node)
            return self._variable(trail, variable) if variable else None
        if kind in syntax.MEMBERS:
            key = syntax.member_name(script, node) or ANY_KEY
            return [trail.under(key).moved(field(node, "object"))]
        if kind == "ternary_expression":
            return [trail.moved(field(node, side)) for side in ("consequence", "alternative")]
        if kind == "binary_expression" and sign in ("??", "||", "&&"):
            return [trail.moved(field(node, side)) for side in ("left", "right")[sign == "&&" :]]
        if kind == "template_string" or (kind == "binary_expression" and sign == "+"):
            return None if trail.path else _pieces(trail)
        if kind in ("object", "array"):
            return list(_members(trail))
        return _result(trail) if kind in syntax.CALLS else None

    def _variable(self, trail: Source, variable: Variable) -> list[Source] | None:
        script, holder = variable.script, variable.holder
        if script is not trail.at.script:
            return None
        if last := _last_assignment(trail.at.node, variable):
            return [trail.moved(field(last, "right"))]
        later = _later_values(trail, variable)
        keys = _keys_to(script, variable.node)
        if later is None:
            return None
        if variable.kind == "parameter":
            given = self._argument(trail.under(*keys), variable)
            return None if given is None else given + later
        if variable.kind == "loop" and syntax.has_token(holder, "of"):
            return [trail.under(ANY_KEY, *keys).moved(field(holder, "right")), *later]
        start = holder.child_by_field_name("value") if variable.kind == "variable" else None
        return [trail.under(*keys).moved(start), *later] if start else later or None

    def _argument(self, trail: Source, parameter: Variable, offset: int = 0) -> list[Source] | None:
        frame, function = trail.at.frame, parameter.scope
        declared = syntax.parameters(function)
        places = (n for n, node in enumerate(declared) if syntax.holds(node, parameter.node))
        position = next(places, len(declared)) + offset
        binding = frame.env.find(function)
        if binding and function == self._execute:
            is_input = position == len(binding.values or ())  # after those that `bind` gives
            return [trail.moved(parameter.node)._replace(is_input=True)] if is_input else None
        if binding is None or binding.caller is None:
            return _given_to_callback(trail, function) if position == 0 else None
        caller = binding.caller
        for index, given in enumerate(syntax.arguments(caller.node)[: position + 1]):
            if given.type == "spread_element":
                rest = lookup(caller.script, given.children[-1])
                if rest is None or rest.kind != "parameter":
                    return None
                return self._argument(trail._replace(at=caller), rest, position - index)
            # `bind` and `call` shift the arguments.
            lazies = (binding.values or ())[position:]
            if index == position and lazies and caller.frame.span(given).contains(lazies[0].span):
                return [trail._replace(at=caller.frame.at(given))]
        return None


def global_path(source: Source) -> Path:
    """The names that lead from `window` to it. Empty for all but the page's globals."""
    script, node = source.at.place
    if node.type != "identifier" or source.is_input or lookup(script, node):
        return ()
    name = script.text(node)
    return source.path if name in _GLOBAL_OBJECTS else (name, *source.path)


def global_name(at: Point) -> str:
    """Such as `location.href`, through any alias."""
    paths = map(global_path, Flow().sources(at, through_calls=False))
    return ".".join(next(filter(None, paths), ()))


def _read_through(script: Script, name: Node) -> Node:
    """The `a.b` of `a.b.trim()`."""
    whole = syntax.member_chain(script, name)
    return syntax.member_object(whole) if whole != name and syntax.call_of(script, whole) else whole


def _keys_to(script: Script, name: Node) -> Path:
    """The keys that a pattern reads on the way to one of its names."""
    keys = [script.text(name)] if name.type == "shorthand_property_identifier_pattern" else []
    for above in script.ancestors(name):
        if above.type == "pair_pattern":
            keys.append(syntax.key_name(script, syntax.key_of(above)) or ANY_KEY)
        elif above.type == "array_pattern":
            keys.append(ANY_KEY)
        elif not above.type.endswith("_pattern"):
            break
    return tuple(reversed(keys))


def _last_assignment(use: Node, variable: Variable) -> Node | None:
    """The `name = value` that is sure to be the last before the use, in the same function."""
    script = variable.script
    writes = (syntax.assignment_to(script, name) for name in assignments(variable))
    earlier = [write for write in writes if write and write.end_byte <= use.start_byte]
    if not earlier or earlier[-1].type != "assignment_expression":
        return None
    last = earlier[-1]
    statement = script.parent(last)
    if statement is None or statement.type != "expression_statement":
        return None
    block = script.parent(statement)
    if block is None or block.type != "statement_block" or not syntax.holds(block, use):
        return None
    is_near = syntax.function_around(script, last) == syntax.function_around(script, use)
    return last if is_near and field(last, "left").type == "identifier" else None


def _later_values(trail: Source, variable: Variable) -> list[Source] | None:
    """What is added to it after its start. None if it is replaced, perhaps by a safe value."""
    found: list[Source] = []
    is_empty = variable.kind == "variable" and not variable.holder.child_by_field_name("value")
    for use, key, write in _changes(variable):
        inside = trail._replace(path=trail.path[1:])
        if write.type not in syntax.ASSIGNMENTS:
            found += map(inside.moved, syntax.arguments(write))
        elif key is not None:
            if variable.kind == "parameter" and trail.path[:1] == (key,):
                return None
            found += [inside.moved(field(write, "right"))] if _selects(trail.path, key) else []
        elif syntax.operator(write) == "+=":
            added = trail.moved(field(write, "right"))
            found.append(added._replace(before=(*trail.before, trail.at)))
        elif is_empty and syntax.is_field(use, write, "left"):
            found.append(trail.moved(field(write, "right")))
        else:
            return None
    return found


def _changes(variable: Variable) -> list[tuple[Node, str | None, Node]]:
    """Each use that adds or assigns: the key that it goes through, and the call or assignment."""
    script, cached = variable.script, ("changes", variable.node.id)
    if cached not in script.cache:
        found = []
        for use in references(variable):
            member = syntax.member_on(script, use)
            key = (syntax.member_name(script, member) or ANY_KEY) if member else None
            call = syntax.call_of(script, member) if member and key in _ADDING_METHODS else None
            write = call or syntax.assignment_to(script, member or use)
            if write and (call or write.type in syntax.ASSIGNMENTS):
                found.append((use, key, write))
        script.cache[cached] = found
    changes: list[tuple[Node, str | None, Node]] = script.cache[cached]
    return changes


def _selects(path: Path, key: str) -> bool:
    return not path or path[0] in (key, ANY_KEY)


def _given_to_callback(trail: Source, callback: Node) -> list[Source] | None:
    script = trail.at.script
    call, position = syntax.call_taking(script, callback) or (None, 0)
    method = syntax.member_name(script, syntax.callee(call)) if call and not position else None
    if call is None or method not in ("then", *syntax.ITERATORS) or method == "reduce":
        return None
    whole = trail if method == "then" else trail.under(ANY_KEY)
    return [whole.moved(syntax.member_object(syntax.callee(call)))]


def _pieces(trail: Source) -> list[Source]:
    frame, node = trail.at
    is_template = node.type == "template_string"
    nodes = parts(node) if is_template else syntax.chain(node, ("+",))
    pieces = [frame.at(parts(n)[-1] if n.type == "template_substitution" else n) for n in nodes]
    return [
        trail._replace(at=piece, before=(*trail.before, *pieces[:index]))
        for index, piece in enumerate(pieces[: limits.HANDLER_TRAIL])
    ]


def _members(trail: Source) -> Iterator[Source]:
    script, literal = trail.at.place
    inside = trail._replace(path=trail.path[1:])
    for member in parts(literal):
        if member.type == "spread_element":
            yield trail.moved(member.children[-1])
        elif literal.type == "array":
            if _selects(trail.path, ANY_KEY):
                yield inside.moved(member)
        elif _selects(trail.path, syntax.key_name(script, syntax.key_of(member)) or ANY_KEY):
            yield inside.moved(member.child_by_field_name("value") or member)


def _result(trail: Source) -> list[Source] | None:
    script, call = trail.at.place
    callee, given = syntax.callee(call), syntax.arguments(call)
    first = [trail.moved(node) for node in given[:1]]
    # The callee of `a(...).b` holds all of that call, and is no name.
    names = syntax.descendants(callee) if syntax.chain_start(callee).type == "identifier" else ()
    name = ".".join(script.text(node) for node in names if not parts(node))
    if name == "URL" and not lookup(script, callee):
        is_whole = trail.path in ((), ("href",))
        return [source._replace(path=()) for source in first] if is_whole else None
    if name in _KEEPING_FUNCTIONS:
        return first
    if call.type != "call_expression":
        return None
    if function := own_function(trail.at):
        return _returned_by(trail._replace(at=function))
    for position, node in enumerate(given[:2]):
        key = validated_under(trail.at, position)
        if key is not None and (not key or trail.path[:1] == (key,)):
            return [trail._replace(path=trail.path[bool(key) :]).moved(node)]
    return _method_result(trail, callee, first) if callee.type in syntax.MEMBERS else None


def _method_result(trail: Source, callee: Node, first: list[Source]) -> list[Source] | None:
    method = syntax.member_name(trail.at.script, callee)
    whole = trail.moved(syntax.member_object(callee))
    if method in _KEEPING_METHODS:
        return [whole]
    if method in _CUTTING_METHODS:
        return [whole._replace(is_cut=True)]
    if method == "split":
        return [whole._replace(path=(), is_cut=trail.is_cut or bool(trail.path))]
    if method in ("then", "map", "flatMap") and first and first[0].at.node.type in syntax.FUNCTIONS:
        path = trail.path if method == "then" else trail.path[1:]
        return _returned_by(first[0]._replace(path=path))
    return None


def _returned_by(function: Source) -> list[Source]:
    return [function.moved(node) for node in syntax.returned(*function.at.place)]
