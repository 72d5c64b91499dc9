from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Problem
from webmcp_lint.rules.base import Context, Report, rule


@rule(Problem, Severity.WARNING)
def check(problem: Problem, context: Context) -> Iterator[Report]:
    """A source file cannot be read, is not UTF-8, is past a limit or is in another language.

    Its tools go unchecked, or are misread. Pug, Haml, Slim and CoffeeScript are not read. A file
    that is seen to have nothing to do with WebMCP is not reported.

    ## Config

    ```yaml
    max-file-size: 100
    ```

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool(findBooks);
    ```
    """
    if problem.kind == "unreadable":
        yield Report(problem.span, f"This file {problem.reason}", problem.advice)
