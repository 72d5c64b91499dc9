"""Code that uses tools: event listeners, `executeTool`, and schemas read from `getTools`."""

import re
from collections.abc import Iterator

from webmcp_lint.discover.api_calls import contexts_in
from webmcp_lint.discover.legacy.entry_points import installs_context
from webmcp_lint.discover.lifecycle.conditions import behind, key_tested
from webmcp_lint.evaluate import Frame, Obj, Point, Term, owner_of, terms
from webmcp_lint.model import guesses
from webmcp_lint.model.consumers import ConsumerCall, Listener
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.project import Project

_EVENT = re.compile(rb"""["'`](tool[\w-]{4,14})["'`]""", re.IGNORECASE)


def listeners(frame: Frame) -> Iterator[Listener]:
    script = frame.script
    for name in dict.fromkeys(_EVENT.findall(script.data, *script.extent[1:])):
        event = name.decode()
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
            elif owner in ("window", "document") and not _is_dispatched(
                frame.machine.project, event
            ):
                yield Listener(
                    event, script.span(text), "window" if owner == "window" else "document"
                )


def _is_dispatched(project: Project, event: str) -> bool:
    """Whether the page, and not a polyfill, makes an event of that name itself."""
    for script in project.scripts_naming(event, project.mentioning(event)):
        strings = filter(None, map(script.parent, script.words(event)))
        calls = [taken[0] for string in strings if (taken := syntax.call_taking(script, string))]
        if any(syntax.callee_name(script, call) in ("Event", "CustomEvent") for call in calls):
            if not installs_context(script):
                return True
    return False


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
            and any(script.words("catch", function))
        )
        if tries_both or _branches_on_type(frame.at(call)):
            continue
        given = syntax.arguments(call)
        tool, data = (
            terms.present(frame.attempt(given[n])) if n < len(given) else [] for n in (0, 1)
        )
        if tool and all(terms.string_of(term) is not None for term in tool):
            yield ConsumerCall("name", script.span(given[0]))
        elif tool and all(isinstance(t, Obj) and not t.rest and t.kind == "literal" for t in tool):
            yield ConsumerCall("built-tool", script.span(given[0]).first_line())
        elif data and all(map(_is_json_text, data)):
            yield ConsumerCall("json-input", script.span(given[1]).first_line())
    for member in syntax.members_named(script, "parse") if any(script.words("inputSchema")) else ():
        call = syntax.call_of(script, member) if script.text(member) == "JSON.parse" else None
        given = syntax.arguments(call) if call else []
        if call and given and terms.hosts(frame.attempt(given[0]), "listed-schema"):
            if not _branches_on_type(frame.at(call)):
                yield ConsumerCall("parsed-schema", script.span(call).first_line())


def _is_json_text(term: Term) -> bool:
    return bool(terms.hosts(term, "json")) or terms.string_of(term) is not None


def _branches_on_type(call: Point) -> bool:
    return any(
        guard.kind == "catch"
        or (
            guard.kind == "test" and any(map(_tells_types_apart, behind(call.frame.at(guard.node))))
        )
        for guard in guards(*call.place, call.script.root)
    )


def _tells_types_apart(part: Point) -> bool:
    key = key_tested(part) or ""
    is_typed = syntax.operator(part.node) in ("typeof", "instanceof")
    return is_typed or key == "length" or bool(guesses.VERSION.search(key))
