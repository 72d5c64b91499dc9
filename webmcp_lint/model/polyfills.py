"""The polyfills of one package, and what they supply between them."""

from typing import NamedTuple

from webmcp_lint.model.behaviours import Outcome, PolyfillRow, Supply
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import TESTING_ENTRY_POINT
from webmcp_lint.model.versions import Version

# Each polyfill has these in a way of its own, or on request.
_IN_NO_COLUMN = ("executeTool", TESTING_ENTRY_POINT)


class Polyfill(NamedTuple):
    package: str
    version: Version
    # Each row of the table that the version may fall in. None at all if it is not known.
    rows: tuple[PolyfillRow, ...] = ()
    # Where it is loaded. None if it is only listed, or only its types may be imported.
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

    @property
    def knows_only_navigator(self) -> bool:
        return not self.may_supply("document")

    def may_supply(self, name: str) -> bool:
        is_open = not self.rows or name in _IN_NO_COLUMN
        return is_open or any(name in supply.names for supply in self.supplies)

    def may_supply_in_chrome(self, name: str) -> bool:
        """Where the browser has the API itself."""
        is_open = not self.rows or name in _IN_NO_COLUMN
        return is_open or any(name in row.with_native.names for row in self.rows)


class Polyfills(NamedTuple):
    published: tuple[Polyfill, ...] = ()
    # What the project's own polyfills define: the objects that they are on, and old methods.
    home_made: frozenset[str] = frozenset()
    # Some code looks on `navigator`, if only after `document`.
    is_navigator_read: bool = True

    @property
    def has_any(self) -> bool:
        return bool(self.published or self.home_made)

    @property
    def has_bridge(self) -> bool:
        return any(row.has_bridge for polyfill in self.published for row in polyfill.rows)

    @property
    def may_hand_navigator_on(self) -> bool:
        """Whether a tool on `navigator.modelContext` may reach Chrome's own API."""
        return "navigator" in self.home_made or any(
            p.may_supply_in_chrome("navigator") and not p.knows_only_navigator
            for p in self.published
        )

    @property
    def serves_only_navigator(self) -> bool:
        """Whether code that looks on `document` alone may miss one of them."""
        is_home_made = "navigator" in self.home_made and "document" not in self.home_made
        return is_home_made or any(
            not p.rows or any("document" not in row.without_native.owners for row in p.rows)
            for p in self.published
        )

    def on(self, owners: frozenset[str]) -> "Polyfills":
        """Those that may answer code which looks on these objects."""
        if owners != {"document"} or self.is_navigator_read:
            return self
        return self._replace(published=tuple(p for p in self.published if p.may_supply("document")))

    def serving(self, owners: frozenset[str], pages: frozenset[str]) -> Polyfill | None:
        """The one known polyfill that a tool goes through, if it is registered there."""
        found = [p for p in self.on(owners).published if not (pages and p.pages) or pages & p.pages]
        if not owners or self.home_made or len({polyfill.rows for polyfill in found}) != 1:
            return None
        loaded = (p for p in found if p.span and p.rows and all(map(p.may_supply, owners)))
        return min(loaded, key=lambda polyfill: polyfill.is_conditional, default=None)

    def may_supply(self, name: str) -> bool:
        """`name` is an owner of the API, such as `navigator`, a method or a key of the client."""
        return name in self.home_made or any(p.may_supply(name) for p in self.published)

    def outcomes(self, kind: str) -> set[Outcome | None]:
        """All that may become of an input schema, by its column in `Conversions`."""
        found: set[Outcome | None] = set()
        for polyfill in self.published:
            found |= {getattr(s.input_schemas, kind) for s in polyfill.supplies} or {None}
        return found or {"raw"}
