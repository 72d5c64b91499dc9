"""All that is known of one `execute` function: what it reads, and how it asks the user."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.handlers.conduct import conduct_of
from webmcp_lint.discover.handlers.needed_keys import NeededKeys
from webmcp_lint.discover.handlers.outcome import Outcome
from webmcp_lint.discover.handlers.parameter_use import KeyRead, ParameterUse
from webmcp_lint.evaluate import Frame, Func, LimitError, Point, called_from_outside
from webmcp_lint.model import guesses, limits
from webmcp_lint.model.handlers import Handler, InputRead, Note
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import CONFIRM
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script, once_per_script
from webmcp_lint.source.syntax import field

_CHOICES = ("ternary_expression", "object_assignment_pattern")


def read_handler(function: Func) -> Handler | None:
    machine = function.frame.machine
    frame = called_from_outside(function, "the agent supplies it")
    try:
        with machine.nearby():
            handler, throws = machine.on_budget(
                limits.STEPS_PER_WALK, lambda: _read(function, frame)
            )
            with machine.for_handlers():
                return handler._replace(conduct=conduct_of(frame.at(function.node), throws))
    except LimitError:
        return None


def _read(function: Func, frame: Frame) -> tuple[Handler, list[Point]]:
    node = function.node
    given = ParameterUse(frame, node, 0)
    from_client = ParameterUse(frame, node, 1).reads
    asks = [read for read in from_client if read.key == CONFIRM]
    is_shifted = function.bound and function.bound.values
    needed = NeededKeys(frame, node, 1).reads if from_client and not is_shifted else []
    needs = (Note(read.key, _key_span(read)) for read in needed if read.key != CONFIRM)
    outcome = Outcome(frame, node)
    handler = Handler(
        span=function.span.first_line(),
        reads=tuple(_input_reads(given.reads)),
        passes_input=given.escapes,
        results=tuple(outcome.results),
        uses_this=_use_of_this(function),
        asks_user=asks[0].frame.span(asks[0].node) if asks else None,
        ask_is_guarded=any(map(_is_tested, asks)),
        confirms_otherwise=any(map(_has_another_way, asks)),
        needs_second_argument=next(needs, None),
    )
    return handler, outcome.throws


def _key_span(read: KeyRead) -> Span:
    return read.frame.span(read.node.child_by_field_name("property") or read.node)


def _input_reads(reads: list[KeyRead]) -> Iterator[InputRead]:
    choices = [_choices_around(read.frame.script, read.node) for read in reads]
    for read, own in zip(reads, choices, strict=True):
        others = (
            (other.key for other, theirs in zip(reads, choices, strict=True) if own & theirs)
            if own
            else ()
        )
        alternatives = tuple(other for other in others if other != read.key)
        yield InputRead(read.key, _key_span(read), alternatives)


@once_per_script
def _choices_around(script: Script, node: Node) -> set[Node]:
    """Each `a ?? b`, ternary or default in which the value that is read takes part."""
    found = set()
    above = script.parent(node) or node
    name = field(above, "value") if above.type == "pair_pattern" else node
    variable = lookup(script, name) if node.type not in syntax.MEMBERS else None
    for use in [node, *(references(variable) if variable else ())]:
        top = use
        while syntax.operator(above := syntax.in_context(script, top)[1]) in ("??", "||"):
            top = above
        if above.type in _CHOICES or top != use:
            found.add(above if above.type in _CHOICES else top)
    return found


def _use_of_this(function: Func) -> Span | None:
    script, node = function.frame.script, function.node
    if function.bound or node.type == "arrow_function" or _may_be_bound(script, node):
        return None
    for token in script.words("this", field(node, "body")):
        member = syntax.member_on(script, token) if token.type == "this" else None
        if member and syntax.owner_of_this(script, token) == node:
            return script.span(member)
    return None


def _may_be_bound(script: Script, method: Node) -> bool:
    """By a decorator, by a loop over the methods, or by a function that is given the instance."""
    body = script.parent(method)
    cls = script.parent(body) if body and body.type == "class_body" else None
    if cls is None:
        return False
    before = method.prev_named_sibling
    nodes = [*method.children, *cls.children, *([before] if before else [])]
    if any(node.type == "decorator" for node in nodes):
        return True
    for token in (token for token in script.words("this", cls) if token.type == "this"):
        owner = syntax.owner_of_this(script, token)
        if (
            syntax.call_taking(script, token)
            and owner
            and syntax.method_name(script, owner) == "constructor"
        ):
            return True
    return False


def _is_tested(read: KeyRead) -> bool:
    call = syntax.call_of(read.frame.script, read.node)
    return call is None or syntax.is_optional(call)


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
            if not any(script.words(CONFIRM, branch)) and any(
                node.type in syntax.CALLS
                and script.text(syntax.chain_start(syntax.callee(node))) not in ("console", "Error")
                for node in syntax.descendants(branch)
            ):
                return True
    return any(
        node.type == "call_expression" and guesses.CONFIRMS.search(syntax.callee_name(script, node))
        for node in syntax.descendants(function, syntax.FUNCTIONS)
    )
