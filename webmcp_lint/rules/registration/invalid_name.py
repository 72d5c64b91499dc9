import re
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Value, is_special, is_symbol, js_text
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A tool's name is not 1 to 128 of the characters `A-Z a-z 0-9 _ . -`.

    The browser refuses a script's tool of that name, and passes over a form without a word.
    Any other value is first turned into text, so `42` passes, and `[]` or an object does not.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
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
    value = tool.definition.get("name")
    name = js_text(value)
    if value and not isinstance(value, Const):
        is_refused = (
            not standard.NAME_PATTERN.fullmatch(name) if name is not None else _is_odd(value)
        )
        if is_refused:
            message = "The name is not text, so the browser refuses the tool"
            yield Report(value.span.first_line(), message, "Give the name as a string.")
        return
    if name is None or standard.NAME_PATTERN.fullmatch(name):
        return
    stray = re.search(r"[^A-Za-z0-9_.-]", name)
    if stray:
        fault = "has a space" if stray[0] == " " else f"has the character {stray[0]!r}"
    else:
        fault = f"has {len(name)} characters" if name else "is empty"
    suggestion = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_")
    example = f", as in `{suggestion}`" if stray and 0 < len(suggestion) <= 60 else ""
    yield Report(
        tool.span_of("name"),
        f"The name {code(name) + ' ' if name else ''}{fault}, so the browser refuses the tool",
        f"Use 1 to {standard.NAME_LENGTH} ASCII letters, digits, `_`, `.` or `-`{example}.",
    )


def _is_odd(value: Value) -> bool:
    """Its text is not known, but surely has a bracket, a slash or a comma, or cannot be made."""
    has_comma = isinstance(value, Array) and not value.open and len(value.items) > 1
    is_code = is_special(value, "function", "constructor", "regexp", "collection")
    return has_comma or is_code or is_symbol(value)
