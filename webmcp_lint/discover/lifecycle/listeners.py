"""The page's event listeners."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from webmcp_lint.evaluate import Frame, Machine, Obj, Point, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax


class Listener(NamedTuple):
    event: str
    # Where the event is named.
    span: Span
    # The expression that gives its function.
    function: Point
    # It has options, which may say `once`, or end it with a signal.
    has_options: bool = False
    is_once: bool = False


def added_by(call: Point) -> Listener | None:
    given = syntax.arguments(call.node)
    if syntax.callee_name(*call.place) != "addEventListener" or len(given) < 2:
        return None
    event = terms.string_of(call.frame.ask(given[0])) or ""
    has_options = any(node.type not in ("true", "false") for node in given[2:])
    options = call.frame.ask(given[2]) if has_options else None
    is_once = isinstance(options, Obj) and terms.truth(options.get("once")) is True
    return Listener(event, call.frame.span(given[0]), call.frame.at(given[1]), has_options, is_once)


def assigned_as(function: Point) -> Listener | None:
    """As in `window.onpageshow = ...`."""
    _, holder = syntax.in_context(*function.place)
    target = syntax.field(holder, "left")
    key = syntax.last_name(function.script, target)
    if holder.type != "assignment_expression" or not key.startswith("on"):
        return None
    return Listener(key[2:], function.frame.span(target), function)


def is_ended(listener: Listener) -> bool:
    """It may be taken off again, by its options or by a call in its script."""
    script = listener.function.script
    calls = (call.node for call in _calls_naming(listener.function.frame, listener.event))
    return listener.has_options or any(
        syntax.callee_name(script, call) == "removeEventListener" for call in calls
    )


def _calls_naming(frame: Frame, event: str) -> Iterator[Point]:
    script = frame.script
    strings = filter(None, map(script.parent, script.words(event)))
    return (frame.at(taken[0]) for text in strings if (taken := syntax.call_taking(script, text)))


def listeners_for(machine: Machine, event: str, paths: Iterable[str]) -> Iterator[Listener]:
    for script in (script for path in sorted(paths) for script in machine.scripts_in(path)):
        frame = machine.frame(script)
        members = syntax.members_named(script, f"on{event}")
        writes = filter(None, (syntax.assignment_to(script, member) for member in members))
        found = [
            *map(added_by, _calls_naming(frame, event)),
            *(assigned_as(frame.at(syntax.field(write, "right"))) for write in writes),
        ]
        yield from (listener for listener in found if listener and listener.event == event)
