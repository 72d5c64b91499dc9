"""Names from other files: ES modules, CommonJS, JSON, page globals and Nuxt's auto-imports."""

import math
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import mutation, writes
from webmcp_lint.evaluate.machine import Frame, Machine, Place
from webmcp_lint.evaluate.terms import (
    UNDEFINED,
    Entry,
    Ext,
    Gap,
    Lazy,
    Obj,
    Prim,
    Term,
    either,
    present,
)
from webmcp_lint.model.libraries import LIBRARIES
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import is_json
from webmcp_lint.source.scopes import Variable, declared_in, lookup, top_level
from webmcp_lint.source.script import Script
from webmcp_lint.source.syntax import field, has_token, parts

GLOBAL_OBJECTS = ("window", "globalThis", "self")
# It may end a choice, as in `typeof self !== "undefined" ? self : this`.
_GIVES_GLOBAL = re.compile(r"(?:^|[:|?]\s*)(?:window|globalThis|self|this)$")

_CONSTANTS = {"undefined": UNDEFINED, "NaN": math.nan, "Infinity": math.inf}
_BUILT_IN = re.compile(
    r"document|navigator|console|location|history|fetch|require|module|exports|process|modelContext"
    r"|Object|Array|String|Number|Boolean|JSON|Math|Date|Map|Set|Promise|Error|RegExp|Symbol|URL"
    r"|AbortController|AbortSignal|(local|session)Storage|(set|clear)(Timeout|Interval)"
    r"|parse(Int|Float)|(en|de)codeURIComponent|URLSearchParams|CustomEvent|Event|FormData|\$\w*"
)
_KNOWN_PACKAGES = {"react", "vue", "svelte", "zod", *(library.package for library in LIBRARIES)}
_AUTO_IMPORTED = re.compile(r"[\\/](composables|utils|stores)[\\/]")


class Namespace(Term):
    """Everything that one file exports."""

    __slots__ = ("path",)

    def __init__(self, path: str, span: Span) -> None:
        self.path = path
        self.span = span


class Exports(NamedTuple):
    """Each name's declaration, specifier or expression, and the `export *` statements."""

    names: dict[str, Place]
    stars: list[Place]


def load(frame: Frame, specifier: str, span: Span) -> Term:
    project = frame.machine.project
    if specifier in ("#imports", "#app"):
        return Ext("", (), span)
    path = None
    if specifier not in _KNOWN_PACKAGES:
        path = project.resolver.module(specifier, frame.script.file.path)
    if path:
        return Namespace(path, span)
    if specifier.startswith((".", "/")) and "node_modules" not in specifier:
        return Gap(f"the file `{specifier}` was not found", span)
    return Ext(_package_name(specifier), (), span)


def _package_name(specifier: str) -> str:
    """`https://esm.sh/zod@4` is `zod`."""
    bare = re.sub(r"^(?:https?://[^/]+/(?:npm/)?|npm:)", "", specifier)
    return re.sub(r"(?<=.)@[^/]*|/\+esm$", "", bare)


def required(frame: Frame, specifier: str, span: Span) -> Term:
    module = load(frame, specifier, span)
    if isinstance(module, Namespace) and not _exports(frame.machine, module.path).names:
        return export(frame.machine, module.path, "default", span)
    return module


def imported(frame: Frame, variable: Variable) -> Term:
    span = frame.span(variable.node)
    above = frame.script.parent(variable.node) or variable.node
    if above.type == "import_require_clause":
        return required(frame, _source(frame.script, above), span)
    module = load(frame, _source(frame.script, variable.holder), span)
    if above.type == "namespace_import":
        return module
    is_named = above.type == "import_specifier"
    name = syntax.key_name(frame.script, field(above, "name")) if is_named else "default"
    return frame.machine.member(frame, module, Prim(name, span), span)


def _source(script: Script, statement: Node) -> str:
    return syntax.string_value(script, field(statement, "source")) or ""


