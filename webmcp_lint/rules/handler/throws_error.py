from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.WARNING, "strict")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` throws, so the agent never learns the reason.

    The browser logs the message and gives the agent a bare `UnknownError`. A code and a message
    in the result let it correct itself.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute() {
        if (!catalogue.ready) throw new Error("The catalogue is still loading.");
        return catalogue.books;
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute() {
        if (!catalogue.ready) return { error: { code: "loading", message: "Try again." } };
        return catalogue.books;
      },
    });
    ```
    """
    for span in tool.handler.throws if tool.handler and tool.hands_on("exception") else ():
        yield Report(
            span.first_line(),
            f"{tool.label} throws here, and the agent sees only `UnknownError`",
            "Return the reason as a value: `{ error: { code, message } }`.",
        )
