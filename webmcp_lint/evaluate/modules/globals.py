"""Names that no scope declares: the page's globals, and what a framework imports by itself."""

import math
import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Place, Point
from webmcp_lint.evaluate.core.machine import Cell, Machine
from webmcp_lint.evaluate.core.terms import (
    UNDEFINED,
    Absent,
    Lazy,
    Outside,
    Prim,
    Term,
    is_nullish,
    mapped,
    one_of,
    options,
    present,
)
from webmcp_lint.evaluate.modules import imports
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import TEMPLATES, suffix_of
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import Variable, lookup, top_level
from webmcp_lint.source.script import Script

_GLOBAL_OBJECTS = ("window", "globalThis", "self", "global")
_CONSTANTS: dict[str, float | Absent] = {
    "undefined": UNDEFINED,
    "NaN": math.nan,
    "Infinity": math.inf,
    "Number.MAX_SAFE_INTEGER": 2**53 - 1,
    "Number.POSITIVE_INFINITY": math.inf,
}
# No project defines these, so no file is searched for them.
_BUILT_IN = re.compile(
    r"document|navigator|location|history|process|arguments|Date|Symbol|URL|URLSearchParams"
    r"|(local|session)Storage|CustomEvent|Event|FormData|clearTimeout|(set|clear)Interval|\$\w*"
)
_DECLARES = (b"const", b"let", b"var", b"function", b"class", b",")
_ASSIGNS = re.compile(rb"(?:.\])?\s*[|?+]*=[^=]")
_LONGEST_GAP = 200


def constant(term: Outside) -> Term:
    is_known = not term.module and term.name in _CONSTANTS
    return Prim(_CONSTANTS[term.name], term.span) if is_known else term


def global_value(at: Point, name: str) -> Term:
    machine, script, span = at.machine, at.script, at.span
    if name in _GLOBAL_OBJECTS:
        return Outside("", (), span)
    unknown = Outside("", (name,), span)
    if name in _CONSTANTS or name in machine.models.globals or _BUILT_IN.fullmatch(name):
        return constant(unknown)
    if name in ("module", "exports") and not script.is_module:
        module = imports.common_js(machine, script)
        return module if name == "module" else module.get("exports")
    for model in machine.models.all:
        if model.auto_import and (source := model.auto_import(machine, script, name)):
            return imports.export(at, *source)
    variables, targets = _definitions(machine, script, name)
    found = [machine.variable(at, variable) for variable in variables]
    if targets and not found:
        home = machine.at(Place(targets[0].script, targets[0].script.root.children[0]))
        value = machine.assigned(at, Cell(home, Lazy.of(Prim(UNDEFINED, span)), targets))
        if all(map(is_nullish, options(value))):
            # `window.list = window.list || []` starts from nothing, as far as the project shows.
            is_own = any(
                t.script is script and syntax.holds(syntax.statement_around(*t), at.node)
                for t in targets
            )
            return value if is_own else unknown
        return mapped(value, _unless_a_flag)
    found = found or [mapped(term, _unless_a_flag) for term in _copied_to_window(at, name)]
    return one_of(found, span) if found else unknown


def _copied_to_window(at: Point, name: str) -> Iterator[Term]:
    """By `Object.assign(window, { name })`."""
    machine = at.machine
    key = "copied to window", at.script.file.path, name
    if key not in machine.root.memo:
        machine.root.memo[key] = list(_assigned_literals(machine, at.script, name))
    for target, literal in machine.root.memo[key]:
        frame = machine.frame(literal.script)
        if is_global_object(frame.ask(target)):
            yield from present(frame.at(literal.node).member(frame.value(literal.node), name))


def _assigned_literals(machine: Machine, reader: Script, name: str) -> Iterator[tuple[Node, Place]]:
    """Each literal with the name that is given to `Object.assign`, after a name of `window`."""
    paths = sharing_globals(machine, reader, name)
    for script in machine.project.scripts_naming("Object.assign", paths):
        for member in syntax.members_named(script, "assign"):
            call = syntax.call_of(script, member)
            target, *sources = syntax.arguments(call) if call else [member]
            for node in sources if script.text(syntax.unwrap(target)) in _GLOBAL_OBJECTS else ():
                if node.type == "object" and any(script.words(name, node)):
                    yield target, Place(script, node)


def _unless_a_flag(term: Term) -> Term:
    """A flag on `window` is there to be set from elsewhere."""
    is_flag = isinstance(term, Prim) and isinstance(term.value, bool | int | float)
    return Unknown("it is set at run time", term.span) if is_flag else term


def _definitions(machine: Machine, script: Script, name: str) -> tuple[list[Variable], list[Place]]:
    """The classic scripts' variables of that name, and the assignments to it on `window`."""

    def find() -> tuple[list[Variable], list[Place]]:
        project = machine.project
        sees_variables = bool(project.pages.companions(script.file.path)) or not script.is_module
        variables: list[Variable] = []
        targets: list[Place] = []
        for path in sharing_globals(machine, script, name):
            may_define = project.memo.ask(_may_define, project, path, name)
            document = project.document(path) if may_define else None
            scripts = document.scripts if document else []
            variable = top_level([other for other in scripts if not other.is_module], name)
            variables += [variable] if variable and sees_variables else []
            for other in scripts:
                targets += global_uses(machine, other, name, only_assigned=True)
        return variables, targets

    key = "global", script.file.path, name
    nothing: tuple[list[Variable], list[Place]] = [], []
    return machine.once(machine.root.memo, key, find, nothing)


def _may_define(project: Project, path: str, name: str) -> bool:
    """Whether the file is worth parsing."""
    data, word = project.data(path), name.encode("utf-8", "replace")
    start = data.find(word)
    while word and start >= 0:
        end = start + len(word)
        before = data[max(start - _LONGEST_GAP, 0) : start]
        is_word = not (before[-1:].isalnum() or data[end : end + 1].isalnum())
        if is_word and (before.rstrip().endswith(_DECLARES) or _ASSIGNS.match(data, end)):
            return True
        start = data.find(word, end)
    return False


def sharing_globals(machine: Machine, script: Script, name: str) -> list[str]:
    """The files that mention a name, among those of the script's pages, or else of its package."""
    project, path = machine.project, script.file.path
    root = project.packages.root_of_file(path)
    # A template may be a part of a page whose layout loads any of the package's scripts.
    is_part = any(suffix_of(page) in TEMPLATES for page in project.pages.loading(path))
    shared = set() if is_part else project.pages.companions(path)

    def may_share(other: str) -> bool:
        if shared and (project.pages.loading(other) or not is_bundled()):
            return False
        return project.packages.root_of_file(other) == root

    def is_bundled() -> bool:
        return any(map(project.pages.has_bundle, project.pages.loading(path)))

    return [other for other in project.mentioning(name) if other in shared or may_share(other)]


def global_uses(
    machine: Machine, script: Script, name: str, only_assigned: bool
) -> Iterator[Place]:
    """Each bare `name` that no scope declares, and each `window.name`."""
    for token in script.words(name):
        if token.type in syntax.NAMES and not lookup(script, token):
            if not only_assigned or syntax.assignment_to(script, token):
                yield Place(script, token)
    for member in syntax.members_named(script, name):
        holder = syntax.member_object(member)
        if holder.type in ("identifier", "this"):
            if not only_assigned or syntax.assignment_to(script, member):
                if any(map(is_global_object, options(machine.frame(script).attempt(holder)))):
                    yield Place(script, member)


def is_global_object(term: Term) -> bool:
    return isinstance(term, Outside) and not term.module and not term.path
