from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.parameter import is_restricted, parameters_of
from webmcp_lint.rules.prose.choices import closed_list_in
from webmcp_lint.rules.spellings import advice_to_set, intent_to_set
from webmcp_lint.rules.wording.roles import whole_number_role

_WHOLE = {"type": "integer"}


@rule(Tool, Severity.INFO, sees_inferred=True, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A count, a page, a limit or an index is a `number`.

    The schema then tells agents that `2.5` will do. A number that has a unit, or whose schema or
    description shows a fraction, is left alone. A form's number field takes only whole numbers
    unless it has `step="any"`. The fix is unsafe, as it narrows what the schema accepts.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          limit: { type: "number", description: "How many books to give at most." },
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
          limit: { type: "integer", description: "How many books to give at most." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for parameter in parameters_of(tool, context):
        if parameter.kind != "number" or not parameter.is_read_whole:
            continue
        if parameter.has("multipleOf") or is_restricted(parameter.schema):
            continue
        role = whole_number_role(parameter)
        # For a list of numbers, `constraint-in-prose` asks for an `enum`.
        listed = role and closed_list_in(parameter.text, parameter.words)
        if role and not (listed and listed.is_declared):
            yield Report(
                parameter.place,
                f"{parameter.label} is {role} but has the type `number`, "
                "so an agent may send a fraction",
                advice_to_set(parameter, _WHOLE),
                intent_to_set(parameter, _WHOLE, context),
            )
