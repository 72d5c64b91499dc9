from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, items_of, members_of, text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.neighbours import Neighbours
from webmcp_lint.rules.words import code, nearest


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A required parameter is never read.

    The agent works out a value, and the tool does the same whatever it is. A handler that passes
    its input on, spreads it or indexes it is left alone.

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
        required: ["title"],
      },
      execute: () => findBooks(),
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
      execute: ({ title }) => findBooks(title),
    });
    ```
    """
    handler, schema = tool.handler, tool.input_schema
    if handler is None or handler.passes_input or not isinstance(schema, Object):
        return
    read = {found.key for found in handler.reads}
    properties = members_of(schema.get("properties"))
    undeclared = Neighbours(sorted(read - properties.keys()))
    for item in items_of(schema.get("required")):
        name = text_of(item) or ""
        # A misspelt read is `undeclared-input`'s finding.
        if name not in properties or name in read or nearest(name, undeclared.of(name), 0.6):
            continue
        if "const" not in members_of(properties[name].value):
            yield Report(
                properties[name].key_span,
                f"{tool.label} requires {code(name)} but never reads it, "
                "so the agent's choice has no effect",
                "Use it in `execute`, or remove it from the schema.",
                related=(Related(handler.span, "the handler"),),
            )
