"""The functions that a package puts in the place of the API: its own polyfill, or a patch."""

from tree_sitter import Node

from webmcp_lint.evaluate import Frame, Func, Place, terms
from webmcp_lint.fixes.readers import Readers, key_readers, machine_of
from webmcp_lint.fixes.workshop import Workshop, once_per_package
from webmcp_lint.model import standard
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax


def reads_in_stand_ins(readers: Readers, shop: Workshop) -> list[Span]:
    """Where they read the key. It costs much, as a polyfill hands a tool on to many places."""
    return [
        sight.place.span
        for path in readers.handed_over
        for parameter in _first_parameters(shop)
        for sight in key_readers(shop).of(parameter, path)
        if sight.kind == "read"
    ]


@once_per_package
def _first_parameters(shop: Workshop) -> list[Place]:
    """Of each function that the package puts under a name of the API."""
    paths = shop.own_files_with(standard.ENTRY_POINT)
    return [
        Place(function.frame.script, syntax.pattern_of(parameter))
        for name in (standard.REGISTER, standard.PROVIDE)
        for script in shop.project.scripts_naming(name, paths)
        for token in script.words(name)
        for function in _given_under(machine_of(shop).frame(script), token)
        for parameter in syntax.parameters(function.node)[:1]
    ]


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
