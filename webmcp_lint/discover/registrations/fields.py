"""The values of a definition's fields, with each schema as JSON Schema."""

from functools import partial

from webmcp_lint.discover.registrations.definitions import unwrapped
from webmcp_lint.discover.registrations.keys_in_use import MOVABLE
from webmcp_lint.discover.registrations.schema_faults import converter_faults
from webmcp_lint.evaluate import Entry, Freezer, Obj, Point, Term, as_schema, terms
from webmcp_lint.model import standard
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.values import Member, SchemaFault, Special, Unknown

_SCHEMAS = ("inputSchema", "outputSchema")
_READ = frozenset((*standard.TOOL_FIELDS, *MOVABLE))


def read_fields(
    at: Point, made: Obj, entries: dict[str, Entry], library: Library | None, freezer: Freezer
) -> tuple[dict[str, Term], dict[str, Member]]:
    """Each field of the definition `made`, as a term and as a value."""
    values, raw = field_values(at, entries, library)
    members = {key: freezer.member(entries[key], term) for key, term in values.items()}
    for key in members.keys() & _SCHEMAS:
        faults = converter_faults(at, made, values[key], members[key].value)
        members[key] = members[key]._replace(faults=tuple(faults))
    if raw and isinstance(raw.value, Special):
        problem = f"This {raw.value.library} schema is not converted"
        advice = f"Convert the whole schema {raw.value.converter}."
        fault = SchemaFault("raw", problem, advice, raw.span, is_possible=raw.possible)
        members["inputSchema"] = members["inputSchema"]._replace(faults=(fault,))
    return values, members


def field_values(
    at: Point, entries: dict[str, Entry], library: Library | None
) -> tuple[dict[str, Term], Member | None]:
    """Each field, with any schema as JSON Schema, and an input schema that is left raw."""
    values: dict[str, Term] = {}
    raw: list[Member] = []

    def converted(key: str, entry: Entry, term: Term) -> Term:
        schema = as_schema(at, term)
        if schema is None:
            return term
        if library and library.converts_zod and not schema.suits_hooks:
            reason = f"`{library.package}` is not known to convert a {schema.library} schema"
            return Unknown(reason, schema.span)
        if key == "inputSchema" and not (library and library.converts_zod):
            raw.append(Member(entry.key_span, schema.frozen(), entry.span.first_line()))
        return schema.as_json(at)

    def value(key: str, entry: Entry) -> Term:
        term = entry.lazy.get()
        if library and key in ("name", "title", "description", "annotations", *_SCHEMAS):
            term = unwrapped(at, term)
        if key not in _SCHEMAS:
            return term
        count = len(raw)
        found = terms.mapped(term, partial(converted, key, entry))
        if isinstance(term, terms.Possible):
            raw[count:] = [m._replace(doubt=terms.unknown_from(term)) for m in raw[count:]]
        return found

    for key, entry in entries.items():
        if key in _READ and not (key in standard.SCHEMA_ALIASES and "inputSchema" in entries):
            term = at.machine.attempt(partial(value, key, entry))
            values |= {} if terms.is_undefined(term) else {key: term}
    return values, next((member for member in raw if isinstance(member.value, Special)), None)
