import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import words_of

_METHOD = "(?:get|post|put|patch|delete)"
_ROUTE = re.compile(
    rf"(?:{_METHOD} )?(?:api|rest) v\d+ .+|{_METHOD} v\d+ .+|api .+ {_METHOD}"
    rf"|{_METHOD} api (?!(?:key|token|doc|documentation|status|version|usage|spec|schema|reference"
    r"|info|endpoint|limit|health|catalog|error|log|overview|detail|guide|example|url)s?\b).+"
)


@rule(Tool, Severity.WARNING, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool is named after an HTTP route, not after what it does.

    An agent matches the user's goal against names, and a route tells it nothing about the goal.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "get_api_v1_books",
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
    if tool.name and _ROUTE.fullmatch(" ".join(words_of(tool.name))):
        yield Report(
            tool.span_of("name"),
            f"{tool.label} names an HTTP route, which does not tell an agent what the tool does",
            "Name the operation as a user would, as in `place_order`.",
        )
