"""The expressions in other scripts that give a top-level variable or an export."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate.core.frames import Place
from webmcp_lint.evaluate.core.machine import Machine
from webmcp_lint.evaluate.modules.globals import global_uses, sharing_globals
from webmcp_lint.evaluate.modules.imports import source_of
from webmcp_lint.source import syntax
from webmcp_lint.source.scopes import Variable, declared_in, lookup, references
from webmcp_lint.source.script import Script, once_per_script

_TAKES_WHOLE = re.compile(rb"\*\s*(?:as|from)\b|\b(?:import|require)\s*\(")


class Reader(NamedTuple):
    """With a `key`, the expression gives the whole module, and the value is under that key."""

    place: Place
    key: str | None = None


def shared_uses(machine: Machine, variable: Variable) -> list[Place]:
    """The uses of a top-level variable in the other scripts that see it without an import."""
    script, name = variable.script, variable.name

    def find() -> list[Place]:
        found = [
            Place(other, token)
            for other in script.siblings
            if other is not script
            for token in other.words(name)
            if token.type in syntax.NAMES and lookup(other, token) == variable
        ]
        if script.is_module or script.mentions(b"exports"):
            return found
        for path in sharing_globals(machine, script, name):
            document = machine.project.document(path)
            for other in document.scripts if document else []:
                found += global_uses(machine, other, name, only_assigned=False)
        return found

    return machine.once(machine.root.memo, ("shared", variable.node.id), find, [])


def importers_of(machine: Machine, path: str, name: str) -> list[Reader]:
    """The uses of one export, through any re-exports."""

    def find() -> list[Reader]:
        found: list[Reader] = []
        pending, seen = [(path, name)], {(path, name)}
        for exported in pending:
            for script in _importing(machine, *exported):
                for use in _taken_by(machine, script, *exported):
                    if isinstance(use, Reader):
                        found.append(use)
                    elif (script.file.path, use) not in seen:
                        seen.add((script.file.path, use))
                        pending.append((script.file.path, use))
        return found

    return machine.once(machine.root.memo, ("importers", path, name), find, [])


def _importing(machine: Machine, path: str, name: str) -> Iterator[Script]:
    project = machine.project
    importers = dict.fromkeys(project.importers(path))
    named = set(project.mentioning(name)) if importers and name != "default" else set(importers)
    for other in importers:
        is_wanted = other in named or project.matches(other, _TAKES_WHOLE)
        yield from machine.scripts_in(other) if is_wanted else ()


def _taken_by(machine: Machine, script: Script, path: str, name: str) -> Iterator[Reader | str]:
    """A script's uses of the export, and the names under which it exports it again."""
    resolve = machine.project.resolver.module
    for variable in imports_from(script).get(name, []) + imports_from(script).get("*", []):
        if resolve(source_of(script, variable.holder), script.file.path) == path:
            is_whole = (script.parent(variable.node) or variable.node).type == "namespace_import"
            for use in references(variable):
                yield Reader(Place(script, use), name if is_whole else None)
    for load in _loads_by_file(machine, script).get(path, ()):
        if load.type != "export_statement":
            is_bare = name == "default" and syntax.callee_name(script, load) == "require"
            yield Reader(Place(script, load), None if is_bare else name)
            continue
        if syntax.has_token(load, "*") and name != "default":
            yield name
        for node in syntax.descendants(load):
            if node.type == "export_specifier" and script.text(syntax.key_of(node)) == name:
                yield script.text(node.child_by_field_name("alias") or syntax.key_of(node))


def _loads_by_file(machine: Machine, script: Script) -> dict[str | None, list[Node]]:
    """An index file has one for each of many modules, and is asked about each."""
    key = "loads by file", script
    if key not in machine.root.memo:
        table: dict[str | None, list[Node]] = {}
        for load, specifier in _loads(script):
            path = machine.project.resolver.module(specifier, script.file.path)
            table.setdefault(path, []).append(load)
        machine.root.memo[key] = table
    found: dict[str | None, list[Node]] = machine.root.memo[key]
    return found


def _loads(script: Script) -> Iterator[tuple[Node, str]]:
    """Each `export ... from`, `require()` and `import()`, with its specifier."""
    for statement in script.root.named_children if script.mentions(b"export") else ():
        if statement.type == "export_statement" and statement.child_by_field_name("source"):
            yield statement, source_of(script, statement)
    for token in (*script.words("require"), *script.words("import")):
        above = script.parent(token)
        call = syntax.call_of(script, above if above and above.type == "import" else token)
        if call and (given := syntax.arguments(call)):
            yield call, syntax.string_value(script, given[0]) or ""


@once_per_script
def imports_from(script: Script) -> dict[str, list[Variable]]:
    """A script's imports, by the name that the other module gives each. `*` is for a whole one."""
    table: dict[str, list[Variable]] = {}
    for variable in declared_in(script, script.root).values():
        above = script.parent(variable.node) if variable.kind == "import" else None
        if above and above.type == "import_specifier":
            table.setdefault(script.text(syntax.key_of(above)), []).append(variable)
        elif above:
            name = "*" if above.type == "namespace_import" else "default"
            table.setdefault(name, []).append(variable)
    return table
