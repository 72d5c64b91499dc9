"""One address, in a tab of its own: load it, wait for its tools, read it and close it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from webmcp_lint.browser.devtools import BrowserError, CommandError, Connection
from webmcp_lint.browser.failures import asides, gaps, lacks_webmcp, of_response
from webmcp_lint.browser.loading import Loading
from webmcp_lint.browser.reading import TabReader
from webmcp_lint.browser.recording import Recording
from webmcp_lint.engine.signals import uninterrupted
from webmcp_lint.model import limits
from webmcp_lint.model.addresses import without_password
from webmcp_lint.model.visits import Visit

_CLOSING_SECONDS = 2


class Options(NamedTuple):
    timeout: float
    quiet: float
    # We have started the browser, and with WebMCP turned on.
    is_ours: bool
    has_flag: bool
    with_source_maps: bool


def visit(connection: Connection, address: str, options: Options) -> Visit:
    with _new_tab(connection) as (target, session):
        recording = Recording(connection, target, session, options.quiet)
        failure = Loading(connection, recording, options.timeout).load(address)
        asked = without_password(address)
        found = Visit(
            asked,
            without_password(recording.top.address) or asked,
            failure,
            was_redirected=without_password(recording.arrived_at) not in ("", asked),
        )
        if refusal := of_response(recording):
            return found._replace(failure=refusal)
        found = found._replace(gaps=() if failure else tuple(gaps(recording)))
        found = TabReader(connection, recording, found, options.with_source_maps).visit()
        if options.has_flag and found.blocker and found.blocker.cause == "no-api":
            raise lacks_webmcp(connection)
        return found._replace(asides=tuple(asides(recording, found)))


@contextmanager
def _new_tab(connection: Connection) -> Iterator[tuple[str, str]]:
    def close(target: str) -> None:
        with uninterrupted(), suppress(BrowserError, CommandError, TimeoutError):
            connection.listeners = []
            deadline = time.monotonic() + _CLOSING_SECONDS
            connection.call(deadline, "Target.closeTarget", targetId=target)

    call = partial(connection.call, time.monotonic() + limits.BROWSER_START_SECONDS)
    with ExitStack() as stack:
        try:
            with uninterrupted():
                target = call("Target.createTarget", url="about:blank")["targetId"]
                stack.callback(close, target)
            session = call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        except (CommandError, TimeoutError) as error:
            raise BrowserError(f"the browser opens no tab: {str(error) or 'no answer'}") from None
        yield target, session
