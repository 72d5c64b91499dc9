from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent


@rule(Tool, Severity.INFO)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool that plainly only reads has no `readOnlyHint`.

    An agent must assume that it changes something, and may ask the user each time. Give the hint
    as false if it does.

    An English name is trusted whatever the language of the description. A tool whose handler
    writes, navigates or sets the page's state is left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      annotations: { readOnlyHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    is_risky = any(
        is_true(intent.hint(tool, key)) for key in ("destructiveHint", "consequentialHint")
    )
    if intent.lacks_hint(tool, "readOnlyHint") and not is_risky and intent.is_plain_read(tool):
        yield Report(
            tool.span_of_name,
            f"{tool.label} looks like a pure read but has no `readOnlyHint`, "
            "so agents may ask before each call",
            "Add `annotations: { readOnlyHint: true }` if it changes nothing.",
        )
