"""A flag that lets a registration run once, and never again."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.evaluate import Frame, Place, Point, reactivity_of
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import guards, requirements
from webmcp_lint.source.scopes import Variable, assignments, lookup, references


def latch_on(route: Route) -> Place | None:
    """The test of a flag that is only ever switched on, and only in the function that tests it."""
    for step in route.steps:
        script = step.at.script
        tests = (found for guard in guards(*step.place) for found in requirements(script, guard))
        for flag in (node for node, wanted in tests if not wanted):
            writes = list(_writes(step.at.frame.at(flag)))
            if writes and all(_switches_on(write, step.function) for write in writes):
                return Place(script, flag)
    return None


def _switches_on(write: Node | None, function: Node) -> bool:
    value = write.child_by_field_name("right") if write else None
    return bool(value and value.type == "true" and syntax.holds(function, value))


def _writes(flag: Point) -> Iterator[Node | None]:
    """To a variable of the module, or to a ref. None stands for any that cannot be seen."""
    script, node = flag.place
    name = syntax.member_object(node) if syntax.member_name(script, node) == "current" else node
    variable = lookup(script, name) if name.type == "identifier" else None
    if variable is None or variable.script is not script or script.is_instance:
        return
    if name == node:
        uses = assignments(variable) if variable.is_top_level and script.is_module else []
        yield from (syntax.assignment_to(script, use) for use in uses)
    elif is_ref(flag.frame, variable):
        yield from ref_writes(variable)


def is_ref(frame: Frame, variable: Variable) -> bool:
    start = variable.start and syntax.unwrap(variable.start)
    if start is None or start.type != "call_expression":
        return False
    return reactivity_of(frame.around(start, variable.script).at(start)) == "ref"


def ref_writes(ref: Variable) -> list[Node | None]:
    """None stands for a use that hands the ref on."""
    members = [syntax.member_on(ref.script, use) for use in references(ref)]
    writes = [syntax.assignment_to(ref.script, member) for member in members if member]
    return [*filter(None, writes), *(member for member in members if member is None)]
