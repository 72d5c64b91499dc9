"""The version that a lock file of npm, pnpm, Yarn or Bun records for one dependency.

A YAML parser takes seconds over a big lock file. These are written by programs, in one layout, so
the entry is looked up in the text.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple


class Dependency(NamedTuple):
    name: str
    # What the manifest asks for, or "" if none names the package.
    wanted: str
    # The manifest's folder as seen from the lock file, and its package's name.
    folder: str
    dependent: str


@lru_cache(maxsize=2)
def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def inside(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _npm(text: str, dependency: Dependency) -> Iterator[str]:
    data, name = _parsed(text), dependency.name
    steps = [] if dependency.folder == "." else dependency.folder.split("/")
    if steps and inside(data, "packages", dependency.folder) is None:
        return
    nearest_first = (
        inside(data, "packages", posixpath.join(*steps[:depth], "node_modules", name))
        for depth in range(len(steps), -1, -1)
    )
    entry = next(filter(None, nearest_first), None) or inside(data, "dependencies", name)
    if isinstance(version := inside(entry, "version"), str):
        yield version


def yaml_blocks(text: str, *keys: str) -> list[str]:
    """What follows the last of these nested keys, wherever they are indented by two spaces."""
    blocks = [text]
    for depth, key in enumerate(keys):
        indent = "  " * depth
        entry = re.compile(
            rf"\n{indent}['\"]?{re.escape(key)}['\"]?:(.*(?:\n(?:{indent} .*| *)$)*)", re.M
        )
        blocks = [found for block in blocks for found in entry.findall(f"\n{block}")]
    return blocks


def _pnpm(text: str, dependency: Dependency) -> Iterator[str]:
    # Before version 9 of the format, a lone package's dependencies stand at the top.
    owners = [("importers", dependency.folder), *[()] * (dependency.folder == ".")]
    for owner in owners:
        for section in ("dependencies", "devDependencies", "optionalDependencies"):
            for block in yaml_blocks(text, *owner, section, dependency.name):
                yield from re.findall(r"(?:\A|version:) ['\"]?(\d[\w.+-]*?)(?:[(_'\"\s]|$)", block)


def _yarn(text: str, dependency: Dependency) -> Iterator[str]:
    name = re.escape(dependency.name)
    is_range = dependency.wanted and not dependency.wanted.startswith("catalog:")
    wanted = re.escape(dependency.wanted) if is_range else r'[^",\n]*'
    heading = rf'\n(?=\S)(?:.*, )?"?{name}@(?:npm:)?{wanted}"?(?:,.*)?:'
    yield from re.findall(rf'{heading} *\n  version:? "?([^"\s]+)', text)


def _bun(text: str, dependency: Dependency) -> Iterator[str]:
    name = re.escape(dependency.name)
    if dependency.folder != "." and f'"{dependency.folder}": {{' not in text:
        return
    own, shared = (
        re.findall(rf'"{prefix}{name}": \["{name}@([^"]+)"', text)
        for prefix in (f"{re.escape(dependency.dependent)}/", "")
    )
    yield from own or shared


LOCK_FILES: dict[str, Callable[[str, Dependency], Iterator[str]]] = {
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
}
