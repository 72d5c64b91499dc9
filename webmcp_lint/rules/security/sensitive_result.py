import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.handlers import Leak
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code, words_of

_CREDENTIAL = (
    r"(?:^| )(?:(?<!page )(?<!next )(?<!design )token|jwt|bearer|secret|password|credentials?|auth"
    r"|authorization|api ?key|private key)$"
)


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` returns cookies, a stored token, all of storage or the whole document.

    A result passes through the model's provider and its logs, and an agent may be talked into
    handing it on. A page's markup holds hidden fields and tokens too. Code that only tests them, or
    returns a part, is left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "get_reader",
      description: "Tell which reader is signed in on this page.",
      annotations: { readOnlyHint: true },
      execute: () => ({ name: reader.name, token: localStorage.getItem("access_token") }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "get_reader",
      description: "Tell which reader is signed in on this page.",
      annotations: { readOnlyHint: true },
      execute: () => ({ name: reader.name, signedIn: !!localStorage.getItem("access_token") }),
    });
    ```
    """
    for leak in tool.conduct.leaks:
        if what := _secret(leak):
            yield Report(
                leak.span,
                f"{tool.label} returns {what}, which would pass through the model",
                "Return only what the agent needs, such as whether the user is signed in."
                if leak.kind != "document"
                else "Return the text or the data that the agent needs.",
            )


def _secret(leak: Leak) -> str | None:
    if leak.kind == "stored":
        is_credential = re.search(_CREDENTIAL, " ".join(words_of(leak.name)))
        return f"the stored {code(leak.name)}" if is_credential else None
    return {
        "cookies": "the page's cookies",
        "storage": f"all of `{leak.name}`",
        "document": "the whole document with its hidden fields",
    }[leak.kind]
