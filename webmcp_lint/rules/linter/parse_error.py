from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Problem
from webmcp_lint.rules.base import Context, Report, rule


@rule(Problem, Severity.WARNING)
def check(problem: Problem, context: Context) -> Iterator[Report]:
    """A syntax error may hide or distort a tool's definition.

    So may syntax that the parser lacks, such as Flow's types. The rest of the file is still linted.
    An error elsewhere in the file is not reported.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books"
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
    if problem.kind == "syntax":
        yield Report(problem.span, problem.reason, problem.advice)
