"""Checking a value against a JSON Schema, with ECMAScript patterns and no network."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from webmcp_lint.model.patterns import matches


@cache
def _validator_class() -> Any:
    # Imported here, as it takes longer than a whole run on a small project.
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_: Any, source: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not matches(source, value):
            yield ValidationError(f"{value!r} does not match {source!r}")

    return validators.extend(Draft202012Validator, {"pattern": pattern})  # type: ignore[no-untyped-call]


def errors_in(value: Any, schema: Any) -> list[Any]:
    """jsonschema's errors. An empty registry keeps it from fetching any `$ref`."""
    from referencing import Registry

    return list(_validator_class()(schema, registry=Registry()).iter_errors(value))


def schema_error(schema: Any) -> str | None:
    """Why this is no valid schema."""
    found = errors_in(schema, _validator_class().META_SCHEMA)
    return found[0].message if found else None
