"""An object as it is at one moment: as it was made, with the changes that come before."""

from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate.changes import history, trails
from webmcp_lint.evaluate.changes.changed_lists import changed_list
from webmcp_lint.evaluate.changes.changed_objects import changed_object
from webmcp_lint.evaluate.changes.history import Done, Write
from webmcp_lint.evaluate.changes.order import Home
from webmcp_lint.evaluate.changes.positions import Position, Touch, starts_of
from webmcp_lint.evaluate.core.frames import Binding, Env, Frame, Point
from webmcp_lint.evaluate.core.hooks import ANY_DEPTH, ANY_KEY, INSTANCE, ITEM, RESULT, Path
from webmcp_lint.evaluate.core.machine import LimitError, Machine, NeedsCallersError
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Container,
    Func,
    Instance,
    Lazy,
    Module,
    Obj,
    Several,
    Term,
    is_opaque,
    options,
    present,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import activation, call_chain
from webmcp_lint.evaluate.language.runs import runs
from webmcp_lint.evaluate.modules import imports
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup

# The runs of one touch, by the place at which what each reaches was made. None is for anything.
_Aims = dict[int | None, list[tuple[Point, Term, bool]]]


def contents(read: Point, term: Term, key: str | None) -> Term:
    if isinstance(term, Several):
        return type(term)([contents(read, option, key) for option in term.options], term.span)
    if isinstance(term, Module):
        return imports.as_object(read, term)
    if not isinstance(term, Obj | Arr):
        return term
    touches = [t for t in _touches(term) if key is None or t.key in (None, key, "__proto__")]
    if isinstance(term, Obj):
        touches = [touch for touch in touches if touch.kind != "method"]
    now = _changed(read, term, touches, key) if touches else term
    return _with_getters(read, term, now, key) if isinstance(now, Obj) else now


def _with_getters(read: Point, this: Term, now: Obj, key: str | None) -> Obj:
    keys = [key] if key in now.entries else [] if key else now.entries
    getters = [name for name in keys if now.entries[name].accessor]
    result = now.copy() if getters else now

    def called(getter: Lazy) -> Lazy:
        return Lazy(lambda: read.machine.call(read, getter.get(), Binding(this=this)), getter.span)

    for name in getters:
        entry = now.entries[name]
        result.entries[name] = entry._replace(lazy=called(entry.lazy), accessor=False)
    return result


def _touches(term: Container) -> list[Touch]:
    if term.origin is None:
        return []
    made = term.origin.point
    machine, memo = made.machine, made.frame.env.memo
    key = "touches", made.node.id, term.origin.path, len(term.holders)
    known: list[Touch] | None = memo.get(key)
    if known is not None:
        return known

    def find() -> list[Touch]:
        found: dict[Touch, None] = {}
        if not machine.aside(lambda: search(found), made.script):
            found[Touch("lost", made.place, made.node)] = None
        return list(found)

    def search(found: dict[Touch, None]) -> bool:
        pending = starts_of(term)
        seen, elsewhere = set(pending), 0
        while pending:
            touches, results = trails.follow(machine, pending.pop())
            found.update(dict.fromkeys(touches))
            new = {_returned_to(made, result) for result in results} - seen
            seen |= new
            pending += sorted(new, key=lambda position: position.node.start_byte)
            elsewhere += sum(
                p.script.file is not made.script.file for p in new if p.path[:1] == (RESULT,)
            )
            if elsewhere > limits.RETURNS_IN_OTHER_FILES:
                return False
        return True

    return machine.once(memo, key, find, [])


def _returned_to(made: Point, result: Position) -> Position:
    """A function that makes the object returns it to its own caller. Others, to any of theirs."""
    for point in call_chain(made):
        binding = activation(point)
        if binding and binding.caller and syntax.function_around(*point.place) == result.node:
            caller = binding.caller
            is_direct = binding.position is None and binding.timing == "now"
            if is_direct and caller.node.type == "call_expression":
                return Position(*caller.place, result.path)
    return Position(result.script, result.node, (RESULT, *result.path))


