"""What went wrong with a page, in words that follow its address."""

import time
from collections.abc import Iterator

from webmcp_lint.browser.devtools import Connection
from webmcp_lint.browser.recording import Recording
from webmcp_lint.model import limits
from webmcp_lint.model.addresses import is_address, origin_of, without_password
from webmcp_lint.model.product import LintError
from webmcp_lint.model.surface import shorten
from webmcp_lint.model.visits import Visit

_SIGN_IN = "To check a page behind a sign-in, use --connect."
_REASONS = {
    "ERR_CONNECTION_REFUSED": "nothing listens there. Is the server running?",
    "ERR_NAME_NOT_RESOLVED": "the host's name was not found",
    "ERR_TOO_MANY_REDIRECTS": "it redirects without end",
    "ERR_EMPTY_RESPONSE": "the server closed the connection without an answer",
    "ERR_SSL_PROTOCOL_ERROR": "the server does not speak HTTPS. Try http://",
    "ERR_UNSAFE_PORT": "browsers refuse this port",
    "ERR_INVALID_AUTH_CREDENTIALS": f"it asks for a password. {_SIGN_IN}",
    "ERR_CERT_": "the browser does not trust its certificate",
}
_PAGES = ("text/html", "application/xhtml+xml")
_MOST_TOLD, _LONGEST = 3, 200


def shown(address: str) -> str:
    return shorten(without_password(address), _LONGEST)


def lacks_webmcp(connection: Connection) -> LintError:
    deadline = time.monotonic() + limits.READING_SECONDS
    product = connection.call(deadline, "Browser.getVersion")["product"]
    return LintError(
        f"this browser ({product}) has no WebMCP, or a policy turns it off. "
        "Update it, or name another with --browser PATH."
    )


def in_words(error: str) -> str:
    """`error` is Chromium's, such as `net::ERR_CONNECTION_REFUSED`."""
    reason = next((f": {text}" for code, text in _REASONS.items() if code in error), "")
    return f"could not be loaded ({error}){reason}"


def of_response(recording: Recording) -> str | None:
    """What the top frame shows is then not the page that was asked for."""
    response = recording.traffic.responses.get(recording.loader, {})
    status = response.get("status", 0)
    if status >= 400 or status in (204, 205):
        answer = f"{status} {response['statusText']}".strip()
        return f"answered with the status {answer}" + f". {_SIGN_IN}" * (status in (401, 403))
    if response and response["mimeType"] not in _PAGES:
        return f"is {response['mimeType']}, and no HTML page"
    if recording.is_unreachable:
        return in_words(recording.traffic.errors.get(recording.loader, "no reason is given"))
    return None if is_address(recording.top.address or "http://") else "is no web page"


def gaps(recording: Recording) -> Iterator[str]:
    for address in dict.fromkeys(recording.failed_frames):
        if origin_of(address) == origin_of(recording.top.address):
            yield f"has a frame that did not load, {shown(address)}"
    if awaited := recording.settling.awaited:
        yield (
            f"was still waiting for {shown(awaited[0])}, so tools that need it are missing. "
            "--wait SECONDS waits longer."
        )
    elif not recording.settling.is_loaded:
        yield "never fired `load`, so tools that wait for that are missing"


def asides(recording: Recording, visit: Visit) -> Iterator[str]:
    for kind, text in recording.dialogs.items():
        if kind != "beforeunload":
            yield f"opened a dialog, which was dismissed: {kind}({shorten(text)!r})"
    has_cause = visit.failure or visit.rejections or visit.blocker
    if not (has_cause or any(not offer.is_form for offer in visit.offers)):
        for mishap in [*dict.fromkeys(recording.mishaps)][:_MOST_TOLD]:
            yield f"has no tool from a script, and {shorten(mishap, _LONGEST)}"
