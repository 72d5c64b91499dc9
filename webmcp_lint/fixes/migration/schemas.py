"""Schemas that only a polyfill converts. The browser takes JSON Schema, and checks no input."""

from collections.abc import Iterator

from webmcp_lint.discover.api_calls import ApiCall
from webmcp_lint.discover.registrations.definitions import received_at
from webmcp_lint.discover.registrations.sites import Site
from webmcp_lint.evaluate import Machine, Obj, as_schema, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.model.values import Unknown

# What the polyfill did for a tool with a schema of zod 4.2 or newer. Parsing fills in defaults.
ADAPTED = """{{
\t...{tool},
\tinputSchema: {tool}.inputSchema.toJSONSchema({{ io: "input" }}),
\texecute: (input{unknown}) => {tool}.execute({tool}.inputSchema.parse(input){never}),
}}"""


def raw_schemas(machine: Machine, call: ApiCall) -> list[Span]:
    return [span for span, _ in _schemas(machine, call) if span]


def can_be_adapted(machine: Machine, call: ApiCall) -> bool:
    found = [converts for _, converts in _schemas(machine, call)]
    return call.method == PROVIDE and bool(found) and all(found)


def _schemas(machine: Machine, call: ApiCall) -> Iterator[tuple[Span | None, bool]]:
    """For each tool: where its raw schema is, and whether that can convert itself."""
    for received in received_at(machine, Site(call.place, call)):
        at, tool = received.at, received.term
        entry = tool.entries.get("inputSchema") if isinstance(tool, Obj) else None
        options = terms.options(machine.attempt(entry.lazy.get)) if entry else []
        yield from [] if options else [(None, False)]
        for schema in (as_schema(at, term) for term in options):
            own = schema and schema.columns(at) == ["zod4_2"] and schema.own_json(at)
            converts = bool(own) and not (isinstance(own, Unknown) and own.faults)
            yield entry.span if entry and schema else None, converts
