from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Problem
from webmcp_lint.rules.base import Context, Report, rule


@rule(Problem, Severity.INFO)
def check(problem: Problem, context: Context) -> Iterator[Report]:
    """A registration cannot be followed to its definition, so its tools go unchecked.

    The finding says where the trail ended. `webmcp-lint probe URL --source .` lints the tools that
    exist only at run time. For those that come only after a click, run this in the browser's
    console, paste the result into a `.json` file, and name that file on the command line:

    ```js
    copy(JSON.stringify((await document.modelContext.getTools()).map(
      ({ name, title, description, inputSchema, outputSchema, annotations }) =>
        ({ name, title, description, inputSchema, outputSchema, annotations }))));
    ```

    ## Bad

    ```js
    const tools = await (await fetch("/tools.json")).json();
    for (const tool of tools) await document.modelContext.registerTool(tool);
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
    if problem.kind == "unresolved":
        ended = problem.cause if problem.cause != problem.span else None
        related = (Related(ended, "the trail ends here"),) if ended else ()
        yield Report(problem.span, problem.reason, problem.advice, related=related)
