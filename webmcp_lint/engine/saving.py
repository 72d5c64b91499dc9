"""Putting fixed text on disk. Files that belong together are all written, or none is."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from webmcp_lint.engine.fixing import Refusal, Rewrite, groups
from webmcp_lint.engine.signals import uninterrupted
from webmcp_lint.engine.writing import staged, write_atomically
from webmcp_lint.source.project import Project


def obstacle_to(path: str, project: Project) -> str | None:
    """Why a fix may not change the file."""
    real = os.path.realpath(path)
    if not project.is_shown(real):
        return "a link leads it out of the named paths"
    return _read_only(real)


def _read_only(path: str) -> str | None:
    # Root may write to any file, so the mode is asked too.
    if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
        return "it is read-only"
    return None if os.access(os.path.dirname(path), os.W_OK) else "its folder is read-only"


def once_for_each_file(rewrites: list[Rewrite]) -> tuple[list[Rewrite], list[Refusal]]:
    """Through a link a file may be fixed under two names. If the results differ, one must go."""
    results: dict[str, bytes] = {}

    def claim(group: list[Rewrite]) -> Refusal | None:
        own: dict[str, bytes] = {}
        for rewrite in group:
            real = os.path.realpath(rewrite.path)
            if own.setdefault(real, results.get(real, rewrite.after)) != rewrite.after:
                return Refusal(rewrite.path, "it has other fixes under another name")
        results.update(own)
        return None

    refusals = _by_group(rewrites, claim)
    refused = {refusal.path for refusal in refusals}
    return [rewrite for rewrite in rewrites if rewrite.path not in refused], refusals


def save(rewrites: list[Rewrite]) -> list[Refusal]:
    with uninterrupted():
        return _by_group(rewrites, _save_together)


def _by_group(
    rewrites: list[Rewrite], attempt: Callable[[list[Rewrite]], Refusal | None]
) -> list[Refusal]:
    refusals = []
    for paths in groups((rewrite.path, *rewrite.together) for rewrite in rewrites):
        group = [rewrite for rewrite in rewrites if rewrite.path in paths]
        if refusal := attempt(group):
            refusals += refusal.spread_to(rewrite.path for rewrite in group)
    return refusals


def _save_together(group: list[Rewrite]) -> Refusal | None:
    touched: list[Rewrite] = []
    try:
        with ExitStack() as stack:
            steps = []
            for rewrite in group:
                found = Path(rewrite.path).read_bytes()
                if found == rewrite.after:  # under another of its names
                    continue
                if found != rewrite.before:
                    return Refusal(rewrite.path, "it changed since it was read")
                if reason := _read_only(os.path.realpath(rewrite.path)):
                    return Refusal(rewrite.path, reason)
                steps.append((rewrite, stack.enter_context(staged(rewrite.path, rewrite.after))))
            for rewrite, put_in_place in steps:
                touched.append(rewrite)
                put_in_place()
    except OSError as error:
        for undone in touched:
            if Path(undone.path).read_bytes() != undone.before:
                write_atomically(undone.path, undone.before)
        return Refusal(rewrite.path, f"it cannot be written: {error.strerror}")
    return None
