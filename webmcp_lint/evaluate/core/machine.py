"""The evaluator's state: its budget, what it remembers, and the questions that it answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node

from webmcp_lint.evaluate.core.file_budget import FileBudget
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
        # An object's trail ends where its file exports it, and it counts as handed on there.
        self.is_rough = False
        # What is left for the work that `aside` does in the middle of other such work.
        self.spare_steps = limits.SPARE_STEPS
        # The steps and the spare steps that are left for the walks of this file's handlers.
        self._for_handlers = limits.STEPS_FOR_HANDLERS, limits.SPARE_STEPS
        self.file_budget = FileBudget(project, lambda: self.steps)
        # Code with syntax errors that a value came from.
        self.damaged: list[Place] = []
        # The work in hand, by how deep it is, and the shallowest that has been asked for again.
        self._active: dict[Hashable, int] = {}
        self._cycle = math.inf
        # Results that lean on open work, which are good for as long as that is open.
        self._provisional: dict[Hashable, tuple[Any, float, bool]] = {}
        self._leaning_on: dict[float, list[Hashable]] = {}
        self._is_cut_short = False
        self._is_aside = False
        # How often `spare_steps` were too few, and how many questions may yet be asked again.
        self._starved, self._retries_left = 0, limits.RETRIED_QUESTIONS
        # The work in hand draws on `spare_steps`.
        self.is_minor = False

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

    @property
    def is_thorough(self) -> bool:
        """False inside a side question."""
        return self.seeks_callers and not self.is_rough and not self._is_aside

    def renew_allowances(self) -> None:
        """Each file gets its own, so that a costly one leaves the next as it would be alone."""
        self.spare_steps, self._retries_left = limits.SPARE_STEPS, limits.RETRIED_QUESTIONS
        self._for_handlers = limits.STEPS_FOR_HANDLERS, limits.SPARE_STEPS

    @contextmanager
    def for_handlers(self) -> Iterator[None]:
        """Work with allowances of its own, which takes no steps from the reading of values."""
        before = self.steps, self.deadline, self.spare_steps
        allowed, self.spare_steps = self._for_handlers
        self.deadline = end = self.steps + allowed
        try:
            yield
        finally:
            self._for_handlers = end - self.steps, self.spare_steps
            self.file_budget.count(self.steps - before[0])
            self.steps, self.deadline, self.spare_steps = before

    def spend(self, steps: int, span: Span) -> None:
        self.steps += steps
        if self.steps > self.deadline:
            raise LimitError("it takes too many steps to evaluate", span)

    def scripts_in(self, path: str) -> list[Script]:
        """The scripts of a file that a search has picked. Parsing counts against minor work."""
        document = self.project.document(path)
        if document and document.scripts and self.is_minor:
            self.spend(len(document.file.data) // 50, document.scripts[0].extent)
        return document.scripts if document else []

    def on_budget(self, steps: int, work: Callable[[], T]) -> T:
        """Do work in at most this many steps, which also count against the work around it."""
        self.file_budget.check()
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

    def gather(self, found: Iterable[T]) -> list[T]:
        """As many of the items as the steps for one value yield."""
        kept: list[T] = []
        with suppress(LimitError):
            self.on_budget(limits.STEPS_PER_VALUE, lambda: kept.extend(found))
        return kept

    def ask(self, work: Callable[[], Term]) -> Term:
        """A side question, such as whether a test holds. It is worth few steps, and no search."""
        was_cut_short, is_thorough, starved = self._is_cut_short, self.is_thorough, self._starved
        sought_callers, self.seeks_callers = self.seeks_callers, False
        try:
            found = self.attempt(work, limits.STEPS_PER_QUESTION)
            if is_thorough and self._starved > starved and self._retries_left > 0:
                self._retries_left -= 1
                found = self.attempt(work, limits.STEPS_PER_WALK)
            return found
        finally:
            self.seeks_callers = sought_callers
            self._is_cut_short = was_cut_short or (self.is_rough and self._is_cut_short)

    def aside(self, work: Callable[[], T], script: Script) -> T | None:
        """Do work that is remembered for all on a budget of its own. None if that is too small."""
        steps, deadline, was_aside = self.steps, self.deadline, self._is_aside
        # Work on the side of a side question draws on one allowance for the whole file.
        is_minor = was_aside or deadline - steps <= limits.STEPS_PER_QUESTION
        is_spent = is_minor and self.spare_steps <= 0
        # A long script may have a long list, each item of which takes steps.
        allowed = max(limits.SPARE_STEPS // 2, len(script.data) // 2)
        self.deadline = steps + (self.spare_steps // 2 if is_minor else allowed)
        self.deadline = max(self.deadline, min(deadline, steps + limits.STEPS_PER_GLANCE))
        was_minor, self._is_aside, self.is_minor = self.is_minor, True, is_minor
        try:
            with self.searching_callers(self.seeks_callers or not self.is_rough):
                return work()
        except NeedsCallersError:
            self.cut_short()
            return None
        except LimitError:
            if is_minor and (self.is_rough or not was_aside):
                self.cut_short()  # a main question has more steps, and may try again
                self._starved += 1
            return None
        finally:
            spent = self.steps - steps
            self.spare_steps -= spent if is_minor else 0
            kept = spent if is_spent else spent // 50
            self.steps = steps + kept
            self.file_budget.count(spent - kept)
            self.deadline, self._is_aside, self.is_minor = deadline, was_aside, was_minor

    @contextmanager
    def roughly(self) -> Iterator[None]:
        """For questions whose asker makes do with a value that other files may have changed."""
        before = self.is_rough, self._is_cut_short
        self.is_rough = True
        try:
            yield
        finally:
            self.is_rough, self._is_cut_short = before

    @contextmanager
    def nearby(self) -> Iterator[None]:
        """Roughly, and with no search for callers."""
        with self.roughly(), self.searching_callers(False):
            yield

    def cut_short(self) -> None:
        """The work in hand is rougher than it could be, so it is kept only for rough questions."""
        self._is_cut_short = True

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
        found: T
        if key in memo:
            found = memo[key]
            return found
        if self.is_rough and ("rough", key) in memo:
            found, self._is_cut_short = memo["rough", key], True
            return found
        active = id(memo), key
        if active in self._active:
            self._cycle = min(self._cycle, self._active[active])
            return on_cycle
        if active in self._provisional:
            found, cycle, is_cut_short = self._provisional[active]
            if self.is_rough or not is_cut_short:
                self._cycle = min(self._cycle, cycle)
                self._is_cut_short |= is_cut_short
                return found
        depth = self._active[active] = len(self._active)
        outer, self._cycle = self._cycle, math.inf
        was_cut_short, self._is_cut_short = self._is_cut_short, False
        try:
            found = work()
            if self._cycle >= depth:
                memo[("rough", key) if self._is_cut_short else key] = found
            else:
                self._provisional[active] = found, self._cycle, self._is_cut_short
                self._leaning_on.setdefault(self._cycle, []).append(active)
            return found
        finally:
            del self._active[active]
            for leaning in self._leaning_on.pop(depth, ()):
                self._provisional.pop(leaning, None)
            self._cycle = min(outer, self._cycle if self._cycle < depth else math.inf)
            self._is_cut_short |= was_cut_short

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
