from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` returns nothing, or something that JSON cannot hold.

    The agent then gets the text `undefined` or an empty object, and cannot tell whether the call
    worked. A `Response`, a `Map`, a `Set`, an `Error` and an element all come out empty, and a
    BigInt makes the call fail. A result that a wrapper or a library formats is left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => fetch("/api/books"),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: async () => (await fetch("/api/books")).json(),
    });
    ```
    """
    if tool.handler is None or not tool.hands_on("result"):
        return
    results = tool.handler.results
    is_always = all(result.kind == "nothing" for result in results)
    for result in [result for result in results if is_always or result.is_handed_back][:1]:
        yield Report(
            result.span,
            f"{tool.label} returns nothing, so the agent gets `undefined` and cannot "
            "tell if it worked",
            "Return a short message or an object that says what happened.",
        )
    for result in results:
        if result.kind == "refused":
            yield Report(
                result.span,
                f"{tool.label} returns {result.label}, which JSON cannot hold, so the call fails",
                "Turn it into text with `String(...)`.",
            )
        elif result.kind == "emptied":
            yield Report(
                result.span,
                f"{tool.label} returns {result.label}, which reaches the agent as `{{}}`",
                "Return plain data: a string, or an object or array that JSON can hold.",
            )
