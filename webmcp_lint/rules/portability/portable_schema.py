import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Member, Object, items_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import UNIONS, Subschema, is_bare_array, subschemas, types_of

_ONE_TYPE = "Give one type, or use `anyOf`. Leave a parameter out of `required` in place of `null`."
_NOT_FOR_GEMINI = {
    "const": "Write an `enum` with that one value, as a string.",
    "$ref": "Write the schema out in its place.",
    "oneOf": "Use `anyOf`, or an `enum` for a list of values.",
    "allOf": "Join the schemas into one.",
}


@rule(Tool, Severity.WARNING, "portable")
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A model provider would refuse the input schema.

    | Provider | Refuses |
    |---|---|
    | All three | A root whose `type` is not just `object` |
    | OpenAI, Anthropic | A union at the root |
    | OpenAI | `enum` or `not` at the root, a root without `properties`, an array without `items` |
    | Anthropic | A parameter's name with more than letters, digits, `_`, `.` and `-`, or over 64 |
    | Gemini | Such a name too, and one with `.`, `-` or a leading digit; an array without `items` |
    | Gemini | An `enum` not of type `string`, a list of types, `const`, `$ref`, `oneOf`, `allOf` |

    Gemini's limits on keywords are those of its `parameters` field. The providers' strict modes
    ask for more, and are not checked. A parameter that is a bare array is `missing-property-type`,
    and an undeclared name in `required` is `unknown-required`.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          sort: { enum: ["title", "year"], description: "The order of the results." },
        },
      },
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
          sort: { type: "string", enum: ["title", "year"], description: "The order." },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found in subschemas(tool, context):
        if found.root != "inputSchema":
            continue
        if found.member and found.name:
            yield from _name(found, found.member)
        # The browser chooses a form's keywords.
        if tool.kind != "form":
            reports = _keywords(found) if found.parent else _root(found.schema)
            yield from list(reports)[:1]


def _root(schema: Object) -> Iterator[Report]:
    for key in (*UNIONS, "enum", "not"):
        if key in schema.members:
            message = f"OpenAI and Anthropic refuse `{key}` at the root of a schema"
            advice = "Use one object with optional properties, or split the tool."
            yield Report(schema.members[key].key_span.first_line(), message, advice)
    if schema.lacks("type"):
        message = "Model providers refuse an input schema without a `type`"
        yield Report(schema.span.first_line(), message, 'Add `type: "object"`.')
    if isinstance(kinds := schema.get("type"), Array):
        message = "Model providers refuse a list of types at the root of a schema"
        yield Report(kinds.span.first_line(), message, 'Write `type: "object"`.')
    if types_of(schema) == ["object"] and schema.lacks("properties"):
        message = "OpenAI refuses an input schema without `properties`"
        yield Report(schema.span.first_line(), message, "Add `properties`, even if it is `{}`.")


def _name(found: Subschema, member: Member) -> Iterator[Report]:
    advice = "Use up to 64 letters, digits and `_`, with no digit first."
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", found.name):
        message = f"Anthropic and Gemini refuse the parameter name {found.label}"
        yield Report(member.key_span, message, advice)
    elif not re.fullmatch(r"[A-Za-z_]\w*", found.name) and not found.only_refines:
        yield Report(member.key_span, f"Gemini refuses the parameter name {found.label}", advice)


def _keywords(found: Subschema) -> Iterator[Report]:
    schema, kinds = found.schema, types_of(found.schema)
    if (choices := schema.members.get("enum")) and not found.only_refines:
        values = [item.value for item in items_of(choices.value) if isinstance(item, Const)]
        advice = "Give the values as strings, or use `minimum` and `maximum`."
        if schema.lacks("type"):
            message = f"Gemini refuses the `enum` of {found.label}, as it has no `type`"
            are_texts = all(isinstance(value, str) for value in values)
            yield Report(
                choices.key_span, message, 'Add `type: "string"`.' if are_texts else advice
            )
        elif kinds and not {"string", None} & {*kinds}:
            message = f"Gemini refuses the `enum` of {found.label}, as it is not of strings"
            yield Report(choices.key_span, message, advice)
    if "array" in kinds and schema.lacks("items") and not is_bare_array(found):
        message = f"OpenAI and Gemini refuse the array {found.label}, as it has no `items`"
        advice = "Add `items`, with a schema that fits every item."
        yield Report(schema.members["type"].key_span.first_line(), message, advice)
    for key, advice in _NOT_FOR_GEMINI.items():
        if key in schema.members:
            message = f"Gemini refuses `{key}` in {found.label}"
            yield Report(schema.members[key].key_span.first_line(), message, advice)
    if len(kinds) > 1:
        message = f"Gemini refuses the list of types of {found.label}"
        yield Report(schema.members["type"].key_span.first_line(), message, _ONE_TYPE)
