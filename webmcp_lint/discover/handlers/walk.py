"""The one walk of what `execute` does: its calls, assignments and throws, wrappers included."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tree_sitter import Node

from webmcp_lint.discover.handlers.callees import own_function
from webmcp_lint.discover.handlers.flow import Flow, global_name
from webmcp_lint.discover.handlers.verdicts import Verdicts
from webmcp_lint.evaluate import (
    Func,
    LimitError,
    Point,
    called_from_outside,
)
from webmcp_lint.model import guesses, limits
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

# How a function comes to run.
# call    the step above calls it
# inline  the step above runs it for each item, or when its promise settles
# later   it is handed to other code, such as a timer, which may run it at any time or never
Way = Literal["call", "inline", "later"]

_KINDS = syntax.CALLS | syntax.ASSIGNMENTS | {"update_expression", "throw_statement"}
_RUN_INLINE = (*syntax.ITERATORS, "sort", "toSorted", "from", "Promise", *syntax.PROMISE_METHODS)


@dataclass(frozen=True, eq=False)
class Step:
    """A call, an assignment or a throw, in one run of `function`."""

    at: Point
    function: Node
    above: "Step | None"
    way: Way
    # The function of the project that it calls.
    enters: Point | None

    @cached_property
    def chain(self) -> tuple["Step", ...]:
        """The steps that lead to it, outermost first, and then itself."""
        return (*self.above.chain, self) if self.above else (self,)

    @cached_property
    def name(self) -> str:
        """The last name of what it calls or assigns to."""
        return syntax.last_name(self.at.script, self.target)

    @cached_property
    def target(self) -> Node:
        node = self.at.node
        if self.is_call:
            return syntax.callee(node)
        return syntax.unwrap(node.child_by_field_name("left") or syntax.field(node, "argument"))

    @cached_property
    def is_call(self) -> bool:
        return self.at.node.type in syntax.CALLS

    @property
    def is_write(self) -> bool:
        return not self.is_call and self.at.node.type != "throw_statement"

    @property
    def given(self) -> list[Point]:
        """Its arguments, or the value that it assigns."""
        node = self.at.node
        right = node.child_by_field_name("right")
        return [self.at.frame.at(part) for part in ([right] if right else syntax.arguments(node))]

    @property
    def is_deferred(self) -> bool:
        return any(step.way == "later" for step in self.chain)

    @cached_property
    def record_keepers(self) -> list["Step"]:
        """The calls on its way that are named for logging or caching, apart from wrappers."""
        return [step for step in self.chain[len(self.own.chain) - 1 :] if step.keeps_records]

    @cached_property
    def keeps_records(self) -> bool:
        return self.is_call and bool(guesses.BOOKKEEPING.search(self.name))

    @property
    def is_bookkeeping(self) -> bool:
        """A call whose value is used, such as `recentLoans()`, is more than that."""
        return any(is_discarded(call.at) for call in self.record_keepers)

    @cached_property
    def own(self) -> "Step":
        """The step on its way that stands in the tool's own code, past wrappers and dispatchers."""
        if self.above is None:
            return self
        if self.above.own is not self.above:
            return self if self.way == "call" and _is_handed_over(self.above) else self.above.own
        is_case = syntax.enclosing(*self.at.place, ("switch_case",))
        is_own = self.way != "call" or _is_handed_over(self.above) or is_case
        return self if is_own else self.above


def _is_handed_over(call: Step) -> bool:
    """What it calls is an argument or a row of a table, as the function inside a wrapper is."""
    start = syntax.chain_start(call.target)
    variable = lookup(call.at.script, start) if start.type == "identifier" else None
    is_given = variable is not None and variable.kind in ("parameter", "loop")
    return is_given or call.target.type == "subscript_expression"


