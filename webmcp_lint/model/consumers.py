"""Code that uses tools, and does not offer them."""

from typing import Literal, NamedTuple

from webmcp_lint.model.spans import Span


class Listener(NamedTuple):
    event: str
    span: Span
    on: Literal["context", "window", "document"]


class ConsumerCall(NamedTuple):
    mistake: Literal["name", "built-tool", "json-input", "parsed-schema"]
    span: Span
