"""What a tool's `execute` function does."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

ResultKind = Literal["nothing", "emptied", "refused", "mcp", "plain", "unknown"]


class Note(NamedTuple):
    """A word or phrase about one place."""

    text: str
    span: Span


class InputRead(NamedTuple):
    key: str
    span: Span
    # The other keys in the same `??` or `||` chain.
    alternatives: tuple[str, ...] = ()


class Result(NamedTuple):
    kind: ResultKind
    span: Span
    label: str = ""
    # It is all that a function gives whose result `execute` returns, as a wrapper does.
    is_handed_back: bool = False


class Handler(NamedTuple):
    """What `execute` does, through the functions and wrappers that it calls."""

    span: Span
    reads: tuple[InputRead, ...]
    # The input is handed on, spread or indexed, so any key may be read.
    passes_input: bool
    results: tuple[Result, ...]
    writes: tuple[Note, ...]
    throws: tuple[Span, ...]
    uses_this: Span | None
    asks_user: Span | None
    ask_is_guarded: bool
    confirms_otherwise: bool
    # A key that it reads from its second argument, and that throws if there is none.
    needs_second_argument: Note | None

    @property
    def spans(self) -> list[Span]:
        facts: list[InputRead | Result | Note] = [*self.reads, *self.results, *self.writes]
        facts += [self.needs_second_argument] if self.needs_second_argument else []
        asks = [self.asks_user] if self.asks_user else []
        return [self.span, *self.throws, *asks, *(fact.span for fact in facts)]
