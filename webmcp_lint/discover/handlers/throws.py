"""The errors that an `execute` function lets out."""

from collections.abc import Iterator

from webmcp_lint.discover.handlers.texts import known_text
from webmcp_lint.discover.handlers.walk import Step, Walk, failure_handlers, global_target
from webmcp_lint.evaluate import Point
from webmcp_lint.model.handlers import Throw
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, in_try
from webmcp_lint.source.scopes import lookup


def throws_of(walk: Walk, direct: list[Point]) -> Iterator[Throw]:
    """`direct` are in `execute`, or in a function whose result it returns."""
    for throw in direct:
        yield Throw(throw.span, throw.span, _has_message(throw))
    known: set[Span] = {throw.span for throw in direct}
    for step in walk.steps:
        at = step.at
        is_throw = at.node.type == "throw_statement" or (
            step.name == "reject" and global_target(step) == "Promise.reject"
        )
        if is_throw and at.span not in known and _gets_out(step) and _has_message(at):
            if not _asserts_a_type(at):
                yield Throw(at.span, step.own.at.span, True)


def _gets_out(step: Step) -> bool:
    # What fails deep inside is seldom advice for the caller.
    if len(step.chain) - len(step.own.chain) > 1:
        return False
    for link in step.chain:
        if link.way != "call" or in_try(*link.at.place) or failure_handlers(link.at):
            return False
        is_async = link.enters and syntax.has_token(link.enters.node, "async")
        if is_async or link.name == "reject":
            holder = syntax.in_context(*link.at.place)[1]
            is_returned = holder.type in ("return_statement", "arrow_function")
            if not is_returned and not syntax.is_awaited(*link.at.place):
                return False
    return True


def _asserts_a_type(throw: Point) -> bool:
    """Such a test is of the program's own values, as JSON has no classes."""
    tests = [guard.node for guard in guards(*throw.place)[:1] if guard.kind == "test"]
    return any(syntax.operator(n) == "instanceof" for t in tests for n in syntax.descendants(t))


def _has_message(throw: Point) -> bool:
    """It gives a reason of its own, and does not only hand on an error of other code."""
    script, node = throw.place
    given = syntax.arguments(node) if node.type == "call_expression" else syntax.parts(node)
    thrown = syntax.unwrap(given[0]) if given else node
    variable = lookup(script, thrown) if thrown.type == "identifier" else None
    if variable and variable.start and variable.script is script:
        thrown = syntax.unwrap(variable.start)
    values = syntax.arguments(thrown) if thrown.type in syntax.CALLS else [thrown]
    is_in_catch = any(guard.kind == "catch" for guard in guards(script, node))
    if thrown.type == "new_expression" and values and not is_in_catch:
        return True
    texts = (
        known_text(throw.frame.at(option))
        for value in values
        for option in syntax.chain(value, ("??", "||"))
    )
    return any(letter.isalpha() for text in texts for letter in text)
