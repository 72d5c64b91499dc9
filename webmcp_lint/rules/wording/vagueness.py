"""What a description adds to its tool's name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.rules.wording.signatures import parameter_names, parameter_terms
from webmcp_lint.rules.wording.vocabulary import (
    DATA_WORDS,
    FILLER,
    GRAMMAR,
    NOUN_LIKE_VERBS,
    POINTERS,
    SCOPES,
    UNNAMED_RESULTS,
    VERBS,
    name_terms,
    terms,
    without_padding,
    word_set,
)

_SAY_MORE = "Say what the tool does, when to use it and what it returns."
_WEIGHTLESS = FILLER | POINTERS | SCOPES | GRAMMAR
_CALLING = word_set("call run execute invoke procedure action")
# These leave open what is done, whatever their object is.
_EVASIVE_VERB = re.compile(
    r"(?:(?:this|an?|the|tool|function|used?|to|for|that|will|is|it)\s+)*"
    r"(?:handl(?:es?|ing)|manag(?:es?|ing)|(?:deal|work|help)(?:s|ing)? with"
    r"|tak(?:es?|ing) care of"
    r"|(?:perform(?:s|ing)?|do(?:es|ing)?) (?:\w+ ){0,2}"
    r"(?:operations|actions|stuff|things|something)"
    r")\b(?P<object>[^:,(.]*)\.?",
    re.IGNORECASE,
)
_EMPTY_VERBS = word_set("handle manage process perform execute run do does help work operate")
# Each is some site's subject, so they say nothing only after a verb that says nothing.
_EMPTY_NOUNS = UNNAMED_RESULTS | word_set(
    "item object entity element record resource content value input output result response "
    "request task job state user page site app application system feature general common main "
    "basic related required needed requested purpose management helper utility"
)
_EMPTY = _EMPTY_VERBS | _EMPTY_NOUNS | _WEIGHTLESS
_DEGREES = word_set("full complete detailed more general basic")
_SHORT_FORMS = {
    "info": "information",
    "stat": "statistic",
    "config": "configuration",
    "doc": "documentation",
    "msg": "message",
    "pref": "preference",
    "repo": "repository",
}
_GOES_SOMEWHERE = r"(?i)(?:(?:go|navigate|scroll|jump)(?:e?s)?|returns? to|back to) "
_BUTTON_VERBS = word_set(
    "open close clear empty reset toggle hide dismiss expand collapse play pause resume stop "
    "undo redo print refresh reload logout signout"
)
_EXAMPLE = r"(?i)\bExamples?:\s*(\{[^{}]*\})\s*\Z"


class Vagueness(NamedTuple):
    # What is wrong with the description, as a predicate.
    what: str
    at_most: Severity = Severity.ERROR
    open_question: str = "when to use it"
    help: str = _SAY_MORE


def vagueness(text: str, tool: Tool) -> Vagueness | None:
    """Any word that is not known to say nothing is taken to say something."""
    named = _spellings([*name_terms(tool.name or ""), *terms(tool.name or "")])
    is_button = _is_button(text, tool)
    if tool.name and not set(terms(text)) - named - GRAMMAR - _CALLING:
        if is_button and re.match(_GOES_SOMEWHERE, text):
            return None
        return Vagueness("only repeats its name", Severity.INFO if is_button else Severity.ERROR)
    if text.isascii() and len(text.split()) < 2:
        return Vagueness("is a single word")
    plain = without_padding(text).strip()
    added = set(terms(plain)) - named - GRAMMAR
    if _says_nothing(plain, named, is_padded=plain != text):
        return Vagueness("does not say what the tool does")
    if not tool.name:
        return None
    if tool.definition.get("outputSchema") and not UNNAMED_RESULTS.isdisjoint(terms(plain)):
        return None
    filler = FILLER | DATA_WORDS
    if added <= filler:
        return Vagueness("adds only filler to its name")
    if result := _unnamed_result(plain, named, tool):
        return Vagueness(
            f"does not say which {result} it returns",
            Severity.INFO,
            "whether it has the answer",
            "Name the main fields of the result.",
        )
    if not is_button and added - filler - POINTERS <= _synonyms(named):
        return Vagueness("only repeats its name in other words", Severity.INFO)
    return None


def _spellings(words: Iterable[str]) -> frozenset[str]:
    """The words, with `saving` for `save` and `statistics` for `stats`."""
    found = set(words)
    found |= {word for pair in _SHORT_FORMS.items() if found.intersection(pair) for word in pair}
    stems = (stem for word in found for stem in (word, word.removesuffix("e"), word + word[-1:]))
    return frozenset(found | {f"{stem}ing" for stem in stems})


def _synonyms(named: frozenset[str]) -> frozenset[str]:
    """Other verbs for what the name says. A name with no verb stands for a read."""
    meanings = {VERBS[word] for word in named if word in VERBS} or {"get", "show"}
    if meanings & {"get", "list"}:
        meanings |= {"get", "list"}
    return _spellings(verb for verb, meaning in VERBS.items() if meaning in meanings)


def _is_button(text: str, tool: Tool) -> bool:
    """It takes no input and does what a labelled button would, so its name may say it all."""
    names = parameter_names(tool)
    if names is None or names or len(text.split()) < 2:
        return False
    return bool(re.match(_GOES_SOMEWHERE, text) or _BUTTON_VERBS.intersection(terms(text)[:1]))


def _says_nothing(text: str, named: frozenset[str], is_padded: bool) -> bool:
    if text.isascii() and (evasion := _EVASIVE_VERB.fullmatch(text)):
        specific = set(terms(evasion["object"])) - named - _WEIGHTLESS - _EMPTY_NOUNS
        # Two words may name the object. More, or a real verb, say what is done to it.
        return len(specific) <= 2 and specific.isdisjoint(VERBS.keys() - NOUN_LIKE_VERBS)
    words = set(terms(text)) - {"return"}
    opening = next((w for w in terms(text) if w in _EMPTY_VERBS or w not in _WEIGHTLESS), "")
    if is_padded or words & FILLER:
        return opening in _EMPTY and words - named <= _EMPTY
    # In `run_job`, a job is what the site is about.
    is_subject_named = words & _EMPTY_NOUNS <= named
    return opening in _EMPTY_VERBS and words <= _EMPTY and not is_subject_named


def _unnamed_result(text: str, named: frozenset[str], tool: Tool) -> str | None:
    """The word by which a read promises a result, if it says no more than that."""
    if UNNAMED_RESULTS.isdisjoint(terms(text)):
        return None
    parameters = parameter_terms(tool)
    words = terms(_without_example_input(text, parameters))
    result = next((word for word in reversed(words) if word in UNNAMED_RESULTS), None)
    reads = {verb for verb, meaning in VERBS.items() if meaning in ("get", "list", "show")}
    unspecific = named | parameters | reads | _WEIGHTLESS | _DEGREES | UNNAMED_RESULTS
    if result is None or words[0] not in reads or not unspecific.issuperset(words):
        return None
    return {"detail": "details", "stat": "stats", "statistic": "statistics"}.get(result, result)


def _without_example_input(text: str, parameters: set[str]) -> str:
    """An example of a call says nothing of the result."""
    example = re.search(_EXAMPLE, text)
    keys = re.findall(r"[{,]\s*[\"']?(\w+)", example[1]) if example else []
    if example and parameters.issuperset(name_terms(" ".join(keys))):
        return text[: example.start()]
    return text
