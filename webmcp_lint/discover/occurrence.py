"""A tool together with the call or the form through which it was found."""

from collections.abc import Sequence
from functools import cached_property

from webmcp_lint.discover.duplicates.ways import Spot
from webmcp_lint.discover.lifecycle.routes import Route, routes_to
from webmcp_lint.evaluate import Point, call_chain
from webmcp_lint.model.surface import Tool
from webmcp_lint.source.syntax import JSX_TAGS


class Occurrence:
    """One tool, as it reaches one run of one registration or stands in one form."""

    def __init__(
        self,
        tool: Tool,
        at: Point | None = None,
        position: int = 0,
        is_always: bool = True,
        replaces_all: bool = False,
        branch: object = None,
        has_switch: bool = False,
    ) -> None:
        self.tool = tool
        self.at = at
        self.position = position
        # It is registered whenever its call runs.
        self.is_always = is_always
        # `provideContext` drops every earlier tool.
        self.replaces_all = replaces_all
        # For a form in markup: equal for two forms that are always rendered together.
        self.branch = branch
        # A library's `enabled` may turn it off.
        self.has_switch = has_switch
        # The code that holds it on a page.
        self.spots: Sequence[Spot] = ()

    @cached_property
    def routes(self) -> list[Route]:
        return routes_to(self.at) if self.at else []

    @cached_property
    def renderings(self) -> list[Point]:
        """The tags whose props it has. Two tags need not be on the page together."""
        bindings = (
            (env.binding for at in call_chain(self.at) for _, env in at.frame.env.links())
            if self.at
            else ()
        )
        callers = (binding.caller for binding in bindings if binding.caller)
        return [at for at in callers if at.script.within or at.node.type in JSX_TAGS]

    @cached_property
    def origin(self) -> str:
        """The file whose code asks for the registration."""
        return (list(call_chain(self.at))[-1].span if self.at else self.tool.span).file.path
