"""Where an `execute` function says that it worked, without knowing."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.handlers.flow import Flow
from webmcp_lint.discover.handlers.main_call import is_main, try_around
from webmcp_lint.discover.handlers.walk import (
    Step,
    Walk,
    chained,
    failure_handlers,
    global_target,
    is_discarded,
)
from webmcp_lint.evaluate import Point
from webmcp_lint.model import guesses
from webmcp_lint.model.handlers import Doubt, FalseSuccess
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field

_FAILURE_KEY = re.compile(r"error|fail|warn", re.IGNORECASE)
_SUCCESS_KEYS = ("ok", "success")
_LOOKUPS = ("querySelector", "getElementById", "find", "get", "namedItem")


def false_successes(walk: Walk) -> Iterator[FalseSuccess]:
    by_function: dict[tuple[Step | None, Node], list[Step]] = {}
    for step in walk.steps:
        by_function.setdefault((step.above, step.function), []).append(step)
    for steps in by_function.values():
        if steps[0].way != "call" or not all(map(_is_handed_back, steps[0].chain[:-1])):
            continue
        for step in steps:
            found = _doubt(step, walk.flow) if step.is_call or _lone_branch(step) else None
            if found and is_main(step, walk):
                yield found
                break


def _is_handed_back(call: Step) -> bool:
    """Its result is what its own function returns, at once or through a variable."""
    script = call.at.script
    for value in map(syntax.unwrap, syntax.returned(script, call.function)):
        variable = lookup(script, value) if value.type == "identifier" else None
        given = variable.start if variable else value
        if call.way == "call" and given and syntax.holds(given, call.at.node):
            return True
    return False


def _doubt(step: Step, flow: Flow) -> FalseSuccess | None:
    frame, script = step.at.frame, step.at.script
    whole = frame.at([step.at.node, *chained(step.at)][-1])
    span = step.at.span.first_line()
    if attempt := try_around(step):
        clause = field(attempt, "handler")
        returns = _within(clause, syntax.returned(script, step.function))
        # A tested failure may be a harmless one, and other data may stand in for what failed.
        for result in (frame.at(r) for r in returns if not guards(script, r, clause)):
            if _says_success(result) and _is_fixed_message(result, flow):
                return FalseSuccess("swallowed", span, result.span.first_line())
        if _is_quiet(frame.at(clause), flow) and not _leaves_a_trace(script, attempt):
            if claim := _claim_after(attempt, step, flow):
                return FalseSuccess("swallowed", span, claim.span.first_line())
    kind = _lost_outcome(step, whole, flow) if is_discarded(whole) else None
    claim = kind and _claim_after(whole.node, step, flow)
    if not kind or not claim:
        return None
    is_modest = kind == "unfinished" and guesses.ONLY_BEGUN.search(" ".join(_words_in(claim)))
    return None if is_modest else FalseSuccess(kind, span, claim.span.first_line())


def _lost_outcome(step: Step, whole: Point, flow: Flow) -> Doubt | None:
    if not syntax.is_awaited(*whole.place) and _is_slow(step):
        return "unfinished"
    if any(_is_quiet(whole.frame.at(handler), flow) for handler in failure_handlers(step.at)):
        return "swallowed"
    return "skipped" if _may_find_nothing(step, flow) else None


def _within(code: Node, nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if syntax.holds(code, node)]


def _is_quiet(handler: Point, flow: Flow) -> bool:
    """It at most logs or shows the error: it keeps no record of it, and tries no other way."""
    frame, node = handler
    if node.type != "catch_clause" and node.type not in syntax.FUNCTIONS:
        return syntax.is_of_console(frame.script, node)
    body = field(node, "body")
    error = (syntax.parameters(node) or [node])[0]
    for statement in syntax.parts(body) if body.type == "statement_block" else [body]:
        code = statement.children[0] if statement.type == "expression_statement" else statement
        if code.type in ("null", "undefined", "empty_statement"):
            continue
        if code.type != "call_expression":
            return False
        names = (n for n in syntax.descendants(code) if n.type in syntax.NAMES)
        is_told = any(frame.text(name) == frame.text(syntax.pattern_of(error)) for name in names)
        is_logged = syntax.is_of_console(frame.script, syntax.callee(code))
        if not is_logged and (not is_told or flow.inputs_in(frame.at(code))):
            return False
    return True


def _leaves_a_trace(script: Script, attempt: Node) -> bool:
    """The code that follows can tell whether the `try` ran to its end."""
    for node in syntax.descendants(field(attempt, "body"), syntax.FUNCTIONS):
        if node.type in syntax.JUMPS - {"throw_statement"}:
            return True
        if node.type in syntax.ASSIGNMENTS or node.type == "update_expression":
            target = node.child_by_field_name("left") or field(node, "argument")
            variable = lookup(script, syntax.chain_start(target))
            if variable and not variable.is_top_level and not syntax.holds(attempt, variable.node):
                return True
    return False


def _claim_after(code: Node, step: Step, flow: Flow) -> Point | None:
    """The next `return`, if nothing is tested on the way to it and it reports success."""
    script = step.at.script
    later = (v for v in syntax.returned(script, step.function) if v.start_byte >= code.end_byte)
    value = next(later, None)
    if value is None or not set(guards(script, value)) <= set(guards(script, code)):
        return None
    between = (
        node
        for node in syntax.descendants(field(step.function, "body"), syntax.FUNCTIONS)
        if code.end_byte <= node.start_byte < value.end_byte
    )
    # What is awaited in between may wait for the call, or read its outcome.
    if not syntax.is_awaited(script, code) and code.type != "try_statement":
        if any(node.type == "await_expression" for node in between):
            return None
    claim = step.at.frame.at(value)
    # The result may tell for itself whether there was anything to act on.
    tested = {script.text(syntax.unwrap(guard.node)) for guard in guards(script, code)}
    tested.add(script.text(syntax.chain_start(step.target)))
    if any(n.type in syntax.NAMES and script.text(n) in tested for n in syntax.descendants(value)):
        return claim if _is_fixed_message(claim, flow) else None
    return claim if _says_success(claim) or _is_fixed_message(claim, flow) else None


def _says_success(result: Point) -> bool:
    pairs = [node for node in syntax.descendants(result.node) if node.type == "pair"]
    values = {result.script.text(syntax.key_of(p)).strip("'\""): field(p, "value") for p in pairs}
    if any(map(_FAILURE_KEY.search, values)):
        return False
    return any(key in values and values[key].type == "true" for key in _SUCCESS_KEYS)


def _is_fixed_message(result: Point, flow: Flow) -> bool:
    """It is made of fixed words, `true` and the input, and so cannot tell what happened."""
    if guesses.HEDGES.search(" ".join(_words_in(result))):
        return False
    kinds = {"input" if s.is_input else s.at.node.type for s in flow.sources(result)}
    saying = {"true", "string", "string_fragment"}
    return bool(kinds & saying) and kinds <= saying | {"input", "escape_sequence", "number", "null"}


def _words_in(result: Point) -> Iterator[str]:
    for node in syntax.descendants(result.node):
        if node.type in ("string_fragment", "property_identifier"):
            yield result.script.text(node)


def _is_slow(step: Step) -> bool:
    """It is known to give a promise that settles after the call has returned."""
    if step.enters is None:
        return bool(chained(step.at)) or (step.name == "fetch" and global_target(step) == "fetch")
    body = field(step.enters.node, "body")
    return syntax.has_token(step.enters.node, "async") and any(
        node.type == "await_expression" for node in syntax.descendants(body, syntax.FUNCTIONS)
    )


def _may_find_nothing(step: Step, flow: Flow) -> bool:
    """`find(input)?.act()` or `if (found) act()`: the input may name nothing."""
    tests = [guard.node for guard in guards(*step.at.place) if guard.kind == "test"]
    if branch := _lone_branch(step):
        needed = syntax.unwrap(field(branch, "condition"))
        tests.remove(field(branch, "condition"))
    elif step.target.type in syntax.MEMBERS and syntax.is_optional(step.target):
        needed = syntax.member_object(step.target)
    else:
        return False
    return not any(_looks_up(test, step) for test in tests) and any(
        source.at.node.type == "call_expression"
        and not source.path
        and syntax.callee_name(*source.at.place) in _LOOKUPS
        and flow.inputs_in(source.at)
        for source in flow.sources(step.at.frame.at(needed), through_calls=False)
    )


def _lone_branch(step: Step) -> Node | None:
    """The `if (name)` around it, with no `else` and no way out."""
    found = syntax.enclosing(*step.at.place, ("if_statement", *syntax.FUNCTIONS))
    if found is None or found.type != "if_statement" or found.child_by_field_name("alternative"):
        return None
    is_name = syntax.unwrap(field(found, "condition")).type == "identifier"
    jumps = (node for node in syntax.descendants(found) if node.type in syntax.JUMPS)
    return found if is_name and not any(jumps) else None


def _looks_up(test: Node, step: Step) -> bool:
    """It tests more than that the input is there."""
    names = (n for n in syntax.descendants(test) if n.type == "identifier")
    variables = (lookup(step.at.script, name) for name in names)
    return any(variable is None or variable.kind != "parameter" for variable in variables)
