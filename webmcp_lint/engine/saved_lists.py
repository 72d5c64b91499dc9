"""Reading a list that `list --format json` or `probe --save` wrote, in this or another release."""

import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any

from webmcp_lint.engine.baseline import read_versioned
from webmcp_lint.engine.coverage import gaps_of, unknown_in
from webmcp_lint.engine.listing import Json, size_of, totals
from webmcp_lint.model.product import LintError
from webmcp_lint.model.surface import SEEN_BY_AGENT

_PLACE = {"file": str, "line": int}
# A key that ends in `?` may be missing.
_SHAPE = {
    "summary?": {"files?": int, "pages?": int},
    "probed?": [str],
    "shared_query?": [str],
    "tools": [
        {
            "name": (str, NoneType),
            **_PLACE,
            "kind?": str,
            "title?": (str, NoneType),
            "description?": (str, NoneType),
            "inputSchema?": (dict, NoneType),
            "outputSchema?": (dict, NoneType),
            "annotations?": (dict, NoneType),
            "exposedTo?": [str],
            "certainty?": str,
            "complete?": bool,
            "unknown?": [str],
            "possible?": [str],
            "lost?": [str],
            "unknown_reasons?": [{"part": str, "reason": str, **_PLACE}],
            "registered_at?": [_PLACE],
            "pages?": [str],
            "packages?": [str],
        }
    ],
    "unresolved?": [{"reason": str, **_PLACE}],
}


def is_saved_list(path: str) -> bool:
    """Any other JSON file is linted as tools that were exported from a browser or a server."""
    try:
        data = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    if not isinstance(data, dict) or any(_misfits(data, {"version": object, "tools": [_PLACE]})):
        return False
    # A server's manifest may have a version too, as text, and no tools yet.
    return isinstance(data["version"], int) or bool(data["tools"]) or "unresolved" in data


def read_list(path: str) -> Json:
    saved = read_versioned(path, "saved list", "tools")
    for place in _misfits(saved, _SHAPE):
        raise LintError(
            f"{path}: this was not saved from `webmcp-lint list --format json`, "
            f"as `{place}` is missing or of the wrong type"
        )
    return saved


def as_listing(saved: Json, path: str) -> Json:
    """The saved list with every field that `list` gives today, and no others."""
    tools = [_filled(tool, path) for tool in saved["tools"]]
    unresolved = [
        {key: entry[key] for key in (*_PLACE, "reason")} for entry in saved.get("unresolved", [])
    ]
    files = saved.get("summary", {}).get("files", len({tool["file"] for tool in tools}))
    summary = {"files": files, **totals(tools, len(unresolved))}
    found = {"version": 1, "summary": summary, "tools": tools, "unresolved": unresolved}
    if "probed" in saved:
        summary["pages"] = saved.get("summary", {}).get("pages", len(saved["probed"]))
        found |= {"probed": saved["probed"], "shared_query": saved.get("shared_query", [])}
    return found


def _filled(tool: Json, path: str) -> Json:
    unknown = sorted(unknown_in(tool))
    defaults = {
        **dict.fromkeys(("name", *_PLACE)),
        "kind": "script",
        **dict.fromkeys(SEEN_BY_AGENT),
        "exposedTo": [],
        "certainty": "exact",
        "complete": not unknown and tool["name"] is not None,
        "unknown": unknown,
        "unknown_reasons": [],
        # An older list does not tell these from the parts that may only have more.
        "possible": unknown,
        "lost": [],
        "registered_at": [],
        "pages": [],
        "packages": [path],
    }
    filled: Json = {key: tool.get(key, default) for key, default in defaults.items()}
    given = filled["unknown_reasons"]
    unexplained = [gap for gap in gaps_of(filled) if gap["part"] and gap not in given]
    return filled | {"unknown_reasons": given + unexplained, "size": size_of(filled)}


def _misfits(value: object, shape: Any, place: str = "") -> Iterator[str]:
    if isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _misfits(item, shape[0], f"{place}/{index}")
    elif isinstance(shape, dict) and isinstance(value, dict):
        for key, inner in shape.items():
            if (name := key.rstrip("?")) in value:
                yield from _misfits(value[name], inner, f"{place}/{name}")
            elif name == key:
                yield f"{place}/{name}"
    elif isinstance(shape, list | dict) or not isinstance(value, shape):
        yield place
