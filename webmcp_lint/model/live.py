"""What `probe` finds beyond definitions, and its account of the run."""

from collections.abc import Sequence
from typing import NamedTuple

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.visits import Obstacle, Visit


class Refusal(NamedTuple):
    """The browser did not take a script's tool, or a form's."""

    span: Span
    name: str | None
    # The browser's own words. Both are empty for a form, which it passes over in silence.
    error: str
    reason: str
    page: str
    # What keeps its frame from offering any tool.
    obstacle: Obstacle | None = None
    # The call, where `span` is the definition.
    call: Span | None = None
    # For a form: its frame has another tool of that name.
    is_taken: bool = False
    is_by_polyfill: bool = False
    # It tells a tool with no name from others.
    description: str | None = None


class BlockedPage(NamedTuple):
    span: Span
    page: str
    obstacle: Obstacle
    # The tools that it tried to offer.
    lost: tuple[str, ...]


class NeverOffered(NamedTuple):
    span: Span
    tool: Tool


SEEN_BY_A_BROWSER = (Refusal, BlockedPage, NeverOffered)


class Overlap(NamedTuple):
    """The names of the tools, by where they were found."""

    both: list[str]
    source_only: list[str]
    browser_only: list[str]


class Survey(NamedTuple):
    visits: Sequence[Visit]
    # None if no source was given.
    overlap: Overlap | None
