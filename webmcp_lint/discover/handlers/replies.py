"""What an `execute` function does with the reply to a `fetch`."""

from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from webmcp_lint.discover.handlers.callees import own_function
from webmcp_lint.discover.handlers.main_call import is_main
from webmcp_lint.discover.handlers.texts import known_text
from webmcp_lint.discover.handlers.walk import Step, Walk, global_target, is_discarded
from webmcp_lint.evaluate import Point
from webmcp_lint.model import guesses, limits
from webmcp_lint.model.handlers import Reply
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, parameter_at, references
from webmcp_lint.source.syntax import field, is_field

# `checked` is also for all that cannot be followed.
Use = Literal["checked", "read", "passed"]

_BODIES = ("json", "text", "blob", "arrayBuffer", "formData", "bytes")
_VERDICT_KEYS = frozenset(
    (
        *("ok", "success", "error", "errors", "err", "status", "statusCode", "code", "result"),
        *("message", "detail", "msg"),
    )
)
_SHOWS_IT = ("stringify", "String")


def unchecked_replies(walk: Walk) -> Iterator[Reply]:
    for step in walk.steps:
        if step.name != "fetch" or not step.given or global_target(step) != "fetch":
            continue
        is_aside = step.is_deferred or step.is_bookkeeping
        if is_aside or known_text(step.given[0]).startswith(("data:", "blob:")):
            continue
        uses = set(_Trail(walk).uses(step.at, step, False))
        if "checked" not in uses and (uses or _is_waited_for(step, walk)):
            span = step.at.span.first_line()
            yield Reply("read" if "read" in uses else "passed" if uses else "ignored", span)


def _is_waited_for(request: Step, walk: Walk) -> bool:
    """The tool's result rests on it."""
    if not syntax.is_awaited(*request.at.place):
        return False
    options = (node for given in request.given[1:] for node in syntax.descendants(given.node))
    # The status of such a reply is always 0.
    is_opaque = any(syntax.string_value(request.at.script, node) == "no-cors" for node in options)
    return not is_opaque and all(
        is_main(call, walk) for call in request.chain if call.way == "call"
    )


class _Trail:
    """Forward from a reply, and then from its body. `step` stands in the function in hand."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._seen: set[tuple[Point, bool]] = set()

    def uses(self, at: Point, step: Step | None, is_body: bool) -> Iterator[Use]:
        if len(self._seen) > limits.HANDLER_TRAIL:
            yield "checked"
        elif (at, is_body) not in self._seen:
            self._seen.add((at, is_body))
            yield from self._uses(at, step, is_body)

    def _uses(self, at: Point, step: Step | None, is_body: bool) -> Iterator[Use]:
        frame, script = at.frame, at.script
        outer, above = syntax.in_context(*at.place)
        if member := syntax.member_on(*at.place):
            yield from self._member(frame.at(member), step, is_body)
        elif above.type == "variable_declarator":
            yield from self._named(frame.at(field(above, "name")), step, is_body)
        elif above.type == "assignment_expression":
            if is_field(outer, above, "right"):
                yield from self._named(frame.at(field(above, "left")), step, is_body)
        elif above.type in ("return_statement", "arrow_function"):
            yield from self._returned(
                frame.at(syntax.function_around(script, outer)), step, is_body
            )
        elif taken := syntax.call_taking(*at.place):
            yield from self._argument(frame.at(taken[0]), taken[1], is_body)
        elif above.type == "expression_statement":
            return
        elif not is_body or _is_test(outer, above):
            yield "checked"
        else:
            is_held = above.type in ("pair", "object", "template_substitution")
            yield "passed" if is_held else "read"

    def _member(self, member: Point, step: Step | None, is_body: bool) -> Iterator[Use]:
        frame, key = member.frame, syntax.member_name(*member.place)
        call = syntax.call_of(*member.place)
        callbacks = syntax.arguments(call) if call else []
        if call and key == "then" and callbacks:
            callback = syntax.unwrap(callbacks[0])
            if callback.type not in syntax.FUNCTIONS:
                yield "checked"
            for parameter in syntax.parameters(callback)[:1]:
                yield from self._named(frame.at(syntax.pattern_of(parameter)), step, is_body)
        elif call and key in ("catch", "finally", "clone"):
            yield from self.uses(frame.at(call), step, is_body)
        elif call and not is_body and key in _BODIES:
            yield from self.uses(frame.at(call), step, True)
        elif key == "headers" and not is_body:
            return
        elif not is_body or key in _VERDICT_KEYS:
            yield "checked"
        else:
            whole = syntax.member_chain(*member.place)
            yield "checked" if _is_test(*syntax.in_context(member.script, whole)) else "read"

    def _named(self, pattern: Point, step: Step | None, is_body: bool) -> Iterator[Use]:
        script, node = pattern.place
        if node.type == "identifier" and (variable := lookup(script, node)):
            for use in references(variable):
                yield from self.uses(pattern.frame.at(use), step, is_body)
        elif is_body:
            keys = {script.text(syntax.key_of(member)) for member in syntax.parts(node)}
            yield "checked" if keys & _VERDICT_KEYS else "read"
        else:
            yield "checked"

    def _returned(self, function: Point, step: Step | None, is_body: bool) -> Iterator[Use]:
        link = next((s for s in step.chain if s.function == function.node), None) if step else None
        taken = syntax.call_taking(*function.place)
        if function.node == self._walk.execute.node:
            # `invalid-result` is about a reply that is returned as it is.
            yield "passed" if is_body else "checked"
        elif link and link.above and link.way == "call":
            for caller in self._walk.steps:
                if caller.enters and caller.enters.node == function.node:
                    yield from self.uses(caller.at, caller, is_body)
        elif taken and syntax.callee_name(function.script, taken[0]) == "then":
            yield from self.uses(function.frame.at(taken[0]), step, is_body)
        else:
            yield "checked"

    def _argument(self, call: Point, position: int, is_body: bool) -> Iterator[Use]:
        name = syntax.callee_name(*call.place)
        if function := own_function(call):
            parameter = parameter_at(*function.place, position)
            inside = next((s for s in self._walk.steps if s.at == call), None)
            step = inside and Step(function, function.node, inside, "call", None)
            if parameter:
                yield from self._named(function.frame.at(parameter.node), step, is_body)
            else:
                yield "checked"
        elif is_body and name in _SHOWS_IT:
            yield "passed"
        elif not syntax.is_of_console(call.script, syntax.callee(call.node)):
            yield "read" if is_body and _only_keeps(call) else "checked"


def _only_keeps(call: Point) -> bool:
    """A callback may test what it is given, and so may a function whose value is used."""
    variable = lookup(call.script, syntax.chain_start(syntax.callee(call.node)))
    if not is_discarded(call) or (variable and variable.kind == "parameter"):
        return False
    return not guesses.CHECKS.search(syntax.callee_name(*call.place))


def _is_test(node: Node, above: Node) -> bool:
    sign = syntax.operator(above)
    is_first = sign == "&&" and is_field(node, above, "left")
    return is_first or sign in ("!", "typeof", "in") or is_field(node, above, "condition")
