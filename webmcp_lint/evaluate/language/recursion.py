"""A function that calls itself on the parts of an unknown value, such as a fetched schema."""

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.terms import Container, Func, Term, identity, is_opaque, options
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax


def descends_into(inside: Point, function: Func, given: Binding) -> Unknown | None:
    """The unknown value that a call from inside the function goes down, if nothing known does.

    No test of it is decided, so every level would call the next, and say no more than this one.
    """
    outer = inside.frame.env.find(function.node)
    names = (inside.frame.text(syntax.pattern_of(p)) for p in syntax.parameters(function.node))
    found = None
    earlier = (outer and outer.values) or ()
    for name, before, now in zip(names, earlier, given.values or (), strict=False):
        if now.span.text == name:
            continue
        old, new = before.get(), now.get()
        if identity(old) != identity(new) and _is_data_for(function, new):
            return None
        if found is None and any(map(is_opaque, options(old))):
            found = next((o for o in options(new) if isinstance(o, Unknown)), None)
    return found


def _is_data_for(function: Func, term: Term) -> bool:
    """An object that the function walks, unlike a path or a set that it keeps on the way."""
    return isinstance(term, Container) and not (
        term.origin and function.span.contains(term.origin.point.span)
    )
