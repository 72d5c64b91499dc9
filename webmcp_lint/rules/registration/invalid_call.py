from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import BadCall
from webmcp_lint.rules.base import Context, Report, rule

_SHAPES = {
    "positional": (
        "`registerTool` is given separate arguments, as in the MCP server SDK",
        "Pass one object: `registerTool({ name, description, inputSchema, execute })`.",
    ),
    "array": ("`registerTool` is given an array", "Call it once for each tool."),
    "empty": ("`registerTool` is given no tool", "Pass `{ name, description, execute }`."),
    "detached": (
        "`registerTool` is called apart from its object",
        "Call it as `document.modelContext.registerTool(...)`, or `bind` it.",
    ),
}


@rule(BadCall, Severity.ERROR)
def check(call: BadCall, context: Context) -> Iterator[Report]:
    """`registerTool` is called in a way that the browser rejects.

    It takes one object, and must be called on the model context. A server SDK's method of the
    same name, the project's own function, and a retry after a valid call are left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool(
      "find_books",
      { description: "Find books in the catalogue by title." },
      () => ({ ok: true }),
    );
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    fault, advice = _SHAPES[call.shape]
    yield Report(call.span, f"{fault}, so it fails with a TypeError", advice)
