"""Names from other files: ES modules, CommonJS and JSON."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Frame, Place, Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.core.terms import (
    Entry,
    Host,
    Lazy,
    Module,
    Obj,
    Origin,
    Outside,
    Term,
    made_at,
    mapped,
    string_of,
)
from webmcp_lint.model.spans import Span
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.components import is_component
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.scopes import Variable, declared_in, lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, has_token, parts

# The kind of what a Vue or Svelte file exports. Its `detail` is the file.
COMPONENT = "component"


class Exports(NamedTuple):
    """Each name's declaration, specifier or expression, and the `export *` statements."""

    names: dict[str, Place]
    stars: list[Place]


def load(frame: Frame, specifier: str, span: Span) -> Term:
    machine = frame.machine
    if specifier in machine.models.global_modules:
        return Outside("", (), span)
    path = None
    if specifier not in machine.models.packages:
        path = machine.project.resolver.module(specifier, frame.script.file.path)
    if path:
        return Module(path, span)
    if specifier.startswith((".", "/")) and "node_modules" not in specifier:
        return Unknown(f"the file `{specifier}` was not found", span)
    return Outside(package_name(specifier), (), span)


def package_name(specifier: str) -> str:
    """`https://esm.sh/name@4` is `name`."""
    bare = re.sub(r"^(?:https?://[^/]+/(?:npm/)?|npm:)", "", specifier)
    return re.sub(r"(?<=.)@[^/]*|/\+esm$", "", bare)


def required(frame: Frame, specifier: str, span: Span) -> Term:
    module = load(frame, specifier, span)
    if isinstance(module, Module) and not exports_of(frame.machine, module.path).names:
        return export(frame.at(frame.script.root), module.path, "default")
    return module


def chosen(call: Call, loader: Callable[[Frame, str, Span], Term]) -> Term:
    """What `import()` or `require()` gives."""

    def loaded(specifier: Term) -> Term:
        name = string_of(specifier)
        unknown = Unknown("the module is chosen at run time", call.span)
        return loader(call.at.frame, name, call.span) if name else unknown

    return mapped(call.first, loaded)


def imported(at: Point, variable: Variable) -> Term:
    script = variable.script
    frame, span = at.machine.frame(script), script.span(variable.node)
    above = script.parent(variable.node) or variable.node
    if above.type == "import_require_clause":
        return required(frame, source_of(script, above), span)
    module = load(frame, source_of(script, variable.holder), span)
    if above.type == "namespace_import":
        return module
    is_named = above.type == "import_specifier"
    name = syntax.key_name(script, field(above, "name")) if is_named else "default"
    return _from(at, module, name or "", span)


def _from(at: Point, module: Term, name: str, span: Span) -> Term:
    if isinstance(module, Outside) and module.module:
        return Outside(module.module, (name,), span)
    return at.member(module, name)


def source_of(script: Script, statement: Node) -> str:
    return syntax.string_value(script, field(statement, "source")) or ""


def export(at: Point, path: str, name: str) -> Term:
    machine, span = at.machine, at.span
    if name == "default" and is_component(path):
        return Host(COMPONENT, span, path)
    place = machine.once(
        machine.root.memo, ("export", path, name), lambda: _find(machine, path, name), None
    )
    if isinstance(place, Place):
        return _exported_value(at, place)
    if place:
        return place
    document = machine.project.document(path)
    if document is None:
        return Unknown(f"{os.path.basename(path)} cannot be read", span)
    script = document.scripts[0] if document.scripts else None
    if script and is_json(path):
        whole = json_value(machine.frame(script))
        return whole if name == "default" else at.member(whole, name)
    if script and not script.is_module and script.mentions(b"exports"):
        whole = at.member(common_js(machine, script), "exports")
        return whole if name == "default" else at.member(whole, name)
    return Unknown(f"{os.path.basename(path)} is not seen to export `{name}`", span)


def _find(machine: Machine, path: str, name: str) -> Place | Term | None:
    """The declaration behind an export. A chain of re-exports may be long, so it is a loop."""
    seen: set[tuple[str, str]] = set()
    while (path, name) not in seen:
        seen.add((path, name))
        found = _in_stars(machine, path, name)
        if not isinstance(found, Place):
            return found
        script, node = found
        statement = syntax.statement_around(script, node)
        variable = lookup(script, node) if node.type == "identifier" else None
        if statement.child_by_field_name("source"):
            source, inner = statement, script.text(node)
        elif variable and variable.kind == "import":
            specifier = script.parent(variable.node) or node
            if specifier.type != "import_specifier":
                return found
            source, inner = variable.holder, script.text(field(specifier, "name"))
        else:
            return found
        module = load(machine.frame(script), source_of(script, source), found.span)
        if node.type == "namespace_export" or isinstance(module, Unknown):
            return module
        if not isinstance(module, Module):
            return _from(machine.at(found), module, inner, found.span)
        if is_component(module.path) or not _has_exports(machine, module):
            return export(machine.at(found), module.path, inner)
        path, name = module.path, inner
    return None


def _has_exports(machine: Machine, module: Module) -> bool:
    return any(exports_of(machine, module.path))


def _in_stars(machine: Machine, path: str, name: str) -> Place | Term | None:
    own = exports_of(machine, path)
    if name in own.names or name == "default" or not own.stars:
        return own.names.get(name)
    key = "passed on", path
    if key not in machine.root.memo:
        machine.root.memo[key] = _PassedOn(_with_stars(machine, path))
    passed_on: _PassedOn = machine.root.memo[key]
    return passed_on.get(name)


