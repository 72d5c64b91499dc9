"""The ways in which two tools can look like one to an agent."""

import re
from collections.abc import Callable, Hashable
from typing import NamedTuple

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.wording.signatures import IDENTIFIER, QUERY, parameter_terms, signature
from webmcp_lint.rules.wording.vocabulary import (
    DATA_WORDS,
    DIRECTIONS,
    FILLER,
    GRAMMAR,
    NOUN_LIKE_VERBS,
    POINTERS,
    SCOPES,
    UNNAMED_RESULTS,
    VERBS,
    name_terms,
    name_words,
    singular,
    terms,
    without_padding,
    word_set,
)
from webmcp_lint.rules.words import is_english, stem

# The end of a name that tells how the tool is offered or called, and nothing of its job.
_IDLE_ENDING = re.compile(r" (?:declarative|imperative|by (?:id|query|keywords?|text))$")
_BY_FORM = (
    r"(?i)\b(?:by (?:submitting|filling(?: in| out)?)|using|through|via|with) (?:the|this|an?) "
    r"(?:page |visible |html )?form\b"
)
# `Returns` in a description is `get`, but `return_book` is no `get_book`.
_VERBS_IN_NAMES = VERBS.keys() - {"return", "give", "provide"}
# Any description of a search or a read on any site may have these.
_COMMONPLACE = (GRAMMAR | FILLER | POINTERS | SCOPES | UNNAMED_RESULTS | VERBS.keys()) | word_set(
    "site website shop store catalog catalogue collection database library inventory index page "
    "keyword text term word phrase string name title description match matching contain "
    "containing whose what their result item entry record content user any look form"
)
_DISPENSABLE = (GRAMMAR - DIRECTIONS - {"or", "and"}) | POINTERS
# One of these on one side is a difference that the author meant.
_CONTRASTS = word_set(
    "only instead unlike rather except without not never exact exactly fuzzy semantic advanced "
    "own saved archived deleted past previous upcoming recent permanently temporarily local "
    "locally remote external cached live draft public private visible selected deprecated "
    "full detailed summary compact brief"
)
_PLACE = r"(?i)\b(?:in|on|from|within|among|across|inside) ((?:[\w'\u2019]+ ?){1,4})"
_OWNED = r"(?i)\b(?:user[\u2019']s|your|my|their|this|current|open)\b"
_ENGLISH_ONLY = r"(?i)\b(?:the|with|and|by|from|that|this)\b"
# A longer text in another language has room for a difference that cannot be seen here.
_SHORT_TEXT = 100
# No ceiling, so that the severity of the rule or the config holds.
_SURE = Severity.ERROR


class Likeness(NamedTuple):
    """Tools with one `key` are candidates. `weigh` gives a pair's ceiling, or None to clear it."""

    key: Callable[[Tool], Hashable | None]
    weigh: Callable[[Tool, Tool], Severity | None]
    # What the one tool is to the other.
    relation: str


class _Job(NamedTuple):
    verb: str
    nouns: tuple[str, ...]
    is_about_many: bool
    inputs: frozenset[str]


def _job_in_name(tool: Tool) -> _Job | None:
    """The name and the schema are enough for it, so it holds in any language."""
    inputs, words = signature(tool), _telling_words(tool)
    if inputs is None or not words:
        return None
    verbs = [word for word in words if word in _VERBS_IN_NAMES]
    verb = min(verbs, key=lambda word: word in NOUN_LIKE_VERBS, default="")
    meaning = VERBS.get(verb, "")
    is_listing = meaning in ("get", "list") and ("list" in words or "all" in words)
    skipped = {verb, "for", *(("list", "all") if is_listing else ())}
    nouns = [word for word in words if word not in skipped]
    is_about_many = is_listing or any(stem(noun) != noun for noun in nouns)
    opening = VERBS.get(next(iter(_said(tool)), ""))
    is_lookup = meaning == "search" and inputs == {IDENTIFIER}
    if meaning == "list" or is_lookup or (meaning == "show" and opening in ("get", "list")):
        meaning = "get"
    return _Job(meaning, tuple(map(singular, nouns)), is_about_many or meaning == "search", inputs)


def _telling_words(tool: Tool) -> list[str]:
    words = _IDLE_ENDING.sub("", " ".join(name_words(tool.name or ""))).split()
    last = singular(words[-1]) if words else ""
    # In `get_tool` and `export_data`, the last word is the object.
    is_idle = len(words) > 2 and (last == "tool" or last in DATA_WORDS)
    is_marked_as_form = len(words) > 1 and last == tool.kind == "form"
    return words[:-1] if is_idle or is_marked_as_form else words


