"""Small questions about JavaScript syntax, with one answer for all three grammars."""

import re
from collections.abc import Collection, Iterator
from operator import attrgetter

from tree_sitter import Node

from webmcp_lint.source.script import Script

FUNCTIONS = frozenset(
    (
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    )
)
CLASSES = frozenset(("class", "class_declaration", "abstract_class_declaration"))
FIELDS = frozenset(("field_definition", "public_field_definition"))
MEMBERS = frozenset(("member_expression", "subscript_expression"))
CALLS = frozenset(("call_expression", "new_expression"))
JSX_TAGS = frozenset(("jsx_opening_element", "jsx_self_closing_element"))
ASSIGNMENTS = frozenset(("assignment_expression", "augmented_assignment_expression"))
LOOPS = frozenset(("for_in_statement", "for_statement", "while_statement", "do_statement"))
BLOCKS = frozenset(("statement_block", "program", "switch_case", "switch_default"))
NAMES = frozenset(("identifier", "shorthand_property_identifier"))
CASTS = frozenset(("as_expression", "satisfies_expression", "type_assertion"))
# These give the value of the one expression inside them.
WRAPPERS = CASTS | {"parenthesized_expression", "non_null_expression", "await_expression"}
# Methods that run a function for each item.
ITERATORS = ("forEach", "map", "flatMap", "filter", "some", "every", "find", "findIndex", "reduce")
PROMISE_METHODS = ("then", "catch", "finally")
# Code inside these runs when they are called, or when an instance is made.
OWNERS = FUNCTIONS | FIELDS
JUMPS = frozenset(("return_statement", "throw_statement", "continue_statement", "break_statement"))

_OWNERS_OF_THIS = OWNERS - {"arrow_function"} | {"class_static_block"}
_TYPE = attrgetter("type")
_CALLEES = {"call_expression": "function", "new_expression": "constructor"}
_PATTERNS = frozenset(
    (
        *("object_pattern", "array_pattern", "pair_pattern", "rest_pattern"),
        *("assignment_pattern", "object_assignment_pattern"),
    )
)
_ESCAPE = re.compile(r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|.))", re.S)
_ESCAPED = dict(zip("nrtbfv0", "\n\r\t\b\f\v\0", strict=True)) | dict.fromkeys(
    ("\n", "\r", "\r\n", "\u2028", "\u2029"), ""
)


def field(node: Node, name: str) -> Node:
    """A part that the grammar requires. In half-typed code the node's last token stands in."""
    return node.child_by_field_name(name) or (node.children[-1] if node.child_count else node)


def is_field(node: Node, parent: Node, name: str) -> bool:
    return parent.child_by_field_name(name) == node


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def has_token(node: Node, token: str) -> bool:
    return token in map(_TYPE, node.children)


def unwrap(node: Node) -> Node:
    while node.type in WRAPPERS and (inner := parts(node)):
        node = inner[-1 if node.type == "type_assertion" else 0]
    return node


def in_context(script: Script, node: Node) -> tuple[Node, Node]:
    """The node with its casts, parentheses and `await`, and what stands around that."""
    while (above := script.parent(node)) is not None:
        if above.type not in WRAPPERS:
            return node, above
        node = above
    return node, node


def is_awaited(script: Script, node: Node) -> bool:
    """An `await` takes the node, with at most casts and parentheses between."""
    # TypeScript's grammar puts the `await` of `await f<T>()` inside the call.
    if node.type == "call_expression" and field(node, "function").type == "await_expression":
        return True
    outer = in_context(script, node)[0]
    return any(a.type == "await_expression" and holds(outer, a) for a in script.ancestors(node))


def operator(node: Node) -> str:
    found = node.child_by_field_name("operator")
    return found.type if found else ""


def arguments(call: Node) -> list[Node]:
    found = call.child_by_field_name("arguments")
    return parts(found) if found and found.type == "arguments" else []


def callee(call: Node) -> Node:
    return unwrap(field(call, _CALLEES.get(call.type, "name")))


def call_of(script: Script, node: Node) -> Node | None:
    """The call, `new` or JSX tag that invokes the node."""
    _, above = in_context(script, node)
    invokes = above.type in CALLS or above.type in JSX_TAGS
    return above if invokes and callee(above) == unwrap(node) else None


