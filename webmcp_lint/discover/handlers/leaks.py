"""What an `execute` function returns of the browser's cookies, storage and document."""

from collections.abc import Iterator

from webmcp_lint.discover.handlers.effects import STORAGES
from webmcp_lint.discover.handlers.flow import Flow, Source, global_name, global_path
from webmcp_lint.discover.handlers.texts import GAP, known_text
from webmcp_lint.discover.handlers.walk import Walk
from webmcp_lint.evaluate import Point
from webmcp_lint.model.handlers import ANY_KEY, Leak, LeakKind
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards

_WHOLE_DOCUMENT = frozenset(
    ("document", part, key)
    for part in ("documentElement", "body")
    for key in ("outerHTML", "innerHTML")
)


def leaks_of(walk: Walk) -> Iterator[Leak]:
    frame, flow = walk.execute.frame, walk.flow
    for value in syntax.returned(*walk.execute.place):
        for source in flow.sources(frame.at(value)):
            found = None if source.is_cut or source.is_input else _leak(source, flow)
            if found:
                read = syntax.member_chain(*source.at.place)
                yield Leak(*found, source.at.frame.span(read).first_line())


def _leak(source: Source, flow: Flow) -> tuple[LeakKind, str] | None:
    if source.at.node.type == "call_expression":
        return _read_by_call(source, flow)
    path = global_path(source)
    if path == ("document", "cookie"):
        return "cookies", ""
    if path in _WHOLE_DOCUMENT:
        return "document", ""
    if path[:1] and path[0] in STORAGES and path[-1] != ANY_KEY:
        return ("storage", path[0]) if len(path) == 1 else ("stored", path[-1])
    return None


def _read_by_call(source: Source, flow: Flow) -> tuple[LeakKind, str] | None:
    frame, call = source.at
    if syntax.callee_name(frame.script, call) not in ("getItem", "getAll"):
        return None
    holder, _, method = global_name(frame.at(syntax.callee(call))).rpartition(".")
    given = [frame.at(node) for node in syntax.arguments(call)]
    if (holder, method) == ("cookieStore", "getAll") and not given and not source.path:
        return "cookies", ""
    if holder not in STORAGES or not given:
        return None
    if not source.path and _is_any_key(given[0], holder, flow):
        return "storage", holder
    key = source.path[-1] if source.path else known_text(given[0])
    return "stored", key.replace(GAP, "")


def _is_any_key(key: Point, storage: str, flow: Flow) -> bool:
    """The key is each of the storage's own, with no test that picks among them."""
    tests = (guard.node for guard in guards(*key.place) if guard.kind not in ("loop", "catch"))
    if any(node.type == "call_expression" for test in tests for node in syntax.descendants(test)):
        return False
    for frame, node in (s.at for s in flow.sources(key) if not s.is_cut and not s.before):
        if node.type == "call_expression":
            called = global_name(frame.at(syntax.callee(node)))
            listed = [global_name(frame.at(given)) for given in syntax.arguments(node)]
            if called == f"{storage}.key" or (called, listed) == ("Object.keys", [storage]):
                return True
    return False
