from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.base import Context, Report, rule

_FAULTS = {
    "never": (
        "The submission of {tool} is cancelled and never answered, so the agent's call fails",
        "Call `event.respondWith(promise)` when `event.agentInvoked` (in React, on `nativeEvent`).",
    ),
    "action": (
        "React cancels the submission of {tool} to run its `action`, and nothing answers, "
        "so the agent's call fails",
        "Add an `onSubmit` that, when `event.nativeEvent.agentInvoked`, calls `preventDefault` "
        "and gives the action's promise to `event.nativeEvent.respondWith`.",
    ),
    "sometimes": (
        "On this path the submission of {tool} is cancelled and not answered, "
        "so the agent's call fails without a reason",
        "Call `respondWith` on this path too when `agentInvoked`, with what went wrong.",
    ),
    "wrong-event": (
        "React's event has neither `agentInvoked` nor `respondWith`, "
        "so the agent that calls {tool} is never answered",
        "Read both from the event's `nativeEvent`.",
    ),
}


@rule(Tool, Severity.WARNING)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool form's submit handler cancels the submission and does not call `respondWith`.

    The page does its work, and the agent's call is rejected. The same happens when one path
    returns before the answer, and when a React handler looks for `agentInvoked` or `respondWith`
    on React's own event: they are on its `nativeEvent`.

    These cancel too: `@submit.prevent`, a function as a React form's `action`, Formik's `<Form>`,
    and the `handleSubmit` of Formik and of react-hook-form, which gives its callback the event as
    a second argument. A handler that hands the event to code that cannot be read is left alone.

    ## Bad

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", (event) => {
        event.preventDefault();
        search();
      });
    </script>
    ```

    ## Good

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", (event) => {
        event.preventDefault();
        const found = search();
        if (event.agentInvoked) event.respondWith(found);
      });
    </script>
    ```
    """
    if tool.form and tool.form.unanswered:
        kind, span = tool.form.unanswered
        message, advice = _FAULTS[kind]
        related = (Related(tool.span, "the tool form"),)
        yield Report(span, message.format(tool=tool.label), advice, related=related)
