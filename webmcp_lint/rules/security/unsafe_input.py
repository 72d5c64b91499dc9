from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.handlers import ANY_KEY
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, Value, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import types_of
from webmcp_lint.rules.words import code

_DANGERS = {
    "markup": (
        "as markup, so a misled agent can run a script in the page",
        "Set `textContent`, or escape the text first.",
    ),
    "code": (
        "as code, so a misled agent can do all that the page can",
        "Offer the operations as parameters, or run the code in a sandboxed frame.",
    ),
    "location": (
        "as a whole address, so a misled agent can send the user to any site",
        "Choose the address from a list, or check that its `origin` is the page's own.",
    ),
    "request": (
        "as a whole address, so a misled agent can make any request in the user's name",
        "Choose the address from a list, or build it from a fixed path and `encodeURIComponent`.",
    ),
    "route": (
        "as the rest of a path, so with `../` an agent can reach other routes",
        "Check it against the paths that are meant, or encode each segment.",
    ),
}


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """The agent's input reaches markup, code or a whole address as it is.

    An agent may be steered by any page that it has read, so its input is as untrusted as a
    stranger's. The places are `innerHTML` and its kin, `eval` and `Function`, `location`,
    `window.open` and `fetch`. A value that is escaped or whose content is tested is left alone, and
    so is a parameter that the schema makes a number or a closed list. Input that only completes a
    request's path is an info. Input that is stored, and shown by other code, is not followed.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "show_note",
      description: "Show a note beside the open book.",
      inputSchema: {
        type: "object",
        properties: { text: { type: "string", description: "The words to show." } },
      },
      execute({ text }) {
        margin.innerHTML = `<p>${text}</p>`;
        return { shown: true };
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "show_note",
      description: "Show a note beside the open book.",
      inputSchema: {
        type: "object",
        properties: { text: { type: "string", description: "The words to show." } },
      },
      execute({ text }) {
        margin.textContent = text;
        return { shown: true };
      },
    });
    ```
    """
    for sink in tool.conduct.sinks:
        if _may_be_free_text(tool.input_schema, sink.path):
            key = next((key for key in reversed(sink.path) if key != ANY_KEY), None)
            given = code(key) if key else "its input"
            danger, advice = _DANGERS[sink.kind]
            yield Report(
                sink.span,
                f"{tool.label} hands {given} to {code(sink.name)} {danger}",
                advice,
                at_most=Severity.INFO if sink.kind == "route" else Severity.WARNING,
            )


def _may_be_free_text(schema: Value | None, path: tuple[str, ...]) -> bool:
    for key in path:
        if not isinstance(schema, Object):
            break
        member = members_of(schema.get("properties")).get(key)
        schema = member.value if member else schema.get("items") if key == ANY_KEY else None
    if not isinstance(schema, Object):
        return path[-1:] != ("length",)
    is_bound = any(key in schema.members for key in ("enum", "const", "pattern", "oneOf", "anyOf"))
    types = set(types_of(schema))
    return not is_bound and (not types or not types <= {"number", "integer", "boolean", "null"})
