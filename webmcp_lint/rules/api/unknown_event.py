from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.consumers import Listener
from webmcp_lint.model.findings import Severity
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import nearest

_PLACES = {"context": "`document.modelContext`", "window": "`window`", "document": "`document`"}


@rule(Listener, Severity.WARNING)
def check(listener: Listener, context: Context) -> Iterator[Report]:
    """A tool event is misspelt, or is listened for on the wrong object.

    `toolchange`, `toolactivated` and `toolcancel` fire on `document.modelContext`. The last two
    fired on `window` before Chrome 156. A listener in the wrong place never runs.

    ## Bad

    ```js
    window.addEventListener("toolactivated", highlightForm);
    ```

    ## Good

    ```js
    document.modelContext?.addEventListener("toolactivated", highlightForm);
    ```
    """
    event = nearest(listener.event, standard.EVENTS, 0.87)
    if event is None:
        return
    place = "window" if event in context.target.events_on_window else "context"
    has_twin = any(
        isinstance(other, Listener)
        and (other.event, other.on) == (event, place)
        and other.span.file is listener.span.file
        for other in context.package.facts
    )
    if has_twin:
        return
    advice = f"Listen for `{event}` on {_PLACES[place]}."
    if event != listener.event:
        yield Report(
            listener.span, f"There is no `{listener.event}` event, so this never runs", advice
        )
    else:
        message = f"`{event}` does not fire on {_PLACES[listener.on]}, so this listener never runs"
        yield Report(listener.span, message, advice)
