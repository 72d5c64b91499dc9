"""The evaluator's state: its budget, what it remembers, and the questions that it answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Binding, Env, Frame, Place, Point
from webmcp_lint.evaluate.core.hooks import Call, Models
from webmcp_lint.evaluate.core.terms import Lazy, Term
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.script import Script

T = TypeVar("T")


class LimitError(Exception):
    def __init__(self, reason: str, span: Span) -> None:
        self.unknown = Unknown(reason, span, "limit")


class NeedsCallersError(LimitError):
    """An error, and not an unknown value, so that nothing is remembered as unknown."""

    def __init__(self, span: Span) -> None:
        self.unknown = Unknown("it comes from a caller", span)


class Cell(NamedTuple):
    """A variable: where it lives, what it starts as, and the names that assign to it."""

    home: Point
    initial: Lazy
    targets: Sequence[Place]


class Machine(ABC):
    def __init__(self, project: Project, models: Models) -> None:
        self.project = project
        self.models = models
        self.root = Env(None, Binding(), None)
        self.steps = 0
        self.deadline = math.inf
        self.depth = 0
        self.seeks_callers = True
        # Code with syntax errors that a value came from.
        self.damaged: list[Place] = []
        # The work in hand, by how deep it is, and the shallowest that has been asked for again.
        self._active: dict[Hashable, int] = {}
        self._cycle = math.inf

    @abstractmethod
    def value(self, frame: Frame, node: Node) -> Term: ...

    @abstractmethod
    def variable(self, at: Point, variable: Variable) -> Term: ...

    @abstractmethod
    def member(self, at: Point, base: Term, key: Term) -> Term: ...

    @abstractmethod
    def call(self, at: Point, function: Term, given: Binding) -> Term: ...

    @abstractmethod
    def built_in_method(self, call: Call, base: Term, name: str) -> Term: ...

    @abstractmethod
    def contents(self, at: Point, term: Term, key: str | None) -> Term: ...

    @abstractmethod
    def assigned(self, at: Point, cell: Cell) -> Term: ...

    def frame(self, script: Script) -> Frame:
        return Frame(self, script, self.root)

    def at(self, place: Place) -> Point:
        return Point(Frame(self, place.script, self.root), place.node)

    def spend(self, steps: int, span: Span) -> None:
        self.steps += steps
        if self.steps > self.deadline:
            raise LimitError("it takes too many steps to evaluate", span)

    def on_budget(self, steps: int, work: Callable[[], T]) -> T:
        """Do work in at most this many steps, which also count against the work around it."""
        outer = self.deadline
        self.deadline = min(outer, self.steps + steps)
        try:
            return work()
        finally:
            self.deadline = outer

    def attempt(self, work: Callable[[], Term], steps: int = limits.STEPS_PER_VALUE) -> Term:
        """Like `on_budget`, with an unknown value in the place of an error."""
        try:
            return self.on_budget(steps, work)
        except LimitError as error:
            if self.steps > self.deadline:
                raise
            return error.unknown

    def ask(self, work: Callable[[], Term]) -> Term:
        """A side question, such as whether a test holds. It is worth few steps, and no search."""
        with self.searching_callers(False):
            return self.attempt(work, limits.STEPS_PER_QUESTION)

    def aside(self, work: Callable[[], T]) -> T:
        """Do work that is remembered for all on a budget of its own, whoever asks first."""
        steps, deadline = self.steps, self.deadline
        self.deadline = steps + limits.STEPS_PER_CALL // 4
        try:
            with self.searching_callers(True):
                return work()
        finally:
            self.steps, self.deadline = steps + (self.steps - steps) // 50, deadline

    @contextmanager
    def searching_callers(self, is_wanted: bool) -> Iterator[None]:
        """Some questions are not worth a search of the project for a parameter's callers."""
        before, self.seeks_callers = self.seeks_callers, is_wanted
        try:
            yield
        finally:
            self.seeks_callers = before

    def once(
        self, memo: dict[Hashable, Any], key: Hashable, work: Callable[[], T], on_cycle: T
    ) -> T:
        """Do the work once for each key. A result that leans on an open cycle is not kept."""
        if key in memo:
            found: T = memo[key]
            return found
        active = id(memo), key
        if active in self._active:
            self._cycle = min(self._cycle, self._active[active])
            return on_cycle
        depth = self._active[active] = len(self._active)
        outer, self._cycle = self._cycle, math.inf
        try:
            result = work()
            if self._cycle >= depth:
                memo[key] = result
            return result
        finally:
            del self._active[active]
            self._cycle = min(outer, self._cycle if self._cycle < depth else math.inf)

    def remember(self, frame: Frame, node: Node, work: Callable[[], Term]) -> Term:
        """`once` for the value of a node. One that has used up a large budget is not retried."""
        memo, start = frame.env.memo, self.steps
        found: Term | None = memo.get(node.id)
        if found is not None:
            return found
        cycle: Term = Unknown("it is defined in terms of itself", frame.span(node))
        try:
            return self.once(memo, node.id, work, cycle)
        except LimitError as error:
            is_spent = self.steps - start > limits.STEPS_PER_VALUE // 5
            if is_spent and not isinstance(error, NeedsCallersError):
                memo[node.id] = error.unknown
            raise
