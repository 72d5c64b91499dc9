"""What ignore files say of one path, for the few paths that rignore does not give."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Each outranks those after it. The first is ripgrep's, of which git knows nothing.
NAMES = (".ignore", ".gitignore", os.path.join(".git", "info", "exclude"))


class IgnoreFiles:
    def __init__(self, names: Sequence[str] = NAMES) -> None:
        self._names = names
        self._specs: dict[str, GitIgnoreSpec | None] = {}

    def match(self, path: str, folders: Sequence[str]) -> bool:
        """`folders` are those whose files count, nearest first."""
        ending = os.sep * os.path.isdir(path)
        for name, folder in ((name, folder) for name in self._names for folder in folders):
            if spec := self._spec(os.path.join(folder, name)):
                is_ignored = spec.check_file(os.path.relpath(path, folder) + ending).include
                if is_ignored is not None:
                    return is_ignored
        return False

    def _spec(self, path: str) -> "GitIgnoreSpec | None":
        if path not in self._specs:
            is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
            self._specs[path] = _read(path) if is_readable else None
        return self._specs[path]


def _read(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in Path(path).read_text("utf-8-sig", "surrogateescape").splitlines():
        with suppress(ValueError):  # git, too, passes over a line that is no pattern
            spec += GitIgnoreSpec.from_lines([line])
    return spec
