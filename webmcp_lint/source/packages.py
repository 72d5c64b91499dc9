"""Which package a file belongs to, and what its manifest says."""

import json
import os
import re
from typing import Any

from webmcp_lint.source.kinds import CONFIG_NAME, MANIFEST
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above, is_inside


class Packages:
    def __init__(self, store: Store, linted_folders: list[str]) -> None:
        self._store = store
        self._linted_folders = sorted(linted_folders, key=len)
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._marked: dict[str, str | None] = {}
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
        """The home folder, and any above it, is never consulted whole."""
        return is_inside(self._home, folder)

    def _nearest_marked(self, folder: str) -> str | None:
        for above in folders_above(folder):
            if above in self._marked:
                return self._marked[above]
            if self.is_too_wide(above):
                break
            if any(os.path.exists(os.path.join(above, n)) for n in (MANIFEST, CONFIG_NAME, ".git")):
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

    def dependencies(self, path: str) -> dict[str, Any]:
        """What the manifests above a file depend on. The nearest decides the version."""
        found: dict[str, Any] = {}
        for folder in folders_above(os.path.dirname(path)):
            if self.is_too_wide(folder):
                break
            for key in ("dependencies", "devDependencies", "peerDependencies"):
                section = self.manifest(folder).get(key)
                if isinstance(section, dict):
                    found = section | found
            if os.path.exists(os.path.join(folder, ".git")):
                break
        return found

    def major_version(self, path: str, package: str) -> int | None:
        found = re.match(r"[\^~=v]?(\d+)(?:\.|$)", str(self.dependencies(path).get(package)))
        return int(found[1]) if found else None
