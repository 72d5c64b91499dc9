"""Choosing the few of many names that are worth comparing with a misspelt one."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

# Up to this many names are all compared.
_FEW = 100
_ON_EACH_SIDE = 10


class Neighbours:
    """A slip leaves the start or the end of a name whole, so it sorts beside it by one of them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)

    def of(self, word: str) -> list[str]:
        if len(self._names) <= _FEW:
            return self._names
        found = []
        for names, key in ((self._by_start, _start), (self._by_end, _end)):
            place = bisect_left(names, key(word), key=key)
            found += names[max(0, place - _ON_EACH_SIDE) : place + _ON_EACH_SIDE]
        return found

    @cached_property
    def _by_start(self) -> list[str]:
        return sorted(self._names, key=_start)

    @cached_property
    def _by_end(self) -> list[str]:
        return sorted(self._names, key=_end)


def _start(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _end(name: str) -> str:
    return _start(name)[::-1]
