from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.legacy import LegacyRead, Migrate
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.old_names import fate_of


@rule(LegacyRead, Severity.ERROR, fixable=True)
def check(read: LegacyRead, context: Context) -> Iterator[Report]:
    """The API is looked for on `navigator` only.

    It moved to `document.modelContext` in Chrome 150, and the old place went in 152. Behind the
    usual feature test the page then offers no tools and shows no error. It is reported once in
    each file, and as a warning where the installed polyfill may still supply the old name.

    Where the move would wake a removed method, the fix migrates that call too, or is withheld.

    ## Bad

    ```js
    if ("modelContext" in navigator) {
      await navigator.modelContext.registerTool(findBooks);
    }
    ```

    ## Good

    ```js
    if ("modelContext" in document) {
      await document.modelContext.registerTool(findBooks);
    }
    ```
    """
    if context.target.owner == "navigator":
        return
    package = context.package
    others_work = any(tool.kind == "form" or "document" in tool.owners for tool in package.tools)
    outcome = "this code never finds the API" if others_work else "agents get no tools"
    message, ceiling = fate_of("navigator.modelContext", "navigator", outcome, package.polyfills)
    yield Report(
        read.span,
        message,
        "Use `document.modelContext`, in the feature test too.",
        Migrate(read),
        tuple(Related(span, "also used here") for span in read.others[:3]),
        ceiling,
    )
