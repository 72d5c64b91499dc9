from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import text_of
from webmcp_lint.rules.base import Context, Option, Report, rule
from webmcp_lint.rules.schemas import parameters

_BUDGETS = {
    "description": standard.DESCRIPTION_BUDGET,
    "parameter": standard.PARAMETER_DESCRIPTION_BUDGET,
    "name": standard.NAME_BUDGET,
}


def _limit(option: str, meaning: str) -> Option:
    """Nobody rewrites a good text that is a little over its budget."""
    budget = _BUDGETS[option]
    return Option(2 * budget, {"type": "integer", "minimum": 1}, meaning, in_strict=budget)


@rule(
    Tool,
    Severity.INFO,
    sees_inferred=True,
    description=_limit("description", "Characters in a tool's description."),
    parameter=_limit("parameter", "Characters in a parameter's description."),
    name=_limit("name", "Characters in the name of a tool or a parameter."),
)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A name or a description is far over the length that Chrome advises.

    The browser accepts it, but it costs tokens on every turn and an agent may cut it short. By
    default the limits are twice Chrome's advice, and in `strict` they are that advice. A limit in
    the config holds to the character.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books_in_the_catalogue_by_their_title_or_by_a_part_of_their_title",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    texts = [
        ("name", f"The name {tool.label}", tool.name, tool.span_of("name")),
        (
            "description",
            f"The description of {tool.label}",
            tool.description,
            tool.span_of("description"),
        ),
    ]
    for found, member in parameters(tool, context):
        texts.append(("name", f"The parameter name {found.label}", found.name, member.key_span))
        if value := found.schema.get("description"):
            texts.append(
                ("parameter", f"The description of {found.label}", text_of(value), value.span)
            )
    for option, subject, text, span in texts:
        limit, budget = context.options[option], _BUDGETS[option]
        if text and len(text) > limit:
            message = f"{subject} has {len(text):,} characters, which costs tokens on every turn"
            advice = f"; Chrome advises at most {budget}" if budget < limit else ""
            yield Report(span.first_line(), message, f"Shorten it to {limit:,} or fewer{advice}.")
