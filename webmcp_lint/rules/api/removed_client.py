from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.old_names import fate_of


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` asks the user through `requestUserInteraction`, which no longer exists.

    The second argument now holds only `signal`. A plain call throws. A guarded one is worse: the
    action goes ahead and nobody is asked. A handler with another way to confirm is left alone.
    It is a warning where the installed version of a polyfill may still pass the old client.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      async execute(input, client) {
        await client.requestUserInteraction?.(askUser);
        return placeOrder();
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "place_order",
      description: "Place the order for the books in the basket.",
      annotations: { consequentialHint: true },
      execute: async () => ((await askUser()) ? placeOrder() : { cancelled: true }),
    });
    ```
    """
    handler = tool.handler
    has_own_client = tool.library is not None and tool.library.has_client
    if context.target.has_client or has_own_client or not handler or handler.confirms_otherwise:
        return
    if handler.asks_user:
        outcome = "the user is never asked" if handler.ask_is_guarded else "every call fails"
        polyfills = context.package.polyfills.on(tool.owners)
        message, ceiling = fate_of(standard.CONFIRM, standard.CONFIRM, outcome, polyfills)
        if tool.library and tool.library.behaviour.second_argument == ():
            message = f"{tool.library.label} passes no client, so the user cannot be asked this way"
            ceiling = Severity.ERROR
        yield Report(
            handler.asks_user,
            message,
            "Ask with the page's own dialog, and set `annotations: { consequentialHint: true }`.",
            at_most=ceiling,
        )
