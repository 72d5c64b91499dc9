"""Where a file loads a package: an import, a script's address or an import map."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_JSON_STRING = re.compile(rb':\s*"([^"\s]*)"')
_AT_RUN_TIME = ("arguments", "assignment_expression")


class Load(NamedTuple):
    address: str
    span: Span
    # Code asks for it as it runs, and so may not.
    is_conditional: bool = False
    # Not so for an import map's entry, or for an import that a compiler may remove.
    runs_it: bool = True


def loads_in(document: Document, package: str) -> list[Load]:
    """Prose that names the package is no load, and nor is an import of its types."""
    names = re.compile(rf"(?:\S*[/:*])?{re.escape(package)}(?![\w-]|\.\w)")
    found = [*_in_markup(document)]
    for script in document.scripts:
        for node in script.nodes_at(package.encode()):
            string = script.parent(node) if node.type == "string_fragment" else None
            if string and _is_address(script, string):
                is_late = syntax.in_context(script, string)[1].type in _AT_RUN_TIME
                found.append(
                    Load(script.text(node), script.span(node), is_late, _runs_it(script, string))
                )
    return [load for load in found if names.match(load.address)]


def _in_markup(document: Document) -> Iterator[Load]:
    for tag in document.markup.tags if document.markup else ():
        for attribute in tag.attributes:
            if attribute.value and attribute.name.text.lower() == "src":
                yield Load(attribute.value.text.strip(), attribute.value)
        if tag.content and tag.text("type") == "importmap":
            file, start, end = tag.content
            for found in _JSON_STRING.finditer(file.data, start, end):
                span = Span(file, *found.span(1))
                yield Load(span.text, span, runs_it=False)


def _runs_it(script: Script, string: Node) -> bool:
    _, statement = syntax.in_context(script, string)
    clause = next((p for p in syntax.parts(statement) if p.type == "import_clause"), None)
    if clause is None:
        return statement.type != "export_statement"
    variables = (lookup(script, n) for n in syntax.descendants(clause) if n.type == "identifier")
    uses = (use for variable in variables if variable for use in references(variable))
    return any(syntax.call_of(script, syntax.member_chain(script, use)) for use in uses)


def _is_address(script: Script, string: Node) -> bool:
    _, above = syntax.in_context(script, string)
    if taken := syntax.call_taking(script, string):
        return script.text(syntax.callee(taken[0])) in ("import", "require")
    if above.type == "jsx_attribute":
        return script.text(above.named_children[0]) == "src"
    if above.type == "pair":
        return syntax.key_name(script, syntax.key_of(above)) == "src"
    if above.type == "assignment_expression":
        return syntax.member_name(script, syntax.field(above, "left")) == "src"
    is_import = above.type in ("import_statement", "export_statement")
    return is_import and not syntax.has_token(above, "type")
