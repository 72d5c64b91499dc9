from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule

_PROBLEMS = {
    "swallowed": (
        "even when this call fails",
        "Return the failure as a value, such as `{ error: error.message }`.",
    ),
    "unfinished": (
        "before this call has ended",
        "Await the call and return its outcome, or say that the work has only started.",
    ),
    "skipped": (
        "even when the input matches nothing and this is left out",
        "Return an error that says what was not found.",
    ),
}


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """`execute` reports success whether or not its main call worked.

    The agent then tells the user that the job is done. This is reported where the failure is caught
    and at most logged, where a promise is not awaited, and where `?.` or an `if` skips the call
    because the input matches nothing. A side call, such as analytics, may fail in silence.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "renew_loan",
      description: "Renew the loan of the open book by three weeks.",
      async execute() {
        try {
          await loans.renew();
        } catch (error) {
          console.error(error);
        }
        return { success: true };
      },
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "renew_loan",
      description: "Renew the loan of the open book by three weeks.",
      async execute() {
        try {
          await loans.renew();
        } catch (error) {
          return { error: error.message };
        }
        return { success: true };
      },
    });
    ```
    """
    for found in tool.conduct.false_successes:
        when, advice = _PROBLEMS[found.kind]
        yield Report(
            found.span,
            f"{tool.label} reports success {when}, so the agent may tell the user that it is done",
            advice,
            related=(Related(found.claim, "success is reported here"),),
        )
