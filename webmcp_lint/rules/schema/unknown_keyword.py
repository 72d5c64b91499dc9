import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.intents import ByHand, Intent, RenameKeyword
from webmcp_lint.model.patterns import is_valid_pattern
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Const,
    Object,
    Unknown,
    Value,
    is_known,
    items_of,
    members_of,
    number_of,
    text_of,
)
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import KEYWORDS, TYPES, Subschema, subschemas
from webmcp_lint.rules.words import code, nearest

# Not JSON Schema's, but meant for other readers.
_EXTENSIONS = (
    "example",
    "nullable",
    "id",
    "enumNames",
    "enumDescriptions",
    "markdownDescription",
    "propertyOrdering",
)
_SHORT_FORMS = {
    "desc": "description",
    "props": "properties",
    "regex": "pattern",
    "defaultValue": "default",
    "min": "minimum",
    "max": "maximum",
}


@rule(Tool, Severity.WARNING, sees_inferred=True, fixable=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema keyword is misspelt, or a regular expression stands under `format`.

    JSON Schema ignores what it does not know, so the constraint has no effect. Keys that start
    with `x-`, and properties that are merely named like a keyword, are left alone.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", description: "Words in the title.", maxlength: 80 },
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
          title: { type: "string", description: "Words in the title.", maxLength: 80 },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found in subschemas(tool, context):
        for key, member in found.schema.members.items() if not found.schema.derived else ():
            if key == "format" and re.search(
                r"^\^|\$$|\\d|\[.+\]|\{\d", text_of(member.value) or ""
            ):
                meant, fault = (
                    "pattern",
                    "`format` takes a name such as `date`, not a regular expression",
                )
            elif key in KEYWORDS or key in _EXTENSIONS or key.startswith(("x-", "_")):
                continue
            elif likely := _SHORT_FORMS.get(key) or nearest(
                key,
                KEYWORDS,
                0.75 if len(key) == 4 and sorted(key) in (sorted("type"), sorted("enum")) else 0.82,
            ):
                meant, fault = (
                    _for_type(likely, key, found),
                    f"{code(key)} is not a JSON Schema keyword",
                )
            else:
                continue
            yield Report(
                member.key_span,
                f"{fault}, so it has no effect",
                f"Write `{meant}`.",
                _fix(tool, found.schema, key, meant),
            )


def _for_type(keyword: str, written: str, found: Subschema) -> str:
    suffix = {"string": "Length", "array": "Items"}.get(text_of(found.schema.get("type")) or "")
    return written + suffix if written in ("min", "max") and suffix else keyword


def _fix(tool: Tool, schema: Object, key: str, meant: str) -> Intent:
    member = schema.members[key]
    value = member.value
    if meant in schema.members:
        return ByHand(f"The schema also has `{meant}`. Keep the one that is meant.")
    if not isinstance(value, Unknown) and not _suits(meant, value):
        return ByHand(f"`{meant}` takes {KEYWORDS[meant]}, so the value must change too.")
    if meant == "pattern" and not is_valid_pattern(text_of(value) or "", ""):
        return ByHand("The value is no valid regular expression, so it must change too.")
    is_sure = is_known(value) and not schema.open and not _shuts_out(schema, meant, value)
    if key == "format":
        is_sure = is_sure and (text_of(value) or "").startswith("^")
    elif key in ("min", "max"):
        is_sure = is_sure and text_of(schema.get("type")) in (
            "string",
            "array",
            "number",
            "integer",
        )
    return RenameKeyword(tool, member.key_span, meant, is_sure)


def _shuts_out(schema: Object, keyword: str, value: Value) -> bool:
    """Once the keyword counts, no input may fit: it names no property, or crosses a bound."""
    if keyword == "required":
        return not {*map(text_of, items_of(value))} <= {*members_of(schema.get("properties"))}
    bounds = (side + keyword[3:] for side in ("min", "max"))
    least, most = (number_of(value if key == keyword else schema.get(key)) for key in bounds)
    return least is not None and most is not None and least > most


def _suits(keyword: str, value: Value) -> bool:
    """The value is of the kind that the right keyword takes."""
    takes, number, text = KEYWORDS[keyword], number_of(value), text_of(value)
    if takes == "any value":
        return True
    if isinstance(value, Array):
        known = [item for item in value.items if not isinstance(item, Unknown)]
        return {
            "a list": True,
            "a list of schemas": all(isinstance(item, Object) for item in known),
            "a list of distinct names": None not in map(text_of, known),
            "a type's name": all(text_of(item) in TYPES for item in known),
        }.get(takes, False)
    if isinstance(value, Object):
        return takes in ("a schema", "an object of schemas", "an object")
    if number is not None:
        return {
            "a number": True,
            "a number above 0": number > 0,
            "a whole number": number >= 0 and number % 1 == 0,
        }.get(takes, False)
    if text is not None:
        return takes == "a string" or (takes == "a type's name" and text in TYPES)
    is_boolean = isinstance(value, Const) and isinstance(value.value, bool)
    return is_boolean and takes in ("true or false", "a schema")
