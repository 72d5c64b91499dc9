"""An object's keys after the writes to them."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.evaluate.changes import history
from webmcp_lint.evaluate.changes.assignments import value_given
from webmcp_lint.evaluate.changes.history import Done, Requirement
from webmcp_lint.evaluate.changes.positions import Touch
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Entry,
    Lazy,
    Obj,
    Outside,
    Prim,
    Several,
    Term,
    options,
    unknown_from,
)
from webmcp_lint.evaluate.language.calls import targets
from webmcp_lint.evaluate.language.members import accessed_key
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax


class _Version(NamedTuple):
    # None where the key is deleted.
    entry: Entry | None
    needs: frozenset[Requirement] | None


class _AnyKey(NamedTuple):
    cause: Unknown
    values: tuple[Lazy, ...] = ()
    deletes: bool = False


def changed_object(made: Obj, done: list[Done[Touch]], only: str | None) -> Obj:
    result = made.copy()
    versions: dict[str, list[_Version]] = {}
    for each in (each for each in done if not each.is_off):
        for change in _changes(each):
            if isinstance(change, _AnyKey):
                _any_key(result, versions, change, only)
            elif only in (None, change[0]):
                key, version = change
                if not (key in made.entries and made.entries[key].accessor):
                    versions.setdefault(key, [_first(result, key)]).append(version)
    for key, found in versions.items():
        kept = found[-history.surviving(found[1:], lambda version: version.needs) :]
        if any(version.entry is None and version.needs is not None for version in found[1:]):
            result.entries.pop(key, None)  # a key that is set again comes last
        if entry := _joined(kept):
            result.entries[key] = entry
        else:
            result.entries.pop(key, None)
    return result


def _first(result: Obj, key: str) -> _Version:
    entry = result.entries.get(key)
    if entry is None and result.rest and result.rest.kind != "uncalled":
        entry = Entry.of(result.rest._replace(kind="replaced"))._replace(optional=True)
    return _Version(entry, frozenset())


def _any_key(
    result: Obj, versions: dict[str, list[_Version]], change: _AnyKey, only: str | None
) -> None:
    other = Entry.of(change.cause._replace(kind="replaced"))._replace(optional=True)
    keys = {*result.entries, *versions}
    # A function that nothing calls may add keys for other code, but is not taken to replace any.
    for key in () if change.cause.kind == "uncalled" else keys if only is None else keys & {only}:
        # Other code cannot reach a private field, and is not taken to replace a class's methods.
        entry = result.entries.get(key)
        if not (entry and (entry.hidden or entry.accessor)):
            versions.setdefault(key, [_first(result, key)]).append(
                _Version(None if change.deletes else other, None)
            )
    result.rest = result.rest if change.deletes else change.cause
    result.loose += change.values


def _joined(kept: list[_Version]) -> Entry | None:
    entries = [version.entry for version in kept if version.entry]
    if len(kept) == 1 or not entries:
        return next(iter(entries), None)
    written = next((entry for entry in reversed(entries) if not entry.optional), entries[0])
    may_lack = len(entries) < len(kept)

    def compute() -> Term:
        nothing = [Prim(UNDEFINED, written.span)] if may_lack else []
        return history.latest(
            [*nothing, *(entry.lazy.get() for entry in entries)], written.lazy.span
        )

    is_optional = may_lack or any(entry.optional for entry in entries)
    return written._replace(lazy=Lazy(compute, written.lazy.span), optional=is_optional)


def escape_reason(touch: Touch) -> Unknown:
    script, node = touch.place
    name = syntax.callee_name(script, node) if node.type in syntax.CALLS else ""
    who = f"`{name}`" if name else "code that cannot be followed"
    return Unknown(f"{who} may change it", touch.place.span.first_line())


def _changes(done: Done[Touch]) -> Iterator[tuple[str, _Version] | _AnyKey]:
    point, touch = done.write.point, done.write.what
    if touch.kind == "patch":
        yield from _patched(done)
        return
    if touch.kind == "escape" or touch.key == "__proto__":
        yield _AnyKey(escape_reason(touch))
        return
    frame, member = point.frame, touch.target
    key = accessed_key(frame, member)
    span = frame.span(point.node.child_by_field_name("right") or point.node)
    lazy = Lazy(lambda: value_given(point, member), span)
    is_deleted = point.node.type == "unary_expression"
    for option in options(key):
        if not isinstance(option, Prim):
            yield _AnyKey(unknown_from(option), () if is_deleted else (lazy,), is_deleted)
            continue
        entry = None if is_deleted else Entry(option.span, lazy, point.span)
        yield option.text, _Version(entry, None if isinstance(key, Several) else done.needs)


def _patched(done: Done[Touch]) -> Iterator[tuple[str, _Version] | _AnyKey]:
    point = done.write.point
    found = targets(point)
    function = found[0].function if len(found) == 1 else None
    known = point.machine.models.function(function) if isinstance(function, Outside) else None
    patch = known.patch(Call(point, found[0].given)) if known and known.patch else None
    if not isinstance(patch, Obj):
        yield _AnyKey(escape_reason(done.write.what))
        return
    if patch.rest:
        yield _AnyKey(patch.rest, patch.loose)
    for key, entry in patch.entries.items():
        yield key, _Version(entry._replace(optional=False), None if entry.optional else done.needs)
