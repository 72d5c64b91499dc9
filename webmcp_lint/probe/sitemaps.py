"""The pages that a sitemap lists."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPException
from urllib.request import Request, urlopen
from xml.etree import ElementTree

from ada_url import URL

from webmcp_lint.model import limits
from webmcp_lint.model.addresses import is_address, origin_of, without_password
from webmcp_lint.model.product import NAME, VERSION, LintError


def pages_of(sitemap: str, most: int, warn: Callable[[str], None]) -> list[str]:
    """Each is taken on the sitemap's own host, as that of a preview still names the real site."""
    files, pages = [without_password(sitemap)], dict[str, None]()
    home, hosts, read = origin_of(sitemap), set[str](), 0
    while files[read:] and read < limits.SITEMAP_FILES and len(pages) <= most:
        root = _parsed(files[read])
        read += 1
        for url in _locations(root):
            hosts.add(url.origin)
            address = home + url.pathname + url.search + url.hash
            if _tag(root) == "urlset":
                pages[address] = None
            elif address not in files:
                files.append(address)
    if not pages:
        raise LintError(f"{files[0]}: the sitemap lists no pages")
    if others := sorted(hosts - {home}):
        warn(f"{files[0]} names {', '.join(others[:3])}. Its pages are loaded from {home}.")
    if len(pages) > most:
        count = f"{'at least ' * bool(files[read:])}{len(pages):,}"
        warn(
            f"{files[0]} lists {count} pages, and only the first {most:,} are probed (--max-pages)."
        )
    elif files[read:]:
        warn(f"{files[0]} leads to over {read} sitemaps, and the later ones are not read.")
    return [*pages][:most]


def _parsed(address: str) -> ElementTree.Element:
    request = Request(address, headers={"User-Agent": f"{NAME}/{VERSION}"})
    try:
        with urlopen(request, timeout=limits.PAGE_SECONDS) as reply:
            data = reply.read(limits.SITEMAP_BYTES)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SITEMAP_BYTES)
        # Templates often leave a blank line before the declaration.
        root = ElementTree.fromstring(data.strip())
    except (OSError, HTTPException, EOFError, zlib.error) as error:
        reason = error if hasattr(error, "code") else getattr(error, "reason", error)
        raise LintError(f"{address}: the sitemap cannot be read: {reason}") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise LintError(f"{address}: this is no XML sitemap: {error}") from None
    if _tag(root) not in ("urlset", "sitemapindex"):
        raise LintError(f"{address}: this is no XML sitemap, as it starts with <{_tag(root)[:60]}>")
    return root


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _locations(root: ElementTree.Element) -> Iterator[URL]:
    for location in root.iterfind("*/{*}loc"):
        with suppress(ValueError):
            if is_address((url := URL((location.text or "").strip())).href):
                yield url
