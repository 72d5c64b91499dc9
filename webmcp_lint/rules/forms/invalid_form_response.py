from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.forms import BadAnswer
from webmcp_lint.rules.base import Context, Report, rule


@rule(BadAnswer, Severity.ERROR)
def check(answer: BadAnswer, context: Context) -> Iterator[Report]:
    """A form's submit handler calls `respondWith` at a moment when it throws.

    The browser takes an answer only after `preventDefault`, while the event is being dispatched,
    and when `agentInvoked` is true. Every submit event has the method, so a test of
    `event.respondWith` does not keep a person's submit out.

    A wait for the network or a timer outlasts the event. Any other promise may settle in time, so
    an answer after one that cannot be read gets a warning.

    ## Bad

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", async (event) => {
        event.preventDefault();
        const reply = await fetch("/books");
        if (event.agentInvoked) event.respondWith(reply.json());
      });
    </script>
    ```

    ## Good

    ```html
    <form id="find" toolname="find_books" tooldescription="Find books by title."></form>
    <script>
      document.getElementById("find").addEventListener("submit", (event) => {
        event.preventDefault();
        const books = fetch("/books").then((reply) => reply.json());
        if (event.agentInvoked) event.respondWith(books);
      });
    </script>
    ```
    """
    if answer.kind == "unasked":
        yield Report(
            answer.span,
            "`respondWith` is also called when a person submits the form, and then it throws",
            "Call it only when `agentInvoked` is true; every submit event has the method.",
        )
    elif answer.kind == "uncancelled":
        yield Report(
            answer.span,
            f"`respondWith` is called {'before' if answer.cause else 'without'} `preventDefault`, "
            "so it throws and the agent gets no result",
            "Call `preventDefault()` first.",
            related=_related(answer, "the submission is cancelled only here"),
        )
    else:
        yield Report(
            answer.span,
            "`respondWith` is called after the submit event is over, so the agent's call fails"
            if answer.is_certain
            else "`respondWith` is called after a wait that may outlast the submit event, "
            "and then the agent's call fails",
            "Call it before the wait, and give it a promise of the result.",
            related=_related(answer, "the wait"),
            at_most=Severity.ERROR if answer.is_certain else Severity.WARNING,
        )


def _related(answer: BadAnswer, message: str) -> tuple[Related, ...]:
    return (Related(answer.cause, message),) if answer.cause else ()
