from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.live import BlockedPage
from webmcp_lint.model.visits import Obstacle
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.words import first_few

_TRIALS = "https://developer.chrome.com/origintrials"
# By Chromium's verdict on a token, the most telling first.
_TOKEN_FAULTS = {
    "Expired": "has expired",
    "WrongOrigin": "is for another origin",
    "TokenDisabled": "has been revoked",
    "InvalidSignature": "has an invalid signature",
    "Malformed": "is malformed",
}


@rule(BlockedPage, Severity.ERROR)
def check(page: BlockedPage, context: Context) -> Iterator[Report]:
    """A running page can offer no tools at all.

    The finding says which of these is the cause:

    - A `Permissions-Policy` header leaves the page out of `tools`.
    - The address is no secure context: it is `http:`, and not on this machine.
    - There is no `document.modelContext`, as the page has no valid origin-trial token. This shows
      with `--as-visitor`, and with `--connect` to a browser whose flag is off. A polyfill does not
      count, as the browser's own agent cannot see its tools.

    ## Bad

    ```http
    Permissions-Policy: camera=(), tools=()
    ```

    ## Good

    ```http
    Permissions-Policy: camera=(), tools=(self)
    ```
    """
    cause, advice = _explained(page.obstacle)
    lost = page.lost
    outcome = f"agents do not get {first_few(lost, 'or')}" if lost else "it can offer no tools"
    yield Report(page.span, f"{cause}, so {outcome}", advice)


def _explained(obstacle: Obstacle) -> tuple[str, str]:
    if obstacle.cause == "insecure":
        return (
            "This page's address is insecure, and WebMCP needs a secure context",
            "Serve it over HTTPS, or on `localhost` while you develop.",
        )
    if obstacle.cause != "no-api":
        return (
            "This page's permissions policy turns `tools` off",
            "Write `tools=(self)` in its `Permissions-Policy` header, or leave `tools` out.",
        )
    start = "This page has no API (`document.modelContext`), as"
    if not obstacle.tokens:
        return (
            f"{start} it has no origin-trial token for WebMCP",
            f'Get a token at {_TRIALS}, and serve it in `<meta http-equiv="origin-trial">` or an '
            "`Origin-Trial` header.",
        )
    known = (fault for status, fault in _TOKEN_FAULTS.items() if status in obstacle.tokens)
    fault = next(known, f"does not turn it on ({obstacle.tokens[0]})")
    return f"{start} its origin-trial token {fault}", f"Put in a new token from {_TRIALS}."
