from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Object, items_of, members_of, text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.neighbours import Neighbours
from webmcp_lint.rules.schemas import UNIONS, subschemas
from webmcp_lint.rules.words import code, likely_meant, nearest

_MAY_DECLARE = (*UNIONS, "$ref", "patternProperties", "if", "then", "else", "dependentSchemas")
_IN_PLACE = (*UNIONS, "if", "then", "else", "not", "dependentSchemas", "$defs", "definitions")


@rule(Tool, Severity.ERROR, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`required` names a property that the schema does not declare.

    The agent must send a value that it is told nothing about, and Gemini refuses the request.
    A name that composition or a spread of unknown keys may declare is left alone.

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
        required: ["titel"],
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
        schema, properties = found.schema, found.schema.get("properties")
        if schema.open or schema.derived or "required" not in schema.members:
            continue
        if any(key in schema.members for key in _MAY_DECLARE):
            continue
        if properties is None:
            is_misspelt = any(nearest(key, ["properties"]) for key in schema.members)
            if (
                is_misspelt
                or found.keyword in _IN_PLACE
                or "additionalProperties" in schema.members
            ):
                continue
        elif (
            not isinstance(properties, Object) or properties.open or found.keyword in _IN_PLACE[:-2]
        ):
            continue
        declared = members_of(properties)
        required = schema.get("required")
        if isinstance(required, Array) and required.open:
            # Some of its names may be filtered out, or added only along with their property.
            continue
        neighbours = Neighbours(declared)
        for item in items_of(required):
            name = text_of(item)
            if name is not None and name not in declared:
                likely = likely_meant(name, neighbours.of(name))
                yield Report(
                    item.span,
                    f"{code(name)} is required but is not among the properties, "
                    "so an agent cannot know what to send",
                    f"Did you mean `{likely}`?"
                    if likely
                    else "Declare it under `properties`, or drop it here.",
                )