class _PassedOn:
    """The names behind one file's `export *`. Each file is read once, and only if it is needed."""

    def __init__(self, unread: Iterator[tuple[Exports, list[Outside]]]) -> None:
        self._unread = unread
        self._names: dict[str, Place] = {}
        self._package: Outside | None = None

    def get(self, name: str) -> Place | Term | None:
        while name not in self._names and (following := next(self._unread, None)):
            exports, packages = following
            self._package = next(iter(packages), self._package)
            for other, place in exports.names.items():
                self._names.setdefault(other, place)
        package = self._package
        return self._names.get(name) or (package and Outside(package.module, (name,), package.span))


def _with_stars(machine: Machine, path: str) -> Iterator[tuple[Exports, list[Outside]]]:
    """The exports of a file and of each that it passes on, with the packages that each does."""
    pending, seen = [path], {path}
    while pending:
        exports = exports_of(machine, pending.pop())
        yield exports, []
        modules = [
            load(machine.frame(script), source_of(script, statement), script.span(statement))
            for script, statement in reversed(exports.stars)
        ]
        yield Exports({}, []), [module for module in modules if isinstance(module, Outside)]
        for module in modules:
            if isinstance(module, Module) and module.path not in seen:
                seen.add(module.path)
                pending.append(module.path)


def _exported_value(at: Point, place: Place) -> Term:
    script, node = place
    machine = at.machine
    if syntax.statement_around(script, node).child_by_field_name("source"):
        return Unknown("it is imported in a circle", place.span)
    variable = lookup(script, node) if node.type.endswith(("identifier", "_pattern")) else None
    if variable is None:
        return machine.frame(script).value(node)
    if variable.kind != "import":
        return machine.variable(at, variable)
    cycle: Term = Unknown("it is imported in a circle", place.span)
    key = "imported", variable.node.id
    return machine.once(machine.root.memo, key, lambda: imported(at, variable), cycle)


def exports_of(machine: Machine, path: str) -> Exports:
    document = machine.project.document(path)
    if document is None or not document.scripts:
        return Exports({}, [])
    cache = document.scripts[0].cache
    if "exports" not in cache:
        cache["exports"] = Exports({}, [])
        for script in document.scripts:
            _collect_exports(script, cache["exports"])
    exports: Exports = cache["exports"]
    machine.damaged += [Place(s, s.root) for s in document.scripts if s.root.has_error]
    return exports


def _collect_exports(script: Script, exports: Exports) -> None:
    for name, variable in declared_in(script, script.root).items():
        statement = syntax.statement_around(script, variable.node)
        if statement.type == "export_statement" and not has_token(statement, "default"):
            exports.names[name] = Place(script, variable.node)
    for statement in script.root.named_children:
        if statement.type != "export_statement" or has_token(statement, "type"):
            continue
        if has_token(statement, "default") or has_token(statement, "="):
            exports.names["default"] = Place(script, parts(statement)[-1])
        elif has_token(statement, "*"):
            exports.stars.append(Place(script, statement))
        for clause in parts(statement):
            if clause.type == "namespace_export":
                exports.names[script.text(clause.children[-1])] = Place(script, clause)
            for specifier in parts(clause) if clause.type == "export_clause" else []:
                local = field(specifier, "name")
                alias = specifier.child_by_field_name("alias") or local
                exports.names[script.text(alias)] = Place(script, local)


def common_js(machine: Machine, script: Script) -> Obj:
    """A file's `module` as it starts. Its `module.exports = ...` is a write like any other."""
    key = "module", script.root.id
    if key not in machine.root.memo:
        span = script.extent.at_start()
        exports = Obj({}, span)
        module = Obj({"exports": Entry.of(exports)}, span, Unknown("the loader sets it", span))
        made_at(exports, Origin(machine.at(Place(script, script.root)), ("exports",)))
        made_at(module, Origin(machine.at(Place(script, script.root))))
        module.holders = _globals_named(script, "module")
        members = (syntax.member_on(*place) for place in module.holders)
        exports.holders = (
            *_globals_named(script, "exports"),
            *(
                Place(script, m)
                for m in members
                if m and syntax.member_name(script, m) == "exports"
            ),
        )
        machine.root.memo[key] = module
    found: Obj = machine.root.memo[key]
    return found


def _globals_named(script: Script, name: str) -> tuple[Place, ...]:
    tokens = (token for token in script.words(name) if token.type == "identifier")
    return tuple(Place(script, token) for token in tokens if not lookup(script, token))


def json_value(frame: Frame) -> Term:
    nodes = [node for statement in parts(frame.script.root) for node in parts(statement)]
    if frame.script.root.has_error or len(nodes) != 1:
        return Unknown("it is not valid JSON", frame.script.extent.first_line())
    return frame.value(nodes[0])


def as_object(at: Point, module: Module) -> Obj:
    """The exports as an object, for `Object.values(tools)`."""
    result = Obj({}, module.span)
    for depth, (exports, packages) in enumerate(_with_stars(at.machine, module.path)):
        for name, place in exports.names.items():
            if name != "default" or not depth:
                lazy = Lazy(partial(export, at, module.path, name), place.span)
                result.entries.setdefault(name, Entry(place.span, lazy, place.span))
        if packages:
            result.rest = Unknown(f"`{packages[0].module}` exports more", packages[0].span)
    result.entries = dict(sorted(result.entries.items()))
    return result


def typescript_namespace(frame: Frame, node: Node) -> Term:
    def entry(variable: Variable) -> Entry:
        span = frame.span(variable.node)
        return Entry(
            span, Lazy(lambda: frame.machine.variable(frame.at(node), variable), span), span
        )

    members = declared_in(frame.script, field(node, "body"))
    return Obj({name: entry(variable) for name, variable in members.items()}, frame.span(node))
