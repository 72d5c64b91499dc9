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
_PICK = (
    "Copy the members that you need by name, as in "
    "`tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))`."
)
_FROM_CHROME_160 = {
    "stringified": ("From Chrome 160 a listed tool has only getters, so {} gives `{{}}`", _PICK),
    "copied": ("From Chrome 160 a listed tool has only getters, so {} finds no members", _PICK),
    "cloned": ("A listed tool cannot be cloned, so {} throws a DataCloneError", _PICK),
    "window": (
        "From Chrome 160 a listed tool has no `window`, so this is undefined",
        "Write `tool.source ?? tool.window`.",
    ),
}


@rule(ConsumerCall, Severity.ERROR)
def check(call: ConsumerCall, context: Context) -> Iterator[Report]:
    """Code that calls tools uses a contract that the browser no longer has.

    `executeTool` takes a tool from `getTools()` and an object. `getTools()` gives each
    `inputSchema` as an object. Both were JSON text before Chrome 155. Code that branches on the
    type, to serve both, is left alone.

    From Chrome 160 a listed tool has getters and no keys of its own, and its `window` is called
    `source`. So these get a warning:

    - A spread, a rest pattern, and `Object.assign`, `keys`, `values` or `entries` find nothing.
    - `JSON.stringify` gives `{}`, and `structuredClone` or `postMessage` throws. In Chrome 156
      all three throw on the tool's `window`.
    - `window` is undefined. A function that also reads `source` is left alone.

    Chrome 160 itself was not run. This follows `webmcp-types` 0.2.1 and Chrome's change log, and is
    tested on objects of that shape.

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
    if context.target.takes_json_text:
        return
    if call.mistake in _FROM_CHROME_160:
        message, advice = _FROM_CHROME_160[call.mistake]
        yield Report(call.span, message.format(call.means), advice, at_most=Severity.WARNING)
    else:
        yield Report(call.span, *_MISTAKES[call.mistake], at_most=context.ceiling("executeTool"))
