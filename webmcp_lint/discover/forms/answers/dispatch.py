"""One dispatch of a submit event to one handler: where it is cancelled, and where answered."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.conditions import Checks
from webmcp_lint.discover.forms.answers.events import (
    ANSWER,
    ASKER,
    CANCEL,
    EventMethod,
    SubmitEvent,
    holds_event,
)
from webmcp_lint.discover.forms.answers.paths import Path, Paths, PathWalk, joined, rejoined
from webmcp_lint.discover.forms.answers.waits import Wait, wait_for, wait_of_callbacks
from webmcp_lint.evaluate import (
    Binding,
    CancelsSubmit,
    Frame,
    Func,
    Lazy,
    LimitError,
    Machine,
    Point,
    Term,
    enter,
    targets,
    terms,
)
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import in_try
from webmcp_lint.source.syntax import field

_DEEPEST = 6
_SUBMITS = ("submit", "requestSubmit")
_MAY_BE_EVENT = syntax.NAMES | syntax.MEMBERS | {"ternary_expression", "binary_expression"}


class Attempt(NamedTuple):
    """A call of `respondWith` on one way through the handler."""

    # The calls that lead to it, outermost first, and then itself.
    calls: tuple[Point, ...]
    path: Path

    @property
    def place(self) -> Span:
        return _callee_span(self.calls[-1])

    @property
    def place_after_wait(self) -> Span:
        """A helper that answers is not at fault if its caller has waited."""
        wait = self.path.waited_at
        for call in reversed(self.calls):
            around = (a for a in call.script.ancestors(call.node) if a.type in syntax.FUNCTIONS)
            if wait and any(call.frame.span(function).contains(wait) for function in around):
                return _callee_span(call)
        return self.place

    @property
    def is_in_try(self) -> bool:
        return any(in_try(*call.place) for call in self.calls)


class Dispatch(PathWalk):
    def __init__(self, checks: Checks) -> None:
        super().__init__(checks)
        self.attempts: list[Attempt] = []
        self.ends: Paths = []
        # Where `respondWith` or `agentInvoked` is looked for on React's event, which has neither.
        self.misreads: list[Span] = []
        # Each cancel that comes in time, and whether a path with no doubtful test leads to it.
        self.cancels: dict[Span, bool] = {}
        self.asks_who = self.submits_itself = self.changes_event = self.returns_false = False
        self._entered: list[Func] = []
        self._calls: list[Point] = []
        self._running: list[Func] = []

    @staticmethod
    def of(
        machine: Machine, event: SubmitEvent, handler: Term | None, start: Path, checks: Checks
    ) -> "Dispatch":
        """The event's span is where the handler is attached."""
        run, given = Dispatch(checks), Binding([Lazy.of(event)])
        if handler is None:
            run.ends = [start]
            return run
        try:
            work = partial(run._invoke, None, event.span, handler, given, [start])
            run.ends = machine.on_budget(limits.STEPS_PER_VALUE, work)
        except LimitError:
            run = Dispatch(checks)
            run.ends = _handed_on([start])
        return run

    def effect(self, frame: Frame, node: Node, paths: Paths) -> Paths:
        at, kind = frame.at(node), node.type
        if kind in syntax.CALLS:
            return self._call(at, paths)
        if kind == "await_expression":
            return _after(wait_for(at), at.span, paths)
        if kind in syntax.MEMBERS:
            return self._read(at, paths)
        if kind == "variable_declarator" and (value := node.child_by_field_name("value")):
            self._unpack(frame.at(field(node, "name")), frame.lazy(value))
        elif kind == "return_statement" and len(self._running) == 1:
            self.returns_false |= [part.type for part in syntax.parts(node)] == ["false"]
        elif kind in syntax.ASSIGNMENTS:
            return self._assignment(at, paths)
        elif kind in ("object", "array", "pair", "spread_element"):
            return self._given_away(frame, syntax.parts(node), None, paths)
        return paths

    def _read(self, at: Point, paths: Paths) -> Paths:
        name = syntax.member_name(*at.place)
        self.submits_itself |= name in _SUBMITS
        if name in (ANSWER, ASKER):
            self._note(name, at.span, at.frame.ask(field(at.node, "object")))
        # A handler that looks at this counts on another to cancel.
        return _perhaps_cancelled(paths) if name == "defaultPrevented" else paths

    def _unpack(self, pattern: Point, value: Lazy) -> None:
        for key in syntax.parts(pattern.node) if pattern.node.type == "object_pattern" else ():
            name = syntax.key_name(
                pattern.script, key.child_by_field_name("left") or syntax.key_of(key)
            )
            if name in (ANSWER, ASKER):
                self._note(name, pattern.frame.span(key), pattern.machine.ask(value.get))

    def _note(self, name: str, span: Span, holder: Term) -> None:
        self.asks_who |= name == ASKER
        if isinstance(holder, SubmitEvent) and holder.kind == "react":
            self.misreads.append(span)

    def _assignment(self, at: Point, paths: Paths) -> Paths:
        target = syntax.unwrap(field(at.node, "left"))
        if target.type in syntax.MEMBERS and holds_event(at.frame.ask(field(target, "object"))):
            self.changes_event |= syntax.member_name(at.script, target) in (ANSWER, ASKER, None)
            return _perhaps_cancelled(paths)
        return self._given_away(at.frame, [field(at.node, "right")], None, paths)

    def _call(self, at: Point, paths: Paths) -> Paths:
        callee = syntax.callee(at.node)
        if syntax.is_of_console(at.script, callee):
            return paths
        if at.node.type == "new_expression":
            return self._given_away(at.frame, syntax.arguments(at.node), at, paths)
        name = syntax.callee_name(at.script, at.node)
        if name == "bind" and isinstance(at.frame.ask(at.node), EventMethod):
            return paths
        found = _called_by(at)
        if name in (ANSWER, CANCEL) and any(terms.is_opaque(function) for function, _ in found):
            is_misread = at.frame.span(callee) in self.misreads
            # Otherwise the event has come a way that is not followed, such as `window.event`.
            return paths if is_misread else _handed_on(paths)
        taken = paths if len(found) == 1 else [p._replace(is_doubtful=True) for p in paths]
        self._calls.append(at)
        after = joined(*(self._invoke(at, at.span, *one, taken) for one in found))
        self._calls.pop()
        return rejoined(paths, after)

    def _invoke(
        self, call: Point | None, place: Span, function: Term, given: Binding, paths: Paths
    ) -> Paths:
        if isinstance(function, EventMethod):
            if function.detail == CANCEL:
                return self._cancel(_callee_span(call) if call else place, paths)
            self.attempts += (Attempt(tuple(self._calls), path) for path in paths)
            return joined(path._replace(has_answered=True) for path in paths)
        if isinstance(function, CancelsSubmit):
            return self._through_library(call, place, function, given, paths)
        if isinstance(function, Func) and function.node.type in syntax.FUNCTIONS:
            is_deep = len(self._running) >= _DEEPEST
            if not (call is None or self._may_touch_event(call, function)):
                return paths
            if is_deep or any(other.node == function.node for other in self._running):
                return _handed_on(paths)
            return self._body(call, function, given, paths)
        if call is None:
            return _handed_on(paths)
        return self._given_away(call.frame, syntax.arguments(call.node), call, paths)

    def _cancel(self, place: Span, paths: Paths) -> Paths:
        for path in (path for path in paths if path.wait is Wait.BRIEF):
            self.cancels[place] = self.cancels.get(place, False) or not path.is_doubtful
        return joined(
            path._replace(cancelled=path.cancelled or place)
            if path.wait is Wait.BRIEF
            else path._replace(may_be_cancelled=True)
            for path in paths
        )

    def _through_library(
        self, call: Point | None, place: Span, handler: CancelsSubmit, given: Binding, paths: Paths
    ) -> Paths:
        if not (given.values and (call is None or self._is_given_event(call))):
            return paths
        paths = self._cancel(place, paths)
        values = Binding([Lazy.of(Unknown("they are a form's values", place)), given.values[0]])
        results = [
            self._invoke(None, place, callback, values, paths)
            for callback in (terms.present(handler.inner) if handler.inner else ())
        ]
        return joined(*results) or paths

    def _is_given_event(self, call: Point) -> bool:
        given = syntax.arguments(call.node)
        spread = (syntax.parts(node) if node.type == "spread_element" else [node] for node in given)
        return any(_may_hold_event(call.frame, node) for nodes in spread for node in nodes)

    def _may_touch_event(self, call: Point, function: Func) -> bool:
        return (
            self._is_given_event(call)
            or bool(function.bound)
            or self._sees_event(function)
            or any(
                self._sees_event(given)
                for given in _functions_in(call.frame, syntax.arguments(call.node))
            )
        )

    def _sees_event(self, function: Func) -> bool:
        """It is defined inside a function that has the event."""
        return any(function.frame.env.find(outer.node) for outer in self._entered)

    def _body(self, call: Point | None, function: Func, given: Binding, paths: Paths) -> Paths:
        frame, node = enter(call, function, given), function.node
        if any(word.type == "identifier" for word in frame.script.words("arguments", node)):
            paths = _handed_on(paths)
        for parameter, value in zip(syntax.parameters(node), given.values or (), strict=False):
            self._unpack(frame.at(syntax.pattern_of(parameter)), value)
        self._entered.append(function)
        self._running.append(function)
        ends = [
            # The caller goes on as soon as the function starts to wait.
            end._replace(
                wait=start.wait,
                waited_at=start.waited_at,
                is_after_throw=start.is_after_throw,
                jump="throw" if end.jump == "throw" and not _is_async(node) else "",
                is_unlikely=end.is_unlikely or end.jump == "throw",
            )
            for start in paths
            for end in self.run(frame, field(node, "body"), [start])
        ]
        self._running.pop()
        if all(end.has_answered == ends[0].has_answered for end in ends) and self._running:
            # No `return` of this helper has made the difference.
            earlier = paths[0].left_at if len(paths) == 1 else None
            ends = [end._replace(left_at=earlier) for end in ends]
        return rejoined(paths, joined(ends))

    def _given_away(
        self, frame: Frame, values: list[Node], call: Point | None, paths: Paths
    ) -> Paths:
        """To an outside function, or into a variable or an object."""
        if any(_may_hold_event(frame, value) for value in values):
            return _handed_on(paths)
        for function in filter(self._sees_event, _functions_in(frame, values)):
            if not any(other.node == function.node for other in self._running):
                paths = joined(self._with_callback(function, call, path) for path in paths)
        return paths

    def _with_callback(self, function: Func, call: Point | None, path: Path) -> Path:
        wait = wait_of_callbacks(call) if call else None
        if call and wait is not None:
            start = _after(wait, _callee_span(call), [path])
        else:
            start = [path._replace(may_be_cancelled=True, is_doubtful=True)]
        given = Binding(rest=Unknown("other code supplies it", function.span))
        ends = self._body(call, function, given, start)
        # It is not known when it runs, nor whether, so nothing that it does is sure.
        uses_event = any(
            end.is_handed_on
            or (end.has_answered, end.cancelled) != (path.has_answered, path.cancelled)
            for end in ends
        )
        return _handed_on([path])[0] if uses_event else path


