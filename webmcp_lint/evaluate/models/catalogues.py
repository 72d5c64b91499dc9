"""What the models of translation libraries share: finding a language's texts, and reading one."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from webmcp_lint.evaluate.core.frames import Point
from webmcp_lint.evaluate.core.hooks import Call
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Host,
    Module,
    Obj,
    Prim,
    Term,
    Translated,
    is_undefined,
    mapped,
    options,
    string_of,
    unknown_from,
)
from webmcp_lint.evaluate.language.text import concatenate
from webmcp_lint.evaluate.models.searches import tokens_named
from webmcp_lint.evaluate.modules.imports import as_object, export, exports_of
from webmcp_lint.model.values import Translation, Unknown
from webmcp_lint.source.kinds import is_json

T = TypeVar("T")

_HOMES = ("", "src", "app", "public", "static", "i18n", "src/i18n", "src/assets", "src/lib")
_FOLDERS = ("locales", "locale", "messages", "lang", "translations", "i18n")


class Translate(Host):
    """A library's `t`. `text` is given the call and one key."""

    type_name = "function"
    is_callable = True

    def __init__(self, call: Call, text: Callable[[Call, Prim], Term]) -> None:
        super().__init__("translate", call.span)
        self._text = text

    def called(self, call: Call) -> Term:
        def text(key: Term) -> Term:
            return (
                self._text(call, key)
                if isinstance(key, Prim) and string_of(key)
                else unknown_from(key)
            )

        return mapped(call.first, text)


class Catalogue(NamedTuple):
    """The tables in which a key is looked for, in order."""

    tables: Sequence[Term]
    # Other code may add texts, so a key that is not here may still have one.
    is_open: bool = False

    def find(self, at: Point, key: str, separator: str = ".") -> Term | None:
        """None if the key is missing."""
        found = (_inside(at, table, key, separator) for table in self.tables)
        later = Unknown("its translation may be added at run time", at.span)
        return next(filter(None, found), later if self.is_open else None)

    def missing(self, call: Call, shown: str) -> Term:
        """The key, as the library shows it in the place of a text."""
        file = self.tables[0].span.file.path if self.tables else call.span.file.path
        return Translated(shown, call.first.span, Translation(call.span, file))


def no_texts(at: Point, tables: Sequence[Term] = ()) -> Catalogue:
    """`tables` are those that the set-up names. A JSON file that cannot be read says why."""
    if tables and isinstance(tables[0], Unknown) and is_json(tables[0].span.file.path):
        return Catalogue([tables[0]])
    return Catalogue([Unknown("the file of its default language was not found", at.span)])


def _inside(at: Point, table: Term, key: str, separator: str) -> Term | None:
    """A key of a table may itself hold the separator."""
    if isinstance(table, Module):
        table = texts_in(at, table.path)
    if not isinstance(table, Obj):
        return None if isinstance(table, Prim) else unknown_from(table)
    now = table if is_json(table.span.file.path) else at.contents(table)
    assert isinstance(now, Obj)
    pieces = key.split(separator) if separator else [key]
    for count in range(1, len(pieces) + 1):
        head, rest = separator.join(pieces[:count]), separator.join(pieces[count:])
        if head in now.entries:
            found = _inside(at, now.get(head), rest, separator) if rest else now.get(head)
            if found is not None:
                return found
    return now.rest


def filled_in(call: Call, text: Term, holes: re.Pattern[str], value: Callable[[str], Term]) -> Term:
    """A hole whose first group is empty is syntax that is not modelled."""
    written = string_of(text)
    if written is None:
        return unknown_from(text)
    pieces: list[Term] = []
    for position, piece in enumerate(holes.split(written)):
        term = Prim(piece, text.span) if position % 2 == 0 else piece and value(piece)
        if not term or any(map(is_undefined, options(term))):
            return Unknown("its translation is put together at run time", text.span)
        pieces.append(term)

    def marked(found: Term) -> Term:
        if not isinstance(found, Prim):
            return found
        return Translated(found.text, text.span, Translation(call.span))

    return mapped(concatenate(pieces, text.span), marked)


def texts_in(at: Point, path: str) -> Term:
    if is_json(path) or "default" in exports_of(at.machine, path).names:
        return export(at, path, "default")
    return as_object(at, Module(path, at.span))


def in_usual_place(at: Point, languages: Sequence[str], namespace: str = "") -> Term | None:
    """Where the set-up does not name the file: the only one that is named for the language."""
    project = at.machine.project
    root = project.packages.root_of_file(at.script.file.path)

    def folders() -> list[str]:
        paths = (os.path.join(root, home, name) for home, name in product(_HOMES, _FOLDERS))
        return sorted({os.path.normpath(path) for path in paths if project.store.is_folder(path)})

    places: list[str] = at.machine.once(at.machine.root.memo, ("locales", root), folders, [])
    for language in languages:
        names = [os.path.join(language, namespace)] if namespace else []
        names += [language] if namespace in ("", "translation") else []
        stems = (os.path.join(*pair) for pair in product(places, names))
        files = (stem + ending for stem, ending in product(stems, (".json", ".ts", ".js")))
        if found := list(filter(project.store.exists, files)):
            return texts_in(at, found[0]) if len(found) == 1 else None
    return None


def once_a_package(at: Point, library: str, read: Callable[[], T]) -> T | None:
    """How the library is set up in the point's package. None if that costs too much to read."""
    machine = at.machine
    key = library, machine.project.packages.root_of_file(at.script.file.path)
    return machine.aside(lambda: machine.once(machine.root.memo, key, read, None), at.script)


def default_locale(at: Point) -> list[str]:
    """What the package gives as its `defaultLocale`, if it gives just one."""
    holders = ((f, f.script.parent(token)) for f, token in tokens_named(at, "defaultLocale"))
    values = ((f, node.child_by_field_name("value")) for f, node in holders if node)
    found = {text for f, node in values if node and (text := string_of(f.ask(node)))}
    return [*found] if len(found) == 1 else []


def languages_in(settings: Iterable[Term]) -> tuple[str, ...]:
    """Each language, and then the same without its region. A setting may list several."""
    given = (term.get("default") if isinstance(term, Obj) else term for term in settings)
    terms = (item for term in given for item in (term.items if isinstance(term, Arr) else [term]))
    names = filter(None, map(string_of, terms))
    return tuple(dict.fromkeys(part for name in names for part in (name, name.partition("-")[0])))
