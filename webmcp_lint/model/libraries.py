"""Packages that register tools for their users, and how each takes a definition."""

from typing import Literal, NamedTuple

Shape = Literal["tool", "list", "positional", "sdk", "define", "form"]


class Library(NamedTuple):
    """One export of one package.

    Its `shape` says what the argument is:
    tool        a definition
    list        an array of definitions
    positional  a name, a description and a function
    sdk         the export is a class with `registerTool(name, config, handler)`
    define      a definition that is only handed back
    form        the export is a component that renders a tool form
    """

    package: str
    export: str
    shape: Shape = "tool"
    # Which argument holds it (None: the last), and under which key of that argument.
    argument: int | None = 0
    key: str | None = None
    # The keys that the library takes for each field. None are needed where it supplies its own.
    execute: tuple[str, ...] = ("execute",)
    schema: tuple[str, ...] = ("inputSchema",)
    converts_zod: bool = False
    # It hands `execute` a client of its own, which can still ask the user.
    has_client: bool = False
    # The major versions that the row holds for.
    majors: range | None = None
    # The Nuxt module that makes the export a global.
    auto_import: str | None = None


_MCP_B = "@mcp-b/react-webmcp"
_EITHER = ("execute", "handler")

LIBRARIES = (
    Library("use-webmcp-tool", "useWebMCP"),
    Library("usewebmcp", "useWebMCP", execute=_EITHER, converts_zod=True),
    Library(_MCP_B, "useWebMCP", execute=("handler",), converts_zod=True, majors=range(2, 4)),
    Library(_MCP_B, "useWebMCP", converts_zod=True, majors=range(5, 100)),
    Library(_MCP_B, "useWebMCP", execute=_EITHER, converts_zod=True),
    Library(_MCP_B, "useWebMCPContext", "positional"),
    Library(
        "webmcp-react",
        "useMcpTool",
        execute=("handler",),
        schema=("input", "inputSchema"),
        converts_zod=True,
    ),
    Library("react-webmcp", "useWebMCPTool"),
    Library("react-webmcp", "useWebMCPContext", "list", key="tools"),
    Library("react-webmcp", "WebMCPForm", "form"),
    Library("react-webmcp", "WebMCPTool", execute=("onExecute",), schema=()),
    Library("react-webmcp", "WebMCP.Tool", execute=("onExecute",), schema=()),
    Library("@angular/core", "declareExperimentalWebMcpTool"),
    Library("@angular/core", "provideExperimentalWebMcpTools", "list"),
    Library(
        "@angular/forms/signals",
        "form",
        argument=None,
        key="experimentalWebMcpTool",
        execute=(),
        schema=(),
    ),
    Library("@vueuse/core", "useWebMCP", auto_import="@vueuse/nuxt"),
    Library("vue-webmcp", "useWebMCPTool", auto_import="nuxt-webmcp"),
    Library("vue-webmcp", "useWebMCPTools", "list", auto_import="nuxt-webmcp"),
    Library("vue-webmcp", "defineWebMCPTool", "define", auto_import="nuxt-webmcp"),
    Library("nuxt-mcp-b", "useMcpTool", converts_zod=True, auto_import="nuxt-mcp-b"),
    Library("svelte-webmcp", "WebMCPTool"),
    Library("astro-webmcp", "default", "list", key="customTools", execute=("executeBody",)),
    Library("webmcp-kit", "defineTool", converts_zod=True, has_client=True),
    Library("@nekuda/webmcp-sdk", "defineTool", "define"),
    Library("@nekuda/webmcp-sdk", "registerTools", "list", converts_zod=True),
    Library("@opentiny/next-sdk", "WebMcpServer", "sdk", converts_zod=True),
)
