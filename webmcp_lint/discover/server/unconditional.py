"""Whether code runs each time that its function does, with nothing to catch what it throws."""

from itertools import takewhile

from tree_sitter import Node

from webmcp_lint.evaluate import Arr, Func, Point, conditions, owner_of, terms
from webmcp_lint.model.standard import ENTRY_POINT
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards, in_try

_LAZY_RUNES = ("$derived", "$inspect")


def always_runs(at: Point) -> bool:
    script, node = at.place
    if _is_deferred(at) or in_try(script, node) or _may_suspend_before(at):
        return False
    passed = [guard.node for guard in guards(script, node) if _is_passed(at, guard)]
    if len(passed) < len(guards(script, node)):
        return False
    found = conditions(at)
    return found is not None and all(condition.node in passed for condition in found)


def _is_deferred(at: Point) -> bool:
    """A field waits for an instance and Svelte's `$derived` for a reader. A type never runs."""
    script = at.script
    around = takewhile(lambda node: node.type not in syntax.FUNCTIONS, script.ancestors(at.node))
    return any(
        node.type in (*syntax.FIELDS, "type_query")
        or (node.type == "subscript_expression" and _may_be_cut_short(node, at))
        or (node.type == "call_expression" and syntax.callee_name(script, node) in _LAZY_RUNES)
        for node in around
    )


def _may_be_cut_short(subscript: Node, at: Point) -> bool:
    is_key = syntax.holds(syntax.field(subscript, "index"), at.node)
    return is_key and syntax.is_in_optional_chain(subscript)


def _is_passed(at: Point, guard: Guard) -> bool:
    """A loop over a list that has items, or the right of `navigator.modelContext ?? ...`."""
    if guard.kind == "loop":
        is_for_of = syntax.operator(guard.node) == "of"
        return is_for_of and has_items(at.frame.at(syntax.field(guard.node, "right")))
    test = syntax.unwrap(guard.node)
    return (
        not guard.outcome
        and syntax.member_name(at.script, test) == ENTRY_POINT
        and owner_of(at.frame.attempt(syntax.member_object(test))) == "navigator"
    )


def has_items(at: Point) -> bool:
    with at.machine.roughly():
        found = at.machine.attempt(lambda: at.items(at.frame.value(at.node)))
    return isinstance(found, Arr) and found.exact and bool(found.items)


def _may_suspend_before(at: Point) -> bool:
    """React's `use(browser())` ends a rendering on the server."""
    script, node = at.place
    uses = script.words("use", syntax.function_around(script, node))
    return any(use.type != "string_fragment" and use.end_byte < node.start_byte for use in uses)


def follows_await(at: Point) -> bool:
    script, node = at.place
    function = syntax.function_around(script, node)
    waits = filter(None, map(script.parent, script.words("await", function)))
    return any(wait.end_byte <= node.start_byte for wait in waits)


def only_function(term: terms.Term) -> Func | None:
    found = {o.node if isinstance(o, Func) else None: o for o in terms.options(term)}
    function = next(iter(found.values())) if len(found) == 1 else None
    return function if isinstance(function, Func) else None
