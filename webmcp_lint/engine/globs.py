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
    """`patterns` count from `folder`, and have no braces. `text` is what the user wrote."""

    def __init__(self, text: str, folder: str, patterns: list[str]) -> None:
        self.text = text
        self.folder = folder
        self._patterns = patterns

    def under(self, folder: str, is_excluded: Callable[[str], bool] = lambda _: False) -> list[str]:
        """The files that match and that a walk would keep, or else their folders that match."""
        store = Store()
        top, found = os.path.realpath(folder), set[str]()
        # From there, `app/build` is known to be a route.
        package = Packages(store, [top]).root_of(top)
        asks_for_json = any("json" in pattern.lower() for pattern in self._patterns)
        for path in walk(top, lambda *_: None, is_whole=True) if os.path.isdir(top) else ():
            name = os.path.relpath(path, top)
            # `*` also matches JSON files, which are only read when they are asked for.
            is_read = is_source(name) or (is_json(name) and asks_for_json)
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

        return glob.compile(self._patterns, flags=glob.GLOBSTAR | glob.EXTGLOB).match


def globs_in(path: str) -> list[Glob]:
    """Empty for a plain path. There are several if a choice in braces leads to another folder."""
    folder, rest = _split(Path(path))
    by_folder: dict[str, list[str]] = {}
    for choice in _choices(rest) if rest else ():
        start, written = folder, Path(os.path.normpath(choice))
        # Only at the very start can a slash mean the root.
        if written.anchor and folder != os.curdir:
            written = Path(*written.parts[1:])
        pattern = written.as_posix() if written.parts else "**"
        if written.anchor or written.parts[:1] == (os.pardir,):
            whole = Path(os.path.normpath(Path(folder, written)))
            start, pattern = _split(whole)
            if not pattern:
                start, pattern = (
                    (start, "**") if whole.is_dir() else (str(whole.parent), whole.name)
                )
        by_folder.setdefault(start, []).append(pattern)
    return [Glob(path, start, patterns) for start, patterns in by_folder.items()]


def _split(path: Path) -> tuple[str, str]:
    """Before the first sign, and from there. What is there, such as Next's `[id]`, has none."""
    parts = path.parts
    for count, part in enumerate(parts):
        if any(s in part for s in _SIGNS) and not os.path.lexists(Path(*parts[: count + 1])):
            return str(Path(*parts[:count])), "/".join(parts[count:])
    return str(path), ""


def _choices(pattern: str) -> list[str]:
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True)
    except bracex.ExpansionLimitException:
        raise LintError(f"{pattern}: its braces stand for too many patterns") from None


def expanded(paths: Iterable[str], flags: Flags, needs_matches: bool = True) -> list[str]:
    found = []
    for path in paths:
        globs = globs_in(path)
        matches = _matches(globs, Configs(flags)) if globs else [path]
        if needs_matches and not matches:
            raise LintError(f"{path}: no such file or folder, and no file to lint matches it")
        found += matches
    return found


def _matches(globs: list[Glob], configs: Configs) -> list[str]:
    return [m for g in globs for m in g.under(g.folder, lambda p: configs.of(p).excludes(p))]
