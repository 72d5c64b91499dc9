from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.rules.base import Context, Option, Report, rule


@rule(
    Package,
    Severity.WARNING,
    max=Option(
        standard.TOOLS_PER_PAGE,
        {"type": "integer", "minimum": 1},
        "The most tools that one page may have.",
    ),
)
def check(package: Package, context: Context) -> Iterator[Report]:
    """One page offers more tools than an agent can choose well among.

    Every tool is sent to the model on every turn. Lighthouse warns above 40. Tools that
    components register count together only within one file, as they come and go with the view.

    ## Config

    ```yaml
    rules:
      too-many-tools:
        max: 2
    ```

    ## Bad

    ```js
    for (const field of ["title", "author", "year"]) {
      await document.modelContext.registerTool({
        name: `find_by_${field}`, description: `Find books by their ${field}.`, execute: find,
      });
    }
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books by title, author or year.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    limit = context.options["max"]
    for page, tools in package.pages.items():
        together: dict[object, dict[str, Tool]] = {}
        for tool in tools:
            is_for_page = page and tool.kind != "library"
            home = tool.registrations[0].span.file if tool.registrations else tool.span.file
            if tool.name:
                together.setdefault(page if is_for_page else home, {}).setdefault(tool.name, tool)
        for group in together.values():
            if len(group) > limit:
                first_over = [*group.values()][limit]
                yield Report(
                    first_over.span_of_name,
                    f"This page has {len(group)} tools, "
                    f"and agents choose badly among more than {limit}",
                    "Merge tools that overlap, or register each only while its view is open.",
                    tool=first_over.name,
                )
