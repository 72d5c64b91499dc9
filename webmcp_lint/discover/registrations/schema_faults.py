"""Which of its converter's failures keep one tool's schema from agents."""

from collections.abc import Iterator

from webmcp_lint.evaluate import Obj, Point, Term, guards_over, terms
from webmcp_lint.model.values import Array, Object, SchemaFault, Unknown, Value, members_of, walk


def converter_faults(at: Point, made: Obj, term: Term, value: Value) -> Iterator[SchemaFault]:
    """`term` and `value` are one schema of the definition `made`, which is registered `at`."""
    found = dict.fromkeys([*_faults_of(*terms.options(term)), *_faults_inside(value)])
    if not found:
        return
    # What stands over the whole tool does not choose between its schemas.
    shared = {*guards_over(at), *(guards_over(made.origin.point) if made.origin else ())}
    others = [option for option in terms.options(term) if not any(_faults_of(option))]
    has_fallback = not all(_is_blank(at, option) for option in others)
    for fault in found:
        guards = fault.guards - shared
        may_be_mended = fault.kind != "throws" or any(guard.catches for guard in guards)
        if may_be_mended and (has_fallback or (guards and not others)):
            continue
        if fault.kind == "throws" or not _has_own_properties(value):
            yield fault._replace(is_possible=fault.is_possible or bool(guards))


def _faults_of(*found: Term | Value | None) -> Iterator[SchemaFault]:
    for item in found:
        cause = item.rest if isinstance(item, Obj) else item
        cause = cause.cause if isinstance(cause, Object | Array) else cause
        yield from cause.faults if isinstance(cause, Unknown) else ()


def _faults_inside(value: Value) -> Iterator[SchemaFault]:
    return _faults_of(*walk(value))


def _is_blank(at: Point, schema: Term) -> bool:
    """It surely gives agents no parameter."""
    now = at.contents(schema)
    if not isinstance(now, Obj):
        return terms.is_nullish(now)
    inner = at.contents(now.get("properties"))
    return terms.is_nullish(inner) or (isinstance(inner, Obj) and not (inner.entries or inner.rest))


def _has_own_properties(schema: Value) -> bool:
    """They are laid over what the converter gives."""
    is_spread = isinstance(schema, Object) and any(_faults_of(schema))
    return is_spread and isinstance(schema, Object) and bool(members_of(schema.get("properties")))
