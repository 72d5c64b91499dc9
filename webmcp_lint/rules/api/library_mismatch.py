from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.polyfills import Polyfill
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object, Value, is_true, members_of
from webmcp_lint.rules.base import Context, Report, rule

_LOSSES = {
    "title": "people see only the tool's name",
    "outputSchema": "agents never see it",
    "annotations": "agents see none of the hints",
    "exposedTo": "those origins never get the tool",
}


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool counts on something that the installed hook or polyfill does not pass on.

    The browser calls `execute(input, { signal })`, but many libraries call `execute(input)`. Code
    that takes the second argument apart then throws. A default, `?.` or a test is left alone.

    It is a warning where the library drops a field or a hint that the tool gives. The
    [table of libraries](../docs/libraries.md) has each version. An unknown one is left alone.

    ## Bad

    ```js
    import { useWebMCP } from "https://esm.sh/use-webmcp-tool@0.2.0";
    export function useSearch() {
      useWebMCP({
        name: "find_books",
        description: "Find books in the catalogue by title.",
        execute: (input, { signal }) => search(input, signal),
      });
    }
    ```

    ## Good

    ```js
    import { useWebMCP } from "https://esm.sh/use-webmcp-tool@0.2.0";
    export function useSearch() {
      useWebMCP({
        name: "find_books",
        description: "Find books in the catalogue by title.",
        execute: (input, { signal } = {}) => search(input, signal),
      });
    }
    ```
    """
    if tool.kind not in ("script", "library"):
        return
    polyfill = context.package.polyfills.serving(tool.owners, tool.pages)
    yield from _second_argument(tool, polyfill)
    yield from _dropped_fields(tool)
    if polyfill and not polyfill.is_conditional:
        yield from _dropped_hints(tool, polyfill)


def _second_argument(tool: Tool, polyfill: Polyfill | None) -> Iterator[Report]:
    need = tool.handler and tool.handler.needs_second_argument
    if need is None:
        return
    if tool.library:
        if tool.library.behaviour.second_argument != ():
            return
        label, where = tool.library.label, ""
    elif polyfill and not any(row.without_native.second_argument for row in polyfill.rows):
        steps_aside = any(row.with_native.second_argument for row in polyfill.rows)
        label = polyfill.label
        where = " wherever the polyfill runs it" * (steps_aside or polyfill.is_conditional)
    else:
        return
    yield Report(
        need.span,
        f"{label} passes no second argument, so {tool.label} throws on reading "
        f"`{need.text}`{where}",
        f"Give the parameter the default `= {{}}`, and let the code do without `{need.text}`.",
    )


def _dropped_fields(tool: Tool) -> Iterator[Report]:
    for key, member in tool.definition.members.items():
        if tool.library and key in tool.library.behaviour.drops and _says_something(member.value):
            yield Report(
                member.key_span,
                f"{tool.library.label} drops `{key}`, so {_LOSSES[key]}",
                "If it is needed, register this tool with `document.modelContext.registerTool`.",
                at_most=Severity.WARNING,
            )


def _says_something(value: Value) -> bool:
    match value:
        case Const():
            return bool(value.value)
        case Array():
            return bool(value.items) or value.open
        case Object():
            return value.open or any(_says_something(m.value) for m in value.members.values())
    return True


def _dropped_hints(tool: Tool, polyfill: Polyfill) -> Iterator[Report]:
    if tool.library and "annotations" in tool.library.behaviour.drops:
        return
    for hint, member in members_of(tool.annotations).items():
        if is_true(member.value) and all(hint in row.with_native.drops for row in polyfill.rows):
            yield Report(
                member.key_span,
                f"{polyfill.label} drops `{hint}`, so agents never see it, even in Chrome",
                "Keep the hint. Unless you need its bridge, load the polyfill only where "
                "`document.modelContext` is missing.",
                at_most=Severity.WARNING,
            )
