"""Sites that a real framework builds, or serves on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from helpers import ROOT

PACKAGES = ROOT / "tests/frameworks/node_modules"
QUIET = {f"{name}_TELEMETRY_DISABLED": "1" for name in ("ASTRO", "NEXT", "NUXT")} | {
    "ASTRO_DISABLE_UPDATE_CHECK": "true",
    "NO_COLOR": "1",
}
LOOPBACK = "127.0.0.1"
PATIENCE = 240


def install(project):
    """Link each package, so that the caches which the frameworks keep stay in the project."""
    if not PACKAGES.exists():
        give_up = pytest.fail if os.environ.get("WEBMCP_LINT_ALL_TESTS") else pytest.skip
        give_up("the frameworks are not installed; see docs/development.md")
    own = project.path / "node_modules"
    own.mkdir(exist_ok=True)
    for package in PACKAGES.resolve().iterdir():
        place = own / package.name
        if package.name.startswith(".") or place.exists():
            continue
        if package.name == "astro":
            # Astro loses its own components if they share no folder but `/` with the project.
            shutil.copytree(package, place, symlinks=True)
        else:
            place.symlink_to(package)


def build(project, program, *arguments):
    """Run a framework's command in the project, as in `build(project, "astro", "build")`."""
    install(project)
    done = project.run(*arguments, command=PACKAGES / ".bin" / program, env=QUIET)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def serving(project, program, *arguments):
    """Start a server. The function gives a path's status, and its text with what was logged."""
    install(project)
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    command = [PACKAGES / ".bin" / program, *arguments, LOOPBACK, "--port", str(port)]
    log = project.path.parent / "server.log"

    def fetch(path):
        give_up, logged = time.monotonic() + PATIENCE, log.stat().st_size
        while server.poll() is None and time.monotonic() < give_up:
            connection = HTTPConnection(LOOPBACK, port, timeout=PATIENCE)
            try:
                connection.request("GET", path, headers={"Accept": "text/html"})
                reply = connection.getresponse()
                # Nuxt answers so until it has started.
                if reply.status != 503:
                    return reply.status, (reply.read() + log.read_bytes()[logged:]).decode()
            except ConnectionError:
                pass
            finally:
                connection.close()
            time.sleep(0.2)
        pytest.fail(f"{program} did not answer:\n{log.read_text(encoding='utf-8')}")

    with log.open("w") as output:
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        server = subprocess.Popen(
            command, cwd=project.path, env=os.environ | QUIET, start_new_session=True, **options
        )
    try:
        yield fetch
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
