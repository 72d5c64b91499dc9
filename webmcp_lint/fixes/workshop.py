"""What every writer of a fix is given."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from webmcp_lint.evaluate import Evaluator
from webmcp_lint.model.intents import Intent
from webmcp_lint.model.surface import Package
from webmcp_lint.source.project import Project


class Workshop(NamedTuple):
    project: Project
    package: Package
    machine: Callable[[], Evaluator]
    # The intents of all the package's findings that are shown.
    wanted: Sequence[Intent]
    # For what several intents of the package need alike.
    memo: dict[Any, Any]


class Withheld(Exception):
    """No fix is offered. The text, if any, says why and what is left to do by hand."""
