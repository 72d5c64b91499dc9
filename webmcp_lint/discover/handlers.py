"""What an `execute` function reads, returns, throws and writes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.parameter_use import (
    KeyRead,
    ParameterUse,
    called_by_browser,
    callee_of,
)
from webmcp_lint.evaluate.classes import owner_of_this
from webmcp_lint.evaluate.machine import Frame, LimitError
from webmcp_lint.evaluate.terms import Func
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import CONFIRM
from webmcp_lint.model.surface import Handler, InputRead, Note, Result
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves, guards, in_try
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

_DEEPEST = 3
_STEPS = 6_000
_WRITING_METHODS = ("PUT", "PATCH", "DELETE")
_STORAGE_WRITE = re.compile(r"(?:window\.)?(?:local|session)Storage\.(?:setItem|removeItem|clear)")
_BOOKKEEPING = re.compile(r"cache|token|log|track|recent|last|history|analytics", re.IGNORECASE)
_EMPTIED = {
    "fetch": "a `Response`",
    "Response": "a `Response`",
    "Response.json": "a `Response`",
    "Map": "a `Map`",
    "Set": "a `Set`",
    "Error": "an `Error`",
    "TypeError": "an `Error`",
    "document.querySelector": "an element",
    "document.getElementById": "an element",
    "document.createElement": "an element",
}
_PLAIN = ("string", "template_string", "number", "true", "false", "array")


def read_handler(function: Func, with_writes: bool) -> Handler | None:
    """Writes are costly to trace, and matter only for a tool that says it has none."""
    machine = function.frame.machine
    try:
        with machine.without_callers():
            return machine.on_budget(_STEPS, lambda: _read(function, with_writes))
    except LimitError:
        return None


def _read(function: Func, with_writes: bool) -> Handler:
    frame, node = called_by_browser(function), function.node
    given = ParameterUse(frame, node, 0)
    asks = [read for read in ParameterUse(frame, node, 1).reads if read.key == CONFIRM]
    outcome = _Outcome(frame, node)
    writes = tuple(_writes(frame, node, 0, set())) if with_writes else ()
    return Handler(
        span=function.span.first_line(),
        reads=tuple(map(_input_read, given.reads)),
        passes_input=given.escapes,
        results=tuple(outcome.results),
        writes=writes,
        throws=tuple(outcome.throws),
        uses_this=_use_of_this(function),
        asks_user=asks[0].frame.span(asks[0].node) if asks else None,
        ask_is_guarded=any(map(_is_tested, asks)),
        confirms_otherwise=any(map(_has_another_way, asks)),
    )


def _input_read(read: KeyRead) -> InputRead:
    script, node = read.frame.script, read.node
    uses = [node]
    if node.type not in syntax.MEMBERS and (variable := lookup(script, node)):
        uses = references(variable)
    others: list[str] = []
    for use in uses:
        top = use
        while syntax.operator(above := syntax.in_context(script, top)[1]) in ("??", "||"):
            top = above
        if above.type == "ternary_expression":
            others += re.findall(r"\w+", script.text(above))
        elif above.type == "object_assignment_pattern" or top != use:
            others += re.findall(r"\w+", script.text(top if top != use else above))
    key = node.child_by_field_name("property") or node
    return InputRead(read.key, script.span(key), tuple(o for o in others if o != read.key))


def _use_of_this(function: Func) -> Span | None:
    script, node = function.frame.script, function.node
    holder = script.parent(node)
    may_be_bound = (
        holder and holder.type == "class_body" and re.search(rb"(?i)bind|bound", holder.text or b"")
    )
    if function.is_bound or may_be_bound or node.type == "arrow_function":
        return None
    for token in script.words("this", field(node, "body")):
        member = syntax.member_on(script, token) if token.type == "this" else None
        if member and owner_of_this(script, token) == node:
            return script.span(member)
    return None


def _is_tested(read: KeyRead) -> bool:
    call = syntax.call_of(read.frame.script, read.node)
    return call is None or syntax.has_token(call, "?.") or syntax.has_token(call, "optional_chain")


def _has_another_way(read: KeyRead) -> bool:
    """Whether the user is still asked where the browser has no `requestUserInteraction`."""
    script = read.frame.script
    function = syntax.function_around(script, read.node)
    for above in script.ancestors(read.node):
        if above == function:
            break
        branches = [above.child_by_field_name(name) for name in ("consequence", "alternative")]
        if syntax.operator(above) in ("??", "||"):
            branches = [field(above, "right")]
        elif not (branches[1] and syntax.holds(field(above, "condition"), read.node)):
            continue
        for branch in filter(None, branches):
            if not script.mentions(CONFIRM.encode(), branch) and any(
                node.type in syntax.CALLS
                and not script.text(node).startswith(("console.", "new Error"))
                for node in syntax.descendants(branch)
            ):
                return True
    return any(
        node.type == "call_expression"
        and re.search(r"(?i)confirm|prompt", syntax.callee_name(script, node))
        for node in syntax.descendants(function, syntax.FUNCTIONS)
    )


class _Outcome:
    """The results and the uncaught throws of a function, and of those whose result it returns."""

    def __init__(self, frame: Frame, function: Node) -> None:
        self.results: list[Result] = []
        self.throws: list[Span] = []
        self._seen: set[int] = set()
        self._function(frame, function, 0, False)

    def _function(self, frame: Frame, function: Node, depth: int, caught: bool) -> None:
        script, body = frame.script, field(function, "body")
        if not caught:
            thrown = syntax.own_statements(script, function, "throw")
            self.throws += [script.span(node) for node in thrown if not in_try(script, node)]
        values = syntax.returned(script, function)
        for value in values:
            self._value(frame, value, depth, caught or in_try(script, value))
        bare = syntax.own_statements(script, function, "return")
        if not values and (bare or not always_leaves(body)):
            self.results.append(Result("nothing", script.span(function).first_line()))

    def _value(self, frame: Frame, node: Node, depth: int, caught: bool) -> None:
        script, node = frame.script, syntax.unwrap(node)
        span = script.span(node).first_line()
        if node.id in self._seen or len(self._seen) > 200:
            self.results.append(Result("unknown", span))
            return
        self._seen.add(node.id)
        name = script.text(syntax.callee(node)) if node.type in syntax.CALLS else ""
        if node.type == "ternary_expression":
            for branch in ("consequence", "alternative"):
                self._value(frame, field(node, branch), depth, caught)
        elif node.type == "identifier" and (start := _only_value(script, node)):
            self._value(frame, start, depth, caught)
        elif name in _EMPTIED and not lookup(script, node, name.partition(".")[0]):
            self.results.append(Result("emptied", span, _EMPTIED[name]))
        elif (
            node.type == "call_expression"
            and depth < _DEEPEST
            and (called := callee_of(frame, node))
        ):
            self._function(called[1], called[0].node, depth + 1, caught)
        elif node.type == "undefined" or syntax.operator(node) == "void":
            self.results.append(Result("nothing", span))
        elif node.type == "object" and not any(p.type == "spread_element" for p in parts(node)):
            keys = {syntax.key_name(script, syntax.key_of(member)) for member in parts(node)}
            self.results.append(Result("mcp" if "content" in keys else "plain", span))
        else:
            is_plain = node.type in _PLAIN or name == "JSON.stringify"
            self.results.append(Result("plain" if is_plain else "unknown", span))


def _only_value(script: Script, name: Node) -> Node | None:
    variable = lookup(script, name)
    declaration = variable and script.parent(variable.holder)
    if not variable or not declaration or not syntax.has_token(declaration, "const"):
        return None
    is_whole = field(variable.holder, "name") == variable.node and variable.script is script
    return variable.holder.child_by_field_name("value") if is_whole else None


def _writes(frame: Frame, function: Node, depth: int, seen: set[int]) -> Iterator[Note]:
    script = frame.script
    seen.add(function.id)
    for call in syntax.descendants(field(function, "body")):
        if call.type != "call_expression" or len(seen) > 30:
            continue
        what = _write_in(script, call, depth)
        name = syntax.callee_name(script, call)
        called = None
        if not what and depth < _DEEPEST - 1 and not _BOOKKEEPING.search(name):
            called = callee_of(frame, call)
        inner = []
        if called and called[0].node.id not in seen:
            inner = list(_writes(called[1], called[0].node, depth + 1, seen))
        if not what and not inner:
            continue
        # A shared function may write for some callers only, so there the test must be certain.
        runs = frame.passes([g for g in guards(script, call, function) if g.kind != "loop"])
        if runs is False or (depth and runs is None):
            continue
        yield from [Note(what, script.span(call).first_line())] if what else inner


def _write_in(script: Script, call: Node, depth: int) -> str | None:
    target, given = script.text(syntax.callee(call)), syntax.arguments(call)
    if _STORAGE_WRITE.fullmatch(target):
        return None if depth > 1 or _BOOKKEEPING.search(script.text(call)) else "writes to storage"
    values = [syntax.unwrap(node) for node in given]
    method = syntax.member_name(script, syntax.callee(call)) or ""
    if (
        method.upper() in _WRITING_METHODS
        and values
        and re.match(r".(/|http)", script.text(values[0]))
    ):
        return f"sends a {method.upper()} request"
    for value in [*values]:
        pairs = (
            [pair for pair in parts(value) if pair.type == "pair"] if value.type == "object" else []
        )
        values += [field(p, "value") for p in pairs if script.text(field(p, "key")) == "method"]
    for value in values:
        text = syntax.string_value(script, value) or ""
        if text in _WRITING_METHODS or (value not in given and text.upper() in _WRITING_METHODS):
            return f"sends a {text.upper()} request"
    return None
