"""What a tool's description says about its parameters."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from webmcp_lint.rules.prose.text import (
    EXAMPLE,
    MOST_PLACES,
    RETURNS,
    Vocabulary,
    plain,
    sentence_around,
)
from webmcp_lint.rules.wording.intent import VERBS
from webmcp_lint.rules.words import words_of

_PARAMETER = Vocabulary(
    "parameter param argument parámetro paramètre parametro parâmetro параметр パラメータ 引数 参数"
    " 參數"
)
_SENDS = Vocabulary(
    "pass passing provide supply specify omit übergib übergeben pasa pase passez passa indica 传入"
    " 傳入"
)
_OFTEN_A_PARAMETER = Vocabulary("limit offset page cursor query id sort filter")
_COPULA = (
    r"(?:must|should|is|are|can be|takes|accepts|defaults|in|as|from|between|muss|ist|im|als|von"
    r"|debe|es|en|doit|est|au)\b| (?:は|为|為|是|格式)"
)


def mentions(name: str, text: str) -> Iterator[re.Match[str]]:
    """Each place where the text has the name, as it is or as words, outside talk of the result."""
    words = words_of(name) if name.isascii() else [name]
    if not words or _run_together("".join(words)).removesuffix("y") not in _run_together(text):
        return
    spelt = "[ _-]?".join(map(re.escape, words))
    spelt = f"{spelt[:-1]}(?:y|ies)" if spelt.endswith("y") else f"{spelt}s?"
    places = re.finditer(rf"(?i)(?<![\w.$-])(['\"`]?){spelt}\1(?![\w-])", text)
    for found in islice(places, MOST_PLACES):
        before, _ = sentence_around(text, *found.span())
        is_in_sample = text.count("{", 0, found.start()) > text.count("}", 0, found.start())
        is_in_sample = is_in_sample or bool(re.search(r"(?i)\b(?:eg|examples?)\b[^)]*$", before))
        if not RETURNS.is_in(before) and not is_in_sample:
            yield found


@lru_cache(maxsize=64)
def _run_together(text: str) -> str:
    return text.lower().replace(" ", "").replace("_", "").replace("-", "")


def glosses(name: str, description: str, others: Sequence[str]) -> list[str]:
    """The phrases that stand beside the name, up to the name of another parameter."""
    text = plain(description)
    phrases = []
    for found in mentions(name, text):
        _, after = sentence_around(text, *found.span())
        if bracket := re.match(r" ?\(((?:[^()]|\([^()]*\))*)\)", after):
            phrases.append(f"({bracket[1]})")
        elif re.match(rf"(?i) ?[:=—]| - | {_COPULA}", after):
            starts = (place.start() for other in others for place in mentions(other, text))
            end = min((start for start in starts if start > found.end()), default=len(text))
            own = after[: end - found.end()].partition(";")[0]
            phrases.append(re.sub(r"(?i)(?:[ ,]|\b(?:and|an?|the|und|y|et)\b){1,12}$", "", own))
    return phrases


def is_called_optional(name: str, description: str) -> bool:
    text = plain(description)
    for found in mentions(name, text):
        before, after = sentence_around(text, *found.span())
        if re.match(
            r"(?i) ?\((?:optional|opcional|optionnel|任意|可选)[),]| is optional\b(?! \w)", after
        ):
            return True
        if re.search(r"(?i)\boptional:? $", before) and re.match(r"$|[,;)]| (?:and|to)\b", after):
            return True
    return False


def asked_for(description: str) -> Iterator[tuple[str, str]]:
    """Each name that the agent is told to send, with its sentence."""
    text = plain(description)
    in_code = r"\b[a-z]{2,20}(?:(?:[A-Z][a-z\d]{1,20}){1,6}|(?:_[a-z\d]{1,20}){1,6})\b"
    names = re.finditer(rf"(['\"`])[A-Za-z_]\w{{0,40}}\1|{in_code}", text)
    for found in islice(names, MOST_PLACES):
        before, after = sentence_around(text, *found.span())
        is_about_something_else = (
            RETURNS.is_in(before)
            or EXAMPLE.is_in(before)
            or re.search(r"(?i)\b(?:not|never|no|don't|without|nicht)\b", before)
            or re.search(r"(?i)\b(?:urls?|query (?:string|param\w*))\b", f"{before} {after}")
            or re.match(r"(?i) (?:value |field )?(?:from|as|of|in|into|returned)\b", after)
        )
        if not is_about_something_else and _is_asked_for(found[0], before, after):
            yield found[0].strip("`'\""), before + after


def _is_asked_for(written: str, before: str, after: str) -> bool:
    lead = re.sub(r"(?i)\b(?:the|an?|optional(?:ly)?|el|le|den|der)\b", "", before).lower().split()
    if any(map(_PARAMETER.is_all_of, (*lead[-1:], *after.split()[:1]))):
        return True
    # A word in quotes, or a lone word, is more often a value than a name.
    if written[0] in "'\"":
        return False
    if lead == ["set"]:
        return bool(re.match(r" ?=| to \S", after))
    words = words_of(written)
    if len(words) < 2 and not _OFTEN_A_PARAMETER.is_all_of(written.strip("`")):
        return False
    if any(map(_SENDS.is_all_of, lead[-1:])) or re.match(r" [をに](?:指定|渡)", after):
        return True
    narrows = r"(?:filter|narrow|limit|restrict|cap|page|paginate|specify|control)"
    is_used = lead == ["use"] and re.match(rf" to {narrows}\b", after)
    is_means = re.search(rf"^{narrows}\b.{{0,30}} (?:with|using|via)$", " ".join(lead))
    # What starts with a verb is the name of a tool.
    return bool(is_used or is_means) and words[0] not in VERBS
