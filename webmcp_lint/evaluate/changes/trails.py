"""Where an object goes from where it is made, and which places on its way may change it.

A trail is followed forwards through the syntax, for all runs at once. Whatever is not known to
leave the object alone counts as an escape. `history` then checks each place in each of its runs.
"""

from webmcp_lint.evaluate.changes.positions import Export, Next, Position, Step, Touch, escape
from webmcp_lint.evaluate.changes.steps import next_of
from webmcp_lint.evaluate.core.hooks import ANY_DEPTH
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.modules.readers import importers_of
from webmcp_lint.model import limits

_LONGEST_PATH = 8
_DEEP = 5


def follow(machine: Machine, start: Position) -> tuple[list[Touch], list[Position]]:
    """The touches that a position leads to, and the results of functions at which it stops."""
    memo = machine.root.memo
    # The objects of one literal, or of one list, soon join one trail, which is followed once.
    for _ in range(limits.VALUE_DEPTH):
        onward = _onward(machine, start)
        if len(onward) != 1 or not isinstance(onward[0], Position) or onward[0].is_result:
            break
        start = onward[0]
    if not onward:
        return [], []

    def find() -> tuple[list[Touch], list[Position]]:
        found: dict[Next, None] = {start: None}
        _walk(machine, [start], found, limits.TRAIL_LENGTH)
        exports = [step for step in found if isinstance(step, Export)]
        if exports and machine.is_rough:
            machine.cut_short()
        if len(found) > limits.TRAIL_LENGTH:
            found[escape(start, start.node)] = None
        elif exports and (machine.is_rough or not _walk_importers(machine, exports, found)):
            found.update(
                {escape(e.start, e.start.node)._replace(kind="lost"): None for e in exports}
            )
        touches = [step for step in found if isinstance(step, Touch)]
        return touches, [step for step in found if isinstance(step, Position) and step.is_result]

    nothing: tuple[list[Touch], list[Position]] = [], []
    return machine.once(memo, ("trail", start), find, nothing)


def _walk(machine: Machine, pending: list[Position], found: dict[Next, None], most: int) -> None:
    for position in pending:
        if len(found) > most:
            return
        machine.spend(1, position.script.extent)
        for step in _onward(machine, position):
            if step not in found:
                found[step] = None
                pending += [step] if isinstance(step, Position) and not step.is_result else []


def _walk_importers(machine: Machine, exports: list[Export], found: dict[Next, None]) -> bool:
    """Go on in the files that import it. False if that leads too far."""
    most, seen = len(found) + limits.FAR_TRAIL_LENGTH, set(exports)
    while exports:
        starts = [
            _shortened(Position(*place, (key, *export.path) if key else export.path))
            for export in exports
            for place, key in importers_of(machine, export.file, export.name)
        ]
        found.update(dict.fromkeys(starts))
        # Each use of an import is looked at, however many there are.
        most += 4 * len(starts)
        _walk(machine, starts, found, most)
        if len(found) > most:
            return False
        exports = [step for step in found if isinstance(step, Export) and step not in seen]
        seen.update(exports)
    return True


def _onward(machine: Machine, position: Position) -> list[Next]:
    known: list[Next] | None = machine.root.memo.get(position)
    if known is not None:
        return known

    def find() -> list[Next]:
        # An object that lies deep in another is not worth a search for each callback's source.
        # Not `searching_callers`, as this is the most frequent step of all.
        before, machine.seeks_callers = machine.seeks_callers, len(position.path) < _DEEP
        try:
            found = list(next_of(Step(machine, position)))
        finally:
            machine.seeks_callers = before
        return [_shortened(step) if isinstance(step, Position) else step for step in found]

    return machine.once(machine.root.memo, position, find, [])


def _shortened(step: Position) -> Position:
    if len(step.path) <= _LONGEST_PATH:
        return step
    return step._replace(path=(*step.path[: _LONGEST_PATH - 1], ANY_DEPTH))
