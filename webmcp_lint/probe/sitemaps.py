"""The pages that a sitemap lists."""

import gzip
import io
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import Request, urlopen
from xml.etree import ElementTree

from ada_url import URL

from webmcp_lint.model import limits
from webmcp_lint.model.addresses import is_address, origin_of, without_password
from webmcp_lint.model.product import NAME, VERSION
from webmcp_lint.model.visits import Visit


class _UnreadError(Exception):
    """Why a file gave no pages, in words that follow its address."""


class Listed(NamedTuple):
    pages: list[str]
    # The files that could not be read.
    failures: list[Visit]


def pages_of(
    sitemap: str,
    at_home: Callable[[str], str],
    most: int,
    timeout: float,
    warn: Callable[[str], None],
) -> Listed:
    """`at_home` puts a path on the sitemap's own host, as a preview's still names the real site."""
    files, pages, failures = [sitemap], dict[str, None](), []
    name, hosts, read = without_password(sitemap), set[str](), 0
    while files[read:] and read < limits.SITEMAP_FILES and len(pages) <= most:
        file = without_password(files[read])
        try:
            root = _parsed(files[read], timeout)
        except _UnreadError as error:
            failures.append(Visit(file, file, str(error)))
            continue
        finally:
            read += 1
        for url in _locations(root):
            hosts.add(url.origin)
            address = at_home(url.pathname + url.search + url.hash)
            if _tag(root) == "urlset":
                pages[address] = None
            elif address not in files:
                files.append(address)
    if not (pages or failures):
        failures.append(Visit(name, name, "is a sitemap that lists no pages"))
    if others := sorted(hosts - {origin_of(name)}):
        warn(f"{name} names {', '.join(others[:3])}. Its pages are loaded from {origin_of(name)}.")
    if len(pages) > most:
        count = f"{'at least ' * bool(files[read:])}{len(pages):,}"
        warn(f"{name} lists {count} pages, and only the first {most:,} are probed (--max-pages).")
    elif files[read:]:
        warn(f"{name} leads to over {read} sitemaps, and the later ones are not read.")
    return Listed([*pages][:most], failures)


def _parsed(address: str, timeout: float) -> ElementTree.Element:
    try:
        with urlopen(_request(address), timeout=timeout) as reply:
            data = reply.read(limits.SITEMAP_BYTES)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SITEMAP_BYTES)
        # Templates often leave a blank line before the declaration.
        root = ElementTree.fromstring(data.strip())
    except (OSError, HTTPException, EOFError, zlib.error) as error:
        reason = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
        raise _UnreadError(f"is a sitemap that cannot be read: {reason}") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise _UnreadError(f"is no XML sitemap: {error}") from None
    if _tag(root) not in ("urlset", "sitemapindex"):
        raise _UnreadError(f"is no XML sitemap, as it starts with <{_tag(root)[:60]}>")
    return root


def _request(address: str) -> Request:
    request = Request(without_password(address), headers={"User-Agent": f"{NAME}/{VERSION}"})
    if login := urlsplit(address).netloc.rpartition("@")[0]:
        basic = b64encode(unquote_to_bytes(login if ":" in login else f"{login}:")).decode()
        request.add_unredirected_header("Authorization", f"Basic {basic}")
    return request


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _locations(root: ElementTree.Element) -> Iterator[URL]:
    for location in root.iterfind("*/{*}loc"):
        with suppress(ValueError):
            if is_address((url := URL((location.text or "").strip())).href):
                yield url
