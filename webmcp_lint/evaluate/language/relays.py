"""Wrappers that each call the next more than once, so that the ways down multiply."""

from collections.abc import Callable, Hashable

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Frame, Place, Point
from webmcp_lint.evaluate.core.terms import identity
from webmcp_lint.evaluate.language import control
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.model import limits
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script

_CONSTANTS = ("string", "number", "true", "false", "null", "undefined")
_TESTS = ("if_statement", "template_substitution")
_COMPARISONS = ("!", "typeof", "===", "!==", "==", "!=")
_NEVER = 2


def without_repeats(frames: list[Frame], call: Node, called: Place) -> list[Frame]:
    """Of the runs of a call that give it the very same values, the few that are least in doubt."""
    if len(frames) <= limits.LIKE_RUNS or call.type != "call_expression":
        return frames
    is_direct = syntax.callee_name(frames[0].script, call) not in ("call", "apply")
    taken = (
        None if takes_any_number(called) or not is_direct else len(syntax.parameters(called.node))
    )
    return _few_of_each(frames, call, lambda at: _given(at, taken))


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


def _given(call: Point, taken: int | None) -> Hashable:
    frame, callee = call.frame, syntax.callee(call.node)
    start, this = syntax.chain_start(callee), frame.env.binding.this
    variable = lookup(call.script, start) if start.type == "identifier" else None
    if not frame.env.place or frame.env.place.node.type not in syntax.FUNCTIONS:
        return frame.env
    is_local = variable and syntax.holds(frame.env.place.node, variable.scope)
    if is_local or start.type not in ("identifier", "this"):
        return frame.env
    sources = (_source(frame.at(node)) for node in syntax.arguments(call.node)[:taken])
    return frame.env.parent, this and identity(this), *sources


def _source(argument: Point) -> Hashable:
    """The expression, in its run, that the argument has been handed down from."""
    frame, node = argument.frame, syntax.unwrap(argument.node)
    if node.type in _CONSTANTS:
        return frame.text(node)
    key = "source", node.id
    if key not in frame.env.memo:
        outer = _handed_down(frame, node)
        frame.env.memo[key] = _source(outer) if outer else (node.id, frame.env)
    found: Hashable = frame.env.memo[key]
    return found


def _handed_down(frame: Frame, name: Node) -> Point | None:
    variable = lookup(frame.script, name) if name.type == "identifier" else None
    if not variable or variable.kind != "parameter" or not _is_only_relayed(variable):
        return None
    binding, position = frame.env.find(variable.scope), _position(variable)
    if not binding or not binding.caller or position is None:
        return None
    caller, values = binding.caller, (binding.values or ())[position : position + 1]
    # Through `call`, `bind` or a spread, an argument is not in the place of its parameter.
    written = (caller.frame.at(node) for node in syntax.arguments(caller.node))
    return next((at for at in written if any(v.span == at.span for v in values)), None)


def _position(parameter: Variable) -> int | None:
    patterns = list(map(syntax.pattern_of, syntax.parameters(parameter.scope)))
    return patterns.index(parameter.node) if parameter.node in patterns else None


def _is_only_relayed(parameter: Variable) -> bool:
    """It is logged, or given to one function, so nothing changes it from one call to the next."""
    script = parameter.script
    uses = [use for use in references(parameter) if not _is_only_looked_at(script, use)]
    takers = (syntax.call_taking(script, use) for use in uses)
    names = {taker and script.text(syntax.callee(taker[0])) for taker in takers}
    return len(names) == 1 and None not in names


def _is_only_looked_at(script: Script, use: Node) -> bool:
    read = syntax.member_chain(script, use)
    if taker := syntax.call_taking(script, read):
        return syntax.is_of_console(script, syntax.callee(taker[0]))
    above = syntax.in_context(script, read)[1]
    return above.type in _TESTS or syntax.operator(above) in _COMPARISONS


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
