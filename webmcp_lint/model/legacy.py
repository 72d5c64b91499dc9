"""Uses of an API that browsers no longer have."""

from dataclasses import dataclass
from typing import NamedTuple

from webmcp_lint.model.intents import Intent
from webmcp_lint.model.spans import Span


class LegacyRead(NamedTuple):
    """A file looks for the API on `navigator` alone."""

    span: Span
    others: tuple[Span, ...]


class NavigatorFirst(NamedTuple):
    """`navigator.modelContext ?? document.modelContext`, where a polyfill hides the browser."""

    span: Span


class MethodUse(NamedTuple):
    """A call of a method that not every version has, with no newer way beside it."""

    method: str
    span: Span
    guarded: bool
    # The objects on which the call may have found the API.
    owners: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Migrate(Intent):
    """Move this use to today's API, with all else that must change along with it."""

    use: LegacyRead | MethodUse
