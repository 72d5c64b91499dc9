from collections.abc import Iterator

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Severity
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.clashes import report_of


@rule(Clash, Severity.ERROR)
def check(clash: Clash, context: Context) -> Iterator[Report]:
    """One page certainly registers a name twice.

    The browser keeps the first tool and refuses the second. This covers one code path, one array,
    a page with its scripts and forms, and modules that are loaded together. Exclusive branches,
    fallbacks, and a name that is aborted in between are left alone.

    It also covers a hook, an effect or a form in a component that is written twice, or rendered
    for each item of a list that surely has two. Agents then reach only one of the copies. A name
    that depends on the item is left alone, and so is a condition that may pick one copy.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by author.",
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
    await document.modelContext.registerTool({
      name: "find_authors",
      description: "Find authors in the catalogue by surname.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    if clash.certain:
        yield report_of(clash)
