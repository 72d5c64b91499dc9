"""When tools are registered and removed."""

from typing import NamedTuple

from webmcp_lint.model.spans import Span


class Call(NamedTuple):
    """What surrounds one `registerTool` call."""

    span: Span
    promise_dropped: bool
    in_try: bool
    feature_checked: bool


class Effect(NamedTuple):
    """An effect or mount hook that registers tools."""

    hook: str
    span: Span
    registration: Span
    aborts: bool
    unregisters: bool
    method: str
