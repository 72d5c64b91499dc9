"""A revision's files in a temporary folder, laid out as a checkout would have them."""

import os
import re
from collections.abc import Container
from pathlib import Path

from webmcp_lint.engine.git import LINK, SUBMODULE, Entry, Repository
from webmcp_lint.source.kinds import MANIFEST, is_json, is_source
from webmcp_lint.source.walk import is_inside

LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s")
_SETTINGS = (".yaml", ".yml", ".ignore", ".lock", "artisan")
# With one of these, git stores other bytes than it checks out. Line ends change no tool.
_CONVERSIONS = ("filter", "working-tree-encoding", "ident")


def is_read(name: str) -> bool:
    return is_source(name) or is_json(name) or name.endswith(_SETTINGS)


class Snapshot:
    """Names count from the top of the repository. Those in `left_out` are not written."""

    def __init__(
        self, repository: Repository, tree: str, folder: str, left_out: Container[str] = ()
    ) -> None:
        self.root = os.path.join(folder, os.path.basename(repository.top))
        # The object of each name, written or not.
        self.ids: dict[str, str] = {}
        # What git cannot give, and why.
        self.unread: dict[str, str] = {}
        # Links out of the repository. They lead to today's files.
        self.outward: list[str] = []
        self._top = repository.top
        self._left_out = left_out
        self._links: dict[str, str] = {}
        self._unwritten: dict[str, tuple[Repository, Entry]] = {}
        self._has_links = repository.ask("config", "--type=bool", "core.symlinks") != "false"
        self._add(repository, tree, "")
        for name, target in self._links.items():
            self._link(name, target)
        for name in self._links:
            self._complete(name)
        for name in self.ids if self._has_links else ():
            if os.path.basename(name) == MANIFEST:
                self._install(os.path.join(os.path.dirname(name), "node_modules"))

    def _add(self, repository: Repository, tree: str, prefix: str) -> None:
        info = Path(self.root, prefix, ".git", "info")
        info.mkdir(parents=True, exist_ok=True)
        # All of it is tracked, so not even the user's own ignore rules apply.
        (info / "exclude").write_text("!*\n")
        wanted = []
        for entry in repository.entries(tree):
            name = prefix + entry.name
            if {"node_modules", "", "..", ".git"} & {*name.split("/")}:
                continue
            self.ids[name] = entry.id
            if name in self._left_out:
                continue
            if entry.mode == SUBMODULE:
                self._add_submodule(repository, entry, name)
            elif entry.mode == LINK or is_read(name):
                wanted.append(entry)
            else:
                self._unwritten[name] = repository, entry
        converted = _converted(repository, wanted)
        for entry, data in repository.contents(wanted):
            if entry.mode == LINK and self._has_links:
                self._links[prefix + entry.name] = os.fsdecode(data)
                continue
            if pointer := LFS_POINTER.match(data):
                data = _from_lfs(repository, pointer[1].decode()) or data
            elif entry.name in converted:
                data = repository.read("cat-file", "--filters", f"--path={entry.name}", entry.id)
            self._write(prefix + entry.name, data)

    def _add_submodule(self, repository: Repository, entry: Entry, name: str) -> None:
        if holder := repository.holding(entry):
            self._add(holder, entry.id, f"{name}/")
        else:
            Path(self.root, name).mkdir(parents=True, exist_ok=True)
            self.unread[name] = (
                f"This submodule's commit {entry.id[:7]} is not fetched; "
                "run `git submodule update --init`, and `git fetch` with full depth inside it"
            )

    def _write(self, name: str, data: bytes) -> None:
        path = Path(self.root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def _link(self, name: str, target: str) -> None:
        folder = os.path.dirname(name)
        if not is_inside(os.path.normpath(os.path.join(self.root, folder, target)), self.root):
            real = os.path.realpath(os.path.join(self._top, folder, target))
            self.outward += [] if is_inside(real, self._top) else [name]
            target = self._own(real)
        self._put_link(name, target)

    def _put_link(self, name: str, target: str) -> None:
        path = Path(self.root, name)
        if is_inside(os.path.realpath(path.parent), self.root) and not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)

    def _own(self, path: str) -> str:
        """The copy of a path of the work tree. Any other stands for itself."""
        return self.root + path[len(self._top) :] if is_inside(path, self._top) else path

    def _complete(self, link: str) -> None:
        """A link may lead to a kind of file that is not read, or to one that is not tracked."""
        real = os.path.realpath(os.path.join(self.root, link))
        if os.path.exists(real) or not is_inside(real, self.root):
            return
        name = os.path.relpath(real, self.root).replace(os.sep, "/")
        if name in self._unwritten and is_read(link):
            repository, entry = self._unwritten[name]
            self._write(name, next(repository.contents([entry]))[1])
        elif is_read(link):
            self.unread[link] = f"This is a link to {name}, which git does not have"

    def _install(self, folder: str) -> None:
        """Today's packages stand in, but a link to one of the project's own leads to its copy."""
        installed = os.path.join(self._top, folder)
        for name in os.listdir(installed) if os.access(installed, os.R_OK | os.X_OK) else ():
            real = os.path.realpath(os.path.join(installed, name))
            if name.startswith("@") and os.path.isdir(real):
                self._install(os.path.join(folder, name))
            else:
                is_ours = "node_modules" not in real.split(os.sep)
                self._put_link(os.path.join(folder, name), self._own(real) if is_ours else real)


def _converted(repository: Repository, entries: list[Entry]) -> set[str]:
    names = b"".join(os.fsencode(entry.name) + b"\0" for entry in entries)
    said = repository.read("check-attr", "-z", "--stdin", *_CONVERSIONS, given=names).split(b"\0")
    return {
        os.fsdecode(name)
        for name, value in zip(said[::3], said[2::3], strict=False)
        if value not in (b"unspecified", b"unset", b"lfs")
    }


def _from_lfs(repository: Repository, oid: str) -> bytes | None:
    """Only what is already on this machine, as the filter would download the rest."""
    store = repository.ask("config", "lfs.storage") or "lfs"
    path = Path(repository.common_folder, store, "objects", oid[:2], oid[2:4], oid)
    return path.read_bytes() if path.is_file() else None
