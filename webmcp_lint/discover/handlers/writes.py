"""What an `execute` function changes: requests that write, and the browser's storage."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Outside, Point, calls_from, conditions, terms
from webmcp_lint.model import guesses
from webmcp_lint.model.handlers import Note
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

_DEEPEST = 2
_WRITING_METHODS = ("PUT", "PATCH", "DELETE")
_STORAGE_METHODS = ("setItem", "removeItem", "clear")
# Conditions that only say that a loop has items, that nothing threw, or that an object is there.
_ROUTINE = (*syntax.LOOPS, "statement_block", "call_expression")


def writes_of(function: Point) -> Iterator[Note]:
    def enters(call: Point) -> bool:
        return not guesses.BOOKKEEPING.search(syntax.callee_name(*call.place)) and not _request(
            *call.place
        )

    for at, through in calls_from(function, _DEEPEST, enters=enters):
        what = _request(*at.place) or (_stores(at) if len(through) < _DEEPEST else None)
        if what and all(_runs(link, depth) for depth, link in enumerate((*through, at))):
            yield Note(what, at.span.first_line())


def _runs(call: Point, depth: int) -> bool:
    """A shared function may write for some callers only, so there each test must be decided."""
    found = conditions(call)
    if found is None:
        return False
    return not depth or all(
        c.node.type in _ROUTINE and syntax.holds(c.node, call.node) for c in found
    )


def _stores(call: Point) -> str | None:
    callee = syntax.callee(call.node)
    if syntax.member_name(call.script, callee) not in _STORAGE_METHODS:
        return None
    storage = call.frame.ask(syntax.member_object(callee))
    if not isinstance(storage, Outside) or storage.name not in ("localStorage", "sessionStorage"):
        return None
    for key in syntax.arguments(call.node)[:1]:
        leaves = (node for node in syntax.descendants(key) if not node.named_child_count)
        words = [
            terms.string_of(call.frame.ask(key)) or "",
            *(call.script.text(n) for n in leaves if n.type != "comment"),
        ]
        if any(map(guesses.BOOKKEEPING.search, words)):
            return None
    return "writes to storage"


def _request(script: Script, call: Node) -> str | None:
    given = [syntax.unwrap(node) for node in syntax.arguments(call)]
    method = (syntax.member_name(script, syntax.callee(call)) or "").upper()
    if method in _WRITING_METHODS and given and _is_address(script, given[0]):
        return f"sends a {method} request"
    texts = [syntax.string_value(script, value) for value in given]
    for pair in (part for value in given if value.type == "object" for part in syntax.parts(value)):
        if pair.type == "pair" and syntax.key_name(script, syntax.key_of(pair)) == "method":
            texts.append((syntax.string_value(script, syntax.field(pair, "value")) or "").upper())
    return next((f"sends a {text} request" for text in texts if text in _WRITING_METHODS), None)


def _is_address(script: Script, node: Node) -> bool:
    while node.type == "binary_expression":
        node = syntax.field(node, "left")
    is_text = node.type in ("string", "template_string")
    return is_text and script.text(node)[1:].startswith(("/", "http"))
