"""What a browser saw at one address. All of its text comes from the page, and is untrusted."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple


class ServedScript(NamedTuple):
    address: str
    text: str
    # Where an inline script starts in its page, counted from 0.
    line: int = 0
    column: int = 0
    source_map: str = ""


class Caller(NamedTuple):
    """One step of a call stack. Both numbers count from 0, and the column in UTF-16 units."""

    script: ServedScript
    line: int
    column: int


class Offer(NamedTuple):
    """A tool that the browser holds."""

    # As JSON: the standard's fields, and other keys that are often mistaken for them.
    definition: dict[str, Any]
    frame: str
    is_form: bool
    # Innermost first.
    stack: tuple[Caller, ...] = ()
    exposed_to: tuple[str, ...] = ()
    # Whether the second argument holds a signal, or is one. None if the call was not seen.
    signal: Literal["given", "bare", "absent"] | None = None


class Rejection(NamedTuple):
    """A call of `registerTool` that failed."""

    name: str | None
    description: str | None
    error: str
    reason: str
    frame: str
    stack: tuple[Caller, ...]
    # It stood in front of the browser, which never got the call.
    is_by_polyfill: bool


class Markup(NamedTuple):
    """A form with a tool attribute, or the other elements that have one, as they are now."""

    html: str
    frame: str
    is_form: bool
    # The tool that the browser made of it.
    tool: str | None


class FormIssue(NamedTuple):
    """One that Chromium itself raises, such as `FormModelContextMissingToolName`."""

    kind: str
    element: str
    frame: str


class Obstacle(NamedTuple):
    """Why a frame can offer no tools.

    header    a `Permissions-Policy` header turns them off
    allow     the `<iframe>` does not allow them
    insecure  the address is no secure context
    no-api    there is no `document.modelContext`, and the browser's flag was not turned on
    """

    cause: Literal["header", "allow", "insecure", "no-api"]
    # Chromium's verdict on each of the page's origin-trial tokens for WebMCP, such as `Expired`.
    tokens: tuple[str, ...] = ()

    @property
    def is_policy(self) -> bool:
        """The frame has the API, and may not use it."""
        return self.cause in ("header", "allow")


class Visit(NamedTuple):
    asked: str
    # Where the redirects ended.
    address: str
    # Why the page was not checked, or only as far as it had come.
    failure: str | None = None
    was_redirected: bool = False
    # Why it may have more tools than were seen.
    gaps: tuple[str, ...] = ()
    # What else the user should know, such as that it opened a dialog.
    asides: tuple[str, ...] = ()
    offers: tuple[Offer, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    markup: tuple[Markup, ...] = ()
    form_issues: tuple[FormIssue, ...] = ()
    # By the address of the frame.
    obstacles: Mapping[str, Obstacle] = {}
    # The addresses of the JSON documents that it loaded.
    documents: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.asides, *self.gaps)

    @property
    def blocker(self) -> Obstacle | None:
        """What keeps the page itself from offering tools."""
        return self.obstacles.get(self.address)

    @property
    def shows_webmcp(self) -> bool:
        return bool(self.offers or self.rejections or self.markup or self.blocker)

    @property
    def is_whole(self) -> bool:
        return not (self.failure or self.gaps)


def checked_pages(visits: Iterable[Visit]) -> int:
    return len({visit.address for visit in visits if not visit.failure})
