"""Bounds in a description: `(1-12)`, `from 1 to 5`, `max 280 characters`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from webmcp_lint.rules.prose.text import (
    ADVICE,
    AFTER_NUMBER,
    BEFORE_NUMBER,
    DIGITS,
    EXAMPLE,
    MOST_PLACES,
    NUMBER,
    UNITS,
    Vocabulary,
    clause_around,
    is_in_own_unit,
    sentence_around,
    to_number,
)

Measure = Literal["value", "characters", "items"]
# For each type: what its bounds are on, and their keywords.
MEASURES: dict[str, tuple[Measure, str, str]] = {
    "number": ("value", "minimum", "maximum"),
    "integer": ("value", "minimum", "maximum"),
    "string": ("characters", "minLength", "maxLength"),
    "array": ("items", "minItems", "maxItems"),
}

_TO = Vocabulary("to through bis a al à até tot till til do до から 到 至 에서")
_BETWEEN = Vocabulary("between zwischen entre tra fra tussen mellan между")
_AT_MOST = Vocabulary(
    "max maximum maximal máx máximo massimo maximaal up_to at_most no_more_than capped_at"
    " not_exceed höchstens bis_zu hasta jusqu'à au_plus até fino_a максимум не_более 最大値 最大值"
    " 最大 最多 上限 不超过 최대"
)
_AT_LEAST = Vocabulary(
    "min minimum minimal mín mínimo minimo minimaal at_least no_less_than mind mindestens al_menos"
    " au_moins pelo_menos almeno минимум не_менее 最小値 最小值 最小 最少 最低 至少 下限 최소"
)
_OR_LESS = r"以下|以内|以內|まで|이하|이내|or less|or fewer|max(?:imum)?(?!:| ?\d)"
_CHARACTERS = Vocabulary(
    "char chars character* zeichen carácter* caracter* caractère* caratteri tekens tecken znak*"
    " символ* 文字 字 자"
)
# These may stand beside a bound in a clause of its own. With any other word it may be a remark.
_FRAME = Vocabulary(
    "a an the is are be must can it of on in from range ranges ranging scale value values number"
    " integer whole valid allowed accepted accepts inclusive and with only long length use muss"
    " sein liegen von im bereich wert erlaubt zahl de del desde debe ser estar rango valor un doit"
    " être compris plage valeur da van от 範囲 范围 取值 整数 指定 まで 之间 で の は"
)
_AGED = Vocabulary("age ages aged old alt 歳 岁 歲")
_AGE_GROUP = Vocabulary(
    "child* kid* infant* teen* youth* senior* adult* kinder* niño* enfant* bambin* criança* 子供"
    " 儿童"
)


class Bounds(NamedTuple):
    low: int | float | None
    high: int | float | None

    def hold(self, number: float) -> bool:
        return (self.low is None or self.low <= number) and (
            self.high is None or number <= self.high
        )


def bounds_in(text: str, name: str, measure: Measure) -> Bounds | None:
    """The hard bounds on a number, a text's length or a list's. `name` is as words."""
    candidates = list(islice(_candidates(text), MOST_PLACES)) if re.search(r"\d", text) else []
    if len(candidates) == MOST_PLACES:
        return None
    stated = [
        (bounds, span)
        for bounds, span in candidates
        if _is_hard(text, span) and _measures(text, span[1], name, measure)
    ]
    lows = [bounds.low for bounds, _ in stated if bounds.low is not None]
    highs = [bounds.high for bounds, _ in stated if bounds.high is not None]
    if not stated or len({*lows}) > 1 or len({*highs}) > 1:
        return None
    found = Bounds(next(iter(lows), None), next(iter(highs), None))
    if lows and highs and lows[0] >= highs[0]:
        return None
    if measure != "value":
        return found if all(type(n) is int and n >= 0 for n in (*lows, *highs)) else None
    # "Children (2-11)" is about their ages, and "or -1 for all" goes past the bounds.
    is_a_headcount = min(lows or [1]) == 1 and not UNITS.is_in(text) and not _AGED.is_in(text)
    is_age_group = (_AGED.is_in(text) or _AGE_GROUP.is_in(text)) and not (
        is_a_headcount or _is_age(name)
    )
    others = (to_number(number) for number in re.findall(NUMBER, text))
    return None if is_age_group or not all(map(found.hold, others)) else found


def _is_age(name: str) -> bool:
    return bool(re.search(r"\b(?:age|alter|edad|idade)\b", name))


def _candidates(text: str) -> Iterator[tuple[Bounds, tuple[int, int]]]:
    gloss = r"(?: ?\([^()\d]{1,30}\))?"
    link = rf"(?: ?[-~—] ?| ?\.\.\.? ?|{gloss} {_TO.pattern} )"
    ranges = (
        rf"{BEFORE_NUMBER}({DIGITS}){link}({DIGITS}){AFTER_NUMBER}(?!-\d)",
        rf"{_BETWEEN.pattern} ({NUMBER}){gloss} \w{{1,3}} ({NUMBER})",
    )
    taken = []
    has_two_numbers = re.search(r"\d\D+\d", text)
    for found in re.finditer(f"(?i){'|'.join(ranges)}", text) if has_two_numbers else ():
        low, high = (to_number(number) for number in found.groups() if number)
        taken.append(found.span())
        yield Bounds(low, high), found.span()
    for is_upper, words, sign, suffix in (
        (True, _AT_MOST, "<=", _OR_LESS),
        (False, _AT_LEAST, ">=", "以上|이상"),
    ):
        if not (words.is_in(text) or re.search(f"(?i){sign}|{suffix}", text)):
            continue
        before = (
            rf"(?:{words.pattern}|{sign})(?: (?:is|of|de|value|length|は|为))?[:=]? ?({NUMBER})"
        )
        after = rf"({NUMBER})(?= (?:[a-z]{{1,12}} |\w{{1,2}})?(?:{suffix}))"
        for found in re.finditer(f"(?i){before}|{after}", text):
            number = to_number(found[1] or found[2])
            if not any(start < found.end() <= end for start, end in taken):
                yield Bounds(None, number) if is_upper else Bounds(number, None), found.span()


def _is_hard(text: str, span: tuple[int, int]) -> bool:
    """It is no advice, no example, and stands in the opening words or in a clause of its own."""
    lead, _ = sentence_around(text, *span)
    before, after = clause_around(text, *span)
    label = re.split(r"[,;(]", lead)[-1]
    if ADVICE.is_in(f"{label} {after}") or EXAMPLE.is_in(lead):
        return False
    if re.search(r"(?i)\b(?:for|if|when|unless|per|each|or|für|para|pour|si|wenn)\b|=", after):
        return bool(re.fullmatch(r"(?i)(?: \w+)? (?:or less|or fewer|per page)", after))
    if text.startswith(before + text[slice(*span)]):
        return not re.search(r"(?i)\b(?:if|when|unless|with|most|mit|con|avec)\b", before)
    # One word after it is a unit.
    return not _remark(before) and len(_remark(after)) < 2 and not after.startswith((" is", " are"))


def _remark(clause: str) -> list[str]:
    rest = _AT_LEAST.removed_from(_AT_MOST.removed_from(_FRAME.removed_from(clause)))
    return re.findall(r"[^\W\d]+", re.sub(r"default(?:s to)?", "", rest))


def _measures(text: str, end: int, name: str, measure: Measure) -> bool:
    _, after = clause_around(text, end, end)
    unit = " ".join(after.split()[:2])
    if measure == "characters":
        return _CHARACTERS.is_in(unit)
    if measure == "items":
        return not (_CHARACTERS.is_in(unit) or UNITS.is_in(unit) or "word" in unit)
    is_about_digits = re.match(r"(?i)(?:digit|decimal|stell|dígito|chiffre|桁|位)", unit)
    if name.rpartition(" ")[2] in ("page", "offset", "index", "id") and "per" not in name:
        # In "a page of up to 20 rows", the bound is not on its number.
        return not _remark(after)
    return not is_about_digits and is_in_own_unit(after, f"{name} {text}")
