"""What keeps a page from reaching the API at all."""

from datetime import datetime
from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

# What might still define a name, unseen.
Doubt = Literal["", "script", "extension"]


class ExpiredToken(NamedTuple):
    """The last of a page's origin-trial tokens to expire. `use` puts it on the page."""

    span: Span
    expiry: datetime
    use: Span


class UnknownApi(NamedTuple):
    """One file's uses of an object, or of a method of the model context, that no browser has."""

    span: Span
    # As in `navigator.mcp` or `document.modelContext.addTool`.
    name: str
    is_method: bool
    others: tuple[Span, ...]
    doubt: Doubt
