"""How a registration keeps up with React's renders: too seldom, or too often."""

from collections.abc import Iterator, Sequence

from webmcp_lint.discover.lifecycle.captures import Capture, Source, captures, name_read, source_key
from webmcp_lint.discover.lifecycle.conditions import other_guards
from webmcp_lint.discover.lifecycle.dependencies import (
    Dependencies,
    dependencies_of,
    made_each_render,
    triggers,
)
from webmcp_lint.discover.lifecycle.latches import latch_on
from webmcp_lint.discover.lifecycle.origins import memos_around, renders
from webmcp_lint.discover.lifecycle.routes import Route
from webmcp_lint.discover.lifecycle.teardown import name_of
from webmcp_lint.evaluate import Point, call_chain, reactivity_of
from webmcp_lint.model.lifecycle import Churn, StaleRead
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

_COMPILER = "babel-plugin-react-compiler"


def listed_effect(route: Route) -> Point | None:
    effect = route.effect
    is_call = effect is not None and effect.node.type == "call_expression"
    return effect if effect and is_call and reactivity_of(effect) == "listed" else None


def stale_in_effect(
    execute: Point, captured: list[Capture], tool: str | None, route: Route
) -> Iterator[StaleRead]:
    effect = listed_effect(route)
    given = syntax.arguments(effect.node) if effect else []
    if effect and given:
        latch = latch_on(route)
        for capture in _handed_over(execute, captured, effect.frame.at(given[0])):
            if latch:
                yield StaleRead(
                    "latched", latch.span, tool, capture.read.span, name_read(capture.read)
                )
            else:
                yield from _unlisted(capture, tool, [effect])


def stale_in_hook(
    execute: Point, captured: list[Capture], tool: str | None, hook: Point
) -> Iterator[StaleRead]:
    """A library's hook calls the latest `execute`, which a memo may still hold back."""
    for capture in _handed_over(execute, captured, hook):
        yield from _unlisted(capture, tool, [])


def _handed_over(execute: Point, captured: list[Capture], registering: Point) -> Iterator[Capture]:
    """What `execute` reads of the render that registers it, and not of one that stored it."""
    reached = registering.machine.once(
        registering.frame.env.memo,
        ("captured sources", registering.node.id),
        lambda: {source_key(capture.source) for capture in captures(registering)},
        set[Source](),
    )
    around = tuple(memo for at in call_chain(execute) for memo in memos_around(at))
    for capture in captured:
        if source_key(capture.source) in reached:
            yield capture._replace(memos=(*capture.memos, *around))


def _unlisted(capture: Capture, tool: str | None, hooks: Sequence[Point]) -> Iterator[StaleRead]:
    """The first list that lacks it, from the value outwards."""
    for hook in (*sorted(capture.memos, key=lambda memo: memo.span.order), *hooks):
        listed = dependencies_of(hook)
        changes_with = triggers(listed)
        if listed and changes_with is not None and not _covers(changes_with, capture):
            read, start = capture.read, syntax.chain_start(capture.read.node)
            beside = lookup(*listed.at.place, read.script.text(start))
            is_in_scope = beside is not None and beside == lookup(read.script, start)
            yield StaleRead(
                "unlisted", listed.at.span, tool, read.span, name_read(read), is_in_scope
            )
            return


def _covers(listed: set[Source], capture: Capture) -> bool:
    """A list that has a whole parameter has its keys, and one that has a key may mean the whole."""
    place, keys = source_key(capture.source)
    return any(at == place and (own == keys or not own or not keys) for at, own in listed)


def churn(route: Route, removes: bool) -> Iterator[Churn]:
    """`removes` says whether its effect has a cleanup. Without one, that is the fault."""
    registration = route.steps[-1].at.span.first_line()
    if effect := listed_effect(route):
        if removes:
            listed = dependencies_of(effect)
            if listed is None:
                yield Churn("unlisted", name_of(effect), registration)
            else:
                yield from churn_of_list(listed, route.steps[-1].at)
    elif not route.effect and not route.listener and not route.is_on_load:
        is_sure = not any(other_guards(step.at) for step in route.steps)
        if is_sure and (step := _in_a_render(route)):
            yield Churn("render", step.frame.span(syntax.callee(step.node)), registration)


def _in_a_render(route: Route) -> Point | None:
    """The innermost call on the way that stands in the body of a component or a hook."""
    steps = (step for step in reversed(route.steps) if step.at.node.type == "call_expression")
    return next((s.at for s in steps if renders(s.at.frame.at(s.function))), None)


def churn_of_list(listed: Dependencies | None, registration: Point) -> Iterator[Churn]:
    installed = registration.machine.project.packages.dependencies(registration.span.file.path)
    for item, made in made_each_render(listed) if listed and _COMPILER not in installed else ():
        yield Churn("dependency", item.span, registration.span.first_line(), made.span.first_line())
