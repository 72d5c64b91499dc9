"""Answers that come when the event is over."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.conditions import Checks
from webmcp_lint.discover.forms.answers.dispatch import Attempt, Dispatch
from webmcp_lint.discover.forms.answers.events import ASKER, SubmitEvent
from webmcp_lint.discover.forms.answers.paths import Path
from webmcp_lint.discover.forms.answers.waits import Wait
from webmcp_lint.evaluate import Func, Machine
from webmcp_lint.model.forms import BadAnswer
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import parameter_at, references
from webmcp_lint.source.script import Script


def late_answers(run: Dispatch) -> Iterator[BadAnswer]:
    """One for each wait, however many answers stand after it."""
    by_call: dict[tuple[Span, ...], list[Attempt]] = {}
    for attempt in run.attempts:
        by_call.setdefault(tuple(call.span for call in attempt.calls), []).append(attempt)
    seen: set[Span] = set()
    for attempts in by_call.values():
        usual = [attempt for attempt in attempts if not attempt.path.is_after_throw] or attempts
        open_ones = [attempt for attempt in usual if not attempt.path.has_answered]
        latest = max(open_ones, key=lambda attempt: attempt.path.wait, default=None)
        if latest and (wait := latest.path.waited_at) and wait not in seen:
            seen.add(wait)
            is_certain = all(attempt.path.wait is Wait.LONG for attempt in open_ones)
            yield BadAnswer("late", latest.place_after_wait, wait.first_line(), is_certain)


def late_in_files(machine: Machine, paths: list[str]) -> Iterator[BadAnswer]:
    """A late answer fails however its handler is attached, so that need not be known."""
    # A bundle is not the project's to mend, and to follow its handlers can take minutes.
    written = [path for path in paths if not machine.project.is_built(path)]
    for script in machine.project.scripts_naming(ASKER, written):
        if (key := ("late answers", script)) not in machine.root.memo:
            handlers = (Func(machine.frame(script), node) for node in _possible_handlers(script))
            machine.root.memo[key] = [fault for found in handlers for fault in _late_in(found)]
        yield from machine.root.memo[key]


def _possible_handlers(script: Script) -> list[Node]:
    """Those around a read of `agentInvoked` that use their first parameter.

    One that sets it, as a polyfill does, gives `respondWith` a meaning of its own.
    """
    writes = [m for m in syntax.members_named(script, ASKER) if syntax.assignment_to(script, m)]
    around = (
        above
        for token in script.words(ASKER)
        if token.type != "comment"
        for above in script.ancestors(token)
        if above.type in syntax.FUNCTIONS
    )
    return [
        function
        for function in dict.fromkeys(around)
        if (parameter := parameter_at(script, function, 0)) and references(parameter)
        if not any(syntax.holds(function, write) for write in writes)
    ]


def _late_in(function: Func) -> Iterator[BadAnswer]:
    event = SubmitEvent("either", True, function.span)
    run = Dispatch.of(function.frame.machine, event, function, Path(), Checks())
    # What is never cancelled may be another object, with an answer that can be given later.
    return late_answers(run) if run.cancels and not run.changes_event else iter(())
