"""What a condition is about: whether the API is there, which version, or what has run before."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place, Point, entered_by, terms
from webmcp_lint.model.standard import ENTRY_POINT, METHODS
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards
from webmcp_lint.source.scopes import Variable, assignments, bound_names, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field

_DEEPEST = 3
_MOST_SOURCES = 6
_CONSTANTS = ("true", "false", "null", "undefined", "string")
_LOOKS_UP = ("has", "includes", "get", "some", "find", "getItem", "getTools", "hasAttribute")


def behind(at: Point, depth: int = _DEEPEST) -> Iterator[Point]:
    """Each part of an expression, and of those that its names are given or its calls return."""
    for node in syntax.descendants(at.node, syntax.FUNCTIONS):
        yield (part := at.frame.at(node))
        for source in _sources(part) if depth else ():
            yield from behind(source, depth - 1)


def _sources(at: Point) -> list[Point]:
    script, node = at.place
    if node.type == "call_expression":
        with at.machine.nearby():
            function = entered_by(at)
        return list(map(function.frame.at, syntax.returned(*function.place))) if function else []
    places: list[Place] = []
    if node.type == "identifier" and (variable := lookup(script, node)):
        places = [Place(variable.script, value) for value in _given_to(variable)]
    elif name := syntax.member_name(script, node):
        if (key := ("stored under", name)) not in script.cache:
            script.cache[key] = [Place(script, value) for value in _stored_under(script, name)]
        places = script.cache[key]
    values = (place for place in places[:_MOST_SOURCES] if place.node.type not in syntax.FUNCTIONS)
    return list(map(at.machine.at, values))


def _given_to(variable: Variable) -> Iterator[Node]:
    script = variable.script
    if variable.kind == "variable" and (start := variable.holder.child_by_field_name("value")):
        yield start
    for write in (syntax.assignment_to(script, name) for name in assignments(variable)):
        yield from filter(None, [write and write.child_by_field_name("right")])
    yield from (value for call in _setter_calls(variable) for value in syntax.arguments(call))


def _setter_calls(variable: Variable) -> Iterator[Node]:
    """For `const [value, setValue] = ...`, each call of the second."""
    script, pattern = variable.script, field(variable.holder, "name")
    others = bound_names(pattern) if pattern.type == "array_pattern" else ()
    for setter in (lookup(script, name) for name in others if name != variable.node):
        calls = (syntax.call_of(script, use) for use in (references(setter) if setter else ()))
        yield from filter(None, calls)


def _stored_under(script: Script, key: str) -> Iterator[Node]:
    for token in script.words(key):
        above = script.parent(token) or token
        if above.type in syntax.FIELDS:
            yield from filter(None, [above.child_by_field_name("value")])
        elif above.type == "member_expression" and syntax.is_field(token, above, "property"):
            write = syntax.assignment_to(script, above)
            yield from filter(None, [write and write.child_by_field_name("right")])


def key_tested(at: Point) -> str | None:
    """The `b` of `a.b` or of `"b" in a`."""
    if syntax.operator(at.node) == "in":
        return syntax.string_value(at.script, syntax.unwrap(field(at.node, "left")))
    return syntax.member_name(*at.place)


def _is_api(at: Point) -> bool:
    """The context or one of its methods, by the key that it is read from or by its value."""
    if key_tested(at) in (ENTRY_POINT, *METHODS):
        return True
    is_held = at.node.type in ("identifier", "member_expression")
    return is_held and bool(terms.hosts(at.frame.attempt(at.node), "context", "method"))


def _is_about_the_page(at: Point) -> bool:
    """A test that tells a page from a server, or one that has loaded from one that has not."""
    script, node = at.place
    is_global = node.type == "identifier" and not lookup(script, node)
    is_page = is_global and script.text(node) in ("window", "document", "navigator")
    return is_page or key_tested(at) in ("readyState", "isSecureContext")


def _operands(test: Node) -> Iterator[Node]:
    pending = [test]
    while pending:
        for node in syntax.chain(pending.pop(), ("&&", "||", "??")):
            if node.type == "unary_expression":
                pending.append(field(node, "argument"))
            elif syntax.operator(node) in ("===", "!==", "==", "!="):
                pending += [field(node, "left"), field(node, "right")]
            elif node.type == "call_expression" and syntax.callee(node).text == b"Boolean":
                pending += syntax.arguments(node)
            elif node.type not in _CONSTANTS:
                yield node


def only_tests_for_api(at: Point, depth: int = _DEEPEST) -> bool:
    def holds_for(operand: Point) -> bool:
        if _is_about_the_page(operand) or _is_api(operand):
            return True
        sources = _sources(operand) if depth and not _is_remembered(operand) else []
        return bool(sources) and all(only_tests_for_api(source, depth - 1) for source in sources)

    operands = list(_operands(at.node))
    is_guard_of_a_helper = not operands and depth < _DEEPEST and _is_returned(at)
    return is_guard_of_a_helper or (
        bool(operands) and all(holds_for(at.frame.at(n)) for n in operands)
    )


def _is_returned(at: Point) -> bool:
    """A `return false` behind tests for the API is one of those tests."""
    statement = at.script.parent(at.node)
    if statement is None or statement.type != "return_statement":
        return False
    found = guards(*at.place)
    return bool(found) and all(
        guard.kind == "test" and only_tests_for_api(at.frame.at(guard.node), 1) for guard in found
    )


def other_guards(at: Point) -> list[Guard]:
    """The guards of a call, less its loops and its tests for the API."""
    frame = at.machine.frame(at.script)

    def find() -> list[Guard]:
        return [
            guard
            for guard in guards(*at.place)
            if guard.kind != "loop"
            and not (guard.kind == "test" and only_tests_for_api(frame.at(guard.node)))
        ]

    return at.machine.once(at.machine.root.memo, ("guards", at.node.id), find, [])


def mentions_api(test: Point) -> bool:
    memo, key = test.frame.env.memo, ("mentions the API", test.node.id)
    return test.machine.once(memo, key, lambda: any(map(_is_api, behind(test))), False)


def tests_version(test: Point) -> bool:
    """Whether it looks at which methods the context has, or at what one of them gives."""
    return any(
        key_tested(part) in (*METHODS, "unregister", "then")
        or (part.node.type == "identifier" and terms.hosts(part.frame.ask(part.node), "method"))
        for part in behind(test)
    )


def _is_remembered(at: Point) -> bool:
    script, node = at.place
    if node.type == "call_expression":
        return syntax.member_name(script, syntax.callee(node)) in _LOOKS_UP
    if node.type == "identifier" and (variable := lookup(script, node)):
        return bool(assignments(variable)) or any(_setter_calls(variable))
    name = script.text(node) if node.type == "identifier" else syntax.member_name(script, node)
    if name is None:
        return node.type == "subscript_expression"
    uses = (*syntax.members_named(script, name), *script.words(name))
    return name in ("size", "length") or any(
        syntax.assignment_to(script, use)
        and (use.type in syntax.MEMBERS or not lookup(script, use))
        for use in uses
    )


def remembers_a_run(test: Point) -> bool:
    """Whether it reads something that the code writes, as a guard against a second run does."""
    return any(_is_remembered(part) and not _is_api(part) for part in behind(test, 1))
