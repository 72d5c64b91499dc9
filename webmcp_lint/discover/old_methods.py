"""Calls of methods that the API no longer has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.sites import contexts_in
from webmcp_lint.evaluate.machine import Frame, Place
from webmcp_lint.evaluate.terms import is_host
from webmcp_lint.model.standard import METHODS, OLD_METHODS, PROVIDE, REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.scopes import bound_names, lookup, references
from webmcp_lint.source.script import Script

_VERSION_TEST = re.compile("|".join((*METHODS, "unregister", "[lL]egacy", r"\.then\b")))


class OldCall(NamedTuple):
    method: str
    member: Place
    call: Node
    # A browser that lacks the method skips the call, or the error is caught.
    guarded: bool
    on_navigator: bool


class NewerWays(NamedTuple):
    """What else the package does, beside which an old call may be a mere fallback."""

    registers: bool
    passes_signal: bool
    lists: bool
    reads_document: bool


def old_calls(frame: Frame) -> Iterator[OldCall]:
    script = frame.script
    for method in (*OLD_METHODS, "unregister"):
        for member in syntax.members_named(script, method):
            via = syntax.member_on(script, member)
            is_indirect = via and syntax.member_name(script, via) in ("call", "bind")
            call = syntax.call_of(script, via if via and is_indirect else member)
            owners = _owners(frame, method, syntax.member_object(member)) if call else set()
            if call and owners:
                guarded = _is_guarded(script, call)
                yield OldCall(method, Place(script, member), call, guarded, owners == {"navigator"})
    yield from _calls_of_results(frame)


def _owners(frame: Frame, method: str, receiver: Node) -> set[str]:
    """Where the browser's object comes from, if the receiver is one."""
    if method == "unregister":
        return {""} if is_host(frame.attempt(receiver), "registration") else set()
    if syntax.member_name(frame.script, receiver) == "modelContextTesting":
        return {"navigator"}
    # No browser ever had `window.modelContext`, so there the object is a library's.
    return {context.detail for context in contexts_in(frame, receiver)} - {"window"}


def _calls_of_results(frame: Frame) -> Iterator[OldCall]:
    """`const off = registerTool(...)` or `const { unregister } = ...`, and then a bare call."""
    script = frame.script
    for member in syntax.members_named(script, REGISTER):
        call = syntax.call_of(script, member)
        holder = syntax.in_context(script, call)[1] if call else member
        if holder.type != "variable_declarator" or not contexts_in(
            frame, syntax.member_object(member)
        ):
            continue
        for variable in (
            lookup(script, name) for name in bound_names(syntax.field(holder, "name"))
        ):
            for use in references(variable) if variable else []:
                later = syntax.call_of(script, use)
                if later and not guards(script, later) and not _is_guarded(script, later):
                    yield OldCall("unregister", Place(script, use), later, False, False)


def _is_guarded(script: Script, call: Node) -> bool:
    if (
        syntax.has_token(call, "?.")
        or syntax.has_token(call, "optional_chain")
        or in_try(script, call)
    ):
        return True
    if syntax.callee_name(script, call) in ("unregister", "bind") and "?." in script.text(
        syntax.callee(call)
    ):
        return syntax.callee_name(script, call) == "bind"
    for guard in guards(script, call, script.root):
        if guard.kind == "catch":
            return True
        if guard.kind == "test" and _tests_version(script, guard.node):
            return True
    return False


def _tests_version(script: Script, test: Node) -> bool:
    text = script.text(test)
    if _VERSION_TEST.search(text):
        return True
    # A flag such as `canUnregister`, set from a test elsewhere in the file.
    return any(
        _VERSION_TEST.search(found.decode("utf-8", "replace"))
        for name in re.findall(r"[A-Za-z_]\w{3,}", text)[:5]
        for found in re.findall(
            rb"\b%s\s*=\s*((?:typeof|!!|['\"]|Boolean)[^;]{0,200})" % name.encode(), script.data
        )
    )


def is_fallback(old: OldCall, newer: NewerWays) -> bool:
    if not (old.guarded or (old.on_navigator and newer.reads_document)):
        return False
    if old.method == "listTools":
        return newer.lists
    if old.method == PROVIDE:
        return newer.registers
    beside_provide = old.method == "clearContext" and old.member.script.mentions(PROVIDE.encode())
    return newer.passes_signal or (beside_provide and newer.registers)
