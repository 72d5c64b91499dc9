"""`__()` and `trans()`, read from the files of the default language."""

import json
import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from webmcp_lint.model import limits
from webmcp_lint.model.spans import SourceFile, Span, decode
from webmcp_lint.model.values import Translation
from webmcp_lint.source.blade.printing import printed
from webmcp_lint.source.blade.providers import calls_of
from webmcp_lint.source.blade.values import (
    Array,
    Either,
    Item,
    NotKnownError,
    Opaque,
    Piece,
    Text,
    Value,
    array,
    key_of,
    size,
    string,
)

if TYPE_CHECKING:
    from webmcp_lint.source.blade.application import Application

_KEY = re.compile(r"(?:([\w.-]+)::)?([\w/-]{1,200})(?:\.(\S*\w))?")
_LOCALE = re.compile(r"[\w@-]{1,40}")
_JSON_STRING = re.compile(rb'"(?:[^"\\]|\\.)*"(\s*:)?')
# The framework has texts of its own for these.
_BUILT_IN_GROUPS = ("auth", "pagination", "passwords", "validation")
# With one of these, a key that no file has may be in the database.
_LOADERS = re.compile(rb'"[\w-]+/laravel-translation(?:-loader|-manager)?"')
_ADDS_TEXTS = ("useLangPath", "addLines", "addJsonPath", "handleMissingKeysUsing")
_Spend = Callable[[int], None]


class UnreadError(Exception):
    """Its argument says why a text cannot be known."""


class Translator:
    def __init__(self, application: "Application") -> None:
        self._application = application
        self._is_folder = application.project.store.is_folder
        self._json: dict[str, dict[str, Value]] = {}

    def get(self, given: list[Value], span: Span) -> Value:
        key, replacements, locale = (*given, None, None)[:3]
        if isinstance(key, Either):
            one, other = (self.get([option, *given[1:]], span) for option in key.options)
            return Either((one, other), key.span)
        if not isinstance(key, Text) or key.known is None:
            return Opaque.at(span, "text", "its translation key is made at run time")
        try:
            line = self._line(key, string(locale), span)
        except UnreadError as error:
            return Opaque.at(span, "text", str(error))
        return _replaced(line, array(replacements or Array({})), self._application.spend)

    @cached_property
    def _folder(self) -> str:
        older = os.path.join(self._application.root, "resources", "lang")
        return older if self._is_folder(older) else os.path.join(self._application.root, "lang")

    @cached_property
    def _namespaces(self) -> dict[str, list[str]]:
        return self._application.hints("loadTranslationsFrom")

    @cached_property
    def _json_folders(self) -> list[str]:
        return self._application.hints("loadJsonTranslationsFrom").get("", [])

    def _locale(self, key: str, span: Span) -> str:
        path = os.path.join(self._application.root, "config", "app.php")
        try:
            item = array(self._application.required(path, span, True) or Array({})).items.get(key)
            return string(item.value) if item else "en"
        except NotKnownError:
            raise UnreadError(f"`{key}` in config/app.php cannot be read") from None

    def _line(self, key: Text, locale: str, span: Span) -> Value:
        name, locale = string(key), locale or self._locale("locale", span)
        if not _LOCALE.fullmatch(locale):
            raise UnreadError("its language is not known")
        if line := self._in_json(name, locale):
            return _marked(line, Translation(span), self._application.spend)
        parsed = _KEY.fullmatch(name)
        if parsed is None:
            return key
        namespace, group, item = parsed.groups()
        locales = [locale, self._locale("fallback_locale", span)]
        for each in filter(_LOCALE.fullmatch, locales):
            for folder in self._folders(namespace):
                path = os.path.join(folder, each, f"{group.lstrip('/')}.php")
                line = _lookup(self._application.required(path, span), item)
                if isinstance(line, Opaque):
                    raise UnreadError(f"its text in {each}/{group}.php is computed at run time")
                if isinstance(line, Text | Either) or (isinstance(line, Array) and line.items):
                    return _marked(line, Translation(span), self._application.spend)
        if not item:
            return key
        lacking = self._lacking(namespace, group, locale)
        return Text(
            (Piece(name.encode(), key.pieces[0].span, translation=Translation(span, lacking)),)
        )

    def _folders(self, namespace: str | None) -> list[str]:
        """Those of the PHP files, the one that wins first."""
        added = self._namespaces.get(namespace or "", [])
        found = [folder for folder in dict.fromkeys(added) if self._is_folder(folder)]
        if "" in added or len(found) > 1:
            raise UnreadError("a service provider decides at run time where its text is")
        if namespace:
            return [os.path.join(self._folder, "vendor", namespace), *found]
        return [*found, self._folder]

    def _lacking(self, namespace: str | None, group: str, locale: str) -> str:
        """The file that should have the key, if no text can come from anywhere else."""
        application = self._application
        if namespace and namespace not in self._namespaces:
            raise UnreadError(f"the translations of `{namespace}` are not part of the project")
        if not namespace and group in _BUILT_IN_GROUPS:
            raise UnreadError("its text may come from Laravel's own translations")
        if self._has_other_sources:
            raise UnreadError("its text may be loaded at run time")
        folder = os.path.join(self._folders(namespace)[-1], locale)
        # A package's own folder is no application's, whose files would have the key.
        is_package = not namespace and any(self._folder in f for f in self._namespaces.values())
        if is_package or not (self._is_folder(folder) or application.exists(f"{folder}.json")):
            raise UnreadError(f"the translation files for `{locale}` were not found")
        return os.path.join(folder, f"{group}.php") if self._is_folder(folder) else f"{folder}.json"

    @cached_property
    def _has_other_sources(self) -> bool:
        application = self._application
        manifest = application.file(os.path.join(application.root, "composer.json"))
        return (
            bool(manifest and _LOADERS.search(manifest.data))
            or "" in self._json_folders
            or any(calls_of(application.project, application, _ADDS_TEXTS))
        )

    def _in_json(self, key: str, locale: str) -> Value:
        def line_in(folder: str) -> Value:
            path = os.path.join(folder, f"{locale}.json")
            if path not in self._json:
                self._json[path] = self._read_json(path)
            return self._json[path].get(key)

        if line := line_in(self._folder):
            return line
        found = [line for folder in self._json_folders if folder and (line := line_in(folder))]
        if len({line.known if isinstance(line, Text) else None for line in found}) > 1:
            raise UnreadError("several packages translate it, and the last to load wins")
        return found[0] if found else None

    def _read_json(self, path: str) -> dict[str, Value]:
        if not self._application.exists(path):
            return {}
        file = self._application.file(path)
        try:
            data = json.loads(decode(file.data).removeprefix("\ufeff")) if file else None
        except (ValueError, RecursionError):
            data = None
        if file is None or not isinstance(data, dict | list):
            raise UnreadError(f"{os.path.basename(path)} cannot be read as JSON")
        return _json_lines(file, data) if isinstance(data, dict) else {}


