from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object, is_special, is_symbol, text_of, walk
from webmcp_lint.rules.base import Context, Report, rule

_REFUSED = "so the browser refuses the tool"


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A field of a tool has a type that the browser refuses.

    `execute` must be a function. `inputSchema` must be an object that JSON can hold, so it has no
    BigInt and no cycle. `annotations` must be an object, and a text cannot be a Symbol. A field
    that a library may change on its way to the browser is left alone.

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
    if isinstance(tool.definition.get("execute"), Const | Object | Array):
        outcome = "so it can never run" if tool.library else _REFUSED
        message = f"`execute` of {tool.label} is not a function, {outcome}"
        yield Report(
            _place(tool, "execute"), message, "Pass the function itself, without calling it."
        )
    for key in ("description", "title"):
        if is_symbol(tool.definition.get(key)) and (key == "description" or tool.hands_on(key)):
            message = f"`{key}` of {tool.label} is a Symbol and cannot become text, {_REFUSED}"
            yield Report(_place(tool, key), message, "Pass a string.")
    annotations = tool.annotations
    if isinstance(annotations, Const) and tool.hands_on("annotations"):
        # Some libraries leave out a falsy value.
        if annotations.value if tool.library else annotations.value is not None:
            message = f"`annotations` of {tool.label} is not an object, {_REFUSED}"
            advice = "Write `annotations: { readOnlyHint: true }`."
            yield Report(_place(tool, "annotations"), message, advice)
    if tool.hands_on("inputSchema"):
        yield from _schema(tool, context)


def _schema(tool: Tool, context: Context) -> Iterator[Report]:
    schema = tool.input_schema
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
