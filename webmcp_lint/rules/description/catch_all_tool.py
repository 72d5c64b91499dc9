from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.parameter import Parameter, parameters_of
from webmcp_lint.rules.prose.choices import closed_list_in
from webmcp_lint.rules.spellings import advice_to_set
from webmcp_lint.rules.wording.roles import carries_json, picks_the_action


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A free-text `action` picks what a tool does, or JSON travels in a string.

    The schema then hides what the tool can do and what it needs, and one set of hints must cover
    both reads and writes. An action with an `enum` is left alone. So are an action that is only
    recorded or filtered by, a command line, and a tool that works on JSON documents.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "change_loan",
      description: "Change the loan that is open on the page.",
      inputSchema: {
        type: "object",
        properties: {
          action: { type: "string", description: "What to do with the loan." },
        },
        required: ["action"],
      },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "change_loan",
      description: "Change the loan that is open on the page.",
      inputSchema: {
        type: "object",
        properties: {
          action: { type: "string", enum: ["renew", "return"], description: "What to do." },
        },
        required: ["action"],
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    parameters = parameters_of(tool, context)
    # The JSON beside such an action is a part of the same fault.
    if selector := next(filter(picks_the_action, parameters), None):
        yield Report(
            selector.member.key_span,
            f"Free text in {selector.label} picks what {tool.label} does, "
            "so an agent must guess which actions there are",
            f"{_how_to_list(selector)} Or offer one tool for each action, with its own parameters.",
        )
        return
    for parameter in filter(carries_json, parameters):
        example = "`z.object({...})` in zod" if parameter.schema.derived else '`type: "object"`'
        yield Report(
            parameter.place,
            f"{parameter.label} takes JSON inside a string, "
            "so the schema hides its shape and an agent must escape it by hand",
            f"Declare its structure, such as with {example}, and stop parsing it in `execute`.",
        )


def _how_to_list(selector: Parameter) -> str:
    texts = (selector.text, *selector.glosses)
    if found := next(filter(None, (closed_list_in(text, "action") for text in texts)), None):
        return advice_to_set(selector, {"enum": found.values})
    if selector.tool.form:
        return "List them in a `<select>`."
    return (
        f"List them in {'`z.enum([...])` or its like' if selector.schema.derived else 'an `enum`'}."
    )