def _called_by(call: Point) -> list[tuple[Term, Binding]]:
    unread = Unknown("it is not code of the project", call.span)
    try:
        found = call.machine.on_budget(limits.STEPS_PER_QUESTION, partial(targets, call))
    except LimitError:
        return [(unread, Binding())]
    return [(unread if target.method else target.function, target.given) for target in found]


def _after(wait: Wait, place: Span, paths: Paths) -> Paths:
    """The rest of the caller has run by then, and may have cancelled."""
    return joined(
        path._replace(
            may_be_cancelled=True,
            wait=max(wait, path.wait),
            waited_at=place if wait > path.wait else path.waited_at,
        )
        for path in paths
    )


def _perhaps_cancelled(paths: Paths) -> Paths:
    return joined(path._replace(may_be_cancelled=True) for path in paths)


def _handed_on(paths: Paths) -> Paths:
    return joined(path._replace(may_be_cancelled=True, is_handed_on=True) for path in paths)


def _may_hold_event(frame: Frame, value: Node) -> bool:
    node = syntax.unwrap(value)
    if node.type not in _MAY_BE_EVENT and node.type != "call_expression":
        return False
    term = frame.ask(node)
    if isinstance(term, terms.Arr):  # the rest of a function's parameters
        return any(map(holds_event, term.items))
    return holds_event(term)


def _functions_in(frame: Frame, values: list[Node]) -> Iterator[Func]:
    for node in map(syntax.unwrap, values):
        if node.type in syntax.FUNCTIONS or node.type in syntax.NAMES:
            found = terms.options(frame.ask(node))
            yield from (f for f in found if isinstance(f, Func) and f.node.type in syntax.FUNCTIONS)


def _callee_span(call: Point) -> Span:
    return call.frame.span(syntax.callee(call.node))


def _is_async(function: Node) -> bool:
    return syntax.has_token(function, "async")
