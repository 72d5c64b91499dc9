"""Standard input, with word of each moment at which nothing more is waiting in it."""

import io
import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any

_CHUNK_BYTES = 1 << 20


class Inbox(io.RawIOBase):
    """A thread drains the pipe, as `select` cannot ask one on Windows."""

    def __init__(self, descriptor: int, on_idle: Callable[[], None]) -> None:
        self._on_idle = on_idle
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        self._rest = memoryview(b"")
        # Nothing waits for it, so a signal ends the server although the read never returns.
        Thread(target=self._drain, args=[descriptor], daemon=True).start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            if self._chunks.empty():
                self._on_idle()
            self._rest = memoryview(self._chunks.get())
            if not self._rest:
                self._chunks.put(b"")  # the end stays the end
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count

    def _drain(self, descriptor: int) -> None:
        try:
            while chunk := os.read(descriptor, _CHUNK_BYTES):
                self._chunks.put(chunk)
        finally:
            self._chunks.put(b"")
