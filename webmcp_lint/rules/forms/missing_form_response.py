from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool form's submit handler calls `preventDefault` and never `respondWith`.

    The page does its work, and the agent's call is rejected. A handler that hands the event on is
    left alone.

    ## Bad

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", (event) => {
        event.preventDefault();
        search();
      });
    </script>
    ```

    ## Good

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", (event) => {
        event.preventDefault();
        const found = search();
        if (event.agentInvoked) event.respondWith(found);
      });
    </script>
    ```
    """
    if tool.form and tool.form.unanswered:
        yield Report(
            tool.form.unanswered,
            f"The submission of {tool.label} is cancelled and never answered, "
            "so the agent's call fails",
            "Call `event.respondWith(promise)` when `event.agentInvoked` (in React, "
            "on `nativeEvent`).",
            related=(Related(tool.span, "the tool form"),),
        )
