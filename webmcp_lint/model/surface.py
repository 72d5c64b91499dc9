"""What a project offers to agents, and how it uses the API. Rules see nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, Protocol

from webmcp_lint.model.clashes import Clash
from webmcp_lint.model.forms import Form
from webmcp_lint.model.handlers import Conduct, Handler
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import (
    Array,
    Const,
    Object,
    Unknown,
    Value,
    exact_part,
    gaps_in,
    is_known,
    js_string,
    text_of,
    walk,
    why_open,
)

ToolKind = Literal["script", "library", "form", "exported", "inferred"]
CallShape = Literal["positional", "array", "detached", "empty"]
SEEN_BY_AGENT = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
LONGEST_WORDING = 10_000


@lru_cache(maxsize=1024)
def evenly_spaced(text: str) -> str:
    """With one plain space for each run of spaces, tabs and no-break spaces."""
    return re.sub(r"[^\S\n]+", " ", text)


class Registration(NamedTuple):
    """One call that hands a tool over."""

    span: Span
    options: Value | None = None
    # Tried only after another call has failed.
    is_fallback: bool = False
    # The objects on which the call may have found the API, such as `document`.
    owners: frozenset[str] = frozenset()
    library: Library | None = None


class Tool(NamedTuple):
    kind: ToolKind
    # Where the definition gives the name.
    span: Span
    # The fields as the browser receives them, under the standard's keys.
    definition: Object
    registrations: tuple[Registration, ...]
    # Every file that holds a part of it.
    files: frozenset[str]
    handler: Handler | None = None
    form: Form | None = None
    library: Library | None = None
    pages: frozenset[str] = frozenset()
    # It may never be registered.
    is_possible: bool = False

    @property
    def name(self) -> str | None:
        value = self.definition.get("name")
        return js_string(value.value) if isinstance(value, Const) else None

    @property
    def label(self) -> str:
        """How a message refers to it."""
        return f"`{shorten(self.name)}`" if self.name else "this tool"

    @property
    def identity(self) -> tuple[str | None, Span]:
        """The same for each occurrence of one definition."""
        return self.name or self.description, self.span

    @property
    def description(self) -> str | None:
        return text_of(self.definition.get("description"))

    @property
    def wording(self) -> str:
        """As much of the description as the rules that weigh its words read."""
        return evenly_spaced((self.description or "")[:LONGEST_WORDING])

    @property
    def input_schema(self) -> Value | None:
        return self.definition.get("inputSchema")

    @property
    def annotations(self) -> Value | None:
        return self.definition.get("annotations")

    @property
    def conduct(self) -> Conduct:
        return self.handler.conduct if self.handler else Conduct()

    @property
    def owners(self) -> frozenset[str]:
        """The objects on which it may be registered, as far as they are known."""
        if self.library is None:
            return frozenset(owner for r in self.registrations for owner in r.owners)
        reads_document = self.library.behaviour.reads_document
        return frozenset({True: ["document"], False: ["navigator"], None: []}[reads_document])

    def hands_on(self, part: str) -> bool:
        """Whether a field, a `result` or an `exception` is known to reach the browser as it is."""
        return self.library is None or part in self.library.behaviour.passes_on

    @property
    def exposed_to(self) -> tuple[Value, ...]:
        """The origins that may see it. One `Unknown` stands for a list that cannot be read."""
        if self.library and "exposedTo" in self.library.behaviour.drops:
            return ()
        holders = [self.definition] if self.library else [r.options for r in self.registrations]
        origins: list[Value] = []
        for holder in holders:
            value = holder.get("exposedTo") if isinstance(holder, Object) else holder
            if isinstance(value, Array | Unknown):
                origins += value.items if isinstance(value, Array) else [value]
        return tuple(origins)

    @property
    def is_complete(self) -> bool:
        definition = self.with_exact_fields().definition
        return (
            self.kind != "inferred"
            and not definition.open
            and is_known(self.definition.get("name"))
            and all(
                is_known(definition.get(k)) for k in ("description", "inputSchema", "annotations")
            )
        )

    def gaps(self) -> Iterator[tuple[str, Unknown]]:
        """A JSON pointer to each part that is not exact or not whole, and why."""
        exact = self.with_exact_fields().definition
        for key in SEEN_BY_AGENT:
            value = (self.definition if key == "name" else exact).get(key)
            if value is not None:
                yield from gaps_in(value, f"/{key}")
            elif self.kind == "inferred":
                yield f"/{key}", Unknown("no call is seen to register the definition", self.span)
            elif self.definition.open:
                yield f"/{key}", why_open(self.definition)
        yield from (("/exposedTo", item) for item in self.exposed_to if isinstance(item, Unknown))

    @property
    def has_possible_name(self) -> bool:
        return "name" in self.definition.members and self.definition.members["name"].possible

    def with_exact_fields(self) -> "Tool":
        """The tool with all that is only possible made unknown. It is itself if none is."""
        definition = exact_part(self.definition)
        options = [r.options and exact_part(r.options) for r in self.registrations]
        pairs = list(zip(self.registrations, options, strict=True))
        if definition is self.definition and all(r.options is found for r, found in pairs):
            return self
        assert isinstance(definition, Object)
        return self._replace(
            definition=definition,
            registrations=tuple(r._replace(options=found) for r, found in pairs),
        )

    @property
    def places(self) -> Iterator[Span]:
        """Where its name, its values and the facts about its handler are written."""
        yield self.span
        yield from (value.span for value in walk(self.definition))
        yield from self.handler.spans if self.handler else ()

    @property
    def span_of_name(self) -> Span:
        """The name's text if it stands where the tool is, and not in a shared constant."""
        text = self.span_of("name")
        return text if text.file is self.span.file and text.line == self.span.line else self.span

    def span_of(self, key: str) -> Span:
        """Where the field's value is written, or else where the tool is."""
        value = self.definition.get(key)
        return value.span if value else self.span


class BadCall(NamedTuple):
    shape: CallShape
    span: Span
    # The call may never be made with such arguments.
    is_possible: bool = False


class Problem(NamedTuple):
    """Something that kept the linter from seeing everything."""

    kind: Literal["syntax", "unreadable", "unresolved"]
    reason: str
    span: Span
    advice: str = ""
    cause: Span | None = None
    # Any tool of its file may have been missed.
    ends_scan: bool = False


class UnusedSuppression(NamedTuple):
    """`rule` is None for a comment that names no rule."""

    rule: str | None
    span: Span
    is_known: bool
    nearest: str | None
    # From the comment's opener to its last id.
    directive: Span
    # All the ids that it names, and those of them that hide nothing.
    ids: tuple[Span, ...] = ()
    idle: tuple[Span, ...] = ()


class Fact(Protocol):
    """Anything about one place that a rule may take as its subject."""

    @property
    def span(self) -> Span: ...


class Package(NamedTuple):
    root: str
    tools: tuple[Tool, ...]
    facts: tuple[Fact, ...]
    clashes: tuple[Clash, ...]
    pages: Mapping[str, tuple[Tool, ...]]
    polyfills: Polyfills
    # Its tools are those that a browser got on some pages, and other pages may have more.
    is_probed: bool = False

    @property
    def knows_every_name(self) -> bool:
        lost = any(isinstance(fact, Problem) for fact in self.facts)
        return not lost and all(tool.name is not None for tool in self.tools)


def package_of_facts(facts: Sequence[Fact]) -> Package:
    """For facts about files, which belong to no package's tools."""
    return Package("", (), tuple(facts), (), {}, Polyfills())


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
