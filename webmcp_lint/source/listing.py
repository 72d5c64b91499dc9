"""The source files and manifests in the packages of the paths that were named."""

import os
from collections.abc import Callable
from functools import cached_property

from webmcp_lint.source.kinds import MANIFEST, is_json
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import is_ignored, is_inside, is_skipped, walk, work_tree

Progress = Callable[[str], None]


class Listing:
    def __init__(
        self,
        store: Store,
        packages: Packages,
        folders: list[str],
        files: list[str],
        is_excluded: Callable[[str], bool],
        progress: Progress,
    ) -> None:
        self._store = store
        self._packages = packages
        self._is_excluded = is_excluded
        self._progress = progress
        roots = {*map(packages.root_of, folders), *map(packages.root_of_file, files)}
        self.roots = sorted({root for root in roots if not packages.is_too_wide(root)} | {*folders})
        self.is_whole = all(os.path.exists(os.path.join(root, ".git")) for root in self.roots)
        self.paths: set[str] = set()
        self.manifests: set[str] = set()
        reached: set[str] = set()
        for root in self.roots:
            # An earlier walk has covered it, unless it is a folder that walks skip. Of one that
            # is ignored, they give only what git tracks.
            if root not in reached or (root in folders and is_ignored(root)):
                self._add(root)
                reached.update(map(os.path.dirname, self.paths | self.manifests))

    def covers(self, path: str) -> bool:
        return any(is_inside(path, root) for root in self.roots)

    def would_find(self, path: str) -> bool:
        """Whether a named file would have been found from the top of its work tree."""
        top = work_tree(os.path.dirname(path)) or self._packages.root_of_file(path)
        is_listed = path in self.paths or is_json(path) or not os.path.exists(path)
        is_left_out = is_skipped(os.path.relpath(path, top)) or self._is_excluded(path)
        return is_listed and not is_left_out

    def under(self, folder: str) -> frozenset[str]:
        """Of a folder that is not linted, so what cannot be listed there is passed over."""
        return self._store.memo.on_disk(_quiet_walk, folder)

    def workspace_manifests(self) -> list[str]:
        outer = (path for top in self._outer_trees for path in self.under(top))
        return sorted(self.manifests | {path for path in outer if path.endswith(MANIFEST)})

    @cached_property
    def _outer_trees(self) -> list[str]:
        """Work trees, or else workspaces, of which only a part is consulted."""
        packages = self._packages
        tops = {work_tree(root) or packages.root_of(os.path.dirname(root)) for root in self.roots}
        marked = (top for top in tops if packages.is_marked(top) and not packages.is_too_wide(top))
        return sorted({*marked} - {*self.roots})

    def _add(self, root: str) -> None:
        found, unlisted, _ = self._store.memo.on_disk(_walk, root, self._progress)
        for path, reason in unlisted.items():
            self._store.refuse(path, f"cannot be listed: {reason}")
        for path in sorted(found):
            if path.endswith(MANIFEST):
                self.manifests.add(path)
            elif not self._is_excluded(path) and not _is_link_within(path, root):
                self.paths.add(path)


def _walk(root: str, progress: Progress) -> tuple[set[str], dict[str, str], str | None]:
    """The paths, why others cannot be listed, and the work tree, on which much else depends."""
    found: set[str] = set()
    unlisted: dict[str, str] = {}
    for path in walk(root, unlisted.__setitem__):
        progress(f"Listing files: {len(found):,}")
        found.add(path)
    return found, unlisted, work_tree(root)


def _quiet_walk(folder: str) -> frozenset[str]:
    return frozenset(walk(folder, lambda *_: None))


def _is_link_within(path: str, root: str) -> bool:
    """The file that such a link names is linted under its own name."""
    if not os.path.islink(path):
        return False
    return os.path.exists(path) and is_inside(os.path.realpath(path), root)
