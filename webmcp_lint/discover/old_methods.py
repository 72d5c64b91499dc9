"""Calls of methods that the API no longer has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.sites import contexts_in
from webmcp_lint.evaluate.machine import Frame, Place
from webmcp_lint.evaluate.terms import is_host
from webmcp_lint.model.standard import METHODS, OLD_METHODS, PROVIDE
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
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
            if call is None:
                continue
            receiver = syntax.member_object(member)
            contexts = contexts_in(frame, receiver) if method != "unregister" else []
            # No browser ever had `window.modelContext`, so there the object is a library's.
            contexts = [context for context in contexts if context.detail != "window"]
            if contexts or (
                method == "unregister" and is_host(frame.attempt(receiver), "registration")
            ):
                on_navigator = bool(contexts) and all(c.detail == "navigator" for c in contexts)
                yield OldCall(
                    method, Place(script, member), call, _is_guarded(script, call), on_navigator
                )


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
