"""What a trail is made of: positions that hold an object, and touches that may change it."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Place
from webmcp_lint.evaluate.core.hooks import ANY_DEPTH, ANY_KEY, INSTANCE, ITEM, RESULT, Path
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import (
    Container,
    Instance,
    is_index,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script


class Position(NamedTuple):
    """An expression, a pattern or a function, and the way from its value to the object."""

    script: Script
    node: Node
    path: Path
    # It is what a function returns, and the function's callers are still to be chosen.
    is_result: bool = False


class Touch(NamedTuple):
    """A place that may change the object. `target` gives it, or for an escape what holds it."""

    # A trail is `lost` where it is not followed any further.
    kind: Literal["set", "method", "patch", "escape", "lost"]
    place: Place
    target: Node
    path: Path = ()
    # The key that is set, if the source spells it.
    key: str | None = None


class Export(NamedTuple):
    """The trail leaves its file under this name."""

    start: Position
    file: str
    name: str
    path: Path


Next: TypeAlias = Position | Touch | Export


Onward: TypeAlias = Iterator[Next]


class Step(NamedTuple):
    """One position, from which the next ones are worked out."""

    machine: Machine
    position: Position

    @property
    def script(self) -> Script:
        return self.position.script

    @property
    def node(self) -> Node:
        return self.position.node

    @property
    def path(self) -> Path:
        return self.position.path

    @property
    def is_here(self) -> bool:
        """The value at the position may be the object itself."""
        return not self.path or self.path[0] == ANY_DEPTH

    def at(self, node: Node, path: Path | None) -> list[Position]:
        return [] if path is None else [Position(self.script, node, path)]

    def binds(self, script: Script, pattern: Node, path: Path) -> None:
        """Told of each name, member and pattern that is given the value."""

    def escapes(self, through: Node) -> list[Touch]:
        # A class that other code is handed makes its own instances, not the ones seen here.
        return [] if self.path[:1] == (INSTANCE,) else [escape(self.position, through)]


def starts_of(term: Container, path: Path = ()) -> list[Position]:
    """The positions from which the trails to something inside a container lead."""
    found = [Position(*place, path) for place in term.holders]
    if term.origin:
        point, inner, _ = term.origin
        found.append(Position(*point.place, (*map(as_way, inner), *path)))
    if isinstance(term, Instance):
        found += [Position(*place, (INSTANCE, *path)) for place in term.classes]
    return found


def as_way(key: str) -> str:
    return ITEM if is_index(key) else key


def escape(position: Position, through: Node) -> Touch:
    return Touch("escape", Place(position.script, through), position.node, position.path)


def after(path: Path, key: str | None) -> Path | None:
    """The rest of the way once a key is read. None for a key stands for any."""
    if not path or path[0] == ANY_DEPTH:
        return path or None
    step = path[0]
    if key in (RESULT, INSTANCE) or step in (RESULT, INSTANCE):
        return path[1:] if key == step else None
    is_match = key is None or step in (ANY_KEY, as_way(key))
    return path[1:] if is_match else None


def this_in(script: Script, function: Node, path: Path) -> Iterable[Position]:
    tokens = (token for token in script.words("this", function) if token.type == "this")
    return [
        Position(script, t, path) for t in tokens if syntax.owner_of_this(script, t) == function
    ]
