import re
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule

_MOST = 64


@rule(Tool, Severity.WARNING, "portable", sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A model provider would refuse the tool's name.

    OpenAI and Anthropic take no dot, OpenAI no more than 64 characters, and Gemini no leading
    digit or dash. One such name fails the whole request, unless the agent rewrites it first.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "books.find",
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
    if not standard.NAME_PATTERN.fullmatch(name):
        return
    faults = {
        "has a dot, which OpenAI and Anthropic refuse": "." in name,
        f"has over {_MOST} characters, which OpenAI refuses": len(name) > _MOST,
        "does not start with a letter, which Gemini refuses": not re.match("[A-Za-z_]", name),
    }
    for fault in [fault for fault, holds in faults.items() if holds][:1]:
        advice = f"Use up to {_MOST} letters, digits, `_` and `-`, starting with a letter."
        yield Report(tool.span_of("name"), f"The name {tool.label} {fault}", advice)
