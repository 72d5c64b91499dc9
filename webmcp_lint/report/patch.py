"""Fixes as a unified diff, in the files' own bytes, as `git apply` takes it."""

import difflib
import os
import re
from collections.abc import Iterator

from webmcp_lint.engine.fixing import Rewrite
from webmcp_lint.engine.listing import relative
from webmcp_lint.model.paths import shared_folder
from webmcp_lint.model.product import LintError
from webmcp_lint.model.spans import decode
from webmcp_lint.report.plain import printable
from webmcp_lint.source.walk import is_inside, work_tree

# To git, only a line feed ends a line.
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')


def root_for(rewrites: list[Rewrite], here: str) -> str:
    """The folder that the paths count from: the working one, if git can take them so."""
    paths = [os.path.realpath(rewrite.path) for rewrite in rewrites]
    top = work_tree(here) or here
    # In `app`, git reads the name `app/a.js` as counting from the top.
    misread = os.path.join(here, os.path.relpath(here, top))
    if all(is_inside(path, here) and not is_inside(path, misread) for path in paths):
        return here
    if all(is_inside(path, top) for path in paths):
        return top
    shared = shared_folder([os.path.dirname(path) for path in paths])
    if not shared:
        raise LintError("one patch cannot hold files on several drives; run --diff on each drive")
    return work_tree(shared) or shared


def render(rewrites: list[Rewrite], root: str, as_git: bool) -> bytes:
    """With `as_git`, git counts the paths from the top of its work tree wherever it is run."""
    by_name = {relative(os.path.realpath(rewrite.path), root): rewrite for rewrite in rewrites}
    return b"".join(line for name in by_name for line in _patch(by_name[name], name, as_git))


def for_terminal(patch: bytes) -> str:
    return "".join(printable(decode(line)) + "\n" for line in re.split(rb"\r?\n", patch)[:-1])


def _patch(rewrite: Rewrite, name: str, as_git: bool) -> Iterator[bytes]:
    old, new = (_quoted(os.fsencode(f"{side}/{name}")) for side in "ab")
    if as_git:
        yield b"diff --git %s %s\n" % (old, new)
    # Without the tab, a name ends at its first space.
    end = b"\t" if " " in name else b""
    before, after = _LINE.findall(rewrite.before), _LINE.findall(rewrite.after)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old + end, new + end):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    escaped = _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
