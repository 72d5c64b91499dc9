from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.lifecycle import Effect
from webmcp_lint.rules.base import Context, Report, rule


@rule(Effect, Severity.WARNING)
def check(effect: Effect, context: Context) -> Iterator[Report]:
    """An effect or a mount hook registers a tool and never removes it.

    The tool outlives its component. When the effect runs again, the browser refuses the name as a
    duplicate and agents keep calling the stale function. Module-level code, a library's hook and
    an effect with a run-once guard are left alone.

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
    advice = "Pass `{ signal }` to `registerTool`, and abort it in the cleanup."
    yield Report(
        effect.span,
        f"This `{effect.hook}` never removes the tools that it registers, "
        "so they outlive the component and a second run is refused",
        advice if context.target.has_signal else "Call `unregisterTool(name)` in the cleanup.",
        related=(Related(effect.registration, "registered here"),),
    )
