"""Tools as plain data: the format of `list --format json`, which `diff` also compares."""

import json
import math
import os
from collections.abc import Iterator
from typing import Any

from webmcp_lint.engine.session import Inventory
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import (
    Array,
    Object,
    Unknown,
    Value,
    is_unsettled,
    text_of,
    to_json,
)

Json = dict[str, Any]

CHARACTERS_PER_TOKEN = 4
_SEEN_BY_AGENT = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")


def relative(path: str, root: str) -> str:
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


def listing(inventory: Inventory, root: str) -> Json:
    tools = [tool_json(tool, root) for tool in inventory.tools]
    return {
        "version": 1,
        "summary": counts(inventory)
        | {key: sum(tool["size"][key] for tool in tools) for key in ("characters", "tokens")},
        "tools": tools,
        "unresolved": [
            _place(problem.span, root)
            | {
                "reason": f"This file {problem.reason}"
                if problem.kind == "unreadable"
                else problem.reason
            }
            for problem in inventory.problems
        ],
    }


def counts(inventory: Inventory) -> dict[str, int]:
    return {
        "files": inventory.files,
        "tools": len(inventory.tools),
        "partial_tools": sum(not tool.is_complete for tool in inventory.tools),
        "unresolved": len(inventory.problems),
    }


def agent_view(tool: Tool) -> Json:
    """The fields that an agent is sent, as far as they are known."""
    view = {key: to_json(tool.definition.get(key)) for key in _SEEN_BY_AGENT}
    for key in ("inputSchema", "outputSchema", "annotations"):
        view[key] = view[key] if isinstance(view[key], dict) else None
    title = text_of(tool.definition.get("title"))
    return view | {"name": tool.name, "title": title, "description": tool.description}


def tool_json(tool: Tool, root: str) -> Json:
    view = agent_view(tool)
    sent = {key: value for key, value in view.items() if value is not None}
    characters = len(json.dumps(sent, ensure_ascii=False, separators=(",", ":")))
    return {
        "name": tool.name,
        **_place(tool.span, root),
        "kind": tool.kind,
        **view,
        "exposedTo": sorted({text for item in tool.exposed_to if (text := text_of(item))}),
        "certainty": "possible" if tool.is_possible or tool.has_possible_name else "exact",
        "complete": tool.is_complete,
        "unknown": sorted(_unknown_parts(tool)),
        "registered_at": [
            _place(r.span, root) for r in sorted(tool.registrations, key=lambda r: r.span.order)
        ],
        "size": {"characters": characters, "tokens": math.ceil(characters / CHARACTERS_PER_TOKEN)},
    }


def _place(span: Span, root: str) -> Json:
    return {"file": relative(span.file.path, root), "line": span.line}


def _unknown_parts(tool: Tool) -> Iterator[str]:
    """A JSON pointer to each part that is not exact, or that may have more than is shown."""
    exact = tool.with_exact_fields().definition
    for key in _SEEN_BY_AGENT:
        value = (tool.definition if key == "name" else exact).get(key)
        if value is not None:
            yield from _unsettled(value, f"/{key}")
        elif tool.definition.open or tool.kind == "inferred":
            yield f"/{key}"
    if any(isinstance(item, Unknown) for item in tool.exposed_to):
        yield "/exposedTo"


def _unsettled(value: Value, path: str) -> Iterator[str]:
    items = value.items if isinstance(value, Array) else ()
    if is_unsettled(value) or any(isinstance(item, Unknown) for item in items):
        yield path
    elif isinstance(value, Array):
        for index, item in enumerate(items):
            yield from _unsettled(item, f"{path}/{index}")
    for key, member in value.members.items() if isinstance(value, Object) else ():
        yield from _unsettled(member.value, pointer(path, key))


def pointer(path: str, key: str) -> str:
    return f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
