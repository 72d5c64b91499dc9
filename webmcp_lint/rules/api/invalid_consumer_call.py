from collections.abc import Iterator

from webmcp_lint.model.consumers import ConsumerCall
from webmcp_lint.model.findings import Severity
from webmcp_lint.rules.base import Context, Report, rule

_FROM_LIST = "Pass one of the tools that `await getTools()` gives."
_MISTAKES = {
    "name": ("`executeTool` is given a tool's name, so it fails with a TypeError", _FROM_LIST),
    "built-tool": ("`executeTool` is given a hand-built tool, so it fails", _FROM_LIST),
    "json-input": (
        "`executeTool` is given JSON text as the input, so it fails with a TypeError",
        "Pass the input as an object, without `JSON.stringify`.",
    ),
    "parsed-schema": (
        "`getTools` gives `inputSchema` as an object, so `JSON.parse` throws on it",
        "Use `tool.inputSchema` as it is.",
    ),
}


@rule(ConsumerCall, Severity.ERROR)
def check(call: ConsumerCall, context: Context) -> Iterator[Report]:
    """Code that calls tools uses a contract that the browser no longer has.

    `executeTool` takes a tool from `getTools()` and an object. `getTools()` gives each
    `inputSchema` as an object. Both were JSON text before Chrome 155. Code that branches on the
    type, to serve both, is left alone.

    ## Bad

    ```js
    const [tool] = await document.modelContext.getTools();
    await document.modelContext.executeTool(tool, JSON.stringify({ title: "Dune" }));
    ```

    ## Good

    ```js
    const [tool] = await document.modelContext.getTools();
    await document.modelContext.executeTool(tool, { title: "Dune" });
    ```
    """
    if not context.target.takes_json_text:
        yield Report(call.span, *_MISTAKES[call.mistake], at_most=context.ceiling("executeTool"))
