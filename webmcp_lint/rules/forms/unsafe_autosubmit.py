import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.fields import autosubmit_risk


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A form that pays, orders, deletes or takes a secret has `toolautosubmit`.

    The agent then submits it without the user seeing what was filled in. Without the attribute,
    the user presses the button.

    ## Bad

    ```html
    <form toolname="pay_fine" tooldescription="Pay the open library fine." toolautosubmit>
      <button>Pay</button>
    </form>
    ```

    ## Good

    ```html
    <form toolname="pay_fine" tooldescription="Pay the open library fine.">
      <button>Pay</button>
    </form>
    ```
    """
    if tool.form is None or tool.form.autosubmit is None:
        return
    what = autosubmit_risk(tool)
    if what and not re.search("(?i)false", tool.form.autosubmit.text):
        yield Report(
            tool.form.autosubmit,
            f"{tool.label} {what}, and `toolautosubmit` lets an agent submit it without the user",
            "Remove `toolautosubmit`.",
        )
