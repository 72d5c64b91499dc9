"""What a tool does, judged from the English in its name and its description."""

import re
from itertools import pairwise

from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, Value, members_of
from webmcp_lint.rules.wording.vocabulary import word_set
from webmcp_lint.rules.words import is_english, stem, words_of

READS = word_set("get list search find read fetch lookup describe count retrieve return query")
LOOKS = word_set("show view check preview estimate validate calculate compute compare explain")
MOVES = word_set("open navigate go start begin prepare prefill fill draft display scroll")
DELETES = word_set("delete destroy erase purge wipe")
PAYS = word_set("pay purchase buy checkout charge refund withdraw donate")
WRITES = (
    DELETES
    | PAYS
    | word_set(
        "add create update remove save submit send cancel edit rename insert upload publish set"
        " place book order transfer archive modify clear reset confirm complete subscribe"
    )
)
VERBS = READS | LOOKS | MOVES | WRITES
_TELLS = READS | word_set("check validate calculate compute compare estimate explain")
# These may store what they make, so the handler has to show that they do not.
_DERIVES = word_set("generate convert analyze analyse suggest recommend summarize summarise")
_ACTS = (WRITES | MOVES) | word_set(
    "mark toggle select apply move sort filter share export import sync refresh run close hide play"
    " pin copy print download focus highlight switch change enable disable manage handle"
)
_KNOWN_VERBS = VERBS | _DERIVES | _ACTS
# As the last word of a name, these are more often the thing than the deed.
_ALSO_NOUNS = word_set(
    "book order place set transfer archive charge refund purchase upload update check preview"
)
# For other verbs, a POST may make what it gets, unless it goes to one of these addresses.
_ASKED_BY_POST = _TELLS - word_set("get fetch retrieve read return")
_QUERY_ADDRESS = re.compile(r"graphql|rpc|mcp|search|query", re.IGNORECASE)
_NOUNS_TOO = word_set("list search query count check read estimate")
_PARTICLES = word_set("in out off aloud")
FACTS = word_set(
    "status history list detail info preview option estimate quote summary link url policy"
    " method total count log help guide rate fee form page"
)
ON_SCREEN = word_set(
    "filter view sort zoom map highlight tab selection focus search query marker number preview"
)
CHANGES_NOTHING = re.compile(
    r"read-?only|\b(?:does not|doesn't|never|without) (?:actually )?(?:chang|modif|sav"
    r"|writ|plac|submit|send|charg|"
    r"creat|delet|complet|purchas)|no side.effects|dry.run|nothing is (?:chang|sav|sent|charg)",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*(?:use (?:this|it)(?: tool)? to |(?:this|the) tool (?:will )?)?(?:(?!apply|reply)\w+ly )?"
    r"([a-z]+)",
    re.IGNORECASE,
)
_ALSO_ACTS = (
    r"(?i)\b(?:navigat|redirect)(?!ion)|(?:[.,;:] |\b(?:and|then|also|will|it|this) )"
    r"(?:open|update|set|mark|create|save|add|start|appl(?:y|ie)|insert|display|show)s? "
)


def hint(tool: Tool, name: str) -> Value | None:
    member = members_of(tool.annotations).get(name)
    return member.value if member else None


def lacks_hint(tool: Tool, name: str) -> bool:
    """It is certainly absent, and not merely misspelt or misplaced, which other rules report."""
    annotations = tool.annotations
    if tool.kind == "form" or name in tool.definition.members:
        return False
    if annotations is None:
        return not tool.definition.open
    start = name.lower()[:6]
    return (
        isinstance(annotations, Object)
        and not annotations.open
        and not any(key.replace("_", "").lower().startswith(start) for key in annotations.members)
    )


def action(tool: Tool) -> tuple[str, list[str]]:
    """The verb of the name, which may follow a namespace, and the name's other words."""
    words = words_of(tool.name or "")
    last_segment = words_of((tool.name or "").rpartition(".")[2])
    verb = next((word for word in (*last_segment[:1], *words[:2]) if word in VERBS), "")
    if verb in WRITES and (looks := [word for word in words[1:] if word in READS]):
        verb = looks[0] if words[-1] != "list" or len(words) == 2 else verb
    if verb in _ALSO_NOUNS and [verb] == last_segment[-1:] != last_segment[:1]:
        verb = verb if first_verb(tool) == verb else ""
    return verb, [stem(word) for word in words if word != verb]


def first_verb(tool: Tool) -> str:
    text = tool.wording
    found = _OPENING.match(text) if is_english(text) else None
    return stem(found[1].lower()) if found else ""


def is_plain_read(tool: Tool) -> bool:
    """Its name or its description says so, and neither they nor its handler say otherwise."""
    conduct, opening = tool.conduct, first_verb(tool)
    words, text = words_of(tool.name or ""), tool.wording
    if conduct.effect in ("acts", "navigates") or conduct.writes:
        return False
    joined = {second for first, second in pairwise(words) if first in ("and", "or", "then")}
    if {opening, *joined} & _ACTS or (conduct.effect != "none" and re.search(_ALSO_ACTS, text)):
        return False
    start = next((n for n, word in enumerate(words[:3]) if word in _KNOWN_VERBS), len(words))
    verb, *rest = words[start:] or [""]
    # In `refine_search`, described as "Refine ...", the search is the thing.
    is_noun = start and verb and opening == words[0]
    if verb in _ACTS or is_noun or set(rest[:1]) & _PARTICLES:
        return False
    if verb not in _ASKED_BY_POST and not all(map(_QUERY_ADDRESS.search, conduct.posts)):
        return False
    if verb in _TELLS - {"return"}:
        return not (start and verb in _NOUNS_TOO and _ACTS.intersection(rest))
    # "Return a book" is a deed, and "Returns a book" is not.
    if opening in READS | {"provide"} and not re.match(r"(?i)\W*return (?:an?|the) ", text):
        return verb != "return"
    return conduct.effect == "none" and bool({verb, opening} & (LOOKS | _DERIVES))


def said_to_write(tool: Tool) -> str | None:
    """Which part of the definition says that the tool changes something."""
    text, (verb, others), opening = tool.wording, action(tool), first_verb(tool)
    if CHANGES_NOTHING.search(text) or opening in READS | LOOKS | MOVES:
        return None
    if verb in WRITES and not (set(others[-1:]) & FACTS or set(others) & ON_SCREEN):
        return f"its name says `{verb}`"
    certain = DELETES | PAYS | word_set("save update remove cancel rename publish")
    about = {stem(word) for word in re.findall(r"\w+", text.lower())[:6]}
    if opening in certain and not about & ON_SCREEN:
        return f"its description says `{opening}`"
    return None
