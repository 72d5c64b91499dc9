"""next-intl and use-intl: `t` gives the text of the default locale."""

import re
from functools import partial

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import RETURNS_IT, Call, Function, Model
from webmcp_lint.evaluate.core.terms import (
    Entry,
    Lazy,
    Obj,
    Prim,
    Term,
    is_undefined,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.models import catalogues
from webmcp_lint.evaluate.models.catalogues import Catalogue, Translate
from webmcp_lint.evaluate.models.searches import calls_named, first_argument_of
from webmcp_lint.model.values import Unknown

# Plain arguments, and then ICU's other forms, its quoting and its tags.
_HOLES = re.compile(r"(?<!')\{\s*(\w+)\s*\}|[{}]|''|<[/\w]")


def _catalogue(at: Point) -> Catalogue:
    languages = catalogues.default_locale(at) or ["en"]
    locale = Entry.of(Prim(languages[0], at.span))
    request = Lazy.of(Obj({"locale": locale, "requestLocale": locale}, at.span))
    configs = list(calls_named(at, "getRequestConfig"))
    tables: list[Term] = []
    for call in configs if len(configs) == 1 else ():
        settings = at.machine.call(call, first_argument_of(call), Binding([request]))
        tables = [call.member(settings, "messages")]
        if isinstance(tables[0], Obj):
            return Catalogue(tables)
    usual = catalogues.in_usual_place(at, languages)
    return Catalogue([usual]) if usual else catalogues.no_texts(at, tables)


def _translator(call: Call) -> Term:
    given = call.first
    namespace = call.at.member(given, "namespace") if isinstance(given, Obj) else given
    if string_of(namespace) is None and not is_undefined(namespace):
        return unknown_from(namespace)
    return Translate(call, partial(_text, string_of(namespace) or ""))


def _text(namespace: str, call: Call, given: Prim) -> Term:
    at, key = call.at, f"{namespace}.{given.text}" if namespace else given.text
    catalogue = catalogues.once_a_package(at, "next-intl", partial(_catalogue, at))
    if catalogue is None:
        return Unknown("the way in which next-intl is set up cannot be followed", call.span)
    text = catalogue.find(at, key)
    if text is None:
        return catalogue.missing(call, key)
    return catalogues.filled_in(call, text, _HOLES, partial(at.member, call.argument(1)))


def _has_locale(call: Call) -> Term:
    known, wanted = call.at.items(call.first), string_of(call.argument(1))
    if wanted is not None and wanted in map(string_of, known.items):
        return Prim(True, call.span)
    return Unknown("it is computed at run time", call.span)


MODELS = [
    Model(
        ("next-intl", "use-intl"),
        {
            **dict.fromkeys(("useTranslations", "getTranslations"), Function(_translator)),
            "hasLocale": Function(_has_locale),
            "defineRouting": RETURNS_IT,
        },
    )
]
