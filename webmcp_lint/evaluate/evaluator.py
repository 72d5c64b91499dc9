"""The evaluator: one handler for each kind of expression."""

from collections.abc import Callable

from tree_sitter import Node

from webmcp_lint.evaluate import calls, classes, containers, members, operators, text, variables
from webmcp_lint.evaluate.machine import Binding, Frame, LimitError, Machine
from webmcp_lint.evaluate.terms import UNDEFINED, Func, Gap, Host, Prim, Term
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source.scopes import Variable
from webmcp_lint.source.syntax import CLASSES, FUNCTIONS, JSX_TAGS, WRAPPERS, field, parts, unwrap

Handler = Callable[[Frame, Node], Term]


def _inner(frame: Frame, node: Node) -> Term:
    inner = unwrap(node) if node.type in WRAPPERS else [node, *parts(node)][-1]
    return Prim(UNDEFINED, frame.span(node)) if inner == node else frame.value(inner)


def _regexp(frame: Frame, node: Node) -> Term:
    return Host("regexp", frame.span(node), frame.text(field(node, "pattern")))


_HANDLERS: dict[str, Handler] = {
    "string": text.string,
    "template_string": text.template,
    "number": text.number,
    "true": lambda frame, node: Prim(True, frame.span(node)),
    "false": lambda frame, node: Prim(False, frame.span(node)),
    "null": lambda frame, node: Prim(None, frame.span(node)),
    "undefined": lambda frame, node: Prim(UNDEFINED, frame.span(node)),
    "regex": _regexp,
    "identifier": variables.read,
    "shorthand_property_identifier": variables.read,
    "this": classes.this,
    "object": containers.object_literal,
    "array": containers.array_literal,
    "enum_declaration": containers.enumeration,
    "member_expression": members.access,
    "subscript_expression": members.access,
    "call_expression": calls.call_expression,
    "new_expression": calls.new_expression,
    "binary_expression": operators.binary,
    "unary_expression": operators.unary,
    "ternary_expression": operators.ternary,
    "assignment_expression": lambda frame, node: frame.value(field(node, "right")),
    **dict.fromkeys((*WRAPPERS, "sequence_expression", "jsx_expression"), _inner),
    **dict.fromkeys((*FUNCTIONS, *CLASSES), Func),
    **dict.fromkeys(
        (*JSX_TAGS, "jsx_element"), lambda frame, node: Host("element", frame.span(node))
    ),
}


class Evaluator(Machine):
    def value(self, frame: Frame, node: Node) -> Term:
        handler = _HANDLERS.get(node.type)
        if handler is None:
            return Gap("it is computed at run time", frame.span(node))
        self.steps += 1
        if self.steps > self.deadline:
            self.spend(0, frame.span(node))
        if self.depth >= limits.EVALUATION_DEPTH:
            reason = f"it is nested over {limits.EVALUATION_DEPTH:,} levels deep"
            raise LimitError(reason, frame.span(node))
        self.depth += 1
        try:
            return handler(frame, node)
        except RecursionError:
            # Some levels take more of Python's stack than the limit above allows for.
            raise LimitError("it is nested too deeply", frame.span(node)) from None
        finally:
            self.depth -= 1

    def member(self, frame: Frame, base: Term, key: Term, span: Span) -> Term:
        return members.member(frame, base, key, span)

    def call(self, function: Term, binding: Binding, span: Span) -> Term:
        return calls.call_function(self, function, binding, span)

    def variable(self, frame: Frame, variable: Variable, read: Node | None = None) -> Term:
        return variables.value_of(frame, variable, read)
