from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.lifecycle import Call
from webmcp_lint.rules.base import Context, Report, rule


@rule(Call, Severity.WARNING, "strict")
def check(call: Call, context: Context) -> Iterator[Report]:
    """Nothing tests that the API exists before it is used.

    In a browser without WebMCP the call throws, and the rest of the script does not run. A
    project that loads a polyfill is left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool(findBooks);
    ```

    ## Good

    ```js
    await document.modelContext?.registerTool(findBooks);
    ```
    """
    if not call.feature_checked and not context.package.polyfills.has_any:
        owner = context.target.owner
        yield Report(
            call.span,
            "Nothing tests that the API exists, so this throws in a browser without WebMCP",
            f'Write `{owner}.modelContext?.registerTool`, or test `"modelContext" in {owner}`.',
        )
