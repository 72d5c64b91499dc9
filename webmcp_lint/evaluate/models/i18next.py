"""i18next and its bindings: `t` gives the text of the default language."""

import re
from functools import partial
from typing import NamedTuple

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import READS, Call, Function, Model
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Func,
    Host,
    Lazy,
    Obj,
    Outside,
    Prim,
    Term,
    hosts,
    is_nullish,
    is_undefined,
    string_of,
    truth,
    unknown_from,
)
from webmcp_lint.evaluate.models import catalogues
from webmcp_lint.evaluate.models.catalogues import Catalogue, Translate
from webmcp_lint.evaluate.models.searches import calls_named, first_argument_of
from webmcp_lint.model.values import Unknown
from webmcp_lint.source import syntax

_HOLES = re.compile(r"\{\{\s*(\w+)\s*\}\}|\{\{|\$t\(")
_ADD_TEXTS = ("addResourceBundle", "addResources", "addResource")
_ESCAPED = re.compile(r"[&<>\"'/]")
# With any of these, another key or another form of the text may be taken.
_CHOOSE_OTHERWISE = {"count", "context", "lng", "lngs", "replace", "interpolation", "postProcess"}
_NOT_MODELLED = {
    "fallbackNS",
    "postProcess",
    "parseMissingKeyHandler",
    "appendNamespaceToMissingKey",
}


class _Setup(NamedTuple):
    """The call of `init`, or an empty object if there is none."""

    at: Point
    settings: Term
    # A function that loads the texts of a language and a namespace.
    loader: Term | None
    is_open: bool

    def get(self, key: str) -> Term:
        return self.at.member(self.settings, key)

    @property
    def languages(self) -> tuple[str, ...]:
        return catalogues.languages_in(map(self.get, ("lng", "fallbackLng"))) or ("en",)

    def separator(self, key: str, usual: str) -> str:
        return usual if is_undefined(term := self.get(key)) else string_of(term) or ""

    def catalogue(self, namespace: str) -> Catalogue:
        at, resources = self.at, self.get("resources")
        languages = self.languages
        tables = [table for name in languages if (table := self._table(name, namespace))]
        if tables and not isinstance(tables[0], Unknown):
            return Catalogue(tables, self.is_open)
        if usual := catalogues.in_usual_place(at, languages, namespace):
            return Catalogue([usual], self.is_open or truth(resources) is not False)
        return catalogues.no_texts(at, tables)

    def _table(self, language: str, namespace: str) -> Term | None:
        at = self.at
        found = at.member(at.member(self.get("resources"), language), namespace)
        if not is_nullish(found):
            return found
        if self.loader:
            given = [Lazy.of(Prim(text, at.span)) for text in (language, namespace)]
            return at.machine.call(at, self.loader, Binding(given))
        address = string_of(at.member(self.get("backend"), "loadPath")) or ""
        address = address.replace("{{lng}}", language).replace("{{ns}}", namespace)
        path = address and at.machine.project.resolver.url(address, at.script.file.path)
        return catalogues.texts_in(at, path) if path else None


class _Instance(Host):
    """`inner` is the function that a plug-in loads texts with."""

    def member(self, at: Point, name: str) -> Term:
        return _translator(Call(at, Binding())) if name == "t" else self.unknown()

    def method(self, call: Call, name: str) -> Term:
        if name == "use":
            loaders = (plugin.inner for plugin in hosts(call.first, "backend"))
            return _Instance("i18next", call.span, inner=next(loaders, self.inner))
        if name == "getFixedT" and is_nullish(call.first):
            return _translator(call, call.argument(1), call.argument(2))
        return self.unknown()


def _instance(call: Call) -> _Instance:
    return _Instance("i18next", call.span)


def _setup(at: Point) -> _Setup | None:
    found = []
    for call in calls_named(at, "init", beside="i18next"):
        callee = syntax.callee(call.node)
        owner = (
            call.frame.ask(syntax.member_object(callee)) if callee.type in syntax.MEMBERS else None
        )
        if isinstance(owner, _Instance):
            found.append((call, owner.inner))
        elif isinstance(owner, Outside) and owner.module == "i18next":
            found.append((call, None))
    is_open = any(any(calls_named(at, name)) for name in _ADD_TEXTS)
    is_open = is_open or len(found) > 1
    setups = [_Setup(call, first_argument_of(call), loader, is_open) for call, loader in found]
    # With several, such as a server's and a browser's, they must agree.
    if len({setup.languages for setup in setups}) > 1:
        return None
    return setups[0] if setups else _Setup(at, Obj({}, at.span), None, is_open)


