"""What a tool's `execute` function does."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span

ResultKind = Literal["nothing", "emptied", "refused", "mcp", "plain", "unknown"]
# none       all of it is read, and it changes nothing
# navigates  all of it is read, and it does no more than leave the page
# acts       it seems to change the page or its state
# unknown    none of these is seen
Effect = Literal["none", "navigates", "acts", "unknown"]
# `location` and `request` take a whole address, and `route` the rest of a request's path.
SinkKind = Literal["markup", "code", "location", "request", "route"]
# A call's failure is caught and dropped, its promise is not awaited, or a test leaves it out.
Doubt = Literal["swallowed", "unfinished", "skipped"]
LeakKind = Literal["cookies", "storage", "stored", "document"]
# In a path of keys: an item of a list, or a key that is computed.
ANY_KEY = "*"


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


class Write(NamedTuple):
    """A change to data that lasts. `text` is a phrase: "writes to storage"."""

    text: str
    span: Span
    is_deletion: bool


class Reached(NamedTuple):
    span: Span
    # The place in the tool's own code that leads there. It is `span` if that lies in it.
    own: Span


class Throw(NamedTuple):
    span: Span
    own: Span
    has_message: bool


class Reply(NamedTuple):
    """A `fetch` whose status is never looked at, and what is done with its body."""

    use: Literal["read", "passed", "ignored"]
    span: Span


class FalseSuccess(NamedTuple):
    """The tool's main call, and the result that does not depend on how it went."""

    kind: Doubt
    span: Span
    claim: Span


class Sink(NamedTuple):
    """The input under `path` reaches `name` as it is."""

    kind: SinkKind
    name: str
    path: tuple[str, ...]
    span: Span


class Leak(NamedTuple):
    """`name` is that of the storage, or the key of what is stored."""

    kind: LeakKind
    name: str
    span: Span


class Conduct(NamedTuple):
    """What the walk of a handler's calls finds."""

    effect: Effect = "unknown"
    writes: tuple[Write, ...] = ()
    # The addresses of its POST requests, which may read or write.
    posts: tuple[str, ...] = ()
    navigations: tuple[Reached, ...] = ()
    throws: tuple[Throw, ...] = ()
    replies: tuple[Reply, ...] = ()
    false_successes: tuple[FalseSuccess, ...] = ()
    sinks: tuple[Sink, ...] = ()
    leaks: tuple[Leak, ...] = ()

    @property
    def spans(self) -> list[Span]:
        facts = (fact for kind in self if isinstance(kind, tuple) for fact in kind)
        return [part for fact in facts for part in fact if isinstance(part, Span)]


class Handler(NamedTuple):
    """What `execute` does, through the functions and wrappers that it calls."""

    span: Span
    reads: tuple[InputRead, ...]
    # The input is handed on, spread or indexed, so any key may be read.
    passes_input: bool
    results: tuple[Result, ...]
    uses_this: Span | None
    asks_user: Span | None
    ask_is_guarded: bool
    confirms_otherwise: bool
    # A key that it reads from its second argument, and that throws if there is none.
    needs_second_argument: Note | None
    conduct: Conduct = Conduct()

    @property
    def spans(self) -> list[Span]:
        facts: list[InputRead | Result | Note] = [*self.reads, *self.results]
        facts += [self.needs_second_argument] if self.needs_second_argument else []
        asks = [self.asks_user] if self.asks_user else []
        return [self.span, *self.conduct.spans, *asks, *(fact.span for fact in facts)]
