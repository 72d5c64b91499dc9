import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.forms import Attribute
from webmcp_lint.model.origins import is_trustworthy
from webmcp_lint.model.surface import Package
from webmcp_lint.model.values import text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code


@rule(Package, Severity.WARNING)
def check(package: Package, context: Context) -> Iterator[Report]:
    """`exposedTo` has a wildcard or a path, or a frame allows tools to every origin.

    Origins are compared exactly. A wildcard host matches nothing, and a path is dropped, so the
    whole origin gets the tool. `allow="tools *"` lets any site that the frame goes to offer tools.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    }, { exposedTo: ["https://*.partner.example"] });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    }, { exposedTo: ["https://shop.partner.example"] });
    ```
    """
    for tool in package.tools:
        for item in tool.exposed_to:
            url = re.fullmatch(r"(https://[^/]+)(/.+)?/?", text_of(item) or "")
            if url and not is_trustworthy(url[0]):
                continue  # the browser refuses it, which `invalid-options` says
            if url and "*" in url[1]:
                message = f"`exposedTo` has no wildcards, so {code(url[0])} matches no origin"
                yield Report(item.span, message, "List each origin in full.", tool=tool.name)
            elif url and url[2]:
                message = f"`exposedTo` ignores the path, so all of {code(url[1])} gets the tool"
                yield Report(
                    item.span, message, f"Write {code(url[1])}, if that is meant.", tool=tool.name
                )
    for fact in package.facts:
        if (
            isinstance(fact, Attribute)
            and fact.name == "allow"
            and re.search(r"(?:^|;)\s*tools\s(?:[^;]*\s)?\*\s*(?:[;\s]|$)", fact.text or "")
        ):
            message = "`tools *` lets any site that this frame goes to offer tools to the agent"
            yield Report(fact.span, message, 'Write `allow="tools"`, or name the origin.')
