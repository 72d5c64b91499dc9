import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from webmcp_lint.model import limits
from webmcp_lint.model.findings import Severity
from webmcp_lint.model.patterns import SlowPatternError
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Object,
    Scalar,
    Special,
    Value,
    is_known,
    items_of,
    number_of,
    to_json,
    walk,
)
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
        constraints = _Constraints(found.schema)
        reports = (_against(*sample, constraints, found) for sample in _samples(found.schema))
        yield from islice(filter(None, reports), 1)


def _samples(schema: Object) -> Iterator[tuple[str, Value]]:
    samples = [("The default", schema.get("default")), ("The constant", schema.get("const"))]
    samples += [("The example", item) for item in items_of(schema.get("examples"))]
    samples += [("The `enum` value", item) for item in items_of(schema.get("enum"))]
    for what, value in samples:
        if value and is_known(value) and not any(isinstance(v, Special) for v in walk(value)):
            yield what, value


class _Constraints:
    """What a schema demands of a value. A keyword that is not wholly known is left out."""

    def __init__(self, schema: Object) -> None:
        self._schema = schema

    @cached_property
    def whole(self) -> dict[str, Any]:
        members = self._schema.members.items()
        known = {key: m for key, m in members if key not in _NOTES and is_known(m.value)}
        return dict(to_json(self._schema._replace(members=known)))

    @cached_property
    def can_be_checked(self) -> bool:
        refers = re.search(r'"(?:\$ref|\$dynamicRef|patternProperties)"', json.dumps(self.whole))
        return not (refers or schema_error(self.whole))

    def bearing_on(self, data: Any) -> dict[str, Any]:
        """Without the choices that are for other values, so that a long list is not searched."""
        return self.whole | {
            keyword: [choice for key in {_key(data), None} for choice in choices.get(key, ())]
            for keyword, choices in self._choices.items()
        }

    @cached_property
    def _choices(self) -> dict[str, dict[Scalar, list[Any]]]:
        found: dict[str, dict[Scalar, list[Any]]] = {}
        for keyword in ("enum", "anyOf", "oneOf"):
            choices = self.whole.get(keyword)
            for choice in choices if isinstance(choices, list) else ():
                key = _key(choice if keyword == "enum" else _constant_of(choice))
                found.setdefault(keyword, {}).setdefault(key, []).append(choice)
        return found


def _constant_of(branch: Any) -> Any:
    return branch.get("const") if isinstance(branch, dict) else None


def _key(data: Any) -> Scalar:
    return data if isinstance(data, str | int | float) else None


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


def _against(what: str, value: Value, constraints: _Constraints, found: Subschema) -> Report | None:
    data = to_json(value)
    rules = constraints.bearing_on(data)
    if _plainly_fits(data, rules) or (data is None and rules.get("nullable")):
        return None
    if not constraints.can_be_checked:
        return None
    shown = code(json.dumps(data, ensure_ascii=False))
    try:
        # The message quotes the keyword as it is written.
        errors = _errors(data, rules) and _errors(data, constraints.whole)
    except SlowPatternError:
        message = (
            f"The pattern of {found.label} takes over {limits.PATTERN_SECONDS} s on "
            f"{shown}, so it would hang a validator"
        )
        advice = "Remove the nested repetition from the pattern."
        return Report(value.span.first_line(), message, advice, at_most=Severity.WARNING)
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


def _errors(data: Any, rules: dict[str, Any]) -> list[Any]:
    # 0.3 is no multiple of 0.1 in floating point.
    return [
        error
        for error in errors_in(data, rules)
        if error.validator != "multipleOf" or isinstance(error.validator_value, int)
    ]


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
            case "anyOf" | "oneOf" if isinstance(limit, list) and len(limit) == 1:
                is_plain = isinstance(limit[0], dict) and isinstance(data, str)
                fits = is_plain and _plainly_fits(data, limit[0])
            case _:
                fits = keyword in _NOTES
        if not fits:
            return False
    return True
