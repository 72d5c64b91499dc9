"""Each question about what a handler does, asked of one walk."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from webmcp_lint.discover.handlers.effects import effect_of, posted_to, writes_of
from webmcp_lint.discover.handlers.leaks import leaks_of
from webmcp_lint.discover.handlers.navigation import early_navigations
from webmcp_lint.discover.handlers.replies import unchecked_replies
from webmcp_lint.discover.handlers.sinks import sinks_of
from webmcp_lint.discover.handlers.success import false_successes
from webmcp_lint.discover.handlers.throws import throws_of
from webmcp_lint.discover.handlers.walk import Walk
from webmcp_lint.evaluate import LimitError, Point
from webmcp_lint.model import limits
from webmcp_lint.model.handlers import Conduct

Fact = TypeVar("Fact")


def conduct_of(execute: Point, direct_throws: list[Point]) -> Conduct:
    walk = Walk(execute)

    def some(facts: Iterable[Fact]) -> tuple[Fact, ...]:
        """A costly question keeps what it has found, and leaves the others their steps."""
        found: list[Fact] = []
        with suppress(LimitError):
            execute.machine.on_budget(limits.STEPS_PER_WALK, lambda: found.extend(facts))
        return tuple(dict.fromkeys(found))

    doubted = some(false_successes(walk))
    replies = (r for r in unchecked_replies(walk) if all(r.span != d.span for d in doubted))
    return Conduct(
        effect=next(iter(some(map(effect_of, [walk]))), "unknown"),
        writes=some(writes_of(walk)),
        posts=some(posted_to(walk)),
        navigations=some(early_navigations(walk)),
        throws=some(throws_of(walk, direct_throws)),
        replies=some(replies),
        false_successes=doubted,
        sinks=some(sinks_of(walk)),
        leaks=some(leaks_of(walk)),
    )