def export(machine: Machine, path: str, name: str, span: Span) -> Term:
    cycle: Term | None = Gap(f"`{name}` is imported in a circle", span)
    found = machine.once(
        machine.root.memo, ("export", path, name), lambda: _export(machine, path, name, span), cycle
    )
    return found or Gap(f"{os.path.basename(path)} is not seen to export `{name}`", span)


def _export(machine: Machine, path: str, name: str, span: Span) -> Term | None:
    # A chain of `export *` may be long, so it is searched without recursion.
    pending, seen = [path], {path}
    outside: Term | None = None
    while pending:
        exports = _exports(machine, pending.pop())
        if name in exports.names:
            return _exported_value(machine, exports.names[name])
        for script, statement in reversed(exports.stars if name != "default" else []):
            module = load(machine.at(script), _source(script, statement), span)
            if isinstance(module, Ext):
                outside = Ext(module.module, (name,), span)
            elif isinstance(module, Namespace) and module.path not in seen:
                seen.add(module.path)
                pending.append(module.path)
    document = machine.project.document(path)
    if document is None:
        return Gap(f"{os.path.basename(path)} cannot be read", span)
    if not document.scripts or document.scripts[0].is_module:
        return outside
    frame = machine.at(document.scripts[0])
    whole = json_value(frame) if is_json(path) else _common_js(frame, span)
    if whole is None or name == "default":
        return whole
    return machine.member(frame, whole, Prim(name, span), span)


def _exported_value(machine: Machine, place: Place) -> Term:
    script, node = place
    frame, span = machine.at(script), place.span
    statement = syntax.statement_around(script, node)
    if statement.child_by_field_name("source"):
        module = load(frame, _source(script, statement), span)
        if node.type == "namespace_export":
            return module
        return machine.member(frame, module, Prim(frame.text(node), span), span)
    variable = lookup(script, node) if node.type.endswith(("identifier", "_pattern")) else None
    return machine.variable(frame, variable) if variable else frame.value(node)


def _exports(machine: Machine, path: str) -> Exports:
    document = machine.project.document(path)
    if document is None or not document.scripts:
        return Exports({}, [])
    cache = document.scripts[0].cache
    if "exports" not in cache:
        cache["exports"] = Exports({}, [])
        for script in document.scripts:
            _collect_exports(script, cache["exports"])
    exports: Exports = cache["exports"]
    machine.visited += [Place(s, s.root) for s in document.scripts if s.root.has_error]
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


def _common_js(frame: Frame, span: Span) -> Term | None:
    """The value of `module.exports`."""
    script = frame.script
    uses = [
        *(m for m in syntax.members_named(script, "exports") if script.text(m) == "module.exports"),
        *(token for token in script.words("exports") if token.type == "identifier"),
    ]
    found = sorted(writes.writes_at(script, uses), key=lambda write: write.node.end_byte)
    if not found:
        return None
    start = Prim(UNDEFINED, span) if found[0].rebinds else Obj({}, script.extent.at_start())
    return mutation.apply_all(frame, start, found, script.root)


def json_value(frame: Frame) -> Term:
    nodes = [node for statement in parts(frame.script.root) for node in parts(statement)]
    if frame.script.root.has_error or len(nodes) > 1:
        return Gap("it is not valid JSON", frame.script.extent.first_line())
    return frame.value(nodes[0]) if nodes else Obj({}, frame.script.extent)


def namespace_object(machine: Machine, namespace: Namespace) -> Obj:
    """The exports as an object, for `Object.values(tools)`."""
    result = Obj({}, namespace.span)
    pending, seen = [namespace.path], {namespace.path}
    while pending:
        exports = _exports(machine, pending.pop())
        for name, place in exports.names.items():
            result.entries.setdefault(name, _export_entry(machine, place))
        for script, statement in exports.stars:
            module = load(machine.at(script), _source(script, statement), namespace.span)
            if isinstance(module, Namespace) and module.path not in seen:
                seen.add(module.path)
                pending.append(module.path)
    return result


