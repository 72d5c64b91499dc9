from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` leaves the page before it returns.

    The result then races the next page. In Chromium it is lost if the new page comes while
    `execute` still waits for something, and an agent that lives in the page may lose it even if
    nothing is awaited. A client router, a `#` address, `mailto:` and a timer are left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "open_loans",
      description: "Take the reader to the page that lists their loans.",
      execute() {
        location.assign("/loans/");
        return { opening: "/loans/" };
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "open_loans",
      description: "Take the reader to the page that lists their loans.",
      execute() {
        setTimeout(() => location.assign("/loans/"), 100);
        return { opening: "/loans/" };
      },
    });
    ```
    """
    for span, own in tool.conduct.navigations:
        yield Report(
            own,
            f"{tool.label} leaves the page before it returns, so the agent may lose the result",
            "Return first, and leave in a timer: `setTimeout(() => location.assign(url), 100)`.",
            related=(Related(span, "the page is left here"),) if span != own else (),
        )
