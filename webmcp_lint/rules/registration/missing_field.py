from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Fix, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.edits import is_unchecked, rename_key
from webmcp_lint.rules.words import code, listed


@rule(Tool, Severity.ERROR, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool lacks its `name`, `description` or `execute`.

    The browser refuses such a tool, and nothing shows unless the promise is awaited. A common
    cause is a callback under `handler` or `run`, as other tool APIs call it. A form needs both
    `toolname` and `tooldescription`.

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
    if tool.description == "":
        message = f"The description of {tool.label} is empty, so the browser refuses the tool"
        yield Report(tool.span_of("description"), message, "Say what the tool does.")
    missing = [key for key in standard.REQUIRED_FIELDS if definition.lacks(key)]
    if "execute" in missing and (tool.kind == "exported" or (report := _misnamed(tool))):
        missing.remove("execute")
        if tool.kind != "exported" and report:
            yield report
    if missing:
        keys = listed((f"`{key}`" for key in missing), "or")
        message = f"The definition of {tool.label} has no {keys}, so the browser refuses it"
        yield Report(tool.span, message, f"Add {listed(f'`{key}`' for key in missing)}.")


def _misnamed(tool: Tool) -> Report | None:
    wanted = tool.library.execute[0] if tool.library else "execute"
    for alias in standard.EXECUTE_ALIASES:
        member = tool.definition.members.get(alias)
        if member and not isinstance(member.value, Const | Object | Array):
            written = member.key_span.text.strip("'\"")
            edits = rename_key(member, written, wanted)
            is_safe = alias not in tool.keys_in_use and is_unchecked(tool, member.span)
            return Report(
                member.key_span,
                f"The callback of {tool.label} is under {code(written)}, not `{wanted}`, "
                "so the tool is refused",
                f"Rename {code(written)} to `{wanted}`.",
                Fix(f"Rename to `{wanted}`", edits, is_safe) if edits else None,
            )
    return None
