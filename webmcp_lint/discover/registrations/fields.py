"""The values of a definition's fields, with each schema as JSON Schema."""

from functools import partial

from webmcp_lint.discover.registrations.definitions import unwrapped
from webmcp_lint.discover.registrations.raw_schemas import RawSchema
from webmcp_lint.discover.registrations.schema_faults import converter_faults
from webmcp_lint.evaluate import Entry, Freezer, Obj, Point, Term, as_schema, terms
from webmcp_lint.model import standard
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.values import Member, SchemaFault

_SCHEMAS = ("inputSchema", "outputSchema")
_ALIASES = (*standard.EXECUTE_ALIASES, *standard.SCHEMA_ALIASES)
_READ = frozenset((*standard.TOOL_FIELDS, *_ALIASES, *standard.HINTS, *standard.OPTIONS))


def read_fields(
    at: Point, made: Obj, entries: dict[str, Entry], library: Library | None, freezer: Freezer
) -> tuple[dict[str, Term], dict[str, Member]]:
    """Each field of the definition `made`, as a term and as a value."""
    faults: dict[str, list[SchemaFault]] = {key: [] for key in _SCHEMAS}

    def converted(key: str, is_possible: bool, term: Term) -> Term:
        schema = as_schema(at, term)
        if schema is None:
            return term
        raw = RawSchema(at, library, key, schema, entries[key].span)
        if not is_possible:
            faults[key] += raw.faults()
        elif schema.answers_tests:
            faults[key] += (fault._replace(is_possible=True) for fault in raw.faults())
        return raw.meant()

    def value(key: str) -> Term:
        term = entries[key].lazy.get()
        if library and key in ("name", "title", "description", "annotations", *_SCHEMAS):
            term = unwrapped(at, term)
        if key not in _SCHEMAS:
            return term
        return terms.mapped(term, partial(converted, key, isinstance(term, terms.Possible)))

    values: dict[str, Term] = {}
    for key in entries:
        if key in _READ and not (key in standard.SCHEMA_ALIASES and "inputSchema" in entries):
            term = at.machine.attempt(partial(value, key))
            values |= {} if terms.is_undefined(term) else {key: term}
    members = {key: freezer.member(entries[key], term) for key, term in values.items()}
    for key in members.keys() & _SCHEMAS:
        found = [*faults[key], *converter_faults(at, made, values[key], members[key].value)]
        members[key] = members[key]._replace(faults=tuple(dict.fromkeys(found)))
        freezer.files.update(fault.span.file.path for fault in found)
    return values, members
