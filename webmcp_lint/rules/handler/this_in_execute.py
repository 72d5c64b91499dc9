from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` uses `this`, which is never the tool.

    The browser calls the function on its own, so `this` is undefined and the call throws. An
    arrow function, a bound function, and one that a wrapper or a library calls on the tool are
    left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      books: ["Dune", "Emma"],
      execute() { return this.books; },
    });
    ```

    ## Good

    ```js
    const books = ["Dune", "Emma"];
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => books,
    });
    ```
    """
    library = tool.library
    loses_this = library is None or library.behaviour.keeps_this is False
    if tool.handler and tool.handler.uses_this and loses_this:
        yield Report(
            tool.handler.uses_this,
            f"{library.label} does not pass the tool as `this`, so {tool.label} fails here"
            if library
            else f"The browser calls `execute` without a `this`, so {tool.label} fails here",
            "Use an arrow function or `.bind(...)`, or refer to the object by its name.",
        )
