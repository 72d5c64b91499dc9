import re
from collections.abc import Iterator

from webmcp_lint.model.findings import Fix, Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Array, Const, Object, Value, number_of, text_of
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.edits import rename_key
from webmcp_lint.rules.schemas import KEYWORDS, Subschema, subschemas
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
            edits = rename_key(member, key, meant) if found.schema.lacks(meant) else ()
            yield Report(
                member.key_span,
                f"{fault}, so it has no effect",
                f"Write `{meant}`.",
                Fix(f"Rename to `{meant}`", edits, _suits(meant, member.value)) if edits else None,
            )


def _for_type(keyword: str, written: str, found: Subschema) -> str:
    suffix = {"string": "Length", "array": "Items"}.get(text_of(found.schema.get("type")) or "")
    return written + suffix if written in ("min", "max") and suffix else keyword


def _suits(keyword: str, value: Value) -> bool:
    """The value is of the kind that the right keyword takes, so the guess is a sure one."""
    takes = KEYWORDS[keyword]
    if isinstance(value, Array):
        return "list" in takes or takes == "any value"
    if isinstance(value, Object):
        return takes in ("a schema", "an object of schemas", "any value")
    if number_of(value) is not None:
        return "number" in takes or takes == "any value"
    kinds = (
        ("a string", "a type's name")
        if text_of(value) is not None
        else ("true or false", "a schema")
    )
    return isinstance(value, Const) and takes in (*kinds, "any value")
