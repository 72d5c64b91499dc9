"""Which files have a word. After an edit, only the edited files are searched again."""

import re
from collections.abc import Callable, Collection, Iterable

from webmcp_lint.source.store import Store

_WORD = re.compile(rb"[A-Za-z0-9_$]+")
_WORDS_ONLY = bytes(byte if _WORD.match(bytes([byte])) else 32 for byte in range(256))
# Past this many scans of every file, one index of their words costs less.
_SCANS_BEFORE_INDEX = 40
# Most searches have one of these, and few files do.
_STEMS = (b"mcp", b"Context", b"Tool", b"tool")


class Searches:
    def __init__(
        self, paths: Collection[str], store: Store, is_built: Callable[[str], bool]
    ) -> None:
        self._paths = paths
        self._store = store
        self._is_built = is_built
        self._scans = 0.0
        self._index: dict[bytes, list[str]] | None = None
        self._revision = store.memo.revision
        self._found: dict[bytes, list[str]] = {}
        # What was found before the latest edits, and the files that they were made in.
        self._earlier: dict[bytes, list[str]] = {}
        self._edited: set[str] = set()
        # Each file's text, and the files that have each stem.
        self._texts: dict[str, bytes] = {}
        self._with_stem: dict[bytes, list[str]] = {}

    def having(self, needle: bytes) -> list[str]:
        if self._revision != self._store.memo.revision:
            self._catch_up()
        if needle not in self._found:
            self._found[needle] = self._search(needle)
        return self._found[needle]

    def _catch_up(self) -> None:
        edits = self._store.edits.items()
        self._edited = {path for path, at in edits if at > self._revision and path in self._paths}
        self._earlier, self._found = self._found, {}
        self._texts, self._with_stem = {}, {}
        self._revision = self._store.memo.revision

    def _search(self, needle: bytes) -> list[str]:
        known = self._earlier.get(needle)
        if known is not None:
            if all(self._has(path, needle) == (path in known) for path in self._edited):
                return known
        return sorted(path for path in self._candidates(needle) if self._has(path, needle))

    def _candidates(self, needle: bytes) -> Iterable[str]:
        if self._index is None and self._scans >= _SCANS_BEFORE_INDEX:
            self._index = self._build_index()
        if self._index is None and (stem := _stem_of(needle)):
            if stem not in self._with_stem:
                self._with_stem[stem] = self._scan(stem)
            self._scans += len(self._with_stem[stem]) / max(len(self._paths), 1)
            return self._with_stem[stem]
        if self._index is not None and (words := _WORD.findall(needle)):
            indexed = min((self._index.get(word, []) for word in words), key=len)
            return {*indexed, *filter(self._paths.__contains__, self._store.edits)}
        return self._scan(needle)

    def _scan(self, text: bytes) -> list[str]:
        self._scans += 1
        self._texts = self._texts or {path: self._store.data(path) for path in self._paths}
        return [path for path, data in self._texts.items() if text in data]

    def _has(self, path: str, needle: bytes) -> bool:
        data = self._store.data(path)
        # The parser fills a hole in half-typed code with a name that has no letters.
        start = data.find(needle) if needle else -1
        while start >= 0:
            end = start + len(needle)
            around = data[max(start - 1, 0) : start] + data[end : end + 1]
            if not around.translate(_WORDS_ONLY).strip():
                return not self._is_built(path)
            start = data.find(needle, end)
        return False

    def _build_index(self) -> dict[bytes, list[str]]:
        index: dict[bytes, list[str]] = {}
        for path in self._paths:
            for word in set(self._store.data(path).translate(_WORDS_ONLY).split()):
                index.setdefault(word, []).append(path)
        return index


def _stem_of(needle: bytes) -> bytes | None:
    """A part that other searches are likely to share, as the names of one folder's views do."""
    folder, dot, _ = needle.partition(b".")
    return next((stem for stem in _STEMS if stem in needle), folder if dot else None)