def _changed(read: Point, term: Obj | Arr, touches: list[Touch], key: str | None) -> Obj | Arr:
    home = _home(term)
    touches = [
        t for t in touches if t.kind == "lost" or not history.is_plainly_after(t.place, read, home)
    ]
    if not touches:
        return term

    def find() -> Obj | Arr:
        writes: list[Write[Touch]] = []
        unplaced: list[Done[Touch]] = []
        for touch in touches:
            found = None if touch.kind == "lost" else _writes(term, touch, home)
            writes += found or ()
            if found is None:
                unplaced.append(_at_any_time(read.machine, touch))
        done = history.done_before(read, writes, home, isinstance(term, Arr)) if writes else []
        done = [each for each in done if _counts(each, term, read)] + unplaced
        return after(done) if done else term

    def after(done: list[Done[Touch]]) -> Obj | Arr:
        return (
            changed_list(term, done) if isinstance(term, Arr) else changed_object(term, done, key)
        )

    memo_key = "contents", read.node.id, term.origin, key, len(term.holders)
    found: Obj | Arr | None = read.machine.once(read.frame.env.memo, memo_key, find, None)
    # While it is being worked out, its first touch may have happened at any time.
    return after([_at_any_time(read.machine, touches[0])]) if found is None else found


def _at_any_time(machine: Machine, touch: Touch) -> Done[Touch]:
    escape = touch._replace(kind="escape")
    return Done(Write(machine.at(touch.place), escape, ()), None, False)


def _counts(done: Done[Touch], term: Container, read: Point) -> bool:
    write = done.write
    if write.what.kind == "escape":
        # What a handler gives to other code is given once its object has been registered.
        handlers = {step.owner for step in write.moment if step.is_handler}
        around = {syntax.function_around(*point.place) for point in call_chain(read)}
        return not done.is_off and (done.needs is not None or handlers <= around)
    if isinstance(term, Instance) and (count := term.redeclared.get(write.what.key or "")):
        undone = {frame.env for frame in term.constructors[:count]}
        return not any(step.point.frame.env in undone for step in write.moment)
    return True


def _home(term: Container) -> Home:
    assert term.origin
    made = term.origin.point
    key = "home", made.node.id, term.origin.path[:1] == (INSTANCE,)
    if key not in made.frame.env.memo:
        home = Home.at(made)
        if isinstance(term, Instance):
            built_by = {frame.env.place.node.id for frame in term.constructors if frame.env.place}
            home = home._replace(scopes=home.scopes | built_by)
        made.frame.env.memo[key] = home
    found: Home = made.frame.env.memo[key]
    return found


def _writes(term: Container, touch: Touch, home: Home) -> list[Write[Touch]] | None:
    """Each run of the touch that reaches the object. None if they cannot be worked out."""
    machine = home.point.machine

    def find() -> list[Write[Touch]] | None:
        pinned = history.pinned_to(home)
        for frame in term.constructors if isinstance(term, Instance) else ():
            pinned |= {frame.env.place.node.id: frame.env} if frame.env.place else {}
        is_inside = any(above.id in pinned for above in touch.place.script.ancestors(touch.target))
        aims = [_aims(machine, touch, pinned)] if is_inside else []
        if not is_inside or _comes_from_a_caller(touch):
            aims.append(_shared_aims(machine, touch))
        return None if None in aims else _hits(term, touch, home, list(filter(None, aims)))

    key = "writes", term.origin, touch
    return machine.once(
        home.point.frame.env.memo, key, lambda: machine.aside(find, home.point.script), None
    )


def _hits(term: Container, touch: Touch, home: Home, aims: list[_Aims]) -> list[Write[Touch]]:
    hits: dict[Point, bool] = {}
    for table in aims:
        for point, reached, is_only in (*table.get(_made_by(term), ()), *table.get(None, ())):
            same = _is_same(reached, term)
            if same is not False and (table is aims[0] or same or not any(hits.values())):
                hits[point] = hits.get(point) or bool(same and is_only)
    return [w for point, sure in hits.items() for w in history.writes_at(point, touch, home, sure)]


