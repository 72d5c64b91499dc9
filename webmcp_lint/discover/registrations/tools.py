"""Turning one evaluated definition into the model's `Tool`."""

from typing import NamedTuple

from webmcp_lint.discover.handlers.handler import read_handler
from webmcp_lint.discover.registrations.fields import read_fields
from webmcp_lint.evaluate import Entry, Freezer, Func, Obj, Point, Prim, Term, terms
from webmcp_lint.model.handlers import Handler
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Problem, Registration, Tool, ToolKind
from webmcp_lint.model.values import Member, Object, Unknown


class Built(NamedTuple):
    """One tool for each name that a definition may have."""

    tools: list[Tool]
    # The limits that were hit.
    problems: list[Problem]
    # Why the name is unknown, or may be yet another.
    other_name: Unknown | None
    # A library's `enabled` may keep it from being registered.
    has_switch: bool


def build_tools(
    at: Point,
    made: Obj,
    kind: ToolKind,
    registration: Registration | None,
    library: Library | None = None,
) -> Built:
    machine, freezer = at.machine, Freezer(at)
    now = machine.attempt(lambda: at.contents(made))
    source = now if isinstance(now, Obj) else Obj({}, made.span, terms.unknown_from(now))
    entries = _standard_entries(source, library)
    values, members = read_fields(at, made, entries, library, freezer)
    if library:
        members |= _supplied_by(library, source.span)
    handler = _handler(values.get("execute"))
    if handler:
        freezer.files.update(span.file.path for span in handler.spans)

    registrations = (registration,) if registration else ()
    files = frozenset(
        {source.span.file.path, *freezer.files, *(r.span.file.path for r in registrations)}
    )
    definition = Object(
        members, source.span, bool(source.rest), source.kind != "literal", source.rest
    )
    tool = Tool(
        kind,
        source.span.first_line(),
        definition,
        registrations,
        files,
        handler,
        library=library,
    )
    name = values.get("name")
    tools = [_named(tool, freezer, entries["name"], n) for n in _names(name)] if name else [tool]
    causes = [o for o in terms.options(name) if not isinstance(o, Prim)] if name else [source.rest]
    return Built(
        tools,
        [limit_problem(unknown) for unknown in freezer.limits_hit],
        next((terms.unknown_from(cause) for cause in causes if cause), None),
        bool(library and ("enabled" in source.entries or source.rest)),
    )


def _handler(execute: Term | None) -> Handler | None:
    found = [o for o in terms.present(execute) if not terms.is_replaced(o)] if execute else []
    if len(found) != 1 or not isinstance(found[0], Func):
        return None
    return read_handler(found[0])


def limit_problem(unknown: Unknown) -> Problem:
    advice = "Make the value smaller or simpler, or run `webmcp-lint probe URL`."
    reason = f"This value is past a limit: {unknown.reason}"
    return Problem("unresolved", reason, unknown.span.first_line(), advice)


def _names(term: Term) -> list[Term]:
    """Each text that the name may be. Beside an unknown one, each is marked as only possible."""
    known = [option for option in terms.options(term) if terms.string_of(option)]
    if not known or not isinstance(term, terms.Several):
        return [term]
    return list(map(terms.perhaps, known)) if isinstance(term, terms.Possible) else known


def _named(tool: Tool, freezer: Freezer, entry: Entry, name: Term) -> Tool:
    members = {**tool.definition.members, "name": freezer.member(entry, name)}
    first = terms.options(name)[0]
    span = (first.given_at if isinstance(first, Prim) else None) or entry.key_span
    if isinstance(name, Unknown) and "description" in members:
        span = _beside(entry, members["description"])
    definition = tool.definition._replace(members=members)
    return tool._replace(span=span, definition=definition, files=tool.files | {span.file.path})


def _beside(entry: Entry, description: Member) -> Span:
    """A wrapper's `name:` key serves many tools, so an unnamed one is known by its description."""
    text = description.value
    is_near = entry.span.file is text.span.file and abs(entry.span.start - text.span.start) < 500
    return entry.key_span if is_near or isinstance(text, Unknown) else text.span.first_line()


def _standard_entries(source: Obj, library: Library | None) -> dict[str, Entry]:
    entries = dict(source.entries)
    if library is None:
        return entries
    for standard_key, keys in (("execute", library.execute), ("inputSchema", library.schema)):
        given = [entries.pop(key) for key in keys if key in entries]
        misplaced = entries.pop(standard_key, None)
        if given:
            entries[standard_key] = given[0]
        elif misplaced and standard_key == "execute":
            entries["run"] = misplaced
    return entries


def _supplied_by(library: Library, span: Span) -> dict[str, Member]:
    supplied = Member(span, Unknown(f"`{library.package}` supplies it", span), span)
    keys = ["execute"] if library.execute in ((), ("executeBody",)) else []
    return dict.fromkeys(keys + ([] if library.schema else ["inputSchema"]), supplied)
