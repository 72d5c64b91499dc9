from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.lifecycle import Loss
from webmcp_lint.model.surface import shorten
from webmcp_lint.rules.base import Context, Report, rule

_TEXTS = {
    "cached": (
        "The tools are aborted on `{}` and never registered again, "
        "so the page has none after the user goes back to it",
        "Leave this abort out, as the browser drops a page's tools with the page. "
        "Or register again on `pageshow`, with a new controller.",
    ),
    "swapped": (
        "The tools are aborted on `{}`, but their script runs only once, "
        "so they are gone after the first navigation",
        "Register in a listener for `astro:page-load`, with a new controller each time.",
    ),
    "at-once": (
        "This aborts while the `{}` runs, so the tools are removed as soon as they are registered",
        "Abort in a function that runs later, as in `return () => controller.abort()`.",
    ),
    "spent": (
        "This one controller serves every run, and `{}` aborts it, "
        "so each later registration is refused",
        "Make a new `AbortController` each time that the tools are registered.",
    ),
    "latched": (
        "`{}` skips every run but the first, yet the cleanup aborts the tools, "
        "so they are gone once the effect runs again, as it does under `StrictMode`",
        "Remove the flag. The cleanup already keeps a second run from being refused.",
    ),
}


@rule(Loss, Severity.WARNING)
def check(loss: Loss, context: Context) -> Iterator[Report]:
    """Tools are aborted, and nothing registers them again.

    The site works on a fresh load, and then has no tools:

    - after the user goes back, if they are aborted on `pagehide` or `beforeunload`;
    - after a navigation with Astro's `ClientRouter`, which runs each script once;
    - after an effect runs again, if it reuses its aborted controller or a run-once flag skips it.

    An effect that returns `controller.abort()` in the place of a function loses them at once.

    ## Bad

    ```js
    const controller = new AbortController();
    await document.modelContext?.registerTool(findBooks, { signal: controller.signal });
    addEventListener("pagehide", () => controller.abort());
    ```

    ## Good

    ```js
    await document.modelContext?.registerTool(findBooks);
    ```
    """
    message, advice = _TEXTS[loss.kind]
    places = Related(loss.registration, "registered here"), Related(loss.abort, "aborted here")
    related = tuple(place for place in places if place.span != loss.span)
    yield Report(loss.span, message.format(shorten(loss.cause)), advice, related=related)