def _export_entry(machine: Machine, place: Place) -> Entry:
    return Entry(place.span, Lazy(lambda: _exported_value(machine, place), place.span), place.span)


def typescript_namespace(frame: Frame, node: Node) -> Term:
    members = declared_in(frame.script, field(node, "body"))
    places = {name: Place(frame.script, variable.node) for name, variable in members.items()}
    return Obj({n: _export_entry(frame.machine, p) for n, p in places.items()}, frame.span(node))


def global_value(frame: Frame, name: str, span: Span) -> Term:
    if name in _CONSTANTS:
        return Prim(_CONSTANTS[name], span)  # type: ignore[arg-type]
    if name in GLOBAL_OBJECTS:
        return Ext("", (), span)
    unknown: Term = Ext("", (name,), span)
    if _BUILT_IN.fullmatch(name):
        return unknown
    machine, path = frame.machine, frame.script.file.path
    found: list[Term] = machine.once(
        machine.root.memo, ("global", path, name), lambda: list(_globals(frame, name, span)), []
    )
    return either(found, span) if found else unknown


def _globals(frame: Frame, name: str, span: Span) -> Iterator[Term]:
    machine, path = frame.machine, frame.script.file.path
    project = machine.project
    word = re.escape(name.encode("utf-8", "replace"))
    defines = re.compile(
        rb"(?:const|let|var|function|class)\s+%s\b|\.%s\s*[|?]*=[^=]" % (word, word)
    )
    root = project.packages.root_of_file(path)
    is_nuxt = "nuxt" in project.packages.dependencies(path)
    shared = project.pages.companions(path)
    on_window: list[writes.Write] = []
    for other in project.mentioning(name):
        if other not in shared if shared else project.packages.root_of_file(other) != root:
            continue
        if is_nuxt and _AUTO_IMPORTED.search(other) and f"{os.sep}server{os.sep}" not in other:
            names = _exports(machine, other).names
            is_default = os.path.basename(other).partition(".")[0] == name and "default" in names
            if name in names or is_default:
                yield export(machine, other, "default" if is_default else name, span)
                return
        document = project.document(other) if defines.search(project.data(other)) else None
        scripts = document.scripts if document else []
        variable = top_level([script for script in scripts if not script.is_module], name)
        if variable and (shared or not frame.script.is_module):
            yield machine.variable(frame, variable)
        for script in scripts:
            members = [
                member
                for member in syntax.members_named(script, name)
                if _is_global_object(script, syntax.member_object(member))
            ]
            on_window += writes.writes_at(script, members)
    if assigned := [write for write in on_window if write.rebinds]:
        at = machine.at(assigned[0].script)
        changes = [write for write in on_window if write.kind in ("add", "assign")]
        changes.sort(key=lambda write: not write.rebinds)
        term = mutation.apply_all(at, Prim(UNDEFINED, span), changes, at.script.root)
        for option in present(term):
            # A flag on `window` is there to be set from elsewhere.
            is_flag = isinstance(option, Prim) and not isinstance(option.value, str)
            yield Gap("it is set at run time", span) if is_flag else option


def _is_global_object(script: Script, node: Node) -> bool:
    """By its name, or as `w` is in `(function (w) { ... })(window)`."""
    if script.text(node) in (*GLOBAL_OBJECTS, "global", "root"):
        return True
    variable = lookup(script, node) if node.type == "identifier" else None
    if variable is None or variable.script is not script:
        return False
    call = syntax.call_of(script, variable.scope)
    return call is not None and any(
        syntax.pattern_of(parameter) == variable.node and _GIVES_GLOBAL.search(script.text(given))
        for parameter, given in zip(
            syntax.parameters(variable.scope), syntax.arguments(call), strict=False
        )
    )
