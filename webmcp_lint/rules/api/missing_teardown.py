from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.lifecycle import Effect
from webmcp_lint.rules.base import Context, Report, rule

_DEAD_ABORTS = {
    "unbound": (
        "this throws when it is called without its controller",
        "Call `abort` on the controller, as in `() => controller.abort()`.",
    ),
    "ignored": (
        "this is returned, but nothing takes it",
        "Return this cleanup from the effect itself, which must not be `async`. "
        "In Vue or Angular, call it in an unmount hook.",
    ),
}


@rule(Effect, Severity.WARNING)
def check(effect: Effect, context: Context) -> Iterator[Report]:
    """An effect or a mount hook registers a tool and never removes it.

    The tool outlives its component. When the effect runs again, the browser refuses the name as a
    duplicate and agents keep calling the stale function. A listener that runs on each navigation,
    such as one for `astro:page-load`, counts as an effect.

    An `abort` that is handed on without its controller is no teardown. Nor is a cleanup that is
    returned from an `async` effect, from Vue's hooks, or to a caller that drops it. Module-level
    code, a library's hook and an effect with a run-once guard are left alone.

    ## Bad

    ```jsx
    useEffect(() => {
      document.modelContext.registerTool(findBooks);
    }, []);
    ```

    ## Good

    ```jsx
    useEffect(() => {
      const controller = new AbortController();
      document.modelContext.registerTool(findBooks, { signal: controller.signal });
      return () => controller.abort();
    }, []);
    ```
    """
    # Where a removed method registers or cleans up, that is the fault to mend first.
    if effect.aborts or effect.unregisters or effect.method in context.target.removed_methods:
        return
    related = [Related(effect.registration, "registered here")]
    if effect.dead_abort:
        note, advice = _DEAD_ABORTS[effect.dead_abort.kind]
        related.append(Related(effect.dead_abort.span, note))
    elif not context.target.has_signal:
        advice = "Call `unregisterTool(name)` in the cleanup."
    else:
        where = "before the next run" if effect.is_listener else "in the cleanup"
        advice = f"Pass `{{ signal }}` to `registerTool`, and abort it {where}."
    listener, outlived = (
        (" listener", "their page") if effect.is_listener else ("", "the component")
    )
    yield Report(
        effect.span,
        f"This `{effect.hook}`{listener} never removes the tools that it registers, "
        f"so they outlive {outlived} and a second run is refused",
        advice,
        related=tuple(related),
    )
