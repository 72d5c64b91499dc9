"""Uses of the API that a framework runs on the server."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

Framework = Literal["Astro", "Next", "Nuxt", "React Router", "Remix", "SvelteKit"]


class ServerRead(NamedTuple):
    """The first read of the entry point in a function or a script that runs on the server."""

    span: Span
    # The function, or the whole script.
    code: Span
    # The global that the server lacks.
    name: str
    framework: Framework
    # The calls, tags and imports that lead to it, from the framework's own file inwards.
    way: tuple[Span, ...]
    # An async function on the way turns the error into a rejection, which nothing waits for.
    is_unawaited: bool
    # No component of a package, which may hold back its children, is on the way.
    is_certain: bool
