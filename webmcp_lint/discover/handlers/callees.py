"""Which calls in a handler are of the project's own functions."""

from webmcp_lint.evaluate import BUILT_IN_METHODS, Point, entered_by
from webmcp_lint.source import syntax

# Methods of the language and of the page that change nothing.
READING_METHODS = (BUILT_IN_METHODS - {"push", "splice", "addEventListener"}) | frozenset(
    (
        *("at", "charAt", "endsWith", "finally", "flat", "getAttribute", "getElementById"),
        *("getItem", "getTime", "lastIndexOf", "localeCompare", "match", "matchAll", "normalize"),
        *("padEnd", "padStart", "querySelector", "querySelectorAll", "repeat", "replaceAll"),
        *("reverse", "substring", "test", "text", "toISOString", "toLocaleDateString"),
        *("toLocaleString", "toSorted", "toUpperCase", "trimEnd", "trimStart"),
        *("getDate", "getDay", "getFullYear", "getHours", "getMinutes", "getMonth"),
    )
)


def own_function(call: Point) -> Point | None:
    """To ask for the object of a built-in method is costly, and leads nowhere."""
    if call.node.type != "call_expression":
        return None
    is_built_in = syntax.member_name(call.script, syntax.callee(call.node)) in READING_METHODS
    return None if is_built_in else entered_by(call)
