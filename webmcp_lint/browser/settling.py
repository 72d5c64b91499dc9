"""When a page is taken to have registered all that it will."""

import math
import time
from typing import NamedTuple

from webmcp_lint.model import limits

# For a timer's callback to run.
_SLACK = 0.2
_SLOW, _LONGEST_CHAIN = 1, 3


class _Request(NamedTuple):
    address: str
    frame: str
    started: float
    is_answered: bool = False


class Settling:
    """For one document of the top frame. Times are by `time.monotonic`."""

    def __init__(self, quiet: float) -> None:
        self.is_parsed = self.is_loaded = False
        self._quiet = quiet
        # The page's last step forward: it was parsed or loaded, or it offered a new name.
        self._progress = self._activity = time.monotonic()
        self._names: set[str] = set()
        self._slow_requests = 0
        self._timers: list[float] = []
        self._requests: dict[str, _Request] = {}

    def stirred(self) -> None:
        self._activity = time.monotonic()

    def advanced(self) -> None:
        self._progress = self._activity = time.monotonic()

    def tool_changed(self, name: str) -> None:
        self.stirred() if name in self._names else self.advanced()
        self._names.add(name)

    def timer_set(self, seconds: float) -> None:
        self._timers.append(time.monotonic() + seconds)

    def request_sent(self, key: str, address: str, frame: str) -> None:
        self._requests[key] = _Request(address, frame, time.monotonic())

    def request_answered(self, key: str) -> None:
        """For one whose body may never end: a stream's, or one that the page need not read."""
        if key in self._requests:
            self._requests[key] = self._requests[key]._replace(is_answered=True)

    def request_ended(self, key: str) -> str | None:
        """Its address, if it was waited for."""
        request = self._requests.pop(key, None)
        if request is None:
            return None
        self.stirred()
        # The next request of a slow chain is not yet polling.
        if self._activity - request.started > _SLOW and self._slow_requests < _LONGEST_CHAIN:
            self._slow_requests += 1
            self.advanced()
        return request.address

    def frame_gone(self, frame: str) -> None:
        self._requests = {k: r for k, r in self._requests.items() if r.frame != frame}

    @property
    def awaited(self) -> list[str]:
        """The requests that are still open. One that starts late is taken for polling."""
        horizon = self._progress + limits.TIMER_SECONDS
        requests = self._requests.values()
        return [r.address for r in requests if not r.is_answered and r.started <= horizon]

    @property
    def end(self) -> float:
        """When the wait is over, if nothing more happens."""
        if not self.is_parsed or (self.awaited and not self._names):
            return math.inf
        patience = self._progress + limits.BUSY_SECONDS + self._quiet
        if self.awaited or not self.is_loaded:
            return patience
        horizon = self._progress + limits.TIMER_SECONDS
        ends = [due + _SLACK for due in self._timers if due <= horizon]
        ends += [horizon] * bool(self._requests)
        return min(max([self._activity + self._quiet, *ends]), patience)
