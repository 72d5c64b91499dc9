from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import ByHand, RenameCallback
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object, Special, js_text
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code, listed


@rule(Tool, Severity.ERROR, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool lacks its `name`, `description` or `execute`.

    The browser refuses such a tool, and nothing shows unless the promise is awaited. A common
    cause is a callback under `handler` or `run`, as other tool APIs call it. A form needs both
    `toolname` and `tooldescription`.

    A library may want another key: `@mcp-b/react-webmcp` reads `handler` up to version 4, and
    `execute` from 5. Either is accepted where the version is not known.

    Nothing is reported where a wrapper, a library or a spread of unknown keys may supply it.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      handler: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    });
    ```
    """
    definition = tool.definition
    if tool.registrations and all(r.is_fallback for r in tool.registrations):
        return
    if tool.kind == "form":
        for key in ("name", "description"):
            if definition.lacks(key):
                message = f"This form has no `tool{key}`, so the browser makes no tool of it"
                yield Report(tool.span, message, f'Add `tool{key}="..."` to the form.')
        return
    if js_text(definition.get("description")) == "":
        message = f"The description of {tool.label} is empty, so the browser refuses the tool"
        yield Report(tool.span_of("description"), message, "Say what the tool does.")
    missing = [key for key in standard.REQUIRED_FIELDS if definition.lacks(key)]
    if "execute" in missing and (tool.kind == "exported" or (report := _misnamed(tool))):
        missing.remove("execute")
        if tool.kind != "exported" and report:
            yield report
    if missing:
        keys = [f"`{_callback_key(tool) if key == 'execute' else key}`" for key in missing]
        is_wrapped = tool.library and missing == ["execute"]
        outcome = "it can never run" if is_wrapped else "the browser refuses it"
        message = f"The definition of {tool.label} has no {listed(keys, 'or')}, so {outcome}"
        yield Report(tool.span, message, f"Add {listed(keys)}.")


def _callback_key(tool: Tool) -> str:
    return tool.library.execute[0] if tool.library and tool.library.execute else "execute"


def _misnamed(tool: Tool) -> Report | None:
    wanted = _callback_key(tool)
    outcome = f"{tool.library.label} never calls it" if tool.library else "the tool is refused"
    for alias in standard.EXECUTE_ALIASES:
        member = tool.definition.members.get(alias)
        if member and not isinstance(member.value, Const | Object | Array):
            written = member.key_span.text.strip("'\"")
            is_other = isinstance(member.value, Special) and member.value.kind != "function"
            # With two of them, either may be the one that is meant.
            is_sure = len(tool.definition.members.keys() & standard.EXECUTE_ALIASES) == 1
            return Report(
                member.key_span,
                f"The callback of {tool.label} is under {code(written)}, not `{wanted}`, "
                f"so {outcome}",
                f"Rename {code(written)} to `{wanted}`.",
                ByHand(f"{code(written)} holds no function.")
                if is_other
                else RenameCallback(tool, member.key_span, wanted, is_sure),
            )
    return None
