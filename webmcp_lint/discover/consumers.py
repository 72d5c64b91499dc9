"""Code that uses tools: event listeners, `executeTool`, and schemas read from `getTools`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.sites import contexts_in
from webmcp_lint.evaluate.machine import Frame
from webmcp_lint.evaluate.members import owner_of
from webmcp_lint.evaluate.terms import Obj, Term, is_host, present, string_of
from webmcp_lint.model.surface import ConsumerCall, Listener
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.script import Script

_EVENT = re.compile(rb"""["'`](tool[\w-]{4,14})["'`]""", re.IGNORECASE)
_TYPE_TEST = re.compile(r"typeof|instanceof|\.length|[lL]egacy|[vV]ersion|[sS]tring")


def listeners(frame: Frame) -> Iterator[Listener]:
    script = frame.script
    for name in dict.fromkeys(_EVENT.findall(script.data, *script.extent[1:])):
        event = name.decode()
        # The page may dispatch an event of that name itself.
        own = re.compile(rb"Event\(\s*.%s\b" % re.escape(name))
        project = frame.machine.project
        for token in script.words(event):
            text = script.parent(token)
            taken = syntax.call_taking(script, text) if text else None
            if not text or not taken or syntax.callee_name(script, taken[0]) != "addEventListener":
                continue
            target = syntax.callee(taken[0])
            receiver = syntax.member_object(target) if target.type in syntax.MEMBERS else None
            owner = owner_of(frame.attempt(receiver)) if receiver else "window"
            if receiver and contexts_in(frame, receiver):
                yield Listener(event, script.span(text), "context")
            elif owner in ("window", "document") and not any(
                own.search(project.data(path)) and b"defineProperty" not in project.data(path)
                for path in project.mentioning(event)
            ):
                yield Listener(
                    event, script.span(text), "window" if owner == "window" else "document"
                )


def consumer_calls(frame: Frame) -> Iterator[ConsumerCall]:
    script = frame.script
    members = [
        m
        for m in syntax.members_named(script, "executeTool")
        if contexts_in(frame, syntax.member_object(m))
    ]
    calls = [call for member in members if (call := syntax.call_of(script, member))]
    for call in calls:
        function = syntax.function_around(script, call)
        tries_both = (
            function.type != "program"
            and sum(syntax.holds(function, c) for c in calls) > 1
            and script.mentions(b"catch", function)
        )
        if tries_both or _branches_on_type(script, call):
            continue
        given = syntax.arguments(call)
        tool, data = (present(frame.attempt(given[n])) if n < len(given) else [] for n in (0, 1))
        if tool and all(string_of(term) is not None for term in tool):
            yield ConsumerCall("name", script.span(given[0]))
        elif tool and all(isinstance(t, Obj) and not t.rest and t.kind == "literal" for t in tool):
            yield ConsumerCall("built-tool", script.span(given[0]).first_line())
        elif data and all(map(_is_json_text, data)):
            yield ConsumerCall("json-input", script.span(given[1]).first_line())
    for member in syntax.members_named(script, "parse") if script.mentions(b"inputSchema") else ():
        call = syntax.call_of(script, member) if script.text(member) == "JSON.parse" else None
        given = syntax.arguments(call) if call else []
        if (
            call
            and given
            and "chema" in script.text(given[0])
            and not _branches_on_type(script, call)
        ):
            if is_host(frame.attempt(given[0]), "listed-schema"):
                yield ConsumerCall("parsed-schema", script.span(call).first_line())


def _is_json_text(term: Term) -> bool:
    return is_host(term, "json") or string_of(term) is not None


def _branches_on_type(script: Script, call: Node) -> bool:
    return any(
        guard.kind == "catch"
        or (guard.kind == "test" and _TYPE_TEST.search(script.text(guard.node)))
        for guard in guards(script, call, script.root)
    )
