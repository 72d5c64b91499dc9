"""The addresses to load: from the command line, the config or a sitemap."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ada_url import URL

from webmcp_lint.config.settings import texts_of
from webmcp_lint.model.addresses import is_address, origin_of, without_password
from webmcp_lint.model.origins import is_trustworthy
from webmcp_lint.model.product import LintError
from webmcp_lint.model.visits import Visit
from webmcp_lint.source.kinds import is_source

_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://")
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

    def base(self, config: Mapping[str, Any]) -> str | None:
        site = self.base_url or config.get("base-url")
        return web_address(site, None) if site else None

    def shared_query(self, config: Mapping[str, Any]) -> list[str]:
        """The names of the parameters that go with every page."""
        pairs = urlsplit(self.base(config) or "").query.split("&")
        return [pair.partition("=")[0] for pair in pairs if pair]

    def resolve(
        self, config: Mapping[str, Any], timeout: float, warn: Callable[[str], None]
    ) -> tuple[list[str], list[Visit]]:
        """The addresses, and a failed visit for each sitemap that could not be read."""
        given, sitemap = self.addresses, self.sitemap
        if not (given or sitemap):
            given, sitemap = texts_of(config.get("addresses", [])), config.get("sitemap")
        base = self.base(config)
        found = [web_address(text, base) for text in given]
        if not sitemap:
            if not (found or base):
                raise LintError(_NOTHING)
            return [*dict.fromkeys(found or filter(None, [base]))], []
        from webmcp_lint.probe.sitemaps import pages_of

        sitemap = web_address(sitemap, base)
        query = urlsplit(base).query if base and origin_of(base) == origin_of(sitemap) else ""
        home = urlsplit(sitemap)._replace(path="/", query=query, fragment="").geturl()
        listed = pages_of(sitemap, partial(_under, home), self.max_pages, timeout, warn)
        return [*dict.fromkeys(found + listed.pages)], listed.failures


def web_address(text: str, base: str | None) -> str:
    """As a browser would spell it."""
    text = text.strip()
    try:
        address = URL(text if _SCHEME.match(text) else _completed(text, base)).href
    except ValueError:
        raise LintError(f"{without_password(text)}: this is no valid address") from None
    if not is_address(address):
        raise LintError(f"{without_password(address)}: only http: and https: can be probed")
    return address


def _completed(text: str, base: str | None) -> str:
    """A host gets `http:` if it is this machine or has a port, as a dev server does."""
    if text.removeprefix(":").isdecimal() and not base:
        return f"http://localhost:{text.removeprefix(':')}"
    host = re.split(r"[/?#]", text)[0]
    is_host = host == "localhost" or ":" in host or ("." in host.strip(".") and not is_source(host))
    if is_host:
        is_plain = is_trustworthy(f"http://{host}") or URL(f"https://{host}").port
        return f"{'http' if is_plain else 'https'}://{text}"
    if base is None:
        raise LintError(
            f"{text}: this is a path, and no address. Serve the site and name its address, or "
            "give --base-url for its paths."
        )
    return _under(base, f"/{text.removeprefix('./').removeprefix('/')}")


def _under(base: str, path: str) -> str:
    """The site may stand in a folder of its host, and may need its query on every page."""
    site = urlsplit(base)
    rest, _, fragment = path.partition("#")
    route, _, query = rest.partition("?")
    both = "&".join(filter(None, (query, site.query)))
    return site._replace(path=site.path.rstrip("/") + route, query=both, fragment=fragment).geturl()
