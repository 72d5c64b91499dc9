"""Matching what a handler reads against what a schema declares."""

from collections import Counter
from collections.abc import Mapping

from webmcp_lint.model.handlers import InputRead
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Const, Member, Object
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
    """A dispatcher, a wrapper or a helper that tools share reads the keys of them all."""
    if "readers" not in context.memo:
        handlers = (tool.handler for tool in context.package.tools if tool.handler)
        context.memo["readers"] = Counter(
            span for h in handlers for span in {r.span for r in h.reads}
        )
    is_shared: bool = context.memo["readers"][read.span] > 1
    return is_shared or read.key in _BUILT_IN or read.key.startswith("_")
