import math
import re
from collections.abc import Iterator
from urllib.parse import unquote

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.patterns import is_valid_pattern
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool, shorten
from webmcp_lint.model.values import (
    Array,
    Const,
    Object,
    Special,
    Unknown,
    Value,
    is_special,
    members_of,
    number_of,
    text_of,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import (
    KEYWORDS,
    TYPES,
    UNIONS,
    Subschema,
    fault_reports,
    is_bare_map,
    subschemas,
)
from webmcp_lint.rules.words import code, nearest

_DROPPED = {
    "function": "a function, which JSON drops",
    "constructor": "a constructor, which JSON drops",
    "symbol": "a Symbol, which JSON drops",
    "regexp": "a RegExp, which JSON turns into `{}`",
    "collection": "a Map or a Set, which JSON turns into `{}`",
}
_TYPE_SLIPS = {
    "text": "string",
    "str": "string",
    "int": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
_ADVICE = {
    "required": 'List the names beside `properties`: `required: ["query"]`.',
    "pattern": "Give the pattern as a string.",
    "type": f"Use one of {', '.join(f'`{name}`' for name in TYPES)}, in quotes.",
    "items": "Give one schema, or use `prefixItems` for a tuple.",
}
Fault = tuple[Span, str, str]


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema is not valid JSON Schema, or does not describe an object as the input.

    The browser never checks a schema. It hands it to the model as it is, and the provider then
    refuses the request or the agent guesses. This covers a keyword with the wrong kind of value,
    a bare map of properties, a value that JSON drops, a `$ref` to nothing and a broken `pattern`.

    It also covers a converter that throws, so that the tool is never registered: zod's
    `toJSONSchema` on a date, a BigInt or a transform, and valibot's and arktype's on their like.
    It is a warning if the call may not be made, or if a `catch` only leaves agents no parameters.

    Schemas are read as draft 2020-12, unless `$schema` names an older draft.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: { title: { type: "string", description: "Words in the title." } },
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", description: "Words in the title." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    yield from fault_reports(tool, "throws")
    faults = list(_roots(tool))
    for found in subschemas(tool, context):
        if not found.schema.derived:
            faults += _keywords(found)
    for span, fault, advice in faults:
        yield Report(span.first_line(), f"{fault}, so agents get a broken schema", advice)


def _roots(tool: Tool) -> Iterator[Fault]:
    wrap = 'Write `{ type: "object", properties: { ... } }`.'
    for key in ("inputSchema", "outputSchema"):
        schema = tool.definition.get(key)
        if isinstance(schema, Array) or (key == "outputSchema" and text_of(schema) is not None):
            yield tool.span_of(key), f"`{key}` of {tool.label} is not an object", wrap
        elif isinstance(schema, Object) and is_bare_map(schema):
            yield (
                schema.span,
                f"`{key}` of {tool.label} lists its properties outside `properties`",
                wrap,
            )
        elif isinstance(schema, Object) and key == "inputSchema":
            kind = schema.get("type")
            if (
                kind
                and text_of(kind) in TYPES
                and text_of(kind) != "object"
                and not any(k in schema.members for k in UNIONS)
            ):
                yield (
                    kind.span,
                    f"The input of {tool.label} is of type `{text_of(kind)}`, not an object",
                    wrap,
                )


def _keywords(found: Subschema) -> Iterator[Fault]:
    root = [*found.lineage][-1].schema
    draft = text_of(root.get("$schema")) or ("draft-0" if "$schema" in root.members else "")
    for keyword, member in found.schema.members.items():
        value, takes = member.value, KEYWORDS.get(keyword)
        advice = _ADVICE.get(keyword, f"Give `{keyword}` {takes}." if takes else "Remove it.")
        is_old_form = (
            (keyword == "items" and isinstance(value, Array) and re.search("draft-0|2019", draft))
            or (keyword.startswith("exclusive") and re.search("draft-0[34]", draft))
            or (keyword == "required" and "draft-03" in draft)
        )
        if isinstance(value, Special) and value.kind in _DROPPED:
            yield (
                member.span,
                f"`{shorten(keyword)}` of {found.label} is {_DROPPED[value.kind]}",
                advice,
            )
        elif takes and not is_old_form and (wrong := _misfit(takes, value)):
            text = text_of(wrong)
            if keyword == "type" and text is not None:
                likely = _TYPE_SLIPS.get(text.lower()) or nearest(text, TYPES)
                yield (
                    wrong.span,
                    f"{code(text)} is not a JSON Schema type",
                    f"Write `{likely}`." if likely else advice,
                )
            elif wrong is not value and "schema" in takes:
                yield (
                    wrong.span,
                    f"An entry of `{keyword}` is not a schema",
                    'Write an object such as `{ type: "string" }`.',
                )
            else:
                yield member.span, f"`{keyword}` of {found.label} is not {takes}", advice
        elif keyword == "pattern" and (text := text_of(value)) is not None:
            if not is_valid_pattern(text, "u") and not is_valid_pattern(text, ""):
                yield (
                    value.span,
                    f"The pattern of {found.label} is no valid regular expression",
                    "Correct its syntax.",
                )
        elif keyword == "$ref" and (text := text_of(value)) is not None and _dangles(text, found):
            yield (
                value.span,
                f"`$ref` points at {code(text)}, which does not exist",
                "Define it under `$defs`, or correct the path.",
            )


def _misfit(takes: str, value: Value) -> Value | None:
    """The part of the value that the keyword cannot take."""
    if (
        isinstance(value, Unknown)
        or is_special(value, "schema", "cycle", "bigint")
        or takes == "any value"
    ):
        return None
    number = number_of(value)
    is_number = number is not None and math.isfinite(number)
    is_flag = isinstance(value, Const) and isinstance(value.value, bool)
    inner: list[Value] = []
    match takes:
        case "a list of schemas" | "a list of distinct names" | "a type's name" if isinstance(
            value, Array
        ):
            inner = list(value.items)
            texts = [text for item in inner if (text := text_of(item)) is not None]
            fits = value.open or (
                len(set(texts)) == len(texts) and (bool(inner) or "names" in takes)
            )
        case "an object of schemas":
            inner = [member.value for member in members_of(value).values()]
            fits = isinstance(value, Object)
        case _:
            fits = {
                "a schema": isinstance(value, Object) or is_flag,
                "a number": is_number,
                "a number above 0": is_number and (number or 0) > 0,
                "a whole number": is_number and (number or 0) >= 0 and (number or 0) % 1 == 0,
                "a string": text_of(value) is not None,
                "true or false": is_flag,
                "a list": isinstance(value, Array),
                "an object": isinstance(value, Object),
                "a type's name": text_of(value) in TYPES,
            }.get(takes, False)
    each = "a schema" if "schemas" in takes else "a string" if "names" in takes else takes
    if takes == "a type's name" and any(isinstance(item, Array) for item in inner):
        return value
    return next(filter(None, (_misfit(each, item) for item in inner)), None) if fits else value


def _dangles(reference: str, found: Subschema) -> bool:
    *inner, root = found.lineage
    if not reference.startswith("#/") or any("$id" in step.schema.members for step in inner):
        return False
    target: Value | None = root.schema
    for step in unquote(reference[2:]).split("/"):
        if isinstance(target, Object):
            key = step.replace("~1", "/").replace("~0", "~")
            if target.lacks(key):
                return True
            target = target.get(key)
        elif (
            isinstance(target, Array)
            and step.isdecimal()
            and len(step) < 9
            and int(step) < len(target.items)
        ):
            target = target.items[int(step)]
        else:
            return isinstance(target, Const) or (isinstance(target, Array) and not target.open)
    return False
