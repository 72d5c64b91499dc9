"""Descriptions in one spelling, and the small words of many languages that steer their sense."""

import re
import unicodedata
from functools import cache, cached_property, lru_cache

from webmcp_lint.model.surface import evenly_spaced

# Past this a text is a manual, and a phrase in it may be about anything.
LONGEST = 4_000
# How far from a phrase the words that steer it are looked for.
_REACH = 300
# How many places of one kind are looked at in a text.
MOST_PLACES = 20
DIGITS = r"-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12}(?:\.\d{1,9})?)"
# A number is no part of a word, a date, a time or a price.
BEFORE_NUMBER, AFTER_NUMBER = r"(?<![\w./#$€£¥+-])(?<!\d[:,])", r"(?![.,:/]?\d|\w)"
NUMBER = BEFORE_NUMBER + DIGITS + AFTER_NUMBER
QUOTED = r"""(?<!\w)(?:"[^"\n]{1,40}"|'[^'\n]{1,40}'|`[^`\n]{1,40}`)(?!\w)"""

# These scripts put no space between words.
_UNSPACED = r"[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_FIRST_UNSPACED = "\u3005"
_MARKS = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | {"〜": "~", "、": ", ", "。": ". ", "【": "(", "】": ")", "≤": "<=", "≥": ">="}
)
_SHORT_FOR_EXAMPLE = (
    r"(?i)\b(?:e\. ?g|z\. ?b|p\. ?e[jxs]|t\. ?ex|f\. ?eks|e[gjxs]|bijv|bv|bspw|np|např|esim|örn"
    r"|напр)\b(?:\.|(?<=[gbjx]))[,:]?"
)


class Vocabulary:
    """Words and phrases, apart by spaces. `_` is a space inside one, and `*` is any ending.

    Compiling its whole pattern costs more than most runs would spend on matching it, so a text is
    first searched for the bare letters of each word.
    """

    def __init__(self, words: str) -> None:
        self._words = [word.replace("_", " ") for word in words.split()]

    @cached_property
    def pattern(self) -> str:
        """For a text in lower case, or under `(?i)`."""
        return _pattern_of(self._words)

    def first_in(self, text: str) -> str | None:
        found = re.search(self.pattern, text.lower()) if self.is_in(text) else None
        return found[0] if found else None

    def is_in(self, text: str) -> bool:
        lowered = text.lower()
        return any(_compiled(word).search(lowered) for word in self._likely_in(lowered))

    def count_in(self, text: str) -> int:
        return len(re.findall(self.pattern, text.lower())) if self.is_in(text) else 0

    def is_all_of(self, text: str) -> bool:
        lowered = text.lower()
        return any(_compiled(word).fullmatch(lowered) for word in self._likely_in(lowered))

    def removed_from(self, text: str) -> str:
        return re.sub(self.pattern, " ", text.lower()) if self.is_in(text) else text.lower()

    def _likely_in(self, text: str) -> list[str]:
        return [word for word, letters in self._letters if letters in text]

    @cached_property
    def _letters(self) -> list[tuple[str, str]]:
        return [(word, word.strip("*").partition("*")[0]) for word in self._words]


def _pattern_of(words: list[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    spaced = "|".join(word for word in longest_first if word < _FIRST_UNSPACED)
    unspaced = [word for word in longest_first if word >= _FIRST_UNSPACED]
    whole = [rf"\b(?:{spaced})\b"] if spaced else []
    return "(?:{})".format("|".join([*whole, *unspaced]).replace("*", r"\w*"))


@cache
def _compiled(word: str) -> re.Pattern[str]:
    return re.compile(_pattern_of([word]))


OR = Vocabulary("or oder o ou oppure eller lub albo nebo tai veya или または もしくは 或者 或 또는")
AND = Vocabulary("and und y et e en och og и と および 和 及 및")
EXAMPLE = Vocabulary(
    "eg such_as like example* for_instance including includes common popular beispiel* etwa wie"
    " ejemplo* como exemple* comme esempio exemplo* zoals bijvoorbeeld например 例 比如 诸如 如 예"
)
AND_SO_ON = Vocabulary(
    "etc usw enz ecc so_on and_more or_more or_similar others otros outros autres altri weitere*"
    " など 等 등"
)
ADVICE = Vocabulary(
    "typical* usual* normally often generally recommend* suggest* ideal* best prefer* aim good"
    " around roughly approx* sweet_spot optimal* average try keep empfohlen* empfehl* üblich*"
    " meist* typisch* normalerweise ca recomend* normalmente suele* habitual* típic* recommand*"
    " conseill* généralement consigli* aanbevolen meestal обычно рекоменд* 推奨 目安 通常 程度"
    " おすすめ 建议 建議 推荐 一般 左右 권장 보통"
)
RETURNS = Vocabulary(
    "return* respon* result* output* yields gives each keyed rückgabe* zurück liefert gibt devuelve"
    " retorna* renvoie retourne* restituisce возвраща* 返 戻り値 반환"
)
UNITS = Vocabulary(
    "ms sec secs second* segundo* sekund* mins minut* hour* hrs stunde* hora* heure* ore day days"
    " tage* día* dias jour* week* woche* semana* semaine* month* monat* mes meses mois years jahre*"
    " años ans mm cm km meter* metre* metro* kilo* centi* zenti* milli* mile miles inch inches ft"
    " feet px pixel* kg mg gram grams gramm gramo* lb lbs pound* oz ounce* ton tons tonne* ml liter"
    " liters litern litre* litro* gallon* cups byte* kb mb gb degree* grad grados percent* prozent"
    " porcentaje pourcent* usd eur gbp jpy inr euro euros dollar* cent cents yen kwh watt* kcal"
    " calories 秒 時間 小时 分钟 円 キロ グラム 公斤 千克 メートル"
)


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """With ASCII's digits and marks, no dot after a short form, and words set apart."""
    if len(text) > LONGEST:
        text = text[:LONGEST].rpartition("\n")[0]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_MARKS)
        text = re.sub(_UNSPACED, r" \g<0> ", text) if max(text) >= _FIRST_UNSPACED else text
    text = re.sub(_SHORT_FOR_EXAMPLE, "eg ", text.replace("**", ""))
    text = re.sub(r"(?i)\b(m[aá]x|m[ií]n|mind|maks|incl|approx|ca)\.", r"\1 ", text)
    text = evenly_spaced(text)
    return re.sub(r" (?=[,;:)]|\.(?!\S))|(?<=\() ", "", text).strip()


def has_quotes(text: str) -> bool:
    return '"' in text or "'" in text or "`" in text


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a stretch, within its sentence."""
    before = re.split(r"[.!?]\s|\n", text[max(0, start - _REACH) : start])[-1]
    return before, re.split(r"(?<!\.)\.(?:\s|$)|[!?]|\n", text[end : end + _REACH], maxsplit=1)[0]


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    before, after = sentence_around(text, start, end)
    return re.split(r"[,;:()\[\]—]| - ", before)[-1], re.split(r"[,;()\[\]—]| - ", after)[0]


def to_number(text: str) -> int | float:
    digits = text.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def is_in_own_unit(after: str, subject: str) -> bool:
    """What follows a number is no unit, or the only one that the name and the text have."""
    if re.match(r"(?i) ?(?:(?:k|thousand|mill?[io]{2}n\w*|mio|billion)\b|[万千億亿])", after):
        return False
    unit = UNITS.first_in(after)
    if unit is None:
        return True
    others = subject.lower().replace(unit.removesuffix("s"), " ")
    return not UNITS.is_in(others)
