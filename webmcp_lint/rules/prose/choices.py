"""Lists of values in a description: `one of: a, b`, `'a' | 'b'`, `(a, b or c)`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webmcp_lint.rules.prose.text import (
    ADVICE,
    AND,
    AND_SO_ON,
    EXAMPLE,
    MOST_PLACES,
    OR,
    QUOTED,
    RETURNS,
    Vocabulary,
    has_quotes,
    sentence_around,
)

_ONE_OF = Vocabulary(
    "one_of any_of either valid allowed accepted permitted possible supported available options"
    " choices values must_be choose_from eine_von einer_von eines_von eins_von entweder erlaubt*"
    " zulässig* gültig* möglich* werte uno_de una_de valores opciones permitid* válid* parmi"
    " valeurs um_de uma_de opções uno_tra uno_di valori een_van waarden один_из одно_из значения"
    " いずれか 選択肢 可选值 可選值 取值 之一"
)
# The name of a parameter whose values are, as a rule, a few fixed words.
_KIND = Vocabulary(
    "type kind mode status state category level size order format unit units theme priority role"
    " direction provider view period interval frequency color colour style variant severity"
    " visibility tier plan gender difficulty scope season class action operation language typ art"
    " modus kategorie tipo modo estado categor* prioridad priorität nivel statut stato"
)
# In "the place: city, region or country", these name what may be typed, and are no values.
_FIELDS = Vocabulary(
    "name names id ids title titles description author keyword keywords slug url path email phone"
    " number code address street city zip postcode region country first last required optional"
    " width height string lowercase uppercase inclusive unique titel autor stadt nombre título"
    " ciudad nom ville"
)
_PICKS_A_FIELD = Vocabulary("sort group channel method")
_FREE_TEXT = Vocabulary(
    "query q search* term* keyword* text name title description message note notes comment* content"
    " body prompt question address location place destination origin reason request* detail* input"
    " code sql expression file image data url path identifier topic subject such* busca* consulta"
    " búsqueda recherche* lugar ort lieu 検索 搜索"
)
_OPEN_ENDED = Vocabulary(
    "any_other anything other_values custom free arbitrary also separated combin* beliebig*"
    " cualquier* auch también aussi getrennt separad* séparé* 区切 分隔 任意の"
)
_PHRASE = Vocabulary("a an the any your its other of ein* un una une el la le los las de der")
_NEGATION = Vocabulary("not never except without avoid no instead nicht kein* außer sauf excepto")
_ONE_OF_THESE = " (?:から選|のいずれか|のどれか|之一|중 하나)"
_GLOSS = r"(?: ?\([^()\n]{1,60}\)| ?= ?[^,;|()\n]{1,40}?(?=[,;|).]|$))?"
# A media type, a rate such as km/h, or a path.
_NO_CHOICE_OF_TWO = r"(?i)(?:image|text|audio|video|application|date|owner)/[^/]+$|\w+/[hs]$|.*\."
_WORD = r"\w[\w+#-]{0,30}(?:[./]\w[\w+-]{0,20})?"


class Choices(NamedTuple):
    values: tuple[str, ...]
    # Words such as "one of", or bars between the values, say that these are all.
    is_declared: bool
    # If not, the values may be labels or a loose explanation.
    is_quoted: bool = False
    are_examples: bool = False
    # It is only a part of what the sentence allows.
    is_partial: bool = False


def closed_list_in(text: str, name: str) -> Choices | None:
    """The list that gives every value. `name` is the parameter's, as words."""
    lists = list(lists_in(text))
    if any(found.is_declared for found in lists):
        # Beside "one of", two words that `and` joins are no second list.
        lists = [found for found in lists if found.is_declared or not found.is_partial]
    if len({frozenset(found.values) for found in lists}) != 1 or _OPEN_ENDED.is_in(text):
        return None
    found = lists[0]
    quoted = {value[1:-1].strip() for value in re.findall(QUOTED, text)}
    if found.are_examples or found.is_partial or not quoted <= {*found.values}:
        return None
    noun = re.sub(r" (?:id|by|filter)$", "", name).rpartition(" ")[2]
    if found.is_declared or _PICKS_A_FIELD.is_all_of(noun):
        return found
    if not found.is_quoted and 4 * sum(map(_FIELDS.is_all_of, found.values)) >= len(found.values):
        return None
    if _KIND.is_all_of(noun):
        return found
    if _FREE_TEXT.is_in(name) or _FREE_TEXT.is_in(text.partition(found.values[0])[0]):
        return None
    are_words = all(re.fullmatch(r"[a-z][a-z\d_-]*", value) for value in found.values)
    return found if found.is_quoted or (are_words and len(found.values) > 2) else None


def lists_in(text: str) -> Iterator[Choices]:
    yield from _bullets(text) if "\n" in text else ()
    joint = rf"(?:,? {OR.pattern} |,? (?:and|und|y|et) | ?[,|/] ?)"
    quoted_row = rf"{QUOTED}{_GLOSS}(?:{joint}{QUOTED}{_GLOSS}){{1,60}}"
    for found in re.finditer(quoted_row, text) if has_quotes(text) else ():
        bare = re.sub(rf"({QUOTED}){_GLOSS}", r"\1", found[0])
        values = [value[1:-1].strip() for value in re.findall(QUOTED, bare)]
        yield from _judged(text, found.span(), values, is_quoted=True)
    for start, end in _rows(text):
        row = re.sub(r" ?\([^()]*\)| ?= ?[^,|]*", "", text[start:end])
        values = [value.strip() for value in re.split(joint.replace("|/]", "|]"), row)]
        is_slashed = len(values) == 1 and not re.match(_NO_CHOICE_OF_TWO, row)
        values = row.split("/") if is_slashed else values
        word = rf"{_WORD}(?: (?:& )?{_WORD}){{0,2}}" if _is_declared(text, start) else _WORD
        if len(values) > 1 and all(re.fullmatch(word, value.strip()) for value in values):
            yield from _judged(text, (start, end), [*map(str.strip, values)], is_quoted=False)


