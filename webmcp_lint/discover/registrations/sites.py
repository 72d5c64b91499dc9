"""The calls that hand tools to the browser or to a library."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.discover.api_calls import MCP_SDK, ApiCall, api_calls, contexts_in
from webmcp_lint.discover.registrations.libraries import Libraries, marker_of
from webmcp_lint.evaluate import Machine, Place, Point, Trail, terms
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.standard import METHODS, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, requirements
from webmcp_lint.source.script import Script

_REGISTERS_WHEN_CALLED = ("tool", "list", "positional")


class Site(NamedTuple):
    """A call of the API, or else of a library."""

    place: Place
    call: ApiCall | None = None
    library: Library | None = None

    @property
    def method(self) -> str | None:
        return self.call and self.call.method

    @property
    def owners(self) -> frozenset[str]:
        return self.call.owners if self.call else frozenset()

    @property
    def is_certain(self) -> bool:
        """False if the receiver only looks like the model context."""
        return self.call is None or bool(self.call.owners)


def sites_in(machine: Machine, libraries: Libraries, script: Script) -> list[Site]:
    # A call that may be of either method counts as the later one.
    calls = [call for method in (PROVIDE, REGISTER) for call in api_calls(machine, script, method)]
    found = [
        Site(call.place, call)
        for call in calls
        if not _is_for_a_shim(machine.at(call.place)) and not _relays(machine.at(call.place))
    ]
    found += _through_libraries(machine, libraries, script)
    return list({site.place: site for site in found}.values())


def _relays(call: Point) -> bool:
    """In a replacement for the context's own method, it gets only what the other calls pass."""
    script = call.script
    _, holder = syntax.in_context(script, syntax.function_around(*call.place))
    if holder.type != "assignment_expression":
        return False
    target = syntax.field(holder, "left")
    return syntax.member_name(script, target) in (REGISTER, PROVIDE) and bool(
        contexts_in(call.frame, syntax.member_object(target))
    )


def _is_for_a_shim(call: Point) -> bool:
    """Behind a test for a member that no browser has, only a home-made context is reached."""
    script = call.script
    for guard in guards(*call.place):
        for leaf, wanted in requirements(script, guard):
            name = syntax.member_name(script, leaf)
            is_foreign = wanted and name and name not in METHODS and "EventListener" not in name
            if is_foreign and contexts_in(call.frame, syntax.member_object(leaf)):
                return True
    return False


def _through_libraries(machine: Machine, libraries: Libraries, script: Script) -> Iterator[Site]:
    trail = Trail(machine)
    for row in libraries.rows:
        if row.shape not in _REGISTERS_WHEN_CALLED or not script.mentions(marker_of(row)):
            continue
        if row.export == "default":
            trail.from_default_import(script, row.package)
        else:
            trail.from_name_in(script, row.export.rpartition(".")[2])
    for at in (machine.at(use.place) for use in trail.uses if use.kind == "call"):
        for term in terms.present(at.frame.attempt(syntax.callee(at.node))):
            found = libraries.find(term, at.script.file.path)
            if found and found.shape in _REGISTERS_WHEN_CALLED:
                yield Site(at.place, library=found)
    if syntax.imports_from_package(script, MCP_SDK):
        return
    for member in syntax.members_named(script, REGISTER):
        call, receiver = syntax.call_of(script, member), syntax.member_object(member)
        for made in terms.hosts(machine.frame(script).attempt(receiver), "sdk"):
            if call and made.inner and (sdk := libraries.find(made.inner, script.file.path)):
                yield Site(Place(script, call), library=sdk)
