from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object, is_special, text_of, walk
from webmcp_lint.rules.base import Context, Report, rule

_REFUSED = "so the browser refuses the tool"


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A field of a tool has a type that the browser refuses.

    `execute` must be a function. `inputSchema` must be an object that JSON can hold, so it has no
    BigInt and no cycle. `annotations` must be an object.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: null,
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: { type: "object", properties: {} },
      execute: () => ({ ok: true }),
    });
    ```
    """
    if tool.kind == "form" or (
        tool.registrations and all(r.is_fallback for r in tool.registrations)
    ):
        return
    execute, schema, annotations = (
        tool.definition.get("execute"),
        tool.input_schema,
        tool.annotations,
    )
    if isinstance(execute, Const | Object | Array):
        message = f"`execute` of {tool.label} is not a function, {_REFUSED}"
        yield Report(
            _place(tool, "execute"), message, "Pass the function itself, without calling it."
        )
    if tool.library:
        return
    if isinstance(annotations, Const) and annotations.value is not None:
        message = f"`annotations` of {tool.label} is not an object, {_REFUSED}"
        yield Report(
            _place(tool, "annotations"), message, "Write `annotations: { readOnlyHint: true }`."
        )
    if text_of(schema) is not None:
        if not context.target.takes_json_text:
            message = f"`inputSchema` of {tool.label} is text, {_REFUSED}"
            yield Report(_place(tool, "inputSchema"), message, "Pass the schema as an object.")
    elif isinstance(schema, Const) or is_special(schema, "function", "constructor", "bigint"):
        message = f"`inputSchema` of {tool.label} is not an object, {_REFUSED}"
        yield Report(
            _place(tool, "inputSchema"), message, "Pass a JSON Schema object, or leave the key out."
        )
    elif schema:
        for value in walk(schema):
            if is_special(value, "bigint"):
                message = f"The schema of {tool.label} holds a BigInt, {_REFUSED}"
                yield Report(value.span, message, "Use a plain number.")
            elif is_special(value, "cycle"):
                message = f"The schema of {tool.label} contains itself, {_REFUSED}"
                yield Report(value.span.first_line(), message, 'Refer back with `{ $ref: "#" }`.')


def _place(tool: Tool, key: str) -> Span:
    """The value as written, unless a call or a variable stands for it here."""
    member = tool.definition.members[key]
    is_shared = isinstance(member.value, Const) and key != "execute"
    return (member.value.span if is_shared else member.span).first_line()