def _comes_from_a_caller(touch: Touch) -> bool:
    """If so, another run of the function that made the object may be handed it too."""
    script, node = touch.place.script, touch.target
    for _ in range(limits.RECURSIVE_CALLS):
        node = syntax.chain_start(node)
        variable = lookup(script, node) if node.type in syntax.NAMES else None
        if variable is None or variable.script is not script:
            return False
        if variable.kind not in ("variable", "loop"):
            return variable.kind == "parameter"
        node = _source_of(variable.holder)
    return True


def _source_of(holder: Node) -> Node:
    return holder.child_by_field_name("value") or holder.child_by_field_name("right") or holder


def _shared_aims(machine: Machine, touch: Touch) -> _Aims | None:
    def find() -> _Aims | None:
        try:
            return _aims(machine, touch, {})
        except LimitError as error:
            if isinstance(error, NeedsCallersError) or machine.is_minor:
                raise  # with more leave it may succeed, so the failure is not remembered
            return None

    return machine.once(machine.root.memo, touch, find, None)


def _aims(machine: Machine, touch: Touch, pinned: dict[int, Env]) -> _Aims | None:
    table: _Aims = {}
    holder = syntax.member_object(touch.target) if touch.kind == "set" else touch.target
    values = [holder] if touch.kind == "escape" else [touch.place.node]
    for frame in runs(machine, touch.place, values, pinned):
        point = frame.at(touch.place.node)
        target = machine.attempt(lambda: _target(frame, holder))  # noqa: B023
        for reached in _reached(point, target, touch.path):
            is_only = len(present(target)) == 1 and (touch.kind == "escape" or _is_exact(target))
            table.setdefault(_made_by(reached), []).append((point, reached, is_only))
    return table


def _is_exact(term: Term) -> bool:
    return not isinstance(term, Several) or len(term.options) > 1


def _target(frame: Frame, node: Node) -> Term:
    return frame.around(node).value(node)


def _reached(point: Point, term: Term, path: Path) -> Iterator[Term]:
    """What lies at the end of the path."""
    for option in options(term):
        if isinstance(option, Func) and classes.is_class(option) and path[:1] != (INSTANCE,):
            option = classes.statics(option)
        if is_opaque(option) or (not path and isinstance(option, Container)):
            yield option
        elif path[:1] in ((ANY_DEPTH,), (RESULT,), (INSTANCE,)):
            if isinstance(option, Container | Func):
                yield Unknown("it may hold anything", option.span)
        elif path and isinstance(option, Container | Module):
            for inner in _inner(point, option, path[0]):
                yield from _reached(point, inner, path[1:])


def _inner(point: Point, holder: Term, step: str) -> list[Term]:
    now = point.contents(holder, None if step in (ITEM, ANY_KEY) else step)
    point.machine.spend(1, now.span)
    if isinstance(now, Arr):
        return now.items if step in (ITEM, ANY_KEY) else []
    if not isinstance(now, Obj):
        return []
    if step not in (ITEM, ANY_KEY):
        return [now.get(step)]
    return [lazy.get() for lazy in (*(entry.lazy for entry in now.entries.values()), *now.loose)]


def _made_by(term: Term) -> int | None:
    if isinstance(term, Instance):
        return term.classes[-1].node.id if term.classes else None
    if isinstance(term, Container):
        return term.origin.point.node.id if term.origin else 0
    return None


def _is_same(one: Term, other: Container) -> bool | None:
    if not isinstance(one, Container):
        return None
    if one.origin == other.origin:
        return True
    if one.origin is None or other.origin is None:
        return False
    if isinstance(one, Instance) and (INSTANCE,) in (one.origin.path, other.origin.path):
        return None
    if one.origin.path != other.origin.path or one.origin.point.node != other.origin.point.node:
        return False
    envs = one.origin.point.frame.env, other.origin.point.frame.env
    return None if envs[0] is not envs[1] and envs[0].may_be(envs[1]) else False
