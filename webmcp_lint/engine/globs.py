"""Paths that are patterns, as npm scripts and Windows hand them over."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import is_json, is_source
from webmcp_lint.source.walk import is_skipped, walk

_SIGNS = ("*", "?", "[", "{", "@(", "+(", "!(")


class Glob:
    """`folder` is the part before the first sign."""

    def __init__(self, folder: str, rest: str) -> None:
        self.folder = folder
        self._rest = rest

    @classmethod
    def of(cls, path: str) -> "Glob | None":
        """What is there, such as Next's folder `[id]`, is not taken for a pattern."""
        parts = Path(path).parts
        for count, part in enumerate(parts):
            if any(s in part for s in _SIGNS) and not os.path.lexists(Path(*parts[: count + 1])):
                return cls(str(Path(*parts[:count])), "/".join(parts[count:]))
        return None

    def under(self, folder: str, is_excluded: Callable[[str], bool] = lambda _: False) -> list[str]:
        """The files that match and that a walk would keep, or else their folders that match."""
        from wcmatch import glob

        matcher = glob.compile(self._rest, flags=glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB)
        # `*` also matches JSON files, which are only read when they are asked for.
        takes_json = "json" in self._rest.lower()
        top, found = os.path.realpath(folder), set[str]()
        for path in walk(top, lambda *_: None, is_whole=True) if os.path.isdir(top) else ():
            name = os.path.relpath(path, top)
            if (is_source(name) or (takes_json and is_json(name))) and not is_skipped(name):
                steps = (name, *map(str, Path(name).parents[:-1]))
                match = next(filter(matcher.match, steps), None)
                if match and not is_excluded(path):
                    found.add(os.path.normpath(os.path.join(folder, match)))
        return sorted(found)


def expanded(paths: Iterable[str], flags: Flags) -> list[str]:
    found = []
    for path in paths:
        pattern = Glob.of(path)
        found += _matches(pattern, path, flags) if pattern else [path]
    return found


def _matches(pattern: Glob, written: str, flags: Flags) -> list[str]:
    configs = Configs(flags)
    if found := pattern.under(pattern.folder, lambda path: configs.of(path).excludes(path)):
        return found
    raise LintError(f"{written}: no such file or folder, and no file to lint matches it")
