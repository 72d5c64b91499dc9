"""What a tool does, judged from its name and its description. English only."""

import re

from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Object, Value, is_true, members_of
from webmcp_lint.rules.words import is_english, stem, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READS = _words("get list search find read fetch lookup describe count retrieve return query")
_LOOKS = _words("show view check preview estimate validate calculate compute compare explain")
_MOVES = _words("open navigate go start begin prepare prefill fill draft display scroll")
_DELETES = _words("delete destroy erase purge wipe")
_PAYS = _words("pay purchase buy checkout charge refund withdraw donate")
WRITES = (
    _DELETES
    | _PAYS
    | _words(
        "add create update remove save submit send cancel edit rename insert upload publish set"
        " place book order transfer archive modify clear reset confirm complete subscribe"
    )
)
VERBS = READS | _LOOKS | _MOVES | WRITES
_FACTS = _words(
    "status history list detail info preview option estimate quote summary link url policy"
    " method total count log help guide rate fee form page"
)
_ON_SCREEN = _words(
    "filter view sort zoom map highlight tab selection focus search query marker number preview"
)
_REVERSIBLE = re.compile(
    r"\b(?:cart|basket|bag|wish ?list|draft|filters?|undo|(?<!be )undone|trash|bin|soft|selection"
    r"|(?<!cannot be )(?<!can't be )restored?|favou?rites?|canvas|reversible)\b",
    re.IGNORECASE,
)
_FOR_GOOD = re.compile(
    r"(?<!not )\bpermanently (?:delet|remov|eras)|\b(?:delet|remov|eras)\w+ "
    r"[^.]{0,60}(?:permanently|for good)"
    r"|\b(?:cannot|can't|can not) be undone|(?<!not )\birreversibl",
    re.IGNORECASE,
)
_CHANGES_NOTHING = re.compile(
    r"read-?only|\b(?:does not|doesn't|never|without) (?:actually )?(?:chang|modif|sav"
    r"|writ|plac|submit|send|charg|"
    r"creat|delet|complet|purchas)|no side.effects|dry.run|nothing is (?:chang|sav|sent|charg)",
    re.IGNORECASE,
)
_ALSO_ACTS = re.compile(
    r"\b(?:navigat|redirect|opens?\b|updates?\b|sets?\b|marks?\b|creates?\b|saves?\b|adds?\b|starts?\b|appl(?:y|ies)|insert)",
    re.IGNORECASE,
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
    return verb, [stem(word) for word in words if word != verb]


def first_verb(tool: Tool) -> str:
    text = tool.description or ""
    found = re.match(r"\W*(?:\w+ly )?([A-Za-z]+)", text) if is_english(text) else None
    return stem(found[1].lower()) if found else ""


def is_plain_read(tool: Tool) -> bool:
    verb, others = action(tool)
    return (
        verb in READS
        and first_verb(tool) in READS | {"look", "give"}
        and not {"and", "or"} & set(others)
        and not _ALSO_ACTS.search(tool.description or "")
    )


def said_to_write(tool: Tool) -> str | None:
    """Which part of the definition says that the tool changes something."""
    text, (verb, others), opening = tool.description or "", action(tool), first_verb(tool)
    if _CHANGES_NOTHING.search(text) or opening in READS | _LOOKS | _MOVES:
        return None
    if verb in WRITES and not (set(others[-1:]) & _FACTS or set(others) & _ON_SCREEN):
        return f"its name says `{verb}`"
    certain = _DELETES | _PAYS | _words("save update remove cancel rename publish")
    about = {stem(word) for word in re.findall(r"\w+", text.lower())[:6]}
    if opening in certain and not about & _ON_SCREEN:
        return f"its description says `{opening}`"
    return None


def irreversible(tool: Tool) -> str | None:
    """What the tool does that cannot be taken back, as a phrase."""
    text, (verb, others), opening = tool.description or "", action(tool), first_verb(tool)
    nouns = set(others)
    if is_true(hint(tool, "readOnlyHint")) or _CHANGES_NOTHING.search(text):
        return None
    if (
        verb in READS | _LOOKS | _MOVES
        or opening in READS | _LOOKS | _MOVES
        or set(others[-1:]) & _FACTS
    ):
        return None
    if is_english(text) and _FOR_GOOD.search(text) and (verb in WRITES or opening in WRITES):
        return "cannot be undone"
    commits = verb in ("place", "submit", "confirm", "complete", "send", "transfer")
    if (
        verb in _PAYS
        or opening in _PAYS
        or (commits and nouns & _words("payment purchase money fund checkout"))
    ):
        return "spends money"
    if (commits and nouns & _words("order booking reservation")) or (
        verb == opening == "order" and " by " not in text
    ):
        return "places an order"
    if verb == "send" and nouns & _words("email mail message sms invite invitation invoice"):
        return "sends a message"
    if verb in _DELETES and not _REVERSIBLE.search(f"{' '.join(others)} {text}"):
        return "deletes data"
    return None


_SECRET = re.compile(
    r"(?:^| )(password|passwd|passphrase|cvv|cvc|ssn|(?:card|cc) (?:number|num|no)|credit card"
    r"|(?:api|secret|private|access) key|apikey|client secret|(?:access|auth|api|bearer) token"
    r"|seed phrase|social security number)(?: confirm\w*)?$"
)


def secret_in(name: str, kind: str = "", autocomplete: str = "") -> str | None:
    """The secret that a parameter or a form field asks for."""
    if kind == "password" or "password" in autocomplete:
        return "password"
    if re.search(r"\bcc-(?:number|csc)", autocomplete):
        return "card number or code"
    words = " ".join(words_of(name))
    found = _SECRET.search(words)
    is_harmless = re.search(r"\b(?:gift|loyalty|library|playing|show|has|include|wifi)\b", words)
    return found[1] if found and not is_harmless and kind not in ("boolean", "checkbox") else None
