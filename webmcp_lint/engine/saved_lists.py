"""Reading a file that was saved from `list --format json`, by this release or an earlier one."""

from types import NoneType
from typing import Any

from webmcp_lint.engine.baseline import read_versioned
from webmcp_lint.engine.listing import Json
from webmcp_lint.model.product import LintError

_PLACE = {"file": str, "line": int}
# A key that ends in `?` may be missing.
_SHAPE = {
    "tools": [
        {
            "name": (str, NoneType),
            **_PLACE,
            "inputSchema?": (dict, NoneType),
            "annotations?": (dict, NoneType),
            "exposedTo?": [str],
            "unknown?": [str],
            "lost?": [str],
            "unknown_reasons?": [{"part": str, "reason": str, **_PLACE}],
            "registered_at?": [_PLACE],
        }
    ],
    "unresolved?": [{"reason": str, **_PLACE}],
}


def read_list(path: str) -> Json:
    saved = read_versioned(path, "saved list", "tools")
    if not _fits(saved, _SHAPE):
        raise LintError(f"{path}: this was not saved from `webmcp-lint list --format json`")
    return saved


def _fits(value: object, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            _fits(value[name], inner) if (name := key.rstrip("?")) in value else name != key
            for key, inner in shape.items()
        )
    return isinstance(value, shape)
