"""What a parameter is for, judged from its name and its description."""

import re

from webmcp_lint.model.values import items_of, number_of
from webmcp_lint.rules.parameter import Parameter, is_restricted
from webmcp_lint.rules.prose.choices import closed_list_in
from webmcp_lint.rules.prose.text import UNITS, Vocabulary, plain
from webmcp_lint.rules.wording import intent
from webmcp_lint.rules.words import words_of

_AGE_OR_YEAR = "an age or a year"
_IDENTIFIER = Vocabulary("id ids uuid key ref slug sku isbn token handle")
_COUNT = Vocabulary(
    "count num_* number_of_* n_* top_k top_n per_page page_size batch_size party_size group_size"
    " *anzahl anzahl_* aantal* 件数 人数 個数 个数"
)
_COUNTED = Vocabulary(
    "results items rows records entries pages tokens retries attempts guests passengers adults"
    " children kids infants people persons travelers travellers attendees players nights days rooms"
    " bedrooms seats tickets copies personen gäste personas personnes pessoas"
)
_QUANTITY = Vocabulary("quantity qty menge cantidad quantidade quantité quantita 数量")
_HOW_MANY = Vocabulary(
    "number_of how_many count_of *anzahl wie_viele número_de número_máximo_de número_mínimo_de"
    " cuánt* nombre_de nombre_d nombre_maxim* combien numero_di aantal количество 件数 人数 個数"
    " 个数 条数 枚数 回数 次数 개수"
)
_PAGE = Vocabulary("page page_num* page_no seite pagina página 页码 ページ")
_PAGE_NUMBER = Vocabulary("page_number seitenzahl seitennummer ページ番号 页码 頁碼")
_LIMIT = Vocabulary("limit limite límite take")
_POSITION = Vocabulary("index idx indice índice")
_YEAR = Vocabulary("year jahr año ano anno année jaar age alter edad idade leeftijd")
_MEASURED = Vocabulary(
    "fraction* decimal* float* half partial average mean ratio rate price* cost* budget spend*"
    " credit* money currency weight volume length distance speed radius area threshold score"
    " temperature uv heat glycemic refractive mass servings portions gewicht preis* betrag peso"
    " precio importe prix poids dinero shares bath* phone teléfono téléphone telefone 金額 金额"
    " 価格 价格 重量 小数"
)
_SOLD_BY_MEASURE = Vocabulary(
    "shares trade* trading crypto* coin* token* asset* ingredient* recipe* food meal* fuel weigh*"
    " kg kilo* gram* liter* litre* invoice"
)
_SELECTOR = Vocabulary(
    "action operation op command cmd aktion accion acción acao ação azione actie"
)
_PAYLOAD = Vocabulary("payload params parameters args arguments data options")
_ONLY_NAMES_IT = Vocabulary(
    "filter* log logs logged audit track* record* analytics event history describ* description"
    " taken label caption button shell terminal bash cli console sql natural voice expression"
    " policy permission* url"
)
_JSON_TEXT = (
    r"(?i)\bjson[- ]?(?:string|text|encoded|seriali[sz]ed|stringified|formatted|object|array|blob"
    r"|payload|list|map|dict|objekt|kodiert|文字列|形式|字符串|格式|对象|数组|문자열)"
    r"|\b(?:stringified|seriali[sz]ed|encoded|valid|as|as a|in|als|en|como|cadena|objeto|chaîne"
    r"|objet|formato|format) json\b(?![- ]?(?:path|pointer|file|web|ld|schema|key|field))"
    r"|\bjson\.stringify|\(json\)|^json\b(?: of| with|:|$)|\beg \[?\{ ?\"\w+\":"
)
_JSON_AMONG_OTHERS = (
    r"(?i)\b(?:or|may|can|if|eg|not|output|response)\b.{0,30}json"
    r"|json\b.{0,12}(?:,| or|/) ?(?:csv|xml|ya?ml|text|plain|a |an )"
)
_TAKES_A_DOCUMENT = Vocabulary(
    "json* import* validat* lint* format* pars* convert* restore load paste upload diff minify"
    " prettify beautify decode encode http request fetch file editor document backup export*"
)


def is_identifier(parameter: Parameter) -> bool:
    return _IDENTIFIER.is_all_of(parameter.last_word)


def whole_number_role(parameter: Parameter) -> str | None:
    """What a number stands for, as a phrase, if no fraction could make sense."""
    name, text = parameter.words, parameter.text
    role = _role(parameter)
    if role is None or _shows_a_fraction(parameter):
        return None
    # A count of things may go on to mention their price.
    opening = re.split(r"(?i),|\b(?:to|that|which|with|for|from|whose)\b", text)[0]
    subject = f"{name} {opening if _HOW_MANY.is_in(opening) else text}"
    # Days are counted whole, and so are the years of an age.
    whole_units = r"days?|years|jahre\w*|años|ans" if role == _AGE_OR_YEAR else "days?"
    has_unit = UNITS.is_in(re.sub(rf"(?i)\b(?:{whole_units})\b", "", f"{name} {text}"))
    may_be_part = re.search(r"(?i)fraction|decimal|average|\bhalf\b|%|[$€£¥]", text)
    return None if has_unit or may_be_part or _MEASURED.is_in(subject) else role


