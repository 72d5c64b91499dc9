import json
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import RenameKey, Unquote
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Const, members_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.hints import is_harmless
from webmcp_lint.rules.words import code, nearest


@rule(Tool, Severity.ERROR, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A hint is not a boolean, or its name is a near miss of a real one.

    The browser turns any non-empty string into true, so `"false"` switches a hint on. It drops a
    misspelt hint. MCP's `destructiveHint`, `idempotentHint` and `openWorldHint` are legal.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      annotations: { readonlyHint: true },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      annotations: { readOnlyHint: true },
      execute: () => ({ ok: true }),
    });
    ```
    """
    hints = members_of(tool.annotations)
    for key, member in hints.items():
        value = member.value
        if (
            key in standard.HINTS
            and isinstance(value, Const)
            and not isinstance(value.value, bool | None)
        ):
            text = str(value.value).lower()
            is_quoted = text in ("true", "false") and member.span.contains(value.span)
            outcome = "true" if value.value else "false"
            yield Report(
                value.span,
                f"`{key}` is {code(json.dumps(value.value))}, not a boolean: "
                f"the browser reads it as {outcome}, and MCP clients reject it",
                f"Write `{key}: {text}`, without quotes."
                if is_quoted
                else "Write `true` or `false`.",
                Unquote(tool, member.key_span, key) if is_quoted else None,
            )
        elif key not in standard.HINTS:
            meant = (
                nearest(key, standard.HINTS, 0.85)
                or nearest(f"{key}Hint", standard.HINTS, 0.85)
                or nearest(key.removesuffix("Hint"), standard.HINTS, 0.9)
            )
            meant = meant or ("untrustedContentHint" if key.startswith("untrusted") else None)
            if meant and meant not in hints:
                is_boolean = isinstance(value, Const) and isinstance(value.value, bool)
                is_sure = is_boolean and is_harmless(meant, member, context)
                yield Report(
                    member.key_span,
                    f"{code(key)} is not a hint, so the browser drops it",
                    f"Write `{meant}`.",
                    RenameKey(tool, member.key_span, meant, is_sure),
                )
