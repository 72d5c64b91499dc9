"""The effect or mount hook around a call, and its cleanup."""

from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.conditions import other_guards, remembers_a_run
from webmcp_lint.evaluate import Machine, Outside, Place, role_of, takes_cleanup, terms, uses_of
from webmcp_lint.fixes.migration.draft import has_template_logic
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

# Each mount hook or method, and those that undo it. The first is the one to add.
_UNDONE_BY = {
    "onMounted": ("onUnmounted", "onBeforeUnmount", "onScopeDispose"),
    "onBeforeMount": ("onUnmounted", "onBeforeUnmount", "onScopeDispose"),
    "onMount": ("onDestroy", "onCleanup"),
    "ngOnInit": ("ngOnDestroy",),
    "ngAfterViewInit": ("ngOnDestroy",),
    "componentDidMount": ("componentWillUnmount",),
    "connectedCallback": ("disconnectedCallback",),
    "mounted": ("beforeUnmount", "unmounted", "beforeDestroy", "destroyed"),
}
# A method that is added to a class with any other parent may override one.
_BARE_PARENTS = ("HTMLElement", "Component", "PureComponent")


class Hook(NamedTuple):
    """Its cleanup is what it `returns`, or is given to a `sibling` hook, or is another `method`."""

    kind: Literal["returns", "sibling", "method"]
    script: Script
    function: Node
    # The hook's call, or the method.
    node: Node
    cleanups: tuple[Node, ...]
    # The hook or the method to add if there is no cleanup.
    undoer: str = ""


def hook_around(machine: Machine, place: Place) -> Hook | None:
    """None too if a cleanup cannot be added, or would do harm."""
    script, node = place
    for function in (above for above in script.ancestors(node) if above.type in syntax.FUNCTIONS):
        taken = syntax.call_taking(script, function)
        if has_template_logic(script, function):
            return None
        if taken and role_of(machine.frame(script).at(taken[0])) == "effect":
            return _called_hook(machine, script, function, taken[0])
        if syntax.method_name(script, function) in machine.models.mount_methods:
            is_own = syntax.owner_of_this(script, node) == function
            return _method_hook(machine, script, function) if is_own else None
    return None


def _called_hook(machine: Machine, script: Script, function: Node, call: Node) -> Hook | None:
    at = machine.frame(script).at(call)
    undoers = _UNDONE_BY.get(_hook_name(machine, script, call), ())
    statement = script.parent(call) or call
    block = script.parent(statement)
    siblings = tuple(
        given[0]
        for other in syntax.parts(block)
        if other.type == "expression_statement"
        and (hook := syntax.parts(other)[0]).type == "call_expression"
        and syntax.callee_name(script, hook) in undoers
        and (given := syntax.arguments(hook))
    )
    if takes_cleanup(at) and not syntax.has_token(function, "async"):
        results = [r for r in syntax.returned(script, function) if not _is_nothing(script, r)]
        cleanups = [_function_of(script, result) for result in results]
        if syntax.field(function, "body").type != "statement_block" and cleanups == [None]:
            cleanups = []
        if None in cleanups or not all(syntax.holds(function, c) for c in cleanups if c):
            return None
        if cleanups or not siblings:
            return Hook("returns", script, function, call, tuple(filter(None, cleanups)))
    cleanups = [_function_of(script, sibling) for sibling in siblings]
    callee = syntax.callee(call)
    variable = lookup(script, callee) if callee.type == "identifier" else None
    if not undoers or statement.type != "expression_statement" or None in cleanups:
        return None
    undoer = undoers[-1] if undoers[0] == "onDestroy" and not takes_cleanup(at) else undoers[0]
    known = lookup(script, call, undoer)
    if not cleanups and any(found and found.kind != "import" for found in (variable, known)):
        return None
    return Hook("sibling", script, function, call, tuple(filter(None, cleanups)), undoer)


