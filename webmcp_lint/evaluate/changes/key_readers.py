"""Who reads one key of an object literal, and where code that cannot be seen may.

It is the trail of the key's value. A trail passes over what only reads an object, so here each
position must also be accounted for: what is not known to leave the key unread is unknown.
"""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.changes import collection_trails as collections
from webmcp_lint.evaluate.changes.into_calls import targets_of
from webmcp_lint.evaluate.changes.positions import Export, Next, Position, Step, this_in
from webmcp_lint.evaluate.changes.steps import next_of
from webmcp_lint.evaluate.core.frames import Place
from webmcp_lint.evaluate.core.hooks import ANY_DEPTH, INSTANCE, ITEM, RESULT, Path, same
from webmcp_lint.evaluate.core.machine import LimitError, Machine
from webmcp_lint.evaluate.core.terms import Arr, Func, Obj, Outside, Prim, Term, is_nullish, options
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import Target
from webmcp_lint.evaluate.modules.readers import importers_of
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field, parts

_LONGEST_PATH = 32
# These hand the whole value on, or look at no key of it.
_BLIND = frozenset(
    (
        *("array", "variable_declarator", "assignment_expression", "return_statement"),
        *("arrow_function", "ternary_expression", "sequence_expression", "unary_expression"),
        *("expression_statement", "if_statement", "while_statement", "statement_block"),
        *("program", "template_substitution", "augmented_assignment_expression"),
        *("assignment_pattern", "object_assignment_pattern", "call_expression"),
        *("required_parameter", "optional_parameter", "formal_parameters"),
    )
)
_TAKES_A_LIST = ("memo", "callback", "listed")


class Sight(NamedTuple):
    """What one place does with the key.

    read      it reads, tests, sets or deletes it
    rival     it supplies the same key to a copy of the object
    unknown   it may do anything with it
    end       it is one of the calls that the asker accounts for
    variable  it is a variable that holds the object
    export    the file exports the object under `name`
    """

    kind: Literal["read", "rival", "unknown", "end", "variable", "export"]
    place: Place
    name: str = ""
    # For an end: the way from its argument to the key.
    path: Path = ()


class _Watched(Step):
    """A step that notes each name and pattern which is given the value."""

    bindings: list[Position]

    def binds(self, script: Script, pattern: Node, path: Path) -> None:
        self.bindings.append(Position(script, pattern, path))


