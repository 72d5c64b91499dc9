"""What every writer of a fix is given."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.surface import Package
from webmcp_lint.source.project import Project

_Given = TypeVarTuple("_Given")
_Answer = TypeVar("_Answer")


class Workshop(NamedTuple):
    project: Project
    package: Package
    machine: Callable[[], Evaluator]
    # The intents of all the package's findings that are shown.
    wanted: Sequence[Intent]
    # What `once_per_package` keeps.
    memo: dict[Any, Any]

    def own_files_with(self, *words: str) -> list[str]:
        """Those of the package that have any of the words."""
        paths = sorted({path for word in words for path in self.project.mentioning(word)})
        return [p for p in paths if self.project.packages.root_of_file(p) == self.package.root]


def once_per_package(
    work: Callable[[*_Given, Workshop], _Answer],
) -> Callable[[*_Given, Workshop], _Answer]:
    """For what several intents of a package need alike."""

    def kept(*given: *tuple[*_Given, Workshop]) -> _Answer:
        key, memo = (work, *given[:-1]), given[-1].memo
        if key not in memo:
            memo[key] = work(*given)
        answer: _Answer = memo[key]
        return answer

    return kept


class Withheld(Exception):
    """No fix is offered. The text, if any, says why and what is left to do by hand."""