class Walk:
    """`steps` are in the order of the code. A function is entered once from each function."""

    def __init__(self, execute: Point) -> None:
        self.execute = execute
        self.flow = Flow(execute.node)
        self._verdicts = Verdicts(self.flow)
        self.steps: list[Step] = []
        # No limit cut it short.
        self.is_whole = True
        self._entered: set[tuple[Node, Node]] = set()
        try:
            execute.machine.on_budget(limits.STEPS_PER_WALK, lambda: self._function(execute))
        except LimitError:
            self.is_whole = False

    def is_routine(self, step: Step) -> bool:
        """A helper makes it whenever it gets that far, and not only for some of its callers."""
        in_helpers = step.chain[len(step.own.chain) :]
        return not any(self._verdicts.leave_open(link.at) for link in in_helpers)

    def _function(self, function: Point, above: Step | None = None, way: Way = "call") -> None:
        for node in _steps_in(*function.place):
            self._step(function.frame.at(node), function.node, above, way)

    def _step(self, at: Point, function: Node, above: Step | None, way: Way) -> None:
        at.machine.spend(1, at.span)
        if self._verdicts.rule_out(at):
            return
        enters = own_function(at)
        step = Step(at, function, above, way, enters)
        self.steps.append(step)
        for inner, how in _run_by(step):
            if any(link.function == inner.node for link in step.chain):
                continue
            helpers = len(step.chain) - len(step.own.chain)
            if helpers >= limits.HANDLER_HELPERS or len(step.chain) >= limits.HANDLER_DEPTH:
                self.is_whole = False
            elif (function, inner.node) not in self._entered:
                self._entered.add((function, inner.node))
                self._function(inner, step, how)


def _steps_in(script: Script, function: Node) -> list[Node]:
    key, body = ("steps", function.id), syntax.field(function, "body")
    if key not in script.cache:
        inside = () if body.type in syntax.OWNERS else syntax.descendants(body, syntax.OWNERS)
        script.cache[key] = [node for node in inside if node.type in _KINDS]
    found: list[Node] = script.cache[key]
    return found


def _run_by(step: Step) -> Iterator[tuple[Point, Way]]:
    """The function that it enters, or else those that it hands to other code."""
    if step.enters:
        yield step.enters, "call"
        return
    way: Way = "inline" if step.is_call and step.name in _RUN_INLINE else "later"
    for frame, given in step.given:
        node = syntax.unwrap(given)
        if node.type in syntax.FUNCTIONS:
            yield frame.at(node), way
        elif node.type == "object":
            inside = syntax.descendants(node, syntax.FUNCTIONS | syntax.CALLS)
            yield from ((frame.at(n), "later") for n in inside if n.type in syntax.FUNCTIONS)
        elif node.type == "identifier" and (way == "inline" or step.name == "setTimeout"):
            if isinstance(named := frame.ask(node), Func) and named.node.type in syntax.FUNCTIONS:
                yield called_from_outside(named, "other code supplies it").at(named.node), way


def global_target(step: Step) -> str:
    if step.is_write and step.target.type == "identifier":
        return "" if lookup(step.at.script, step.target) else step.name
    return "" if step.enters else global_name(step.at.frame.at(step.target))


def is_discarded(call: Point) -> bool:
    """Its value is not used, so it is there for what it does."""
    outer, above = syntax.in_context(*call.place)
    while syntax.operator(above) in ("&&", "void") and not syntax.is_field(outer, above, "left"):
        outer, above = syntax.in_context(call.script, above)
    return above.type == "expression_statement"


def chained(call: Point) -> list[Node]:
    """The calls of `then`, `catch` and `finally` that follow it."""
    script, node = call.place
    found = []
    while (member := syntax.member_on(script, node)) and (after := syntax.call_of(script, member)):
        if syntax.member_name(script, member) not in syntax.PROMISE_METHODS:
            break
        found.append(node := after)
    return found


def failure_handlers(call: Point) -> list[Node]:
    """The callbacks that get the rejection of its promise."""
    first_handler = {"catch": 0, "then": 1, "finally": 1}
    return [
        handler
        for after in chained(call)
        for handler in syntax.arguments(after)[
            first_handler[syntax.callee_name(call.script, after)] :
        ]
    ]
