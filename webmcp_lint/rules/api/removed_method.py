from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.legacy import MethodUse, Migrate
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.old_names import fate_of


@rule(MethodUse, Severity.ERROR, fixable=True)
def check(use: MethodUse, context: Context) -> Iterator[Report]:
    """The code relies on a method that the API no longer has.

    `provideContext`, `clearContext`, `unregisterTool`, `listTools` and `.unregister()` on the
    result of `registerTool` are gone. A guard only hides that: the tools never appear, or never
    leave. A guarded call beside the current way is a fallback, and is left alone. It is a
    warning where the installed version of a polyfill may still have the method.

    The fix registers each tool with a signal, and aborts that where the old code removed the tool.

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
    if not use.guarded:
        outcome = f"this call fails and {outcome}"
    polyfills = context.package.polyfills.on(use.owners)
    is_for_tests = standard.TESTING_ENTRY_POINT in use.owners and polyfills.published
    name = standard.TESTING_ENTRY_POINT if is_for_tests else use.method
    message, ceiling = fate_of(use.method, name, outcome, polyfills)
    intent = Migrate(use) if use.method != "listTools" else None
    yield Report(use.span, message, advice, intent, at_most=ceiling)
