"""Tools in a JSON file: the output of `getTools()`, or an MCP `tools/list` reply."""

import json
from collections.abc import Iterator
from typing import Any

from webmcp_lint.discover.sighting import Sighting
from webmcp_lint.discover.tools import build_tools
from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.modules import json_value
from webmcp_lint.evaluate.terms import Arr, Entry, Gap, Obj, Prim, Term, is_nullish, string_of
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Problem

_SHAPES = 'Give it an array of tools, `{"tools": [...]}`, or a whole `tools/list` reply.'


def exported_tools(frame: Frame) -> Iterator[Sighting | Problem]:
    file = frame.script.file
    try:
        json.loads(file.data)
    except (ValueError, RecursionError) as error:
        line = min(getattr(error, "lineno", 1), len(file.line_starts))
        reason = f"The file is not valid JSON: {getattr(error, 'msg', error)}"
        yield Problem(
            "syntax", reason, file.line_span(line), "Correct it, or export the list again."
        )
        return
    term = frame.machine.attempt(lambda: _tool_list(json_value(frame)))
    items = term.items if isinstance(term, Arr) else [term]
    tools = [
        i for i in items if isinstance(i, Obj) and {"description", "inputSchema"} & i.entries.keys()
    ]
    if not isinstance(term, Arr) or (items and not tools):
        yield Problem(
            "unresolved", "This JSON file holds no list of tools", file.line_span(1), _SHAPES
        )
        return
    for item in (item for item in items if isinstance(item, Obj)):
        found, problems = build_tools(frame, _as_registered(item), "exported", None)
        yield from (Sighting(tool, branch=file.path) for tool in found)
        yield from problems


def _tool_list(term: Term) -> Term:
    for key in ("result", "tools"):
        if isinstance(term, Obj) and key in term.entries:
            term = term.get(key)
    return term


def _as_registered(item: Obj) -> Obj:
    """An export writes null for what is absent, and older browsers give a schema as text."""
    result = item.copy()
    for key, entry in item.entries.items():
        term = entry.lazy.get()
        text = string_of(term)
        if is_nullish(term) or (text == "" and key in ("title", "inputSchema")):
            del result.entries[key]
        elif text is not None and key in ("inputSchema", "outputSchema"):
            try:
                parsed = _term(json.loads(text), term.span, 0)
            except (ValueError, RecursionError):
                continue
            result.entries[key] = entry._replace(lazy=Entry.of(parsed).lazy)
    return result


def _term(data: Any, span: Span, depth: int) -> Term:
    if depth > limits.VALUE_DEPTH:
        return Gap(f"it is nested over {limits.VALUE_DEPTH} levels deep", span, "limit")
    if isinstance(data, dict):
        entries = {key: Entry.of(_term(value, span, depth + 1)) for key, value in data.items()}
        return Obj(entries, span)
    if isinstance(data, list):
        return Arr([_term(item, span, depth + 1) for item in data], span)
    return Prim(data, span)
