from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import RemoveSuppression
from webmcp_lint.model.surface import UnusedSuppression
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code


@rule(UnusedSuppression, Severity.WARNING, fixable=True)
def check(unused: UnusedSuppression, context: Context) -> Iterator[Report]:
    """An ignore comment matches no finding, or names a rule that does not exist.

    Left in place, it would hide the next real fault on that line. A comment for a rule that did
    not run is left alone.

    ## Bad

    ```js
    // webmcp-lint-disable-next-line invalid-name
    await document.modelContext.registerTool({
      name: "find_books",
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
    if not unused.is_known:
        advice = (
            f"Did you mean `{unused.nearest}`?"
            if unused.nearest
            else "`webmcp-lint explain` lists the rules."
        )
        message = f"There is no rule {code(unused.rule or '')}, so this comment ignores nothing"
        yield Report(unused.span, message, advice)
    else:
        what = f"`{unused.rule}` finding" if unused.rule else "finding"
        yield Report(
            unused.span,
            f"There is no {what} here to ignore",
            "Remove it.",
            RemoveSuppression(unused),
        )
