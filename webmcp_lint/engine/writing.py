"""Replacing a file's content so that no failure leaves it half written."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from webmcp_lint.engine.signals import uninterrupted


def write_atomically(path: str, data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(data)
        return
    with uninterrupted(), staged(path, data) as put_in_place:
        put_in_place()


@contextmanager
def staged(path: str, data: bytes) -> Iterator[Callable[[], None]]:
    """Writes the data beside the file, and gives the short step that puts it in place."""
    path = os.path.realpath(path)
    handle, scratch = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".webmcp-lint-")

    def put_in_place() -> None:
        if not os.path.exists(path) or os.stat(path).st_nlink == 1:
            os.replace(scratch, path)
            return
        # A rename would part it from its hard links. If the process dies, the copy is left.
        with open(path, "r+b") as linked:
            linked.write(data)
            linked.truncate()

    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(handle)
        _copy_permissions(path, scratch)
        yield put_in_place
    finally:
        with suppress(FileNotFoundError):
            os.unlink(scratch)


def _copy_permissions(path: str, scratch: str) -> None:
    if os.path.exists(path):
        status = os.stat(path)
        with suppress(OSError, AttributeError):
            os.chown(scratch, status.st_uid, status.st_gid)
        shutil.copymode(path, scratch)
    else:
        mask = os.umask(0)
        os.umask(mask)
        os.chmod(scratch, 0o666 & ~mask)
