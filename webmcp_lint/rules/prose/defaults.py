"""What a description says happens when a parameter is left out."""

import re
from collections.abc import Collection

from webmcp_lint.model.values import Scalar
from webmcp_lint.rules.prose.text import (
    NUMBER,
    OR,
    QUOTED,
    Vocabulary,
    clause_around,
    is_in_own_unit,
    sentence_around,
    to_number,
)

_DEFAULT = Vocabulary(
    "default defaults defaulting standard standardwert standardmäßig vorgabe voreinstellung"
    " por_defecto predeterminad* par_défaut défaut padrão predefinit* standaard domyśln*"
    " по_умолчанию デフォルト値 デフォルト 既定値 既定 省略時 初期値 默认值 默认 預設值 預設 缺省"
    " 기본값"
)
_LINK = r"(?: ?(?:value|to|is|of|ist|es|est|é|è|は|为|為|是|은))*[:=]? ?"
_IF_ABSENT = (
    r"(?i)\b(?:if|when) (?:it is )?(?:omitted|absent|unset|missing|left out"
    r"|not (?:provided|given|specified|set|supplied))"
)
_OPTIONAL = Vocabulary(
    "optional optionnel* facultati* opcional optioneel opzionale facoltativ* valfri* opcjonaln*"
    " необязательн* опционально"
)
# Inside a phrase, these mean "any" or "possible".
_OPTIONAL_ALONE = Vocabulary(
    "not_required 任意 省略可能 省略可 オプション 可选 可選 选填 選填 선택_사항 선택사항"
)


# With one of these, a parameter can be sent and still say nothing.
_BLANK = Vocabulary("empty blank null")


def default_in(text: str, name: str, kind: str, choices: Collection[str] = ()) -> Scalar:
    """The literal default of a parameter of this type, or None. A bare word must be a choice."""
    if _DEFAULT.count_in(text) != 1:
        return None
    value = rf"({QUOTED}|{NUMBER}|\b[^\W\d][\w-]{{0,30}})"
    forms = (
        rf"{_DEFAULT.pattern}{_LINK}{value}",
        rf"{value} (?:\((?:the )?{_DEFAULT.pattern}\)|by default\b|is the default\b)",
    )
    stated = [
        literal
        for form in forms
        for found in re.finditer(f"(?i){form}", text)
        if (literal := _literal(found[1], kind, choices)) is not None
        and _is_unconditional(text, found, name, is_marked=form is forms[1])
    ]
    return stated[0] if len({*stated}) == 1 else None


def promises_default(text: str) -> str | None:
    """The words that give a default, even one that is computed."""
    found = re.search(r"(?i)(?:^|[.,;(] ?)(defaults to [^.,;()]+|default: [^.,;()]+)", text)
    return found[1] if found and not _BLANK.is_in(text) else None


def _literal(written: str, kind: str, choices: Collection[str]) -> Scalar:
    word = written.strip("'\"` ")
    if kind == "boolean":
        return {"true": True, "false": False}.get(word.lower())
    if kind in ("number", "integer"):
        number = to_number(word) if re.fullmatch(NUMBER, word) else None
        return None if kind == "integer" and isinstance(number, float) else number
    is_code = re.fullmatch(r"[A-Z]{2,4}|[a-z]{2}-[A-Z]{2}", word)
    # A word in backticks may be the name of another parameter.
    is_literal = word in choices or is_code or (written[0] in "'\"" and "<" not in word)
    return word if kind == "string" and is_literal else None


def _is_unconditional(text: str, found: re.Match[str], name: str, is_marked: bool) -> bool:
    before, rest = sentence_around(text, *found.span())
    _, after = clause_around(text, *found.span())
    condition = r"(?i)\b(?:if|when|unless|otherwise|depending|else)\b"
    if re.search(condition, re.sub(_IF_ABSENT, "", before.rpartition("(")[2] + rest)):
        return False
    if is_marked:
        return True
    after = re.sub(_IF_ABSENT, "", after).strip()
    is_followed = re.match(rf", {NUMBER} \w| ?[-+*/%]", rest) or OR.is_in(after)
    if is_followed or not re.fullmatch(r"\w*", after):
        return False
    return is_in_own_unit(after, f"{name} {text}")


def says_optional(text: str) -> str | None:
    """The words by which a description says that its parameter may be left out."""
    if re.search(r"(?i)\bempty string\b|\"\"|''", text):
        return None
    for found in re.finditer(r"[^,.;:()\[\]\n—]+", text.replace(" - ", " — ")):
        clause, rest = found[0].strip(), text[found.end() :]
        word = re.sub(r"(?i)^(?:this|it)(?: field| parameter)? is ", "", clause)
        if _OPTIONAL.is_all_of(word) or _OPTIONAL_ALONE.is_all_of(word):
            # In "a name (optional) and a title" and "a name (optional: a title)", only a part is.
            is_label = rest.startswith(":") and (found.start() > 1 or not _OPTIONAL.is_all_of(word))
            return None if is_label or re.match(r"\)(?:,| and\b)", rest) else word
    first = text.partition(" ")[0]
    if _OPTIONAL.is_all_of(first):
        return first
    phrase = re.search(
        rf"{_IF_ABSENT}|(?:^|(?<=[.;(] )|(?<=\())omit(?: it| this)? (?:to|for|if)\b"
        r"|\b(?:may|can) be (?:omitted|left out)",
        text,
    )
    is_threat = re.search(r"(?i)\b(?:error|fails?|reject\w*|throws?|required)\b", text)
    return phrase[0] if phrase and not is_threat else None
