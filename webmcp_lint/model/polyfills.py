"""The polyfills of one package, and what they supply between them."""

from typing import NamedTuple

from webmcp_lint.model.behaviours import Outcome, PolyfillRow, Supply
from webmcp_lint.model.spans import Span
from webmcp_lint.model.versions import Version


class Polyfill(NamedTuple):
    package: str
    version: Version
    # Each row of the table that the version may fall in. None at all if it is not known.
    rows: tuple[PolyfillRow, ...] = ()
    # Where it is loaded, unless it is only seen among the dependencies.
    span: Span | None = None
    # The pages that load it, where those are known.
    pages: frozenset[str] = frozenset()
    # It is loaded by code that may not run, as `import()` is.
    is_conditional: bool = False

    @property
    def label(self) -> str:
        return f"`{self.package}` {self.version.label}".rstrip()

    @property
    def supplies(self) -> list[Supply]:
        """What it may give a page, in any browser."""
        return [supply for row in self.rows for supply in (row.with_native, row.without_native)]

    def may_supply(self, name: str) -> bool:
        return not self.rows or any(name in supply.names for supply in self.supplies)

    def may_supply_in_chrome(self, name: str) -> bool:
        """Where the browser has the API itself."""
        return not self.rows or any(name in row.with_native.names for row in self.rows)


class Polyfills(NamedTuple):
    published: tuple[Polyfill, ...] = ()
    # What the project's own polyfills define: the objects that they are on, and old methods.
    home_made: frozenset[str] = frozenset()

    @property
    def has_any(self) -> bool:
        return bool(self.published or self.home_made)

    def may_supply(self, name: str) -> bool:
        """`name` is an owner of the API, such as `navigator`, a method or a key of the client."""
        return name in self.home_made or any(p.may_supply(name) for p in self.published)

    def outcomes(self, kind: str) -> set[Outcome | None]:
        """All that may become of an input schema, by its column in `Conversions`."""
        found: set[Outcome | None] = set()
        for polyfill in self.published:
            found |= {getattr(s.input_schemas, kind) for s in polyfill.supplies} or {None}
        return found or {"raw"}
