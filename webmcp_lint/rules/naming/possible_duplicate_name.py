from collections.abc import Iterator

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code


@rule(Clash, Severity.WARNING)
def check(clash: Clash, context: Context) -> Iterator[Report]:
    """Two definitions in one package share a name, and nothing shows that they are kept apart.

    If both are ever active on one page, the browser refuses the second. Separate pages, routes,
    packages and branches are left alone, and so is code that removes tools in between.

    ## Bad

    ```js
    export const offerCart = () => document.modelContext.registerTool({
      name: "get_total", description: "Give the price of the cart.", execute: cartTotal,
    });
    export const offerWishes = () => document.modelContext.registerTool({
      name: "get_total", description: "Count the wish list's items.", execute: wishCount,
    });
    ```

    ## Good

    ```js
    export const offerCart = () => document.modelContext.registerTool({
      name: "get_cart_total", description: "Give the price of the cart.", execute: cartTotal,
    });
    export const offerWishes = () => document.modelContext.registerTool({
      name: "count_wishes", description: "Count the wish list's items.", execute: wishCount,
    });
    ```
    """
    if not clash.certain:
        yield Report(
            clash.second,
            f"Another tool is also named {code(clash.name)}, "
            "and the browser refuses the second if both are active",
            "Rename one, or remove the first before registering the second.",
            related=(Related(clash.first, "the other definition"),),
            tool=clash.name,
        )
