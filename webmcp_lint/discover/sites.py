"""The calls that hand tools to the browser or to a library."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.flow import Flow, is_server_code
from webmcp_lint.evaluate.machine import Frame, Machine, Place
from webmcp_lint.evaluate.terms import Ext, Gap, Host, Obj, Term, is_host, options, present
from webmcp_lint.model.libraries import Library
from webmcp_lint.model.standard import METHODS, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, requirements
from webmcp_lint.source.script import Script

_REGISTERS_WHEN_CALLED = ("tool", "list", "positional")
_CONTEXT_NAME = re.compile(r"_?(?:web)?modelContext(?:Api|Ref)?|mc", re.IGNORECASE)


class Site(NamedTuple):
    """`skipped` counts the arguments before the tool, as in `registerTool.call(context, tool)`."""

    kind: Literal["register", "provide", "library", "detached"]
    place: Place
    library: Library | None = None
    skipped: int = 0
    # False if the receiver only looks like the model context.
    is_certain: bool = True


def sites_in(machine: Machine, script: Script) -> list[Site]:
    found = [
        *_computed(machine.at(script)),
        *_direct(machine, script),
        *_through_libraries(machine, script),
    ]
    return list({site.place: site for site in found}.values())


def contexts_in(frame: Frame, node: Node) -> list[Host]:
    """The model contexts that an expression may be. Each one's `detail` names its owner."""
    found = options(frame.attempt(node))
    return [term for term in found if isinstance(term, Host) and term.kind == "context"]


def _direct(machine: Machine, script: Script) -> Iterator[Site]:
    # A call that may be of either method counts as the later one.
    for method in (PROVIDE, REGISTER):
        if not script.mentions(method.encode()):
            continue
        starts = list(syntax.members_named(script, method))
        flow = Flow(machine)
        for member in starts:
            if _may_be_context(machine.at(script), member):
                flow.from_expression(script, member, True)
        flow.from_patterns(script, method)
        for use in flow.uses:
            if use.kind == "call" and (site := _site_at(machine, use.place, method)):
                yield site
            elif use.kind == "each" and _is_passed_bare(machine, use.place):
                yield Site("detached", use.place, skipped=1)


def _computed(frame: Frame) -> Iterator[Site]:
    """`context[method](tool)`, where the method's name is kept in a variable."""
    script = frame.script
    if not any(token.type == "string_fragment" for token in script.words(REGISTER)):
        return
    for call in syntax.descendants(script.root):
        if call.type == "call_expression" and syntax.callee(call).type == "subscript_expression":
            found = options(frame.attempt(syntax.callee(call)))
            if any(isinstance(term, Host) and term.detail == REGISTER for term in found):
                yield Site("register", Place(script, call))


def _is_passed_bare(machine: Machine, place: Place) -> bool:
    """`tools.forEach(document.modelContext.registerTool)`."""
    given = syntax.arguments(place.node)
    return len(given) == 1 and is_host(machine.at(place.script).attempt(given[0]), "method")


def _may_be_context(frame: Frame, member: Node) -> bool:
    return bool(contexts_in(frame, syntax.member_object(member))) or _looks_like(frame, member)


def _looks_like(frame: Frame, member: Node) -> bool:
    """The receiver cannot be followed, but its name or the call's shape gives it away."""
    script, receiver = frame.script, syntax.member_object(member)
    found = present(frame.attempt(receiver))
    if is_server_code(script) or not all(isinstance(term, Gap | Ext) for term in found):
        return False
    call = syntax.call_of(script, member)
    if call is None or not frame.machine.project.mentioning("modelContext"):
        return False
    if _CONTEXT_NAME.fullmatch(syntax.last_name(script, receiver)):
        return True
    given = syntax.arguments(call)
    if not given or len(given) > 2 or re.search("server|^pi$|api$", script.text(receiver), re.I):
        return False
    if not re.search(r"(?i)web-?mcp|modelContext", script.file.path + script.extent.text):
        return False
    first = frame.attempt(given[0])
    return all(isinstance(term, Obj | Gap) for term in present(first))


def _site_at(machine: Machine, place: Place, method: str) -> Site | None:
    script, call = place
    frame, target = machine.at(script), syntax.callee(call)
    kind: Literal["register", "provide"] = "register" if method == REGISTER else "provide"
    if call.type != "call_expression" or _is_for_a_shim(frame, call) or _relays(frame, call):
        return None
    if syntax.member_name(script, target) == method:
        return Site(kind, place, is_certain=bool(contexts_in(frame, syntax.member_object(target))))
    if syntax.member_name(script, target) == "call":
        is_method = is_host(frame.attempt(syntax.member_object(target)), "method")
        return Site(kind, place, skipped=1) if is_method else None
    found = present(frame.attempt(target))
    if found and all(is_host(term, "method") for term in found):
        return Site("detached", place)
    return Site(kind, place) if any(is_host(term, "bound-method") for term in found) else None


def _relays(frame: Frame, call: Node) -> bool:
    """In a replacement for the context's own method, it gets only what the other calls pass."""
    script = frame.script
    _, holder = syntax.in_context(script, syntax.function_around(script, call))
    if holder.type != "assignment_expression":
        return False
    target = syntax.field(holder, "left")
    return syntax.member_name(script, target) in (REGISTER, PROVIDE) and bool(
        contexts_in(frame, syntax.member_object(target))
    )


def _is_for_a_shim(frame: Frame, call: Node) -> bool:
    """Behind a test for a member that no browser has, only a home-made context is reached."""
    script = frame.script
    for guard in guards(script, call):
        for leaf, wanted in requirements(script, guard):
            name = syntax.member_name(script, leaf)
            is_foreign = wanted and name and name not in METHODS and "EventListener" not in name
            if is_foreign and contexts_in(frame, syntax.member_object(leaf)):
                return True
    return False


def _through_libraries(machine: Machine, script: Script) -> Iterator[Site]:
    flow = Flow(machine)
    for row in machine.libraries.rows:
        if row.shape not in _REGISTERS_WHEN_CALLED or not script.mentions(marker_of(row)):
            continue
        if row.export == "default":
            flow.from_default_import(script, row.package)
        else:
            flow.from_name_in(script, row.export.rpartition(".")[2])
    for use in flow.uses:
        frame = machine.at(use.place.script)
        found = present(frame.attempt(syntax.callee(use.place.node))) if use.kind == "call" else []
        for term in found:
            row_found = library_of(frame, term)
            if row_found and row_found.shape in _REGISTERS_WHEN_CALLED:
                yield Site("library", use.place, row_found)
    for member in syntax.members_named(script, REGISTER) if not is_server_code(script) else ():
        frame, call = machine.at(script), syntax.call_of(script, member)
        for term in options(frame.attempt(syntax.member_object(member))):
            made_by = term.inner if isinstance(term, Host) and term.kind == "server" else None
            if call and made_by and (sdk := library_of(frame, made_by)):
                yield Site("library", Place(script, call), sdk)


def library_of(frame: Frame, term: Term) -> Library | None:
    if not isinstance(term, Ext):
        return None
    return frame.machine.libraries.find(term.module, term.name, frame.script.file.path)


def marker_of(row: Library) -> bytes:
    """A word that any file which uses the library must hold."""
    if row.export == "default":
        return row.package.encode()
    if row.export == "form":
        return (row.key or row.export).encode()
    return row.export.encode()
