from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Option, Report, rule


@rule(
    Tool,
    Severity.WARNING,
    rethrown=Option(
        False,
        {"type": "boolean"},
        "Also report a throw with no message of its own, such as `throw error`.",
        in_strict=True,
    ),
)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` throws a message that the agent never gets.

    The browser logs the message and gives the agent a bare `UnknownError`. A code and a message
    in the result let it correct itself. An error that a wrapper or a library catches is left alone.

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
    for span, own, has_message in tool.conduct.throws if tool.hands_on("exception") else ():
        if span != own:
            yield Report(
                own.first_line(),
                f"{tool.label} lets an error out here, and the agent sees only `UnknownError`",
                "Catch it, and return the reason as a value: `{ error: { code, message } }`.",
                related=(Related(span.first_line(), "it is thrown here"),),
            )
        elif has_message or context.options["rethrown"]:
            yield Report(
                span.first_line(),
                f"{tool.label} throws here, and the agent sees only `UnknownError`",
                "Return the reason as a value: `{ error: { code, message } }`.",
            )
