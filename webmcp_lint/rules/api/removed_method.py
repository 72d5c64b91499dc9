from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.legacy import MethodUse
from webmcp_lint.rules.base import Context, Report, rule


@rule(MethodUse, Severity.ERROR, fixable=True)
def check(use: MethodUse, context: Context) -> Iterator[Report]:
    """The code relies on a method that the API no longer has.

    `provideContext`, `clearContext`, `unregisterTool`, `listTools` and `.unregister()` on the
    result of `registerTool` are gone. A guard only hides that: the tools never appear, or never
    leave. A guarded call beside the current way is a fallback, and is left alone.

    ## Bad

    ```js
    document.modelContext.provideContext({ tools });
    ```

    ## Good

    ```js
    for (const tool of tools) await document.modelContext.registerTool(tool);
    ```
    """
    advice = context.target.removed_methods.get(use.method)
    if advice is None:
        return
    loss = {standard.PROVIDE: "no tool is registered", "listTools": "no tool is listed"}
    outcome = loss.get(use.method, "the tools stay registered")
    yield Report(
        use.span,
        f"`{use.method}` no longer exists in Chrome, so "
        + (outcome if use.guarded else f"this call fails and {outcome}"),
        advice,
        use.fix,
        at_most=context.ceiling(use.method),
    )
