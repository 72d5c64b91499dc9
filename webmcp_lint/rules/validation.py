"""Checking a value against a JSON Schema, with ECMAScript patterns and no network."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from webmcp_lint.model.patterns import is_valid_pattern, matches


@cache
def _validator_class() -> Any:
    # Imported here, as it takes longer than a whole run on a small project.
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_: Any, source: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not matches(source, value):
            yield ValidationError(f"{value!r} does not match {source!r}")

    return validators.extend(Draft202012Validator, {"pattern": pattern})  # type: ignore[no-untyped-call]


def errors_by_known_schema(value: Any, schema: Any) -> list[Any]:
    """jsonschema's errors. An empty registry keeps it from fetching any `$ref`."""
    from referencing import Registry

    return list(_validator_class()(schema, registry=Registry()).iter_errors(value))


def errors_in(value: Any, schema: Any) -> list[Any]:
    """By anyone's schema. jsonschema gives `re` its `patternProperties` and all below `$schema`."""
    from referencing.jsonschema import DRAFT202012

    schema, keys = deepcopy(schema), set(_keys_in(value))
    pending, seen = [schema], set()
    while pending:
        part = pending.pop()
        # A YAML alias puts one part in several places.
        if isinstance(part, dict) and id(part) not in seen:
            seen.add(id(part))
            pending += DRAFT202012.subresources_of(part)
            part.pop("$schema", None)
            if patterns := part.get("patternProperties"):
                part["patternProperties"] = {
                    _Matched(p, keys) if is_valid_pattern(p, "") else p: inner
                    for p, inner in patterns.items()
                }
    return errors_by_known_schema(value, schema)


class _Matched(str):
    """For `re`, a choice of just those keys that a pattern matches. Messages show the pattern."""

    pattern: str

    def __new__(cls, pattern: str, keys: set[str]) -> "_Matched":
        choices = [rf"\A{re.escape(key)}\Z" for key in keys if matches(pattern, key)]
        # The last choice never matches, and keeps apart two patterns that match the same keys.
        made = super().__new__(cls, "|".join([*choices, f"(?!){re.escape(pattern)}"]))
        made.pattern = pattern
        return made

    def __repr__(self) -> str:
        return repr(self.pattern)


def _keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _keys_in(inner)


def schema_error(schema: Any) -> str | None:
    """Why this is no valid schema."""
    found = errors_by_known_schema(schema, _validator_class().META_SCHEMA)
    return found[0].message if found else None
