"""Running PHP's statements: in `@php`, in a constructor, or in a file that returns an array."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source.blade.expressions import Expressions
from webmcp_lint.source.blade.php import CALLS, Code, callee
from webmcp_lint.source.blade.printing import printed
from webmcp_lint.source.blade.scope import Scope
from webmcp_lint.source.blade.values import Opaque, Piece, Value, either, truth
from webmcp_lint.source.syntax import descendants, parts

_PRINTS = ("echo_statement", "print_intrinsic", "text", "include", "require")
_MOST_CLAUSES = 100


def run_each(scope: Scope, works: Iterable[Callable[[], None]], span: Span) -> None:
    """Run the arms of an undecided condition, of which just one is taken."""
    before, results = scope.variables, []
    for work in works:
        scope.variables = dict(before)
        work()
        results.append(scope.variables)
    merged = results.pop()
    for variables in results:
        for name in {*merged, *variables}:
            if name in merged and name in variables:
                merged[name] = either(variables[name], merged[name], span)
            else:
                held = merged.get(name, variables.get(name))
                scope.variables = before
                merged[name] = either(held, scope.get(name, span), span)
    scope.variables = merged


class Statements(Expressions):
    def __init__(self, code: Code, scope: Scope) -> None:
        super().__init__(code, scope)
        self.output: list[Piece] = []

    def run(self, statements: Iterable[Node]) -> None:
        for statement in statements:
            self._run(statement)

    def returned(self, statements: list[Node]) -> Node | None:
        """Run up to the `return` that is sure to end these, and give its expression."""
        for statement in statements:
            if statement.type == "return_statement":
                return next(iter(parts(statement)), None)
            if _may_return(statement):
                break
            self._run(statement)
        return None

    def _run(self, statement: Node) -> None:
        inner, span = parts(statement), self.code.span(statement)
        match statement.type:
            case "compound_statement":
                self.run(inner)
            case "echo_statement" if inner[0].type != "sequence_expression":
                self.output += printed(self.value(inner[0]), span)
            case "expression_statement" if not _may_print(statement):
                self.value(inner[0])
            case "if_statement" if _is_plain_choice(statement):
                clauses = statement.children_by_field_name("alternative")
                self._choose([statement, *clauses], span)
            case _:
                self.forget_writes(statement)
                if _may_print(statement):
                    self.output += printed(Opaque.at(span, "markup"), span)

    def _choose(self, clauses: list[Node], span: Span) -> None:
        if not clauses:
            return
        test, body = map(clauses[0].child_by_field_name, ("condition", "body"))
        statements = parts(body) if body and body.type == "colon_block" else [body]
        works = [
            lambda: self.run(filter(None, statements)),
            lambda: self._choose(clauses[1:], span),
        ]
        outcome = truth(self.value(test)) if test else True
        if outcome is None:
            run_each(self.scope, works, span)
        else:
            works[not outcome]()


def _is_plain_choice(statement: Node) -> bool:
    is_long = len(statement.children_by_field_name("alternative")) > _MOST_CLAUSES
    return not (is_long or _may_print(statement) or _may_return(statement))


def _may_return(statement: Node) -> bool:
    return any(node.type == "return_statement" for node in descendants(statement))


def _may_print(statement: Node) -> bool:
    return any(
        node.type.startswith(_PRINTS) or (node.type in CALLS and callee(node) == "printf")
        for node in descendants(statement)
    )


def value_of_file(code: Code, scope: Scope) -> Value:
    """What `require` gives."""
    statements = Statements(code, scope)
    node = None if not code.is_valid else statements.returned(parts(code.root))
    return statements.value(node) if node else Opaque.at(code.extent.at_start())
