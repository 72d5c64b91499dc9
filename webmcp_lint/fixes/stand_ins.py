"""The functions that a package puts in the place of the API: its own polyfill, or a patch."""

from tree_sitter import Node

from webmcp_lint.evaluate import Evaluator, Frame, Func, Place, terms
from webmcp_lint.fixes.workshop import Workshop
from webmcp_lint.model import standard
from webmcp_lint.source import syntax


def stand_ins(machine: Evaluator, shop: Workshop) -> list[Place]:
    """The first parameter of each function that the package puts under a name of the API."""
    if "stand-ins" not in shop.memo:
        project = shop.project
        paths = project.mentioning(standard.ENTRY_POINT)
        own = [path for path in paths if project.packages.root_of_file(path) == shop.package.root]
        shop.memo["stand-ins"] = [
            Place(function.frame.script, syntax.pattern_of(parameter))
            for name in (standard.REGISTER, standard.PROVIDE)
            for script in project.scripts_naming(name, own)
            for token in script.words(name)
            for function in _given_under(machine.frame(script), token)
            for parameter in syntax.parameters(function.node)[:1]
        ]
    found: list[Place] = shop.memo["stand-ins"]
    return found


def _given_under(frame: Frame, key: Node) -> list[Func]:
    script = frame.script
    above = script.parent(key) or key
    if above.type == "method_definition":
        return [Func(frame, above)]
    assignment = syntax.assignment_to(script, above) if above.type in syntax.MEMBERS else None
    value = {"object": key, "pair": above.child_by_field_name("value")}.get(above.type)
    value = assignment.child_by_field_name("right") if assignment else value
    found = terms.options(frame.ask(value)) if value else []
    return [term for term in found if isinstance(term, Func)]
