"""Which version of a package a project gets: by its lock file, node_modules or package.json."""

import json
import os
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

from webmcp_lint.model.spans import Span
from webmcp_lint.model.versions import Version, version_range
from webmcp_lint.source.kinds import MANIFEST
from webmcp_lint.source.lock_files import LOCK_FILES, Dependency, inside, yaml_blocks
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store

_OVERRIDES = (("overrides",), ("resolutions",), ("pnpm", "overrides"))
# Such a package is the project's own, or a fork, whatever number it bears.
_NOT_FROM_A_REGISTRY = re.compile(r"(?!catalog:)[\w+]+:|[.~]?\.?/|[\w.-]+/")


class Installed:
    """Nothing is read until a version is asked for."""

    def __init__(self, store: Store, packages: Packages) -> None:
        self._store = store
        self._packages = packages
        self._versions: dict[tuple[str, str], Version] = {}
        self._texts: dict[str, str] = {}

    def version(self, path: str, package: str) -> Version:
        key = self._packages.root_of_file(path), package
        if key not in self._versions:
            self._versions[key] = self._find(*key)
        return self._versions[key]

    def _find(self, root: str, package: str) -> Version:
        written, folder = self._packages.declared_above(root).get(package, ("", root))
        wanted = self._in_effect(written, folder, package).removeprefix(f"npm:{package}@")
        span = self._place_in_manifest(folder, package) if written else None
        if _NOT_FROM_A_REGISTRY.match(wanted):
            return Version(span=span)
        allowed = version_range(wanted)
        for recorded in (self._locked(folder, package, written), self._on_disk(root, package)):
            # An install replaces a version that the manifest no longer admits.
            found = [v for v in map(version_range, recorded) if v.label and v.is_within(allowed)]
            if found:
                return reduce(Version.or_else, found)._replace(span=span)
        return allowed._replace(span=span)

    def _in_effect(self, written: str, folder: str, package: str) -> str:
        """The range after overrides, and after a look in the workspace's catalog."""
        catalog = written.removeprefix("catalog:") if written.startswith("catalog:") else None
        places: list[tuple[str, ...]] = list(_OVERRIDES)
        if catalog is not None:
            keys = ("catalog",) if catalog in ("", "default") else ("catalogs", catalog)
            places += [keys, ("workspaces", *keys)]
        for place in places:
            for above in self._packages.folders_up_from(folder):
                found = inside(self._packages.manifest(above), *place, package)
                if isinstance(found, str) and not found.startswith("$"):
                    return found
                for block in yaml_blocks(self._text(above, "pnpm-workspace.yaml"), *place, package):
                    return block.partition(" #")[0].strip().strip("'\"")
        return written

    def _locked(self, folder: str, package: str, written: str) -> Iterator[str]:
        name = str(self._packages.manifest(folder).get("name"))
        for above in self._packages.folders_up_from(folder):
            dependency = Dependency(
                package, written, Path(folder).relative_to(above).as_posix(), name
            )
            texts = {file: text for file in LOCK_FILES if (text := self._text(above, file))}
            for file, text in texts.items():
                yield from LOCK_FILES[file](text, dependency)
            if texts:
                return

    def _on_disk(self, root: str, package: str) -> Iterator[str]:
        for above in self._packages.folders_up_from(root):
            if text := self._text(above, f"node_modules/{package}/{MANIFEST}"):
                try:
                    manifest = json.loads(text)
                except (ValueError, RecursionError):
                    return
                if inside(manifest, "name") in (package, None):
                    yield str(inside(manifest, "version"))
                return

    def _text(self, folder: str, name: str) -> str:
        """Past the store, whose limit on size is for source and whose refusals are findings."""
        path = os.path.join(folder, name)
        if path not in self._texts:
            self._texts[path] = self._store.memo.on_disk(_text_of, path)
        return self._texts[path]

    def _place_in_manifest(self, folder: str, package: str) -> Span | None:
        file = self._store.file(os.path.join(folder, MANIFEST))
        entry = rb'ependencies"\s*:\s*\{[^{}]*?("%s"\s*:\s*"[^"]*")' % re.escape(package.encode())
        found = re.search(entry, file.data) if file else None
        return Span(file, *found.span(1)) if file and found else None


def _text_of(path: str) -> str:
    try:
        return Path(path).read_text("utf-8-sig", "replace") if os.path.isfile(path) else ""
    except OSError:
        return ""
