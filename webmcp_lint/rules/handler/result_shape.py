from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Option, Report, rule

_ADVICE = {
    "mcp": ("is not in the MCP shape", 'Return `{ content: [{ type: "text", text }] }`.'),
    "plain": (
        "is in an MCP envelope, which the browser does not unwrap",
        "Return the data itself.",
    ),
}


@rule(
    Tool,
    Severity.WARNING,
    None,
    shape=Option("mcp", {"enum": list(_ADVICE)}, "`mcp` for `{ content: [...] }`, or `plain`."),
)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A result is not in the shape that the project has chosen.

    The browser takes any value. Agents that come through an MCP bridge expect
    `{ content: [...] }`, while for the rest that envelope is only noise.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => "Found 3 books.",
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ content: [{ type: "text", text: "Found 3 books." }] }),
    });
    ```
    """
    shape = context.options["shape"]
    fault, advice = _ADVICE[shape]
    for result in tool.handler.results if tool.handler and tool.hands_on("result") else ():
        if result.kind in _ADVICE and result.kind != shape:
            yield Report(result.span, f"This result of {tool.label} {fault}", advice)
