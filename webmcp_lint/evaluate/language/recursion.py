"""A function that calls itself on the parts of an unknown value, such as a fetched schema."""

from itertools import takewhile

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.terms import Container, Func, Term, identity, is_opaque, options
from webmcp_lint.evaluate.language import control
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax


def descends_into(inside: list[Point], function: Func, given: Binding) -> Unknown | None:
    """The unknown value that a function calls itself on, if nothing known decides how often.

    `inside` has the calls on the way that stand in the function, innermost first.
    """
    if not _is_undecided(inside, function):
        return None
    frame = inside[0].frame
    outer = frame.env.find(function.node)
    names = (frame.text(syntax.pattern_of(p)) for p in syntax.parameters(function.node))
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
    # Other kinds say that the code never runs, and so are passed over in silence.
    return found and (found if found.kind == "fetched" else found._replace(kind="dynamic"))


def _is_undecided(inside: list[Point], function: Func) -> bool:
    """Whether a test or a loop that is not decided lies between its start and the call."""
    for call in inside:
        envs = takewhile(lambda link: link[0] != function.node, call.frame.env.links())
        if control.conditions(call) or any(env.binding.certainty != "sure" for _, env in envs):
            return True
        if syntax.owner_around(*call.place) == function.node:
            break
    return False


def _is_data_for(function: Func, term: Term) -> bool:
    """An object that the function walks, unlike a path or a set that it keeps on the way."""
    return isinstance(term, Container) and not (
        term.origin and function.span.contains(term.origin.point.span)
    )
