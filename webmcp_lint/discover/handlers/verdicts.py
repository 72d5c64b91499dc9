"""The tests in a handler that its callers' constants decide, as in a dispatcher.

A test of the input or of the page's state is never decided, and is costly to ask about.
"""

from tree_sitter import Node

from webmcp_lint.discover.handlers.flow import Flow, Source
from webmcp_lint.evaluate import Frame, Point, terms
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, always_leaves, guards
from webmcp_lint.source.scopes import lookup

_GIVEN = ("parameter", "loop")
_LITERALS = ("string", "string_fragment", "number", "true", "false", "null", "undefined")


class Verdicts:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._known: dict[tuple[Frame, Guard], bool | None] = {}

    def rule_out(self, at: Point) -> bool:
        return any(self._lets_through(at.frame, guard) is False for guard in guards(*at.place))

    def leave_open(self, at: Point) -> bool:
        """It stands in a `catch`, or in a branch that may not be taken."""
        for guard in guards(*at.place):
            construct = at.script.parent(syntax.in_context(at.script, guard.node)[0])
            is_around = construct and syntax.holds(construct, at.node) and guard.kind != "loop"
            is_branch = guard.kind in ("test", "case") or syntax.holds(guard.node, at.node)
            if is_around and is_branch and not self._lets_through(at.frame, guard):
                return True
        return False

    def _lets_through(self, frame: Frame, guard: Guard) -> bool | None:
        if (frame, guard) not in self._known:
            self._known[frame, guard] = self._decided(frame, guard)
        return self._known[frame, guard]

    def _decided(self, frame: Frame, guard: Guard) -> bool | None:
        if guard.kind == "case":
            return self._takes_case(frame, guard.node)
        if guard.kind != "test" or not self._is_fixed(frame.at(guard.node)):
            return None
        truth = terms.truth(frame.ask(guard.node))
        return None if truth is None else truth == guard.outcome

    def _takes_case(self, frame: Frame, case: Node) -> bool | None:
        switch = syntax.enclosing(frame.script, case, ("switch_statement",)) or case
        subject = syntax.field(switch, "value")
        value = terms.string_of(frame.ask(subject)) if self._is_fixed(frame.at(subject)) else None
        if value is None:
            return None
        cases = syntax.parts(syntax.field(switch, "body"))
        tests = [each.child_by_field_name("value") for each in cases]
        labels = [terms.string_of(frame.ask(test)) if test else "" for test in tests]
        if None in labels:
            return None
        if value not in labels and "" not in labels:
            return False
        start = labels.index(value if value in labels else "")
        passed = cases[start : cases.index(case)]
        return start <= cases.index(case) and not any(map(_ends_in_a_jump, passed))

    def _is_fixed(self, test: Point) -> bool:
        frame, script = test.frame, test.script
        nodes = list(syntax.descendants(test.node))
        if any(node.type in ("this", *syntax.CALLS, *syntax.FUNCTIONS) for node in nodes):
            return False
        names = [node for node in nodes if node.type == "identifier"]
        function = syntax.function_around(*test.place)
        variables = [variable for name in names if (variable := lookup(script, name))]
        varying = [v for v in variables if not v.is_top_level]
        if len(variables) < len(names) or not varying:
            return False
        if not all(v.kind in _GIVEN or syntax.holds(function, v.node) for v in varying):
            return False
        reads = (frame.at(syntax.member_chain(script, name)) for name in names)
        found = (self._flow.sources(read, through_calls=False) for read in reads)
        return all(sources and all(map(_is_constant, sources)) for sources in found)


def _is_constant(source: Source) -> bool:
    script, node = source.at.place
    variable = lookup(script, node) if node.type == "identifier" else None
    is_given = variable is not None and variable.kind in (*_GIVEN, "import")
    return not source.is_input and (is_given or node.type in _LITERALS)


def _ends_in_a_jump(case: Node) -> bool:
    return always_leaves(syntax.parts(case)[-1]) if syntax.parts(case) else False
