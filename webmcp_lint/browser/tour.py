"""Visiting each address in turn, whatever becomes of the others."""

from collections.abc import Sequence

from webmcp_lint.browser.devtools import BrowserError, connection_to
from webmcp_lint.browser.tab import Options, visit
from webmcp_lint.engine.session import deep_stack
from webmcp_lint.engine.signals import unwinding
from webmcp_lint.model.addresses import without_password
from webmcp_lint.model.visits import Visit
from webmcp_lint.source.listing import Progress


def tour(
    endpoint: str, addresses: Sequence[str], options: Options, progress: Progress
) -> list[Visit]:
    visits: list[Visit] = []
    with unwinding(), deep_stack(), connection_to(endpoint) as connection:
        try:
            if options.is_ours:
                connection.send("Browser.setDownloadBehavior", behavior="deny")
            for number, address in enumerate(addresses, 1):
                progress(f"Loading page {number:,} of {len(addresses):,}")
                visits.append(visit(connection, address, options))
        except BrowserError as error:
            if not visits:
                raise
            left = map(without_password, addresses[len(visits) :])
            visits += [Visit(address, address, f"not checked, as {error}") for address in left]
    return visits