def _hook_name(machine: Machine, script: Script, call: Node) -> str:
    found = terms.present(machine.frame(script).attempt(syntax.callee(call)))
    return next((term.path[-1] for term in found if isinstance(term, Outside) and term.path), "")


def _method_hook(machine: Machine, script: Script, function: Node) -> Hook | None:
    body = script.parent(function) or function
    undoers = _UNDONE_BY.get(syntax.method_name(script, function) or "", ())
    if function.type != "method_definition" or not undoers or syntax.parameters(function):
        return None
    if body.type == "object" and script.language != "javascript":
        return None  # there is no place to declare the controller
    others = [m for m in syntax.parts(body) if script.text(syntax.key_of(m)) in undoers]
    if any(member.type != "method_definition" for member in others):
        return None
    owner = script.parent(body) or body
    parents = [
        syntax.last_name(script, clause.child_by_field_name("value") or clause)
        for heritage in syntax.parts(owner)
        if heritage.type == "class_heritage"
        for clause in syntax.parts(heritage)
        if clause.type != "implements_clause"
    ]
    if not others and any(parent not in _BARE_PARENTS for parent in parents):
        return None
    if not others and body.type == "object" and not _is_vue_3(machine, script.file.path):
        return None  # others have a `mounted` too, and another name for its opposite
    return Hook("method", script, function, function, tuple(others[:1]), undoers[0])


def _is_vue_3(machine: Machine, path: str) -> bool:
    return path.endswith(".vue") and not machine.project.version_of("vue", path).satisfies("<3")


def _is_nothing(script: Script, result: Node) -> bool:
    return script.text(result) == "undefined" or syntax.operator(result) == "void"


def _function_of(script: Script, node: Node) -> Node | None:
    """The function that is written there, or that a constant name stands for."""
    node = syntax.unwrap(node)
    variable = lookup(script, node) if node.type == "identifier" else None
    if variable and variable.script is script:
        is_constant = variable.keyword == "const" and variable.start
        node = syntax.unwrap(variable.start) if is_constant and variable.start else variable.holder
    return node if node.type in syntax.FUNCTIONS else None


def skips_later_runs(machine: Machine, hook: Hook, node: Node) -> bool:
    """Behind a run-once guard, tools that a cleanup removed would never come back."""
    frame = machine.frame(hook.script)
    inner = [a for a in hook.script.ancestors(node) if a.type in syntax.FUNCTIONS]
    places = [node, *inner[: inner.index(hook.function)]]
    return any(
        guard.kind == "test"
        and _is_written_by(hook, guard.node)
        and remembers_a_run(frame.at(guard.node))
        for place in places
        for guard in other_guards(frame.at(place))
    )


def _is_written_by(hook: Hook, test: Node) -> bool:
    """A flag of the hook's own, such as `cancelled`, is new on each run."""
    names = (n for n in syntax.descendants(test) if n.type in ("identifier", "this"))
    variables = (lookup(hook.script, name) for name in names)
    return not all(found and syntax.holds(hook.function, found.scope) for found in variables)


def may_be_mounted_twice(machine: Machine, hook: Hook) -> bool:
    """Its component or custom hook is used in several places, or for each item of a list."""
    script = hook.script
    owner = syntax.enclosing(script, hook.node, syntax.FUNCTIONS)
    if hook.kind == "method" or owner is None or syntax.method_name(script, owner):
        return len(machine.project.importers(script.file.path)) > 1
    uses = [use for use in uses_of(machine, Place(script, owner)) if use.kind != "exported"]
    return len(uses) > 1 or any(use.kind == "each" or _is_in_a_list(use.place) for use in uses)


def _is_in_a_list(place: Place) -> bool:
    taken = syntax.call_taking(place.script, syntax.function_around(*place))
    is_mapped = taken and syntax.callee_name(place.script, taken[0]) in syntax.ITERATORS
    return bool(is_mapped) or any(guard.kind == "loop" for guard in guards(*place))
