"""Names and descriptions as words, and the phrasing that messages share."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from webmcp_lint.model.surface import shorten

RULES_ARE_LISTED = "`webmcp-lint explain` lists the rules"
_MOST_NAMED = 3
_WORD_IN_NAME = re.compile(r"[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*(?:[a-z](?![a-z]))?|\d+[a-z]?")
_FILLERS = re.compile(r"an?|the|this|that|it|its|is|are|of|please|just|simply|will|tool|function")
_FINAL_S = re.compile(r"(?<=[csx]h|ss)es$|(?<=\w\w[^su])s$")
_ENGLISH = re.compile(r"\b(?:the|an?|of|to|and|for|with|by|from|this|that|in|is|all)\b", re.I)
_OTHER_LANGUAGE = re.compile(
    r"\b(?:el|los|las|una?|del|para|por|les?|des|une|pour|der|das|und|eine?n?|het|een|voor|il|di|uma?)\b",
    re.IGNORECASE,
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD_IN_NAME.findall(name)]


@lru_cache(maxsize=512)
def content_words(text: str) -> tuple[str, ...]:
    """The words that carry meaning, without a plural's or a verb's final `s`."""
    found = re.findall(r"[^\W_]+|[+<>=#%]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return tuple(stem(word) for word in found if not _FILLERS.fullmatch(word))


def stem(word: str) -> str:
    return _FINAL_S.sub("", word) if word.endswith("s") else word


@lru_cache(maxsize=512)
def is_english(text: str) -> bool:
    letters = [character for character in text[:500] if character.isalpha()]
    if sum(map(str.isascii, letters)) < 0.9 * len(letters):
        return False
    return len(_ENGLISH.findall(text)) >= len(_OTHER_LANGUAGE.findall(text))


def nearest(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The known word that this one is likely a slip for."""
    from difflib import get_close_matches

    by_folded = {_folded(other): other for other in known}
    found = get_close_matches(_folded(word[:200]), by_folded, 1, cutoff)
    return by_folded[found[0]] if found else None


def likely_meant(word: str, known: Iterable[str]) -> str | None:
    """A known name to offer for this one. Letters in common are not enough: `date`, `name`."""
    names = list(known)
    own = _folded(word)
    return (
        nearest(word, names, 0.75)
        or nearest(word, (name for name in names if _is_akin(word, name)), 0.5)
        or nearest(word, (name for name in names if _abbreviates(own, _folded(name))), 0.5)
    )


def _is_akin(one: str, other: str) -> bool:
    """One has all the words of the other, or they end in the same word."""
    fewer, more = sorted(([*map(stem, words_of(name))] for name in (one, other)), key=len)
    return bool(fewer) and ({*fewer} <= {*more} or fewer[-1] == more[-1])


def _abbreviates(one: str, other: str) -> bool:
    """Either may be the short one, as `qty` is of `quantity`."""
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    likely = likely_meant(word, known)
    return f"did you mean `{likely}`?" if likely else otherwise


@lru_cache(maxsize=512)
def _folded(word: str) -> str:
    return re.sub(r"[-_ ]", "", word).lower()


def code(text: str) -> str:
    return f"`{shorten(text)}`"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def first_few(names: Sequence[str], conjunction: str = "and") -> str:
    shown, rest = [*map(code, names[:_MOST_NAMED])], len(names) - _MOST_NAMED
    return listed([*shown, f"{rest:,} more"] if rest > 0 else shown, conjunction)
