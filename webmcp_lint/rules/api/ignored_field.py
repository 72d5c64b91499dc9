from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import ByHand, Intent, MoveHint, MoveOption, RenameKey, WrapSignal
from webmcp_lint.model.origins import is_trustworthy
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    Member,
    Object,
    Special,
    Unknown,
    is_special,
    is_true,
    items_of,
    members_of,
    text_of,
    walk,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.hints import is_harmless

_ALWAYS_A_SCHEMA = ("parameters", "input_schema", "inputschema")


@rule(Tool, Severity.ERROR, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """The browser drops a field, because it has the wrong name or stands in the wrong place.

    The schema belongs under `inputSchema`, hints inside `annotations`, and `signal` and
    `exposedTo` in an object that is the second argument. Extra keys that do no harm, and those
    that a wrapper or a library reads, are left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      readOnlyHint: true,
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
    if tool.kind in ("form", "exported") or all(r.is_fallback for r in tool.registrations):
        return
    yield from _schema(tool)
    yield from _hints(tool, context)
    if context.target.has_signal and tool.kind == "script":
        yield from _options(tool)


def _schema(tool: Tool) -> Iterator[Report]:
    for key in standard.SCHEMA_ALIASES if tool.definition.lacks("inputSchema") else ():
        member = tool.definition.members.get(key)
        if member is None or (isinstance(member.value, Object) and not member.value.members):
            continue
        if key in _ALWAYS_A_SCHEMA or "properties" in members_of(member.value):
            yield Report(
                member.key_span,
                f"The browser ignores `{key}`, so agents see no parameters for {tool.label}",
                f"Rename `{key}` to `inputSchema`.",
                _schema_fix(tool, key, member),
            )
            return


def _schema_fix(tool: Tool, key: str, member: Member) -> Intent:
    value, library = member.value, tool.library
    if library and "inputSchema" not in library.schema:
        return ByHand(f"{library.label} takes the schema under another key.")
    is_whole = text_of(value.get("type")) == "object" if isinstance(value, Object) else False
    if library and library.converts_zod:
        may_be_schema = not isinstance(value, Const | Array)
    else:
        is_json = not any(isinstance(part, Special) for part in walk(value))
        has_keywords = is_whole or "properties" in members_of(value)
        may_be_schema = isinstance(value, Unknown) or (is_json and has_keywords)
    if not may_be_schema:
        return ByHand(f"`{key}` holds no JSON Schema of an object. Write one under `inputSchema`.")
    is_alone = len(tool.definition.members.keys() & standard.SCHEMA_ALIASES) == 1
    return RenameKey(tool, member.key_span, "inputSchema", is_whole and is_alone)


def _hints(tool: Tool, context: Context) -> Iterator[Report]:
    annotations = tool.annotations
    for key in standard.HINTS:
        member = tool.definition.members.get(key)
        is_absent = (
            annotations.lacks(key)
            if isinstance(annotations, Object)
            else tool.definition.lacks("annotations")
        )
        if member is None or not is_true(member.value) or not is_absent or key == "debugging":
            continue
        yield Report(
            member.span.first_line(),
            f"`{key}` is outside `annotations`, so the browser ignores it",
            f"Write `annotations: {{ {key}: true }}`.",
            MoveHint(tool, member.key_span, key, is_harmless(key, member, context)),
        )


def _options(tool: Tool) -> Iterator[Report]:
    for registration in tool.registrations:
        options = registration.options
        if options and is_special(options, "signal"):
            yield Report(
                options.span,
                "The browser ignores a bare signal, so the tool stays after it is aborted",
                "Pass it in an object: `registerTool(tool, { signal })`.",
                WrapSignal(registration.span, options.span),
            )
        for key in standard.OPTIONS:
            member = tool.definition.members.get(key)
            if member and (options is None or (isinstance(options, Object) and options.lacks(key))):
                yield Report(
                    member.span.first_line(),
                    f"`{key}` is an option and not a field of the tool, so the browser ignores it",
                    f"Pass it in the second argument: `registerTool(tool, {{ {key} }})`.",
                    _option_fix(tool, key, member),
                )


def _option_fix(tool: Tool, key: str, member: Member) -> Intent:
    """Among the options, a wrong value loses the whole tool, and a right `exposedTo` shares it."""
    value = member.value
    if key == "signal":
        is_right, wanted = is_special(value, "signal"), "a signal that is not yet aborted"
    else:
        origins = [text_of(item) for item in items_of(value) if not isinstance(item, Unknown)]
        is_right = isinstance(value, Array) and all(is_trustworthy(o or "") for o in origins)
        wanted = "a list of trustworthy origins"
    if not is_right and not isinstance(value, Unknown):
        return ByHand(f"The browser would refuse the tool, as `{key}` must be {wanted}.")
    return MoveOption(tool, member.key_span, key, is_right and key == "signal")
