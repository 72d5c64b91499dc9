"""Where a file or a folder was before it got its name.

Git's own search for renames does not see a move that is not staged, nor one inside a submodule.
"""

import os
from collections import defaultdict
from pathlib import Path

from webmcp_lint.source.kinds import is_json, is_source
from webmcp_lint.source.store import mentions_webmcp
from webmcp_lint.source.walk import files_under, walk

# As in git, a file has moved if half of it is the same.
_LEAST_LIKENESS = 0.5


def origin_of(name: str, old_root: str, new_root: str) -> tuple[str, list[str]] | None:
    """The old name, and the paths under `old_root` that hold what has moved from there."""
    path = os.path.normpath(os.path.join(new_root, name))

    def is_gone(old: str) -> bool:
        return not os.path.lexists(new_root + old[len(old_root) :])

    gone = [p for p in files_under(old_root) if (is_source(p) or is_json(p)) and is_gone(p)]
    gone = sorted(filter(os.path.isfile, gone))
    if os.path.isdir(path):
        files = sorted(filter(os.path.isfile, walk(path, lambda *_: None)))
        origin = _by_names(path, files, gone) or os.path.dirname(_by_content(files, gone))
    else:
        namesakes = [old for old in gone if os.path.basename(old) == os.path.basename(path)]
        origin = _by_content([path], gone) or (namesakes[0] if len(namesakes) == 1 else "")
    if not origin:
        return None
    moved = [origin] if is_gone(origin) else list(filter(is_gone, walk(origin, lambda *_: None)))
    moved = [old for old in moved if old == origin or is_source(old)]
    return os.path.relpath(origin, old_root), moved


def _by_names(folder: str, files: list[str], gone: list[str]) -> str:
    """The folder that lost most of the files that this one has, under the same names."""
    namesakes = defaultdict(list)
    for old in gone:
        namesakes[os.path.basename(old)].append(old)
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