def _weigh_names(tool: Tool, other: Tool) -> Severity | None:
    job = _job_in_name(tool)
    if job is None or _are_contrasted(tool, other):
        return None
    # `remove` and `delete` often do differ, where `find` and `search` hardly can.
    is_plain = job.verb in ("search", "get", "show") or _are_form_and_script(tool, other)
    if not (_is_english(tool) and _is_english(other)):
        is_short = all(len(t.wording) <= _SHORT_TEXT for t in (tool, other))
        return _SURE if is_plain and is_short else Severity.INFO
    own, others = _own_words(tool, other), _own_words(other, tool)
    least = min(len(own), len(others))
    if least >= (3 if is_plain else 1) or _look_in_other_places((tool, own), (other, others)):
        return None
    return _SURE if least < 2 else Severity.INFO


def _gist(tool: Tool) -> Hashable | None:
    """The description in its order, without what it could as well leave out."""
    inputs = signature(tool)
    words = [VERBS.get(word, word) for word in _said(tool) if word not in _DISPENSABLE]
    return (tuple(words), inputs) if inputs is not None and len(words) > 1 else None


def _opening(tool: Tool) -> Hashable | None:
    """The description's first word, which is mostly its verb, and the input."""
    inputs, words = signature(tool), _said(tool)
    return (VERBS.get(words[0], words[0]), inputs) if inputs and len(words) > 1 else None


def _weigh_form_and_script(tool: Tool, other: Tool) -> Severity | None:
    if not _are_form_and_script(tool, other) or _are_contrasted(tool, other):
        return None
    mine, theirs = (_subject(each) for each in (tool, other))
    # Many tools take just a query or an id, so that is no sign of one job.
    leeway = 0 if (signature(tool) or set()) <= {QUERY, IDENTIFIER} else 2
    is_within = (mine <= theirs or theirs <= mine) and len(mine ^ theirs) <= leeway
    return _SURE if is_within and mine & theirs else None


LIKENESSES = (
    Likeness(_gist, lambda *_: _SURE, "is described like"),
    Likeness(_job_in_name, _weigh_names, "has much the same name and input as"),
    Likeness(_opening, _weigh_form_and_script, "has much the same job and input as"),
)


def _said(tool: Tool) -> tuple[str, ...]:
    text = tool.wording
    return terms(without_padding(re.sub(_BY_FORM, " ", text) if "form" in text.lower() else text))


def _subject(tool: Tool) -> set[str]:
    """What a description is about, past its first word."""
    common = GRAMMAR | FILLER | POINTERS | SCOPES | parameter_terms(tool) | {"form"}
    return {VERBS.get(word, word) for word in _said(tool)[1:] if word not in common}


def _own_words(tool: Tool, other: Tool) -> set[str]:
    shared = {*_said(other), *name_terms(tool.name or ""), *parameter_terms(tool)}
    return set(_said(tool)) - shared - _COMMONPLACE


def _are_form_and_script(tool: Tool, other: Tool) -> bool:
    return (tool.kind == "form") != (other.kind == "form")


def _are_contrasted(tool: Tool, other: Tool) -> bool:
    differing = set(_said(tool)) ^ set(_said(other))
    return _mentions(tool, other) or _mentions(other, tool) or not _CONTRASTS.isdisjoint(differing)


def _mentions(tool: Tool, other: Tool) -> bool:
    name = other.name or ""
    # A name of one word may be just that word, unless it is quoted.
    quote = "" if len(name_words(name)) > 1 else "[`'\"]"
    pattern = rf"(?<![\w.]){quote}{re.escape(name)}(?![\w-])"
    return bool(re.search(pattern, tool.wording, re.ASCII))


def _look_in_other_places(*sides: tuple[Tool, set[str]]) -> bool:
    """Each names a place of its own, or one names a place of the user's."""
    places = [
        [place for place in re.findall(_PLACE, tool.wording) if own.intersection(terms(place))]
        for tool, own in sides
    ]
    return all(places) or any(re.search(_OWNED, place) for found in places for place in found)


def _is_english(tool: Tool) -> bool:
    """A short text in another language may have no word by which `is_english` would know it."""
    text = tool.wording
    has_known_word = re.search(_ENGLISH_ONLY, text) or not VERBS.keys().isdisjoint(terms(text))
    return bool(has_known_word) and is_english(text)
