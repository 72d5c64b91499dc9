"""zustand's stores, as they start."""

from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import Entry, Func, Host, Lazy, Obj, Term, one_of
from webmcp_lint.model.values import Unknown


class _Store(Host):
    """The hook that `create` gives. Without an `inner` state it is `create` itself, curried."""

    type_name = "function"
    is_callable = True

    def called(self, call: Call) -> Term:
        if self.inner is None:
            return _create(call)
        return call.run(call.first, self.inner) if call.arity else self.inner

    def method(self, call: Call, name: str) -> Term:
        return self.inner if name == "getState" and self.inner else self.unknown()


def _create(call: Call) -> Term:
    if not call.arity:
        return _Store("store", call.span)
    changed = Unknown("it is state that changes at run time", call.span, "replaced")
    start = call.at.contents(call.run(call.first, changed, changed, changed))
    if not isinstance(start, Obj):
        return changed._replace(kind="dynamic")

    def later(entry: Entry) -> Entry:
        def get() -> Term:
            term = entry.lazy.get()
            return term if isinstance(term, Func) else one_of([term, changed], term.span)

        return entry._replace(lazy=Lazy(get, entry.lazy.span))

    state = Obj({key: later(entry) for key, entry in start.entries.items()}, start.span, changed)
    return _Store("store", call.span, inner=state)


MODELS = [
    Model(("zustand",), dict.fromkeys(("create", "createStore", "default"), Function(_create)))
]
