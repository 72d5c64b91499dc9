"""A tool together with the call or the form through which it was found."""

from functools import cached_property

from webmcp_lint.discover.routes import Route, routes_to
from webmcp_lint.evaluate.machine import Frame, Place
from webmcp_lint.model.surface import Tool
from webmcp_lint.source import syntax


class Sighting:
    """One tool, as it reaches one registration or stands in one form."""

    def __init__(
        self,
        tool: Tool,
        frame: Frame | None = None,
        place: Place | None = None,
        position: int = 0,
        exact: bool = True,
        replaces_all: bool = False,
        branch: object = None,
    ) -> None:
        self.tool = tool
        self.frame = frame
        self.place = place
        self.position = position
        self.exact = exact
        # `provideContext` drops every earlier tool.
        self.replaces_all = replaces_all
        # For a form in markup: equal for two forms that are always rendered together.
        self.branch = branch

    @cached_property
    def routes(self) -> list[Route]:
        return routes_to(self.frame, self.place) if self.frame and self.place else []

    @cached_property
    def origin(self) -> str:
        """The file whose code asks for the registration."""
        script, node = self.place or (None, None)
        for _ in range(10):
            if not (self.frame and script and node):
                break
            binding = self.frame.env.find(syntax.function_around(script, node))
            if not (binding and binding.caller):
                break
            script, node = binding.caller
        return (script.file if script else self.tool.span.file).path
