"""The model context, its methods, and what they give back."""

import re
from collections.abc import Hashable, Sequence

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call, Model
from webmcp_lint.evaluate.core.terms import Host, Lazy, Outside, Term, present
from webmcp_lint.model import standard
from webmcp_lint.model.spans import Span

_CONTEXT_TYPE = re.compile(r"(?:WebMCP|WebMcp)?ModelContext(?:API|Api|Like)?")


def owner_of(term: Term) -> str:
    """`document`, `navigator`, `window`, or nothing if the term may be another object."""
    names = {
        (option.path[-1] if option.path else "window") if isinstance(option, Outside) else ""
        for option in present(term)
    }
    name = names.pop() if len(names) == 1 else ""
    return name if name in ("document", "navigator", "window") else ""


class Context(Host):
    """`detail` is its owner."""

    type_name = None

    def __init__(self, span: Span, owner: str = "") -> None:
        super().__init__("context", span, owner)

    def member(self, at: Point, name: str) -> Term:
        return Method(at.span, name, self) if name in standard.METHODS else self.unknown()

    def identity(self) -> Hashable:
        return self.kind, self.detail


class Method(Host):
    """`detail` is its name. `fixed` holds what `bind` has given it, if it is bound."""

    type_name = None
    is_callable = True

    def __init__(
        self, span: Span, name: str, context: Host, fixed: Sequence[Lazy] | None = None
    ) -> None:
        super().__init__("method", span, name, context)
        self.context = context
        self.fixed = fixed

    def method(self, call: Call, name: str) -> Term:
        if name != "bind":
            return self.unknown()
        fixed = [*(self.fixed or ()), *(call.given.values or ())[1:]]
        return Method(call.span, self.detail, self.context, fixed)

    def called(self, call: Call) -> Term:
        if self.detail == standard.REGISTER:
            return _Registered("registration", call.span, self.context.detail)
        return _Listed("listed", call.span) if self.detail == "getTools" else self.unknown()


class _Registered(Host):
    """What `registerTool` gives: a promise today, and a way to undo it in some polyfills."""

    type_name = None

    def member(self, at: Point, name: str) -> Term:
        return Method(at.span, name, self) if name == "unregister" else self.unknown()


class _Listed(Host):
    """What `getTools` gives."""

    type_name = None

    def member(self, at: Point, name: str) -> Term:
        return self.item() if name.isdigit() else self.unknown()

    def method(self, call: Call, name: str) -> Term:
        if name in ("find", "findLast", "at", "pop", "shift"):
            return self.item()
        keeps_items = name in ("filter", "slice", "sort", "toSorted", "reverse", "toReversed")
        return self if keeps_items else self.unknown()

    def item(self) -> Term:
        return _ListedPart("listed-tool", self.span)


class _ListedPart(Host):
    """One of those tools, or its schema."""

    type_name = None

    def member(self, at: Point, name: str) -> Term:
        return _ListedPart("listed-schema", at.span) if name == "inputSchema" else self.unknown()


MODELS = [
    Model(
        members={standard.ENTRY_POINT: lambda at, base: Context(at.span, owner_of(base))},
        typed=lambda name, span: Context(span) if _CONTEXT_TYPE.fullmatch(name) else None,
        callback_keys=("execute",),
    )
]
