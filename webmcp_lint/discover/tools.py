"""Turning one evaluated definition into the model's `Tool`."""

import re
from collections.abc import Iterator
from functools import partial

from webmcp_lint.discover.definitions import unwrapped
from webmcp_lint.discover.handlers import read_handler
from webmcp_lint.evaluate.freeze import Freezer, settled
from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.terms import (
    Entry,
    Func,
    Gap,
    Obj,
    Prim,
    Term,
    is_undefined,
    options,
    present,
)
from webmcp_lint.evaluate.zod import Zod
from webmcp_lint.evaluate.zod_schema import as_zod, json_schema
from webmcp_lint.model import standard
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Problem, Registration, Tool, ToolKind
from webmcp_lint.model.values import Member, Object, Unknown, is_true, members_of
from webmcp_lint.source.project import Project

_SCHEMAS = ("inputSchema", "outputSchema")
_MOVABLE = (*standard.EXECUTE_ALIASES, *standard.SCHEMA_ALIASES, *standard.HINTS, *standard.OPTIONS)
_READ = frozenset((*standard.TOOL_FIELDS, *_MOVABLE))


def build_tools(
    frame: Frame,
    source: Obj,
    kind: ToolKind,
    registration: Registration | None,
    library: Library | None = None,
) -> tuple[list[Tool], list[Problem]]:
    """One tool for each name that the definition may have, and the limits that were hit."""
    machine, freezer = frame.machine, Freezer(frame.machine)
    entries = _standard_entries(source, library)
    terms: dict[str, Term] = {}
    raw_zod = None
    for key, entry in entries.items():
        if key not in _READ or (key in standard.SCHEMA_ALIASES and "inputSchema" in entries):
            continue
        term = machine.attempt(partial(_field, frame, key, entry, library))
        if isinstance(term, Zod) and key in _SCHEMAS:
            if key == "inputSchema" and not (library and library.converts_zod):
                raw_zod = entry.span.first_line()
            term = machine.attempt(partial(json_schema, term, "input"))
        if not is_undefined(term):
            terms[key] = term

    members = {key: freezer.member(entries[key], term) for key, term in terms.items()}
    if library:
        members |= _supplied_by(library, source.span)
    is_open = bool(source.rest)
    execute = present(terms["execute"]) if "execute" in terms else []
    handler = None
    if len(execute) == 1 and isinstance(execute[0], Func):
        hint = members_of(members["annotations"].value if "annotations" in members else None)
        read_only = "readOnlyHint" in hint and is_true(hint["readOnlyHint"].value)
        handler = read_handler(execute[0], read_only)
    if handler:
        freezer.files.update(span.file.path for span in handler.spans)

    registrations = (registration,) if registration else ()
    files = frozenset(
        {source.span.file.path, *freezer.files, *(r.span.file.path for r in registrations)}
    )
    members |= _assigned_elsewhere(machine.project, members, files, source.span)
    in_use = frozenset(_keys_in_use(machine.project, members, files))
    tools = []
    for name in _names(terms.get("name")):
        span = source.span.first_line()
        named = dict(members)
        if name is not None:
            entry = entries["name"]
            named["name"] = freezer.member(entry, name)
            span = (name.given_at if isinstance(name, Prim) else None) or entry.key_span
            if isinstance(name, Gap) and "description" in named:
                span = _beside(entry, name, named["description"])
        definition = Object(named, source.span, is_open, source.kind != "literal")
        tools.append(
            Tool(
                kind,
                span,
                definition,
                registrations,
                files | {span.file.path},
                handler,
                library=library,
                raw_zod=raw_zod,
                keys_in_use=in_use,
            )
        )
    return tools, [limit_problem(gap) for gap in freezer.limits_hit]


def limit_problem(gap: Gap) -> Problem:
    advice = "Make the value smaller or simpler, or lint a JSON export of the tools."
    return Problem(
        "unresolved", f"This value is past a limit: {gap.reason}", gap.span.first_line(), advice
    )


def _beside(entry: Entry, name: Gap, description: Member) -> Span:
    """A wrapper's `name:` key serves many tools, so an unnamed one is known by its description."""
    written_together = entry.span.file is description.value.span.file and (
        abs(entry.span.start - description.value.span.start) < 500
    )
    return (
        entry.key_span
        if written_together or isinstance(description.value, Unknown)
        else description.value.span.first_line()
    )


def _names(term: Term | None) -> list[Term | None]:
    if term is None:
        return [None]
    known: list[Term | None] = [
        o for o in options(term) if isinstance(o, Prim) and o.value and isinstance(o.value, str)
    ]
    return known if known and len(options(term)) > 1 else [term]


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


def _field(frame: Frame, key: str, entry: Entry, library: Library | None) -> Term:
    term = entry.lazy.get()
    if library and key in ("name", "title", "description", "annotations", *_SCHEMAS):
        term = unwrapped(frame, term)
    term = settled(term)
    return (as_zod(term) if key in _SCHEMAS else None) or term


def _assigned_elsewhere(
    project: Project, members: dict[str, Member], files: frozenset[str], span: Span
) -> dict[str, Member]:
    """A key that is missing here may be assigned through another name for the same object."""
    found = {}
    for key in (key for key in standard.REQUIRED_FIELDS if key not in members):
        assigns = re.compile(rb"(?<!this)\.%s\s*(?:\?\?|\|\|)?=[^=]" % key.encode())
        if any(assigns.search(project.data(path)) for path in files):
            found[key] = Member(span, Unknown("it may be assigned later", span), span)
    return found


def _keys_in_use(
    project: Project, members: dict[str, Member], files: frozenset[str]
) -> Iterator[str]:
    for key in (key for key in _MOVABLE if key in members):
        # As a member, a string, a name in a pattern, or an optional key of a type.
        word = key.encode()
        reads = re.compile(
            rb"""(?<!annotations)(?<!annotations\?)(?<![cC]ontroller)\.%s\b|["']%s["']\s*[\]),]|\b%s\?:"""
            rb"|\{[^{}]{0,200}\b%s\b[^{}]{0,200}\}\s*(?:=[^>=]|of\b|\)\s*(?:=>|\{)|:\s*\w)"
            % (word, word, word, word)
        )
        home = members[key].key_span.file.path
        if any(reads.search(project.data(path)) for path in {*files, *project.importers(home)}):
            yield key
