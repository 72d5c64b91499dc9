"""Which package a file belongs to, and what its manifest says."""

import json
import os
from collections.abc import Iterator
from typing import Any

from webmcp_lint.source.kinds import CONFIG_NAMES, MANIFEST
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above, is_inside


class Packages:
    def __init__(self, store: Store, linted_folders: list[str]) -> None:
        self._store = store
        self._linted_folders = sorted(linted_folders, key=len)
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._marked: dict[str, str | None] = {}
        self._declared: dict[str, dict[str, tuple[str, str]]] = {}
        self._manifests: dict[str, dict[str, Any]] = {}

    def root_of_file(self, path: str) -> str:
        return self.root_of(os.path.dirname(path))

    def root_of(self, folder: str) -> str:
        """The nearest manifest or config, else the work tree, else the folder being linted."""
        if folder not in self._marked:
            self._marked[folder] = self._nearest_marked(folder)
        return self._marked[folder] or next(
            (linted for linted in self._linted_folders if is_inside(folder, linted)), folder
        )

    def is_too_wide(self, folder: str) -> bool:
        """The home folder, any above it, and the root of a drive are never consulted whole."""
        return is_inside(self._home, folder) or folder == os.path.dirname(folder)

    def is_marked(self, folder: str) -> bool:
        marks = (os.path.join(folder, name) for name in (MANIFEST, *CONFIG_NAMES, ".git"))
        return any(self._store.memo.on_disk(os.path.exists, mark) for mark in marks)

    def _nearest_marked(self, folder: str) -> str | None:
        for above in folders_above(folder):
            if above in self._marked:
                return self._marked[above]
            if self.is_too_wide(above):
                break
            if self.is_marked(above):
                return above
        return None

    def manifest(self, folder: str) -> dict[str, Any]:
        if folder not in self._manifests:
            path = os.path.join(folder, MANIFEST)
            file = self._store.file(path) if self._store.exists(path) else None
            try:
                data = json.loads(file.data) if file else {}
            except (ValueError, RecursionError) as error:
                self._store.refuse(path, f"is not valid JSON: {error}", "Correct its syntax.")
                data = {}
            self._manifests[folder] = data if isinstance(data, dict) else {}
        return self._manifests[folder]

    def folders_up_from(self, folder: str) -> Iterator[str]:
        """The folder and its parents, as far as the top of the work tree."""
        for above in folders_above(folder):
            if self.is_too_wide(above):
                return
            yield above
            if os.path.exists(os.path.join(above, ".git")):
                return

    def declared_above(self, folder: str) -> dict[str, tuple[str, str]]:
        """Each dependency's version, and the folder of the nearest manifest that has it."""
        if folder not in self._declared:
            found = self._declared[folder] = {}
            for above in self.folders_up_from(folder):
                for key in ("dependencies", "devDependencies", "peerDependencies"):
                    section = self.manifest(above).get(key)
                    for name, version in section.items() if isinstance(section, dict) else ():
                        found.setdefault(name, (str(version), above))
        return self._declared[folder]

    def dependencies(self, path: str) -> dict[str, tuple[str, str]]:
        return self.declared_above(self.root_of_file(path))
