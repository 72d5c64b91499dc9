"""Keeping a signal from leaving a file half written, or a temporary one behind."""

import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from webmcp_lint.model.product import NAME

# Windows has no SIGHUP or SIGQUIT.
_STOPS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")]


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as stack:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that would stop the process takes effect when the block is over."""
    caught: list[int] = []
    try:
        with _handled_by(lambda number, _: caught.append(number)):
            yield
    finally:
        for number in caught:
            signal.raise_signal(number)


class _Stopped(BaseException):
    """A signal that ends the process once every `finally` has run."""


@contextmanager
def unwinding() -> Iterator[None]:
    """Inside, any signal that stops the process lets it clean up first, as Ctrl-C does.

    Only the first counts: under npm, a signal for the whole group is also passed on.
    """

    is_stopping = False

    def stop(number: int, _: FrameType | None) -> None:
        nonlocal is_stopping
        if not is_stopping:
            is_stopping = True
            raise _Stopped(number)

    try:
        with _handled_by(stop):
            yield
    except _Stopped as stopped:
        # The handler outside gets it next, and so knows a repeat of it from a first one.
        signal.raise_signal(*stopped.args)
        raise


@contextmanager
def scratch_folder() -> Iterator[str]:
    """A temporary folder that is removed even if a signal stops the process."""
    folder = ""
    with unwinding():
        try:
            with uninterrupted():
                folder = tempfile.mkdtemp(prefix=f"{NAME}-")
            yield folder
        finally:
            with uninterrupted():
                shutil.rmtree(folder, ignore_errors=True)
