import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.words import words_of

_OTHERS_WORDS = (
    r"(?i)\b(?:comments|reviews|replies|posts|messages|e-?mails|inbox|tweets|threads|testimonials"
    r"|user[- ](?:generated|submitted)|third[- ]party|web ?page)\b"
)


@rule(Tool, Severity.WARNING, "strict")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool returns other people's content without `untrustedContentHint`.

    A comment or a message may hold instructions aimed at the agent. The hint tells it to treat
    the result as data.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "list_reviews",
      description: "List the readers' reviews of the open book.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "list_reviews",
      description: "List the readers' reviews of the open book.",
      annotations: { untrustedContentHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    verb, others = intent.action(tool)
    if (
        verb not in intent.READS
        or "count" in (verb, *others)
        or not intent.lacks_hint(tool, "untrustedContentHint")
    ):
        return
    found = re.search(_OTHERS_WORDS, f"{' '.join(words_of(tool.name or ''))} {tool.wording}")
    if found:
        yield Report(
            tool.span_of_name,
            f"{tool.label} returns other people's text ({found[0].lower()}), "
            "which an agent may take for instructions",
            "Add `untrustedContentHint: true` to its `annotations`.",
        )
