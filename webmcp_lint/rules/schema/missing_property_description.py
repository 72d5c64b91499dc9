from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, Unknown, Value, items_of, members_of, text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.fields import is_spam_trap
from webmcp_lint.rules.schemas import UNIONS, parameters


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A parameter or a form field has no description.

    The agent must guess its meaning, its unit and its format from the name. A description may
    come through `$ref`, zod's `.describe()`, or a field's `<label>`. Chromium does not read
    `placeholder`, `title` or `aria-label`.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          since: { type: "integer" },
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
          since: { type: "integer", description: "The earliest year of publication." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found, member in parameters(tool, context):
        if not found.name or _is_described(found.schema):
            continue
        if tool.form:
            fields = [field for field in tool.form.fields if field.name == found.name]
            # `exposed-spam-trap` and `invalid-tool-attribute` say what these need.
            if any(is_spam_trap(field) or field.is_described_amiss for field in fields):
                continue
            is_group = (
                any(field.type in ("radio", "checkbox") for field in fields)
                and text_of(found.schema.get("type")) != "boolean"
            )
            advice = "Give it a `<label>` or a `toolparamdescription`."
            if is_group:
                advice = "Put the group in a `<fieldset>` with a `toolparamdescription`."
        else:
            advice = 'Add `description: "..."`.'
            if found.schema.derived:
                advice = 'Describe it as its library does, such as with `.describe("...")` in zod.'
        message = (
            f"The parameter {found.label} has no description, so an agent must guess what to send"
        )
        yield Report(member.key_span, message, advice)


def _is_described(schema: Value | None) -> bool:
    if not isinstance(schema, Object):
        return isinstance(schema, Unknown)
    if schema.open or "$ref" in schema.members or "const" in schema.members:
        return True
    if description := schema.get("description"):
        return text_of(description) is None or bool((text_of(description) or "").strip())
    if any(key.lower().startswith(("desc", "disc")) for key in schema.members):
        return True
    branches = [branch for key in UNIONS for branch in items_of(schema.get(key))]
    return any(
        _is_described(branch)
        for branch in branches
        if "const" not in members_of(branch) or "description" in members_of(branch)
    )
