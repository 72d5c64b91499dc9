"""A team's own rules: a JSON Schema that the tools of some name must satisfy."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.patterns import SlowPatternError
from webmcp_lint.model.surface import SEEN_BY_AGENT, Tool
from webmcp_lint.model.values import Array, Object, Unknown, Value, is_known, is_unsettled, to_json
from webmcp_lint.rules.base import Context, Report, Rule
from webmcp_lint.rules.validation import errors_in

CATEGORY = "house"


def house_rule(entry: Mapping[str, Any]) -> Rule:
    pattern, schema, message = entry.get("tools", "*"), entry["schema"], entry["message"]

    def check(tool: Tool, _: Context) -> Iterator[Report]:
        if pattern != "*" and not (tool.name and _is_named(tool.name, pattern)):
            return
        members = {key: m for key, m in tool.definition.members.items() if key in SEEN_BY_AGENT}
        definition = tool.definition._replace(members=members)
        try:
            errors = errors_in(to_json(definition), schema)
        except SlowPatternError:
            slow = "A `pattern` of this house rule takes too long to match"
            yield Report(tool.span, slow, "Simplify the pattern.", at_most=Severity.WARNING)
            return
        for error in errors:
            value = _at(definition, error.absolute_path)
            if value is not None and _is_certain(value, error):
                span = value.span.first_line() if error.absolute_path else tool.span_of_name
                where = ".".join(map(str, error.absolute_path)) or tool.name or "the tool"
                yield Report(span, message, f"In `{where}`: {error.message[:200]}.")
                return

    page = (
        f"{message}\n\nThis is a house rule from the project's config. Every tool whose name "
        f"matches `{pattern}` must satisfy this JSON Schema:\n\n"
        f"```json\n{json.dumps(schema, indent=2)}\n```"
    )
    severity = Severity[entry.get("severity", "warning").upper()]
    return Rule(entry["id"], CATEGORY, severity, "recommended", Tool, check, page)


def _is_named(name: str, pattern: str) -> bool:
    from wcmatch import fnmatch

    return fnmatch.fnmatch(name, pattern, flags=fnmatch.FORCEUNIX | fnmatch.DOTMATCH)


def _at(value: Value | None, path: Sequence[Any]) -> Value | None:
    for step in path:
        if isinstance(value, Array):
            value = [item for item in value.items if not isinstance(item, Unknown)][step]
        else:
            value = value.get(step) if isinstance(value, Object) else None
    return value


def _is_certain(value: Value, error: Any) -> bool:
    """What could not be read is left out of the JSON, and must not count as missing."""
    is_conditional = any(step in ("then", "else") for step in error.absolute_schema_path)
    if error.validator == "required" and isinstance(value, Object) and not is_conditional:
        return not is_unsettled(value) and any(map(value.lacks, error.validator_value))
    return is_known(value)
