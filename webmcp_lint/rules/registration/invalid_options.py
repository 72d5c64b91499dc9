import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Const,
    Object,
    Special,
    Value,
    items_of,
    js_string,
    members_of,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code

_SECURE = ("https", "wss", "file", "chrome-extension")
_LOOPBACK = re.compile(r"(?:.+\.)?localhost\.?|127(?:\.\d+){0,3}|::1")
_SIGNALS = {
    "controller": ("is an AbortController, not its signal", "Pass `controller.signal`."),
    "aborted-signal": ("is already aborted", "Pass the signal of a new AbortController."),
}


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """The options of `registerTool` make the browser refuse the tool.

    `signal` must be an `AbortSignal` that is not yet aborted. `exposedTo` must be a list of
    trustworthy origins: `https:`, or `http:` on the local machine. `*` is not one.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    }, { exposedTo: ["*"] });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      execute: () => ({ ok: true }),
    }, { exposedTo: ["https://partner.example"] });
    ```
    """
    for registration in tool.registrations:
        if registration.is_fallback or not context.target.has_signal:
            continue
        for span, fault, advice in _faults(registration.options):
            yield Report(span.first_line(), f"{fault}, so the browser refuses the tool", advice)


def _faults(given: Value | None) -> Iterator[tuple[Span, str, str]]:
    if isinstance(given, Const) and given.value is not None:
        yield given.span, "The second argument is not an object", "Pass `{ signal }`, or nothing."
    options = members_of(given)
    if signal := options.get("signal"):
        if isinstance(signal.value, Special) and signal.value.kind in _SIGNALS:
            fault, advice = _SIGNALS[signal.value.kind]
            yield signal.span, f"`signal` {fault}", advice
        elif isinstance(signal.value, Const | Object):
            yield (
                signal.span,
                "`signal` is no AbortSignal",
                "Pass `controller.signal`, or leave it out.",
            )
    if origins := options.get("exposedTo"):
        if isinstance(origins.value, Const | Object):
            yield origins.span, "`exposedTo` is not a list", 'Write `["https://partner.example"]`.'
        for item in items_of(origins.value):
            if isinstance(item, Const) and not _is_trustworthy(text := js_string(item.value)):
                advice = "Name each origin in full, with `https://`."
                yield item.span, f"{code(text)} in `exposedTo` is not a trustworthy origin", advice


def _is_trustworthy(origin: str) -> bool:
    try:
        url = urlsplit(origin.strip().removeprefix("blob:"))
    except ValueError:
        return False
    if url.scheme in ("http", "ws"):
        return bool(_LOOPBACK.fullmatch(url.hostname or ""))
    return url.scheme in _SECURE and bool(url.netloc or url.path)
