"""The files that one run consults, and searches across them that need no parsing."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce

from webmcp_lint.model.spans import decode
from webmcp_lint.model.versions import Version, version_in_address
from webmcp_lint.source.addresses import Load, loads_in
from webmcp_lint.source.document import Document
from webmcp_lint.source.installed import Installed
from webmcp_lint.source.kinds import (
    SCRIPT_LANGUAGES,
    is_json,
    is_minified,
    is_project_json,
    is_source,
    suffix_of,
)
from webmcp_lint.source.listing import Listing, Progress
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.pages import Pages
from webmcp_lint.source.resolve.resolver import Resolver
from webmcp_lint.source.script import Script
from webmcp_lint.source.searches import Searches
from webmcp_lint.source.store import Store, mentions_webmcp
from webmcp_lint.source.string_flow import Files, with_strings
from webmcp_lint.source.syntax import has_token, string_value

# One for each word, as a pattern that starts with plain text is found several times faster.
_IMPORTS = [
    re.compile(word + rb"""\s*\(?\s*["']([^"'\n]{1,300})["']""")
    for word in (b"from", b"import", b"require")
]
_HAS_A_LIST = re.compile(rb'\A[^"{]*\[|"tools"\s*:\s*\[')
_LINKS_A_FOLDER = re.compile(rb'"(?:file:|link:|portal:|workspace:[^*^~]|\.\.?[/"])')


class Project:
    """`named` holds the real paths that the user gave. Each one's package is consulted whole."""

    def __init__(
        self,
        named: list[str],
        store: Store,
        is_excluded: Callable[[str], bool],
        force_exclude: bool = False,
        progress: Progress = lambda _: None,
    ) -> None:
        self.store = store
        self.memo = store.memo
        self.data = store.data
        self.progress = progress
        self.folders = [path for path in named if os.path.isdir(path)]
        self._prefixes = tuple(os.path.join(folder, "") for folder in self.folders)
        self.packages = Packages(store, self.folders)
        self._installed = Installed(store, self.packages)
        self.is_excluded = is_excluded
        self._force_exclude = force_exclude

        files = [path for path in named if not os.path.isdir(path)]
        self._listing = Listing(store, self.packages, self.folders, files, is_excluded, progress)
        self.resolver = Resolver(store, self.packages, self._listing.workspace_manifests)
        self.paths = self._name(files)
        self._searches = Searches(self.paths, store, self.is_built)
        self.pages = Pages(self.paths, store, self.imports, self.resolver)

    def show_instead(self, files: list[str]) -> bool:
        """Name other files of the same packages. False if that, or an edit, changes `paths`."""
        return self._name(files) == self.paths

    def is_shown(self, path: str) -> bool:
        """Whether findings in this file were asked for."""
        return path in self.named_files or (
            (path + os.sep).startswith(self._prefixes) and not self.is_excluded(path)
        )

    def document(self, path: str) -> Document | None:
        return self.memo.ask(self._with_strings, path)

    def matches(self, path: str, pattern: re.Pattern[bytes]) -> bool:
        """Unlike a search of `data`, its asker need not start again at each edit of the file."""
        return self.memo.ask(self._matches, path, pattern)

    def is_built(self, path: str) -> bool:
        return (
            (self._force_exclude or path not in self.named_files)
            and suffix_of(path) in SCRIPT_LANGUAGES
            and self.memo.ask(self._is_minified, path)
        )

    def _is_minified(self, path: str) -> bool:
        return is_minified(self.data(path))

    def mentioning(self, text: str) -> list[str]:
        """The files that have the text, which begins and ends with a whole word."""
        return self.memo.look(self._searches.having, text.encode("utf-8", "replace"))

    def scripts_naming(self, word: str, paths: Iterable[str]) -> Iterator[Script]:
        """The scripts of those files that have the word. No other file is parsed."""
        for path in paths:
            document = self.document(path) if self.has_text(path, word) else None
            yield from document.scripts if document else ()

    def has_text(self, path: str, text: str) -> bool:
        return self.memo.ask(self._has_text, path, text)

    def loads_of(self, package: str, root: str) -> list[Load]:
        """Each place where the package at `root`, or one that depends on it, loads another."""

        def shares_pages(path: str) -> bool:
            own = self.packages.root_of_file(path)
            return own == root or root in dict(self.resolver.links.of_package(own)).values()

        documents = map(self.document, filter(shares_pages, self.mentioning(package.lstrip("@"))))
        return [load for found in documents if found for load in loads_in(found, package)]

    def version_of(self, package: str, path: str) -> Version:
        """What the file gets when it imports the package: from a CDN, or as it is installed."""
        installed = self._installed.version(path, package)
        may_name_cdn = any(f"{sign}{package}".encode() in self.data(path) for sign in "/:*")
        document = self.document(path) if may_name_cdn else None
        loads = loads_in(document, package) if document else []
        if not loads and installed == Version():
            loads = self.loads_of(package, self.packages.root_of_file(path))
        named = [found for load in loads if (found := version_in_address(load.address, package))]
        return reduce(Version.or_else, named) if named else installed

    def imports(self, path: str) -> list[str]:
        """The project's files that this one imports, by a search of its text."""
        return self.memo.ask(self._imports, path)

    def static_imports(self, path: str) -> list[str]:
        """The project's files that are sure to have run before this one does."""
        return self.memo.ask(self._static_imports, path)

    def specifiers(self, path: str) -> list[str]:
        return self.memo.ask(self._specifiers, path)

    def importers(self, path: str) -> list[str]:
        return self.memo.ask(self._importers, path)

    def _with_strings(self, path: str) -> Document | None:
        document = self.store.document(path)
        return document and with_strings(document, Files(self.store.document, self.importers))

    def _matches(self, path: str, pattern: re.Pattern[bytes]) -> bool:
        return bool(pattern.search(self.data(path)))

    def _has_text(self, path: str, text: str) -> bool:
        return text.encode("utf-8", "replace") in self.data(path)

    def _specifiers(self, path: str) -> list[str]:
        found = (match for pattern in _IMPORTS for match in pattern.finditer(self.data(path)))
        return [decode(match[1]) for match in sorted(found, key=re.Match.start)]

    def _imports(self, path: str) -> list[str]:
        found = (self.resolver.module(name, path) for name in self.specifiers(path))
        return [target for target in found if target]

    def _static_imports(self, path: str) -> list[str]:
        document = self.document(path)
        names = (
            string_value(script, source)
            for script in (document.scripts if document else [])
            for statement in script.root.named_children
            if (source := statement.child_by_field_name("source"))
            and not has_token(statement, "type")
        )
        return [found for name in names if name and (found := self.resolver.module(name, path))]

    def _importers(self, path: str) -> list[str]:
        stem = os.path.basename(os.path.splitext(path)[0])
        words = {stem}
        if stem == "index":
            words = {os.path.basename(os.path.dirname(path)), "index"}
        root = self.packages.root_of_file(path)
        if isinstance(name := self.packages.manifest(root).get("name"), str):
            words.add(name)
        words.update(self.resolver.other_names(path), self._renamed.get(root, ()))
        candidates = sorted({other for word in words for other in self.mentioning(word)})
        return [
            other
            for other in candidates
            for specifier in self.specifiers(other)
            if any(word in specifier for word in words)
            and self.resolver.module(specifier, other) == path
        ]

    def _name(self, files: list[str]) -> dict[str, None]:
        self.named_files = {
            path
            for path in files
            if (is_source(path) or self._may_list_tools(path))
            and (not self._force_exclude or self._listing.would_find(path))
        }
        unlisted = self.named_files.difference(self._listing.paths)
        return self.memo.ask(self._consulted, frozenset(unlisted))

    def _may_list_tools(self, path: str) -> bool:
        """A hook hands over every JSON file, whatever it is for."""
        if not is_json(path) or is_project_json(path):
            return False
        if not self._force_exclude:
            return True
        data = self.data(path)
        has_keys = b'"description"' in data or b'"inputSchema"' in data
        return path in self.store.refused or (has_keys and bool(_HAS_A_LIST.search(data)))

    def _consulted(self, unlisted: frozenset[str]) -> dict[str, None]:
        """A wrapper in another package must be seen for its callers here to count."""
        paths = dict.fromkeys([*sorted(self._listing.paths), *sorted(unlisted)])
        paths |= dict.fromkeys(self._in_linked_packages())
        if self._listing.is_whole:
            return paths
        pending = [path for path in paths if self.memo.ask(self._is_about_tools, path)]
        while pending:
            for path in self.imports(pending.pop()):
                if path not in paths and is_source(path) and not self._listing.covers(path):
                    paths[path] = None
                    pending.append(path)
        return paths

    def _is_about_tools(self, path: str) -> bool:
        return b"tool" in self.data(path).lower()

    def _in_linked_packages(self) -> Iterator[str]:
        """Those outside the consulted folders that use the API, and so may hold a wrapper."""
        listing = self._listing
        folders = list(self._renamed) if listing.is_whole else list(listing.roots)
        for folder in folders:
            is_outside = not listing.covers(folder)
            if is_outside and not self.packages.is_too_wide(folder):
                found = filter(is_source, listing.under(folder))
                own = [path for path in found if self.packages.root_of_file(path) == folder]
                if any(mentions_webmcp(self.data(path)) for path in own):
                    yield from sorted(own)
            if is_outside or not listing.is_whole:
                linked = (found for _, found in self.resolver.links.of_package(folder))
                folders += [found for found in dict.fromkeys(linked) if found not in folders]

    @cached_property
    def _renamed(self) -> dict[str, set[str]]:
        """The names under which manifests depend on each folder."""
        names: dict[str, set[str]] = {}
        for manifest in self._listing.manifests:
            if _LINKS_A_FOLDER.search(self.data(manifest)):
                for name, folder in self.resolver.links.of_package(os.path.dirname(manifest)):
                    names.setdefault(folder, set()).add(name)
        return names
