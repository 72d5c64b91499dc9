"""What a tool does that cannot be taken back, from its name, its description and its handler."""

import re
from collections.abc import Iterator

from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_true
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.wording.intent import DELETES, FACTS, LOOKS, MOVES, PAYS, READS
from webmcp_lint.rules.wording.vocabulary import word_set
from webmcp_lint.rules.words import is_english, stem, words_of

_COMMITS = "place submit confirm complete finalize finalise"
_APPOINTMENTS = "booking reservation appointment"
# The phrase for a message, its verbs, and the things that they must act on. None is for any.
_DEEDS = [
    (phrase, word_set(verbs), things and word_set(things))
    for phrase, verbs, things in (
        ("spends money", " ".join(PAYS), None),
        (
            "spends money",
            f"{_COMMITS} send transfer make process execute issue request",
            "payment purchase money fund checkout payout withdrawal donation refund transfer trade"
            " coin bitcoin crypto btc eth",
        ),
        ("places an order", _COMMITS, "order bid"),
        ("makes a booking", f"{_COMMITS} make create", "booking reservation"),
        ("makes a booking", "book", None),
        ("makes a booking", "reserve", "seat table room slot spot ticket appointment"),
        (
            "cancels something",
            "cancel",
            f"{_APPOINTMENTS} order subscription membership ticket trip",
        ),
        ("sends a message", "send", "email mail message sms invite invitation invoice"),
        ("publishes something", "publish", None),
        ("deletes data", " ".join(DELETES), None),
        ("deletes data", "clear reset drop", "storage database account"),
        ("closes an account", "close terminate", "account"),
    )
]
_VERBS = frozenset(verb for _, verbs, _ in _DEEDS for verb in verbs)
_ONLY_SHOWS = READS | LOOKS | MOVES | word_set("hide dismiss take redirect proceed select provide")
_REVERSIBLE = (
    r"(?i)\b(?:cart|basket|bag|wish ?list|draft|filters?|undo|(?<!be )undone|trash|bin|soft"
    r"|selection|(?<!cannot be )(?<!can't be )restored?|favou?rites?|canvas|reversible)\b"
)
_FOR_GOOD = (
    r"(?i)(?<!not )\bpermanently (?:delet|remov|eras|termin|destr|clos|cancel|clear)"
    r"|\b(?:delet|remov|eras)\w+ [^.]{0,60}(?:permanently|for good)"
    r"|\b(?:cannot|can't|can not) be (?:undone|reversed)|(?<!not )\birreversibl"
    r"|(?:^|[.!:] )destructive\b"
)
# From here on, a sentence is about a purpose, a condition or someone else.
_ASIDE = (
    r"\b(?:so|to(?! (?:the|an?)\b)|where|before|after|if|when|until|once|can|which|that|not|never"
    r"|without|user)\b(?!')|[(:;]"
)
_SUBJECT = r"^\W*(?:use (?:this|it)(?: tool)? to |(?:this tool|this|it) (?:will )?)"
_BOOKS = word_set("book reserve schedule make create initiate confirm submit request")
_ENGLISH = r"\b(?:the|a|of|to|and|for|with)\b"
_DETERMINERS = [[word] for word in ("a", "an", "the", "all", "every", "it", "them", "their")]
_PREPOSITIONS = word_set("to for from with by of in on at into")


def irreversible(tool: Tool) -> str | None:
    """What the tool does that cannot be taken back, as a phrase."""
    text, (verb, others) = tool.wording, intent.action(tool)
    opening = intent.first_verb(tool)
    if is_true(intent.hint(tool, "readOnlyHint")) or intent.CHANGES_NOTHING.search(text):
        return None
    if verb in READS | LOOKS or _only_shows(tool, opening):
        return None
    is_about_a_fact = bool(set(others[-1:]) & FACTS)
    if is_english(text) and re.search(_FOR_GOOD, text) and not (is_about_a_fact and verb in MOVES):
        return "cannot be undone"
    named = None if verb in MOVES or is_about_a_fact else _named_deed(tool, opening)
    deeds = [named, *(_deed(*clause) for clause in _clauses(text)), _handled_deed(tool, verb)]
    is_reversible = re.search(_REVERSIBLE, f"{' '.join(others)} {text}")
    return next((d for d in deeds if d and not (d == "deletes data" and is_reversible)), None)


def _only_shows(tool: Tool, opening: str) -> bool:
    if opening == "close":
        return "account" not in tool.wording
    if opening in ("start", "begin", "add", "fill"):
        return not any(_deed(*clause) for clause in _clauses(tool.wording))
    # Often only the handler can tell `checkout` from a link to it.
    return opening in _ONLY_SHOWS or tool.conduct.effect == "navigates"


def _named_deed(tool: Tool, opening: str) -> str | None:
    words = [stem(word) for word in words_of(tool.name or "")]
    verb, others = intent.action(tool)
    if verb == opening == "order":
        return None if " by " in tool.wording else "places an order"
    verb = verb or next((word for word in words[:2] if word in _VERBS - {"book"}), "")
    # `book_details` is about a book.
    is_noun = verb == "book" and opening not in _BOOKS and re.search(_ENGLISH, tool.wording)
    return None if is_noun else _deed(verb, others)


def _deed(verb: str, things: list[str]) -> str | None:
    for phrase, verbs, wanted in _DEEDS:
        if verb in verbs and (not wanted or wanted.intersection(things)):
            return phrase
    return None


def _clauses(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each verb of which the tool is the subject, and the words of its object."""
    sentences = re.split(r"[.!?]\s+|\n", text[:600].lower()) if is_english(text) else []
    for index, sentence in enumerate(sentences):
        own = re.split(_ASIDE, re.sub(_SUBJECT, "", sentence))[0]
        clauses = [re.findall(r"[a-z]+", part) for part in re.split(r"\b(?:and|then)\b", own)]
        for words in clauses:
            verb, *rest = [word for word in words if not word.endswith("ly")] or [""]
            # A later sentence in the imperative speaks to the agent.
            is_own = not index or verb.endswith("s") or sentence.startswith("this will")
            end = next((n for n, word in enumerate(rest) if word in _PREPOSITIONS), len(rest))
            things = [stem(word) for word in rest[:end]]
            # Without an article or the like, `purchase history` and `book title` are nouns.
            opens = words is clauses[0] and not index and stem(verb) not in ("book", "publish")
            is_verb = opens or rest[:1] in _DETERMINERS
            if is_own and is_verb and not set(things[-1:]) & (FACTS | intent.ON_SCREEN):
                yield stem(verb), things


def _handled_deed(tool: Tool, verb: str) -> str | None:
    """A deletion in the code, by a tool that is not named for taking one thing off a list."""
    is_deletion = any(write.is_deletion for write in tool.conduct.writes)
    undoes = (tool.name or "").startswith(("un", "toggle"))
    is_mild = undoes or verb in ("remove", "add", "set", "update")
    return "deletes data" if is_deletion and not is_mild else None
