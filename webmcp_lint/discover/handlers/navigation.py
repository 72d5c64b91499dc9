"""Where an `execute` function leaves the page."""

import re
from collections.abc import Iterator

from webmcp_lint.discover.handlers.flow import Flow
from webmcp_lint.discover.handlers.texts import known_text
from webmcp_lint.discover.handlers.walk import Step, Walk, global_target
from webmcp_lint.evaluate import Point
from webmcp_lint.model.handlers import Reached
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards

_SET = ("location", "location.href", "location.pathname", "location.search")
_CALLED = ("location.assign", "location.replace", "location.reload")
_LAST_NAMES = frozenset(name.rpartition(".")[2] for name in (*_SET, *_CALLED, "open"))
# A place on this page, or a scheme that another program handles.
_STAYS = re.compile(r"#|(?!https?:)[a-z][a-z\d+.-]*:", re.IGNORECASE)


def location_change(step: Step) -> str:
    """The name through which it gives the page another address, or nothing."""
    if step.name not in _LAST_NAMES:
        return ""
    name = global_target(step).removeprefix("document.")
    if name == "open" and step.is_call:
        return "window.open" if list(map(known_text, step.given[1:2])) == ["_self"] else ""
    return name if name in (_CALLED if step.is_call else _SET) else ""


def early_navigations(walk: Walk) -> Iterator[Reached]:
    for step in walk.steps:
        if location_change(step) and not step.is_deferred and walk.is_routine(step):
            if not any(_stays(address, walk.flow) for address in step.given[:1]):
                if not _is_fallback(step.own):
                    yield Reached(step.at.span.first_line(), step.own.at.span.first_line())


def _stays(address: Point, flow: Flow) -> bool:
    starts = (source.at for source in flow.sources(address) if not source.before)
    return any(_STAYS.match(known_text(start)) for start in (address, *starts))


def _is_fallback(step: Step) -> bool:
    """It follows a failure, such as a reply that says to sign in, or a router that threw."""
    script = step.at.script
    return any(
        guard.kind == "catch"
        or (guard.outcome and any(syntax.members_named(script, "status", guard.node)))
        for guard in guards(script, step.at.node)
    )
