"""Every way through a submit handler's statements, with what has become of the event on each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.discover.forms.answers.conditions import (
    Checks,
    is_only_defensive,
    treats_all_alike,
)
from webmcp_lint.discover.forms.answers.waits import Wait
from webmcp_lint.evaluate import Frame, LimitError, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.syntax import field

_DEEPEST = 100
_NOT_RUN = syntax.FUNCTIONS | syntax.CLASSES


class Path(NamedTuple):
    # Where the submission was surely cancelled.
    cancelled: Span | None = None
    may_be_cancelled: bool = False
    has_answered: bool = False
    # Code that cannot be followed has the event.
    is_handed_on: bool = False
    wait: Wait = Wait.BRIEF
    waited_at: Span | None = None
    # It has passed a test that may be there to tell people from agents.
    is_doubtful: bool = False
    # It has passed a test that may never come out so on this way.
    is_unlikely: bool = False
    is_after_throw: bool = False
    # The `return` or the test by which it has gone past an answer.
    left_at: Span | None = None
    jump: Literal["", "return", "throw", "break"] = ""


Paths = list[Path]


def joined(*groups: Iterable[Path]) -> Paths:
    return list(dict.fromkeys(path for group in groups for path in group))


def _doubtful(paths: Paths) -> Paths:
    return joined(path._replace(is_doubtful=True) for path in paths)


def rejoined(before: Paths, after: Paths) -> Paths:
    """Where all ways meet again, it no longer matters which was taken."""
    if any(path.jump for path in after) or any(path.is_doubtful for path in before):
        return after
    return joined(path._replace(is_doubtful=False) for path in after)


class PathWalk(ABC):
    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self._depth = 0

    @abstractmethod
    def effect(self, frame: Frame, node: Node, paths: Paths) -> Paths:
        """What the node itself does, once its parts have run."""

    def run(self, frame: Frame, node: Node | None, paths: Paths) -> Paths:
        live = [path for path in paths if not path.jump]
        if node is None or not live or node.type in _NOT_RUN or not node.child_count:
            return paths
        frame.machine.spend(len(live), frame.span(node))
        if self._depth > _DEEPEST:
            raise LimitError("it is nested too deeply", frame.span(node))
        self._depth += 1
        after = self._step(frame, node, live)
        self._depth -= 1
        return joined((path for path in paths if path.jump), after)

    def _step(self, frame: Frame, node: Node, paths: Paths) -> Paths:
        kind, sign = node.type, syntax.operator(node)
        if kind in ("if_statement", "ternary_expression"):
            arms = field(node, "consequence"), node.child_by_field_name("alternative")
            return self._choice(frame, field(node, "condition"), arms, paths)
        if kind == "binary_expression" and sign in ("&&", "||", "??"):
            right = field(node, "right")
            arms_of_sign = (right, None) if sign == "&&" else (None, right)
            return self._choice(frame, field(node, "left"), arms_of_sign, paths, sign == "??")
        if kind == "try_statement":
            return self._try(frame, node, paths)
        if kind in syntax.LOOPS or kind in ("switch_statement", "labeled_statement"):
            return self._with_breaks(frame, node, paths)
        for part in syntax.parts(node):
            paths = self.run(frame, part, paths)
        live = [path for path in paths if not path.jump]
        done = self.effect(frame, node, live) if live else []
        if kind == "return_statement":
            done = [path._replace(jump="return", left_at=frame.span(node)) for path in done]
        elif kind in syntax.JUMPS:
            jump: Literal["throw", "break"] = "throw" if kind == "throw_statement" else "break"
            done = [path._replace(jump=jump) for path in done]
        return joined((path for path in paths if path.jump), done)

    def _choice(
        self,
        frame: Frame,
        test: Node,
        arms: tuple[Node | None, Node | None],
        paths: Paths,
        is_on_null: bool = False,
    ) -> Paths:
        paths, value = self.run(frame, test, paths), frame.ask(test)
        outcome = terms.truth(value)
        if is_on_null and outcome is False and terms.present(value):
            outcome = True if terms.present(value) == terms.options(value) else None
        if outcome is not None:
            return self.run(frame, arms[not outcome], paths)
        at = frame.at(test)
        # The test may look at whether one of these ways was taken, and then not all pairs exist.
        is_tangled = len({(bool(path.cancelled), path.has_answered) for path in paths}) > 1
        before = paths if treats_all_alike(at) else _doubtful(paths)
        sides = []
        for arm, side in zip(arms, (True, False), strict=True):
            is_unlikely = is_tangled or is_only_defensive(at, side, self._checks)
            taken = (p._replace(is_unlikely=p.is_unlikely or is_unlikely) for p in before)
            sides.append(self.run(frame, arm, joined(taken)))
        after = joined(*sides)
        if any(path.has_answered for path in after):
            passed = frame.span(syntax.unwrap(test))
            after = [p if p.jump or p.left_at else p._replace(left_at=passed) for p in after]
        return rejoined(paths, after)

    def _try(self, frame: Frame, node: Node, paths: Paths) -> Paths:
        after = self.run(frame, field(node, "body"), paths)
        if handler := node.child_by_field_name("handler"):
            # Whatever the body does may or may not have been done when it throws.
            thrown = (
                path._replace(jump="", is_doubtful=True, is_unlikely=True, is_after_throw=True)
                for path in joined(paths, after)
            )
            caught = self.run(frame, field(handler, "body"), joined(thrown))
            after = joined((path for path in after if path.jump != "throw"), caught)
        if finalizer := node.child_by_field_name("finalizer"):
            after = joined(
                last if last.jump else last._replace(jump=path.jump)
                for path in after
                for last in self.run(frame, finalizer, [path._replace(jump="")])
            )
        return after

    def _with_breaks(self, frame: Frame, node: Node, paths: Paths) -> Paths:
        """A loop, a `switch` or a label: each part of its body may be skipped, or run again."""
        body = field(node, "body")
        for part in syntax.parts(node):
            paths = self.run(frame, part, paths) if part != body else paths
        is_switch = body.type == "switch_body"
        rounds = syntax.parts(body) if is_switch else [body] * (1 + (node.type in syntax.LOOPS))
        is_skippable = node.type != "do_statement" and not any(
            case.type == "switch_default" for case in rounds
        )
        start, latest = _doubtful(paths), Paths()
        ends = start if is_skippable else []
        for part in rounds:
            done = self.run(frame, part, joined(start, latest))
            ends = joined(ends, (path for path in done if path.jump or not is_switch))
            goes_on = ("",) if is_switch else ("", "break")
            latest = [path._replace(jump="") for path in done if path.jump in goes_on]
        landed = (p._replace(jump="") if p.jump == "break" else p for p in joined(ends, latest))
        return rejoined(paths, joined(landed))
