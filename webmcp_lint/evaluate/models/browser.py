"""The browser's own globals."""

from collections.abc import Hashable

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import READS, Call, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Outside, Term, string_of, unknown_from
from webmcp_lint.model.values import Special, Unknown, Value


class Controller(Host):
    def __init__(self, made: Point) -> None:
        super().__init__("controller", made.span)
        self.made = made

    def member(self, at: Point, name: str) -> Term:
        return Signal("signal", at.span, inner=self) if name == "signal" else self.unknown()

    def identity(self) -> Hashable:
        return self.made

    def frozen(self) -> Value:
        return Special("controller", self.span)


class Signal(Host):
    """`inner` is its controller, where that is known."""

    def frozen(self) -> Value:
        return Special("aborted-signal" if self.kind == "aborted-signal" else "signal", self.span)


class _Element(Host):
    """`detail` is the selector that finds it."""

    type_name = None


def _element(prefix: str) -> Function:
    def find(call: Call) -> Term:
        selector = string_of(call.first)
        return _Element("element", call.span, "" if selector is None else prefix + selector)

    return Function(find)


class _Forms(Host):
    def member(self, at: Point, name: str) -> Term:
        return _Element("element", at.span, "form" if name.isdigit() else f"#{name}")


def _forms(at: Point, base: Term) -> Term:
    if not isinstance(base, Outside):
        return unknown_from(base, at.span)
    if (base.module, base.name) == ("", "document"):
        return _Forms("forms", at.span)
    return Outside(base.module, (*base.path, "forms"), at.span)


def _signal(kind: str) -> Function:
    return Function(lambda call: Signal(kind, call.span))


_TIMERS = ("setTimeout", "queueMicrotask", "requestIdleCallback", "requestAnimationFrame")
_LOGS = ("log", "info", "warn", "error", "debug", "table", "dir", "trace", "assert", "group")
_ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError")

MODELS = [
    Model(
        functions={
            "fetch": Function(
                lambda call: Unknown("it is fetched at run time", call.span, "fetched")
            ),
            "AbortController.new": Function(lambda call: Controller(call.at)),
            "AbortSignal.abort": _signal("aborted-signal"),
            "AbortSignal.any": _signal("signal"),
            "AbortSignal.timeout": _signal("signal"),
            "document.getElementById": _element("#"),
            "document.querySelector": _element(""),
            **dict.fromkeys(_TIMERS, Function(role="timer")),
            **{f"console.{name}": READS for name in _LOGS},
            **{f"{name}.new": READS for name in (*_ERRORS, "Response", "URLSearchParams")},
            **dict.fromkeys(("postMessage", "parent.postMessage", "Response.json", "alert"), READS),
        },
        members={"forms": _forms},
        mount_methods=("connectedCallback",),
        unmount_methods=("disconnectedCallback",),
    )
]
