"""Which folder of the project a package's name stands for."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from webmcp_lint.model.paths import shared_folder
from webmcp_lint.source.kinds import MANIFEST
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import folders_above

_BY_PATH = re.compile(r"(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?(?:/|$)))(.+)")
_RENAMED = re.compile(r"workspace:(@?[^@]+)@.*")


def split_name(specifier: str) -> tuple[str, str]:
    """The package, and the path in it as `exports` spells it."""
    pieces = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(pieces[:length]), "/".join([".", *pieces[length:]])


def installed(name: str, folder: str) -> str | None:
    found = (os.path.join(above, "node_modules", name) for above in folders_above(folder))
    return next(map(os.path.realpath, filter(os.path.isdir, found)), None)


class Links:
    """`manifests` lists the paths of those in the workspace."""

    def __init__(
        self, store: Store, packages: Packages, manifests: Callable[[], list[str]]
    ) -> None:
        self._store = store
        self._packages = packages
        self._manifests = manifests
        self._found: dict[tuple[str, str], str | None] = {}

    def folder_of(self, name: str, importer_folder: str) -> str | None:
        """None for a package that comes from a registry."""
        root = self._packages.root_of(importer_folder)
        if (name, root) not in self._found:
            self._found[name, root] = self._find(name, root)
        return self._found[name, root]

    def of_package(self, root: str) -> Iterator[tuple[str, str]]:
        """The name and the folder of each dependency that is a part of the project."""
        declared = self._packages.declared_above(root)
        in_workspace = set(filter(self._is_in_workspace, {at for _, at in declared.values()}))
        for name, (version, folder) in declared.items():
            may_be_ours = re.match(r"file:|link:|portal:|workspace:|\.|\*", version)
            if may_be_ours or folder in in_workspace:
                yield from ((name, found) for found in [self.folder_of(name, root)] if found)

    def _find(self, name: str, root: str) -> str | None:
        version, declared_in = self._packages.declared_above(root).get(name, ("*", root))
        if by_path := _BY_PATH.fullmatch(version):
            folder = os.path.realpath(os.path.join(declared_in, by_path[1]))
            return folder if self._store.is_folder(folder) else None
        if self._packages.manifest(root).get("name") == name:
            return root
        folder_now = self._store.memo.on_disk(installed, name, root)
        if folder_now and not version.startswith("workspace:"):
            return None if "node_modules" in folder_now.split(os.sep) else folder_now
        renamed = _RENAMED.fullmatch(version)
        folders = self._workspace.get(renamed[1] if renamed else name, [])
        if version != "*" and not version.startswith("workspace:"):
            folders = [] if ":" in version else list(filter(self._is_in_workspace, folders))
        return max(folders, key=lambda found: len(shared_folder([found, root])), default=None)

    def _is_in_workspace(self, folder: str) -> bool:
        """Only there does a package manager link a package that is asked for by its version."""
        for above in self._packages.folders_up_from(folder):
            marks = (os.path.join(above, name) for name in ("pnpm-workspace.yaml", "lerna.json"))
            if "workspaces" in self._packages.manifest(above) or any(
                map(self._store.exists, marks)
            ):
                return True
        return False

    @cached_property
    def _workspace(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder in (path.removesuffix(os.sep + MANIFEST) for path in self._manifests()):
            found.setdefault(str(self._packages.manifest(folder).get("name")), []).append(folder)
        return found
