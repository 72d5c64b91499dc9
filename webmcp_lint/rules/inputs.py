"""Matching what a handler reads against what a schema declares."""

from collections.abc import Mapping

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import InputRead, Tool
from webmcp_lint.model.values import Const, Member, Object, members_of
from webmcp_lint.rules.base import Context
from webmcp_lint.rules.schemas import KEYWORDS, UNIONS, is_bare_map

# Every object has these, and a string's are read where the input may be JSON text.
_BUILT_IN = ("hasOwnProperty", "toString", "constructor", "length", "trim")


def declared_keys(tool: Tool) -> Mapping[str, Member] | None:
    """None if the schema may allow more than it lists."""
    schema = tool.input_schema
    if not isinstance(schema, Object) or schema.open or is_bare_map(schema):
        return None
    properties, extra = schema.get("properties"), schema.get("additionalProperties")
    if extra is not None and not (isinstance(extra, Const) and extra.value is False):
        return None
    if any(key in (*UNIONS, "$ref", "patternProperties", "if") for key in schema.members):
        return None
    if properties is None:
        return {} if schema.members.keys() <= KEYWORDS.keys() else None
    return properties.members if isinstance(properties, Object) and not properties.open else None


def is_for_another_tool(read: InputRead, context: Context) -> bool:
    """A dispatcher or a helper that tools share reads the keys of them all."""
    if "declared reads" not in context.memo:
        context.memo["declared reads"] = {
            found.span
            for other in context.package.tools
            for found in (other.handler.reads if other.handler else ())
            if found.key in members_of(_properties(other))
            or (declared_keys(other) is None and other.input_schema)
        }
    shared: set[Span] = context.memo["declared reads"]
    return read.span in shared or read.key in _BUILT_IN or read.key.startswith("_")


def _properties(tool: Tool) -> Object | None:
    found = members_of(tool.input_schema).get("properties")
    return found.value if found and isinstance(found.value, Object) else None