def _role(parameter: Parameter) -> str | None:
    name, text, tool = parameter.words, parameter.text, parameter.tool
    *others, last = name.split(" ")
    tool_words = " ".join(words_of(tool.name or ""))
    if _PAGE.is_all_of(name) or _PAGE.is_all_of(last) or _PAGE_NUMBER.is_in(text[:30]):
        return "a count" if "per" in others else "a page's number"
    if _POSITION.is_all_of(last):
        return "an index"
    if _LIMIT.is_all_of(last) and all(_COUNTED.is_in(f"{word} {word}s") for word in others):
        # The limit that `set_limit` sets is seldom one on rows.
        is_the_subject = _LIMIT.is_in(tool_words) and not _HOW_MANY.is_in(text)
        return None if is_the_subject else "a limit"
    if name in ("offset", "skip"):
        is_paged = any(map(_LIMIT.is_in, parameter.siblings))
        return "an index" if is_paged or re.search(r"(?i)skip|pagina", f"{name} {text}") else None
    if _QUANTITY.is_all_of(last):
        about = f"{tool_words} {plain(tool.wording)}"
        has_unit = any(re.match(r"(?i)units?$|uom|einheit|unidad", s) for s in parameter.siblings)
        is_measured = has_unit or UNITS.is_in(about) or _SOLD_BY_MEASURE.is_in(f"{about} {text}")
        return None if is_measured else "a count"
    if _YEAR.is_all_of(name) or (last == "year" and "per" not in others):
        return _AGE_OR_YEAR
    is_plural = _COUNTED.is_all_of(last) and {*others} <= {"max", "min", "maximum", "total"}
    is_said = _HOW_MANY.is_in(" ".join(text.split()[:5]))
    if _COUNT.is_in(name) or is_plural or is_said:
        return "a count"
    is_called_whole = re.match(r"(?i)(?:an? )?(?:\S+ )?(?:integer|whole number)\b", text)
    return "described as whole" if is_called_whole else None


def _shows_a_fraction(parameter: Parameter) -> bool:
    schema = parameter.schema
    values = [
        *(member.value for member in schema.members.values()),
        *items_of(schema.get("examples")),
    ]
    numbers = (number_of(value) or 0 for value in values)
    return any(number % 1 for number in numbers) or bool(
        re.search(r"\d\.\d|\b0,\d", parameter.text)
    )


def picks_the_action(parameter: Parameter) -> bool:
    """It is free text that decides what the tool does."""
    name, tool = parameter.words.removesuffix(" type").removesuffix(" name"), parameter.tool
    if not (_SELECTOR.is_all_of(name) and parameter.is_top_level and _is_free_text(parameter)):
        return False
    verb, nouns = intent.action(tool)
    if verb in intent.READS | {"add", "create", "save", "check"}:
        return False
    if _ONLY_NAMES_IT.is_in(f"{' '.join(nouns)} {parameter.text}"):
        return False
    if closed_list_in(parameter.text, "action"):
        return True
    has_payload = any(map(_PAYLOAD.is_all_of, parameter.siblings))
    if name in ("command", "cmd"):
        # A command line is a language of its own, which no list could hold.
        return has_payload and not _ONLY_NAMES_IT.is_in(tool.wording)
    return has_payload or parameter.requirement is not None or not verb


def carries_json(parameter: Parameter) -> bool:
    """It is a string of JSON, in a tool that is not about JSON documents."""
    tool = parameter.tool
    if tool.form or not _is_free_text(parameter) or parameter.has("contentSchema"):
        return False
    text = parameter.text
    may_say_so = "json" in text.lower() or "{" in text
    is_json = (may_say_so and re.search(_JSON_TEXT, text)) or parameter.words.endswith(" json")
    if not is_json or re.search(_JSON_AMONG_OTHERS, text):
        return False
    about = f"{' '.join(words_of(tool.name or ''))} {intent.first_verb(tool)}"
    is_handed_back = re.search(r"(?i)\b(?:returned|exported|produced|copied|pasted|file)\b", text)
    has_no_one_shape = re.search(r"\b(?:format|schema)\b", parameter.words)
    return not (_TAKES_A_DOCUMENT.is_in(about) or is_handed_back or has_no_one_shape)


def _is_free_text(parameter: Parameter) -> bool:
    return (
        parameter.kind == "string"
        and parameter.is_read_whole
        and not is_restricted(parameter.schema)
    )
