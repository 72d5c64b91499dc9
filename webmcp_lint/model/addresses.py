"""Web addresses, where they stand in the place of a file's path."""

import re
from urllib.parse import urlsplit


def is_address(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def route_of(address: str) -> str:
    """What a page is known by on every deployment. A query may hold a secret, and is left out."""
    parts = urlsplit(address)
    return (parts.path.rstrip("/") or "/") + (f"#{parts.fragment}" if parts.fragment else "")


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def without_password(address: str) -> str:
    return re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1", address)
