"""One package's files and configs, as its framework sees them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from webmcp_lint.discover.server.jsx import Showing
from webmcp_lint.evaluate import Machine
from webmcp_lint.source import syntax
from webmcp_lint.source.script import Script

SCRIPT = r"\.[cm]?[jt]sx?"


class Entry(NamedTuple):
    """A file that the server loads."""

    # Its component is rendered too: no layout around it may hold it back.
    is_shown: bool = False
    # The exported functions that are called besides.
    called: tuple[str, ...] = ()
    # It is React's server component, unless it says "use client".
    is_split: bool = False


class Site:
    def __init__(self, machine: Machine, root: str, showing: Showing) -> None:
        self.showing = showing
        self.machine = machine
        self.root = root
        project = machine.project
        own = (path for path in project.paths if project.packages.root_of_file(path) == root)
        self._paths = {self.name_of(path): path for path in own}
        self._matching: dict[str, list[str]] = {}

    def name_of(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    def files(self, pattern: str) -> list[str]:
        if pattern not in self._matching:
            names = filter(re.compile(pattern).fullmatch, self._paths)
            self._matching[pattern] = [self._paths[name] for name in names]
        return self._matching[pattern]

    def files_above(self, path: str, pattern: str) -> list[str]:
        """Those of such a name in the file's folder, and in each that holds it."""
        return [
            other
            for other in self.files(f"(?:.*/)?(?:{pattern})")
            if other != path and path.startswith(os.path.join(os.path.dirname(other), ""))
        ]

    def has_word(self, paths: list[str], *words: str) -> bool:
        return any(any(script.words(word)) for script in self._scripts(paths) for word in words)

    def may_switch_off_ssr(self, paths: list[str]) -> bool:
        """One of the files has an `ssr` that is not plainly true."""
        for script in self._scripts(paths):
            for holder in filter(None, map(script.parent, script.words("ssr"))):
                value = holder.child_by_field_name("value")
                if value is None or syntax.unwrap(value).type != "true":
                    return True
        return False

    def _scripts(self, paths: list[str]) -> Iterator[Script]:
        return (script for path in paths for script in self.machine.scripts_in(path))
