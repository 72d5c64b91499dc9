"""Origins, as Chromium reads them."""

import re

_SECURE = ("https:", "wss:", "file:")
_ON_LOOPBACK = ("http:", "ws:", "ftp:")
_LOOPBACK = re.compile(r"(?:.*\.)?localhost\.?|127(?:\.\d+){3}|\[::1\]")
_BROWSERS_OWN = re.compile(
    r"(?:chrome|chrome-extension|chrome-search|chrome-untrusted|devtools|isolated-app):/*[^/]", re.I
)
_WRAPPER = re.compile(r"^(?:blob|filesystem):", re.I)
# Chromium lets a host hold a space, which the URL Standard does not.
_SPACE = re.compile(r"[^\S\0-\x1f]|%20")
_SURROGATE = re.compile("[\ud800-\udfff]")
_IGNORED_AT_ENDS = "".join(map(chr, range(0x21)))


def is_trustworthy(text: str) -> bool | None:
    """Whether the address is of a potentially trustworthy origin. None if it is no address."""
    # Imported here, as few tools have an origin.
    from ada_url import URL

    address = _WRAPPER.sub("", text.strip(_IGNORED_AT_ENDS))
    if _BROWSERS_OWN.match(address):
        return True
    try:
        url = URL(_SURROGATE.sub("\ufffd", _SPACE.sub("_", address)))
    except ValueError:
        return None
    is_local = url.protocol in _ON_LOOPBACK and _LOOPBACK.fullmatch(url.hostname)
    return url.protocol in _SECURE or bool(is_local)
