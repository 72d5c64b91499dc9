"""Code that may use a variable or an export, and that no trail leads into."""

import os
import re
from collections.abc import Iterator

from webmcp_lint.evaluate import Sight
from webmcp_lint.fixes.unread_text import code_in_markup, mentions, unlinted_sources, whole
from webmcp_lint.fixes.workshop import Workshop, once_per_package
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.scopes import declared_in, lookup
from webmcp_lint.source.script import Script

_ENTRY_POINTS = ("exports", "main", "module", "browser")
_LOADS_BY_PATTERN = ("import.meta.glob", "require.context", "import.meta.webpackContext")


@once_per_package
def out_of_sight(sight: Sight, shop: Workshop) -> list[Span]:
    find = _unseen_importers if sight.kind == "export" else _unseen_users
    return list(find(sight, shop))


def _unseen_users(sight: Sight, shop: Workshop) -> Iterator[Span]:
    script, node = sight.place
    variable = lookup(script, node)
    if variable is None:
        return
    yield from map(script.span, script.words("eval", variable.scope))
    if not variable.is_top_level:
        return
    name, project = variable.name, shop.project
    if script.is_module:
        if script.file.path.endswith(COMPONENTS):
            yield from _in_markup(script.file.path, name, shop)
        return
    for path in shop.own_files_with(name):
        yield from _in_markup(path, name, shop)
        yield from _in_handler_strings(path, name, shop)
    yield from _in_unlinted_files(name, sight, shop)
    if any(map(project.pages.has_bundle, project.pages.loading(script.file.path))):
        yield sight.place.span


def _unseen_importers(sight: Sight, shop: Workshop) -> Iterator[Span]:
    project, file = shop.project, sight.place.span.file
    root = project.packages.root_of_file(file.path)
    importers = project.importers(file.path)
    is_published = any(key in project.packages.manifest(root) for key in _ENTRY_POINTS)
    may_be_used_unseen = not importers or is_published or file.path.endswith(COMPONENTS)
    if may_be_used_unseen or shop.own_files_with(*_LOADS_BY_PATTERN):
        yield whole(file).at_start()
    own = project.document(file.path)
    yield from code_in_markup(own) if own else ()
    is_default = sight.name == "default"
    for path in sorted({*importers, *(() if is_default else project.mentioning(sight.name))}):
        document = project.document(path)
        for script in document.scripts if document else ():
            yield from _past_imports(script, sight.name, path in importers, shop)
    stem = os.path.basename(file.path).partition(".")[0]
    yield from _in_unlinted_files(stem if is_default else sight.name, sight, shop)


def _past_imports(script: Script, name: str, is_importer: bool, shop: Workshop) -> Iterator[Span]:
    """An `export * as`, an import that may be of this file, and markup that uses the import."""
    path = script.file.path
    for statement in script.root.named_children:
        source = statement.child_by_field_name("source")
        if source and is_importer and syntax.has_token(statement, "namespace_export"):
            yield script.span(statement)
        elif source and any(script.words(name, statement)):
            if not shop.project.resolver.module(syntax.string_value(script, source) or "", path):
                yield script.span(statement)
    for local, variable in declared_in(script, script.root).items():
        given = script.parent(variable.node) or variable.node
        is_ours = (
            any(script.words(name, given)) if given.type == "import_specifier" else is_importer
        )
        if variable.kind == "import" and is_ours and path.endswith(COMPONENTS):
            yield from _in_markup(path, local, shop)


def _in_markup(path: str, name: str, shop: Workshop) -> Iterator[Span]:
    """All the code in a file's markup, if any has the name: a loop may give it another."""
    document = shop.project.document(path)
    code = list(code_in_markup(document)) if document else []
    # Vue takes `:my-tool` for `:myTool="myTool"`.
    spellings = {name, re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower()}
    if any(any(mentions(span, word)) for span in code for word in spellings):
        yield from code


def _in_handler_strings(path: str, name: str, shop: Workshop) -> Iterator[Span]:
    """Markup that a script builds may name a global, as in `onclick="tool.run()"`."""
    document = shop.project.document(path)
    for script in document.scripts if document else ():
        for node in script.nodes_at(f"{name}.".encode()):
            if node.type == "string_fragment" and any(mentions(script.span(node), name, "[\"'(=]")):
                yield script.span(node)


def _in_unlinted_files(name: str, sight: Sight, shop: Workshop) -> list[Span]:
    files = unlinted_sources(shop)
    if files is None:
        return [sight.place.span.at_start()]
    return [file for file in map(whole, files) if any(mentions(file, name))]
