"""The state and props that a piece of code in a React render closes over."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.origins import Origin, origins
from webmcp_lint.evaluate import (
    BUILT_IN_METHODS,
    Func,
    Outside,
    Place,
    Point,
    entered_by,
    reactivity_of,
    terms,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script

_TYPES = ("type_annotation", "type_arguments", "type_query", "type_alias_declaration")
# A client for requests has a `get` too.
_METHODS_OF_DATA = BUILT_IN_METHODS - {"get", "addEventListener"}

Source = tuple[Place, tuple[str, ...]]


class Capture(NamedTuple):
    """`source` is what changes, and `read` the expression that leads to it."""

    source: Origin
    read: Point
    # The `useMemo` and `useCallback` calls on the way, any of which may hold an old value.
    memos: tuple[Point, ...]


def source_key(origin: Origin) -> Source:
    """Equal for the parts of one state, or of one prop."""
    return origin.at.place, origin.keys[:1] if origin.kind == "prop" else ()


def captures(code: Point) -> Iterator[Capture]:
    return _captures(code, (), set())


def free_reads(code: Point) -> Iterator[Point]:
    """Each `a.b.c` whose `a` is declared outside the code, in its file."""
    script = code.script
    for node in syntax.descendants(code.node, _TYPES):
        variable = lookup(script, node) if node.type in syntax.NAMES else None
        if variable and not (variable.script is script and syntax.holds(code.node, variable.node)):
            yield code.frame.at(syntax.member_chain(script, node))


def name_read(read: Point) -> str:
    return read.script.text(syntax.chain_start(read.node))


def _captures(code: Point, memos: tuple[Point, ...], seen: set[Point]) -> Iterator[Capture]:
    if code in seen or _is_kept_fresh(code):
        return
    seen.add(code)
    for read in free_reads(code):
        if _goes_through_a_ref(*read.place):
            continue
        is_called = syntax.call_of(*read.place) is not None
        for origin in origins(_named_part(read)):
            way = (*memos, *origin.memos)
            is_function = origin.at.node.type in syntax.FUNCTIONS
            if origin.memos and not is_function and _is_updated_in_place(read):
                continue
            if origin.kind in ("code", "unknown"):
                for inner in _code_behind(origin, read):
                    yield from _captures(inner, way, seen)
            elif origin.kind == "state" or not _may_be_an_action(read, is_called):
                yield Capture(origin, read, way)


def _is_updated_in_place(read: Point) -> bool:
    variable = lookup(read.script, syntax.chain_start(read.node))
    return variable is not None and is_tended(variable, read.node)


def is_tended(variable: Variable, but_for: Node | None = None) -> bool:
    """Some code writes into the object that it holds, or passes something to a method of that."""
    script = variable.script
    for whole in (syntax.member_chain(script, use) for use in references(variable)):
        call, taken = syntax.call_of(script, whole), syntax.call_taking(script, whole)
        key = syntax.member_name(script, whole)
        is_told = call and key and key not in _METHODS_OF_DATA and syntax.arguments(call)
        is_merged = taken and syntax.callee_name(script, taken[0]) == "assign"
        if whole != but_for and (is_told or is_merged or syntax.assignment_to(script, whole)):
            return True
    return False


def _named_part(read: Point) -> Point:
    """`a.b` of `a.b[i].c`."""
    node = named = read.node
    while node.type in syntax.MEMBERS:
        key, node = syntax.member_name(read.script, node), syntax.member_object(node)
        named = node if key is None else named
    return read.frame.at(named)


def _goes_through_a_ref(script: Script, node: Node) -> bool:
    while node.type in syntax.MEMBERS:
        if syntax.member_name(script, node) == "current":
            return True
        node = syntax.member_object(node)
    return False


def _is_kept_fresh(code: Point) -> bool:
    taken = syntax.call_taking(*code.place) if code.node.type in syntax.FUNCTIONS else None
    return bool(taken and reactivity_of(code.frame.around(taken[0]).at(taken[0])) == "steady")


def _may_be_an_action(read: Point, is_called: bool) -> bool:
    """A store's or a parent's function is most often the same one in every render."""
    if is_called:
        return syntax.member_name(*read.place) not in _METHODS_OF_DATA
    return any(isinstance(term, Func) for term in terms.options(read.frame.ask(read.node)))


def _code_behind(origin: Origin, read: Point) -> Iterator[Point]:
    at = origin.at
    if origin.kind == "unknown":
        found = read.frame.ask(read.node)
        yield from [found.frame.at(found.node)] if isinstance(found, Func) else ()
    elif at.node.type != "call_expression" or not may_be_a_hook(at):
        yield at


def may_be_a_hook(call: Point) -> bool:
    """One that cannot be read may give an object through which the latest values are seen."""
    callee = syntax.callee(call.node)
    if callee.type in syntax.MEMBERS:
        start = syntax.chain_start(callee)
        variable = lookup(call.script, start) if start.type == "identifier" else None
        if variable is None or variable.kind != "import":
            return False
    found = terms.options(call.frame.ask(callee))
    is_global = all(isinstance(term, Outside) and not term.module for term in found)
    return not is_global and entered_by(call) is None
