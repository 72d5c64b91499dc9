"""Which declaration a name refers to, and where a declaration is used."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    descendants,
    field,
    has_token,
    parameters,
    parts,
    pattern_of,
)

VariableKind = Literal["variable", "parameter", "loop", "import", "declaration", "caught"]

_BLOCKS = frozenset(("program", "statement_block", "switch_body", "for_statement"))
_SCOPES = _BLOCKS | FUNCTIONS | {"for_in_statement", "catch_clause"}
_VARIABLES = ("lexical_declaration", "variable_declaration")
_DECLARATIONS = CLASSES | {
    "function_declaration",
    "generator_function_declaration",
    "enum_declaration",
    "internal_module",
}


class Variable(NamedTuple):
    """`holder` is the declarator, parameter, loop, import statement or declaration."""

    script: Script
    kind: VariableKind
    node: Node
    holder: Node
    scope: Node

    @property
    def name(self) -> str:
        return self.script.text(self.node)

    @property
    def is_top_level(self) -> bool:
        return self.scope.type == "program"


def lookup(script: Script, node: Node, name: str | None = None) -> Variable | None:
    """The declaration in the same file that the name at `node` refers to."""
    name = name or script.text(node)
    scope = _scope_around(script, node)
    while scope is not None:
        if found := declared_in(script, scope).get(name):
            return found
        scope = _scope_around(script, scope)
    return top_level(script.siblings, name)


def parameter_at(script: Script, function: Node, position: int) -> Variable | None:
    """The variable that takes this argument whole."""
    patterns = map(pattern_of, parameters(function)[position : position + 1])
    return next((lookup(script, p) for p in patterns if p.type == "identifier"), None)


def top_level(scripts: list[Script], name: str) -> Variable | None:
    for script in scripts:
        if script.mentions(name.encode("utf-8", "replace")) and (
            found := declared_in(script, script.root).get(name)
        ):
            return found
    return None


def references(variable: Variable) -> list[Node]:
    """The uses of a variable in its own script."""
    script, name = variable.script, variable.name
    key = "references", variable.node.id
    if key not in script.cache:
        script.cache[key] = [
            node
            for node in script.words(name, variable.scope)
            if node.type in NAMES and node != variable.node and lookup(script, node) == variable
        ]
    found: list[Node] = script.cache[key]
    return found


def _scope_around(script: Script, node: Node) -> Node | None:
    known: dict[int, Node | None] = script.cache.setdefault("scopes", {})
    passed = [node]
    scope = known.get(node.id)
    if scope is None:
        for above in script.ancestors(node):
            scope = above if above.type in _SCOPES else known.get(above.id)
            if scope is not None:
                break
            passed.append(above)
        for below in passed:
            known[below.id] = scope
    return scope


def declared_in(script: Script, scope: Node) -> dict[str, Variable]:
    key = "declared", scope.id
    if key not in script.cache:
        table: dict[str, Variable] = {}
        for kind, pattern, holder in _declarations(script, scope):
            for node in bound_names(pattern):
                table.setdefault(script.text(node), Variable(script, kind, node, holder, scope))
        script.cache[key] = table
    found: dict[str, Variable] = script.cache[key]
    return found


def _declarations(script: Script, scope: Node) -> Iterator[tuple[VariableKind, Node, Node]]:
    if scope.type in FUNCTIONS:
        for parameter in parameters(scope):
            yield "parameter", parameter, parameter
        if scope.type == "function_expression" and (name := scope.child_by_field_name("name")):
            yield "declaration", name, scope
    elif scope.type == "for_in_statement":
        if scope.child_by_field_name("kind"):
            yield "loop", field(scope, "left"), scope
    elif scope.type == "catch_clause":
        if caught := scope.child_by_field_name("parameter"):
            yield "caught", caught, scope
    else:
        statements = parts(scope)
        if scope.type == "switch_body":
            statements = [statement for case in statements for statement in parts(case)]
        for statement in statements:
            yield from _declared_by(statement)
        for statement in _hoisted(script, scope):
            yield from _declared_by(statement)


def _hoisted(script: Script, block: Node) -> Iterator[Node]:
    """The `var` statements of inner blocks, which belong to the whole function."""
    above = script.parent(block)
    if (above is None or above.type in FUNCTIONS) and script.mentions(b"var ", block):
        for statement in parts(block):
            if statement.type.endswith("_statement") and script.mentions(b"var ", statement):
                inner = descendants(statement, FUNCTIONS | {"expression_statement"})
                yield from (node for node in inner if node.type == "variable_declaration")


def _declared_by(statement: Node) -> Iterator[tuple[VariableKind, Node, Node]]:
    if statement.type == "export_statement":
        statement = statement.child_by_field_name("declaration") or statement
    elif statement.type == "expression_statement" and statement.named_child_count:
        inner = statement.named_children[0]
        statement = inner if inner.type == "internal_module" else statement
    if statement.type in _VARIABLES:
        for declarator in parts(statement):
            yield "variable", field(declarator, "name"), declarator
    elif statement.type in _DECLARATIONS:
        if name := statement.child_by_field_name("name"):
            yield "declaration", name, statement
    elif statement.type == "import_statement" and not has_token(statement, "type"):
        for node in descendants(statement, ("import_specifier", "import_attribute")):
            if node.type == "import_specifier":
                yield "import", node.child_by_field_name("alias") or field(node, "name"), statement
            elif node.type == "identifier":
                yield "import", node, statement


def bound_names(pattern: Node) -> Iterator[Node]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        match node.type:
            case "identifier" | "type_identifier" | "shorthand_property_identifier_pattern":
                yield node
            case "object_pattern" | "array_pattern" | "rest_pattern":
                pending.extend(node.named_children)
            case "pair_pattern":
                pending.append(field(node, "value"))
            case "assignment_pattern" | "object_assignment_pattern":
                pending.append(field(node, "left"))
            case "required_parameter" | "optional_parameter":
                pending.append(field(node, "pattern"))
