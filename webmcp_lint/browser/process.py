"""A browser of our own, with a fresh profile. Neither outlives the run."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from webmcp_lint.engine.signals import scratch_folder, uninterrupted
from webmcp_lint.model import limits
from webmcp_lint.model.product import LintError

_FLAGS = (
    *("--headless", "--window-size=1280,800", "--remote-debugging-port=0", "--mute-audio"),
    *("--no-startup-window", "--no-first-run", "--no-default-browser-check"),
    # No keyring is asked to open.
    *("--password-store=basic", "--use-mock-keychain"),
    # The browser makes no requests of its own.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-default-apps", "--disable-extensions", "--disable-breakpad", "--no-pings"),
    *("--disable-component-extensions-with-background-pages", "--disable-domain-reliability"),
)
_ENDPOINT = re.compile(r"^DevTools listening on (ws://\S+)\s", re.MULTILINE)
_EXIT_SECONDS = 2
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def flags_for(profile: Path, with_webmcp: bool) -> list[str]:
    flags = [*_FLAGS, f"--user-data-dir={profile}"]
    flags += ["--enable-features=WebMCP"] * with_webmcp
    # Chromium does not start as root with its sandbox.
    return flags + ["--no-sandbox"] * (sys.platform != "win32" and os.geteuid() == 0)


@contextmanager
def started(program: str, with_webmcp: bool) -> Iterator[Callable[[], str]]:
    """Gives a function that waits for the browser's endpoint, so other work can go on meanwhile."""
    with scratch_folder() as folder, ExitStack() as stack:
        profile, log = Path(folder, "profile"), Path(folder, "log")
        with uninterrupted(), log.open("wb") as output:
            try:
                process = subprocess.Popen(
                    [os.path.abspath(program), *flags_for(profile, with_webmcp)],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    # Crash reports would go to the user's own profile, and a socket's path is too
                    # long under some temporary folders.
                    env=os.environ | {"BREAKPAD_DUMP_LOCATION": folder, "TMPDIR": os.curdir},
                    start_new_session=True,
                    preexec_fn=_tied_to_us(),
                )
            except OSError as error:
                raise LintError(f"{program}: cannot be started: {error.strerror}") from None
            stack.callback(_stop, process, profile)
        yield partial(_endpoint, program, process, log)


def _tied_to_us() -> Callable[[], object] | None:
    """Linux can hand us the browser's helpers to reap, as a container may have no init to do it.

    The function that is returned, run in the child, ends the browser even if we get SIGKILL.
    """
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    return partial(prctl, _PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def _endpoint(program: str, process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + limits.BROWSER_START_SECONDS
    while True:
        has_ended = process.poll() is not None
        said = log.read_text(encoding="utf-8", errors="replace")
        if found := _ENDPOINT.search(said):
            return found[1]
        if has_ended or time.monotonic() > deadline:
            break
        time.sleep(0.01)
    how = (
        f"it ended with the code {process.returncode}"
        if has_ended
        else f"it opened no DevTools port in {limits.BROWSER_START_SECONDS} s"
    )
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    last = next((line for line in lines if ":FATAL:" in line), lines[-1] if lines else "")
    raise LintError(
        f"{program}: did not start as a Chrome, Chromium or Edge: {how}"
        + f", and said: {last[:500]}" * bool(last)
    )


def _stop(process: subprocess.Popen[bytes], profile: Path) -> None:
    """Nothing in the profile is kept, so the browser gets no time to save it."""
    with uninterrupted():
        if sys.platform == "win32":
            whole_tree = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(whole_tree, capture_output=True, check=False)
            process.wait()
            return
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        deadline = time.monotonic() + _EXIT_SECONDS
        with suppress(ChildProcessError):  # none is left
            while time.monotonic() < deadline:
                if not os.waitpid(-1, os.WNOHANG)[0]:
                    time.sleep(0.005)
        # A browser that ignores TMPDIR keeps its lock in a temporary folder of its own.
        with suppress(OSError):
            socket = (profile / "SingletonSocket").readlink()
            if socket.is_absolute():
                socket.unlink()
                socket.with_name("SingletonCookie").unlink()
                socket.parent.rmdir()
