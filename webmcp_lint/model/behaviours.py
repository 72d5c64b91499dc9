"""The columns of the table of libraries: what a version of a hook or a polyfill does."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from webmcp_lint.model.versions import Version, version_range

# converted  agents get the parameters that were meant
# untyped    they get each parameter's name, and nothing else of it
# empty      they get a schema with no parameters
# raw        the value is handed on as it is
# throws     the tool is never registered
Outcome = Literal["converted", "untyped", "empty", "raw", "throws"]


class Conversions(NamedTuple):
    """What becomes of each kind of schema. None where that is not known.

    A shape is a plain object of schemas: `{ title: z.string() }`.
    """

    zod3: Outcome | None = None
    # Up to 4.1, a schema of zod 4 could not give its own JSON Schema.
    zod4_0: Outcome | None = None
    zod4_2: Outcome | None = None
    zod_mini: Outcome | None = None
    zod3_shape: Outcome | None = None
    zod4_shape: Outcome | None = None
    valibot: Outcome | None = None
    arktype: Outcome | None = None
    json_schema: Outcome | None = None


UNCONVERTED = Conversions("raw", "raw", "raw", "raw", "raw", "raw", "raw", "raw", "raw")


class Behaviour(NamedTuple):
    """What a library does with a definition. None, or a name left out, means not known."""

    # The one key that it takes the callback from.
    callback_key: str | None = None
    # Whether it looks for `document.modelContext`, and not on `navigator` alone.
    reads_document: bool | None = None
    # It loads a polyfill of its own.
    brings_polyfill: bool | None = None
    # The keys of the second argument of `execute`. Empty if there is no such argument.
    second_argument: tuple[str, ...] | None = None
    # What it hands on unchanged: fields, a `result`, or an `exception`.
    passes_on: frozenset[str] = frozenset()
    # The fields that never reach the browser.
    drops: frozenset[str] = frozenset()
    # Whether `this` in `execute` is the definition.
    keeps_this: bool | None = None
    input_schemas: Conversions = Conversions()
    output_schemas: Conversions = Conversions()
    # A React hook adds its second argument to the dependencies of its effect.
    takes_dependencies: bool | None = None


class Supply(NamedTuple):
    """What a page gets from a polyfill, in one kind of browser."""

    # The objects that get its `modelContext`. None do where it leaves the browser's own alone.
    owners: tuple[str, ...] = ()
    # The old methods that it has. `unregister` is on what `registerTool` returns.
    methods: tuple[str, ...] = ()
    # The keys of the second argument of `execute`. Empty if there is no such argument.
    second_argument: tuple[str, ...] = ("signal",)
    # The hints that it leaves out when it hands a tool on to the browser.
    drops: tuple[str, ...] = ()
    input_schemas: Conversions = UNCONVERTED

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.owners, *self.methods, *self.second_argument)


class PolyfillRow(NamedTuple):
    with_native: Supply
    without_native: Supply
    # It offers the tools to MCP clients, such as a browser extension, by a way of its own.
    has_bridge: bool = False


Row = TypeVar("Row")
Cells = TypeVar("Cells", Behaviour, Conversions)


def rows_for(version: Version, table: Sequence[tuple[str, Row]]) -> list[Row]:
    """Each row that the version may fall in. There are none if it may also fall outside all."""
    found = [(version_range(key), row) for key, row in table]
    found = [(bounds, row) for bounds, row in found if bounds.overlaps(version)]
    reached = version.lowest
    for bounds, _ in found:
        if bounds.lowest <= reached:
            reached = bounds.limit
    return [row for _, row in found] if reached >= version.limit else []


def agreed(rows: Sequence[Cells]) -> Cells:
    """What holds for all of the rows."""
    return type(rows[0])(*map(_agreed_cell, zip(*rows, strict=True)))


def _agreed_cell(cells: Sequence[Any]) -> Any:
    if isinstance(cells[0], Conversions):
        return agreed(cells)
    if isinstance(cells[0], frozenset):
        return frozenset.intersection(*cells)
    return cells[0] if len(set(cells)) == 1 else None
