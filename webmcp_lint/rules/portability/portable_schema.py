import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import UNIONS, subschemas


@rule(Tool, Severity.WARNING, "portable")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A model provider would refuse the input schema.

    OpenAI and Anthropic take no union at the root and need its `type`. Gemini takes no `enum`
    without a `type`. Anthropic limits the characters of a parameter's name.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          sort: { enum: ["title", "year"], description: "The order of the results." },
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
          sort: { type: "string", enum: ["title", "year"], description: "The order." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found in subschemas(tool, context):
        schema = found.schema
        if found.root != "inputSchema":
            continue
        barred = [key for key in (*UNIONS, "enum", "not") if key in schema.members]
        if found.parent is None and barred:
            message = f"OpenAI and Anthropic refuse `{barred[0]}` at the root of a schema"
            yield Report(
                schema.members[barred[0]].key_span.first_line(),
                message,
                "Use one object with optional properties, or split the tool.",
            )
        elif found.parent is None and schema.lacks("type"):
            message = "Model providers refuse an input schema without a `type`"
            yield Report(schema.span.first_line(), message, 'Add `type: "object"`.')
        elif "enum" in schema.members and schema.lacks("type") and not found.only_refines:
            message = f"Gemini refuses the `enum` of {found.label}, as it has no `type`"
            yield Report(schema.members["enum"].key_span, message, 'Add `type: "string"`.')
        elif found.member and found.name and not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", found.name):
            message = f"Anthropic refuses the parameter name {found.label}"
            yield Report(found.member.key_span, message, "Use up to 64 letters, digits and `_`.")
