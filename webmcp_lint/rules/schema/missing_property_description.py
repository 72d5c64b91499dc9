from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_known, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.parameter import Parameter, parameters_of
from webmcp_lint.rules.wording.clarity import (
    explains_itself,
    is_described,
    is_explained_by_tool,
    is_guessable,
)
from webmcp_lint.rules.wording.roles import carries_json, picks_the_action


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A parameter or a form field has no description.

    The agent must guess its meaning, its unit and its format from the name. A description may
    come through `$ref`, zod's `.describe()`, or a field's `<label>`. Chromium does not read
    `placeholder`, `title` or `aria-label`.

    In a script's tool, these need none:

    - an `enum` of words that is required or has a default
    - a boolean, or a string with a date's or an address's `format`, that has a telling name
    - an object or a list whose members can be described in its place
    - a parameter that the tool's description explains, or that has a described namesake
    - a page or a limit with a default or a bound

    It is only an info where an agent can guess well: from any other `enum` of words, a pattern, an
    example or a familiar name such as `title`. Every field of a form needs a description, as
    Chromium reports one without.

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
    parameters = parameters_of(tool, context)
    described = {each.name for each in parameters if each.is_top_level and each.description}
    required = members_of(tool.input_schema).get("required")
    knows_required = is_known(required and required.value)
    for parameter in parameters:
        # `catch-all-tool` says what these need.
        if is_described(parameter.schema) or picks_the_action(parameter) or carries_json(parameter):
            continue
        at_most, advice = Severity.ERROR, _advice(parameter)
        if not tool.form:
            if parameter.name in described or is_explained_by_tool(parameter):
                continue
            if explains_itself(parameter):
                if not _hides_its_default(parameter, knows_required):
                    continue
                at_most, advice = Severity.INFO, f"{advice} Say what happens if it is left out."
            elif is_guessable(parameter):
                at_most = Severity.INFO
        yield Report(
            parameter.member.key_span,
            f"The parameter {parameter.label} has no description, "
            "so an agent must guess what to send",
            advice,
            at_most=at_most,
        )


def _hides_its_default(parameter: Parameter, knows_required: bool) -> bool:
    """Which of its choices holds when none is sent cannot be told."""
    holder = parameter.holder
    is_optional = parameter.requirement is None and parameter.is_top_level and not holder.open
    has_no_default = is_optional and parameter.has("enum") and not parameter.has("default")
    return has_no_default and knows_required


def _advice(parameter: Parameter) -> str:
    if parameter.tool.form:
        if parameter.field_types & {"radio", "checkbox"} and parameter.kind != "boolean":
            return "Put the group in a `<fieldset>` with a `toolparamdescription`."
        return "Give it a `<label>` or a `toolparamdescription`."
    if parameter.schema.derived:
        return 'Describe it as its library does, such as with `.describe("...")` in zod.'
    return 'Add `description: "..."`.'
