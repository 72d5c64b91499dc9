"""A test for a removed method would keep the new calls from ever running."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.api_calls import contexts_in
from webmcp_lint.evaluate import Machine
from webmcp_lint.fixes.migration.sites import where
from webmcp_lint.fixes.migration.workbench import Workbench
from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.standard import REGISTER
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script


class FeatureTest(NamedTuple):
    script: Script
    # `context.method` or `"method" in context`, and the method's name in that.
    node: Node
    token: Node

    def guards(self, script: Script, call: Node) -> bool:
        """Whether it stands in a test before the call, as it is or through a constant."""
        declarator = syntax.enclosing(self.script, self.node, ("variable_declarator",))
        variable = declarator and lookup(self.script, syntax.field(declarator, "name"))
        places = [self.node, *(references(variable) if variable else ())]
        found = guards(script, call, script.root) if script is self.script else []
        return any(syntax.holds(guard.node, place) for guard in found for place in places)

    @property
    def is_only_shown(self) -> bool:
        """It is logged, and decides nothing."""
        call = syntax.enclosing(self.script, self.node, ("call_expression", *syntax.FUNCTIONS))
        is_call = call is not None and call.type == "call_expression"
        return bool(call and is_call and syntax.is_of_console(self.script, syntax.callee(call)))


def tests_for(machine: Machine, script: Script, method: str) -> Iterator[FeatureTest]:
    frame = machine.frame(script)
    for token in script.words(method):
        above = script.parent(token) or token
        holder = None
        if above.type == "string":
            above = syntax.in_context(script, above)[1]
            holder = syntax.field(above, "right") if syntax.operator(above) == "in" else None
        if syntax.member_name(script, above) == method and token != syntax.field(above, "object"):
            is_used = syntax.call_of(script, above) or syntax.member_on(script, above)
            if not is_used and not syntax.assignment_to(script, above):
                holder = syntax.field(above, "object")
        if holder and contexts_in(frame, holder):
            yield FeatureTest(script, above, token)


def check_other_mentions(machine: Machine, script: Script, method: str) -> None:
    """A name in a string or a pattern may be a test too, in a form that cannot be changed."""
    known = {test.token for test in tests_for(machine, script, method)}
    for token in (token for token in script.words(method) if token not in known):
        above = syntax.in_context(script, script.parent(token) or token)[1]
        is_text = token.type == "string_fragment" and above.type not in ("literal_type", "pair")
        declarator = syntax.enclosing(script, token, ("variable_declarator",))
        is_taken = (
            declarator
            and syntax.is_pattern_key(script, token)
            and contexts_in(machine.frame(script), syntax.field(declarator, "value"))
        )
        if (is_text or is_taken) and not FeatureTest(script, token, token).is_only_shown:
            place = where(script.span(token))
            raise Withheld(f"`{method}` at {place} may be a test. Test for `{REGISTER}` first.")


def retarget(bench: Workbench, test: FeatureTest) -> None:
    """Test for `registerTool`, unless the same condition already does."""
    script, draft = test.script, bench.draft
    draft.replace(test.token, REGISTER)
    operand = test.node
    for above in script.ancestors(test.node):
        if syntax.operator(above) in ("&&", "||"):
            left = syntax.field(above, "left")
            earlier = map(draft.text, syntax.chain(left, [syntax.operator(above)]))
            if operand != left and draft.text(syntax.unwrap(operand)) in earlier:
                draft.replace_range(left.end_byte, above.end_byte, "")
            return
        if not above.type.endswith("_expression") or above.type == "call_expression":
            return
        operand = above
