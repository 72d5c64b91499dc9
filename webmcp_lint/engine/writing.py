"""Replacing a file's content so that no failure leaves it half written."""

import os
import shutil
import tempfile
from contextlib import suppress


def write_atomically(path: str, data: bytes) -> None:
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(data)
        return
    handle, scratch = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".webmcp-lint-")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(handle)
        _copy_permissions(path, scratch)
        if not os.path.exists(path) or os.stat(path).st_nlink == 1:
            os.replace(scratch, path)
            return
    except BaseException:
        os.unlink(scratch)
        raise
    # A rename would part it from its hard links. The full copy stays until this has worked.
    with open(path, "r+b") as linked:
        linked.write(data)
        linked.truncate()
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
