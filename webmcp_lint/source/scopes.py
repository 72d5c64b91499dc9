"""Which declaration a name refers to, and where a declaration is used."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    assignment_to,
    descendants,
    enclosing,
    field,
    function_around,
    has_token,
    parameters,
    parts,
    pattern_of,
    statement_around,
)

VariableKind = Literal["variable", "parameter", "loop", "import", "declaration", "caught"]

_BLOCKS = frozenset(("program", "statement_block", "switch_body", "for_statement"))
_SCOPES = _BLOCKS | FUNCTIONS | {"for_in_statement", "catch_clause"}
_USES = NAMES | {"shorthand_property_identifier_pattern"}
_HOLDS_VARS = FUNCTIONS | {"internal_module", "class_static_block"}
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

    @property
    def keyword(self) -> str:
        """`const`, `let` or `var`, or nothing for any other way to declare a name."""
        if self.kind == "loop":
            return field(self.holder, "kind").type
        declaration = self.script.parent(self.holder) if self.kind == "variable" else None
        return declaration.children[0].type if declaration else ""

    @property
    def start(self) -> Node | None:
        """The expression that its declaration gives it whole."""
        is_whole = self.kind == "variable" and field(self.holder, "name") == self.node
        return self.holder.child_by_field_name("value") if is_whole else None


def lookup(script: Script, node: Node, name: str | None = None) -> Variable | None:
    """The declaration in the same file that the name at `node` refers to."""
    key = (node.id, name) if name else node.id
    own: Variable | None = script.cache.get(key)
    if own:
        return own
    name = name or script.text(node)
    if key not in script.cache:
        scope = _scope_around(script, node)
        while scope is not None and not (own := declared_in(script, scope).get(name)):
            scope = _scope_around(script, scope)
        script.cache[key] = own
        if own:
            return own
    outer = (declared_in(*place).get(name) for place in script.locals)
    return next(filter(None, outer), None) or top_level(script.siblings, name)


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
            if node.type in _USES and node != variable.node and lookup(script, node) == variable
        ]
    found: list[Node] = script.cache[key]
    return found


def assignments(variable: Variable) -> list[Node]:
    """The uses in its own script that give a variable a value, apart from its first."""
    script = variable.script
    key = "assignments", variable.node.id
    if key not in script.cache:
        keyword = variable.keyword
        names = references(variable) if keyword != "const" and variable.kind != "import" else []
        own = [variable.node] if is_set_later(variable) else []
        script.cache[key] = [name for name in (*own, *names) if assignment_to(script, name)]
    found: list[Node] = script.cache[key]
    return found


def is_set_later(variable: Variable) -> bool:
    """A `var` is there before its declaration runs, which may be never or many times."""
    if variable.kind != "variable" or variable.keyword != "var":
        return False
    script = variable.script
    statement = statement_around(script, variable.node)
    is_direct = statement.type in ("variable_declaration", "export_statement")
    if not is_direct or script.parent(statement) != variable.scope:
        return True
    function = function_around(script, variable.node)
    return any(
        use.start_byte < variable.holder.end_byte and function_around(script, use) == function
        for use in references(variable)
    )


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
                # Of two functions of one name, the later one counts.
                if script.text(node) not in table or holder.type == "function_declaration":
                    table[script.text(node)] = Variable(script, kind, node, holder, scope)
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
        above = script.parent(scope)
        holds_vars = above is None or above.type in _HOLDS_VARS
        for statement in statements:
            if statement.type != "variable_declaration":
                yield from _declared_by(statement)
        if holds_vars:
            yield from _hoisted(script, scope, above)


def _hoisted(
    script: Script, body: Node, function: Node | None
) -> Iterator[tuple[VariableKind, Node, Node]]:
    """The `var`s of a function's blocks belong to all of it. One may restate a parameter."""
    taken = declared_in(script, function) if function and function.type in FUNCTIONS else {}
    for token in script.words("var", body):
        statement = script.parent(token)
        if statement and statement.type == "variable_declaration":
            if enclosing(script, statement, _HOLDS_VARS) == function:
                yield from (
                    found for found in _declared_by(statement) if script.text(found[1]) not in taken
                )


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