def _rows(text: str) -> Iterator[tuple[int, int]]:
    """Each stretch from a colon, a bracket or "one of" to the end of its sentence or bracket."""
    opener = r"(?i)^|[:(\[—] ?|\. | - |\b(?:one of|either|must be|can be|are|eg|such as) (?!one of)"
    row = re.compile(r"(?:[^()\[\];:\n.—]|\.(?=\w)|\([^()\n]{1,60}\)){3,600}")
    reached = 0
    for found in islice(re.finditer(opener, text), MOST_PLACES):
        rest = row.match(text, found.end())
        if rest and not text.startswith(":", rest.end()):
            words = re.sub(rf"(?i), (?:default|optional)[^,]*$|{_ONE_OF_THESE}.*", "", rest[0])
            is_clause = found[0] in ("", ". ") and not re.search(_ONE_OF_THESE, rest[0])
            if rest.start() >= reached and (not is_clause or _is_whole_row(words)):
                reached = rest.start() + len(words) if is_clause else reached
                yield rest.start(), rest.start() + len(words)


def _is_whole_row(sentence: str) -> bool:
    """With nothing to lead it in, a row must show by itself that it is one."""
    row = re.sub(r" ?\([^()]*\)", "", sentence)
    return bool(re.fullmatch(r"[\w-]+(?: ?\| ?[\w-]+)+|(?:[\w-]+, )*[\w-]+,? or [\w-]+", row))


def _bullets(text: str) -> Iterator[Choices]:
    lines = list(re.finditer(r"(?m)^ ?[-*•] ['\"`]?([\w-]{1,30})['\"`]?(?::| [-—=(]|$)", text))
    if len(lines) > 1 and len(lines) == len(re.findall(r"(?m)^ ?[-*•] ", text)):
        lead = text[: lines[0].start()].rstrip().rpartition("\n")[2]
        yield Choices(
            tuple(line[1] for line in lines), _ONE_OF.is_in(lead), are_examples=EXAMPLE.is_in(lead)
        )


def _is_declared(text: str, start: int) -> bool:
    before, _ = sentence_around(text, start, start)
    return _ONE_OF.is_in(" ".join(before.split()[-3:]))


def _judged(
    text: str, span: tuple[int, int], values: list[str], is_quoted: bool
) -> Iterator[Choices]:
    before, after = sentence_around(text, *span)
    last_clause = re.split(r"[,;]", before.rstrip(" ,:("))[-1]
    if len({*values}) < len(values) or _NEGATION.is_in(last_clause) or _is_about_result(before):
        return
    row = re.sub(QUOTED, "", text[slice(*span)])
    is_closed_after = bool(re.match(_ONE_OF_THESE, after))
    is_declared = _is_declared(text, span[0]) or "|" in row or is_closed_after
    are_examples = (
        EXAMPLE.is_in(before)
        or ADVICE.is_in(before)
        or AND_SO_ON.is_in(row + after)
        or "..." in after[:8]
    )
    goes_on = not re.match(r"(?i) ?(?:$|[;)\]—(]|- |, (?:default|optional))", after)
    is_partial = (
        OR.is_in(before)
        or OR.is_in(after)
        or (goes_on and not is_closed_after)
        or (not is_declared and any(map(AND.is_all_of, re.sub(r"\(.*?\)", "", row).split())))
        or bool(re.search(r"(?i)\b(?:if|when|unless)\b", last_clause))
        or any(re.search(r"[<{*]|(?i:yyyy|hh:mm)", value) for value in values)
    )
    if is_quoted or not any(_PHRASE.is_in(value) for value in values if " " in value):
        yield Choices(tuple(values), is_declared, is_quoted, are_examples, is_partial)


def _is_about_result(before: str) -> bool:
    return RETURNS.is_all_of(before.strip().partition(" ")[0])


def values_to_send(text: str) -> list[str]:
    """The quoted values that it tells the agent to use, one by one."""
    lead = r"(?i)(?:^|[.;(] ?|, or )(?:use|pass|send|set (?:it )?to|defaults? (?:to|is)|default:)"
    found = re.findall(rf"{lead} (?!`)({QUOTED})", text) if has_quotes(text) else []
    return [value[1:-1].strip() for value in found]


def is_true_or_false(text: str) -> bool:
    """It asks for one of the two words, and for nothing else."""
    pair = rf"(?i)(?<![\w/|])['\"`]?true['\"`]? ?(?:[/|,]|{OR.pattern}) ?['\"`]?false\b['\"`]?"
    found = re.search(pair, text) if "false" in text.lower() else None
    if found is None:
        return False
    before, after = sentence_around(text, *found.span())
    has_more = re.match(r" ?[,/|](?! default)", after) or re.search(r"['\"`] ?[,/|] ?$", before)
    is_conditional = re.search(r"(?i)\b(?:for|if|when)\b", f"{after} {before[:4]}")
    is_a_topic = re.match(r"(?i) (?:question|quiz|statement|answer)", after)
    return not (
        has_more
        or is_a_topic
        or is_conditional
        or OR.is_in(f"{before} {after}")
        or EXAMPLE.is_in(before)
    )
