from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.lifecycle import Call
from webmcp_lint.rules.base import Context, Option, Report, rule


@rule(
    Call,
    Severity.WARNING,
    always=Option(
        False, {"type": "boolean"}, "Report a dropped promise outside a `try` too.", True
    ),
)
def check(call: Call, context: Context) -> Iterator[Report]:
    """The promise of `registerTool` is dropped, so a refusal goes unnoticed.

    Every failure is a rejected promise. A `try` around a call that is not awaited catches
    nothing, and the code after it carries on as if the tool were there.

    ## Bad

    ```js
    try {
      document.modelContext.registerTool(findBooks);
    } catch (error) {
      console.warn(error);
    }
    ```

    ## Good

    ```js
    try {
      await document.modelContext.registerTool(findBooks);
    } catch (error) {
      console.warn(error);
    }
    ```
    """
    if not (context.target.has_promise and call.promise_dropped):
        return
    if call.in_try:
        message = "`registerTool` fails by rejecting its promise, which this `try` cannot catch"
        yield Report(call.span, message, "Write `await` before the call, or add `.catch(...)`.")
    elif context.options["always"]:
        message = "The promise of `registerTool` is dropped, so a refused tool goes unnoticed"
        yield Report(call.span, message, "Write `await` before the call, or add `.catch(...)`.")
