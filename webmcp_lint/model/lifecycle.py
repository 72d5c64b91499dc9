"""When tools are registered and removed."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span


class Call(NamedTuple):
    """What surrounds one `registerTool` call."""

    span: Span
    promise_dropped: bool
    in_try: bool
    feature_checked: bool


class DeadAbort(NamedTuple):
    """A try to abort that does nothing.

    unbound  the method is taken from its controller, so that a call of it throws
    ignored  it is in a function's result, which nothing takes
    """

    kind: Literal["unbound", "ignored"]
    span: Span


class Effect(NamedTuple):
    """An effect, a mount hook or a listener for navigations that registers tools."""

    hook: str
    span: Span
    registration: Span
    aborts: bool
    unregisters: bool
    method: str
    is_listener: bool
    dead_abort: DeadAbort | None


class StaleRead(NamedTuple):
    """State that `execute` reads, and that changes without the tool being registered anew.

    unlisted  a list of dependencies lacks it
    latched   a run-once flag skips the runs that would renew it
    copied    it is a copy of a reactive value, taken once
    ref       it is in a ref that starts as the state, and that nothing updates
    """

    kind: Literal["unlisted", "latched", "copied", "ref"]
    # The list, the flag or the copy.
    span: Span
    tool: str | None
    read: Span
    name: str
    # The list can name it too.
    is_in_scope: bool = False


class Churn(NamedTuple):
    """A registration that is made again on each render.

    dependency  one of its dependencies is made anew, at `made`
    unlisted    its effect has no list of dependencies
    render      it is in the body of the component
    """

    kind: Literal["dependency", "unlisted", "render"]
    span: Span
    registration: Span
    made: Span | None = None


class Loss(NamedTuple):
    """An abort after which nothing registers the tools again.

    cached   the page is left, and may come back from the back/forward cache
    swapped  a router swaps the page, and its script does not run again
    at-once  the cleanup is called where it was meant to be returned
    spent    a later run is given the signal that is already aborted
    latched  a later run is skipped by a flag that nothing resets
    """

    kind: Literal["cached", "swapped", "at-once", "spent", "latched"]
    span: Span
    # The event, the hook or the flag.
    cause: str
    registration: Span
    abort: Span
