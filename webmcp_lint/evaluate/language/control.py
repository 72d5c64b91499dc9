"""Whether a piece of code runs: never, always, or under conditions that cannot be decided."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame, Point
from webmcp_lint.evaluate.core.terms import (
    Func,
    Outside,
    is_nullish,
    is_opaque,
    is_undefined,
    options,
)
from webmcp_lint.evaluate.language.dependence import looks_at
from webmcp_lint.evaluate.language.loops import in_each_round, iterations, loops_around
from webmcp_lint.evaluate.language.operators import decide, equal
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves, guards
from webmcp_lint.source.jumps import Jump, jumps_before, jumps_out_of
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, holds, is_field, operator, parts

_BRANCHING = frozenset(
    (
        *("if_statement", "ternary_expression", "binary_expression", "switch_body"),
        *("augmented_assignment_expression", "try_statement", "call_expression"),
        *("assignment_pattern", "object_assignment_pattern", "required_parameter"),
        *syntax.LOOPS,
    )
)


class Condition(NamedTuple):
    """A test with the outcome that it must have, or other syntax that must let code through."""

    node: Node
    outcome: bool
    # Which round of each loop around it is meant.
    rounds: tuple[int | None, ...]

    def negated(self) -> "Condition":
        return self._replace(outcome=not self.outcome)


# None means never, and an empty set always.
Conditions: TypeAlias = frozenset[Condition] | None
ALWAYS: frozenset[Condition] = frozenset()


def conditions(at: Point, inside: Node | None = None) -> Conditions:
    """What must hold for the place to be reached from the start of its function, or of `inside`."""
    frame = at.frame.around(at.node)
    key = "conditions", at.node.id, inside and inside.id
    if key in frame.env.memo:
        found: Conditions = frame.env.memo[key]
        return found
    on_cycle: Conditions = frozenset([_undecided(frame, at.node)])
    return frame.machine.once(
        frame.env.memo, key, lambda: _conditions(frame, at.node, inside), on_cycle
    )


def _conditions(frame: Frame, node: Node, inside: Node | None) -> Conditions:
    found: set[Condition] = set()
    for above, below in _branches(frame.script, node):
        if inside is None or (holds(inside, above) and above != inside):
            more = _entering(frame, above, below, node)
            if more is None:
                return None
            found.update(more)
    return _past(frame, jumps_before(frame.script, node), found, inside, node)


def completes(frame: Frame, function: Node) -> Conditions:
    """What must hold for a function to run off its end."""
    body = field(function, "body")
    if always_leaves(body):
        return None
    return _past(frame, jumps_out_of(frame.script, body), set(), None, body)


def _past(
    frame: Frame, jumps: list[Jump], found: set[Condition], inside: Node | None, node: Node
) -> Conditions:
    for jump in jumps:
        if inside and not holds(inside, jump.node):
            continue
        for run in in_each_round(frame, jump.node, _shared(frame.script, jump.node, node)):
            taken = conditions(run.at(jump.node), inside)
            left = None if taken is None else taken - found
            if left is None or any(condition.negated() in found for condition in left):
                continue
            if not left:
                return None
            # Code that is seen to go on has not thrown, so a possible `throw` adds no condition.
            if jump.node.type != "throw_statement":
                is_single = len(left) == 1
                found.add(next(iter(left)).negated() if is_single else _undecided(run, jump.node))
    return frozenset(found)


def _shared(script: Script, one: Node, other: Node) -> Node:
    return next(above for above in script.ancestors(one) if holds(above, other))


def _branches(script: Script, node: Node) -> list[tuple[Node, Node]]:
    key = "branches", node.id
    if key not in script.cache:
        found, below = [], node
        for above in script.ancestors(node):
            if above.type in syntax.OWNERS:
                break
            found += [(above, below)] if above.type in _BRANCHING else []
            below = above
        script.cache[key] = found[::-1]
    branches: list[tuple[Node, Node]] = script.cache[key]
    return branches


def _undecided(frame: Frame, node: Node, outcome: bool = True) -> Condition:
    loops = [loop for loop, _ in loops_around(frame.script, node)]
    loops += [node] if node.type in syntax.LOOPS else []
    bindings = map(frame.env.find, loops)
    return Condition(node, outcome, tuple(binding and binding.position for binding in bindings))


def _entering(frame: Frame, above: Node, below: Node, node: Node) -> list[Condition] | None:
    kind, outer = above.type, frame.around(above)
    if kind in ("if_statement", "ternary_expression"):
        if is_field(below, above, "condition"):
            return []
        return _test(outer, field(above, "condition"), is_field(below, above, "consequence"))
    if kind in ("binary_expression", "augmented_assignment_expression"):
        sign, left = operator(above)[:2], field(above, "left")
        if sign not in ("&&", "||", "??") or below == left:
            return []
        return _test(outer, left, sign == "&&") if sign != "??" else _is_missing(outer, left)
    if kind in syntax.LOOPS:
        is_round = any(loop == above for loop, _ in loops_around(frame.script, node))
        return _round(outer, above) if is_round else []
    if kind == "switch_body":
        return _case(outer, above, below)
    if kind == "try_statement":
        return _attempted(outer, above, below, node)
    if kind == "call_expression":
        is_skippable = is_field(below, above, "arguments") and syntax.is_in_optional_chain(above)
        return [_undecided(outer, above)] if is_skippable else []
    is_default = is_field(below, above, "right") or is_field(below, above, "value")
    return [_undecided(outer, below)] if is_default else []


def _test(frame: Frame, test: Node, wanted: bool) -> list[Condition] | None:
    outcome = decide(frame, test)
    if outcome is None:
        return [_undecided(frame, test, wanted)]
    return [] if outcome == wanted else None


def _is_missing(frame: Frame, left: Node) -> list[Condition] | None:
    found = options(frame.ask(left))
    if all(map(is_nullish, found)):
        return []
    is_there = not any(is_nullish(option) or is_opaque(option) for option in found)
    return None if is_there else [_undecided(frame, left, False)]


def _round(frame: Frame, loop: Node) -> list[Condition] | None:
    binding = frame.env.find(loop)
    if binding is None:
        return [_undecided(frame, loop)]
    found = [_undecided(frame, loop)] if binding.certainty != "sure" else []
    body = field(loop, "body")
    stops = [jump for jump in jumps_out_of(frame.script, body) if jump.ends(loop)]
    for earlier in iterations(frame, loop) if stops else []:
        other = earlier.env.binding
        if other.position == binding.position:
            if binding.ordered:
                break
            continue
        frame.machine.spend(1, frame.span(loop))
        for jump in stops:
            for run in in_each_round(earlier, jump.node):
                taken = conditions(run.at(jump.node), loop)
                if taken == ALWAYS and binding.ordered and other.certainty == "sure":
                    return None
                if taken is not None:
                    found.append(_undecided(run, jump.node))
        if found[1:]:
            break
    return found


def _case(frame: Frame, body: Node, case: Node) -> list[Condition] | None:
    cases, switch = parts(body), frame.script.parent(body)
    if switch is None or case not in cases:
        return [_undecided(frame, case)]
    subject, position = frame.ask(field(switch, "value")), cases.index(case)
    labelled = [other for other in cases if other.child_by_field_name("value")]
    entered = next((other for other in cases if other.type == "switch_default"), None)
    for other in labelled:
        matches = equal(subject, frame.ask(field(other, "value")))
        if matches is None:
            return _any_case(frame, cases, labelled, position)
        if matches:
            entered = other
            break
    if entered is None or cases.index(entered) > position:
        return None
    passed = cases[cases.index(entered) : position]
    if any(map(_ends_case, passed)):
        return None
    may_leave = any(jumps_out_of(frame.script, other) for other in passed)
    return [_undecided(frame, parts(case)[-1])] if may_leave else []


def _any_case(
    frame: Frame, cases: list[Node], labelled: list[Node], position: int
) -> list[Condition]:
    case = cases[position]
    if position and not _ends_case(cases[position - 1]):
        return [_undecided(frame, (parts(case) or [case])[-1])]
    tried = labelled[: labelled.index(case) + 1] if case in labelled else labelled
    rounds = _undecided(frame, case).rounds
    return [Condition(other, other == case, rounds) for other in tried]


def _ends_case(case: Node) -> bool:
    return any(map(always_leaves, case.children_by_field_name("body")))


def _attempted(frame: Frame, attempt: Node, part: Node, node: Node) -> list[Condition] | None:
    body = field(attempt, "body")
    if part.type == "finally_clause" or not attempt.child_by_field_name("handler"):
        return []
    statements = parts(body)
    if part == body:
        statements = [
            statement for statement in statements if statement.start_byte <= node.start_byte
        ]
    if any(_may_throw(frame, statement) for statement in statements):
        return [_undecided(frame, part)]
    return [] if part == body else None


def _may_throw(frame: Frame, statement: Node) -> bool:
    """Only a statement that gives a variable, or returns, a value that is read whole cannot."""
    values = parts(statement)
    if statement.type in ("lexical_declaration", "variable_declaration"):
        values = [field(declarator, "value") for declarator in values]
    elif statement.type == "expression_statement" and values:
        if (
            values[0].type != "assignment_expression"
            or field(values[0], "left").type != "identifier"
        ):
            return True
        values = [field(values[0], "right")]
    elif statement.type != "return_statement":
        return True
    return any(_is_risky(frame, inner) for value in values for inner in _evaluated(value))


def _evaluated(value: Node) -> Iterator[Node]:
    return (
        n for n in syntax.descendants(value, syntax.FUNCTIONS) if value.type not in syntax.FUNCTIONS
    )


def _is_risky(frame: Frame, node: Node) -> bool:
    if node.type in syntax.CALLS:
        called = frame.ask(syntax.callee(node))
        if node.type == "new_expression" or not (
            frame.machine.models.function(called) or is_opaque(called)
        ):
            return True
    elif node.type not in (*syntax.MEMBERS, "identifier"):
        return node.type in ("await_expression", *syntax.ASSIGNMENTS)
    if syntax.call_of(frame.script, node) or syntax.member_on(frame.script, node):
        return False
    found = options(frame.ask(node))
    return any(is_opaque(option) or is_undefined(option) for option in found)


def may_be_filtered(at: Point, found: frozenset[Condition], values: list[Node]) -> bool:
    """Whether the conditions may keep these very values out, and do not merely surround them."""
    script, tests = at.script, []
    for node, _, _ in found:
        if node.type in syntax.JUMPS and node.start_byte > at.node.start_byte:
            return True  # an earlier round may have ended the loop
        if node.type in syntax.JUMPS:
            tests += [guard.node for guard in guards(script, node) if guard.kind == "test"]
        elif switch := _switch_of(script, node):
            tests.append(field(switch, "value"))
        elif node.type == "catch_clause":
            return True
        elif node.type == "statement_block":
            tests += [
                s for s in parts(node) if s.end_byte <= at.node.start_byte and _asserts(at.frame, s)
            ]
        elif node.type not in syntax.LOOPS and not holds(node, at.node):
            tests.append(node)
    return bool(tests and values) and looks_at(at.frame, tests, values)


def _asserts(frame: Frame, statement: Node) -> bool:
    """It is a call that is there to throw, or may be."""
    call = next(map(syntax.unwrap, parts(statement)), statement)
    if statement.type != "expression_statement" or call.type != "call_expression":
        return False
    return any(
        syntax.own_statements(function.frame.script, function.node, "throw")
        if isinstance(function, Func)
        else isinstance(function, Outside) and function.module
        for function in options(frame.ask(syntax.callee(call)))
    )


def _switch_of(script: Script, node: Node) -> Node | None:
    above = script.parent(node)
    is_case = above is not None and above.type in ("switch_body", "switch_case", "switch_default")
    return syntax.enclosing(script, node, ("switch_statement",)) if is_case else None


def is_switched_off(at: Point) -> bool:
    """Whether constants alone keep the place from running, whoever calls its function."""
    return conditions(at.machine.at(at.place)) is None
