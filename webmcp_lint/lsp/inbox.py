"""Standard input, with word of when nothing more waits in it, and of each pause after that."""

import io
import os
from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

_CHUNK_BYTES = 1 << 20
# Longer than the gaps in a burst of messages, and than those between the keys of a typist.
_IDLE_SECONDS, _PAUSE_SECONDS = 0.003, 0.5


class Inbox(io.RawIOBase):
    """A thread drains the pipe, as `select` cannot ask one on Windows."""

    def __init__(
        self, descriptor: int, on_idle: Callable[[], None], on_pause: Callable[[], None]
    ) -> None:
        self._on_idle = on_idle
        self._on_pause = on_pause
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        self._rest = memoryview(b"")
        # Nothing waits for it, so a signal ends the server although the read never returns.
        Thread(target=self._drain, args=[descriptor], daemon=True).start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(self._next_chunk())
            if not self._rest:
                self._chunks.put(b"")  # the end stays the end
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count

    def _next_chunk(self) -> bytes:
        for seconds, tell in ((_IDLE_SECONDS, self._on_idle), (_PAUSE_SECONDS, self._on_pause)):
            try:
                return self._chunks.get(timeout=seconds)
            except Empty:
                pass
            tell()
        return self._chunks.get()

    def _drain(self, descriptor: int) -> None:
        try:
            while chunk := os.read(descriptor, _CHUNK_BYTES):
                self._chunks.put(chunk)
        finally:
            self._chunks.put(b"")
