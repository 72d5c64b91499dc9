from collections.abc import Iterator

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code


@rule(Clash, Severity.ERROR)
def check(clash: Clash, context: Context) -> Iterator[Report]:
    """One page certainly registers a name twice.

    The browser keeps the first tool and refuses the second. This covers one code path, one array,
    a page with its scripts and forms, and modules that are loaded together. Exclusive branches,
    fallbacks, and a name that is aborted in between are left alone.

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
        yield Report(
            clash.second,
            f"{code(clash.name)} is registered twice on one page, "
            "so the browser refuses one of them",
            "Rename one, or remove the first before registering the second.",
            related=(Related(clash.first, "also registered here"),),
            tool=clash.name,
        )