def _json_lines(file: SourceFile, data: dict[str, object]) -> dict[str, Value]:
    """Laravel passes over a text that is blank or null."""
    start = Span(file, 0, 0)
    lines: dict[str, Value] = {key: Opaque.at(start) for key, text in data.items() if text}
    key = None
    for found in _JSON_STRING.finditer(file.data):
        text = json.loads(decode(found[0].removesuffix(found[1] or b"")))
        if key and text and not found[1] and data.get(key) == text:
            lines[key] = Text.of(text, Span(file, *found.span()))
        key = text if found[1] else None
    return lines


def _lookup(lines: Value, item: str | None) -> Value:
    """`Arr::get`: a key may itself have dots in it."""
    if item is None or not isinstance(lines, Array):
        return lines if item is None or isinstance(lines, Opaque) else None
    span = next((found.key_span for found in lines.items.values()), None)
    if span is None:
        return None
    if whole := lines.items.get(key_of(Text.of(item, span))):
        return whole.value
    for segment in item.split("."):
        if not isinstance(lines, Array):
            return lines if isinstance(lines, Opaque) else None
        found = lines.items.get(key_of(Text.of(segment, span)))
        lines = found.value if found else None
    return lines


def _marked(line: Value, translation: Translation, spend: _Spend, depth: int = 0) -> Value:
    if depth > limits.VALUE_DEPTH:
        raise UnreadError("its texts are nested too deeply")
    if isinstance(line, Array):
        spend(len(line.items))
        return Array(
            {
                key: Item(at, _marked(value, translation, spend, depth + 1))
                for key, (at, value) in line.items.items()
            }
        )
    if isinstance(line, Text):
        return Text(tuple(piece._replace(translation=translation) for piece in line.pieces))
    return line


def _replaced(line: Value, replacements: Array, spend: _Spend) -> Value:
    if not replacements.items or not (text := string(line)):
        return line
    assert isinstance(line, Text)
    first = line.pieces[0]
    wanted: dict[str, list[Piece]] = {}
    for key, (span, value) in replacements.items.items():
        pieces = printed(value, span)
        name, known = str(key), Text(tuple(pieces)).known
        for change in (lambda word: word[:1].upper() + word[1:], str.upper):
            changed = Opaque.at(span) if known is None else Text.of(change(known), span)
            wanted[f":{change(name)}"] = printed(changed, span)
        wanted[f":{name}"] = pieces
    pattern = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
    found: list[Piece] = []
    for position, part in enumerate(re.split(f"({pattern})", text)):
        found += wanted[part] if position % 2 else [first._replace(data=part.encode())]
    spend(size(Text(tuple(found))))
    known = Text(tuple(found)).known
    return Text(tuple(found) if known is None else (first._replace(data=known.encode()),))
