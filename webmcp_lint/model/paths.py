"""Paths from one place to another, which on Windows may be on different drives."""

import os
from collections.abc import Sequence


def path_from(start: str, path: str) -> str:
    """Relative if it can be. Joined to `start`, it leads to the same place either way."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return path


def shared_folder(paths: Sequence[str]) -> str:
    """Empty if there is none."""
    try:
        return os.path.commonpath(paths)
    except ValueError:
        return ""
