"""What becomes of a library's schema that a definition holds as it is, by hook and by polyfill."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from webmcp_lint.discover.legacy.polyfills import published_polyfills
from webmcp_lint.evaluate import Point, Schema, Term, call_chain, terms
from webmcp_lint.model.behaviours import UNCONVERTED, Conversions, Outcome
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.polyfills import Polyfill
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import PROVIDE
from webmcp_lint.model.values import SchemaFault, Unknown
from webmcp_lint.source import syntax

_VERBS: dict[Outcome | None, str] = {
    "throws": "throws on",
    "empty": "finds no properties in",
    "untyped": "finds no types in",
}


class _Fate(NamedTuple):
    """One thing that may happen to a schema. `outcome` is None if it is not known."""

    outcome: Outcome | None
    # The hook or the polyfill that brings it about, and its row.
    by: str = ""
    conversions: Conversions = Conversions()

    @property
    def is_bad(self) -> bool:
        return self.outcome not in ("converted", None)


class RawSchema:
    """A `schema` under a `key` of a definition that is registered `at`, written at `span`."""

    def __init__(
        self, at: Point, library: Library | None, key: str, schema: Schema, span: Span
    ) -> None:
        self._at = at
        self._library = library
        self._is_input = key == "inputSchema"
        self._schema = schema
        self._span = span
        # Each kind of schema that it may be, as its library's version may be open.
        self._columns = schema.columns(at)
        self._fates = [list(self._through_hook(column)) for column in self._columns]

    def meant(self) -> Term:
        """Its JSON Schema, which rules judge whether or not agents get it."""
        library, schema = self._library, self._schema
        is_open = any(fate.outcome is None for fates in self._fates for fate in fates)
        if library and library.converts_zod and is_open and not schema.suits_hooks:
            reason = f"`{library.package}` is not known to convert a {schema.library} schema"
            return Unknown(reason, schema.span)
        found = schema.as_json(self._at)
        return found._replace(faults=()) if isinstance(found, Unknown) else found

    def faults(self) -> Iterator[SchemaFault]:
        every = [fate for fates in self._fates for fate in fates]
        if all(any(fate.is_bad for fate in fates) for fates in self._fates):
            yield self._fault(every)
        elif self._is_input and not self._schema.is_shape and all(map(_asks_the_schema, every)):
            own = self._schema.own_json(self._at)
            lets_it_through = all(fate.conversions.zod4_0 == "throws" for fate in every)
            for fault in own.faults if isinstance(own, Unknown) else ():
                yield fault if lets_it_through else fault._replace(kind="misapplied")

    def _fault(self, fates: list[_Fate]) -> SchemaFault:
        schema, bad = self._schema, [fate for fate in fates if fate.is_bad]
        what = f"bare shape of {schema.library}" if schema.is_shape else schema.label
        outcomes, (outcome, by, row) = {fate.outcome for fate in bad}, bad[-1]
        if outcomes != {"raw"} and len(outcomes) == 1:
            problem = f"{by} {_VERBS[outcome]} this {what}"
        elif by and any(fate.outcome == "converted" for fate in fates):
            problem = f"{by} does not always convert this {what}"
        else:
            problem = (
                f"{by} does not convert this {what}" if by else f"This {what} is not converted"
            )
        is_possible = len(bad) < len(fates)
        fault = SchemaFault("raw", problem, self._advice(row), self._span, is_possible=is_possible)
        return fault._replace(kind="untyped") if outcomes == {"untyped"} else fault

    def _advice(self, row: Conversions) -> str:
        schema = self._schema
        if schema.is_shape:
            return f"Wrap it in {schema.library}'s object, and convert that {schema.converter}."
        if self._columns == ["zod3"] and self._library and row.zod3_shape == "converted":
            return "Pass its `shape`, which this version converts."
        if self._columns == ["zod4_0"] and row.zod4_2 == "converted":
            return f"Update zod to 4.2, or convert the schema {schema.converter}."
        return f"Convert the whole schema {schema.converter}."

    def _through_hook(self, column: str) -> Iterator[_Fate]:
        library = self._library
        if library is None:
            yield from self._through_polyfills(column, "")
            return
        behaviour = library.behaviour
        row = behaviour.input_schemas if self._is_input else behaviour.output_schemas
        outcome = _cell(row, column)
        if outcome is None and self._is_input and not library.converts_zod:
            outcome = "raw"
        if ("inputSchema" if self._is_input else "outputSchema") in behaviour.drops:
            outcome = None
        if outcome != "raw":
            yield _Fate(outcome, library.label, row)
            return
        may_bring_polyfill = library.converts_zod and behaviour.brings_polyfill is not False
        if may_bring_polyfill:
            yield _Fate(None)
        if not may_bring_polyfill or self._polyfills:
            yield from self._through_polyfills(column, library.label * library.converts_zod)

    def _through_polyfills(self, column: str, hook: str) -> Iterator[_Fate]:
        polyfills = self._polyfills
        if not polyfills or not self._is_input:
            yield _Fate("raw", hook)
            yield from [_Fate(None)] if polyfills else ()
            return
        for polyfill in polyfills:
            if polyfill.is_conditional or not polyfill.rows:
                yield _Fate("raw", polyfill.label if polyfill.rows else hook)
            yield from () if polyfill.rows else [_Fate(None)]
            for supply in polyfill.supplies:
                row = supply.input_schemas
                yield _Fate(_cell(row, column), polyfill.label, row)
                if "document" not in supply.owners and self._may_use_document():
                    yield _Fate("raw", polyfill.label)

    @cached_property
    def _polyfills(self) -> list[Polyfill]:
        """A wrapper in one package may register a tool for the page of another."""
        project = self._at.machine.project
        paths = [link.script.file.path for link in call_chain(self._at)]
        roots = {project.packages.root_of_file(p): p for p in [*paths, self._span.file.path]}
        return [
            found for root, p in roots.items() for found in published_polyfills(project, root, p)
        ]

    def _may_use_document(self) -> bool:
        if self._library or self._at.node.type not in syntax.CALLS:
            return bool(self._library and self._library.behaviour.reads_document)
        methods = terms.hosts(self._at.frame.attempt(syntax.callee(self._at.node)), "method")
        if any(method.detail == PROVIDE for method in methods):
            return False  # only a polyfill has it
        owners = [owner for m in methods if m.inner for owner in terms.hosts(m.inner, "context")]
        return not owners or any(owner.detail != "navigator" for owner in owners)


def _cell(row: Conversions, column: str) -> Outcome | None:
    """A kind of schema that has no column is known only where nothing is converted."""
    cells: dict[str, Outcome | None] = row._asdict()
    return cells.get(column, "raw" if row == UNCONVERTED else None)


def _asks_the_schema(fate: _Fate) -> bool:
    """It takes the JSON Schema that a schema gives of itself, as zod's do from 4.2."""
    row = fate.conversions
    return row.zod4_0 in ("throws", "empty") and row.zod4_2 == "converted"
