from collections.abc import Iterator

from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.model.server import Framework, ServerRead
from webmcp_lint.rules.base import Context, Report, rule

_IN_THE_BROWSER: dict[Framework, str] = {
    "Astro": "a `<script>` tag, or from the effect of a component with a `client:` directive",
    "Next": '`useEffect` in a "use client" component',
    "Nuxt": "`onMounted`, or from a plugin whose name ends in `.client.ts`",
    "React Router": "`useEffect`",
    "Remix": "`useEffect`",
    "SvelteKit": "`onMount`",
}


@rule(ServerRead, Severity.ERROR)
def check(read: ServerRead, context: Context) -> Iterator[Report]:
    """The API is used in code that a framework runs on the server.

    A server has no `document` and no `window`, so the page fails to render or the build stops.
    `document.modelContext?.` and `"modelContext" in document` throw as well.

    | Framework | Runs on the server |
    |---|---|
    | Astro | The frontmatter, and components without `client:only` |
    | Next | Pages, layouts and templates, also with `"use client"` |
    | SvelteKit | Pages, layouts and `load`, unless an `ssr` export may switch that off |
    | Nuxt | `app.vue`, layouts, pages and plugins, unless `ssr` is configured or the name has `.client` |
    | React Router, Remix | The root, routes and `loader`, unless `ssr` is configured |

    So does all that these import statically, call or render. Nothing is reported behind a
    condition, in a `try`, an effect or a handler, or behind `import()`. Nor is it inside a
    component that holds back its children, such as `<ClientOnly>` or `<Suspense>`.

    Two cases get a warning. Inside a package's React component, such as a theme's provider, the
    code may not be rendered on the server. In an async function that nothing waits for, the error
    is an unhandled rejection, which some servers only log.

    ## Bad

    ```astro
    ---
    await document.modelContext?.registerTool(findBooks);
    ---
    ```

    ## Good

    ```astro
    <script>
    await document.modelContext?.registerTool(findBooks);
    </script>
    ```
    """  # noqa: E501
    outcome = "leaves an unhandled rejection there" if read.is_unawaited else "the page fails"
    runs, so = ("runs", "so") if read.is_certain else ("may run", "and then")
    steps = dict.fromkeys((*read.way[:2], *read.way[-1:]))
    yield Report(
        read.span,
        f"{read.framework} {runs} this on the server, which has no `{read.name}`, "
        f"{so} it throws and {outcome}",
        f"Use the API only from {_IN_THE_BROWSER[read.framework]}.",
        related=tuple(Related(span, "the server gets there through this") for span in steps),
        at_most=Severity.ERROR if read.is_certain and not read.is_unawaited else Severity.WARNING,
    )
