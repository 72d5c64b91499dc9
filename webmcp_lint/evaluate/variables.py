"""The value of a name: its declaration, its caller or its item, and every later write."""

import re

from tree_sitter import Node

from webmcp_lint.evaluate import classes, modules, mutation, writes
from webmcp_lint.evaluate.bindings import bound_arguments, function_bindings, loop_bindings
from webmcp_lint.evaluate.containers import argument
from webmcp_lint.evaluate.machine import Binding, Env, Fork, Frame
from webmcp_lint.evaluate.patterns import destructure
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Arr,
    Choice,
    Gap,
    Host,
    Lazy,
    Obj,
    Prim,
    Term,
    given_at,
)
from webmcp_lint.evaluate.text import placeholder
from webmcp_lint.source.scopes import Variable, lookup
from webmcp_lint.source.syntax import FUNCTIONS, enclosing, field, holds, parameters, pattern_of

_CONTEXT_TYPE = re.compile(r":\s*(?:\w+\.)?(?:WebMCP|WebMcp)?ModelContext(?:API|Api|Like)?\b")


def read(frame: Frame, node: Node) -> Term:
    if frame.script.placeholders and frame.script.is_templated(node):
        return placeholder(frame.span(node))
    variable = lookup(frame.script, node)
    if variable is None:
        return modules.global_value(frame, frame.text(node), frame.span(node))
    if chosen := frame.env.find(variable.node):
        return chosen.values[0].get()
    term = value_of(frame, variable, node)
    if isinstance(term, Choice) and not variable.is_top_level:
        home = _home(frame, variable).env
        if home.is_open and sum(isinstance(option, Obj) for option in term.options) > 1:
            # One of several definitions: take each in turn, so that its fields stay together.
            each = [Binding([Lazy.of(option)], exact=False) for option in term.options]
            raise Fork(variable.node, home, lambda _: each)
    return term


def value_of(frame: Frame, variable: Variable, read_at: Node | None) -> Term:
    """The value that the variable has at `read_at`, or else once all its writes are done."""
    machine, home = frame.machine, _home(frame, variable)
    function = variable.scope
    if function.type not in FUNCTIONS:
        function = enclosing(variable.script, function, FUNCTIONS) or variable.script.root
    # A function that calls itself has each of its variables once in each call.
    key = variable.node.id, id(home.env.find(function))
    cycle: Term = Gap(f"`{variable.name}` is defined in terms of itself", home.span(variable.node))

    initial = machine.remember(home.env.memo, key, lambda: _initial(home, variable), cycle)
    same_script = read_at is not None and frame.script is variable.script
    applied = writes.seen_from(home, variable, initial, read_at if same_script else None)
    if not applied:
        return initial
    return machine.remember(
        home.env.memo,
        (*key, *(write.node.id for write in applied)),
        lambda: mutation.apply_all(home, initial, applied, variable.scope),
        initial if isinstance(initial, Obj) else cycle,
    )


def _home(frame: Frame, variable: Variable) -> Frame:
    """The outermost frame in which the variable still has the same value."""
    in_loop = variable.kind == "loop" or variable.scope.type == "for_statement"
    if variable.is_top_level and not in_loop:
        return frame.machine.at(variable.script)
    env: Env = frame.env
    while env.parent and env is not env.world:
        if env.scope is not None and holds(env.scope, variable.node):
            break
        env = env.parent
    return frame.machine.at(variable.script, env)


def _initial(frame: Frame, variable: Variable) -> Term:
    span, holder = frame.span(variable.node), variable.holder
    match variable.kind:
        case "import":
            return modules.imported(frame, variable)
        case "declaration" if holder.type == "internal_module":
            return modules.typescript_namespace(frame, holder)
        case "declaration":
            return frame.value(holder)
        case "parameter":
            return _typed(frame, holder, _parameter(frame, variable))
        case "loop":
            return _item(frame, variable, field(holder, "left"))
        case "variable" if variable.scope.type == "for_statement":
            return _item(frame, variable, field(holder, "name"))
        case "variable" if value := holder.child_by_field_name("value"):
            term = destructure(frame, field(holder, "name"), variable.node, frame.value(value))
            return _typed(frame, holder, term)
        case "variable":
            return Prim(UNDEFINED, span)
    return Gap("it is caught at run time", span)


def _parameter(frame: Frame, variable: Variable) -> Term:
    function, span = variable.scope, frame.span(variable.node)
    binding = frame.env.find(function)
    if binding is None:
        return frame.machine.over(
            frame,
            function,
            lambda world: function_bindings(frame.within(world), function),
            lambda bound: _parameter(bound, variable),
        )
    binding = bound_arguments(frame, binding)
    position = parameters(function).index(variable.holder)
    if pattern_of(variable.holder).type == "rest_pattern":
        rest = [lazy.get() for lazy in binding.values[position:]]
        term: Term = Arr([*rest, binding.rest] if binding.rest else rest, span, not binding.rest)
    else:
        term = argument(binding, position, span)
        if position < len(binding.values):
            term = given_at(term, binding.values[position].span)
    return destructure(frame, variable.holder, variable.node, term)


def _item(frame: Frame, variable: Variable, pattern: Node) -> Term:
    loop = variable.scope
    binding = frame.env.find(loop)
    if binding is None:
        return frame.machine.over(
            frame,
            loop,
            lambda world: loop_bindings(frame.within(world), loop),
            lambda bound: _item(bound, variable, pattern),
        )
    term = argument(binding, 0, frame.span(pattern))
    return destructure(frame, pattern, variable.node, given_at(term, term.span))


def _typed(frame: Frame, holder: Node, term: Term) -> Term:
    """Where the value cannot be followed, its TypeScript type may still say what it is."""
    annotation = holder.child_by_field_name("type")
    if annotation is None or not isinstance(term, Gap):
        return term
    if _CONTEXT_TYPE.match(frame.text(annotation)):
        return Host("context", frame.span(holder))
    return classes.instance_of_type(frame, annotation) or term
