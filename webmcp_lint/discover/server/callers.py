"""The calls and tags that are sure to run a function, if they run themselves."""

from collections.abc import Iterator

from webmcp_lint.discover.server.unconditional import has_items, only_function
from webmcp_lint.evaluate import Func, Machine, Outside, Place, Point, uses_of
from webmcp_lint.source import syntax

# These call their first argument while a component is rendered, on the server too.
_CALL_AT_ONCE = {"react": ("useMemo", "useState"), "vue": ("watchEffect",)}
_VUE_HOOKS = ("setup", "data", "beforeCreate", "created")
_FOR_EACH_ITEM = ("forEach", "map", "flatMap")


def callers(machine: Machine, function: Place) -> Iterator[Point]:
    script, node = function
    if "generator" in node.type or syntax.has_token(node, "*"):
        return
    taken = syntax.call_taking(script, node)
    if taken and taken[1] == 0 and _calls_at_once(call := machine.frame(script).at(taken[0])):
        yield call
    for use in uses_of(machine, function):
        at = machine.at(use.place)
        if use.kind == "call" or (use.kind == "each" and _is_for_each_item(at)):
            called = only_function(at.frame.attempt(use.value))
            if called and runs(called, function):
                yield at


def _calls_at_once(call: Point) -> bool:
    called = call.frame.ask(syntax.callee(call.node))
    return isinstance(called, Outside) and any(
        called.module in (package, "") and called.name.rpartition(".")[2] in names
        for package, names in _CALL_AT_ONCE.items()
    )


def _is_for_each_item(call: Point) -> bool:
    method = syntax.callee(call.node)
    return syntax.member_name(call.script, method) in _FOR_EACH_ITEM and has_items(
        call.frame.at(syntax.member_object(method))
    )


def runs(called: Func, function: Place) -> bool:
    """It is the function, or the class that has it as its constructor."""
    is_constructor = syntax.method_name(*function) == "constructor"
    whole = syntax.enclosing(*function, syntax.CLASSES) if is_constructor else function.node
    return called.node == whole


def is_component_hook(function: Place) -> bool:
    """One of the options of a Vue file that the server calls."""
    is_vue = function.script.file.path.endswith(".vue")
    return is_vue and _is_default_export(function, _VUE_HOOKS, "defineComponent")


def is_plugin(function: Place) -> bool:
    return _is_default_export(function, (None, "setup"), "defineNuxtPlugin")


def _is_default_export(function: Place, keys: tuple[str | None, ...], wrapper: str) -> bool:
    """The function itself if a key is None, or an object that has it under one of the keys."""
    script, node = function
    key = syntax.method_name(script, node)
    value = (syntax.enclosing(script, node, ("object",)) if key else None) or node
    taken = syntax.call_taking(script, value)
    if taken and syntax.callee_name(script, taken[0]) == wrapper:
        value = taken[0]
    return key in keys and syntax.has_token(syntax.in_context(script, value)[1], "default")


def is_awaited(call: Point) -> bool:
    outer, _ = syntax.in_context(*call.place)
    around = (node for node in call.script.ancestors(call.node) if syntax.holds(outer, node))
    return any(node.type == "await_expression" for node in around)


def is_dropped(call: Point) -> bool:
    """Nothing can ever catch its promise's rejection."""
    above = syntax.in_context(*call.place)[1]
    return above.type == "expression_statement" or syntax.operator(above) == "void"
