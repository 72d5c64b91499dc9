"""The bound on the sum of all the work for one file. It grows with the size of the job."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from webmcp_lint.model import limits
from webmcp_lint.model.values import Value, walk
from webmcp_lint.source.project import Project


class FileLimitError(Exception):
    """The scan of one file has had all its steps. No question takes this for its answer."""


class FileBudget:
    """`steps` gives the evaluator's own count. Outside `of` there is no bound."""

    def __init__(self, project: Project, steps: Callable[[], int]) -> None:
        self._project = project
        self._steps = steps
        self._other_steps = 0
        self._deadline = math.inf
        self._allowed_for: set[str] = set()

    @contextmanager
    def of(self, path: str) -> Iterator[None]:
        """Work on an inner budget takes nothing from the outer one."""
        left, allowed_for = self._deadline - self._spent, self._allowed_for
        self._deadline, self._allowed_for = self._spent + limits.STEPS_PER_FILE, set()
        self.allow_for(path)
        try:
            yield
        finally:
            self._deadline, self._allowed_for = self._spent + left, allowed_for

    def count(self, steps: int) -> None:
        """Steps that the evaluator's own count leaves out."""
        self._other_steps += steps

    def check(self) -> None:
        if self._spent > self._deadline:
            raise FileLimitError

    def spend(self, steps: int) -> None:
        self.count(steps)
        self.check()

    def allow_for(self, path: str) -> None:
        """The job includes this file, as it holds a tool or a caller."""
        if path not in self._allowed_for:
            self._allowed_for.add(path)
            self._deadline += limits.STEPS_PER_BYTE * len(self._project.data(path))

    def allow_for_tools(self, count: int) -> None:
        """A short file may make many, in a loop."""
        self._deadline += limits.STEPS_PER_TOOL * count

    def allow_for_result(self, value: Value, paths: Iterable[str]) -> None:
        """What has been read was a part of the job, and so are the files that it came from."""
        self._deadline += limits.STEPS_PER_PART * sum(1 for _ in walk(value))
        for path in paths:
            self.allow_for(path)

    def allow_for_a_registration(self) -> None:
        """A plain one is still read after another has used up the file's steps."""
        self._deadline = max(self._deadline, self._spent + limits.STEPS_PER_QUESTION)

    @property
    def _spent(self) -> int:
        return self._steps() + self._other_steps
