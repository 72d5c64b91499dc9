"""Tool forms, their controls, and the attributes that make them."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

# trap    its markup keeps people from it for good
# hidden  people do not see it, or Tab skips it, for any reason
Hiding = Literal["trap", "hidden"]


class Field(NamedTuple):
    """One control of a tool form."""

    name: str | None
    type: str
    span: Span
    autocomplete: str
    lost: Literal["unnamed", "shared", "unfillable"] | None
    hiding: Hiding | None = None
    # Its id, its placeholder and the words of its labels, as far as they are known.
    wording: str = ""
    # Its `toolparamdescription`. Empty if that cannot be read.
    instruction: str | None = None
    # Its `toolparamdescription` stands on a label or a wrapper, where it has no effect.
    is_described_amiss: bool = False
    is_offered: bool = False


class Unanswered(NamedTuple):
    """A submit handler leaves the agent's call without an answer.

    never        `span` cancels the submission, and nothing answers
    action       `span` gives React a function to run in its place, and nothing answers
    sometimes    `span` is the `return` or the test by which one way goes past the answer
    wrong-event  `span` looks on React's event for what only the browser's has
    """

    kind: Literal["never", "action", "sometimes", "wrong-event"]
    span: Span


class BadAnswer(NamedTuple):
    """A call of `respondWith` that throws.

    uncancelled  nothing has cancelled the submission yet. `cause` does so afterwards
    late         the event is over, as `cause` has waited
    unasked      a person has submitted the form
    """

    kind: Literal["uncancelled", "late", "unasked"]
    span: Span
    cause: Span | None = None
    is_certain: bool = True


class Form(NamedTuple):
    span: Span
    fields: tuple[Field, ...]
    # Its `toolautosubmit`, if that surely reaches the page.
    autosubmit: Span | None
    unanswered: Unanswered | None
    # The name of a `toolautosubmit` that React does not render.
    dropped: Span | None = None


class Attribute(NamedTuple):
    """A markup attribute that has to do with tools, on an element that is no component."""

    name: str
    span: Span
    element: str
    # Its text, where the markup gives it literally.
    text: str | None
    siblings: frozenset[str]
    # It is given a boolean, and so React does not render it.
    is_dropped: bool = False
