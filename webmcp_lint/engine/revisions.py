"""The tools of a git revision, read from git's objects. The work tree and index are not touched."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from webmcp_lint.config.settings import Flags
from webmcp_lint.engine.listing import Json, listing
from webmcp_lint.engine.session import Session
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import is_json, is_source
from webmcp_lint.source.walk import is_inside

_SETTINGS = (".yaml", ".yml", ".gitignore", ".lock")


def listing_at(revision: str, paths: Sequence[str], flags: Flags) -> Json:
    here = os.path.realpath(os.getcwd())
    found = _git(here, "rev-parse", "--show-toplevel")
    if found is None:
        raise LintError(f"{revision}: no such file, and this folder is not in a git repository")
    top = os.path.realpath(os.fsdecode(found).rstrip("\n"))
    tree = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}")
    if tree is None:
        raise LintError(_not_found(revision, top))
    with tempfile.TemporaryDirectory() as scratch:
        copy = os.path.realpath(scratch)
        _export(top, tree.decode().strip(), copy)
        moved = []
        for path in map(os.path.realpath, paths):
            if not is_inside(path, top):
                raise LintError(f"{path}: not in this git repository")
            moved.append(os.path.join(copy, os.path.relpath(path, top)))
        session = Session([path for path in moved if os.path.exists(path)], flags)
        inventory = session.inventory()
        for crash in session.crashes:
            raise LintError(f"{revision}:{os.path.relpath(crash.path, copy)}: {crash.message}")
        return listing(inventory, os.path.join(copy, os.path.relpath(here, top)))


def _git(folder: str, *arguments: str, given: bytes = b"") -> bytes | None:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, check=False
        )
    except OSError:
        raise LintError("git is needed to read a revision, and was not found") from None
    return None if done.returncode else done.stdout


def _not_found(revision: str, top: str) -> str:
    message = f"{revision}: no such file or git revision"
    if _git(top, "rev-parse", "--is-shallow-repository") != b"true\n":
        return message
    branch = revision.removeprefix("origin/")
    fetch = f"git fetch --depth=1 origin {branch}:refs/remotes/origin/{branch}"
    if branch == revision:
        fetch = "git fetch --unshallow"
    return (
        f"{message}. This is a shallow clone: run `{fetch}`, "
        "or set `fetch-depth: 0` on actions/checkout"
    )


def _export(top: str, tree: str, copy: str) -> None:
    wanted = []
    for entry in (_git(top, "ls-tree", "-r", "-z", tree) or b"").split(b"\0")[:-1]:
        facts, _, raw_name = entry.partition(b"\t")
        mode, _, blob = facts.split()
        name = os.fsdecode(raw_name)
        is_read = is_source(name) or is_json(name) or name.endswith(_SETTINGS)
        if (
            mode.startswith(b"100")
            and is_read
            and not {"node_modules", "..", ".git"} & {*name.split("/")}
        ):
            wanted.append((blob, name))
    contents = (
        _git(top, "cat-file", "--batch", given=b"".join(blob + b"\n" for blob, _ in wanted)) or b""
    )
    Path(copy, ".git").mkdir()
    position = 0
    for _, name in wanted:
        start = contents.find(b"\n", position) + 1
        header = contents[position:start].split()
        if len(header) != 3:
            raise LintError(
                f"{name}: git does not have this file's content; run `git fetch --refetch`"
            )
        position = start + int(header[2]) + 1
        path = Path(copy, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[start : position - 1])