def call_taking(script: Script, node: Node) -> tuple[Node, int] | None:
    """The call that has the node as an argument, and the argument's position."""
    outer, above = in_context(script, node)
    call = script.parent(above) if above.type == "arguments" else None
    return (call, parts(above).index(outer)) if call and outer.type != "comment" else None


def member_name(script: Script, node: Node) -> str | None:
    """The `b` of `a.b` or `a["b"]`."""
    if node.type == "member_expression":
        return script.text(field(node, "property"))
    if node.type == "subscript_expression":
        return string_value(script, unwrap(field(node, "index")))
    return None


def member_object(node: Node) -> Node:
    return unwrap(field(node, "object"))


def member_on(script: Script, node: Node) -> Node | None:
    """The member access that has the node as its object."""
    outer, above = in_context(script, node)
    return above if above.type in MEMBERS and is_field(outer, above, "object") else None


def member_chain(script: Script, node: Node) -> Node:
    """The whole of `node.a.b`."""
    while member := member_on(script, node):
        node = member
    return node


def chain_start(node: Node) -> Node:
    """The `a` of `a.b.c`."""
    node = unwrap(node)
    while node.type in MEMBERS:
        node = member_object(node)
    return node


def is_of_console(script: Script, node: Node) -> bool:
    """Whether it is `console.log` or the like."""
    return script.text(chain_start(node)) == "console"


def assignment_to(script: Script, target: Node) -> Node | None:
    """The assignment, `++`, `delete`, declarator or loop that sets a name or a member."""
    node, above = in_context(script, target)
    while above.type in _PATTERNS:
        if is_field(node, above, "right") or is_field(node, above, "key"):
            return None
        node, above = in_context(script, above)
    if above.type in ASSIGNMENTS or above.type == "for_in_statement":
        return above if is_field(node, above, "left") else None
    if above.type == "variable_declarator":
        has_value = above.child_by_field_name("value")
        return above if has_value and is_field(node, above, "name") else None
    is_deleted = above.type == "unary_expression" and operator(above) == "delete"
    return above if is_deleted or above.type == "update_expression" else None


def is_optional(node: Node) -> bool:
    """Whether a call or a member access is written with `?.`."""
    return any(child.type in ("?.", "optional_chain") for child in node.children)


def is_in_optional_chain(node: Node) -> bool:
    """Whether a `?.` in it, or in what it is read from, may cut it short."""
    while node.type in MEMBERS or node.type == "call_expression":
        if is_optional(node):
            return True
        node = callee(node) if node.type == "call_expression" else member_object(node)
    return False


def members_named(script: Script, name: str, within: Node | None = None) -> Iterator[Node]:
    """Every `x.name` and `x["name"]`."""
    for token in script.words(name, within):
        node = script.parent(token)
        if node and node.type == "string":
            node = script.parent(node)
        if node and member_name(script, node) == name and field(node, "object") != token:
            yield node


def last_name(script: Script, node: Node) -> str:
    """The `f` of `f` or `a.b.f`."""
    return script.text(node) if node.type == "identifier" else member_name(script, node) or ""


def callee_name(script: Script, call: Node) -> str:
    return last_name(script, callee(call))


def key_name(script: Script, key: Node) -> str | None:
    """The name that a key spells, unless it is computed."""
    if key.type == "computed_property_name" or (
        key.type == "number" and not re.fullmatch(r"0|[1-9]\d{0,14}", script.text(key))
    ):
        return None
    return string_value(script, key) if key.type == "string" else script.text(key)


def key_of(member: Node) -> Node:
    """The key of a pair, a method or a class field."""
    for name in ("key", "name", "property"):
        if found := member.child_by_field_name(name):
            return found
    return member


def string_value(script: Script, node: Node) -> str | None:
    if node.type == "string" or (node.type == "template_string" and not substitutions(node)):
        return unescape(script.text(node)[1:-1])
    return None


def substitutions(template: Node) -> list[Node]:
    return [part for part in template.named_children if part.type == "template_substitution"]


