from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Package, Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import content_words

_HEDGES = {"all", "current", "currently", "available", "given", "specified", "now", "your"}
_SAME_VERB = dict.fromkeys(("fetch", "retrieve", "return", "give"), "get") | {"find": "search"}


@rule(Package, Severity.WARNING)
def check(package: Package, context: Context) -> Iterator[Report]:
    """Two tools of one page have all but the same description.

    An agent has nothing to choose between them by. Descriptions that differ in a word that
    matters, such as `on` and `off`, are left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    await document.modelContext.registerTool({
      name: "find_authors",
      description: "Finds books in the catalogue by title",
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
    for page, tools in package.pages.items():
        seen: dict[object, Tool] = {}
        for tool in tools:
            words = [_SAME_VERB.get(word, word) for word in content_words(tool.description or "")]
            if len(words) > 6:
                words = [word for word in words if word not in _HEDGES]
            if len(words) < 2 and (tool.description or "").isascii():
                continue
            first = seen.setdefault(tuple(words), tool)
            may_meet = (
                page
                or first.span.file is tool.span.file
                or {r.span for r in first.registrations} & {r.span for r in tool.registrations}
            )
            if first.name != tool.name and may_meet:
                yield Report(
                    tool.span_of("description").first_line(),
                    f"{tool.label} is described like {first.label}, "
                    "so an agent cannot choose between them",
                    "Say what sets each one apart, or merge the two.",
                    related=(
                        Related(first.span_of("description").first_line(), "the other description"),
                    ),
                    tool=tool.name,
                )
