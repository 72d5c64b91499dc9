from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.lifecycle import StaleRead
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Package, shorten
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import first_few

_MOST_SHOWN = 3
_SINCE = {"copied": "when it was copied", "ref": "the first render"}


@rule(Package, Severity.WARNING)
def check(package: Package, context: Context) -> Iterator[Report]:
    """`execute` keeps state or props from the moment when it was registered.

    The page moves on, and the agent reads and overwrites what it showed at first. Nothing fails,
    so this is hard to see in use.

    In React, the value must be a dependency of the effect, and of each `useMemo` and
    `useCallback` on the way to it. A ref that is updated, a setter, `useEffectEvent` and a hook
    that keeps the latest callback are left alone. State is followed through props, contexts and
    your own hooks.

    In Vue, Svelte and Angular, the fault is a copy that is taken once, such as
    `const count = basket.value.length` outside `execute`, of a value that is seen to change.

    ## Bad

    ```jsx
    function Basket() {
      const [books, setBooks] = useState([]);
      useEffect(() => {
        const controller = new AbortController();
        document.modelContext?.registerTool(
          { name: "list_basket", description: "List the chosen books.", execute: () => books },
          { signal: controller.signal },
        );
        return () => controller.abort();
      }, []);
      return <Shelf onPick={setBooks} />;
    }
    ```

    ## Good

    ```jsx
    function Basket() {
      const [books, setBooks] = useState([]);
      const list = useEffectEvent(() => books);
      useEffect(() => {
        const controller = new AbortController();
        document.modelContext?.registerTool(
          { name: "list_basket", description: "List the chosen books.", execute: () => list() },
          { signal: controller.signal },
        );
        return () => controller.abort();
      }, []);
      return <Shelf onPick={setBooks} />;
    }
    ```
    """
    by_place: dict[Span, list[StaleRead]] = {}
    for fact in package.facts:
        if isinstance(fact, StaleRead):
            by_place.setdefault(fact.span, []).append(fact)
    for span, reads in by_place.items():
        tools = [*dict.fromkeys(read.tool for read in reads)]
        who = f"`{shorten(tools[0])}` keeps" if len(tools) == 1 and tools[0] else "Tools keep"
        values = _names(reads)
        since = _SINCE.get(reads[0].kind, "an earlier render")
        places = [*dict.fromkeys(read.read for read in reads)][:_MOST_SHOWN]
        yield Report(
            span.first_line(),
            f"{who} {values} from {since}, so agents work with old data after a change",
            _advice(reads),
            related=tuple(Related(place.first_line(), "read here") for place in places),
        )


def _names(reads: list[StaleRead]) -> str:
    return first_few([*dict.fromkeys(read.name for read in reads)])


def _advice(reads: list[StaleRead]) -> str:
    by_ref = "read the latest value through a ref that each render updates"
    if reads[0].kind == "copied":
        return "Read the reactive value itself inside `execute`."
    if reads[0].kind == "ref":
        return "Set its `current` to the latest value after each render."
    if reads[0].kind == "latched":
        return f"This flag stops the effect from registering again, so {by_ref}."
    if all(read.is_in_scope for read in reads):
        return f"Add {_names(reads)} to this list, or {by_ref}."
    return f"Add what `execute` comes from to this list, or {by_ref}."
