"""Reading and parsing each file once. An editor's unsaved text stands in for the file on disk."""

import mmap
import os
import stat
from collections.abc import Callable
from pathlib import Path

from webmcp_lint.model import limits
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.surface import Problem
from webmcp_lint.source.document import Document, parse
from webmcp_lint.source.memo import Memo

_WEBMCP_WORDS = (b"odelContext", b"registerTool", b"toolname", b"ebMCP", b"ebMcp", b"McpTool")


class Store:
    def __init__(self, memo: Memo | None = None) -> None:
        self.memo = memo or Memo()
        self.size_limit: Callable[[str], int] = lambda _: limits.FILE_BYTES
        self.buffers: dict[str, SourceFile] = {}
        # The memo's revision at the latest change of each file that had been read.
        self.edits: dict[str, int] = {}
        # Files that could not be read, and whether each may have to do with WebMCP.
        self.refused: dict[str, tuple[Problem, bool]] = {}
        self._files: dict[str, SourceFile | None] = {}
        self._documents: dict[str, Document] = {}
        # Files that could not be read when something imported them, and so do matter.
        self._needed: set[str] = set()
        self._rereads = 0

    def set_buffer(self, path: str, data: bytes) -> None:
        """If the text is what has been read already, all that was made of it stands."""
        known = self._files.get(path)
        if known is None or known.data != data:
            known = SourceFile(path, data)
            self._forget(path)
        self.buffers[path] = known

    def drop_buffer(self, path: str) -> None:
        self.buffers.pop(path, None)
        self._forget(path)

    def reread(self) -> None:
        """A file whose text on disk is not what was read counts as edited."""
        self._rereads += 1
        self.memo.revise()
        for path in self._files.keys() - self.buffers.keys():
            known, refusal = self._files.pop(path), self.refused.pop(path, None)
            now = self._file(path)
            if (known and known.data) != (now and now.data):
                self._forget(path)
            else:
                self._files[path] = known
                self.refused.update({path: refusal} if refusal else {})

    def depend_on_disk(self) -> None:
        """For work that reads too many other files to record. It is done again after `reread`."""
        self.memo.look(self._count_rereads)

    def forget_disk(self) -> None:
        """Read each file again, under today's limits. The same text keeps its parse."""
        self._files, self.refused, self._needed = {}, {}, set()

    def exists(self, path: str) -> bool:
        return bool(self._files.get(path)) or self.memo.on_disk(self._exists, path)

    def settings_in(self, path: str) -> bytes:
        """Past the limit on size, which is for source. It raises `OSError`."""
        return self.memo.on_disk(self._bytes_of, path)

    def is_folder(self, path: str) -> bool:
        return self.memo.on_disk(os.path.isdir, path)

    def data(self, path: str) -> bytes:
        file = self.file(path)
        return file.data if file else b""

    def file(self, path: str) -> SourceFile | None:
        return self.memo.look(self._file, path)

    def document(self, path: str) -> Document | None:
        file = self.file(path)
        if file is None:
            if path in self.refused:
                self._needed.add(path)
                self.refused[path] = self.refused[path][0], True
            return None
        if path not in self._documents or self._documents[path].file is not file:
            self._documents[path] = parse(file)
        return self._documents[path]

    def refuse(self, path: str, reason: str, advice: str = "", relevant: bool = True) -> None:
        advice = advice or "Make it readable, or list it under `exclude` in .webmcp-lint.yaml."
        span = Span(SourceFile(path, b""), 0, 0)
        self.refused[path] = (
            Problem("unreadable", reason, span, advice),
            relevant or path in self._needed,
        )

    def _count_rereads(self) -> int:
        return self._rereads

    def _exists(self, path: str) -> bool:
        return path in self.buffers or os.path.isfile(path)

    def _bytes_of(self, path: str) -> bytes:
        return self.buffers[path].data if path in self.buffers else Path(path).read_bytes()

    def _forget(self, path: str) -> None:
        self.memo.revise()
        if path in self._files:
            self.edits[path] = self.memo.revision
            del self._files[path]
        self.refused.pop(path, None)

    def _file(self, path: str) -> SourceFile | None:
        if path not in self._files:
            try:
                self._files[path] = self._load(path)
            except OSError as error:
                self._files[path] = None
                self.refuse(path, f"cannot be read: {error.strerror}")
        return self._files[path]

    def _load(self, path: str) -> SourceFile | None:
        limit = self.size_limit(path)
        file = self.buffers.get(path)
        if file is None:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                return None
            if not stat.S_ISREG(status.st_mode):
                self.refuse(path, "is a pipe, socket or device, not a regular file")
                return None
            with open(path, "rb", buffering=0) as stream:
                if status.st_size > limit:
                    with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as view:
                        self._refuse_size(path, view, limit)
                    return None
                file = self._as_read_before(path, stream.read())
        if len(file.data) > limit:
            self._refuse_size(path, file.data, limit)
            return None
        if b"\0" in file.data[:64]:
            relevant = mentions_webmcp(file.data.replace(b"\0", b""))
            self.refuse(path, "is UTF-16 or binary, not UTF-8 text", "Save it as UTF-8.", relevant)
            return None
        return file

    def _as_read_before(self, path: str, data: bytes) -> SourceFile:
        parsed = self._documents.get(path)
        return parsed.file if parsed and parsed.file.data == data else SourceFile(path, data)

    def _refuse_size(self, path: str, data: bytes | mmap.mmap, limit: int) -> None:
        self.refuse(
            path,
            f"has {len(data):,} bytes, which is over the limit of {limit:,}",
            "Raise `max-file-size` in .webmcp-lint.yaml, or list the file under `exclude`.",
            mentions_webmcp(data),
        )


def mentions_webmcp(data: bytes | mmap.mmap) -> bool:
    return any(data.find(word) >= 0 for word in _WEBMCP_WORDS)
