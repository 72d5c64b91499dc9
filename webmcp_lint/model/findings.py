"""What a run has to say, and the edits that would mend it."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from webmcp_lint.model.spans import Span


class Severity(IntEnum):
    INFO = 1
    WARNING = 2
    ERROR = 3

    @property
    def label(self) -> str:
        return self.name.lower()


class Edit(NamedTuple):
    span: Span
    text: str


def edited(extent: Span, edits: Iterable[Edit]) -> bytes:
    """The bytes of `extent`, with the edits made. They lie within it and do not overlap."""
    file, position, end = extent
    pieces = []
    for edit in sorted(edits, key=lambda edit: edit.span.order):
        pieces += [file.data[position : edit.span.start], edit.text.encode()]
        position = edit.span.end
    return b"".join([*pieces, file.data[position:end]])


class Fix(NamedTuple):
    """Edits that are made all together or not at all. A safe fix needs no review."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool = False

    @property
    def paths(self) -> list[str]:
        return sorted({edit.span.file.path for edit in self.edits})


class Related(NamedTuple):
    span: Span
    message: str


class Finding(NamedTuple):
    rule: str
    category: str
    severity: Severity
    message: str
    help: str
    span: Span
    tool: str | None = None
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    # It rests on a value that the browser may never get.
    is_possible: bool = False
    # Why there is no fix, and what is left to do by hand.
    withheld: str | None = None
    # From `probe`: the first page on which it was seen.
    page: str | None = None
    # From `probe`, where `span` is only near the fault: text that tells it from others there.
    gist: str = ""

    @property
    def spans(self) -> tuple[Span, ...]:
        return (self.span, *(related.span for related in self.related))
