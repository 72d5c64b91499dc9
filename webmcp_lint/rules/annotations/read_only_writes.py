from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool is marked read-only, yet its name, its description or its code says that it writes.

    An agent runs a read-only tool without asking. In code, a PUT, PATCH or DELETE request and a
    write to web storage count. A POST does not, as searches and queries use it too.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "delete_review",
      description: "Delete the user's review of the open book.",
      annotations: { readOnlyHint: true },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "delete_review",
      description: "Delete the user's review of the open book.",
      annotations: { consequentialHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    contradicted = any(
        is_true(intent.hint(tool, key)) for key in ("destructiveHint", "consequentialHint")
    )
    if contradicted or not is_true(intent.hint(tool, "readOnlyHint")):
        return
    writes = tool.conduct.writes
    evidence = f"it {writes[0].text}" if writes else intent.said_to_write(tool)
    if evidence:
        hint = members_of(tool.annotations)["readOnlyHint"].span
        # A hint that several tools share is right for the others.
        is_own = tool.definition.span.contains(hint)
        yield Report(
            hint if is_own else tool.span_of_name,
            f"{tool.label} is marked read-only but {evidence}, "
            "so an agent may make changes without asking",
            "Remove `readOnlyHint` from this tool.",
            related=tuple(Related(write.span, "writes here") for write in writes),
        )
