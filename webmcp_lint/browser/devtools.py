"""A connection to a browser over the DevTools protocol."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from webmcp_lint.model import limits
from webmcp_lint.model.product import LintError

Json = dict[str, Any]
# Told of each event: its method, its parameters and its session.
Listener = Callable[[str, Json, str], None]


class BrowserError(LintError):
    """The browser cannot be reached, or the connection is lost."""


class CommandError(Exception):
    """The browser refused one command, as it does when a frame has just gone."""


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self.listeners: list[Listener] = []
        self._socket = socket
        self._numbers = count(1)

    def send(self, method: str, session: str = "", /, **parameters: Any) -> int:
        """Without waiting for the answer, so a listener may call it."""
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters}
        with _while_open():
            self._socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
        return number

    def call(self, deadline: float, method: str, session: str = "", /, **parameters: Any) -> Json:
        """Raises TimeoutError at the deadline, which is by `time.monotonic`."""
        number = self.send(method, session, **parameters)
        while (message := self.receive(deadline)).get("id") != number:
            pass
        if "error" in message:
            raise CommandError(message["error"].get("message", ""))
        return dict(message["result"])

    def listen(self, until: float) -> None:
        with suppress(TimeoutError):
            while True:
                self.receive(until)

    def receive(self, deadline: float) -> Json:
        """The next message, after the listeners have heard it."""
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        with _while_open():
            message: Json = json.loads(self._socket.recv(left))
        for hear in self.listeners if "method" in message else ():
            hear(message["method"], message.get("params", {}), message.get("sessionId", ""))
        return message


@contextmanager
def _while_open() -> Iterator[None]:
    try:
        yield
    except WebSocketException:
        raise BrowserError("the browser has closed or crashed") from None


@contextmanager
def connection_to(endpoint: str) -> Iterator[Connection]:
    try:
        socket = connect(
            endpoint,
            proxy=None,
            compression=None,
            open_timeout=limits.BROWSER_START_SECONDS,
            close_timeout=0.2,
            ping_interval=None,
            # One message may hold a whole script, or all of a page's tools.
            max_size=None,
        )
    except (OSError, WebSocketException) as error:
        raise BrowserError(f"cannot connect to a browser at {endpoint}: {error}") from None
    with socket:
        yield Connection(socket)
