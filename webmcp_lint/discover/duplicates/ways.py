"""A tool's way up a page, from its registration through all that renders it."""

from collections.abc import Hashable, Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

from webmcp_lint.evaluate import Frame, Place, Point
from webmcp_lint.model.spans import Span


class Level(IntEnum):
    """How far a condition may tell one copy of a component from another."""

    NONE = 0
    # It comes out the same for all of them.
    SHARED = 1
    # A component around it decides when to show it, as a dialog or a tab does.
    WRAPPED = 2
    # It reads the copy's own state.
    OWN = 3
    # It reads props, the item of a list, or the address of the page.
    GIVEN = 4
    # It may be there to let just one copy register.
    PICKS = 5


class Doubt(NamedTuple):
    """One undecided condition on the way."""

    span: Span
    outcome: bool = True
    level: Level = Level.SHARED
    # For a test: each declaration that it reads, with its level for code that holds that.
    reads: frozenset[tuple[Span, Level]] = frozenset()
    # The declaration of a flag that passes the test at first, and may be changed later.
    flag: Span | None = None
    test: Point | None = None

    @property
    def key(self) -> Hashable:
        """The same for one condition in each run."""
        return self.span, self.outcome

    def within(self, code: Span) -> "Doubt":
        if self.flag and code.contains(self.flag):
            return self._replace(flag=None)  # each copy starts with its own
        levels = (level for declared, level in self.reads if code.contains(declared))
        return self._replace(level=max((self.level, *levels)))


# element    all that is written in it is rendered together
# list       it is rendered for each item
# component  a function or a file that a tag renders
# top        one that no tag is seen to render, such as a page or a layout
SpotKind = Literal["element", "list", "component", "top"]


class Spot(NamedTuple):
    """Code that holds the tool. Two ways that come into it by different entries meet there."""

    kind: SpotKind
    span: Span
    entry: Hashable
    # The run that is meant, where the tool's definition depends on one.
    frame: Frame | None
    doubts: frozenset[Doubt]
    # The registration, and each call and tag since.
    links: tuple[Span, ...]
    is_mounted: bool
    is_once: bool
    calls: tuple[Place, ...]

    @property
    def level(self) -> Level:
        return max((doubt.level for doubt in self.doubts), default=Level.NONE)


class Way(NamedTuple):
    """How far a climb has come."""

    links: tuple[Span, ...]
    entry: Hashable = None
    doubts: frozenset[Doubt] = frozenset()
    # It has passed an effect or a tag, so the tool is there for as long as a component is.
    is_mounted: bool = False
    # Its copies may share one registration, as in a script that Astro runs once on a page.
    is_once: bool = False
    # The calls that lead to the registration, before which code may remove another copy's tool.
    calls: tuple[Place, ...] = ()
    # Spots in a list of elements that is not yet seen to be rendered.
    pending: tuple[Spot, ...] = ()

    @property
    def level(self) -> Level:
        return max((doubt.level for doubt in self.doubts), default=Level.NONE)

    def under(self, doubts: Iterable[Doubt]) -> "Way":
        return self._replace(doubts=self.doubts.union(doubts))

    def within(self, code: Span) -> "Way":
        return self._replace(doubts=frozenset(doubt.within(code) for doubt in self.doubts))

    def mounted(self) -> "Way":
        return self._replace(is_mounted=True, pending=())

    def through(self, link: Span) -> "Way":
        return self._replace(links=(*self.links, link), entry=link)

    def spot(self, kind: SpotKind, span: Span, frame: Frame | None) -> Spot:
        # A flag that is declared further out is one for all copies, and the first may turn it.
        doubts = frozenset(d._replace(level=Level.PICKS) if d.flag else d for d in self.doubts)
        return Spot(
            kind,
            span,
            self.entry,
            frame,
            doubts,
            self.links,
            self.is_mounted,
            self.is_once,
            self.calls,
        )

    def shown(self, wrapped: Level) -> list[Spot]:
        """The pending spots, in an element that shows its children, or that decides which."""
        if not wrapped:
            return list(self.pending)
        return [
            spot._replace(doubts=spot.doubts | {Doubt(spot.span)})
            for spot in self.pending
            if wrapped < Level.PICKS
        ]
