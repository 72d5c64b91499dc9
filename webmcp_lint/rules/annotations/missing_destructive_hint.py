from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.wording.consequences import irreversible


@rule(Tool, Severity.WARNING, None)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """An irreversible tool has no `destructiveHint`.

    Turn this on if agents reach the site through an MCP bridge, whose clients read that hint and
    not `consequentialHint`.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      annotations: { consequentialHint: true },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      annotations: { consequentialHint: true, destructiveHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    consequential = intent.hint(tool, "consequentialHint")
    is_irreversible = is_true(consequential) if consequential else irreversible(tool)
    if is_irreversible and intent.lacks_hint(tool, "destructiveHint"):
        yield Report(
            tool.span_of_name,
            f"{tool.label} cannot be undone but has no `destructiveHint`, "
            "so MCP clients may not warn the user",
            "Add `destructiveHint: true` to its `annotations`.",
        )
