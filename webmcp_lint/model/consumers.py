"""Code that uses tools, and does not offer them."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span


class Listener(NamedTuple):
    event: str
    span: Span
    on: Literal["context", "window", "document"]


# What Chrome 160 breaks.
Breakage = Literal["stringified", "cloned", "copied", "window"]


class ConsumerCall(NamedTuple):
    mistake: Literal["name", "built-tool", "json-input", "parsed-schema"] | Breakage
    span: Span
    # The function or the syntax that does it.
    means: str = ""
