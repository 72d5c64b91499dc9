"""From the name in an import or a `<script src>` to a file of the project."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from webmcp_lint.source.kinds import SCRIPT_LANGUAGES, is_declaration, is_json, is_source, suffix_of
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.resolve import bundlers, manifests
from webmcp_lint.source.resolve.links import Links, installed, split_name
from webmcp_lint.source.resolve.tsconfig import TsConfigs
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_SOURCES = {".js": (".ts", ".tsx", ".jsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
# What frameworks set up in a generated config, and the folders that each may stand for.
_USUAL_ALIASES = {
    "~~/": ("",),
    "@@/": ("",),
    "~/": ("app", "src", ""),
    "@/": ("src", "app", "", "resources/js"),
    "$lib/": ("src/lib",),
    "#shared/": ("shared",),
    "@site/": ("",),
    "src/": ("src",),
}
_SERVED_FOLDERS = ("", "public", "static", "wwwroot", "assets")
_OUTPUT = re.compile(r"(dist|build|out|lib)(?:/(?:esm?|cjs|types))?/(?:src/)?(.+)")
_BUILT_ENDING = re.compile(r"(?:\.d\.[cm]?ts|(?:\.esm?)?\.[cm]?js)$")


class Resolver:
    def __init__(
        self, store: Store, packages: Packages, manifests: Callable[[], list[str]]
    ) -> None:
        self.links = Links(store, packages, manifests)
        self._store = store
        self._packages = packages
        self._tsconfigs = TsConfigs(store, packages, self._config_in_package)
        self._resolved: dict[tuple[object, ...], str | None] = {}
        self._aliases: dict[str, list[bundlers.AnyAlias]] = {}

    def module(self, specifier: str, importer: str) -> str | None:
        is_typed = suffix_of(importer) not in _PLAIN
        config = None if specifier.startswith(".") else self._tsconfigs.of_file(importer)
        key = specifier, os.path.dirname(importer), is_typed, config and config.path
        if key not in self._resolved:
            name = specifier.partition("?")[0]
            found = self._files(self.candidates(name, importer), is_typed)
            self._resolved[key] = next(found, None) or self._guessed_file(name, importer, is_typed)
        return self._resolved[key]

    def url(self, url: str, page: str) -> str | None:
        """The file that a page's `src` names."""
        if re.match(r"\w+:|//", url):
            return None
        path = re.split(r"[?#]", url)[0]
        found = (self._file(served, False) for served in self._served(path, os.path.dirname(page)))
        return next(filter(None, found), None)

    def other_names(self, path: str) -> list[str]:
        """The aliases by which its own package imports a file, whatever the file is called."""
        config, root = self._tsconfigs.of_file(path), self._packages.root_of_file(path)
        table = self._packages.manifest(root).get("imports")
        names = [alias.name for alias in self._aliases_in(os.path.dirname(path))]
        names += [*(config.patterns if config else ()), *(table if isinstance(table, dict) else ())]
        return [name for name in names if "*" not in name and self.module(name, path) == path]

    def candidates(self, specifier: str, importer: str) -> Iterator[str]:
        """The paths that the configs make of a name, in the order in which they are tried."""
        folder = os.path.dirname(importer)
        if re.match(r"\.\.?(?:/|$)", specifier):
            yield from self._relative(specifier, importer)
            return
        aliased = (alias.applied(specifier) for alias in self._aliases_in(folder))
        specifier = next(filter(None, aliased), specifier)
        if os.path.isabs(specifier):
            yield specifier
        if specifier.startswith("/"):
            yield from self._served(specifier, folder)
            return
        config = self._tsconfigs.of_file(importer)
        if config and (paths := config.aliased(specifier)) is not None:
            yield from paths
        elif config:
            yield from (os.path.join(base, specifier) for base in config.places("baseUrl"))
        yield from self._in_package(specifier, folder, config.conditions if config else [])

    def _relative(self, specifier: str, importer: str) -> Iterator[str]:
        path = os.path.join(os.path.dirname(importer), specifier)
        yield path
        config, path = self._tsconfigs.of_file(importer), os.path.normpath(path)
        roots = config.places("rootDirs") if config else []
        for own in sorted((r for r in roots if path.startswith(r + os.sep)), key=len)[-1:]:
            yield from (other + path.removeprefix(own) for other in roots)

    def _in_package(self, specifier: str, folder: str, conditions: list[str]) -> Iterator[str]:
        if specifier.startswith("#"):
            root = self._packages.root_of(folder)
            table = self._packages.manifest(root).get("imports")
            for target in manifests.mapped(table, specifier, conditions):
                if target.startswith("."):
                    yield os.path.join(root, target)
                elif not target.startswith("#"):
                    yield from self._in_package(target, root, conditions)
            return
        name, subpath = split_name(specifier)
        if linked := self.links.folder_of(name, folder):
            targets = manifests.exported(self._packages.manifest(linked), subpath, conditions)
            yield from (os.path.join(linked, target) for target in targets)

    def _config_in_package(self, specifier: str, folder: str) -> list[str]:
        name, subpath = split_name(specifier)
        root = self.links.folder_of(name, folder) or self._store.memo.on_disk(
            installed, name, folder
        )
        if root is None:
            return []
        manifest = self._packages.manifest(root)
        targets = manifests.exported(manifest, subpath, ["node"]) if "exports" in manifest else []
        own = manifest.get("tsconfig", ".") if subpath == "." else subpath
        return [os.path.join(root, str(target)) for target in (*filter(is_json, targets), own)]

    def _guessed_file(self, specifier: str, importer: str, is_typed: bool) -> str | None:
        """For an alias from a config that is out of sight, if just one file fits."""
        found = set(self._files(self.guessed(specifier, importer), is_typed))
        return found.pop() if len(found) == 1 else None

    def guessed(self, specifier: str, importer: str) -> list[str]:
        if specifier.startswith((".", "/")) or any(self.candidates(specifier, importer)):
            config = None if specifier.startswith(".") else self._tsconfigs.of_file(importer)
            # `baseUrl` alone makes a path of every name, and so says nothing of this one.
            if not config or not config.places("baseUrl") or config.aliased(specifier):
                return []
        root = self._packages.root_of_file(importer)
        for prefix, folders in _USUAL_ALIASES.items():
            if f"{specifier}/".startswith(prefix):
                return [os.path.join(root, folder, specifier[len(prefix) :]) for folder in folders]
        alias, _, rest = specifier.partition("/")
        is_scope = any(n.startswith(f"{alias}/") for n in self._packages.declared_above(root))
        if re.match(r"[@~$#]", alias) and "/" in rest and not is_scope:
            return [os.path.join(root, below, rest) for below in ("", "src")]
        return []

    def _served(self, path: str, folder: str) -> Iterator[str]:
        root = self._packages.root_of(folder)
        for above in folders_above(folder):
            for served in _SERVED_FOLDERS:
                yield os.path.join(above, served, path.lstrip("/"))
            if above == root:
                return

    def _aliases_in(self, folder: str) -> list[bundlers.AnyAlias]:
        if folder not in self._aliases:
            paths = self._store.memo.on_disk(_bundler_configs, folder)
            if paths or folder == self._packages.root_of(folder):
                files = (file for file in map(self._store.file, paths) if file)
                documents = (self._store.document(f.path) for f in files if b"alias" in f.data)
                scripts = (document.scripts[0] for document in documents if document)
                self._aliases[folder] = [a for s in scripts for a in bundlers.aliases_in(s)]
            else:
                self._aliases[folder] = self._aliases_in(os.path.dirname(folder))
        return self._aliases[folder]

    def _files(self, candidates: Iterable[str], is_typed: bool) -> Iterator[str]:
        """The text to edit is in the source, so that is taken for a built file."""
        for candidate in candidates:
            found = self._file(candidate, is_typed)
            path = found or os.path.normpath(candidate)
            is_source_itself = found and not re.search(r"[\\/](?:dist|build|out|lib)[\\/]", found)
            if not is_source_itself and suffix_of(path) not in (".tsx", ".vue", ".svelte", ".json"):
                sources = (self._file(s, True) for s in self._sources_of(path, bool(found)))
                found = next(filter(None, sources), found)
            if found:
                yield found

    def _sources_of(self, built: str, exists: bool) -> Iterator[str]:
        if exists and suffix_of(built) not in _PLAIN:
            return
        root = self._packages.root_of_file(built)
        stem = _BUILT_ENDING.sub("", built)
        for config in self._tsconfigs.of_package(root) if stem != built else ():
            yield from config.sources_of(stem)
        output = _OUTPUT.fullmatch(os.path.relpath(stem, root).replace(os.sep, "/"))
        # A `lib` that is there may as well be written by hand.
        if output and not (exists and output[1] == "lib"):
            yield os.path.join(root, "src", output[2])

    def _file(self, candidate: str, is_typed: bool) -> str | None:
        """TypeScript takes its own file first, and a bundler the one that is named."""
        path = os.path.normpath(candidate)
        stem, suffix = os.path.splitext(path)
        endings = (*((*_TYPED, *_PLAIN) if is_typed else (*_PLAIN, *_TYPED)), ".json", ".vue")
        options = [path] if (is_source(path) or is_json(path)) and not is_declaration(path) else []
        sources = [stem + ending for ending in _SOURCES.get(suffix, ())]
        options = [*sources, *options] if is_typed else [*options, *sources]
        if suffix not in SCRIPT_LANGUAGES:
            options += [path + ending for ending in endings]
        if os.path.basename(candidate) in ("", ".", ".."):
            options.clear()
        found = next(filter(self._store.exists, options), None)
        if found is None and (suffix not in SCRIPT_LANGUAGES or self._store.is_folder(path)):
            found = self._entry_of(path, endings)
        return None if found is None or f"{os.sep}node_modules{os.sep}" in found else found

    def _entry_of(self, folder: str, endings: tuple[str, ...]) -> str | None:
        manifest = self._packages.manifest(folder)
        entries = [manifest.get(key) for key in ("module", "main")]
        paths = [os.path.join(folder, entry) for entry in entries if isinstance(entry, str)]
        inside = (path for path in map(os.path.normpath, paths) if len(path) > len(folder))
        indexes = (os.path.join(folder, "index" + ending) for ending in endings)
        return next(self._files(inside, True), None) or next(
            filter(self._store.exists, indexes), None
        )


def _bundler_configs(folder: str) -> list[str]:
    names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else []
    return [os.path.join(folder, name) for name in names if bundlers.CONFIG.fullmatch(name)]
