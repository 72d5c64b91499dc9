import re
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code, words_of

_GENERIC = re.compile(
    r"(?:(?:my|new|test|the|do|run|execute|handle|process|perform|get|set) )?"
    r"(?:tool|action|function|func|fn|handler|thing|stuff|something|it|data|foo|bar)(?: ?\d+)?"
    r"|(?:add|run|do|go|get|set|call|exec|execute|invoke|handle|process|submit|create|update|delete"
    r"|remove|test|main|helper|temp|demo|example|[a-z])\d*"
)


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool's name says nothing about what it acts on.

    An agent chooses among the tools of the page and its own, first by name. A namespace, as in
    `cart.add`, is enough.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "run",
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
    name = tool.name or ""
    if (
        standard.NAME_PATTERN.fullmatch(name)
        and "." not in name
        and _GENERIC.fullmatch(" ".join(words_of(name)))
    ):
        yield Report(
            tool.span_of("name"),
            f"The name {code(name)} does not tell an agent what the tool is for",
            "Name the action and its object, as in `add_to_cart`.",
        )
