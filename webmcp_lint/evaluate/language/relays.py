"""Wrappers that each call the next more than once, so that the ways down multiply.

A relay does nothing but choose when to call one other function. All the ways from one call down
through relays find the same state, so a few of those with the same arguments stand for the rest.
"""

from collections.abc import Callable, Hashable

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Place, Point
from webmcp_lint.evaluate.language import control
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.model import limits
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

_CONSTANTS = ("string", "number", "true", "false", "null", "undefined")
_NOT_IN_A_RELAY = (
    syntax.ASSIGNMENTS
    | syntax.LOOPS
    | syntax.OWNERS
    | {"update_expression", "variable_declarator", "new_expression", "spread_element"}
)
_NEVER = 2


def without_repeats(frames: list[Frame], call: Node, called: Place) -> list[Frame]:
    """Of the runs of a call that give it the very same values, the few that are least in doubt."""
    if len(frames) <= limits.LIKE_RUNS or not _is_in_a_relay(frames[0].at(call)):
        return frames
    taken = None if takes_any_number(called) else len(syntax.parameters(called.node))
    given = syntax.arguments(call)[:taken]

    def key(at: Point) -> Hashable:
        return _start(at), *(_source(at.frame.at(node)) for node in given)

    return _few_of_each(frames, call, key)


def have_multiplied(frames: list[Frame], call: Node) -> bool:
    """There are far more runs of a call than there are calls and items written on the way."""
    if len(frames) <= limits.MULTIPLIED_RUNS:
        return False
    chains = [list(call_chain(frame.at(call))) for frame in frames]
    calls = {link.node for chain in chains for link in chain}
    rounds = {
        tuple(env.binding.position for link in chain for _, env in link.frame.env.links())
        for chain in chains
    }
    return len(frames) > limits.LIKE_RUNS * len(calls) * len(rounds)


def few_from_each_start(frames: list[Frame], call: Node) -> list[Frame]:
    return _few_of_each(frames, call, lambda at: list(call_chain(at))[-1])


def _few_of_each(frames: list[Frame], call: Node, key: Callable[[Point], Hashable]) -> list[Frame]:
    groups: dict[Hashable, list[Frame]] = {}
    for frame in frames:
        groups.setdefault(key(frame.at(call)), []).append(frame)
    dropped: set[Frame] = set()
    for group in (group for group in groups.values() if len(group) > limits.LIKE_RUNS):
        dropped.update(sorted(group, key=lambda run: _doubt(run.at(call)))[limits.LIKE_RUNS :])
    return [frame for frame in frames if frame not in dropped]


def takes_any_number(function: Place) -> bool:
    patterns = map(syntax.pattern_of, syntax.parameters(function.node))
    return any(pattern.type == "rest_pattern" for pattern in patterns)


def _start(call: Point) -> Point:
    """The call from which only relays lead to this one."""
    memo, key = call.frame.env.memo, ("start", call.node.id)
    if key not in memo:
        binding = activation(call) if _is_in_a_relay(call) else None
        is_called = binding and binding.timing == "now" and binding.position is None
        memo[key] = _start(binding.caller) if binding and binding.caller and is_called else call
    found: Point = memo[key]
    return found


def _source(argument: Point) -> Hashable:
    """The expression, in its run, that the argument has been handed down from."""
    frame, node = argument.frame, syntax.unwrap(argument.node)
    if node.type in _CONSTANTS:
        return frame.text(node)
    key = "source", node.id
    if key not in frame.env.memo:
        outer = _handed_down(frame.at(node)) if _is_in_a_relay(argument) else None
        frame.env.memo[key] = _source(outer) if outer else (node.id, frame.env)
    found: Hashable = frame.env.memo[key]
    return found


def _handed_down(name: Point) -> Point | None:
    variable = lookup(*name.place) if name.node.type == "identifier" else None
    binding = activation(name)
    is_own = variable and variable.scope == syntax.owner_around(*name.place)
    if not (variable and is_own and variable.kind == "parameter" and binding and binding.caller):
        return None
    position = syntax.parameters(variable.scope).index(variable.holder)
    caller, values = binding.caller, (binding.values or ())[position : position + 1]
    # Through `call`, `bind` or a spread, an argument is not in the place of its parameter.
    written = (caller.frame.at(node) for node in syntax.arguments(caller.node))
    return next((at for at in written if any(v.span == at.span for v in values)), None)


def _is_in_a_relay(at: Point) -> bool:
    function = syntax.owner_around(*at.place)
    if function is None or function.type not in syntax.FUNCTIONS:
        return False
    key = "relay", function.id
    if key not in at.script.cache:
        at.script.cache[key] = _is_relay(at.script, function)
    return bool(at.script.cache[key])


def _is_relay(script: Script, function: Node) -> bool:
    inside = list(syntax.descendants(syntax.field(function, "body")))
    if not all(map(_is_plain, syntax.parameters(function))) or any(
        node.type in _NOT_IN_A_RELAY or syntax.operator(node) == "delete" for node in inside
    ):
        return False
    calls = [node for node in inside if node.type == "call_expression"]
    callees = list(map(syntax.callee, calls))
    if not all(_is_fixed(script, callee, function) for callee in callees):
        return False
    acts = (callee for callee in callees if not _only_looks(script, callee))
    return len(set(map(script.text, acts))) == 1


def _is_plain(parameter: Node) -> bool:
    has_default = parameter.type == "assignment_pattern" or parameter.child_by_field_name("value")
    return syntax.pattern_of(parameter).type == "identifier" and not has_default


def _is_fixed(script: Script, callee: Node, function: Node) -> bool:
    """It names one function, whatever the arguments of the function around it."""
    if syntax.member_name(script, callee) in ("call", "apply", "bind"):
        return False
    while callee.type == "member_expression":
        callee = syntax.member_object(callee)
    variable = lookup(script, callee) if callee.type == "identifier" else None
    is_given = variable is not None and variable.scope == function
    return callee.type in ("identifier", "this") and not is_given


def _only_looks(script: Script, callee: Node) -> bool:
    """A call of the console, or a test that takes no argument."""
    call = syntax.call_of(script, callee) or callee
    is_test = any(
        (test := above.child_by_field_name("condition")) and syntax.holds(test, call)
        for above in script.ancestors(call)
    )
    return syntax.is_of_console(script, callee) or (is_test and not syntax.arguments(call))


def _doubt(call: Point) -> int:
    """0 if each call on the way to this one is made, 1 if one may not be, and 2 if one is not."""
    frame, key = call.frame, ("doubt", call.node.id)
    if key not in frame.env.memo:
        binding, conditions = activation(call) or Binding(), control.conditions(call)
        if conditions is None:
            own = _NEVER
        else:
            is_filtered = control.may_be_filtered(call, conditions, syntax.arguments(call.node))
            own = int(is_filtered or binding.certainty in ("possible", "guessed"))
        frame.env.memo[key] = max(own, _doubt(binding.caller) if binding.caller else 0)
    found: int = frame.env.memo[key]
    return found
