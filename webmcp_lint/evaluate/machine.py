"""The evaluator's state: what each name is bound to, the budget, and the search over callers.

A `registerTool` call inside a wrapper or a loop stands for many registrations. Evaluation starts
with no parameter or loop variable bound. Reading one raises `Fork`, and `explore` tries again
once for each caller or item. So only the callers that matter are ever looked for, and the fields
of one tool always come from the same caller and the same item.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node

from webmcp_lint.evaluate.libraries import Libraries
from webmcp_lint.evaluate.terms import Gap, Lazy, Prim, Term, either, truth
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source.guards import Guard, always_leaves
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

T = TypeVar("T")

# How many callers deep a value is chased once the tool itself is known.
_CLIMB_LIMIT = 4
_MOST_OPTIONS = 50
# A search inside a value takes as much of Python's stack as this many nested expressions.
_LEVELS_PER_SEARCH = 10


class Place(NamedTuple):
    script: Script
    node: Node

    @property
    def span(self) -> Span:
        return self.script.span(self.node)


class Binding(NamedTuple):
    """What one function, loop or class is bound to."""

    values: Sequence[Lazy] = ()
    this: Term | None = None
    # Stands for the values past the last of `values`.
    rest: Gap | None = None
    # The call that binds it. Without `values`, its arguments are read in the latest world.
    caller: Place | None = None
    # The positions at which the function's calls of itself pass something else.
    varying: frozenset[int] = frozenset()
    # For one item of a collection: its position, and whether the collection is exact.
    position: int | None = None
    exact: bool = True
    # The call whose arguments `values` are.
    source: Node | None = None


class Env:
    """A chain of bindings. A world is a link at which forks can be made."""

    __slots__ = ("binding", "is_open", "memo", "parent", "scope", "world")

    def __init__(
        self,
        scope: Node | None = None,
        binding: Binding | None = None,
        parent: "Env | None" = None,
        is_world: bool = False,
    ) -> None:
        self.scope = scope
        self.binding = binding
        self.parent = parent
        self.world: Env = self if is_world or parent is None else parent.world
        self.memo: dict[Hashable, Any] = {}
        self.is_open = False

    def find(self, scope: Node) -> Binding | None:
        env: Env | None = self
        while env is not None and env.scope != scope:
            env = env.parent
        return env.binding if env else None

    def callers(self) -> Iterator[tuple[Node, Place]]:
        """Each function that has been forked on, with the caller that was taken."""
        env: Env | None = self
        while env is not None:
            if env.scope and env.binding and env.binding.caller and not env.binding.values:
                yield env.scope, env.binding.caller
            env = env.parent


Bindings = Callable[[Env], list[Binding]]


class Fork(Exception):
    def __init__(self, scope: Node, world: Env, bindings: Bindings) -> None:
        self.scope = scope
        self.world = world
        self.bindings = bindings


class LimitError(Exception):
    def __init__(self, reason: str, span: Span) -> None:
        self.gap = Gap(reason, span, "limit")


class Machine(ABC):
    def __init__(self, project: Project, libraries: Libraries) -> None:
        self.project = project
        self.libraries = libraries
        self.root = Env()
        self.steps = 0
        self.deadline = math.inf
        self.depth = 0
        self.seeks_callers = True
        self.calling: list[Node] = []
        # Scripts whose text a value came from, to be checked for syntax errors.
        self.visited: list[Place] = []
        self._climbs = 0
        self._worlds = 0
        self._active: set[Hashable] = set()
        self._cycles: set[Hashable] = set()

    @abstractmethod
    def value(self, frame: "Frame", node: Node) -> Term: ...

    @abstractmethod
    def member(self, frame: "Frame", base: Term, key: Term, span: Span) -> Term: ...

    @abstractmethod
    def call(self, function: Term, binding: Binding, span: Span) -> Term: ...

    @abstractmethod
    def variable(self, frame: "Frame", variable: Variable, read: Node | None = None) -> Term: ...

    def at(self, script: Script, env: Env | None = None) -> "Frame":
        return Frame(self, script, env or self.root)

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
            return error.gap

    @contextmanager
    def without_callers(self) -> Iterator[None]:
        """For questions that are not worth a search of the project for callers."""
        before, self.seeks_callers = self.seeks_callers, False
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
        if key in self._active:
            self._cycles.add(key)
            return on_cycle
        self._active.add(key)
        try:
            result = work()
        finally:
            self._active.remove(key)
            self._cycles.discard(key)
        if not self._cycles:
            memo[key] = result
        return result

    def remember(
        self, memo: dict[Hashable, Any], key: Hashable, work: Callable[[], Term], on_cycle: Term
    ) -> Term:
        """Like `once`. A value that has used up a large budget is not tried again."""
        start = self.steps
        try:
            return self.once(memo, key, work, on_cycle)
        except LimitError as error:
            if self.steps - start > limits.STEPS_PER_VALUE // 5:
                memo[key] = error.gap
            raise

    def explore(
        self, frame: "Frame", work: Callable[["Frame"], T], within: Node | None = None
    ) -> list[T]:
        """Do the work once for each way of binding what it reads.

        A scope around `within` is left for the frame's own world to fork on.
        """
        before, self._worlds = self._worlds, 0
        self.depth += _LEVELS_PER_SEARCH
        try:
            return self._explore(frame, Env(parent=frame.env, is_world=True), work, within)
        finally:
            self.depth -= _LEVELS_PER_SEARCH
            self._worlds = before

    def _explore(
        self, frame: "Frame", world: Env, work: Callable[["Frame"], T], within: Node | None
    ) -> list[T]:
        self._worlds += 1
        if self._worlds > limits.TOOLS_PER_CALL * 2:
            reason = f"it runs for over {limits.TOOLS_PER_CALL:,} callers and items"
            raise LimitError(reason, frame.script.extent.at_start())
        world.is_open = True
        forks: list[Fork] = []
        try:
            while True:
                try:
                    if not forks:
                        return [work(frame.within(world))]
                    results = []
                    for binding in forks[-1].bindings(world):
                        child = Env(forks[-1].scope, binding, world, is_world=True)
                        results += self._explore(frame, child, work, within)
                    return results
                except Fork as fork:
                    if fork.world is not world:
                        raise
                    if within and frame.env.world.is_open and _encloses(frame, fork.scope, within):
                        raise Fork(fork.scope, frame.env.world, fork.bindings) from None
                    if any(fork.scope == earlier.scope for earlier in forks):
                        world.is_open = False
                    else:
                        forks.append(fork)
        finally:
            world.is_open = False

    def over(
        self, frame: "Frame", scope: Node, bindings: Bindings, read: Callable[["Frame"], Term]
    ) -> Term:
        """Read a name of an unbound scope: fork if that is possible, else give every option."""
        if frame.env.is_open:
            raise Fork(scope, frame.env, bindings)
        span = frame.span(scope)
        if self._climbs >= _CLIMB_LIMIT:
            return Gap("it is passed down through too many callers", span.first_line())
        self._climbs += 1
        try:
            every = bindings(frame.env)
            worlds = [Env(scope, binding, frame.env, True) for binding in every[:_MOST_OPTIONS]]
            found = [read(frame.within(world)) for world in worlds]
            if len(every) > _MOST_OPTIONS:
                found.append(Gap("it has too many possible values", span.first_line()))
            return either(found, span)
        finally:
            self._climbs -= 1


def _encloses(frame: "Frame", scope: Node, node: Node) -> bool:
    return scope == node or scope in frame.script.ancestors(node)


class Frame(NamedTuple):
    """Where evaluation stands: one script, with one set of bindings."""

    machine: Machine
    script: Script
    env: Env

    def value(self, node: Node) -> Term:
        return self.machine.value(self, node)

    def attempt(self, node: Node) -> Term:
        """A side question, such as what is called here. It is not worth many steps."""
        return self.machine.attempt(lambda: self.value(node), limits.STEPS_PER_QUESTION)

    def lazy(self, node: Node) -> Lazy:
        return Lazy(lambda: self.machine.value(self, node), self.script.span(node))

    def span(self, node: Node) -> Span:
        return self.script.span(node)

    def text(self, node: Node) -> str:
        return self.script.text(node)

    def within(self, env: Env) -> "Frame":
        return Frame(self.machine, self.script, env)

    def bind(self, scope: Node, binding: Binding) -> "Frame":
        return self.within(Env(scope, binding, self.env))

    def passes(self, guards: list[Guard]) -> bool | None:
        """Whether code behind these guards runs. None if only running it would tell."""
        outcome: bool | None = True
        for guard in reversed(guards):
            found = truth(self.attempt(guard.node)) if guard.kind == "test" else None
            if guard.kind == "case":
                found = self._takes_case(guard.node)
            if found is None:
                outcome = None
            elif found != guard.outcome:
                return False
        return outcome

    def _takes_case(self, case: Node) -> bool | None:
        body = self.script.parent(case)
        switch = body and self.script.parent(body)
        subject = self.value(field(switch, "value")) if switch else None
        if not isinstance(subject, Prim):
            return None
        cases = parts(body)
        labels = [self.value(v) if (v := c.child_by_field_name("value")) else None for c in cases]
        if not all(label is None or isinstance(label, Prim) for label in labels):
            return None
        same = [
            n
            for n, label in enumerate(labels)
            if isinstance(label, Prim) and label.value == subject.value
        ]
        entered = same or [n for n, label in enumerate(labels) if label is None]
        if not entered or entered[0] > cases.index(case):
            return False
        before = cases[entered[0] : cases.index(case)]
        return not any(always_leaves(parts(other)[-1]) for other in before if parts(other))
