from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.live import NeverOffered
from webmcp_lint.rules.base import Context, Report, rule


@rule(NeverOffered, Severity.INFO)
def check(unseen: NeverOffered, context: Context) -> Iterator[Report]:
    """A tool is defined in the source, and was seen on no probed page.

    It needs `--source`. The tool may belong to a page that was not probed, or may come only after
    a click or a sign-in. Otherwise its code is dead, throws first, or was never deployed.

    A tool that the browser refused has its own finding. Nothing is reported if no page could
    offer tools at all.

    ## Bad

    ```js
    if (location.pathname === "/catalog") {
      await document.modelContext.registerTool({
        name: "find_books",
        description: "Find books in the catalogue by title.",
        execute: () => ({ ok: true }),
      });
    }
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
    tool = unseen.tool
    advice = "Probe the page that should offer it, or see why it is not registered there."
    if tool.owners == {"navigator"}:
        advice = "It goes to `navigator.modelContext`, which is gone. Run `webmcp-lint check`."
    yield Report(
        unseen.span,
        f"{tool.label} is defined here, and no probed page offers it",
        advice,
        tool=tool.name,
    )
