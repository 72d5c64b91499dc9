"""Which call in a function is the one that the tool is for, and which are on the side."""

from tree_sitter import Node

from webmcp_lint.discover.handlers.effects import is_harmless, request_method
from webmcp_lint.discover.handlers.texts import known_text
from webmcp_lint.discover.handlers.walk import Step, Walk
from webmcp_lint.model import guesses
from webmcp_lint.source import syntax


def is_main(call: Step, walk: Walk) -> bool:
    """Nothing else in its function does anything, or nothing else that is as likely to matter."""
    if not _does_something(call, walk):
        return False
    branch = syntax.enclosing(*call.at.place, ("if_statement", *syntax.FUNCTIONS))
    is_alone = branch and branch.type == "if_statement" and len(syntax.parts(branch)) == 2
    own = try_around(call) or (is_alone and branch) or syntax.statement_around(*call.at.place)
    beside = (s for s in walk.steps if (s.above, s.function) == (call.above, call.function))
    has_rival = False
    for step in beside:
        if not syntax.holds(own, step.at.node) and _does_something(step, walk):
            if syntax.is_awaited(*step.at.place) or walk.flow.inputs_in(step.at):
                return False
            has_rival = True
    return not has_rival or bool(walk.flow.inputs_in(call.at))


def try_around(step: Step) -> Node | None:
    """The `try` of its own function whose `catch` gets its failure."""
    found = syntax.enclosing(*step.at.place, ("try_statement", *syntax.FUNCTIONS))
    if found is None or not found.child_by_field_name("handler"):
        return None
    return found if syntax.holds(syntax.field(found, "body"), step.at.node) else None


def _does_something(step: Step, walk: Walk) -> bool:
    if step.is_bookkeeping or _is_for_records(step):
        return False
    if step.name == "fetch":
        return request_method(step) is not None
    inside = (other for other in walk.steps if step in other.chain) if step.enters else [step]
    return not all(map(is_harmless, inside))


def _is_for_records(step: Step) -> bool:
    words = [step.at.script.text(syntax.chain_start(step.target))]
    words += map(known_text, step.given[:1]) if step.name in ("fetch", "setItem") else ()
    return any(map(guesses.BOOKKEEPING.search, words))
