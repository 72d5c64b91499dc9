"""Paths that are patterns, as npm scripts and Windows hand them over."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from webmcp_lint.config.settings import Configs, Flags
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import SCRIPT_LANGUAGES, is_json, is_minified, is_source, suffix_of
from webmcp_lint.source.packages import Packages
from webmcp_lint.source.store import Store
from webmcp_lint.source.walk import is_inside, is_skipped, walk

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

    def __str__(self) -> str:
        return Path(self.folder, self._rest).as_posix()

    def under(self, folder: str, is_excluded: Callable[[str], bool] = lambda _: False) -> list[str]:
        """The files that match and that a walk would keep, or else their folders that match."""
        store = Store()
        top, found = os.path.realpath(folder), set[str]()
        # From there, `app/build` is known to be a route.
        package = Packages(store, [top]).root_of(top)
        for path in walk(top, lambda *_: None, is_whole=True) if os.path.isdir(top) else ():
            name = os.path.relpath(path, top)
            # `*` also matches JSON files, which are only read when they are asked for.
            is_read = is_source(name) or (is_json(name) and "json" in self._rest.lower())
            if not is_read or (is_skipped(name) and is_skipped(os.path.relpath(path, package))):
                continue
            match = self._match(name)
            if match and os.path.isfile(path) and not is_excluded(path):
                if not (suffix_of(path) in SCRIPT_LANGUAGES and is_minified(store.data(path))):
                    found.add(os.path.normpath(os.path.join(folder, match)))
        return sorted(found)

    def would_match(self, path: str) -> bool:
        """For a file that is gone."""
        top = os.path.realpath(self.folder)
        return is_inside(path, top) and bool(self._match(os.path.relpath(path, top)))

    def _match(self, name: str) -> str | None:
        return next(filter(self._matcher, (name, *map(str, Path(name).parents[:-1]))), None)

    @cached_property
    def _matcher(self) -> Callable[[str], bool]:
        from wcmatch import glob
        from wcmatch._wcparse import PatternLimitException

        try:
            return glob.compile(self._rest, flags=glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB).match
        except PatternLimitException:
            raise LintError(f"{self._rest}: its braces stand for too many patterns") from None


def expanded(paths: Iterable[str], flags: Flags, needs_matches: bool = True) -> list[str]:
    found = []
    for path in paths:
        pattern = Glob.of(path)
        matches = _matches(pattern, Configs(flags)) if pattern else [path]
        if needs_matches and not matches:
            raise LintError(f"{path}: no such file or folder, and no file to lint matches it")
        found += matches
    return found


def _matches(pattern: Glob, configs: Configs) -> list[str]:
    return pattern.under(pattern.folder, lambda path: configs.of(path).excludes(path))