class KeyReaders:
    """`ends` holds the callees of the calls that the asker accounts for."""

    def __init__(self, machine: Machine, ends: Container[Span]) -> None:
        self._machine = machine
        self._ends = ends
        self._steps: dict[Position, tuple[list[Sight], list[Position]]] = {}

    def of(self, start: Place, path: Path) -> list[Sight]:
        """The path leads from a literal or a parameter to the key, which need not be there."""
        pending = [Position(*start, path)]
        seen, found = set(pending), list[Sight]()
        for position in pending:
            if len(seen) > limits.FAR_TRAIL_LENGTH:
                return [*found, Sight("unknown", start)]
            sights, onward = self._step(position)
            found += sights
            pending += [step for step in dict.fromkeys(onward) if step not in seen]
            seen.update(onward)
        return list(dict.fromkeys(found))

    def rivals_in(self, literal: Place, key: str, but: Node) -> Iterator[Sight]:
        """The members of a literal, apart from one, that give it the key or may do so."""
        script = literal.script
        for member in parts(literal.node):
            name = None if member.type == "spread_element" else spelt_key(script, member)
            if member != but and name in (key, None):
                gives = name == key or self._gives(script, member, key)
                if gives is not False:
                    yield Sight("rival" if gives else "unknown", Place(script, member))

    def _gives(self, script: Script, member: Node, key: str) -> bool | None:
        if member.type != "spread_element":
            written = syntax.key_of(member)
            return self._is_key(script, (parts(written) or [written])[0], key)
        at = self._machine.at(Place(script, member))
        sources = options(
            self._machine.attempt(lambda: at.contents(at.frame.value(parts(member)[0])))
        )
        if any(isinstance(source, Obj) and key in source.entries for source in sources):
            return True
        are_closed = all(
            isinstance(s, Prim) or (isinstance(s, Obj) and not s.rest) for s in sources
        )
        return False if are_closed else None

    def _is_key(self, script: Script, node: Node, key: str) -> bool | None:
        values = self._values(script, node)
        if any(isinstance(value, Prim) and value.text == key for value in values):
            return True
        return False if all(isinstance(value, Prim) for value in values) else None

    def _values(self, script: Script, node: Node) -> list[Term]:
        return list(options(self._machine.frame(script).attempt(node)))

    def _step(self, position: Position) -> tuple[list[Sight], list[Position]]:
        if position not in self._steps:
            try:
                found = self._machine.on_budget(
                    limits.STEPS_PER_VALUE, lambda: list(self._from(position))
                )
            except LimitError:
                found = [Sight("unknown", Place(position.script, position.node))]
            self._steps[position] = (
                [each for each in found if isinstance(each, Sight)],
                [each for each in found if isinstance(each, Position) and each.path],
            )
        return self._steps[position]

    def _from(self, position: Position) -> Iterator[Sight | Position]:
        script, node, path, is_result = position
        place = Place(script, node)
        if is_result:
            yield Position(script, node, (RESULT, *path))
            return
        if len(path) > _LONGEST_PATH or {ANY_DEPTH, INSTANCE, "__proto__"} & {*path}:
            yield Sight("unknown", place)
            if len(path) > _LONGEST_PATH:
                return
        step = _Watched(self._machine, position)
        step.bindings = []
        onward = list(next_of(step))
        call = syntax.call_taking(script, node)
        is_end = call is not None and script.span(syntax.callee(call[0])) in self._ends
        for each in onward:
            if isinstance(each, Export):
                yield from self._in_importers(each)
            elif isinstance(each, Position):
                yield each
            elif each.kind == "escape" and not is_end:
                yield Sight("unknown", each.place)
        for binding in step.bindings:
            yield from self._bound(binding)
        if node.type in syntax.FUNCTIONS and (name := node.child_by_field_name("name")):
            yield Sight("variable", Place(script, name))
        if call and is_end:
            yield Sight("end", Place(script, call[0]), path=path)
        elif not any(binding.node == node for binding in step.bindings) and node.type != "program":
            yield from self._in_context(step, any(_leaves(each, place) for each in onward))

    def _in_importers(self, export: Export) -> Iterator[Sight | Position]:
        place = Place(export.start.script, export.start.node)
        home = self._machine.scripts_in(export.file)
        yield Sight("export", Place(home[0], home[0].root) if home else place, export.name)
        for reader, key in importers_of(self._machine, export.file, export.name):
            yield Position(*reader, (key, *export.path) if key else export.path)

    def _bound(self, binding: Position) -> Iterator[Sight]:
        script, pattern, path, _ = binding
        place = Place(script, pattern)
        if not path:
            yield Sight("read", place)
        elif pattern.type in syntax.MEMBERS:
            holders = self._values(script, syntax.member_object(pattern))
            if not all(isinstance(h, Obj | Arr) and (h.origin or h.holders) for h in holders):
                yield Sight("unknown", place)
        elif pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield Sight("variable" if lookup(script, pattern) else "unknown", place)

    def _in_context(self, step: Step, goes_on: bool) -> Iterator[Sight | Position]:
        script, path = step.script, step.path
        outer, above = syntax.in_context(script, step.node)
        kind, place = above.type, Place(script, above)
        if kind in syntax.MEMBERS:
            yield from self._through_member(step, above) if is_field(outer, above, "object") else ()
        elif kind == "arguments":
            yield from self._as_argument(step, goes_on)
        elif kind == "binary_expression":
            if (
                len(path) == 1
                and syntax.operator(above) == "in"
                and is_field(outer, above, "right")
            ):
                yield from self._by_key(place, field(above, "left"), path[0])
        elif kind == "for_in_statement":
            if len(path) == 1 or (syntax.has_token(above, "of") and path[0] != ITEM):
                yield Sight("unknown", place)
        elif kind == "spread_element":
            holder = script.parent(above) or above
            if holder.type not in ("object", "array") or (holder.type == "array") != (
                path[0] == ITEM
            ):
                yield Sight("unknown", place)
            elif len(path) == 1:
                yield from self.rivals_in(Place(script, holder), path[0], above)
        elif kind in ("pair", "object", "export_statement", "export_specifier"):
            yield from () if goes_on else [Sight("unknown", place)]
        elif kind not in _BLIND:
            yield Sight("unknown", place)

    def _by_key(self, place: Place, key: Node, wanted: str) -> Iterator[Sight]:
        is_wanted = self._is_key(place.script, key, wanted)
        if is_wanted is not False:
            yield Sight("read" if is_wanted else "unknown", place)

    def _through_member(self, step: Step, member: Node) -> Iterator[Sight | Position]:
        script, path = step.script, step.path
        name, place = syntax.member_name(script, member), Place(script, member)
        if len(path) == 1 and name is None:
            yield from self._by_key(place, field(member, "index"), path[0])
        elif path == (name,):
            yield Sight("read", place)
        call = syntax.call_of(script, member)
        if call is None or (path[0] == RESULT and name in ("call", "apply", "bind")):
            return
        given = syntax.arguments(call)
        if name in ("then", "catch", "finally") or (path[0] == ITEM and name in collections.KNOWN):
            is_calling = given and name in collections.CALLING
            if is_calling and not all(map(_is_followed, self._values(script, given[0]))):
                yield Sight("unknown", place)
        elif name == "hasOwnProperty" and given:
            yield from self._by_key(place, given[0], path[0]) if len(path) == 1 else ()
        else:
            for method in self._values(script, member):
                if isinstance(method, Func):
                    yield from this_in(method.frame.script, method.node, path)
                elif not is_nullish(method):
                    yield Sight("unknown", place)

    def _as_argument(self, step: Step, goes_on: bool) -> Iterator[Sight]:
        script, path = step.script, step.path
        call, position = syntax.call_taking(script, step.node) or (step.node, 0)
        given = syntax.arguments(call)
        found = targets_of(step, call)
        if not all(self._is_seen_into(t, path, position, len(given), goes_on) for t in found):
            # As in `Object.hasOwn(tool, "key")`, or a library's `get`.
            is_named = len(path) == 1 and any(
                syntax.string_value(script, node) == path[0] for node in given
            )
            yield Sight("read" if is_named else "unknown", Place(script, call))

    def _is_seen_into(
        self, target: Target, path: Path, position: int, count: int, goes_on: bool
    ) -> bool:
        function, models = target.function, self._machine.models
        if target.method is not None:
            is_search = target.method in ("includes", "indexOf", "has", "delete")
            return isinstance(function, Arr | Func) and (goes_on or is_search)
        if isinstance(function, Func):
            return not classes.is_class(function)
        known = models.function(function)
        if known is None or known.patch or not isinstance(function, Outside):
            return is_nullish(function)
        if position:
            return path[0] == ITEM and models.reactivity(function) in _TAKES_A_LIST
        if not function.module and function.name in ("Array.isArray", "Boolean", "Object.keys"):
            return function.name != "Object.keys" or len(path) > 1
        is_whole = known.carries is same or bool(models.reactivity(function))
        return goes_on and (is_whole or (len(path) > 1 and count == 1))


def _leaves(step: Next, place: Place) -> bool:
    """It takes the value out of the expression, and is no `this` inside it."""
    if isinstance(step, Position):
        return not place.span.contains(step.script.span(step.node))
    return isinstance(step, Export)


def _is_followed(callback: Term) -> bool:
    is_test = isinstance(callback, Outside) and (callback.module, callback.name) == ("", "Boolean")
    return is_test or isinstance(callback, Func)


def spelt_key(script: Script, member: Node) -> str | None:
    """The key of a member, also where it is a string in brackets."""
    key = syntax.key_of(member)
    if key.type == "computed_property_name":
        return syntax.string_value(script, syntax.unwrap(parts(key)[0])) if parts(key) else None
    return syntax.key_name(script, key)
