"""Where a trail goes on when its value is given to a function, a method or a component."""

from tree_sitter import Node

from webmcp_lint.evaluate.changes import collection_trails as collections
from webmcp_lint.evaluate.changes.into_names import stored_in
from webmcp_lint.evaluate.changes.positions import Onward, Position, Step, Touch, starts_of, this_in
from webmcp_lint.evaluate.core.frames import Binding, Place
from webmcp_lint.evaluate.core.hooks import INSTANCE, ITEM, Path
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Container,
    Func,
    Host,
    Outside,
    Prim,
    Term,
    is_opaque,
    is_replaced,
    present,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import Target, constructor_function, targets
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.syntax import parts

_MAKES_FIELD = ("accessibility_modifier", "readonly")


def as_argument(step: Step, listed: Node, position: int | None, path: Path) -> Onward:
    """A `position` of None stands for any."""
    call = step.script.parent(listed)
    if call is None:
        return
    if any(node.type == "spread_element" for node in parts(listed)[:position]):
        position = None
    name = syntax.member_name(step.script, syntax.callee(call))
    for target in targets_of(step, call):
        if name in collections.KEEP_NOTHING and isinstance(target.function, Unknown):
            for way in collections.given_to_method(name, position, path):
                yield from into_callback(step, call, way)
        elif target.method is not None:
            yield from _given_to_method(step, call, target, position, path)
        elif target.skipped is None or (target.skipped and position == 0):
            yield from _as_this(step, call, target.function, position, path)
        else:
            shifted = position and position - target.skipped
            yield from _given_to(step, call, target.function, shifted, path)


def as_props(step: Step, tag: Node | None, path: Path) -> Onward:
    """Components from outside the project are taken to leave their props as they are."""
    if (
        tag is None
        or tag.type not in syntax.JSX_TAGS
        or step.script.text(syntax.callee(tag)).islower()
    ):
        return
    for component in present(step.machine.frame(step.script).attempt(syntax.callee(tag))):
        if isinstance(component, Func) and not classes.is_class(component):
            yield from _into(step, component, 0, path, tag)


def into_callback(step: Step, call: Node, way: collections.Way) -> Onward:
    if way.parameter is None:
        yield from step.at(call, way.path)
        return
    for callback in syntax.arguments(call)[:1]:
        for function in present(step.machine.frame(step.script).attempt(callback)):
            if isinstance(function, Func):
                yield from _into(step, function, way.parameter, way.path, call)
            elif known := step.machine.models.function(function):
                for path in known.carries(way.path):
                    yield from step.at(call, (ITEM, *path))
            elif not isinstance(function, Host) and not is_replaced(function):
                yield from step.escapes(call) if way.parameter == 0 else ()


def targets_of(step: Step, call: Node) -> list[Target]:
    machine, script = step.machine, step.script
    if syntax.callee(call).type == "super":
        cls = syntax.enclosing(script, call, syntax.CLASSES)
        heritage = cls and classes.parent_class(cls)
        parent = machine.frame(script).attempt(heritage or call)
        return [Target(option, Binding()) for option in present(parent)]
    found: list[Target] = []

    def find() -> Term:
        found.extend(targets(machine.at(Place(script, call))))
        return Prim(None, script.span(call))

    with machine.roughly():
        outcome = machine.attempt(find, limits.STEPS_PER_QUESTION)
    if any(isinstance(t.function, Host) and t.function.is_callable for t in found):
        # What stands in for a modelled method, such as a polyfill's, is taken to act like it.
        found = [target for target in found if not is_opaque(target.function)]
    return [target for target in found if not is_replaced(target.function)] or [
        Target(outcome if not found else found[0].function, Binding())
    ]


def _as_this(step: Step, call: Node, function: Term, position: int | None, path: Path) -> Onward:
    if isinstance(function, Func) and position == 0:
        yield from this_in(function.frame.script, function.node, path)
    elif not isinstance(function, Host) and not step.machine.models.function(function):
        yield from step.escapes(call)


def _given_to(step: Step, call: Node, function: Term, position: int | None, path: Path) -> Onward:
    if isinstance(function, Func):
        yield from _into(step, function, position, path, call)
        return
    if isinstance(function, Outside) and call.type == "new_expression":
        function = constructor_function(function)
    known = step.machine.models.function(function)
    if known is None:
        yield from step.escapes(call) if not isinstance(function, Host | Prim) else ()
        return
    if known.patch and position == 0:
        if step.is_here:
            yield Touch("patch", Place(step.script, call), step.node)
        yield from step.at(call, path)
        return
    for carried in known.carries(path):
        yield from step.at(call, carried)
        if known.patch:
            yield from stored_in(step, syntax.arguments(call)[0], carried, call)


def _given_to_method(
    step: Step, call: Node, target: Target, position: int | None, path: Path
) -> Onward:
    base, name = target.function, target.method or ""
    if isinstance(base, Func) and name == "bind":
        if position == 0:
            yield from this_in(base.frame.script, base.node, path)
        else:
            yield from _into(step, base, None, path, call)
    elif isinstance(base, Arr) or name in ("then", "catch"):
        for way in collections.given_to_method(name, position, path):
            if way.is_stored and isinstance(base, Container):
                yield from starts_of(base, way.path)
            else:
                yield from into_callback(step, call, way)


def _into(step: Step, function: Func, position: int | None, path: Path, call: Node) -> Onward:
    script, node = function.frame.script, function.node
    if classes.is_class(function):
        constructor = classes.constructor_of(script, node)
        if constructor is None:
            yield from step.escapes(call) if classes.parent_class(node) else ()
            return
        node = constructor
    if any(token.type == "identifier" for token in script.words("arguments", node)):
        yield from step.escapes(call)
    if function.bound and function.bound.values:
        position = None
    for index, parameter in enumerate(syntax.parameters(node)):
        pattern = syntax.pattern_of(parameter)
        if pattern.type == "rest_pattern" and (position is None or index <= position):
            yield Position(script, pattern, (ITEM, *path))
        elif position in (None, index):
            yield Position(script, pattern, path)
            if parameter.children and parameter.children[0].type in _MAKES_FIELD:
                yield Position(script, function.node, (INSTANCE, script.text(pattern), *path))
