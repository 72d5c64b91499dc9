import re
from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.findings import Edit, Fix, Severity
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Const,
    Object,
    is_special,
    is_true,
    items_of,
    members_of,
    text_of,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.edits import add_member, is_unchecked, remove_member, rename_key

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
    yield from _hints(tool)
    if context.target.has_signal and tool.kind == "script":
        yield from _options(tool)


def _fix(tool: Tool, key: str, title: str, *steps: tuple[Edit, ...]) -> Fix | None:
    member = tool.definition.members[key]
    is_safe = key not in tool.keys_in_use and is_unchecked(tool, member.span)
    return Fix(title, sum(steps, ()), is_safe) if all(steps) else None


def _schema(tool: Tool) -> Iterator[Report]:
    for key in standard.SCHEMA_ALIASES if tool.definition.lacks("inputSchema") else ():
        member = tool.definition.members.get(key)
        if member is None or (isinstance(member.value, Object) and not member.value.members):
            continue
        if key in _ALWAYS_A_SCHEMA or "properties" in members_of(member.value):
            is_schema = "type" in members_of(member.value)
            fix = _fix(tool, key, "Rename to `inputSchema`", rename_key(member, key, "inputSchema"))
            yield Report(
                member.key_span,
                f"The browser ignores `{key}`, so agents see no parameters for {tool.label}",
                f"Rename `{key}` to `inputSchema`.",
                fix and fix._replace(safe=fix.safe and is_schema),
            )
            return


def _hints(tool: Tool) -> Iterator[Report]:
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
        steps: tuple[tuple[Edit, ...], ...] = ((),)
        if annotations is None and rename_key(member, key, key):
            is_first = key == next(
                hint for hint in standard.HINTS if is_true(tool.definition.get(hint))
            )
            outer = member.key_span.text.replace(key, "annotations")
            if is_first and tool.definition.span.contains(member.span):
                steps = ((Edit(member.span, f"{outer}: {{ {member.span.text} }}"),),)
        elif (
            annotations
            and tool.definition.span.contains(annotations.span)
            and members_of(annotations)
        ):
            last = [*members_of(annotations).values()][-1]
            steps = remove_member(tool.definition, member), add_member(last, key, "true")
        yield Report(
            member.span.first_line(),
            f"`{key}` is outside `annotations`, so the browser ignores it",
            f"Write `annotations: {{ {key}: true }}`.",
            _fix(tool, key, "Move it into `annotations`", *steps),
        )


def _options(tool: Tool) -> Iterator[Report]:
    for registration in tool.registrations:
        options, literal = registration.options, tool.definition.span
        if options and is_special(options, "signal"):
            written = options.span.text
            is_argument = options.span.file is registration.span.file and re.fullmatch(
                r"[\w.]+\.signal", written
            )
            is_direct = is_argument and re.search(
                rb"[\w})\]],\s*\Z",
                options.span.file.data[registration.span.end : options.span.start],
            )
            edits = (Edit(options.span, f"{{ signal: {written} }}"),)
            yield Report(
                options.span,
                "The browser ignores a bare signal, so the tool stays after it is aborted",
                "Pass it in an object: `registerTool(tool, { signal })`.",
                Fix("Wrap it in an object", edits, is_unchecked(tool, literal))
                if is_direct and _ends_call(registration.span, options.span)
                else None,
            )
        for key in standard.OPTIONS:
            member = tool.definition.members.get(key)
            if member is None or not (
                options is None or (isinstance(options, Object) and options.lacks(key))
            ):
                continue
            added: tuple[Edit, ...] = ()
            if (
                Span(literal.file, registration.span.end, literal.start).text.strip() == "("
                and literal.file is registration.span.file
            ):
                value = member.span.text.partition(":")[2].strip() or key
                if options is None:
                    is_first = key == next(
                        k for k in standard.OPTIONS if k in tool.definition.members
                    )
                    added = (
                        (Edit(literal.at_end(), f", {{ {member.span.text} }}"),) if is_first else ()
                    )
                elif (
                    members_of(options)
                    and Span(literal.file, literal.end, options.span.start).text.strip() == ","
                ):
                    added = add_member([*members_of(options).values()][-1], key, value)
            fix = _fix(
                tool, key, "Move it to the options", remove_member(tool.definition, member), added
            )
            # Moved there, an origin that the browser does not trust would lose the whole tool.
            is_trusted = all(
                (text_of(item) or "").startswith("https://") for item in items_of(member.value)
            )
            is_usable = not isinstance(member.value, Const) and not is_special(
                member.value, "controller"
            )
            yield Report(
                member.span.first_line(),
                f"`{key}` is an option and not a field of the tool, so the browser ignores it",
                f"Pass it in the second argument: `registerTool(tool, {{ {key} }})`.",
                fix and fix._replace(safe=fix.safe and is_trusted and is_usable),
            )


def _ends_call(callee: Span, argument: Span) -> bool:
    """The argument stands in this very call, and did not come through a wrapper's parameter."""
    between = Span(callee.file, callee.end, argument.start).text
    depths = [0]
    for bracket in re.findall(r"[()]", between):
        depths.append(depths[-1] + (1 if bracket == "(" else -1))
    return depths[-1] == 1 and 0 not in depths[1:]
