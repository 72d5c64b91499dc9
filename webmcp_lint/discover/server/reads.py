"""The reads of the entry point that throw where there is no `document`."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.legacy.entry_points import EntryPoint
from webmcp_lint.discover.server.jsx import Showing
from webmcp_lint.discover.server.reach import Reach, Way
from webmcp_lint.evaluate import Machine, Place
from webmcp_lint.model.server import ServerRead
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import assignments, lookup
from webmcp_lint.source.script import Script

# Node has a `navigator`.
_MISSING = ("document", "window")
_GLOBAL_OBJECTS = ("globalThis", "global")


def reads_on_the_server(machine: Machine, points: list[EntryPoint]) -> Iterator[ServerRead]:
    """The first one in each function, as that ends it."""
    reported: set[Node] = set()
    for point in points:
        script = point.script
        read = _throwing(script, point.holder) if point.owner in ("document", "navigator") else None
        if read is None or (function := syntax.function_around(script, read)) in reported:
            continue
        at, name = machine.at(Place(script, read)), syntax.last_name(script, read)
        sure = next(Reach(machine, Showing(trusts_packages=False)).to(at, Way()), None)
        way = sure or next(Reach(machine, Showing(trusts_packages=True)).to(at, Way()), None)
        if way and way.framework and not _is_supplied(machine, name):
            reported.add(function)
            place = point.node if syntax.holds(point.node, read) else read
            span = script.span(place).first_line()
            code, steps = script.span(function), way.steps[::-1]
            yield ServerRead(
                span, code, name, way.framework, steps, way.is_unawaited, sure is not None
            )


def _throwing(script: Script, holder: Node) -> Node | None:
    """The missing global in the object that the entry point is read from, or in its variable."""
    start = syntax.chain_start(holder)
    if start.type != "identifier":
        return None
    variable = lookup(script, start)
    if variable:
        is_alias = variable.script is script and not assignments(variable)
        value = variable.start if is_alias else None
        return _throwing(script, value) if value and value.end_byte <= start.start_byte else None
    if script.text(start) in _MISSING:
        return start
    # `globalThis.document` is undefined, so it is the next `.` that throws.
    member = syntax.member_on(script, start) if script.text(start) in _GLOBAL_OBJECTS else None
    further = member and syntax.member_on(script, member)
    is_sure = further and not syntax.is_optional(further)
    return member if member and is_sure and syntax.last_name(script, member) in _MISSING else None


def _is_supplied(machine: Machine, name: str) -> bool:
    """The project gives its server such a global, as from jsdom."""
    project = machine.project
    paths = sorted({path for word in _GLOBAL_OBJECTS for path in project.mentioning(word)})
    return any(
        syntax.assignment_to(script, member)
        and syntax.last_name(script, syntax.member_object(member)) in _GLOBAL_OBJECTS
        for script in project.scripts_naming(name, paths)
        for member in syntax.members_named(script, name)
    )
