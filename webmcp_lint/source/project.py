"""The files that one run consults, and searches across them that need no parsing."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce

from webmcp_lint.model.spans import SourceFile, decode
from webmcp_lint.model.versions import Version, version_in_address
from webmcp_lint.source.addresses import Load, loads_in
from webmcp_lint.source.document import Document
from webmcp_lint.source.installed import Installed
from webmcp_lint.source.kinds import (
    CONFIG_NAME,
    MANIFEST,
    SCRIPT_LANGUAGES,
    is_json,
    is_minified,
    is_source,
    suffix_of,
)
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.pages import Pages
from webmcp_lint.source.resolve.resolver import Resolver
from webmcp_lint.source.script import Script
from webmcp_lint.source.store import Store, mentions_webmcp
from webmcp_lint.source.string_flow import Files, settle_strings
from webmcp_lint.source.syntax import has_token, string_value
from webmcp_lint.source.walk import is_inside, is_skipped, walk, work_tree

_IMPORT = re.compile(rb"""(?:from|import|require)\s*\(?\s*["']([^"'\n]{1,300})["']""")
_ADDRESS = re.compile(rb"<script[^<>]{0,500}src[^<>]{0,500}")
_WORD = re.compile(rb"[A-Za-z0-9_$]+")
_WORDS_ONLY = bytes(byte if _WORD.match(bytes([byte])) else 32 for byte in range(256))
# Past this many scans of every file, one index of their words costs less.
_SCANS_BEFORE_INDEX = 40
_MOST_SEARCHES_KEPT = 300

Progress = Callable[[str], None]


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
        self.progress = progress
        self.folders = [path for path in named if os.path.isdir(path)]
        self._prefixes = tuple(os.path.join(folder, "") for folder in self.folders)
        self.packages = Packages(store, self.folders)
        self._installed = Installed(store, self.packages)
        self.resolver = Resolver(store, self.packages, self._workspace_manifests)
        self.is_excluded = is_excluded
        # An editor session sets these, to learn what each result depends on.
        self.paths_used: set[str] = set()
        self.words_used: set[bytes] = set()
        self._manifests: set[str] = set()
        self._imports: dict[str, tuple[SourceFile, list[str]]] = {}
        self._searches: dict[bytes, list[str]] = {}
        self._edited: set[str] = set()
        self._index: dict[bytes, list[str]] | None = None

        files = [path for path in named if not os.path.isdir(path)]
        self._roots = self._roots_for(files)
        self.paths = dict.fromkeys(sorted(self._walk_roots()))
        self.named_files = {
            path
            for path in files
            if (is_source(path) or is_json(path)) and (not force_exclude or self._is_kept(path))
        }
        self.paths.update(dict.fromkeys(sorted(self.named_files)))
        self._add_imports_from_outside()
        self.pages = Pages(self.paths, self.data, self.imports, self.resolver)

    def is_shown(self, path: str) -> bool:
        """Whether findings in this file were asked for."""
        return path in self.named_files or (
            (path + os.sep).startswith(self._prefixes) and not self.is_excluded(path)
        )

    def document(self, path: str) -> Document | None:
        self.paths_used.add(path)
        document = self.store.document(path)
        if document and not document.strings.is_settled:
            settle_strings(document, Files(self.document, self.importers))
        return document

    def data(self, path: str) -> bytes:
        file = self.store.file(path)
        return file.data if file else b""

    def is_built(self, path: str) -> bool:
        return (
            path not in self.named_files
            and suffix_of(path) in SCRIPT_LANGUAGES
            and is_minified(self.data(path))
        )

    def mentioning(self, text: str) -> list[str]:
        """The files that have the text, which begins and ends with a whole word."""
        needle = text.encode("utf-8", "replace")
        self.words_used.add(needle)
        if needle not in self._searches:
            if self._index is None and len(self._searches) >= _SCANS_BEFORE_INDEX:
                self._index = self._build_index()
            candidates: Iterable[str] = self.paths
            if self._index is not None and (words := _WORD.findall(needle)):
                indexed = min((self._index.get(word, []) for word in words), key=len)
                candidates = sorted({*indexed, *self._edited})
            self._searches[needle] = [path for path in candidates if self._has(path, needle)]
        return self._searches[needle]

    def scripts_naming(self, word: str, paths: Iterable[str]) -> Iterator[Script]:
        """The scripts of those files that have the word. No other file is parsed."""
        for path in paths:
            self.paths_used.add(path)
            document = (
                self.document(path) if word.encode("utf-8", "replace") in self.data(path) else None
            )
            yield from document.scripts if document else ()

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
        found = (self.resolver.module(name, path) for name in self.specifiers(path))
        return [target for target in found if target]

    def static_imports(self, path: str) -> list[str]:
        """The project's files that are sure to have run before this one does."""
        document = self.document(path)
        names = (
            string_value(script, source)
            for script in (document.scripts if document else [])
            for statement in script.root.named_children
            if (source := statement.child_by_field_name("source"))
            and not has_token(statement, "type")
        )
        return [found for name in names if name and (found := self.resolver.module(name, path))]

    def specifiers(self, path: str) -> list[str]:
        file = self.store.file(path)
        if file is None:
            return []
        if path not in self._imports or self._imports[path][0] is not file:
            self._imports[path] = file, list(map(decode, _IMPORT.findall(file.data)))
        return self._imports[path][1]

    def importers(self, path: str) -> list[str]:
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

    def refresh(self, path: str) -> None:
        """Bring the remembered searches up to date with a file's new text."""
        if path in self.paths:
            self._edited.add(path)
        if len(self._searches) > _MOST_SEARCHES_KEPT:
            self._searches.clear()
        for needle, paths in self._searches.items():
            if (path in self.paths and self._has(path, needle)) != (path in paths):
                self._searches[needle] = sorted({path} ^ set(paths))

    def _has(self, path: str, needle: bytes) -> bool:
        data = self.data(path)
        # The parser fills a hole in half-typed code with a name that has no letters.
        start = data.find(needle) if needle else -1
        while start >= 0:
            end = start + len(needle)
            around = data[max(start - 1, 0) : start] + data[end : end + 1]
            if not around.translate(_WORDS_ONLY).strip():
                return not self.is_built(path)
            start = data.find(needle, end)
        return False

    def _build_index(self) -> dict[bytes, list[str]]:
        index: dict[bytes, list[str]] = {}
        for path in self.paths:
            for word in set(self.data(path).translate(_WORDS_ONLY).split()):
                index.setdefault(word, []).append(path)
        return index

    def _roots_for(self, files: list[str]) -> list[str]:
        roots = {*map(self.packages.root_of, self.folders), *map(self.packages.root_of_file, files)}
        return sorted({r for r in roots if not self.packages.is_too_wide(r)} | {*self.folders})

    def _walk_roots(self) -> set[str]:
        found: set[str] = set()
        reached: set[str] = set()
        for root in self._roots:
            # An earlier walk has covered it, unless it is a folder that walks skip.
            if root not in reached:
                found.update(self._walk(root))
                reached.update(map(os.path.dirname, found | self._manifests))
        return found

    def _walk(self, root: str) -> Iterator[str]:
        def unlisted(path: str, reason: str) -> None:
            self.store.refuse(path, f"cannot be listed: {reason}")

        for count, path in enumerate(walk(root, unlisted)):
            self.progress(f"Listing files: {count:,}")
            if path.endswith(MANIFEST):
                self._manifests.add(path)
            elif not self.is_excluded(path) and not _is_link_within(path, root):
                yield path

    def _is_kept(self, path: str) -> bool:
        """Whether a named file would have been found from the top of its work tree."""
        top = work_tree(os.path.dirname(path)) or self.packages.root_of_file(path)
        listed = path in self.paths or is_json(path) or not os.path.exists(path)
        return listed and not is_skipped(os.path.relpath(path, top)) and not self.is_excluded(path)

    @cached_property
    def _outer_trees(self) -> list[str]:
        """Work trees, or else workspaces, of which only a part is consulted."""
        tops = set()
        for root in self._roots:
            top = work_tree(root) or self.packages.root_of(os.path.dirname(root))
            marks = (os.path.join(top, name) for name in (".git", MANIFEST, CONFIG_NAME))
            if any(map(os.path.exists, marks)) and not self.packages.is_too_wide(top):
                tops.add(top)
        return sorted(tops - set(self._roots))

    def _workspace_manifests(self) -> list[str]:
        outer = (path for top in self._outer_trees for path in walk(top, lambda *_: None))
        return sorted(self._manifests | {path for path in outer if path.endswith(MANIFEST)})

    @cached_property
    def _renamed(self) -> dict[str, set[str]]:
        """The names under which manifests depend on each folder."""
        names: dict[str, set[str]] = {}
        for manifest in self._manifests:
            if re.search(
                rb'"(?:file:|link:|portal:|workspace:[^*^~]|\.\.?[/"])', self.data(manifest)
            ):
                for name, folder in self.resolver.links.of_package(os.path.dirname(manifest)):
                    names.setdefault(folder, set()).add(name)
        return names

    def _add_linked_packages(self, is_whole: bool) -> None:
        """Those outside the consulted folders that use the API, and so may hold a wrapper."""
        folders = list(self._renamed) if is_whole else list(self._roots)
        for folder in folders:
            is_outside = not any(is_inside(folder, root) for root in self._roots)
            if is_outside and not self.packages.is_too_wide(folder):
                found = filter(is_source, walk(folder, lambda *_: None))
                own = [path for path in found if self.packages.root_of_file(path) == folder]
                if any(mentions_webmcp(self.data(path)) for path in own):
                    self.paths.update(dict.fromkeys(sorted(own)))
            if is_outside or not is_whole:
                linked = (found for _, found in self.resolver.links.of_package(folder))
                folders += [found for found in dict.fromkeys(linked) if found not in folders]

    def _add_imports_from_outside(self) -> None:
        """A wrapper in another package must be seen for its callers here to count."""
        is_whole = all(os.path.exists(os.path.join(root, ".git")) for root in self._roots)
        self._add_linked_packages(is_whole)
        if is_whole:
            return
        pending = [path for path in self.paths if b"tool" in self.data(path).lower()]
        while pending:
            for path in self.imports(pending.pop()):
                outside = not any(is_inside(path, root) for root in self._roots)
                if outside and path not in self.paths and is_source(path):
                    self.paths[path] = None
                    pending.append(path)


def links_in(data: bytes) -> list[bytes]:
    """The imports and script addresses of a file, which decide what shares a page."""
    return [*_IMPORT.findall(data), *_ADDRESS.findall(data)]


def _is_link_within(path: str, root: str) -> bool:
    """The file that such a link names is linted under its own name."""
    if not os.path.islink(path):
        return False
    return os.path.exists(path) and is_inside(os.path.realpath(path), root)
