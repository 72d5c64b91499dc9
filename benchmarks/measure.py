"""The wall time and peak memory of one command."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

LINT = [str(Path(sys.executable).parent / "webmcp-lint")]


class Run(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: list[str | Path], folder: Path) -> Run:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command[0]} exited {process.returncode} in {folder}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)
