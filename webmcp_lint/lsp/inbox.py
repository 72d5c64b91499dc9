"""The client's messages, read ahead so that the server can see what is still waiting."""

from collections import deque
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, cast

from lsprotocol import types
from pygls.io_ import run
from pygls.protocol import JsonRPCProtocol

Message = dict[str, Any]
# Longer than the gaps in a burst of messages, and than those between the keys of a typist.
_IDLE_SECONDS, _PAUSE_SECONDS = 0.003, 0.5


class Inbox:
    """`on_idle` is called when no message waits, and `on_pause` when none has come for a while."""

    def __init__(
        self, descriptor: int, on_idle: Callable[[], None], on_pause: Callable[[], None]
    ) -> None:
        self._waits = (_IDLE_SECONDS, on_idle), (_PAUSE_SECONDS, on_pause)
        # None is the end of the input.
        self._arriving: SimpleQueue[Message | None] = SimpleQueue()
        self._waiting: deque[Message | None] = deque()
        # Nothing waits for it, so a signal ends the server although the read never returns.
        Thread(target=self._read, args=[descriptor], daemon=True).start()

    def __iter__(self) -> Iterator[Message]:
        while (message := self._next()) is not None:
            # The request has been answered by now, one way or the other.
            if message.get("method") != types.CANCEL_REQUEST:
                yield message

    def is_cancelled(self, request: Message) -> bool:
        while not self._arriving.empty():
            self._waiting.append(self._arriving.get())
        return any(
            later
            and later.get("method") == types.CANCEL_REQUEST
            and later.get("params") == {"id": request["id"]}
            for later in self._waiting
        )

    # These two make it a protocol for pygls's reader.
    def structure_message(self, data: Message) -> Message:
        return data

    def handle_message(self, message: object) -> None:
        if isinstance(message, dict):
            self._arriving.put(message)

    def _read(self, descriptor: int) -> None:
        try:
            # Not `sys.stdin`, whose lock Python needs as it exits.
            with open(descriptor, "rb", closefd=False) as stream:
                run(Event(), stream, cast(JsonRPCProtocol, self))
        finally:
            self._arriving.put(None)

    def _next(self) -> Message | None:
        if self._waiting:
            return self._waiting.popleft()
        for seconds, tell in self._waits:
            try:
                return self._arriving.get(timeout=seconds)
            except Empty:
                pass
            tell()
        return self._arriving.get()
