"""What a rule asks to have changed. `fixes/` finds the edits, and decides whether they are safe."""

from dataclasses import dataclass
from typing import TypeAlias

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool, UnusedSuppression
from webmcp_lint.model.values import Scalar

Keyword: TypeAlias = Scalar | tuple[Scalar, ...]


@dataclass(frozen=True, eq=False)
class Intent:
    """Each kind has one writer in `fixes/`."""

    @property
    def gist(self) -> object:
        """Equal for the intents that ask the same of one place, on behalf of several tools."""
        return type(self)


@dataclass(frozen=True, eq=False)
class ByHand(Intent):
    """The usual fix would not mend this case."""

    reason: str


@dataclass(frozen=True, eq=False)
class KeyChange(Intent):
    """Of a tool's definition, or of an object inside it."""

    tool: Tool
    key: Span
    # The key that the change is to supply.
    new: str
    # The rule has no doubt that this is what was meant, and that it wakes nothing harmful.
    is_sure: bool = True

    @property
    def gist(self) -> object:
        return type(self), self.new, self.is_sure


class RenameKey(KeyChange):
    pass


class RenameKeyword(RenameKey):
    """In a schema."""


class RenameCallback(RenameKey):
    pass


class Unquote(KeyChange):
    """`"true"` becomes `true`."""


class CopyKey(KeyChange):
    """The new key stands beside the old one, with the same value."""


class MoveHint(KeyChange):
    """Into `annotations`."""


class MoveOption(KeyChange):
    """Into the second argument of the call that the definition is written in."""


@dataclass(frozen=True, eq=False)
class SetKeywords(Intent):
    """In the schema of one parameter. A keyword that it has already gets the new value."""

    schema: Span
    keywords: tuple[tuple[str, Keyword], ...]

    @property
    def gist(self) -> object:
        return type(self), self.schema, self.keywords


@dataclass(frozen=True, eq=False)
class WrapSignal(Intent):
    """The second argument becomes `{ signal }`."""

    callee: Span
    signal: Span


@dataclass(frozen=True, eq=False)
class RenameTool(Intent):
    old: str
    new: str


@dataclass(frozen=True, eq=False)
class GiveEmptyText(Intent):
    """To a JSX attribute or a prop that is `true`."""

    name: Span


@dataclass(frozen=True, eq=False)
class RemoveSuppression(Intent):
    unused: UnusedSuppression
