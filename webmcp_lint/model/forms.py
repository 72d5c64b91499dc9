"""Tool forms, their controls, and the attributes that make them."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span


class Field(NamedTuple):
    """One control of a tool form."""

    name: str | None
    type: str
    span: Span
    autocomplete: str
    lost: Literal["unnamed", "shared", "unfillable"] | None


class Form(NamedTuple):
    span: Span
    fields: tuple[Field, ...]
    autosubmit: Span | None
    # Where a submit handler cancels the submission and never answers the agent.
    unanswered: Span | None


class Attribute(NamedTuple):
    """A markup attribute that has to do with tools, on an element that is no component."""

    name: str
    span: Span
    element: str
    # Its text, where the markup gives it literally.
    text: str | None
    siblings: frozenset[str]
