"""Web addresses, where they stand in the place of a file's path."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit, urlunsplit


def is_address(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def route_of(address: str, shared: Collection[str] = ()) -> str:
    """What a page is known by on every deployment.

    `shared` names the parameters that go with every page of one, such as a host's bypass token.
    """
    parts = urlsplit(address)
    own = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] not in shared]
    return urlunsplit(("", "", parts.path.rstrip("/") or "/", "&".join(own), parts.fragment))


def origin_of(address: str) -> str:
    """A page can give a script any text for an address, so this takes any."""
    return "".join(re.findall(r"^[^/?#]*//[^/?#]*", without_password(address)))


def without_password(address: str) -> str:
    return re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1", address)
