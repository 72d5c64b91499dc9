"""What a file exports, and which imports are sure to run it on the server."""

import json
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.discover.server.unconditional import only_function
from webmcp_lint.evaluate import Func, Machine, Place, terms
from webmcp_lint.source import syntax
from webmcp_lint.source.components import is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import declared_in, references
from webmcp_lint.source.script import Script


def exported_function(machine: Machine, path: str, name: str = "default") -> Func | None:
    script = next(iter(machine.scripts_in(path)), None)
    if script is None:
        return None
    at, module = machine.at(Place(script, script.root)), terms.Module(path, script.extent)
    with machine.roughly():
        return only_function(machine.attempt(lambda: at.member(module, name)))


def top_level_functions(machine: Machine, script: Script) -> Iterator[Func]:
    frame = machine.frame(script)
    names = declared_in(script, script.root).values()
    found = [frame.attempt(name.node) for name in names if name.kind != "import"]
    default = exported_function(machine, script.file.path)
    for function in filter(None, [default, *map(only_function, found)]):
        if function.frame.script is script:
            yield function


def is_client_module(script: Script) -> bool:
    """It starts with React's directive."""
    for statement in syntax.parts(script.root):
        directive = syntax.string_value(script, (syntax.parts(statement) or [statement])[0])
        if directive in (None, "use client"):
            return directive is not None
    return False


def server_scripts(document: Document) -> list[Script]:
    """Any other one, in a string or in markup, is sent to the browser."""
    own, path = [script for script in document.scripts if not script.outer], document.file.path
    if document.markup is None:
        return own
    tags = document.markup.tags
    if path.endswith(".astro"):
        return [script for script in own if all(script.extent.end <= t.span.start for t in tags)]
    outermost = [tag.content for tag in tags if tag.parent is None]
    return [script for script in own if is_component(path) and script.extent in outermost]


def imported_by(project: Project, script: Script, statement: Node) -> str | None:
    """A name with a query, such as `?url`, gives something other than the module."""
    source = statement.child_by_field_name("source")
    name = source and syntax.string_value(script, source)
    return project.resolver.module(name, script.file.path) if name and "?" not in name else None


def imports_of(project: Project, path: str) -> Iterator[Place]:
    """The statements that import the file, less those that a compiler may drop."""
    manifest = project.packages.manifest(project.packages.root_of_file(path))
    ways_in = {key: manifest[key] for key in ("browser", "exports", "imports") if key in manifest}
    # The server may be given another file, or none where nothing of it is used.
    if '"browser"' in json.dumps(ways_in) or "sideEffects" in manifest:
        return
    for document in filter(None, map(project.document, dict.fromkeys(project.importers(path)))):
        for script in server_scripts(document):
            for statement in syntax.parts(script.root):
                if imported_by(project, script, statement) == path:
                    if _is_kept(document, script, statement):
                        yield Place(script, statement)


def _is_kept(document: Document, script: Script, statement: Node) -> bool:
    listed = [node for node in syntax.descendants(statement) if node.type == "export_specifier"]
    if syntax.has_token(statement, "type") or (listed and all(map(_is_type, listed))):
        return False
    names = [name for name in declared_in(script, script.root).values() if name.holder == statement]
    spelt = {name.name for name in names}
    tags = [tag for tag in (document.markup.tags if document.markup else ()) if tag.name in spelt]
    if any(tag.text("client:only") is not None for tag in tags):
        return False
    if not names:
        return statement.type == "export_statement" or len(syntax.parts(statement)) == 1
    uses = (script.parent(use) for name in names for use in references(name))
    return bool(tags) or any(use and use.type != "type_query" for use in uses)


def _is_type(specifier: Node) -> bool:
    return syntax.has_token(specifier, "type")
