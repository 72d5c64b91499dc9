import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import UNIONS, is_bare_array, parameters, types_of

_SHOWS_FIELDS = r"\{\s*[\"']?\w+[\"']?\??\s*[:,]"
_SAY_NO_KEYS = {"type", "description", "title"}
_TYPED_BY = ("type", "enum", "const", "$ref", *UNIONS)


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A parameter has no type, or is an array that does not say what it holds.

    The agent must guess whether to send `3` or `"3"`. OpenAI and Gemini refuse an array without
    `items`. `enum`, `const`, `$ref` and unions count as a type. An object whose fields are only in
    its description is an info.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          tags: { type: "array", description: "Subjects to look under." },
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
          tags: { type: "array", items: { type: "string" }, description: "Subjects." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found, member in parameters(tool, context):
        schema = found.schema
        if schema.derived or schema.open:
            continue
        says_any = re.search(
            r"(?i)\bany\b.{0,20}\b(?:type|value|json)|\b(?:string|number|boolean)\b.{0,30}\bor\b",
            text_of(schema.get("description")) or "",
        )
        if (
            all(map(schema.lacks, _TYPED_BY))
            and not says_any
            and not any(sorted(key.lower()) == sorted("type") for key in schema.members)
        ):
            message = (
                f"The parameter {found.label} has no type, so an agent must guess what to send"
            )
            yield Report(member.key_span, message, 'Add a `type`, such as `type: "string"`.')
        elif is_bare_array(found):
            message = (
                f"The array {found.label} has no `items`, so some model providers refuse the tool"
            )
            yield Report(
                member.key_span, message, 'Add `items`, such as `items: { type: "string" }`.'
            )
        elif re.search(_SHOWS_FIELDS, text_of(schema.get("description")) or "") and _is_bare(
            schema
        ):
            yield Report(
                member.key_span,
                f"Only prose gives the fields of {found.label}, so an agent may get them wrong",
                "Declare them under `properties`.",
                at_most=Severity.INFO,
            )


def _is_bare(schema: Object) -> bool:
    """An object, or a list of them, with no keyword about its keys."""
    items = schema.get("items")
    inner = items if isinstance(items, Object) else schema
    return "object" in types_of(inner) and not inner.open and {*inner.members} <= _SAY_NO_KEYS
