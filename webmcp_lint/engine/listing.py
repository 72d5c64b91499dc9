"""Tools as plain data: the format of `list --format json`, which `diff` also compares."""

import json
import math
import os
from typing import Any

from webmcp_lint.engine.session import Inventory
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import SEEN_BY_AGENT, Tool
from webmcp_lint.model.values import Unknown, text_of, to_json, without_raw_parts

Json = dict[str, Any]

CHARACTERS_PER_TOKEN = 4
_SCHEMAS = ("inputSchema", "outputSchema")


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
        "partial_tools": sum(not _as_sent(tool).is_complete for tool in inventory.tools),
        "unresolved": len(inventory.problems),
    }


def _as_sent(tool: Tool) -> Tool:
    """Rules judge a schema as it was meant. A list shows none that the browser does not get."""
    members = dict(tool.definition.members)
    for key in members.keys() & _SCHEMAS:
        member = members[key]
        if tool.kind == "inferred":
            # Whatever registers it may convert it.
            members[key] = member._replace(faults=())
        elif tool.library and key in tool.library.behaviour.drops:
            del members[key]
        elif member.faults:
            fault = min(member.faults, key=lambda found: found.is_possible)
            why = Unknown(fault.problem.replace("This", "this", 1), fault.span)
            members[key] = (
                member._replace(doubt=why)
                if fault.is_possible
                else member._replace(value=why, doubt=None)
            )
        else:
            members[key] = member._replace(value=without_raw_parts(member.value))
    return tool._replace(definition=tool.definition._replace(members=members))


def _lost(tool: Tool) -> list[str]:
    members = tool.definition.members
    faults = {key: members[key].faults for key in _SCHEMAS if key in members}
    return [f"/{key}" for key in faults if not all(fault.is_possible for fault in faults[key])]


def agent_view(tool: Tool) -> Json:
    """The fields that an agent is sent, as far as they are known."""
    tool = _as_sent(tool)
    view = {key: to_json(tool.definition.get(key)) for key in SEEN_BY_AGENT}
    for key in ("inputSchema", "outputSchema", "annotations"):
        view[key] = view[key] if isinstance(view[key], dict) else None
    title = text_of(tool.definition.get("title"))
    return view | {"name": tool.name, "title": title, "description": tool.description}


def tool_json(tool: Tool, root: str) -> Json:
    view, tool = agent_view(tool), _as_sent(tool)
    gaps = dict(tool.gaps())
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
        "unknown": sorted(gaps),
        "unknown_reasons": [
            {"part": part, "reason": why.reason, **_place(why.span, root)}
            for part, why in sorted(gaps.items())
        ],
        "lost": _lost(tool),
        "registered_at": [
            _place(r.span, root) for r in sorted(tool.registrations, key=lambda r: r.span.order)
        ],
        "size": {"characters": characters, "tokens": math.ceil(characters / CHARACTERS_PER_TOKEN)},
    }


def _place(span: Span, root: str) -> Json:
    return {"file": relative(span.file.path, root), "line": span.line}
