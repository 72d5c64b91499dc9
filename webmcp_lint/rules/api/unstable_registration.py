from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.lifecycle import Churn
from webmcp_lint.model.surface import shorten
from webmcp_lint.rules.base import Context, Report, rule

_ANEW = "so each render removes the tools and registers them again"
_TEXTS = {
    "dependency": (
        f"`{{}}` is made anew every time, {_ANEW}",
        "Move it out of the component or into the effect, or keep it with `useMemo` or "
        "`useCallback`.",
    ),
    "unlisted": (
        f"This `{{}}` has no list of dependencies, {_ANEW}",
        "Give it a list of the state and props that the tools read.",
    ),
    "render": (
        "`{}` runs in every render, so each one after the first is refused, "
        "and the tools keep the first one's state",
        "Register in `useEffect`, with a signal that its cleanup aborts.",
    ),
}


@rule(Churn, Severity.WARNING)
def check(churn: Churn, context: Context) -> Iterator[Report]:
    """A React component registers its tools again on each render.

    Every key press then fires `toolchange`, and an agent must list the tools again. The cause is
    a dependency that each render makes anew, an effect with no list of dependencies, or a
    registration in the component's body. A project that uses the React Compiler gets no finding
    for a dependency, as that memoises it.

    ## Bad

    ```jsx
    function Search() {
      const tool = { ...findBooks };
      useEffect(() => {
        const controller = new AbortController();
        document.modelContext?.registerTool(tool, { signal: controller.signal });
        return () => controller.abort();
      }, [tool]);
    }
    ```

    ## Good

    ```jsx
    function Search() {
      const tool = useMemo(() => ({ ...findBooks }), []);
      useEffect(() => {
        const controller = new AbortController();
        document.modelContext?.registerTool(tool, { signal: controller.signal });
        return () => controller.abort();
      }, [tool]);
    }
    ```
    """
    message, advice = _TEXTS[churn.kind]
    places = (churn.made, "made anew here"), (churn.registration, "registered here")
    related = tuple(Related(at, note) for at, note in places if at and not at.contains(churn.span))
    span = churn.span.first_line()
    yield Report(span, message.format(shorten(span.text)), advice, related=related)
