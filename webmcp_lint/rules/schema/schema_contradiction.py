import json
import re
from collections.abc import Iterator
from typing import Any

from webmcp_lint.model import limits
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.patterns import SlowPatternError
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Special, Value, is_known, items_of, number_of, to_json, walk
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import Subschema, subschemas
from webmcp_lint.rules.validation import errors_in, schema_error
from webmcp_lint.rules.words import code

_BOUNDS = (
    ("minimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
)
_NOTES = ("description", "title", "default", "examples", "format", "$schema")
_PYTHON_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


@rule(Tool, Severity.ERROR, sees_inferred=True)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema's own `default`, example or `enum` value fails it, or no value meets its bounds.

    Agents copy defaults and examples, so they send what the schema forbids.

    ## Bad

    ```js
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: {
        type: "object",
        properties: {
          limit: { type: "integer", description: "How many.", maximum: 20, default: 50 },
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
          limit: { type: "integer", description: "How many.", maximum: 20, default: 10 },
        },
      },
      execute: () => ({ ok: true }),
    });
    ```
    """
    for found in subschemas(tool, context) if tool.kind != "form" else ():
        yield from _bounds(found)
        schema = found.schema
        samples = [("The default", schema.get("default")), ("The constant", schema.get("const"))]
        samples += [("The example", item) for item in items_of(schema.get("examples"))]
        samples += [("The `enum` value", item) for item in items_of(schema.get("enum"))]
        # A keyword that is not wholly known is left out.
        checks = {
            key: m for key, m in schema.members.items() if key not in _NOTES and is_known(m.value)
        }
        rules = None
        for what, value in samples:
            if (
                value is None
                or not is_known(value)
                or any(isinstance(v, Special) for v in walk(value))
            ):
                continue
            rules = rules or to_json(schema._replace(members=checks))
            if report := _against(what, value, rules, found):
                yield report
                break


def _bounds(found: Subschema) -> Iterator[Report]:
    for lower, upper in _BOUNDS:
        low, high = (number_of(found.schema.get(key)) for key in (lower, upper))
        is_open = "exclusive" in lower + upper
        if low is not None and high is not None and (low > high or (low == high and is_open)):
            yield Report(
                found.schema.members[lower].span.first_line(),
                f"No value of {found.label} meets both `{lower}` {low} and `{upper}` {high}",
                "Correct one of the bounds.",
            )


def _against(what: str, value: Value, rules: dict[str, Any], found: Subschema) -> Report | None:
    data = to_json(value)
    if _plainly_fits(data, rules) or (data is None and rules.get("nullable")):
        return None
    if re.search(r'"(?:\$ref|\$dynamicRef|patternProperties)"', json.dumps(rules)) or schema_error(
        rules
    ):
        return None
    shown = code(json.dumps(data, ensure_ascii=False))
    try:
        errors = errors_in(data, rules)
    except SlowPatternError:
        message = (
            f"The pattern of {found.label} takes over {limits.PATTERN_SECONDS} s on "
            f"{shown}, so it would hang a validator"
        )
        advice = "Remove the nested repetition from the pattern."
        return Report(value.span.first_line(), message, advice, at_most=Severity.WARNING)
    # 0.3 is no multiple of 0.1 in floating point.
    errors = [
        error
        for error in errors
        if error.validator != "multipleOf" or isinstance(error.validator_value, int)
    ]
    if not errors:
        return None
    broken = code(
        f"{errors[0].validator}: {json.dumps(errors[0].validator_value, ensure_ascii=False)}"
    )
    return Report(
        value.span.first_line(),
        f"{what} {shown} of {found.label} breaks its own {broken}, "
        "so agents are shown a value that is not allowed",
        "Correct the value or the constraint.",
    )


def _plainly_fits(data: Any, rules: dict[str, Any]) -> bool:
    """Nearly every value passes this, which spares the run the import of jsonschema."""
    for keyword, limit in rules.items():
        is_number = type(limit) in (int, float) and type(data) in (int, float)
        match keyword:
            case "type":
                fits = type(data) in _PYTHON_TYPES.get(str(limit), ()) or (limit, data) == (
                    "array",
                    [],
                )
            case "enum":
                fits = isinstance(limit, list) and data in limit and type(data) is not bool
            case "const":
                fits = data == limit
            case "minimum" | "exclusiveMinimum":
                fits = is_number and (data > limit or (data == limit and keyword == "minimum"))
            case "maximum":
                fits = is_number and data <= limit
            case "items":
                fits = data == []
            case _:
                fits = False
        if not fits:
            return False
    return True
