"""Names that are registered more than once."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

# definitions  nothing shows that the two are kept apart
# list         `second` is rendered for each item of the list at `first`
# render       both are rendered by one component or page
# layout       `first` is rendered by a layout of the page that renders `second`
Cause = Literal["definitions", "list", "render", "layout"]


class Clash(NamedTuple):
    """Two registrations of one name that nothing keeps apart."""

    name: str
    first: Span
    second: Span
    certain: bool
    cause: Cause = "definitions"
    # Where the tool is, if both are copies of one.
    definition: Span | None = None
