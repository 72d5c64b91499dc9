"""Vue Router's guards, which run on each navigation."""

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import EFFECT, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Outside, Term

_PACKAGE = "vue-router"
_GUARDS = ("beforeEach", "afterEach")


class _Router(Host):
    def member(self, at: Point, name: str) -> Term:
        return Outside(_PACKAGE, (name,), at.span)


_ROUTER = Function(lambda call: _Router("router", call.span))

MODELS = [
    Model(
        (_PACKAGE,),
        {"createRouter": _ROUTER, "useRouter": _ROUTER, **dict.fromkeys(_GUARDS, EFFECT)},
    )
]
