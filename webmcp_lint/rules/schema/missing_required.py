from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import subschemas


@rule(Tool, Severity.WARNING, "strict")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema has properties and no `required` list.

    Every parameter is then optional, and an agent may leave out the one that matters. An empty
    list says that this is meant.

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
      execute: () => ({ ok: true }),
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
        required: ["title"],
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found in subschemas(tool, context):
        schema = found.schema
        if found.root != "inputSchema" or schema.derived or found.only_refines:
            continue
        if members_of(schema.get("properties")) and all(
            map(schema.lacks, ("required", "anyOf", "oneOf"))
        ):
            yield Report(
                schema.members["properties"].key_span,
                f"{found.label} has no `required` list, so an agent may leave out any parameter",
                "Add `required: [...]`, empty if all are optional.",
            )