def unescape(raw: str) -> str:
    raw = raw.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" not in raw:
        return raw

    def character(found: re.Match[str]) -> str:
        if digits := found[1] or found[2] or found[3]:
            return chr(min(int(digits, 16), 0x10FFFF))
        return _ESCAPED.get(found[4], found[4])

    # A pair of escapes may spell one character.
    return _ESCAPE.sub(character, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parameters(function: Node) -> list[Node]:
    if single := function.child_by_field_name("parameter"):
        return [single]
    found = parts(function.child_by_field_name("parameters"))
    # TypeScript's `this: Type` takes no argument.
    return [node for node in found if pattern_of(node).type != "this"]


def pattern_of(parameter: Node) -> Node:
    """The parameter without its type and its default."""
    if parameter.type in ("required_parameter", "optional_parameter"):
        return field(parameter, "pattern")
    return field(parameter, "left") if parameter.type == "assignment_pattern" else parameter


def enclosing(script: Script, node: Node, types: Collection[str]) -> Node | None:
    for above in script.ancestors(node):
        if above.type in types:
            return above
    return None


def owner_around(script: Script, node: Node) -> Node | None:
    """The nearest function or class field, with which the node runs."""
    key = "owner", node.id
    if key not in script.cache:
        script.cache[key] = enclosing(script, node, OWNERS)
    owner: Node | None = script.cache[key]
    return owner


def function_around(script: Script, node: Node) -> Node:
    """The nearest function, or else the whole script."""
    key = "function", node.id
    if key not in script.cache:
        script.cache[key] = enclosing(script, node, FUNCTIONS) or script.root
    function: Node = script.cache[key]
    return function


def owner_of_this(script: Script, node: Node) -> Node | None:
    return enclosing(script, node, _OWNERS_OF_THIS)


def function_name(script: Script, function: Node) -> str | None:
    _, above = in_context(script, function)
    named = function if function.child_by_field_name("name") else above
    key = key_of(named)
    return script.text(key) if key != named and not key.named_child_count else None


def method_name(script: Script, function: Node) -> str | None:
    """The key under which a class or an object has the function."""
    _, above = in_context(script, function)
    member = function if function.type == "method_definition" else above
    is_member = member.type in ("method_definition", "pair", *FIELDS)
    return key_name(script, key_of(member)) if is_member else None


def is_pattern_key(script: Script, token: Node) -> bool:
    above = script.parent(token) or token
    is_renamed = above.type == "pair_pattern" and is_field(token, above, "key")
    return is_renamed or token.type == "shorthand_property_identifier_pattern"


def imports_from_package(script: Script, prefix: str) -> bool:
    """Whether an import or a `require` names a package that starts so."""
    for node in script.nodes_at(prefix.encode()):
        string = script.parent(node) if node.type == "string_fragment" else None
        if string and script.text(node).startswith(prefix):
            if in_context(script, string)[1].type in ("import_statement", "arguments"):
                return True
    return False


def previous_statement(script: Script, node: Node) -> Node | None:
    before = statement_around(script, node).prev_named_sibling
    while before and before.type == "comment":
        before = before.prev_named_sibling
    return before


def statement_around(script: Script, node: Node) -> Node:
    for above in script.ancestors(node):
        if above.type in ("statement_block", "program", "class_body", "switch_case"):
            break
        node = above
    return node


def top_statement(script: Script, node: Node) -> Node:
    """The statement of the script itself that holds the node."""
    return [node, node, *script.ancestors(node)][-2]


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def own_statements(script: Script, function: Node, keyword: str) -> list[Node]:
    """The function's statements of one keyword, such as `return`, without its inner functions'."""
    key = keyword, function.id
    if key not in script.cache:
        found = (script.parent(token) for token in script.words(keyword, function))
        script.cache[key] = [
            node
            for node in found
            if node
            and node.type == f"{keyword}_statement"
            and function_around(script, node) == function
        ]
    statements: list[Node] = script.cache[key]
    return statements


def returned(script: Script, function: Node) -> list[Node]:
    """The expressions that a function may return."""
    body = field(function, "body")
    if body.type != "statement_block":
        return [body]
    return [part for node in own_statements(script, function, "return") for part in parts(node)]


def descendants(node: Node, skip: Collection[str] = ()) -> Iterator[Node]:
    """The named nodes from `node` down, in order. Those of a type in `skip` are not entered."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.child_count and (current is node or current.type not in skip):
            pending += current.named_children[::-1]


def chain(node: Node, operators: Collection[str]) -> list[Node]:
    """The operands of `a ?? b ?? c`, or just the node."""
    found = []
    pending = [node]
    while pending:
        current = unwrap(pending.pop())
        if current.type == "binary_expression" and operator(current) in operators:
            pending += [field(current, "right"), field(current, "left")]
        else:
            found.append(current)
    return found
