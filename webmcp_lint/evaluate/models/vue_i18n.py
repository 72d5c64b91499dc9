"""vue-i18n and Nuxt's module for it: `t` gives the text of the default locale."""

import re
from functools import partial

from webmcp_lint.evaluate.core.frames import Binding, Point
from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import Host, Obj, Prim, Term, is_nullish, string_of
from webmcp_lint.evaluate.models import catalogues
from webmcp_lint.evaluate.models.catalogues import Catalogue, Translate
from webmcp_lint.evaluate.models.searches import calls_named, first_argument_of
from webmcp_lint.model.values import Unknown

_PACKAGES = ("vue-i18n", "petite-vue-i18n", "@nuxtjs/i18n")
# Plain arguments, and then literals, links to other keys, plural forms and escapes.
_HOLES = re.compile(r"\{\s*(\w+)\s*\}|[{}@|\\]")
_ADD_TEXTS = ("setLocaleMessage", "mergeLocaleMessage")


class _Composer(Host):
    """What `useI18n` or `createI18n` gives."""

    def member(self, at: Point, name: str) -> Term:
        if name == "t":
            return Translate(Call(at, Binding()), _text)
        return self if name == "global" else self.unknown()


def _composer(call: Call) -> Term:
    project, path = call.at.machine.project, call.span.file.path
    document, settings = project.document(path), call.contents(0)
    tags = document.markup.tags if document and document.markup else []
    has_own = isinstance(settings, Obj) and {"messages", "locale"} & settings.entries.keys()
    if has_own or any(tag.name == "i18n" and not tag.parent for tag in tags):
        return Unknown("its component has translations of its own", call.span)
    return _Composer("vue-i18n", call.span)


def _supplied(call: Call) -> Term:
    """The same name is a store in Svelte, and may be any plug-in's in Vue."""
    names = call.at.machine.project.packages.dependencies(call.span.file.path)
    if any(name in names for name in _PACKAGES):
        return _composer(call._replace(given=Binding()))
    return Unknown("a plug-in supplies it at run time", call.span)


def _global_t(call: Call) -> Term:
    return call.at.machine.call(call.at, call.at.member(_supplied(call), "t"), call.given)


def _auto_imported(call: Call) -> Term:
    supplied = _supplied(call)
    return _composer(call) if isinstance(supplied, Host) else supplied


def _catalogue(at: Point) -> Catalogue:
    """With several set-ups, such as a server's and a browser's, they must agree."""
    made = list(calls_named(at, "createI18n"))
    is_open = any(any(calls_named(at, name)) for name in _ADD_TEXTS)
    languages, *others = dict.fromkeys(map(_languages, made)) or [()]
    tables: list[Term] = []
    for call in made[:1]:
        messages = call.member(first_argument_of(call), "messages")
        found = (call.member(messages, name) for name in languages or ["en"])
        tables = [table for table in found if not is_nullish(table)]
        if tables and not others and not isinstance(tables[0], Unknown):
            return Catalogue(tables, is_open or len(made) > 1)
    usual = catalogues.in_usual_place(at, languages or catalogues.default_locale(at) or ["en"])
    return Catalogue([usual], is_open) if usual and not others else catalogues.no_texts(at, tables)


def _languages(made: Point) -> tuple[str, ...]:
    settings = first_argument_of(made)
    return catalogues.languages_in(
        made.member(settings, key) for key in ("locale", "fallbackLocale")
    )


def _text(call: Call, key: Prim) -> Term:
    at, given = call.at, call.argument(1)
    catalogue = catalogues.once_a_package(at, "vue-i18n", partial(_catalogue, at))
    if catalogue is None or call.arity > 2:
        return Unknown("its translation is chosen at run time", call.span)
    text = catalogue.find(at, key.text)
    if text is None and string_of(given) is None:
        return catalogue.missing(call, key.text)
    return catalogues.filled_in(call, text or given, _HOLES, partial(at.member, given))


MODELS = [
    Model(
        _PACKAGES,
        {
            "useI18n": Function(_composer),
            "createI18n": Function(lambda call: _Composer("vue-i18n", call.span)),
        },
    ),
    Model(functions={"$t": Function(_global_t)}),
    Model(("@nuxtjs/i18n",), {"useI18n": Function(_auto_imported)}, is_ambient=True),
]
