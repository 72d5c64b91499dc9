from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent


@rule(Tool, Severity.ERROR, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool is marked both read-only and destructive or consequential.

    The browser keeps both. An agent that trusts `readOnlyHint` runs the tool without asking.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      annotations: { readOnlyHint: true, consequentialHint: true },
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
    hints = members_of(tool.annotations)
    others = [
        key for key in ("destructiveHint", "consequentialHint") if is_true(intent.hint(tool, key))
    ]
    if others and is_true(intent.hint(tool, "readOnlyHint")):
        yield Report(
            hints["readOnlyHint"].span,
            f"{tool.label} has both `readOnlyHint` and `{others[0]}`, "
            "so an agent may run it without asking",
            f"Remove `readOnlyHint` if the tool changes anything, and `{others[0]}` if not.",
            related=(Related(hints[others[0]].span, "contradicted here"),),
        )
