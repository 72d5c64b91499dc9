"""From the name in an import or a `<script src>` to a file of the project."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from webmcp_lint.source.kinds import SCRIPT_LANGUAGES, is_json, is_source
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above

_ENDINGS = (*sorted(SCRIPT_LANGUAGES, key=lambda ending: "t" not in ending), ".json", ".vue")
_ALIAS_WORDS = re.compile(rb'"(?:paths|baseUrl|extends|references)"')
# What frameworks and bundler templates set up, and the folders that each may stand for.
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


class Aliases(NamedTuple):
    """From tsconfig or jsconfig, with every folder made absolute."""

    paths: dict[str, list[str]]
    base: str | None


class Resolver:
    def __init__(
        self, store: Store, packages: Packages, manifests: Callable[[], list[str]]
    ) -> None:
        self._store = store
        self._packages = packages
        self._manifests = manifests
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._aliases: dict[str, Aliases] = {}

    def module(self, specifier: str, importer: str) -> str | None:
        folder = os.path.dirname(importer)
        if (folder, specifier) not in self._resolved:
            candidates = self._candidates(specifier.partition("?")[0], folder)
            self._resolved[folder, specifier] = next(
                filter(None, map(self._file, candidates)), None
            )
        return self._resolved[folder, specifier]

    def url(self, url: str, page: str) -> str | None:
        """The file that a page's `src` names."""
        if re.match(r"\w+:|//", url):
            return None
        path = re.split(r"[?#]", url)[0]
        candidates = self._served(path, os.path.dirname(page))
        return next(filter(None, map(self._file, candidates)), None)

    def _served(self, path: str, folder: str) -> Iterator[str]:
        root = self._packages.root_of(folder)
        for above in folders_above(folder):
            for served in _SERVED_FOLDERS:
                yield os.path.join(above, served, path.lstrip("/"))
            if above == root:
                return

    def _candidates(self, specifier: str, folder: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield os.path.join(folder, specifier)
            return
        if specifier.startswith("/"):
            yield from self._served(specifier, folder)
            return
        root = self._packages.root_of(folder)
        aliases = self._aliases_in(folder)
        for pattern in sorted(aliases.paths, key=len, reverse=True):
            if (star := _star(pattern, specifier)) is not None:
                yield from (target.replace("*", star) for target in aliases.paths[pattern])
        if aliases.base:
            yield os.path.join(aliases.base, specifier)
        if specifier.startswith("#"):
            yield from _mapped(self._packages.manifest(root).get("imports"), specifier, root)
        for prefix, targets in _USUAL_ALIASES.items():
            if f"{specifier}/".startswith(prefix):
                yield from (os.path.join(root, t, specifier[len(prefix) :]) for t in targets)
        yield from self._in_workspace(specifier)
        # An alias from a config that is out of sight. The path after it must still fit a file.
        alias, _, rest = specifier.partition("/")
        if re.match(r"[@~$#]", alias) and rest.count("/") and not self._is_dependency(alias, root):
            yield from (os.path.join(root, below, rest) for below in ("", "src"))

    def _is_dependency(self, scope: str, root: str) -> bool:
        names = self._packages.dependencies(os.path.join(root, "index.js"))
        return any(name.startswith(f"{scope}/") for name in names)

    def _in_workspace(self, specifier: str) -> Iterator[str]:
        pieces = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        root = self._workspace.get("/".join(pieces[:length]))
        if root is None:
            return
        inner = "/".join([".", *pieces[length:]])
        manifest = self._packages.manifest(root)
        targets = list(_mapped(manifest.get("exports"), inner, root))
        if inner == ".":
            entries = [manifest.get(key) for key in ("source", "module", "main")]
            targets += _mapped(entries, inner, root)
        for target in targets:
            # The manifest names built files. The text to edit is in their sources.
            relative = os.path.relpath(target, root).replace(os.sep, "/")
            yield os.path.join(root, re.sub(r"^(dist|build|lib)(/esm|/cjs)?/", "src/", relative))
            yield target
        yield from (os.path.join(root, below, inner) for below in ("src", ""))

    @cached_property
    def _workspace(self) -> dict[str, str]:
        folders = map(os.path.dirname, self._manifests())
        return {str(self._packages.manifest(folder).get("name")): folder for folder in folders}

    def _file(self, candidate: str) -> str | None:
        path = os.path.normpath(candidate)
        stem, suffix = os.path.splitext(path)
        options = [path] if is_source(path) or is_json(path) else []
        if suffix in SCRIPT_LANGUAGES:
            options += [stem + ending for ending in (".ts", ".tsx", ".mts", ".cts", ".jsx")]
        else:
            options += [path + ending for ending in _ENDINGS]
            options += [os.path.join(path, "index" + ending) for ending in _ENDINGS]
        found = next(filter(self._store.exists, options), None)
        return None if found is None or f"{os.sep}node_modules{os.sep}" in found else found

    def _aliases_in(self, folder: str) -> Aliases:
        if folder not in self._aliases:
            configs = (os.path.join(folder, name) for name in ("tsconfig.json", "jsconfig.json"))
            config = next(filter(self._store.exists, configs), None)
            parent = os.path.dirname(folder)
            if config:
                self._aliases[folder] = self._read_aliases(config, set())
            elif self._packages.is_too_wide(parent) or os.path.exists(os.path.join(folder, ".git")):
                self._aliases[folder] = Aliases({}, None)
            else:
                self._aliases[folder] = self._aliases_in(parent)
        return self._aliases[folder]

    def _read_aliases(self, path: str, seen: set[str]) -> Aliases:
        config = {} if path in seen else self._read_config(path)
        seen.add(path)
        folder = os.path.dirname(path)
        paths: dict[str, list[str]] = {}
        base = None
        for other in [*_strings(config.get("references")), *_strings(config.get("extends"))]:
            start = os.path.normpath(os.path.join(folder, other))
            options = (start, start + ".json", os.path.join(start, "tsconfig.json"))
            if found := next(filter(self._store.exists, options), None):
                inherited = self._read_aliases(found, seen)
                paths, base = paths | inherited.paths, inherited.base or base
        compiler = config.get("compilerOptions")
        if isinstance(compiler, dict):
            if isinstance(compiler.get("baseUrl"), str):
                base = os.path.join(folder, compiler["baseUrl"])
            if isinstance(compiler.get("paths"), dict):
                for pattern, targets in compiler["paths"].items():
                    paths[pattern] = [os.path.join(base or folder, t) for t in _strings(targets)]
        return Aliases(paths, base)

    def _read_config(self, path: str) -> dict[str, Any]:
        file = self._store.file(path)
        if file is None or not _ALIAS_WORDS.search(file.data):
            return {}
        import json5

        try:
            config = json5.loads(file.data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError) as error:
            self._store.refuse(path, f"is not valid JSON: {error}", "Correct its syntax.")
            return {}
        return config if isinstance(config, dict) else {}


def _star(pattern: str, specifier: str) -> str | None:
    """What the pattern's `*` stands for, if the specifier matches."""
    before, star, after = pattern.partition("*")
    if not star:
        return "" if pattern == specifier else None
    if specifier.startswith(before) and specifier.endswith(after):
        return specifier[len(before) : len(specifier) - len(after)]
    return None


def _mapped(table: Any, specifier: str, root: str) -> Iterator[str]:
    """The targets that a manifest's `exports` or `imports` give, under any condition."""
    if not (isinstance(table, dict) and any(key.startswith((".", "#")) for key in table)):
        table = {".": table}
    for pattern, targets in table.items():
        if (star := _star(pattern, specifier)) is not None:
            for target in _strings(targets):
                if not target.endswith(".d.ts"):
                    yield os.path.join(root, target.replace("*", star))


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []
