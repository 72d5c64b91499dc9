"""How control reaches a registration: from a page's load, an effect, or some other function."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.flow import Use, function_name, uses_of
from webmcp_lint.evaluate.machine import Frame, Place
from webmcp_lint.evaluate.terms import is_host
from webmcp_lint.source import syntax
from webmcp_lint.source.guards import Guard, guards
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script

EFFECTS = (
    *("useEffect", "useLayoutEffect", "useInsertionEffect", "useIsomorphicLayoutEffect"),
    *("onMounted", "onBeforeMount", "onActivated", "watchEffect", "onMount", "$effect"),
    "createEffect",
)
MOUNT_METHODS = ("componentDidMount", "connectedCallback", "ngOnInit", "ngAfterViewInit", "mounted")

_DEEPEST = 6
_MOST_ROUTES = 12
_RUNS_SOON = (
    "setTimeout",
    "queueMicrotask",
    "requestIdleCallback",
    "requestAnimationFrame",
    "ready",
)
_ON_LOAD = re.compile(r"""["'`](?:load|DOMContentLoaded)["'`]""")
_FEATURE_TEST = re.compile(
    r"\bmodelContext\b|typeof\s+(?:window|document|navigator)\b|readyState"
    r"|(?i:(?:supports?|has|is)_?(?:webmcp|modelcontext)(?!\w*regist))"
)


class Step(NamedTuple):
    """One call on the way, and the item of a loop that it is made for."""

    place: Place
    items: tuple[int, ...]
    # Whether every loop around it is known to run for that item.
    exact: bool

    @property
    def function(self) -> Node:
        return syntax.function_around(*self.place)


class Route(NamedTuple):
    """The steps, outermost first. `effect` is the hook's call, or the mount method."""

    steps: tuple[Step, ...]
    effect: Place | None = None

    @property
    def is_on_load(self) -> bool:
        return self.steps[0].function.type == "program"


def routes_to(frame: Frame, place: Place) -> list[Route]:
    return list(islice(_climb(frame, place, ()), _MOST_ROUTES))


def _climb(
    frame: Frame,
    place: Place,
    below: tuple[Step, ...],
    item: tuple[int | None, bool] = (None, True),
) -> Iterator[Route]:
    script, node = place
    loops = [frame.env.find(g.node) for g in guards(script, node) if g.kind == "loop"]
    positions = [item[0], *(loop.position for loop in loops if loop)]
    exact = item[1] and all(loop and loop.exact for loop in loops)
    steps = (Step(place, tuple(p for p in positions if p is not None), exact), *below)
    function = syntax.function_around(script, node)
    name = function_name(script, function) or ""
    if name in MOUNT_METHODS:
        yield Route(steps, Place(script, function))
        return
    binding = frame.env.find(function)
    if binding and binding.caller and binding.caller.node.type not in syntax.JSX_TAGS:
        if len(steps) <= _DEEPEST:
            yield from _climb(frame, binding.caller, steps, (binding.position, binding.exact))
            return
    is_top = function.type == "program" or name[:1].isupper() or len(steps) > _DEEPEST
    uses = [] if is_top else uses_of(frame.machine, Place(script, function))
    uses = [use for use in uses if all(use.place != step.place for step in steps)]
    for use in uses:
        if use.kind == "callback" and syntax.callee_name(*use.place) in EFFECTS:
            yield Route(steps, use.place)
        elif use.kind != "callback" or _runs_soon(use):
            yield from _climb(frame, use.place, steps, (None, use.kind != "each"))
        else:
            yield Route(steps)
    if not uses:
        yield Route(steps)


def _runs_soon(use: Use) -> bool:
    script, call = use.place
    name = syntax.callee_name(script, call)
    if name == "addEventListener":
        return bool(_ON_LOAD.fullmatch(script.text(syntax.arguments(call)[0])))
    return name in _RUNS_SOON


def conditions(frame: Frame, place: Place) -> list[Guard]:
    """The guards of a call, less its loops and its tests for the API."""
    machine, at = frame.machine, frame.machine.at(place.script)
    return machine.once(
        machine.root.memo,
        ("conditions", place),
        lambda: [g for g in guards(*place) if g.kind != "loop" and not is_feature_test(at, g)],
        [],
    )


def is_feature_test(frame: Frame, guard: Guard) -> bool:
    if guard.kind != "test":
        return False
    return all(_tests_for_api(frame, leaf) for leaf in _leaves(frame.script, guard.node))


def mentions_feature_test(frame: Frame, guard: Guard) -> bool:
    leaves = _leaves(frame.script, guard.node) if guard.kind == "test" else []
    return any(
        _tests_for_api(frame, leaf) for leaf in leaves if "typeof window" not in frame.text(leaf)
    )


def _leaves(script: Script, test: Node) -> list[Node]:
    found = []
    pending = [test]
    while pending:
        for node in syntax.chain(pending.pop(), ("&&", "||")):
            if node.type == "unary_expression":
                pending.append(syntax.field(node, "argument"))
            elif syntax.operator(node) in (
                "===",
                "!==",
                "==",
                "!=",
            ) and "typeof" not in script.text(node):
                pending.append(syntax.field(node, "left"))
            else:
                found.append(node)
    return found


def _tests_for_api(frame: Frame, leaf: Node) -> bool:
    script = frame.script
    text = script.text(leaf)
    if _FEATURE_TEST.search(text) or re.search(r"\.(?:registerTool|provideContext)\b(?!\()", text):
        return True
    if leaf.type not in ("identifier", "member_expression"):
        return False
    variable = lookup(script, leaf) if leaf.type == "identifier" else None
    start = variable and variable.holder.child_by_field_name("value")
    if variable and start and _FEATURE_TEST.search(variable.script.text(start)[:300]):
        return True
    is_prop = (
        variable and variable.kind == "parameter" and not re.search(r"(?i)mc|context|ctx", text)
    )
    return not is_prop and is_host(frame.attempt(leaf), "context", "method")
