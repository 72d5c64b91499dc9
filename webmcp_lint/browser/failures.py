"""Why an address gave no page, in words."""

from webmcp_lint.browser.recording import Recording
from webmcp_lint.model.addresses import is_address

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


def in_words(error: str) -> str:
    """`error` is Chromium's, such as `net::ERR_CONNECTION_REFUSED`."""
    reason = next((f": {text}" for code, text in _REASONS.items() if code in error), "")
    return f"could not be loaded ({error}){reason}"


def of_response(recording: Recording) -> str | None:
    """What the top frame shows is then not the page that was asked for."""
    response = recording.response
    status = response.get("status", 0)
    if status >= 400 or status in (204, 205):
        answer = f"{status} {response['statusText']}".strip()
        return f"answered with the status {answer}" + f". {_SIGN_IN}" * (status in (401, 403))
    if response and response["mimeType"] not in _PAGES:
        return f"is {response['mimeType']}, and no HTML page"
    if response and recording.top.address and not is_address(recording.top.address):
        return "is no web page"
    return "could not be loaded" if recording.is_unreachable else None
