"""Whether any token that may reach a page is still valid."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from webmcp_lint.discover.trials.tokens import Token, perhaps_in, tokens_in
from webmcp_lint.evaluate import Machine
from webmcp_lint.model.access import ExpiredToken
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import HTML, suffix_of
from webmcp_lint.source.project import Project
from webmcp_lint.source.walk import files_under, is_inside, is_skipped

_SPELLINGS = ("origin-trial", "Origin-Trial", "Origin-trial", "ORIGIN-TRIAL")
# Files in other languages that may set a response's headers.
_SERVER_FILE = re.compile(
    r"_headers|\.htaccess|Caddyfile|(vercel|firebase|serve|staticwebapp\.config)\.json"
    r"|.*\.(toml|ya?ml|conf|config|template|tf|py|rb|go|java|kt|cs|rs|ex)"
)
_SETS_HEADER = re.compile(rb"^(?![ \t]*(?:#|//)).*origin-trial", re.IGNORECASE | re.MULTILINE)


def expired_tokens(machine: Machine, document: Document) -> Iterator[ExpiredToken]:
    """One for a file, if no valid or unread token may be on its page."""
    project, now = machine.project, datetime.now(UTC)

    def have_expired(tokens: list[Token]) -> bool:
        return all(token.expiry and token.expiry <= now for token in tokens)

    own = _tokens(machine, document)
    found = [ExpiredToken(t.span, t.expiry, t.use) for t in own if t.span and t.expiry]
    if not found or not have_expired(own):
        return
    root = project.packages.root_of_file(document.file.path)
    paths = {path for spelling in _SPELLINGS for path in project.mentioning(spelling)}
    near = (path for path in sorted(paths) if project.packages.root_of_file(path) == root)
    if _is_static(document) and _is_whole(document):
        # It neither holds another page nor lies in one, so an edit to those does not rescan it.
        near = (path for path in near if suffix_of(path) not in HTML)
    for other in filter(None, map(project.document, near)):
        if not _are_two_pages(document, other) and not have_expired(_tokens(machine, other)):
            return
    memo, key = machine.root.memo, ("trial headers", root)
    if have_expired(machine.once(memo, key, lambda: list(_in_headers(project, root)), [])):
        yield max(found, key=lambda token: token.expiry)


def _tokens(machine: Machine, document: Document) -> list[Token]:
    key = "trial tokens", document.file
    return machine.once(machine.root.memo, key, lambda: list(tokens_in(machine, document)), [])


def _are_two_pages(*documents: Document) -> bool:
    """Any other two files may be a layout and a part of it."""
    return all(map(_is_static, documents)) or all(map(_is_whole, documents))


def _is_static(document: Document) -> bool:
    is_html = suffix_of(document.file.path) in HTML
    return is_html and not (document.markup and document.markup.placeholders)


def _is_whole(document: Document) -> bool:
    """It writes the `<html>` element."""
    if document.markup:
        return any(tag.name.lower() == "html" for tag in document.markup.tags)
    parents = (script.parent(word) for script in document.scripts for word in script.words("html"))
    return any(node and node.type in syntax.JSX_TAGS for node in parents)


def _in_headers(project: Project, root: str) -> Iterator[Token]:
    above = tuple(project.packages.folders_up_from(root))[1:]
    for path in project.memo.on_disk(_server_files, root, above):
        file = project.store.file(path) if project.matches(path, _SETS_HEADER) else None
        yield from perhaps_in(Span(file, 0, len(file.data))) if file else ()


def _server_files(root: str, above: tuple[str, ...]) -> list[str]:
    """A host's config may also stand above the package."""
    paths = list(files_under(root))
    for folder in above:
        _, _, names = next(os.walk(folder), ("", [], []))
        paths += (os.path.join(folder, name) for name in names)
    named = (path for path in paths if _SERVER_FILE.fullmatch(os.path.basename(path)))
    kept = (p for p in named if not (is_inside(p, root) and is_skipped(os.path.relpath(p, root))))
    return sorted(filter(os.path.isfile, kept))
