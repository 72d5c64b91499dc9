"""Which variables an expression leans on, as far as its syntax shows."""

from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame
from webmcp_lint.evaluate.core.terms import Container, options, string_of
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, assignments, lookup, references
from webmcp_lint.source.script import Script

_LITERALS = ("object", "array", "new_expression")
_GIVE_PROPS = ("this", "defineProps", "$props", "$$props", "$$restProps")


def _names(nodes: Iterable[Node]) -> Iterator[Node]:
    """Each name and `this`. An object's methods are left out, as they run later."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in syntax.NAMES or kind == "this":
            yield node
        elif kind == "pair":
            pending += [part for part in node.named_children if part.type not in syntax.FUNCTIONS]
        elif kind != "string" and (kind != "method_definition" or syntax.has_token(node, "get")):
            pending += node.named_children


def callers_needed(script: Script, nodes: list[Node], with_this: bool = True) -> frozenset[int]:
    """The functions around the nodes whose arguments, or whose `this`, their values may need.

    The script of a component counts as such a function.
    """
    key = "callers needed", with_this, *(node.id for node in nodes)
    if key not in script.cache:
        script.cache[key] = _functions_needed(script, nodes, with_this)
    found: frozenset[int] = script.cache[key]
    return (
        found | {script.root.id} if script.is_instance and may_read_props(script, nodes) else found
    )


def may_read_props(script: Script, nodes: list[Node]) -> bool:
    """Whether values in a Vue or Svelte file may lean on what its tag gives it."""
    pending, seen = [(script, nodes)], set()
    for current, batch in pending:
        for name in _names(batch):
            variable = lookup(current, name) if name.type != "this" else None
            if variable is None:
                if current.within or current.text(name) in _GIVE_PROPS:
                    return True
            elif variable.script.is_instance and variable not in seen:
                seen.add(variable)
                if _is_prop(variable):
                    return True
                pending.append((variable.script, list(_sources(variable))))
    return False


def _is_prop(variable: Variable) -> bool:
    script = variable.script
    if variable.kind == "parameter":
        return syntax.method_name(script, variable.scope) == "setup"
    statement = syntax.statement_around(script, variable.node)
    return statement.type == "export_statement" and variable.keyword in ("let", "var")


def _functions_needed(script: Script, nodes: list[Node], with_this: bool) -> frozenset[int]:
    around = [n for n in script.ancestors(nodes[0]) if n.type in syntax.FUNCTIONS] if nodes else []
    if not any(syntax.parameters(f) or script.mentions(b"this", f) for f in around):
        return frozenset()
    needed: set[Node] = set()
    seen: set[int] = set()
    pending = list(nodes)
    while pending:
        batch, pending = pending, []
        for name in _names(batch):
            variable = lookup(script, name) if name.type != "this" else None
            if name.type == "this" and with_this and (owner := syntax.owner_of_this(script, name)):
                needed.update([f for f in around if syntax.holds(owner, f)][-1:])
            elif variable and variable.script is script and variable.node.id not in seen:
                seen.add(variable.node.id)
                if variable.kind == "parameter":
                    needed.add(variable.scope)
                elif not variable.is_top_level:
                    pending += _sources(variable)
    return frozenset(function.id for function in around if function in needed)


def _sources(variable: Variable) -> Iterator[Node]:
    """What a local variable starts as, and the statements that may change it."""
    script, holder = variable.script, variable.holder
    yield syntax.field(holder, "right") if variable.kind == "loop" else holder
    is_filled = variable.start and syntax.unwrap(variable.start).type in _LITERALS
    for use in references(variable) if is_filled else assignments(variable):
        statement = syntax.statement_around(script, use)
        if statement.type != "return_statement":
            yield statement


def _variables(script: Script, nodes: Iterable[Node]) -> set[Variable]:
    """Those that the nodes name, and those that these are declared from."""
    found: set[Variable] = set()
    pending = list(nodes)
    while pending:
        named = {lookup(script, name) for name in _names(pending) if name.type != "this"}
        new = {variable for variable in named if variable and variable not in found}
        found |= new
        pending = [
            value
            for variable in new
            if variable.kind == "variable" and variable.script is script
            if (value := variable.holder.child_by_field_name("value"))
            and syntax.unwrap(value).type not in syntax.FUNCTIONS
        ]
    return found


def looks_at(frame: Frame, tests: list[Node], values: list[Node]) -> bool:
    """Whether the tests read an object or a text that the values are made from.

    A test that does may be there to keep a bad value out, so what it lets through is not exact.
    """
    script, machine = frame.script, frame.machine
    tested = _variables(script, tests)
    for variable in tested & _variables(script, values) if tested else ():
        found = options(machine.ask(partial(machine.variable, frame.at(values[0]), variable)))
        if any(isinstance(term, Container) or string_of(term) is not None for term in found):
            return True
    return False
