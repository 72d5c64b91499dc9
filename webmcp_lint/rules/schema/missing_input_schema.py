from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Option, Report, rule
from webmcp_lint.rules.inputs import is_for_another_tool
from webmcp_lint.rules.words import code


@rule(
    Tool,
    Severity.WARNING,
    always=Option(False, {"type": "boolean"}, "Ask for a schema even if no input is read.", True),
)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` reads input, and the tool has no `inputSchema`.

    The agent is told of no parameters, so it sends none.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: ({ title }) => findBooks(title),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", description: "Words in the title." },
        },
      },
      execute: ({ title }) => findBooks(title),
    });
    ```
    """
    # A schema under another key is `ignored-field`'s finding.
    if not all(map(tool.definition.lacks, ("inputSchema", *standard.SCHEMA_ALIASES))):
        return
    reads = (
        [r for r in tool.handler.reads if not is_for_another_tool(r, context)]
        if tool.handler
        else []
    )
    if reads:
        yield Report(
            tool.span_of_name,
            f"{tool.label} reads {code(reads[0].key)} but has no `inputSchema`, "
            "so an agent never sends it",
            "Declare its parameters in `inputSchema`.",
            related=(Related(reads[0].span, "read here"),),
        )
    elif context.options["always"]:
        message = (
            f"{tool.label} has no `inputSchema`, so an agent cannot tell that it takes no input"
        )
        yield Report(
            tool.span_of_name, message, 'Add `inputSchema: { type: "object", properties: {} }`.'
        )
