"""Asking git. Nothing here changes the work tree or the index."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webmcp_lint.model.product import LintError
from webmcp_lint.source.tracked import OF_ONE_REPOSITORY, git_program, without_monitor

LINK, SUBMODULE = "120000", "160000"


class Entry(NamedTuple):
    mode: str
    id: str
    name: str


class Repository:
    def __init__(self, top: str, env: Mapping[str, str] = os.environ) -> None:
        self.top = top
        self._env = {**env, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}

    @classmethod
    def around(cls, folder: str) -> "Repository | None":
        done = cls(folder)._run("rev-parse", "--show-toplevel")
        if b"not a git repository" in done.stderr:
            return None
        return cls(os.path.realpath(os.fsdecode(_output(done)).removesuffix("\n")))

    def read(self, *arguments: str, given: bytes = b"") -> bytes:
        return _output(self._run(*arguments, given=given))

    def ask(self, *arguments: str) -> str | None:
        """None if git has no answer."""
        done = self._run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def find(self, revision: str, kind: str) -> str | None:
        """The id of the commit or the tree that the revision stands for."""
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
        # In two steps, as `:/words` and `HEAD:folder` would swallow the suffix.
        found = self.ask(*verify, revision)
        return found and self.ask(*verify, f"{found}^{{{kind}}}")

    def own_path(self, name: str) -> str:
        """Where git keeps one of its own files, which a linked work tree may share."""
        return os.path.join(self.top, self.ask("rev-parse", "--git-path", name) or name)

    @property
    def common_folder(self) -> str:
        return os.path.join(self.top, self.ask("rev-parse", "--git-common-dir") or ".git")

    @property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def entries(self, tree: str) -> Iterator[Entry]:
        for (mode, _, found), name in self._rows("ls-tree", "-r", "-z", tree):
            yield Entry(mode, found, name)

    def index(self) -> Iterator[tuple[Entry, bool]]:
        """Each entry, and whether a checkout skips it."""
        for (tag, mode, found, _), name in self._rows("ls-files", "-t", "--stage", "-z"):
            yield Entry(mode, found, name), tag == "S"

    def contents(self, entries: list[Entry]) -> Iterator[tuple[Entry, bytes]]:
        ids = "".join(f"{entry.id}\n" for entry in entries).encode()
        batch, position = self._run("cat-file", "--batch", given=ids).stdout, 0
        for entry in entries:
            start = batch.find(b"\n", position) + 1
            header = batch[position:start].split()
            if len(header) != 3:
                raise LintError(
                    f"{entry.name}: git does not have this file's content, as in a partial clone "
                    "that cannot reach its remote; run `git fetch --refetch --no-filter`"
                )
            position = start + int(header[2]) + 1
            yield entry, batch[start : position - 1]

    def checked_out(self, name: str) -> "Repository | None":
        """The submodule at that path, if it is in the work tree."""
        folder = os.path.join(self.top, name)
        if not os.path.exists(os.path.join(folder, ".git")):
            return None
        return Repository(
            folder, {k: v for k, v in self._env.items() if k not in OF_ONE_REPOSITORY}
        )

    def holding(self, submodule: Entry) -> "Repository | None":
        """A repository that has the submodule's commit, though it was since moved or removed."""
        own = self.checked_out(submodule.name)
        if own and own.find(submodule.id, "tree"):
            return own
        stores = []
        for kept in {self.own_path("modules"), os.path.join(self.common_folder, "modules")}:
            for above, folders, files in os.walk(kept):
                if "HEAD" in files and "objects" in folders:
                    stores.append(json.dumps(os.path.join(above, "objects"), ensure_ascii=False))
                    folders[:] = {"modules"} & {*folders}
        alternates = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(stores)}
        with_all = Repository(self.top, self._env | alternates)
        return with_all if stores and with_all.find(submodule.id, "tree") else None

    def _rows(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        for row in self.read(*arguments).split(b"\0")[:-1]:
            facts, _, name = os.fsdecode(row).partition("\t")
            yield facts.split(), name

    def _run(self, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        git = git_program()
        if git is None:
            raise LintError("git is needed to read a revision, and was not found")
        done = subprocess.run(
            [git, *arguments],
            cwd=self.top,
            env=without_monitor(self._env),
            input=given,
            capture_output=True,
            check=False,
        )
        if found := re.search(rb"dubious ownership in repository at '(.*)'", done.stderr):
            folder = os.fsdecode(found[1])
            raise LintError(
                f"git detected dubious ownership in {folder}, which belongs to another user. "
                "If you trust it, run "
                f"`git config --global --add safe.directory {shlex.quote(folder)}`"
            )
        return done


def _output(done: "subprocess.CompletedProcess[bytes]") -> bytes:
    if done.returncode:
        said = " ".join(os.fsdecode(done.stderr).split()).removeprefix("fatal: ")
        raise LintError(f"git {done.args[1]} failed: {said}")
    return done.stdout
