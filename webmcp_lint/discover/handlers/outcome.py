"""What an `execute` function returns and throws."""

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, Point, entered_by
from webmcp_lint.model.handlers import Result
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import always_leaves, in_try
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, parts

_DEEPEST = 3
_MOST_VALUES = 200
_EMPTIED = {
    "fetch": "a `Response`",
    "Response": "a `Response`",
    "Response.json": "a `Response`",
    "Map": "a `Map`",
    "Set": "a `Set`",
    "Error": "an `Error`",
    "TypeError": "an `Error`",
    "document.querySelector": "an element",
    "document.getElementById": "an element",
    "document.createElement": "an element",
}
_PLAIN = ("string", "template_string", "number", "true", "false", "array")


class Outcome:
    """The results and the uncaught throws of a function, and of those whose result it returns."""

    def __init__(self, frame: Frame, function: Node) -> None:
        self.results: list[Result] = []
        self.throws: list[Point] = []
        self._seen: set[int] = set()
        self._function(frame, function, 0, False)

    def _function(self, frame: Frame, function: Node, depth: int, caught: bool) -> None:
        script, body = frame.script, field(function, "body")
        if not caught:
            thrown = syntax.own_statements(script, function, "throw")
            self.throws += [frame.at(node) for node in thrown if not in_try(script, node)]
        values = syntax.returned(script, function)
        for value in values:
            is_past_limit = len(self._seen) > _MOST_VALUES
            self._value(frame, value, depth, caught or in_try(script, value))
            if is_past_limit:
                break  # one unknown result stands for the rest
        bare = syntax.own_statements(script, function, "return")
        if not values and (bare or not always_leaves(body)):
            span = script.span(function).first_line()
            self.results.append(Result("nothing", span, is_handed_back=depth > 0))

    def _value(self, frame: Frame, node: Node, depth: int, caught: bool) -> None:
        script, node = frame.script, syntax.unwrap(node)
        span = script.span(node).first_line()
        if node.id in self._seen or len(self._seen) > _MOST_VALUES:
            self.results.append(Result("unknown", span))
            return
        self._seen.add(node.id)
        name = script.text(syntax.callee(node)) if node.type in syntax.CALLS else ""
        if node.type == "ternary_expression":
            for branch in ("consequence", "alternative"):
                self._value(frame, field(node, branch), depth, caught)
        elif node.type == "identifier" and (start := _only_value(script, node)):
            self._value(frame, start, depth, caught)
        elif name in _EMPTIED and not lookup(script, node, name.partition(".")[0]):
            self.results.append(Result("emptied", span, _EMPTIED[name]))
        elif (
            node.type == "call_expression"
            and depth < _DEEPEST
            and (called := entered_by(frame.at(node)))
        ):
            self._function(called.frame, called.node, depth + 1, caught)
        elif node.type == "undefined" or syntax.operator(node) == "void":
            self.results.append(Result("nothing", span))
        elif big := _big_integer_in(script, node):
            self.results.append(Result("refused", script.span(big).first_line(), "a BigInt"))
        elif node.type == "object" and not any(p.type == "spread_element" for p in parts(node)):
            keys = {syntax.key_name(script, syntax.key_of(member)) for member in parts(node)}
            self.results.append(Result("mcp" if "content" in keys else "plain", span))
        else:
            is_plain = node.type in _PLAIN or name == "JSON.stringify"
            self.results.append(Result("plain" if is_plain else "unknown", span))


def _big_integer_in(script: Script, literal: Node) -> Node | None:
    """One that JSON is sure to meet in an object or an array, as it is written."""
    pending = [literal] if literal.type in ("object", "array") else []
    while pending:
        node = syntax.unwrap(pending.pop())
        if node.type == "array":
            pending += parts(node)
        elif node.type == "object":
            keys = {syntax.key_name(script, syntax.key_of(member)) for member in parts(node)}
            if not keys & {"toJSON", None}:
                pending += [field(pair, "value") for pair in parts(node) if pair.type == "pair"]
        elif (node.type == "number" and script.text(node).endswith("n")) or (
            node.type == "call_expression" and script.text(syntax.callee(node)) == "BigInt"
        ):
            return node
    return None


def _only_value(script: Script, name: Node) -> Node | None:
    variable = lookup(script, name)
    is_fixed = variable and variable.keyword == "const" and variable.script is script
    return variable.start if variable and is_fixed else None
