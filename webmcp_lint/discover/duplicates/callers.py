"""The places that run or render one function, each in a frame in which it is that function."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import (
    Binding,
    Frame,
    Func,
    Outside,
    Place,
    Point,
    Use,
    role_of,
    runs_of,
    uses_of,
)
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

# tag     it is rendered
# call    it is called or constructed
# each    it is run for each item of a list
# effect  it is run when its component is mounted
# memo    its result is the call's
# later   it is run by a timer or a promise
How = Literal["tag", "call", "each", "effect", "memo", "later"]

_LAZY = {("react", "lazy"), ("preact/compat", "lazy"), ("next/dynamic", "default")}


class Caller(NamedTuple):
    at: Point
    how: How
    # The run that the function's own frame has.
    bound: Binding | None = None


def callers_of(function: Point) -> Iterator[Caller]:
    run = function.frame.env.find(function.node)
    uses = uses_of(function.machine, function.place)
    only = run.caller.place if run and run.caller else None
    for use in (use for use in uses if only is None or use.place == only):
        script, node = use.place
        is_own = script is function.script and syntax.holds(function.node, node)
        is_skipped = use.is_guessed or (is_own and node.type not in syntax.JSX_TAGS)
        how = None if is_skipped else _how(function.machine.at(use.place), use)
        if how and run and run.caller:
            yield Caller(run.caller, how, run)
        elif how:
            yield from (Caller(frame.at(node), how) for frame in _frames(function, use))
    if not uses:
        yield from (Caller(tag, "tag") for tag in _lazy_tags(function))


def _how(call: Point, use: Use) -> How | None:
    if use.kind == "call":
        return "tag" if call.node.type in syntax.JSX_TAGS else "call"
    if use.kind in ("each", "then"):
        return "each" if use.kind == "each" else "later"
    if use.kind != "callback":
        return None
    called = call.frame.ask(syntax.callee(call.node))
    if isinstance(called, Outside) and called.name == "Array.from":
        return "each"
    if isinstance(called, Outside) and called.path[-1:] == ("useMemo",):
        return "memo"
    role = role_of(call)
    return "effect" if role == "effect" else "later" if role == "timer" else None


def _frames(function: Point, use: Use) -> list[Frame]:
    """A helper that is handed the function is handed others too, by its other callers."""

    def is_ours(frame: Frame) -> bool:
        with frame.machine.roughly():
            found = frame.ask(use.value)
        is_same = isinstance(found, Func) and found.node == function.node
        return is_same and isinstance(found, Func) and found.frame.env.may_be(function.frame.env)

    near = function.frame.around(use.place.node, use.place.script)
    if use.value == function.node or is_ours(near):
        return [near]
    return list(filter(is_ours, runs_of(function.machine, use.place, [use.value])))


def _lazy_tags(function: Point) -> Iterator[Point]:
    """Those of a default export that `lazy` or Next's `dynamic` is given with `import()`."""
    machine, path = function.machine, function.script.file.path
    statement = syntax.top_statement(*function.place)
    is_outermost = syntax.function_around(*function.place).type == "program"
    if not (is_outermost and _is_default_export(function.place, statement)):
        return
    project = machine.project
    loading = {*project.mentioning("lazy"), *project.mentioning("dynamic")}
    importers = [other for other in project.importers(path) if other in loading] if loading else []
    for script in project.scripts_naming("import(", importers):
        for loader in _loaders(script, path, function):
            variable = lookup(script, syntax.field(syntax.in_context(script, loader)[1], "name"))
            tags = (
                syntax.call_of(script, use) for use in (references(variable) if variable else ())
            )
            yield from (
                machine.at(Place(script, t)) for t in tags if t and t.type in syntax.JSX_TAGS
            )


def _is_default_export(function: Place, statement: Node) -> bool:
    script, name = function.script, syntax.function_name(*function)
    exports = (script.parent(token) for token in script.words("default"))
    values = (export.child_by_field_name("value") for export in exports if export)
    return syntax.has_token(statement, "default") or any(
        v and script.text(v) == name for v in values
    )


def _loaders(script: Script, path: str, function: Point) -> Iterator[Node]:
    """Each `lazy(() => import(path))` that a variable is declared as."""
    machine = function.machine
    for call in filter(
        None,
        (syntax.enclosing(script, word, ("call_expression",)) for word in script.words("import")),
    ):
        name = next((syntax.string_value(script, given) for given in syntax.arguments(call)), None)
        _, loader = syntax.in_context(script, call)
        taken = syntax.call_taking(script, loader) if loader.type == "arrow_function" else None
        if taken and name and machine.project.resolver.module(name, script.file.path) == path:
            called = machine.frame(script).ask(syntax.callee(taken[0]))
            export = (
                (called.module, (called.path or ("default",))[-1])
                if isinstance(called, Outside)
                else None
            )
            if (
                export in _LAZY
                and syntax.in_context(script, taken[0])[1].type == "variable_declarator"
            ):
                yield taken[0]