def _translator(call: Call, namespace: Term | str = "", prefix: Term | str = "") -> Term:
    name, start = _first_given(namespace), _first_given(prefix)
    if isinstance(name, str) and isinstance(start, str):
        return Translate(call, partial(_text, name, start))
    return Unknown("its namespace is chosen at run time", call.span)


def _first_given(*choices: Term | str) -> Term | str:
    """The first that is set, as text if it is known. Of a list, the first item counts."""
    for choice in choices:
        choice = choice.items[0] if isinstance(choice, Arr) and choice.items else choice
        if isinstance(choice, str) or truth(choice) is not False:
            if found := choice if isinstance(choice, str) else string_of(choice) or choice:
                return found
    return ""


def _text(namespace: str, prefix: str, call: Call, given: Prim) -> Term:
    at = call.at
    setup = catalogues.once_a_package(at, "i18next", partial(_setup, at))
    has_default = string_of(call.argument(1)) is not None
    values = call.contents(2 if has_default else 1)
    values = Obj({}, at.span) if is_nullish(values) else values
    if not isinstance(values, Obj) or values.rest or values.entries.keys() & _CHOOSE_OTHERWISE:
        return Unknown("its translation is chosen at run time", call.span)
    if not setup or not _is_modelled(setup):
        return Unknown("the way in which i18next is set up cannot be followed", call.span)
    separator = setup.separator("keySeparator", ".")
    own, key = _split(setup, f"{prefix}{separator or '.'}{given.text}" if prefix else given.text)
    chosen = _first_given(own, values.get("ns"), namespace, setup.get("defaultNS"), setup.get("ns"))
    if not isinstance(chosen, str):
        return unknown_from(chosen)
    catalogue = setup.catalogue(chosen or "translation")
    text = catalogue.find(at, key, separator)
    default = call.argument(1) if has_default else values.get("defaultValue")
    if text is None and is_undefined(default) and not _HOLES.search(key):
        return catalogue.missing(call, key)
    if text and string_of(text) == "" and not is_undefined(setup.get("returnEmptyString")):
        return Unknown("its translation is empty, so a setting decides what is shown", text.span)
    return catalogues.filled_in(call, text or default, _HOLES, partial(_value, setup, values))


def _is_modelled(setup: _Setup) -> bool:
    settings, holes = setup.settings, setup.get("interpolation")
    has_own_holes = isinstance(holes, Obj) and holes.entries.keys() & {"prefix", "suffix"}
    return isinstance(settings, Obj) and not (
        has_own_holes or settings.entries.keys() & _NOT_MODELLED
    )


def _split(setup: _Setup, key: str) -> tuple[str, str]:
    """A key that reads like a sentence has no namespace, whatever it holds."""
    separator = setup.separator("nsSeparator", ":")
    if not separator or separator not in key or re.search(r"[ ,?!;]", key):
        return "", key
    namespace, *rest = key.split(separator)
    return namespace, ".".join(rest)


def _value(setup: _Setup, values: Obj, name: str) -> Term:
    term, escapes = values.get(name), setup.at.member(setup.get("interpolation"), "escapeValue")
    is_raw = isinstance(escapes, Prim) and escapes.value is False
    if (
        isinstance(term, Prim)
        and term.value is not None
        and (is_raw or not _ESCAPED.search(term.text))
    ):
        return term
    return unknown_from(term)


def _use_translation(call: Call) -> Term:
    translate = _translator(call, call.first, call.at.member(call.argument(1), "keyPrefix"))
    parts = {"t": translate, "i18n": _instance(call)}
    unknown = Unknown("it is computed at run time", call.span)
    if syntax.field(syntax.in_context(*call.at.place)[1], "name").type == "array_pattern":
        return Arr([*parts.values(), unknown], call.span)
    return Obj({name: Entry.of(term) for name, term in parts.items()}, call.span, unknown)


def _backend(call: Call) -> Term:
    return Host("backend", call.span, inner=call.first if isinstance(call.first, Func) else None)


MODELS = [
    Model(
        ("i18next",),
        {
            "t": Function(lambda call: Translate(call, partial(_text, "", "")).called(call)),
            "use": Function(lambda call: _instance(call).method(call, "use")),
            "getFixedT": Function(lambda call: _instance(call).method(call, "getFixedT")),
            "createInstance": Function(_instance),
            "init": READS,
        },
    ),
    Model(
        ("react-i18next", "next-i18next", "i18next-vue"),
        {"useTranslation": Function(_use_translation)},
    ),
    Model(("i18next-resources-to-backend",), {"default": Function(_backend)}),
]
