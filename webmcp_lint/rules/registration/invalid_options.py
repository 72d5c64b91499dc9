from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.origins import is_trustworthy
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    Object,
    Special,
    Value,
    is_special,
    is_symbol,
    is_unsettled,
    items_of,
    js_text,
    members_of,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import code

_IN_FULL = "Name each origin in full, with `https://`."
_SIGNALS = {
    "controller": ("is an AbortController, not its signal", "Pass `controller.signal`."),
    "aborted-signal": ("is already aborted", "Pass the signal of a new AbortController."),
}


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """The options of `registerTool` make the browser refuse the tool.

    `signal` must be an `AbortSignal` that is not yet aborted. `exposedTo` must be a list of
    trustworthy origins: `https:`, or `http:` on the local machine. `*` is not one, and
    neither is an address that cannot be parsed, such as one with a port of `*`.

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
    is_scalar = isinstance(given, Const) and given.value is not None
    if given and (is_scalar or is_special(given, "symbol", "bigint")):
        yield given.span, "The second argument is not an object", "Pass `{ signal }`, or nothing."
    options = members_of(given)
    if signal := options.get("signal"):
        value = signal.value
        if isinstance(value, Special) and value.kind in _SIGNALS:
            fault, advice = _SIGNALS[value.kind]
            yield signal.span, f"`signal` {fault}", advice
        elif isinstance(value, Const | Object | Array | Special) and not is_special(
            value, "signal"
        ):
            advice = "Pass `controller.signal`, or leave it out."
            yield signal.span, "`signal` is no AbortSignal", advice
    if origins := options.get("exposedTo"):
        value = origins.value
        may_iterate = is_special(value, "collection") or is_unsettled(value)
        if not (isinstance(value, Array) or may_iterate):
            yield origins.span, "`exposedTo` is not a list", 'Write `["https://partner.example"]`.'
        for item in items_of(value):
            if fault_in_item := _origin_fault(item):
                yield item.span, *fault_in_item


def _origin_fault(item: Value) -> tuple[str, str] | None:
    if is_symbol(item) or is_special(item, "function", "constructor", "regexp", "bigint"):
        return "An entry of `exposedTo` is not text", "List each origin as a string."
    text = js_text(item)
    if text is None or (verdict := is_trustworthy(text)):
        return None
    subject = f"{code(text) if text else 'An empty text'} in `exposedTo`"
    if verdict is None and "://" in text:
        advice = "Write a scheme, a host and at most a port up to 65535. There are no wildcards."
        return f"{subject} is no valid address", advice
    return f"{subject} is not a trustworthy origin", _IN_FULL
