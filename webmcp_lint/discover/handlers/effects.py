"""What an `execute` function changes: data that lasts, the page's address, and its own state."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.handlers.callees import READING_METHODS
from webmcp_lint.discover.handlers.flow import global_name
from webmcp_lint.discover.handlers.navigation import location_change
from webmcp_lint.discover.handlers.texts import known_text
from webmcp_lint.discover.handlers.walk import (
    Step,
    Walk,
    global_target,
    is_discarded,
)
from webmcp_lint.evaluate import terms
from webmcp_lint.model import guesses
from webmcp_lint.model.handlers import Effect, Write
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

STORAGES = ("localStorage", "sessionStorage")
_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_STORAGE_METHODS = ("setItem", "removeItem", "clear")
_CHANGING_METHODS = frozenset(
    ["push", "pop", "shift", "unshift", "splice", "set", "add", "delete", "clear", "append"]
)
# The language's own, and the browser's that only look.
_HARMLESS_GLOBALS = frozenset(
    (
        *("Array", "BigInt", "Boolean", "Date", "Error", "Intl", "JSON", "Map", "Math", "Number"),
        *("Object", "Promise", "RangeError", "RegExp", "Set", "String", "TypeError", "URL"),
        *("URLSearchParams", "console", "decodeURIComponent", "encodeURI", "encodeURIComponent"),
        *("isFinite", "isNaN", "parseFloat", "parseInt", "structuredClone"),
    )
)


def writes_of(walk: Walk) -> Iterator[Write]:
    """Requests that write, and writes to the browser's storage."""
    for step in walk.steps:
        write = _request(step) or _stores(step) if step.is_call else None
        if write and not step.record_keepers and walk.is_routine(step):
            if not any(map(_request, step.chain[:-1])):
                yield write


def posted_to(walk: Walk) -> Iterator[str]:
    """The address of each POST request, as far as it is known."""
    for step in walk.steps:
        if step.is_call and not step.is_bookkeeping and request_method(step) == "POST":
            if walk.is_routine(step) and not guesses.BOOKKEEPING.search(known_text(step.given[0])):
                yield known_text(step.given[0])


def effect_of(walk: Walk) -> Effect:
    steps = [step for step in walk.steps if not step.is_bookkeeping]
    rest = [step for step in steps if not is_harmless(step)]
    if walk.is_whole and all(location_change(step) or step.name == "setTimeout" for step in rest):
        return "navigates" if any(map(location_change, rest)) else "none"
    return "acts" if any(_acts(step) and walk.is_routine(step) for step in rest) else "unknown"


def is_harmless(step: Step) -> bool:
    """It changes nothing that outlasts the call. A function that it enters is judged apart."""
    if step.enters or step.at.node.type == "throw_statement":
        return True
    if step.is_write or step.name in _CHANGING_METHODS:
        return _is_on_a_local(step)
    if step.name == "fetch":
        return len(step.given) == 1
    start = syntax.chain_start(step.target)
    if step.at.script.text(start) in _HARMLESS_GLOBALS and not lookup(step.at.script, start):
        return step.name != "assign" or all(to.node.type == "object" for to in step.given[:1])
    return step.target.type in syntax.MEMBERS and step.name in READING_METHODS


def _acts(step: Step) -> bool:
    if step.record_keepers:
        return False
    if location_change(step):
        return True
    if step.is_write:
        # A helper may fill a cache, and so may `??=`.
        return step.own is step and not (
            syntax.operator(step.at.node) in ("??=", "||=") or _keeps_records(step)
        )
    if not guesses.ACTS.match(step.name) or _keeps_records(step) or _is_on_a_local(step):
        return False
    if step.own is not step:
        is_named = syntax.chain_start(step.target).type in ("identifier", "this")
        return is_named and is_discarded(step.at) and step.name not in _CHANGING_METHODS
    # A value that goes into another call or into a sum is made for its own sake.
    return syntax.in_context(*step.at.place)[1].type not in ("arguments", "binary_expression")


def _keeps_records(step: Step) -> bool:
    names = (n for n in syntax.descendants(step.target) if n.type.endswith("identifier"))
    return any(guesses.BOOKKEEPING.search(step.at.script.text(name)) for name in names)


def _is_on_a_local(step: Step) -> bool:
    """On a variable of one of the functions on its way, or on an object that is made there."""
    start = syntax.chain_start(step.target)
    variable = lookup(step.at.script, start) if start.type == "identifier" else None
    if variable is None or not any(
        link.at.script is variable.script and syntax.holds(link.function, variable.node)
        for link in step.chain
    ):
        return False
    made = syntax.unwrap(variable.start).type if variable.start else variable.kind
    return start == step.target or made in ("object", "array", "new_expression", "parameter")


def _stores(step: Step) -> Write | None:
    if step.name == "deleteDatabase" and global_target(step) == "indexedDB.deleteDatabase":
        return Write("deletes a database", step.at.span.first_line(), is_deletion=True)
    if step.name not in _STORAGE_METHODS or step.target.type not in syntax.MEMBERS:
        return None
    if global_name(step.at.frame.at(syntax.member_object(step.target))) not in STORAGES:
        return None
    for frame, key in step.given[:1]:
        leaves = (node for node in syntax.descendants(key) if not node.named_child_count)
        words = [
            terms.string_of(frame.ask(key)) or "",
            *(frame.text(node) for node in leaves if node.type != "comment"),
        ]
        if any(map(guesses.BOOKKEEPING.search, words)):
            return None
    return Write("writes to storage", step.at.span.first_line(), step.name == "clear")


def _request(step: Step) -> Write | None:
    """A POST does not count, as searches and queries use it too."""
    method = request_method(step)
    if method in (None, "POST"):
        return None
    return Write(f"sends a {method} request", step.at.span.first_line(), method == "DELETE")


def request_method(call: Step) -> str | None:
    script = call.at.script
    given = [syntax.unwrap(at.node) for at in call.given]
    method = (syntax.member_name(script, call.target) or "").upper()
    if method in _METHODS and given and _is_address(script, given[0]):
        return method
    texts = [syntax.string_value(script, value) for value in given]
    for pair in (part for value in given if value.type == "object" for part in syntax.parts(value)):
        if pair.type == "pair" and syntax.key_name(script, syntax.key_of(pair)) == "method":
            texts.append((syntax.string_value(script, syntax.field(pair, "value")) or "").upper())
    return next((text for text in texts if text in _METHODS), None)


def _is_address(script: Script, node: Node) -> bool:
    while node.type == "binary_expression":
        node = syntax.field(node, "left")
    is_text = node.type in ("string", "template_string")
    return is_text and script.text(node)[1:].startswith(("/", "http"))
