from collections.abc import Iterator

from webmcp_lint.model.access import UnknownApi
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import shorten
from webmcp_lint.rules.base import Context, Report, rule

_UNLESS = {
    "": "",
    "script": " unless a script from elsewhere defines it",
    "extension": " unless an extension or a host app defines it",
}


@rule(UnknownApi, Severity.ERROR)
def check(api: UnknownApi, context: Context) -> Iterator[Report]:
    """Tools are handed to an object or a method that the browser does not have.

    Articles and generated code show names that were never the API: `window.modelContext`,
    `navigator.mcp`, `navigator.mcpActions`, `document.webmcp`, `modelContext.addTool`,
    `modelContext.registerTools`. Behind a feature test the page then offers no tools and shows no
    error. Each name is reported once in a file.

    | Case | Result |
    |---|---|
    | The project defines the name, or the call is a fallback beside the real API | Nothing |
    | An unknown dependency or a loaded script has a name about MCP, agents or polyfills | Nothing |
    | The package loads any other script that cannot be read | A warning; nothing for a global such as `window.mcp` |
    | It is a global that an extension may add, such as `window.mcp` | A warning |

    ## Bad

    ```js
    if ("mcp" in navigator) navigator.mcp.registerTool(findBooks);
    ```

    ## Good

    ```js
    await document.modelContext?.registerTool(findBooks);
    ```
    """  # noqa: E501
    yield Report(
        api.span,
        f"Chrome has no `{shorten(api.name)}`, so agents never get these tools{_UNLESS[api.doubt]}",
        f"Call `{context.target.owner}.modelContext.registerTool(tool)` once for each tool"
        f"{'' if api.is_method else ', and change any feature test too'}. "
        "A tool has `name`, `description`, `inputSchema` and `execute`.",
        related=tuple(Related(span, "also used here") for span in api.others[:3]),
        at_most=Severity.WARNING if api.doubt else Severity.ERROR,
    )
