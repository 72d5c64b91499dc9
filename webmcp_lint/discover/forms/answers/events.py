"""A submit event as a value, so that the evaluator follows it and decides the tests of it."""

from typing import Literal

from webmcp_lint.evaluate import Point, Prim, Term, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script, once_per_script

ANSWER, ASKER, CANCEL = "respondWith", "agentInvoked", "preventDefault"

# native   the browser's own event
# react    React's, which has the browser's as `nativeEvent`
# either   it is not known which: each spelling is taken to work
EventKind = Literal["native", "react", "either"]
# Where React and jQuery keep the browser's event.
_INNER = ("nativeEvent", "originalEvent")


class EventMethod(terms.Host):
    """`detail` is its name."""

    type_name, is_callable = "function", True

    def method(self, call: object, name: str) -> Term:
        return self if name == "bind" else self.unknown()


class SubmitEvent(terms.Host):
    def __init__(self, kind: EventKind, is_by_agent: bool, span: Span) -> None:
        super().__init__(kind, span, "agent" if is_by_agent else "person")
        self.is_by_agent = is_by_agent

    def member(self, at: Point, name: str) -> Term:
        if name in _INNER:
            inner = SubmitEvent("native", self.is_by_agent, self.span)
            return inner if self.kind != "native" else Prim(terms.UNDEFINED, at.span)
        if name in (ANSWER, ASKER) and self.kind == "react":
            return Prim(terms.UNDEFINED, at.span)
        if name == ASKER:
            return Prim(self.is_by_agent, at.span)
        return (
            EventMethod("method", self.span, name) if name in (ANSWER, CANCEL) else self.unknown()
        )

    def has(self, name: str) -> bool | None:
        if name in (ANSWER, ASKER):
            return self.kind != "react"
        return self.kind == "react" if name == _INNER[0] and self.kind != "either" else None


def holds_event(term: Term) -> bool:
    """Whoever is given the value can cancel the submission, or answer it."""
    return any(isinstance(option, SubmitEvent | EventMethod) for option in terms.options(term))


@once_per_script
def reads_global_event(script: Script) -> bool:
    """Through `window.event`, any function has the event without being given it."""
    names = (token for token in script.words("event") if token.type in syntax.NAMES)
    holders = map(syntax.member_object, syntax.members_named(script, "event"))
    return not script.is_attribute and (
        any(lookup(script, name) is None for name in names)
        or any(script.text(holder) in ("window", "globalThis", "self") for holder in holders)
    )
