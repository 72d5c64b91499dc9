"""Whether a package loads a polyfill, and which old names that may still supply."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.model import standard
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

_OLD_NAMES = ("unregister", "executeTool", standard.CONFIRM, *standard.OLD_METHODS)
# What a published polyfill may supply. It also converts a schema library's schemas.
EVERYTHING = frozenset(("api", "schemas", "navigator", *_OLD_NAMES))
_DEFINES = ("method_definition", "pair", "object", "function_declaration", *syntax.FIELDS)


def names_defined(scripts: list[Script]) -> Iterator[str]:
    """The old names that a home-made polyfill has methods for."""
    for name in _OLD_NAMES:
        tokens = ((script, token) for script in scripts for token in script.words(name))
        if any((script.parent(token) or token).type in _DEFINES for script, token in tokens):
            yield name


def loads_a_polyfill(project: Project, root: str, path: str) -> bool:
    """`path` is any file of the package at `root`."""
    dependencies = " ".join(project.packages.dependencies(path))
    return any(name in dependencies for name in standard.POLYFILL_PACKAGES) or any(
        project.packages.root_of_file(other) == root and _loads(project, other, name)
        for name in standard.POLYFILL_PACKAGES
        for other in project.mentioning(name.lstrip("@"))
    )


def _loads(project: Project, path: str, package: str) -> bool:
    """In an import or a script's address, and not merely in prose."""
    address = re.compile(rf"(?:\S*/)?{re.escape(package)}(?![\w-]|\.\w)")
    document = project.document(path)
    if document is None:
        return False
    texts = [tag.text("src") or "" for tag in document.markup.tags] if document.markup else []
    for script in document.scripts:
        for node in script.nodes_at(package.encode()):
            string = script.parent(node) if node.type == "string_fragment" else None
            if string and _is_address(script, string):
                texts.append(script.text(node))
    return any(map(address.match, texts))


def _is_address(script: Script, string: Node) -> bool:
    _, above = syntax.in_context(script, string)
    if taken := syntax.call_taking(script, string):
        return script.text(syntax.callee(taken[0])) in ("import", "require")
    if above.type == "jsx_attribute":
        return script.text(above.named_children[0]) == "src"
    return above.type in ("import_statement", "export_statement")
