"""Which two states `BASE`, `A..B` and `A...B` stand for. They mean what they do to `git diff`."""

import re
from typing import NamedTuple

from webmcp_lint.engine.git import Repository
from webmcp_lint.model.product import LintError

_FULL_HISTORY = "or set `fetch-depth: 0` on actions/checkout"


class Revision(NamedTuple):
    # How a message refers to it.
    label: str
    tree: str


def ends_of(
    given: str, from_merge_base: bool, repository: Repository
) -> tuple[Revision, Revision | None]:
    """The older state, and the newer one unless that is the work tree."""
    found = re.fullmatch(r"(.*?)(\.\.\.?)(?![./\\])(.*)", given)
    if not found or repository.find(given, "tree"):
        first, second = given, None
    else:
        first, second = found[1] or "HEAD", found[3] or "HEAD"
        from_merge_base |= found[2] == "..."
    older = _revision(first, repository)
    newer = _revision(second, repository) if second else None
    return _merge_base(first, second or "HEAD", repository) if from_merge_base else older, newer


def _revision(name: str, repository: Repository) -> Revision:
    if tree := repository.find(name, "tree"):
        return Revision(name, tree)
    message = f"{name}: no such file or git revision"
    if repository.find(f"origin/{name}", "tree"):
        message += f"; did you mean `origin/{name}`?"
    elif repository.is_shallow:
        branch = re.match(r"origin/([^~^]+)", name)
        wanted = f" origin {branch[1]}:refs/remotes/origin/{branch[1]}" if branch else ""
        message += (
            f". This is a shallow clone: run `git fetch --unshallow{wanted}`, {_FULL_HISTORY}"
        )
    raise LintError(message)


def _merge_base(first: str, second: str, repository: Repository) -> Revision:
    commits = [repository.find(name, "commit") for name in (first, second)]
    if None in commits:
        raise LintError(f"{(first, second)[commits.index(None)]}: a merge base needs a commit")
    if found := repository.ask("merge-base", *filter(None, commits)):
        return Revision(f"the merge base ({found[:7]})", found)
    cause = (
        f"This is a shallow clone: run `git fetch --unshallow`, {_FULL_HISTORY}"
        if repository.is_shallow
        else f"They share no history; `diff {first}` compares with {first} as it stands"
    )
    raise LintError(f"{first} and {second} have no merge base. {cause}")
