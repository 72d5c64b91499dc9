"""Taking a tab to an address, and waiting until its tools have settled."""

import time
from contextlib import suppress

from webmcp_lint.browser.devtools import CommandError, Connection, Json
from webmcp_lint.browser.failures import in_words, lacks_webmcp, of_response, shown
from webmcp_lint.browser.logins import Login
from webmcp_lint.browser.recording import Recording
from webmcp_lint.model.addresses import without_password

# A page that takes longer to answer was at work, and may have more to do.
_BUSY_SECONDS = 0.1
_LONGER = "--timeout SECONDS waits longer."


class Loading:
    def __init__(self, connection: Connection, recording: Recording, timeout: float) -> None:
        self._connection = connection
        self._recording = recording
        self._session = recording.top.session
        self._deadline = time.monotonic() + timeout
        self._limit = f"{timeout:g} s"

    def load(self, address: str) -> str | None:
        """Why the page is not whole, if it is not."""
        login = Login(self._connection, self._session, address)
        self._connection.listeners = [self._recording.hear, login.hear]
        self._recording.watch(self._session)
        try:
            self._require_webmcp()
            answer = self._call("Page.navigate", url=without_password(address))
        except CommandError as error:
            return f"could not be opened: {error}"
        except TimeoutError:
            return f"gave no answer in {self._limit}. {_LONGER}"
        self._recording.loader = self._recording.loader or answer.get("loaderId", "")
        if answer.get("isDownload"):
            return "is a file to download, and no HTML page"
        if answer.get("errorText"):
            return in_words(answer["errorText"])
        try:
            self._settle()
        except TimeoutError:
            if not self._recording.has_crashed:
                return self._why_late()
        return "crashed the browser's tab" if self._recording.has_crashed else None

    def _require_webmcp(self) -> None:
        try:
            self._call("WebMCP.enable")
        except CommandError:
            raise lacks_webmcp(self._connection) from None

    def _settle(self) -> None:
        recording = self._recording
        while not (recording.has_crashed or of_response(recording)):
            now, end = time.monotonic(), recording.settling.end
            if now >= self._deadline:
                raise TimeoutError
            if now < end:
                with suppress(TimeoutError):
                    self._connection.receive(min(end, self._deadline))
                continue
            self._ping(self._deadline)
            if time.monotonic() - now > _BUSY_SECONDS:
                recording.settling.stirred()
            if time.monotonic() >= recording.settling.end:
                return

    def _why_late(self) -> str | None:
        """None for a page that is sound but for a request, which is only a gap."""
        settling = self._recording.settling
        if not settling.is_parsed:
            waited = "".join(f", waiting for {shown(address)}" for address in settling.awaited[:1])
            return f"did not finish loading in {self._limit}{waited}. {_LONGER}"
        try:
            self._ping(time.monotonic() + 1)
        except TimeoutError:
            return f"hangs: a script or a dialog still held it after {self._limit}"
        is_waiting = settling.awaited or not settling.is_loaded
        return None if is_waiting else f"had not settled after {self._limit}. {_LONGER}"

    def _ping(self, deadline: float) -> None:
        with suppress(CommandError):  # it is between two documents
            self._connection.call(deadline, "Runtime.evaluate", self._session, expression="0")

    def _call(self, method: str, **parameters: object) -> Json:
        return self._connection.call(self._deadline, method, self._session, **parameters)
