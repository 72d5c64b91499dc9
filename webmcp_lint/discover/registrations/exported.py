"""Tools in a JSON file: the output of `getTools()`, or an MCP `tools/list` reply."""

import json
from collections.abc import Iterator
from functools import partial

from webmcp_lint.discover.occurrence import Occurrence
from webmcp_lint.discover.registrations.schema_internals import library_inside
from webmcp_lint.discover.registrations.tools import build_tools
from webmcp_lint.evaluate import Arr, Frame, Lazy, Obj, Term, from_json, json_value, terms
from webmcp_lint.model.forms import Form
from webmcp_lint.model.surface import Problem, Tool
from webmcp_lint.model.values import SchemaFault, Unknown, as_derived

_SHAPES = (
    'Give it an array of tools, `{"tools": [...]}`, or a whole `tools/list` reply. '
    "`webmcp-lint explain unresolved-definition` shows how to export them."
)


def exported_tools(frame: Frame) -> Iterator[Occurrence | Problem]:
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
    whole = frame.machine.attempt(lambda: json_value(frame))
    term = frame.machine.attempt(lambda: _tool_list(whole))
    is_probed = isinstance(whole, Obj) and "probed" in whole.entries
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
        definition = _as_registered(frame, item)
        built = build_tools(frame.at(frame.script.root), definition, "exported", None)
        for tool in built.tools:
            found = _as_probed(frame, tool, item) if is_probed else tool
            yield Occurrence(found, branch=file.path)
        yield from built.problems


def _as_probed(frame: Frame, tool: Tool, item: Obj) -> Tool:
    """A list that `probe` has saved says which tools are forms, and which share a page."""
    pages, kind = (frame.machine.attempt(partial(item.get, key)) for key in ("pages", "kind"))
    addresses = map(terms.string_of, pages.items if isinstance(pages, Arr) else ())
    tool = tool._replace(pages=frozenset(filter(None, addresses)))
    return as_form(tool) if terms.string_of(kind) == "form" else tool


def as_form(tool: Tool) -> Tool:
    """For a tool that the browser has made of a form. Its fields are not known."""
    form = Form(tool.span, (), None, None)
    return tool._replace(kind="form", definition=as_derived(tool.definition), form=form)


def _tool_list(term: Term) -> Term:
    for key in ("result", "tools"):
        if isinstance(term, Obj) and key in term.entries:
            term = term.get(key)
    return term


def _as_registered(frame: Frame, item: Obj) -> Obj:
    """An export writes null for what is absent, and older browsers give a schema as text."""
    result = item.copy()
    for key, entry in item.entries.items():
        term = frame.machine.attempt(entry.lazy.get)
        text = terms.string_of(term)
        if terms.is_nullish(term) or (text == "" and key in ("title", "inputSchema")):
            del result.entries[key]
        elif text is not None and key in ("inputSchema", "outputSchema"):
            try:
                parsed = from_json(text, term.span)
            except (ValueError, RecursionError):
                continue
            result.entries[key] = entry._replace(lazy=Lazy.of(parsed))
    for key in result.entries.keys() & ("inputSchema", "outputSchema"):
        if library := library_inside(frame.machine.attempt(result.entries[key].lazy.get)):
            entry = result.entries[key]
            advice = "Convert the schema to JSON Schema where the tool is defined."
            fault = SchemaFault(
                "raw", f"`{key}` holds the internals of {library}", advice, entry.span
            )
            hidden = Unknown(f"it holds the internals of {library}", entry.span, faults=(fault,))
            result.entries[key] = entry._replace(lazy=Lazy.of(hidden))
    return result
