"""Where a trail goes on when its value is stored: in a variable, a member or an export."""

from tree_sitter import Node

from webmcp_lint.evaluate.changes.positions import (
    Export,
    Onward,
    Position,
    Step,
    after,
    as_way,
    starts_of,
)
from webmcp_lint.evaluate.core.hooks import ANY_KEY, INSTANCE, Path
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Func,
    Obj,
    Outside,
    is_replaced,
    present,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.patterns import pattern_key
from webmcp_lint.evaluate.modules.globals import global_uses, is_global_object, sharing_globals
from webmcp_lint.evaluate.modules.readers import shared_uses
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import parts


def bound(step: Step, script: Script, pattern: Node, path: Path) -> Onward:
    """The value is given to a name, a member or a pattern."""
    kind = pattern.type
    step.binds(script, pattern, path)
    if kind in ("identifier", "shorthand_property_identifier_pattern"):
        variable = lookup(script, pattern)
        yield from (
            read_through(step, variable, path)
            if variable
            else _global(step, script.text(pattern), path)
        )
    elif kind in syntax.MEMBERS:
        name = syntax.member_name(script, pattern)
        key_to = ANY_KEY if name is None else as_way(name)
        yield from stored_in(step, syntax.member_object(pattern), (key_to, *path), pattern)
    elif kind in ("object_pattern", "array_pattern"):
        for part in parts(pattern):
            key = syntax.key_name(script, pattern_key(part)) if kind == "object_pattern" else "0"
            inner = (path or None) if part.type == "rest_pattern" else after(path, key)
            yield from bound(step, script, part, inner) if inner is not None else ()
    else:
        fields = (pattern.child_by_field_name(name) for name in ("left", "pattern"))
        inner_pattern = next(filter(None, fields), None) or next(reversed(parts(pattern)), None)
        if inner_pattern:
            yield from bound(step, script, syntax.unwrap(inner_pattern), path)


def stored_in(step: Step, holder: Node, path: Path, through: Node) -> Onward:
    for container in present(step.machine.frame(step.script).attempt(holder)):
        if isinstance(container, Func) and classes.is_class(container):
            container = classes.statics(container)
        if isinstance(container, Obj | Arr):
            yield from starts_of(container, path)
        elif is_global_object(container) and path[0] != ANY_KEY:
            yield from _global(step, path[0], path[1:])
        elif isinstance(container, Outside) and path[0] in step.machine.models.members:
            continue  # it stands in for what a model describes, and is taken to act like that
        elif not is_replaced(container):
            yield from step.escapes(syntax.assignment_to(step.script, through) or through)


def read_through(step: Step, variable: Variable, path: Path) -> Onward:
    script = variable.script
    for use in references(variable):
        if use.type != "shorthand_property_identifier_pattern":
            yield Position(script, use, path)
    if variable.is_top_level:
        yield from (Position(*place, path) for place in shared_uses(step.machine, variable))
        statement = syntax.statement_around(script, variable.node)
        if statement.type == "export_statement" and not syntax.has_token(statement, "default"):
            yield from exported(step, variable.name, path, script)


def _global(step: Step, name: str, path: Path) -> Onward:
    machine = step.machine
    for document in map(machine.project.document, sharing_globals(machine, step.script, name)):
        for script in document.scripts if document else []:
            uses = global_uses(machine, script, name, only_assigned=False)
            yield from (Position(*place, path) for place in uses)


def exported(step: Step, name: str, path: Path, script: Script | None = None) -> Onward:
    # Other files are taken to leave alone what a class keeps inside its fields' collections.
    if path[:1] != (INSTANCE,) or len(path) <= 2:
        yield Export(step.position, (script or step.script).file.path, name, path)


def exported_by_script(step: Step) -> Onward:
    """The position is CommonJS's `module`."""
    whole = after(step.path, "exports")
    if whole is not None:
        yield from exported(step, "default", whole)
    if whole and not whole[0].startswith("\0"):
        yield from exported(step, whole[0], whole[1:])
