"""Which releases of a package may be installed."""

import re
import sys
from functools import cache
from typing import NamedTuple

from webmcp_lint.model.spans import Span

Release = tuple[int, int, int]

_FIRST, _BEYOND = (0, 0, 0), (sys.maxsize, 0, 0)
_NUMBERS = r"v?(\d{1,9})(?:\.(\d{1,9})(?:\.(\d{1,9}))?)?(?:\.[xX*])*(?:[-+][\w.+-]+)?"
_COMPARATOR = re.compile(rf"([<>]=?|[~^=]|~>)?{_NUMBERS}")
_CDN = r"(?:https?:)?//(?:[^@/]+/)+(?:npm:|\*)?"


class Version(NamedTuple):
    """The releases from `lowest` up to, but without, `limit`. By default, any at all.

    A pre-release counts as the release that it leads to.
    """

    lowest: Release = _FIRST
    limit: Release = _BEYOND
    # As a message shows it: `5.1.0` or `^5.1.0`.
    label: str = ""
    # Where the project asks for the package.
    span: Span | None = None

    @property
    def major(self) -> int | None:
        return self.lowest[0] if self.limit <= (self.lowest[0] + 1, 0, 0) else None

    def is_within(self, other: "Version") -> bool:
        return other.lowest <= self.lowest and self.limit <= other.limit

    def overlaps(self, other: "Version") -> bool:
        return self.lowest < other.limit and other.lowest < self.limit

    def satisfies(self, wanted: str) -> bool | None:
        """Whether it is in a range such as `>=4.2 <5`. None if it may be either."""
        bounds = version_range(wanted)
        return self.is_within(bounds) or (None if self.overlaps(bounds) else False)

    def or_else(self, other: "Version") -> "Version":
        label = self.label if self.label == other.label else f"{self.label} or {other.label}"
        return Version(
            min(self.lowest, other.lowest), max(self.limit, other.limit), label, self.span
        )


@cache
def version_range(text: str) -> Version:
    """All that one of npm's ranges admits, with any gaps filled. A tag or an address admits all."""
    lows, limits = zip(*map(_bounds_of_all, text.split("||")), strict=True)
    bounds = min(lows), max(limits)
    return Version() if bounds == (_FIRST, _BEYOND) else Version(*bounds, text.strip())


def _bounds_of_all(text: str) -> tuple[Release, Release]:
    first, hyphen, last = text.partition(" - ")
    words = re.sub(r"([<>=~^])\s+", r"\1", f">={first} <={last}" if hyphen else text).split()
    found = [_bounds(word) for word in words] or [(_FIRST, _BEYOND)]
    lowest, limit = max(low for low, _ in found), min(high for _, high in found)
    return (lowest, limit) if lowest < limit else (_FIRST, _BEYOND)


def _bounds(comparator: str) -> tuple[Release, Release]:
    found = _COMPARATOR.fullmatch(comparator)
    # A snapshot such as `0.0.0-beta-3` may be of any age.
    if found is None or comparator.lstrip("=~^v").startswith("0.0.0-"):
        return _FIRST, _BEYOND
    numbers = [int(number) for number in found.groups()[1:] if number]
    lowest, following = _padded(numbers), _after(numbers)
    match found[1]:
        case "^":
            fixed = next((i + 1 for i, number in enumerate(numbers) if number), len(numbers))
            return lowest, _after(numbers[:fixed])
        case "~" | "~>":
            return lowest, _after(numbers[:2])
        case ">=":
            return lowest, _BEYOND
        case ">":
            return lowest if "-" in comparator else following, _BEYOND
        case "<":
            return _FIRST, lowest
        case "<=":
            return _FIRST, following
    return lowest, following


def _padded(numbers: list[int]) -> Release:
    major, minor, patch, *_ = *numbers, 0, 0
    return major, minor, patch


def _after(numbers: list[int]) -> Release:
    return _padded([*numbers[:-1], numbers[-1] + 1])


def version_in_address(address: str, package: str) -> Version | None:
    """What `https://esm.sh/zod@4/mini` or `npm:zod@4` asks for. None for a plain import."""
    from urllib.parse import unquote

    pattern = rf"(?:npm:|{_CDN}){re.escape(package)}(?:@([^/?#&]+))?(?:[/?#&]|$)"
    found = re.match(pattern, unquote(address))
    return version_range(found[1] or "") if found else None
