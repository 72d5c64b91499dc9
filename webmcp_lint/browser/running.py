"""The endpoint of a browser that the user has started."""

import json
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

from webmcp_lint.model import limits
from webmcp_lint.model.product import LintError


def endpoint_of(given: str) -> str:
    """`given` is a port, an address, or the endpoint itself."""
    if given.startswith(("ws://", "wss://")):
        return given
    host = f"127.0.0.1:{given}" if given.isdecimal() else given.rstrip("/")
    address = (
        f"{host if host.startswith(('http://', 'https://')) else f'http://{host}'}/json/version"
    )
    try:
        opener = build_opener(ProxyHandler({}))
        with opener.open(address, timeout=limits.READING_SECONDS) as reply:
            return str(json.load(reply)["webSocketDebuggerUrl"])
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise LintError(
            f"--connect {given}: no browser answers there. Start one with "
            "--remote-debugging-port=PORT and a --user-data-dir of its own."
        ) from None
