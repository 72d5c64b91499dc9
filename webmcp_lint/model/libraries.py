"""The table of libraries: how each takes a definition, and what each version does with it.

`tests/test_library_table.py` runs the rows in Chromium. A row that it cannot run says so.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from webmcp_lint.model.behaviours import (
    UNCONVERTED,
    Behaviour,
    Conversions,
    PolyfillRow,
    Supply,
    agreed,
    rows_for,
)
from webmcp_lint.model.standard import CONFIRM, PROVIDE
from webmcp_lint.model.versions import Version, version_range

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
    # The Nuxt module that makes the export a global.
    auto_import: str | None = None
    # What the project has installed, and all that is known of every version which that may be.
    version: Version = Version()
    behaviour: Behaviour = Behaviour()

    @property
    def label(self) -> str:
        return f"`{self.package}` {self.version.label}".rstrip()

    def at_version(self, version: Version) -> "Library":
        rows = rows_for(version, BEHAVIOURS.get(self.package, ()))
        behaviour = agreed(rows) if rows else Behaviour()
        key = behaviour.callback_key if self.shape == "tool" else None
        execute = (key,) if key else self.execute
        return self._replace(execute=execute, version=version, behaviour=behaviour)


_MCP_B = "@mcp-b/react-webmcp"
_EITHER = ("execute", "handler")

LIBRARIES = (
    Library("use-webmcp-tool", "useWebMCP"),
    Library("usewebmcp", "useWebMCP", execute=_EITHER, converts_zod=True),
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

_OPTIONAL = frozenset(("title", "outputSchema", "annotations", "exposedTo"))
# Only a schema that can give its own JSON Schema is converted. Any other is emptied, or refused.
_OWN_JSON_OR_EMPTY = UNCONVERTED._replace(
    zod3="empty",
    zod4_0="empty",
    zod4_2="converted",
    zod_mini="empty",
    valibot="empty",
    arktype="throws",
)
_OWN_JSON_OR_THROWS = UNCONVERTED._replace(
    zod3="throws", zod4_0="throws", zod4_2="converted", zod_mini="throws", valibot="throws"
)
_ZOD3_SHAPES = UNCONVERTED._replace(zod3_shape="converted", zod4_shape="untyped")
_ALL_OF_ZOD = UNCONVERTED._replace(
    zod3="converted",
    zod4_0="converted",
    zod4_2="converted",
    zod_mini="converted",
    zod3_shape="converted",
    zod4_shape="converted",
    arktype="throws",
)

_MCP_B_0 = Behaviour(
    callback_key="handler",
    reads_document=False,
    brings_polyfill=True,
    second_argument=(),
    drops=frozenset(("title", "exposedTo")),
    keeps_this=False,
    input_schemas=Conversions(zod3="throws", zod3_shape="converted"),
    output_schemas=Conversions(zod3="throws", zod3_shape="converted"),
    takes_dependencies=False,
)
_MCP_B_1 = _MCP_B_0._replace(takes_dependencies=True)
_MCP_B_2 = _MCP_B_1._replace(
    input_schemas=_ZOD3_SHAPES,
    output_schemas=_ZOD3_SHAPES,
    passes_on=frozenset(("annotations",)),
)
_MCP_B_2_3 = _MCP_B_2._replace(
    input_schemas=_OWN_JSON_OR_EMPTY._replace(
        zod3_shape="converted", zod4_shape="untyped", arktype="empty"
    ),
    output_schemas=Conversions(zod4_2="raw", zod3_shape="converted", json_schema="raw"),
)
_MCP_B_4 = _MCP_B_2._replace(
    reads_document=True,
    brings_polyfill=False,
    input_schemas=_OWN_JSON_OR_EMPTY._replace(zod3_shape="converted", zod4_shape="converted"),
    output_schemas=_ALL_OF_ZOD,
)
_MCP_B_5 = _MCP_B_4._replace(
    callback_key="execute",
    keeps_this=True,
    input_schemas=_OWN_JSON_OR_THROWS,
    output_schemas=UNCONVERTED,
)
_THIN_HOOK = Behaviour(
    reads_document=True,
    brings_polyfill=False,
    second_argument=(),
    passes_on=frozenset(("inputSchema", "annotations")),
    drops=_OPTIONAL - {"annotations"},
    keeps_this=True,
    input_schemas=UNCONVERTED,
)
_HANDS_ALL_ON = _THIN_HOOK._replace(
    passes_on=_THIN_HOOK.passes_on | {"outputSchema", "result", "exception"},
    drops=frozenset(("title", "exposedTo")),
    output_schemas=UNCONVERTED,
)
_ANGULAR = _HANDS_ALL_ON._replace(
    second_argument=("signal",),
    passes_on=_HANDS_ALL_ON.passes_on | {"title"},
    drops=frozenset(("exposedTo",)),
)
_NUXT = Behaviour(
    reads_document=False,
    brings_polyfill=True,
    passes_on=frozenset(("inputSchema", "result", "exception")),
    drops=_OPTIONAL,
    input_schemas=UNCONVERTED,
)

# Each package's rows, oldest first. Nothing is known of a version that has no row.
BEHAVIOURS: Mapping[str, Sequence[tuple[str, Behaviour]]] = {
    # A row made by `agreed` is not run. It lies between two that are.
    _MCP_B: (
        ("<0.3", _MCP_B_0),
        ("0.3 - 0", agreed([_MCP_B_0, _MCP_B_1])),
        ("1.0 - 1.1", _MCP_B_1),
        ("1.2 - 1.5", agreed([_MCP_B_1, _MCP_B_2])),
        ("1.6", _MCP_B_2._replace(output_schemas=UNCONVERTED)),
        ("1.7 - 1", agreed([_MCP_B_1, _MCP_B_2])),
        ("2.0", _MCP_B_2),
        ("2.1 - 2.2", agreed([_MCP_B_2, _MCP_B_2_3])),
        ("2.3 - 2", _MCP_B_2_3),
        ("3", agreed([_MCP_B_2_3, _MCP_B_4])),
        ("4", _MCP_B_4),
        ("5", _MCP_B_5),
    ),
    "usewebmcp": (("5", _MCP_B_5),),
    "use-webmcp-tool": (("0.2", _THIN_HOOK._replace(keeps_this=False)),),
    # It takes a function for a getter, and a type of arktype is one.
    "@vueuse/core": (
        ("15", _THIN_HOOK._replace(input_schemas=UNCONVERTED._replace(arktype="empty"))),
    ),
    "@angular/core": (("22", _ANGULAR),),
    "react-webmcp": (("<0.4", _HANDS_ALL_ON._replace(reads_document=False)),),
    # Not run: read in its source.
    "webmcp-kit": (("<=0.1.1", Behaviour(reads_document=False)),),
    "nuxt-mcp-b": (("1", _NUXT),),
}

_NAVIGATOR, _BOTH = ("navigator",), ("document", "navigator")
_SETS = (PROVIDE, "clearContext", "unregisterTool")
_BRIDGE = ("listTools", "unregister")


def _old_polyfill(
    methods: tuple[str, ...], client: tuple[str, ...], schemas: Conversions, has_bridge: bool
) -> PolyfillRow:
    """One that does not know of `document.modelContext`, and so acts alike in every browser."""
    supply = Supply(_NAVIGATOR, methods, client, input_schemas=schemas)
    return PolyfillRow(supply, supply, has_bridge)


def _global(*methods: str) -> PolyfillRow:
    """Versions 3 and 4 hand the browser a tool as it is written."""
    with_native = Supply(_BOTH, methods)
    without = Supply(_BOTH, methods, (CONFIRM,), input_schemas=_ALL_OF_ZOD)
    return PolyfillRow(with_native, without, has_bridge=True)


_NEW_HINTS = ("consequentialHint", "debugging")
_GLOBAL_5 = Supply(_BOTH, ("listTools",), (), input_schemas=_OWN_JSON_OR_THROWS)
_GLOBAL_2 = _old_polyfill((*_SETS, *_BRIDGE), (CONFIRM,), _ALL_OF_ZOD, True)
_STRICT_3 = Supply(_BOTH, ("unregisterTool",), (CONFIRM,), input_schemas=_OWN_JSON_OR_EMPTY)

POLYFILLS: Mapping[str, Sequence[tuple[str, PolyfillRow]]] = {
    "@mcp-b/global": (
        (
            "<1.6",
            _old_polyfill((*_SETS, *_BRIDGE), (), _ZOD3_SHAPES._replace(zod4_shape=None), True),
        ),
        ("1.6 - 2", _GLOBAL_2),
        ("3", _global("unregisterTool", *_BRIDGE)),
        ("4", _global("unregisterTool", "listTools")),
        ("5", PolyfillRow(_GLOBAL_5._replace(drops=_NEW_HINTS), _GLOBAL_5, has_bridge=True)),
    ),
    "@mcp-b/webmcp-polyfill": (
        ("<3", _old_polyfill(_SETS, (CONFIRM,), _OWN_JSON_OR_EMPTY, False)),
        ("3 - 4", PolyfillRow(Supply(), _STRICT_3)),
        ("5", PolyfillRow(Supply(), Supply(_BOTH, (), ()))),
    ),
    "webmcp-polyfill": (("<0.0.3", _old_polyfill(_SETS, (), UNCONVERTED, False)),),
    # It loads `@mcp-b/global` 2.
    "nuxt-mcp-b": (("1", _GLOBAL_2),),
    "@opentiny/next-sdk": (),
}
# What a hook that brings a polyfill may have brought.
BROUGHT_POLYFILL = tuple(rows_for(version_range("<3"), POLYFILLS["@mcp-b/global"]))
