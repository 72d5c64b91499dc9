"""English words that mean the same or mean nothing, for the rules that weigh descriptions."""

import re
from functools import lru_cache

from webmcp_lint.rules.words import content_words, stem, words_of

_PHRASAL_VERB = re.compile(
    r"\b(look|sign|log|check|zoom|turn|switch|opt)(?:e?s)? (up|in|on|out|off)\b", re.IGNORECASE
)
_PERSON = r"(?:you|(?:the |an? )?(?:user|agent|assistant|model|ai|llm)s?)"
# Taken out whole, as their words have a meaning elsewhere.
_PADDING = re.compile(
    rf"\b(?:(?:allow|let|enable|help)s? {_PERSON}(?: to)?|(?:allow|enable)s? (?=\w+ing\b)"
    r"|(?:given|provided|specified|supplied) "
    r"(?:param(?:eter)?s?|arguments?|inputs?|criteria|options|values)"
    rf"|(?:when(?:ever)?|if) {_PERSON} (?:want|need|ask|wish|would like)(?:e?s)?(?: to)?"
    r"|^(?:(?:use|call) (?:this|it)(?: tool)?|(?:this tool is )?used|(?:a )?tool) (?:to|for)"
    rf"|(?:for|on behalf of) (?:you|the user)(?![\u2019'])"
    r"|(?:as|when|whenever|whatever|what|where|if) (?:it is |is )?"
    r"(?:needed|necessary|required|requested|appropriate|applicable|desired|expected|called|asked)"
    r"|(?:in|on|from|within|of) (?:the|this|our) (?:system|app|application|platform)(?![\u2019'])"
    r"|(?:provides? |gives? |offers? )?(?:an?|the) (?:way|ability|means) (?:to|of|for)"
    r"|(?:helper|utility) (?:function|tool|method)|(?:web ?)?mcp (?=tool)"
    r"|responsible for|and so on|and more)\b",
    re.IGNORECASE,
)


def singular(word: str) -> str:
    """The same for both numbers, though not always a word: `movies` and `movie` give `movy`."""
    word = stem(word)
    return word[:-2] + "y" if word.endswith("ie") else word


def word_set(words: str) -> frozenset[str]:
    return frozenset(map(singular, words.split()))


# The first of each row stands for the others.
_SYNONYMS = (
    "search find lookup query seek",
    "get fetch retrieve read return give obtain provide",
    "list enumerate",
    "show view display see",
    "create add make insert",
    "update edit modify change",
    "delete remove erase",
    "clear empty reset",
    "send submit",
    "buy purchase",
    "book reserve",
    "start begin initiate",
    "calculate compute",
    "validate verify",
    "navigate go",
)
VERBS = {singular(verb): row.split()[0] for row in _SYNONYMS for verb in row.split()}
# These are as often a noun.
NOUN_LIKE_VERBS = frozenset({"book", "list", "purchase", "view", "change", "query", "return"})
DIRECTIONS = word_set("to from into onto in on at by")
# The articles of other languages are here, as a name may be in the language of its description.
GRAMMAR = DIRECTIONS | word_set(
    "for with and or as be can could should you our me s based using use used via about "
    "which these those them there so also when if do does "
    "el la los las un una le les une der die das den ein eine einen het een il um uma de del"
)
FILLER = word_set(
    "stuff thing something anything whatever functionality logic operation action various "
    "appropriate appropriately accordingly necessary properly correctly successfully certain some "
    "generic misc miscellaneous useful helpful handy powerful convenient easily quickly "
    "efficiently seamlessly basically etc perform performing execute executing invoke "
    "relevant"
)
# They point at an input without saying what it is.
POINTERS = word_set("given specified provided supplied specific particular desired")
# They narrow a little, and so are more than filler.
SCOPES = word_set("all every each current currently available single one new existing now my your")
DATA_WORDS = word_set("data info information details")
# What is returned, with nothing said of what it holds.
UNNAMED_RESULTS = DATA_WORDS | word_set("statistics stats")


@lru_cache(maxsize=512)
def terms(text: str) -> tuple[str, ...]:
    """The words of a description, in a form that can be compared with the sets here."""
    return tuple(map(singular, content_words(_PHRASAL_VERB.sub(r"\1\2", text))))


@lru_cache(maxsize=512)
def name_words(name: str) -> tuple[str, ...]:
    """`look_up` is one word, as `lookup` is."""
    return tuple(_PHRASAL_VERB.sub(r"\1\2", " ".join(words_of(name))).split())


def name_terms(name: str) -> list[str]:
    return [singular(word) for word in name_words(name)]


@lru_cache(maxsize=512)
def without_padding(text: str) -> str:
    return _PADDING.sub(" ", text)
