from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.inputs import declared_keys, is_for_another_tool
from webmcp_lint.rules.neighbours import Neighbours
from webmcp_lint.rules.words import code, likely_meant


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` reads a key that the schema does not declare.

    An agent sends only what is declared, so the value is always undefined. A schema that allows
    extra keys, and a fallback such as `input.title ?? input.name`, are left alone.

    ## Bad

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
      execute: (input) => findBooks(input.query),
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
      execute: (input) => findBooks(input.title),
    });
    ```
    """
    declared = declared_keys(tool)
    if tool.handler is None or declared is None:
        return
    seen, neighbours = set(declared), Neighbours(declared)
    for read in tool.handler.reads:
        if (
            read.key in seen
            or declared.keys() & read.alternatives
            or is_for_another_tool(read, context)
        ):
            continue
        seen.add(read.key)
        likely = likely_meant(read.key, neighbours.of(read.key))
        yield Report(
            read.span,
            f"{tool.label} reads {code(read.key)}, which its schema does not declare, "
            "so an agent never sends it",
            f"Did you mean `{likely}`? Otherwise add it to `properties`."
            if likely
            else "Add it to `properties`.",
        )
