"""Tools as plain data: the format of `list --format json`, which `diff` also compares."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from webmcp_lint.engine.session import Inventory
from webmcp_lint.model.addresses import is_address
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import SEEN_BY_AGENT, Tool
from webmcp_lint.model.values import (
    Array,
    Unknown,
    Value,
    members_of,
    pointer,
    text_of,
    to_json,
    without_raw_parts,
)

Json = dict[str, Any]

CHARACTERS_PER_TOKEN = 4
_SCHEMAS = ("inputSchema", "outputSchema")


def relative(path: str, root: str) -> str:
    return path if is_address(path) else path_from(root, path).replace(os.sep, "/")


# Many tools name the same few files, and `relpath` is slow.
_relative = lru_cache(maxsize=1024)(relative)


def listing(inventory: Inventory, root: str) -> Json:
    tools = [
        tool_json(tool, root, inventory.packages.get(tool.identity, ())) for tool in inventory.tools
    ]
    return {
        "version": 1,
        "summary": {"files": inventory.files, **totals(tools, len(inventory.problems))},
        "tools": tools,
        "unresolved": [
            place(problem.span, root)
            | {
                "reason": f"This file {problem.reason}"
                if problem.kind == "unreadable"
                else problem.reason
            }
            for problem in inventory.problems
        ],
    }


def totals(tools: Sequence[Json], unresolved: int = 0) -> dict[str, int]:
    return {
        "tools": len(tools),
        "partial_tools": sum(not tool["complete"] for tool in tools),
        "unresolved": unresolved,
        **{key: sum(tool["size"][key] for tool in tools) for key in ("characters", "tokens")},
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


def tool_json(tool: Tool, root: str, packages: Sequence[str] = ()) -> Json:
    view, tool = agent_view(tool), _as_sent(tool)
    gaps = dict(tool.gaps())
    possible = _possible_parts(tool.definition, "") if gaps or tool.has_possible_name else ()
    return {
        "name": tool.name,
        **place(tool.span, root),
        "kind": tool.kind,
        **view,
        "exposedTo": sorted({text for item in tool.exposed_to if (text := text_of(item))}),
        "certainty": "possible" if tool.is_possible or tool.has_possible_name else "exact",
        "complete": tool.is_complete,
        "unknown": sorted(gaps),
        "unknown_reasons": [
            {"part": part, "reason": why.reason, **place(why.span, root)}
            for part, why in sorted(gaps.items())
        ],
        "possible": sorted(part for part in possible if part.split("/")[1] in SEEN_BY_AGENT),
        "lost": _lost(tool),
        "registered_at": [
            place(r.span, root) for r in sorted(tool.registrations, key=lambda r: r.span.order)
        ],
        "pages": sorted(_relative(page, root) for page in tool.pages),
        "packages": sorted({_relative(package, root) for package in packages}),
        "size": size_of(view),
    }


def size_of(tool: Json) -> dict[str, int]:
    sent = {key: tool[key] for key in SEEN_BY_AGENT if tool[key] is not None}
    characters = len(json.dumps(sent, ensure_ascii=False, separators=(",", ":")))
    return {"characters": characters, "tokens": math.ceil(characters / CHARACTERS_PER_TOKEN)}


def _possible_parts(value: Value, path: str) -> Iterator[str]:
    """A pointer to each member that is listed, although the browser may get another or none."""
    if isinstance(value, Array):
        listed = (item for item in value.items if not isinstance(item, Unknown))
        for index, item in enumerate(listed):
            yield from _possible_parts(item, f"{path}/{index}")
    for key, member in members_of(value).items():
        if member.possible:
            yield pointer(path, key)
        else:
            yield from _possible_parts(member.value, pointer(path, key))


def place(span: Span, root: str) -> Json:
    return {"file": _relative(span.file.path, root), "line": span.line}
