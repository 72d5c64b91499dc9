"""Formats that a description names: `YYYY-MM-DD`, `HH:MM`, ISO 8601, a UUID."""

import re
from typing import NamedTuple

from webmcp_lint.rules.prose.text import (
    ADVICE,
    OR,
    QUOTED,
    Vocabulary,
    clause_around,
    sentence_around,
)

# The letters for a year and a day differ between languages.
_YEAR, _DAY, _MONTH = "(?:YYYY|AAAA|JJJJ|RRRR|ÅÅÅÅ|ГГГГ)", "(?:DD|TT|JJ|GG|ДД)", "(?:MM|\u041c{2})"
_CLOCK = "HH:MM(?::SS)?"
_MASK = (
    rf"(?i)(?<![\w:/-])(?:(?:{_YEAR}[-/.]?{_MONTH}(?:[-/.]?{_DAY})?"
    rf"|(?:{_DAY}[-/.]{_MONTH}|{_MONTH}[-/.]{_DAY}|{_MONTH})[-/.](?:{_YEAR}|YY))"
    rf"(?:[T ]{_CLOCK})?|{_CLOCK})(?![\w:/\[+-]|\.\w)"
)
_ISO = r"(?i)\b(?:ISO[- ]?8601|RFC[- ]?3339|ISO(?=[- ](?:date|dat[au]|time|format|string)))\b"
_CODES = (
    (r"(?i)\bISO[- ]?4217\b", "^[A-Za-z]{3}$"),
    (r"(?i)\bISO[- ]?(?:639-1|3166(?:-1)?,? \(?alpha[- ]?2)\b", "^[A-Za-z]{2}$"),
    (r"(?i)#RRGGBB\b", "^#[0-9A-Fa-f]{6}$"),
)
_NAMED = (
    (r"(?i)\b[GU]UID\b", "uuid"),
    (r"(?i)\bvalid e-?mail\b|\be-?mail format\b", "email"),
    (r"(?i)\bvalid UR[LI]\b", "uri"),
)
_MOMENT = Vocabulary(
    "time datetime timestamp* instant at utc timezone offset *zeit zeit* hora heure ora tijd* время"
    " 日時 時刻 时间 時間 시간"
)
_DATE = Vocabulary("date day *datum tag fecha día dia data jour дата 日付 日期 날짜")
_SPAN = Vocabulary("duration dauer duración durée durata duração 期間 时长")
_SOMETHING_ELSE = Vocabulary(
    "also natural relative free-form freeform free_text flexible phrase* empty blank separated"
    " list_of prefix partial am/pm pm 12-hour 12h time_of_day auch también aussi leer vacío vide"
    " 空文字 空字符 自然"
)
_NOT_THE_VALUE = Vocabulary("eg such_as like example not no contain* with_a start*_with end*_with")
# A format in the description of one of these is about a part of the value, or is the value.
_HOLDS_MORE = Vocabulary("format pattern template query q search text filter range interval dates")
_DAY_IN_WORDS = r"[,/|] ?(?:today|tomorrow|yesterday|now)\b(?! or later)"
_NO_ALTERNATIVE = r"(?i)\bor (?:omit|later|earlier|after|before|(?:in the )?(?:future|past))\b"


class Format(NamedTuple):
    # As the description writes it.
    wording: str
    keyword: str
    value: str
    # ISO 8601 allows a day, a local time and a time with a zone, and each format only one.
    is_certain: bool = True

    def fits(self, sample: str) -> bool:
        """A value such as `today` shows that more than the format is taken."""
        if self.keyword == "pattern":
            return bool(re.fullmatch(self.value, sample))
        return bool(re.search(r"\d|@|://", sample))


def format_in(text: str, name: str) -> Format | None:
    """`name` is the parameter's, as words."""
    found = _mask(text) or _iso(text, name) or _other(text)
    if found is None:
        return None
    start = text.index(found.wording)
    before, after = clause_around(text, start, start + len(found.wording))
    lead, rest = sentence_around(text, start, start + len(found.wording))
    has_alternative = (
        OR.is_in(re.sub(_NO_ALTERNATIVE, "", f"{lead} {rest}"))
        or re.search(rf"(?i)\. {OR.pattern}|{_DAY_IN_WORDS}", text)
        or _SOMETHING_ELSE.is_in(text)
    )
    is_loose = ADVICE.is_in(before + after) or _NOT_THE_VALUE.is_in(before)
    is_a_part = _HOLDS_MORE.is_all_of(name.rpartition(" ")[2]) or found.wording in rest
    # A pattern for `HH:MM` would refuse this hour of one digit.
    if has_alternative or is_loose or is_a_part or re.search(r"(?<![\w:])\d:\d\d", text):
        return None
    samples = (quoted[1:-1] for quoted in re.findall(QUOTED, text))
    if any(found.wording not in sample and not found.fits(sample) for sample in samples):
        return None
    return found


def _masks_in(text: str) -> set[str]:
    return set(re.findall(_MASK, text)) if re.search(f"(?i){_MONTH}", text) else set()


def _mask(text: str) -> Format | None:
    masks = _masks_in(text)
    if len(masks) != 1:
        return None
    (mask,) = masks
    if re.fullmatch(f"(?i){_YEAR}-{_MONTH}-{_DAY}", mask):
        return Format(mask, "format", "date")
    # `format: "time"` and `"date-time"` demand seconds and a zone, which these masks lack.
    shape = re.sub(r"(?i)(?:(?!THH)\w)+", lambda run: f"[0-9]{{{len(run[0])}}}", mask)
    return Format(mask, "pattern", f"^{shape.replace('.', '[.]')}$")


def _iso(text: str, name: str) -> Format | None:
    if not re.search("(?i)ISO|RFC", text):
        return None
    found = re.search(_ISO, text) or re.search(r"\bISO\b", text if _is_dated(text, name) else "")
    if found is None or len(_masks_in(text)) > 1:
        return None
    subject = f"{name} {text}"
    samples = re.findall(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]*(?:Z|[+-]\d\d:\d\d)?)?", text)
    kinds = {_kind_of_sample(clock) for clock in samples}
    if len(kinds) > 1:
        return None
    if kinds:
        return Format(found[0], "format", min(kinds) or "date-time", all(kinds))
    if _SPAN.is_in(subject):
        return Format(found[0], "format", "duration")
    if _DATE.is_in(subject) and not _MOMENT.is_in(subject):
        return Format(found[0], "format", "date")
    has_zone = re.search(r"(?i)\b(?:utc|offset|time ?zone|timestamp|rfc)|:ssz", text)
    return Format(found[0], "format", "date-time", bool(has_zone))


def _is_dated(text: str, name: str) -> bool:
    return not re.search(r"ISO[- ]?\d|(?i:code)", text) and (
        _DATE.is_in(f"{name} {text}") or _MOMENT.is_in(f"{name} {text}")
    )


def _kind_of_sample(clock: str) -> str:
    if not clock:
        return "date"
    return "date-time" if re.fullmatch(r"T\d\d:\d\d:[\d.]+(?:Z|[+-].*)", clock) else ""


def _other(text: str) -> Format | None:
    for keyword, table in (("pattern", _CODES), ("format", _NAMED)):
        for wording, value in table:
            if found := re.search(wording, text):
                return Format(found[0], keyword, value)
    return None
