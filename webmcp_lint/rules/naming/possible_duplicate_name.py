from collections.abc import Iterator

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.findings import Severity
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.clashes import report_of


@rule(Clash, Severity.WARNING)
def check(clash: Clash, context: Context) -> Iterator[Report]:
    """A name may be registered twice, and nothing shows that the two are kept apart.

    If both are ever active on one page, the browser refuses the second. Separate pages, routes,
    packages and branches are left alone, and so is code that removes tools in between.

    It also fires for a tool that is rendered for each item of a list whose length is not known,
    and for a page's tool or form that has the name of one in a layout around that page.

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
        yield report_of(clash)
