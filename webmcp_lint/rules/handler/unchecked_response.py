from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule

_OUTCOMES = {
    "read": "a server's error is read as if it were data",
    "passed": "the agent gets a server's error as if it were the result",
    "ignored": "a request that the server refuses passes for done",
}


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` uses the reply to a `fetch` without looking at its status.

    `fetch` does not reject on a 404 or a 500. It is enough to look at `ok` or `status`, in a helper
    too, or at the body's own `error` or the like. Where the whole body is only handed to the agent,
    which may then see the error for itself, this is an info.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "count_loans",
      description: "Count the books that the reader has on loan.",
      annotations: { readOnlyHint: true },
      async execute() {
        const reply = await fetch("/api/loans");
        return { count: (await reply.json()).length };
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "count_loans",
      description: "Count the books that the reader has on loan.",
      annotations: { readOnlyHint: true },
      async execute() {
        const reply = await fetch("/api/loans");
        if (!reply.ok) return { error: `The library answered ${reply.status}.` };
        return { count: (await reply.json()).length };
      },
    });
    ```
    """
    for reply in tool.conduct.replies:
        yield Report(
            reply.span,
            f"{tool.label} never looks at the status of this reply, so {_OUTCOMES[reply.use]}",
            "If `response.ok` is false, return an error with `response.status`.",
            at_most=Severity.INFO if reply.use == "passed" else Severity.WARNING,
        )
