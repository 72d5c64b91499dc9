"""Names that are registered more than once."""

from typing import NamedTuple

from webmcp_lint.model.spans import Span


class Clash(NamedTuple):
    """Two registrations of one name that nothing keeps apart."""

    name: str
    first: Span
    second: Span
    certain: bool
