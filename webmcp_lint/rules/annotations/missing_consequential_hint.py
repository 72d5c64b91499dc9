from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import CopyKey
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.wording.consequences import irreversible


@rule(Tool, Severity.WARNING, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool pays, books, sends, publishes or deletes for good, and has no `consequentialHint`.

    That hint is what makes an agent ask the user first. Chromium drops MCP's `destructiveHint`,
    so that one is not enough. A reversible write needs no hint; give it as false to say so.

    The name, the description and the handler are weighed together. A tool that only opens a page
    or a dialog is left alone, whatever it is called.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      annotations: { destructiveHint: true },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      annotations: { destructiveHint: true, consequentialHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    wanted = context.target.irreversible_hint
    if not intent.lacks_hint(tool, wanted) or is_true(intent.hint(tool, "readOnlyHint")):
        return
    destructive = members_of(tool.annotations).get("destructiveHint")
    if destructive and is_true(destructive.value):
        yield Report(
            destructive.span.first_line(),
            f"Chromium drops `destructiveHint`, so agents may run {tool.label} without asking",
            f"Add `{wanted}: true` beside it.",
            CopyKey(tool, destructive.key_span, wanted),
        )
    elif (what := irreversible(tool)) and not (destructive and what == "deletes data"):
        yield Report(
            tool.span_of_name,
            f"{tool.label} {what} but has no `{wanted}`, so agents may run it without asking",
            f"Add `annotations: {{ {wanted}: true }}`, or give it as false if this can be undone.",
        )
