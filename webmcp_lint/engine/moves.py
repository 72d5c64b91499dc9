"""Where a file or a folder was before it got its name.

Git's own search for renames does not see a move that is not staged, nor one inside a submodule.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from webmcp_lint.source.kinds import is_json, is_source
from webmcp_lint.source.store import mentions_webmcp
from webmcp_lint.source.walk import files_under, is_inside, walk

# As in git, a file has moved if half of it is the same.
_LEAST_LIKENESS = 0.5


def origin_of(name: str, old_root: str, new_root: str) -> tuple[str, list[str]] | None:
    """The old name, and the paths under `old_root` that hold what has moved from there."""
    path = os.path.normpath(os.path.join(new_root, name))
    files = [path] if os.path.isfile(path) else _files(path)
    gone = _only_in(old_root, new_root, files_under(old_root))
    others = [
        new for new in _only_in(new_root, old_root, _files(new_root)) if not is_inside(new, path)
    ]
    ours, theirs = _by_last_name(files), _by_last_name(others)
    # A file that is more like a new one elsewhere has moved there.
    lost = [
        old
        for old in gone
        if not (rival := _best_likeness(old, theirs)) or rival <= _best_likeness(old, ours)
    ]
    if os.path.isdir(path):
        origin = _by_names(path, files, lost) or os.path.dirname(_by_content(files, lost))
    else:
        namesakes = _by_last_name(lost)[os.path.basename(path)]
        origin = _by_content(files, lost) or (namesakes[0] if len(namesakes) == 1 else "")
    if not origin:
        return None
    left = _files(origin) if os.path.isdir(origin) else [origin]
    moved = sorted({*left} & {*lost})
    is_whole = len(moved) == len(left)
    return os.path.relpath(origin, old_root), [origin] if is_whole else [*filter(is_source, moved)]


def _files(folder: str) -> list[str]:
    return sorted(filter(os.path.isfile, walk(folder, lambda *_: None)))


def _only_in(root: str, other_root: str, paths: Iterable[str]) -> list[str]:
    read = (path for path in paths if (is_source(path) or is_json(path)) and os.path.isfile(path))
    return sorted(path for path in read if not os.path.lexists(other_root + path[len(root) :]))


def _by_last_name(paths: list[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[os.path.basename(path)].append(path)
    return found


def _best_likeness(old: str, by_name: defaultdict[str, list[str]]) -> float:
    namesakes = by_name[os.path.basename(old)]
    return max((_likeness(_words(old), _words(new)) for new in namesakes), default=0)


def _by_names(folder: str, files: list[str], gone: list[str]) -> str:
    """The folder that lost most of the files that this one has, under the same names."""
    namesakes = _by_last_name(gone)
    votes = defaultdict[str, float](float)
    for new in files:
        tail = new[len(folder) :]
        for old in namesakes[os.path.basename(new)]:
            if old.endswith(tail):
                votes[old.removesuffix(tail)] += 1 + _likeness(_words(old), _words(new))
    return max(votes, key=votes.__getitem__, default="")


def _by_content(files: list[str], gone: list[str]) -> str:
    """The lost file that is most like one of those with tools."""
    with_tools = [new for new in files if mentions_webmcp(Path(new).read_bytes())]
    ours = list(map(_words, with_tools or files))
    likeness = {
        old: max((_likeness(words, new) for new in ours), default=0)
        for old, words in zip(gone, map(_words, gone), strict=True)
    }
    best = max(likeness, key=likeness.__getitem__, default="")
    return best if best and likeness[best] >= _LEAST_LIKENESS else ""


def _words(path: str) -> set[bytes]:
    return set(Path(path).read_bytes().split())


def _likeness(old: set[bytes], new: set[bytes]) -> float:
    return len(old & new) / max(len(old), len(new), 1)
