"""The addresses to load: from the command line, the config or a sitemap."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ada_url import URL

from webmcp_lint.config.files import as_list
from webmcp_lint.model.addresses import is_address, without_password
from webmcp_lint.model.origins import is_trustworthy
from webmcp_lint.model.product import LintError
from webmcp_lint.source.kinds import is_source

_NOTHING = (
    "no address to probe. Name one, as in `webmcp-lint probe http://localhost:5173`, give "
    "--sitemap, or list `addresses` under `probe` in .webmcp-lint.yaml."
)


class Itinerary(NamedTuple):
    """What the command line says. An address or a sitemap there replaces both of the config's."""

    addresses: Sequence[str]
    sitemap: str | None
    base_url: str | None
    max_pages: int

    def resolve(self, config: Mapping[str, Any], warn: Callable[[str], None]) -> list[str]:
        given, sitemap = self.addresses, self.sitemap
        if not (given or sitemap):
            given, sitemap = as_list(config.get("addresses")), config.get("sitemap")
        site = self.base_url or config.get("base-url")
        base = web_address(site, None) if site else None
        found = [web_address(text, base) for text in given]
        if sitemap:
            from webmcp_lint.probe.sitemaps import pages_of

            found += pages_of(web_address(sitemap, base), self.max_pages, warn)
        if not found and base:
            return [base]
        if not found:
            raise LintError(_NOTHING)
        return [*dict.fromkeys(found)]


def web_address(text: str, base: str | None) -> str:
    """As a browser would spell it. A host alone gets `http:` on this machine, and else `https:`."""
    address = text = text.strip()
    if text.startswith("/") and base:
        address = _under(base, text)
    elif text.startswith(("/", ".")) or (is_source(text) and os.path.isfile(text)):
        raise LintError(
            f"{text}: this is a path, and no address. Serve the site and name its address, or "
            "give --base-url for paths that start with `/`."
        )
    elif "://" not in text:
        address = f"http://{text}" if is_trustworthy(f"http://{text}") else f"https://{text}"
    try:
        address = URL(address).href
    except ValueError:
        raise LintError(f"{text}: this is no valid address") from None
    if not is_address(address):
        raise LintError(f"{without_password(address)}: only http: and https: can be probed")
    return address


def _under(base: str, path: str) -> str:
    """The site may stand in a folder of its host, and may need its query on every page."""
    site = urlsplit(base)
    rest, _, fragment = path.partition("#")
    route, _, query = rest.partition("?")
    both = "&".join(filter(None, (query, site.query)))
    return site._replace(path=site.path.rstrip("/") + route, query=both, fragment=fragment).geturl()
