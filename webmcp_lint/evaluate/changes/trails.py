"""Where an object goes from where it is made, and which places on its way may change it.

A trail is followed forwards through the syntax, for all runs at once. Whatever is not known to
leave the object alone counts as an escape. `history` then checks each place in each of its runs.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from webmcp_lint.evaluate.builtins.arrays import MUTATORS
from webmcp_lint.evaluate.changes import collection_trails as collections
from webmcp_lint.evaluate.core.frames import Binding, Place
from webmcp_lint.evaluate.core.hooks import ANY_DEPTH, ANY_KEY, INSTANCE, ITEM, RESULT, Path
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Container,
    Func,
    Host,
    Instance,
    Obj,
    Outside,
    Prim,
    Term,
    is_index,
    is_opaque,
    is_replaced,
    present,
)
from webmcp_lint.evaluate.language import classes
from webmcp_lint.evaluate.language.calls import Target, constructor_function, targets
from webmcp_lint.evaluate.language.patterns import pattern_key
from webmcp_lint.evaluate.modules.globals import global_uses, is_global_object, sharing_globals
from webmcp_lint.evaluate.modules.readers import importers_of, shared_uses
from webmcp_lint.model import limits
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, lookup, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, is_field, parts

_LONGEST_PATH = 8
_DEEP = 5
_MAKES_FIELD = ("accessibility_modifier", "readonly")
_ONLY_READ = frozenset(
    (
        *("expression_statement", "if_statement", "while_statement", "do_statement", "program"),
        *("for_statement", "switch_statement", "switch_case", "unary_expression", "type_query"),
        *("computed_property_name", "subscript_expression", "class_body"),
        *("statement_block", "jsx_element", "jsx_closing_element", "update_expression", "ERROR"),
        *("member_expression", "nested_identifier", "nested_type_identifier", "enum_assignment"),
    )
)


class Position(NamedTuple):
    """An expression, a pattern or a function, and the way from its value to the object."""

    script: Script
    node: Node
    path: Path
    # It is what a function returns, and the function's callers are still to be chosen.
    is_result: bool = False


class Touch(NamedTuple):
    """A place that may change the object. `target` gives it, or for an escape what holds it."""

    # A trail is `lost` where it is not followed any further.
    kind: Literal["set", "method", "patch", "escape", "lost"]
    place: Place
    target: Node
    path: Path = ()
    # The key that is set, if the source spells it.
    key: str | None = None


class Export(NamedTuple):
    """The trail leaves its file under this name."""

    start: Position
    file: str
    name: str
    path: Path


Next: TypeAlias = Position | Touch | Export
Onward: TypeAlias = Iterator[Next]


def starts_of(term: Container, path: Path = ()) -> list[Position]:
    """The positions from which the trails to something inside a container lead."""
    found = [Position(*place, path) for place in term.holders]
    if term.origin:
        point, inner, _ = term.origin
        found.append(Position(*point.place, (*map(_as_step, inner), *path)))
    if isinstance(term, Instance):
        found += [Position(*place, (INSTANCE, *path)) for place in term.classes]
    return found


def _as_step(key: str) -> str:
    return ITEM if is_index(key) else key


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
            found[_escape(start, start.node)] = None
        elif exports and (machine.is_rough or not _walk_abroad(machine, exports, found)):
            found.update(
                {_escape(e.start, e.start.node)._replace(kind="lost"): None for e in exports}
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


def _walk_abroad(machine: Machine, exports: list[Export], found: dict[Next, None]) -> bool:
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
        with machine.searching_callers(len(position.path) < _DEEP):
            found = list(_Step(machine, position).onward())
        return [_shortened(step) if isinstance(step, Position) else step for step in found]

    return machine.once(machine.root.memo, position, find, [])


def _shortened(step: Position) -> Position:
    if len(step.path) <= _LONGEST_PATH:
        return step
    return step._replace(path=(*step.path[: _LONGEST_PATH - 1], ANY_DEPTH))


def _escape(position: Position, through: Node) -> Touch:
    return Touch("escape", Place(position.script, through), position.node, position.path)


def after(path: Path, key: str | None) -> Path | None:
    """The rest of the way once a key is read. None for a key stands for any."""
    if not path or path[0] == ANY_DEPTH:
        return path or None
    step = path[0]
    if key in (RESULT, INSTANCE) or step in (RESULT, INSTANCE):
        return path[1:] if key == step else None
    is_match = key is None or step in (ANY_KEY, _as_step(key))
    return path[1:] if is_match else None


class _Step:
    """What happens next to the value at one position."""

    def __init__(self, machine: Machine, position: Position) -> None:
        self._machine = machine
        self._position = position
        self._script, self._node, self._path, _ = position
        self._is_here = not self._path or self._path[0] == ANY_DEPTH

    def onward(self) -> Onward:
        script, node, path = self._script, self._node, self._path
        if node.type == "program":
            yield from self._exported_by_script()
            return
        if node.type.endswith("_pattern") or self._is_declared(node):
            yield from self._bound(script, node, path)
            return
        if node.type in syntax.CLASSES or node.type == "object":
            yield from self._inside(node)
        if node.type in (*syntax.CLASSES, *syntax.FUNCTIONS, "enum_declaration"):
            name = node.child_by_field_name("name") if node.type != "method_definition" else None
            variable = name and lookup(script, name)
            if variable and variable.holder == node:
                yield from self._uses(variable, path)
        yield from self._in_context()

    def _is_declared(self, node: Node) -> bool:
        variable = lookup(self._script, node) if node.type == "identifier" else None
        return variable is not None and variable.node == node

    def _at(self, node: Node, path: Path | None) -> list[Position]:
        return [] if path is None else [Position(self._script, node, path)]

    def _escapes(self, through: Node) -> list[Touch]:
        # A class that other code is handed makes its own instances, not the ones seen here.
        return [] if self._path[:1] == (INSTANCE,) else [_escape(self._position, through)]

    def _in_context(self) -> Onward:
        script, node, path = self._script, self._node, self._path
        outer, above = syntax.in_context(script, node)
        kind = above.type
        if kind in ("pair", "object", *syntax.FIELDS) or node.type == "method_definition":
            yield from self._as_member(outer, above)
        elif kind == "array":
            yield from self._at(above, (ITEM, *path))
        elif kind in syntax.MEMBERS and is_field(outer, above, "object"):
            yield from self._through_member(above)
        elif kind == "arguments":
            yield from self._as_argument(above, parts(above).index(outer), path)
        elif kind == "variable_declarator":
            yield from self._bound(script, field(above, "name"), path)
        elif kind in syntax.ASSIGNMENTS and is_field(outer, above, "right"):
            yield from self._bound(script, syntax.unwrap(field(above, "left")), path)
            yield from self._at(above, path)
        elif kind in syntax.ASSIGNMENTS:
            yield from self._at(above, path) if kind != "assignment_expression" else ()
        elif kind == "for_in_statement":
            item = after(path, "0") if is_field(outer, above, "right") else None
            if item is not None and syntax.has_token(above, "of"):
                yield from self._bound(script, field(above, "left"), item)
        elif kind == "spread_element":
            yield from self._spread(above)
        elif kind in ("return_statement", "arrow_function"):
            function = syntax.function_around(script, outer)
            yield Position(script, function, path, is_result=True)
        elif kind in ("ternary_expression", "sequence_expression", "binary_expression"):
            is_passed = kind != "binary_expression" or syntax.operator(above) in ("&&", "||", "??")
            if is_passed and not is_field(outer, above, "condition"):
                yield from self._at(above, path)
        elif syntax.call_of(script, node):
            yield from self._at(
                above, after(path, INSTANCE if kind == "new_expression" else RESULT)
            )
        else:
            yield from self._elsewhere(outer, above)

    def _elsewhere(self, outer: Node, above: Node) -> Onward:
        script, path, kind = self._script, self._path, above.type
        if kind in ("export_specifier", "export_statement"):
            is_default = kind == "export_statement" and syntax.has_token(above, "default")
            alias = above.child_by_field_name("alias") or outer
            if is_default or kind == "export_specifier":
                yield from self._exported("default" if is_default else script.text(alias), path)
        elif kind == "jsx_expression":
            attribute = script.parent(above)
            if attribute and attribute.type == "jsx_attribute":
                name = script.text(attribute.named_children[0])
                yield from self._escapes(attribute) if name == "ref" else ()
                yield from self._as_props(script.parent(attribute), (name, *path))
        elif kind in ("extends_clause", "class_heritage"):
            yield from self._at(syntax.enclosing(script, above, syntax.CLASSES) or above, path)
        elif kind.endswith(("_pattern", "_parameter")):
            if is_field(outer, above, "right") or is_field(outer, above, "value"):
                is_default = kind != "pair_pattern"
                yield from self._bound(script, above, path) if is_default else ()
        elif kind == "template_substitution":
            template = script.parent(above)
            tagged = template and script.parent(template)
            if tagged and tagged.type == "call_expression":
                yield from self._escapes(tagged)
        elif kind not in _ONLY_READ:
            yield from self._escapes(above)

    def _inside(self, holder: Node) -> Onward:
        """In the methods of a class or of an object, `this` is another name for it."""
        script, is_class = self._script, holder.type != "object"
        of_instance = after(self._path, INSTANCE) if is_class else None
        for token in script.words("this", holder) if script.mentions(b"this", holder) else ():
            owner = syntax.owner_of_this(script, token) if token.type == "this" else None
            if owner and classes.holder_of(script, owner) == holder:
                is_own = not is_class or classes.is_static(owner)
                yield from self._at(token, self._path if is_own else of_instance)
        for member in parts(holder) if not is_class else ():
            name = field(member, "value") if member.type == "pair" else member
            variable = lookup(script, name) if name.type in syntax.NAMES else None
            if variable and variable.kind == "declaration":
                yield from _this_in(variable.script, variable.holder, self._path)
        if is_class and (heritage := classes.parent_class(holder)):
            for parent in present(self._machine.frame(script).attempt(heritage)):
                if isinstance(parent, Func):
                    yield Position(parent.frame.script, parent.node, self._path)

    def _as_member(self, outer: Node, above: Node) -> Onward:
        script, path = self._script, self._path
        member = (
            outer
            if outer.type in ("method_definition", *syntax.NAMES)
            and above.type in ("object", "class_body")
            else above
        )
        if member == above and not is_field(outer, above, "value"):
            return
        name = syntax.key_name(script, syntax.key_of(member))
        if member.type == "method_definition" and syntax.has_token(member, "get"):
            path = path[1:]
        path = (ANY_KEY if name is None else _as_step(name), *path)
        holder = classes.holder_of(script, member)
        if holder and name not in self._machine.models.callback_keys:
            is_own = holder.type == "object" or classes.is_static(member)
            yield from self._at(holder, path if is_own else (INSTANCE, *path))

    def _through_member(self, member: Node) -> Onward:
        script, path = self._script, self._path
        name, place = syntax.member_name(script, member), self._position.node
        if write := syntax.assignment_to(script, member):
            if self._is_here:
                yield Touch("set", Place(script, write), member, key=name)
            if write.type != "augmented_assignment_expression":
                return
        call = syntax.call_of(script, member)
        if call is None or call.type != "call_expression":
            yield from self._at(member, after(path, name))
            return
        if self._is_here and (name is None or name in MUTATORS):
            yield Touch("method", Place(script, call), place)
        if name in ("call", "apply", "bind"):
            yield from self._at(call, path if name == "bind" else after(path, RESULT))
        method = after(path, name)
        yield from self._at(call, after(method, RESULT) if method else None)
        ways = collections.through_method(name or "", path)
        if ways is None:
            yield from self._escapes(call)
        for way in ways or ():
            yield from self._into_callback(call, way)

    def _into_callback(self, call: Node, way: collections.Way) -> Onward:
        if way.parameter is None:
            yield from self._at(call, way.path)
            return
        for callback in syntax.arguments(call)[:1]:
            for function in present(self._machine.frame(self._script).attempt(callback)):
                if isinstance(function, Func):
                    yield from self._into(function, way.parameter, way.path, call)
                elif known := self._machine.models.function(function):
                    for path in known.carries(way.path):
                        yield from self._at(call, (ITEM, *path))
                elif not isinstance(function, Host) and not is_replaced(function):
                    yield from self._escapes(call) if way.parameter == 0 else ()

    def _spread(self, element: Node) -> Onward:
        script, path = self._script, self._path
        holder = script.parent(element)
        if holder is None or not path:
            return
        if holder.type == "arguments":
            item = after(path, "0")
            yield from self._as_argument(holder, None, item) if item is not None else ()
        elif holder.type == "jsx_expression":
            yield from self._as_props(script.parent(holder), path)
        else:
            yield from self._at(holder, path)

    def _as_props(self, tag: Node | None, path: Path) -> Onward:
        """Components from outside the project are taken to leave their props as they are."""
        if (
            tag is None
            or tag.type not in syntax.JSX_TAGS
            or self._script.text(syntax.callee(tag)).islower()
        ):
            return
        for component in present(self._machine.frame(self._script).attempt(syntax.callee(tag))):
            if isinstance(component, Func) and not classes.is_class(component):
                yield from self._into(component, 0, path, tag)

    def _as_argument(self, listed: Node, position: int | None, path: Path) -> Onward:
        """A `position` of None stands for any."""
        call = self._script.parent(listed)
        if call is None:
            return
        if any(node.type == "spread_element" for node in parts(listed)[:position]):
            position = None
        name = syntax.member_name(self._script, syntax.callee(call))
        for target in self._targets(call):
            if name in collections.KEEP_NOTHING and isinstance(target.function, Unknown):
                for way in collections.given_to_method(name, position, path):
                    yield from self._into_callback(call, way)
            elif target.method is not None:
                yield from self._given_to_method(call, target, position, path)
            elif target.skipped is None or (target.skipped and position == 0):
                yield from self._as_this(call, target.function, position, path)
            else:
                shifted = position and position - target.skipped
                yield from self._given_to(call, target.function, shifted, path)

    def _targets(self, call: Node) -> list[Target]:
        machine, script = self._machine, self._script
        if syntax.callee(call).type == "super":
            cls = syntax.enclosing(script, call, syntax.CLASSES)
            heritage = cls and classes.parent_class(cls)
            parent = machine.frame(script).attempt(heritage or call)
            return [Target(option, Binding()) for option in present(parent)]
        found: list[Target] = []

        def find() -> Term:
            found.extend(targets(machine.at(Place(script, call))))
            return Prim(None, script.span(call))

        with machine.roughly():
            outcome = machine.attempt(find, limits.STEPS_PER_QUESTION)
        if any(isinstance(t.function, Host) and t.function.is_callable for t in found):
            # What stands in for a modelled method, such as a polyfill's, is taken to act like it.
            found = [target for target in found if not is_opaque(target.function)]
        return [target for target in found if not is_replaced(target.function)] or [
            Target(outcome if not found else found[0].function, Binding())
        ]

    def _as_this(self, call: Node, function: Term, position: int | None, path: Path) -> Onward:
        if isinstance(function, Func) and position == 0:
            yield from _this_in(function.frame.script, function.node, path)
        elif not isinstance(function, Host) and not self._machine.models.function(function):
            yield from self._escapes(call)

    def _given_to(self, call: Node, function: Term, position: int | None, path: Path) -> Onward:
        if isinstance(function, Func):
            yield from self._into(function, position, path, call)
            return
        if isinstance(function, Outside) and call.type == "new_expression":
            function = constructor_function(function)
        known = self._machine.models.function(function)
        if known is None:
            yield from self._escapes(call) if not isinstance(function, Host | Prim) else ()
            return
        if known.patch and position == 0:
            if self._is_here:
                yield Touch("patch", Place(self._script, call), self._node)
            yield from self._at(call, path)
            return
        for carried in known.carries(path):
            yield from self._at(call, carried)
            if known.patch:
                yield from self._stored_in(syntax.arguments(call)[0], carried, call)

    def _given_to_method(
        self, call: Node, target: Target, position: int | None, path: Path
    ) -> Onward:
        base, name = target.function, target.method or ""
        if isinstance(base, Func) and name == "bind":
            if position == 0:
                yield from _this_in(base.frame.script, base.node, path)
            else:
                yield from self._into(base, None, path, call)
        elif isinstance(base, Arr) or name in ("then", "catch"):
            for way in collections.given_to_method(name, position, path):
                if way.is_stored and isinstance(base, Container):
                    yield from starts_of(base, way.path)
                else:
                    yield from self._into_callback(call, way)

    def _into(self, function: Func, position: int | None, path: Path, call: Node) -> Onward:
        script, node = function.frame.script, function.node
        if classes.is_class(function):
            constructor = classes.constructor_of(script, node)
            if constructor is None:
                yield from self._escapes(call) if classes.parent_class(node) else ()
                return
            node = constructor
        if any(token.type == "identifier" for token in script.words("arguments", node)):
            yield from self._escapes(call)
        if function.bound and function.bound.values:
            position = None
        for index, parameter in enumerate(syntax.parameters(node)):
            pattern = syntax.pattern_of(parameter)
            if pattern.type == "rest_pattern" and (position is None or index <= position):
                yield Position(script, pattern, (ITEM, *path))
            elif position in (None, index):
                yield Position(script, pattern, path)
                if parameter.children and parameter.children[0].type in _MAKES_FIELD:
                    yield Position(script, function.node, (INSTANCE, script.text(pattern), *path))

    def _bound(self, script: Script, pattern: Node, path: Path) -> Onward:
        """The value is given to a name, a member or a pattern."""
        kind = pattern.type
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            variable = lookup(script, pattern)
            yield from (
                self._uses(variable, path) if variable else self._global(script.text(pattern), path)
            )
        elif kind in syntax.MEMBERS:
            name = syntax.member_name(script, pattern)
            step = ANY_KEY if name is None else _as_step(name)
            yield from self._stored_in(syntax.member_object(pattern), (step, *path), pattern)
        elif kind in ("object_pattern", "array_pattern"):
            for part in parts(pattern):
                key = (
                    syntax.key_name(script, pattern_key(part)) if kind == "object_pattern" else "0"
                )
                inner = (path or None) if part.type == "rest_pattern" else after(path, key)
                yield from self._bound(script, part, inner) if inner is not None else ()
        else:
            fields = (pattern.child_by_field_name(name) for name in ("left", "pattern"))
            inner_pattern = next(filter(None, fields), None) or next(reversed(parts(pattern)), None)
            if inner_pattern:
                yield from self._bound(script, syntax.unwrap(inner_pattern), path)

    def _stored_in(self, holder: Node, path: Path, through: Node) -> Onward:
        for container in present(self._machine.frame(self._script).attempt(holder)):
            if isinstance(container, Func) and classes.is_class(container):
                container = classes.statics(container)
            if isinstance(container, Obj | Arr):
                yield from starts_of(container, path)
            elif is_global_object(container) and path[0] != ANY_KEY:
                yield from self._global(path[0], path[1:])
            elif not is_replaced(container):
                yield from self._escapes(syntax.assignment_to(self._script, through) or through)

    def _uses(self, variable: Variable, path: Path) -> Onward:
        script = variable.script
        for use in references(variable):
            if use.type != "shorthand_property_identifier_pattern":
                yield Position(script, use, path)
        if variable.is_top_level:
            yield from (Position(*place, path) for place in shared_uses(self._machine, variable))
            statement = syntax.statement_around(script, variable.node)
            if statement.type == "export_statement" and not syntax.has_token(statement, "default"):
                yield from self._exported(variable.name, path, script)

    def _global(self, name: str, path: Path) -> Onward:
        machine = self._machine
        for document in map(machine.project.document, sharing_globals(machine, self._script, name)):
            for script in document.scripts if document else []:
                uses = global_uses(machine, script, name, only_assigned=False)
                yield from (Position(*place, path) for place in uses)

    def _exported(self, name: str, path: Path, script: Script | None = None) -> Onward:
        # Other files are taken to leave alone what a class keeps inside its fields' collections.
        if path[:1] != (INSTANCE,) or len(path) <= 2:
            yield Export(self._position, (script or self._script).file.path, name, path)

    def _exported_by_script(self) -> Onward:
        """The position is CommonJS's `module`."""
        whole = after(self._path, "exports")
        if whole is not None:
            yield from self._exported("default", whole)
        if whole and not whole[0].startswith("\0"):
            yield from self._exported(whole[0], whole[1:])


def _this_in(script: Script, function: Node, path: Path) -> Iterable[Position]:
    tokens = (token for token in script.words("this", function) if token.type == "this")
    return [
        Position(script, t, path) for t in tokens if syntax.owner_of_this(script, t) == function
    ]
