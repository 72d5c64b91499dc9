"""The Laravel application around a view: its folders, its configuration and its other views."""

import os
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any

from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.source.blade import functions, providers
from webmcp_lint.source.blade.php import Code
from webmcp_lint.source.blade.scope import Scope
from webmcp_lint.source.blade.statements import value_of_file
from webmcp_lint.source.blade.template import Part, parse
from webmcp_lint.source.blade.translations import Translator
from webmcp_lint.source.blade.values import NotKnownError, Opaque, Text, Value, string
from webmcp_lint.source.project import Project
from webmcp_lint.source.walk import folders_above, is_inside

SUFFIX = ".blade.php"
STEPS_PER_VIEW = 50_000
_STEPS_PER_FILE = 500_000
_FOLDERS = {"base_path": "", "resource_path": "resources", "app_path": "app"}


class TooCostlyError(Exception):
    """A view takes more steps than `STEPS_PER_VIEW`, or is nested too deeply."""


def application_of(project: Project, view: str, memo: dict[Hashable, Any]) -> "Application":
    key = "laravel", *_folders_of(project, view)
    if key not in memo:
        memo[key] = Application(project, *key[1:])
    found: Application = memo[key]
    return found


def _folders_of(project: Project, view: str) -> tuple[str, str]:
    """The root of the application or package that has the view, and its folder of views."""
    above: list[str] = []
    for folder in folders_above(os.path.dirname(view)):
        if above and project.packages.is_too_wide(folder):
            break
        above.append(folder)
        if os.path.exists(os.path.join(folder, ".git")):
            break
    named = [folder for folder in above if os.path.basename(folder).lower() == "views"]
    usual = [f for f in named if os.path.basename(os.path.dirname(f)).lower() == "resources"]
    package = project.packages.root_of_file(view)
    views = next(iter(usual + named), None)

    def having(*names: str) -> Iterator[str]:
        exists = project.store.exists
        return (f for f in above if any(exists(os.path.join(f, name)) for name in names))

    candidates = (
        *having("artisan", "config/app.php"),
        *(os.path.dirname(os.path.dirname(folder)) for folder in usual[:1]),
        *having("composer.json"),
        package,
    )
    return candidates[0], views or package


class Application:
    def __init__(self, project: Project, root: str, views: str) -> None:
        self.project = project
        self.root = root
        self.steps_left = STEPS_PER_VIEW
        self._views = list(dict.fromkeys([os.path.join(root, "resources", "views"), views]))
        self._templates: dict[SourceFile, list[Part]] = {}
        self._values: dict[str, Value] = {}
        self._translator = Translator(self)
        # `env()` gives its default only in the configuration, which says what is usual.
        self._is_configuring = False

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooCostlyError

    def is_shared(self, name: str) -> bool:
        return name in self._shared

    def call(self, name: str, given: list[Value], span: Span) -> Value:
        if name == "trans" and given:
            return self._translator.get(given, span)
        if name == "env" and self._is_configuring and len(given) == 2:
            return given[1]
        if name in _FOLDERS:
            path = "".join(map(string, given[:1])).lstrip("/")
            return Text.of(os.path.join(self.root, _FOLDERS[name], path), span)
        return functions.call(name, given, span)

    def exists(self, path: str) -> bool:
        return self.project.store.exists(path)

    def file(self, path: str) -> SourceFile | None:
        return self.project.store.file(path) if self.exists(path) else None

    def required(self, path: str, span: Span, is_configuration: bool = False) -> Value:
        """What a PHP file returns. Null if there is no such file."""
        if path not in self._values and self.exists(path):
            self._values[path] = Opaque.at(span)
            if file := self.file(path):
                steps, self.steps_left = self.steps_left, _STEPS_PER_FILE
                self._is_configuring = is_configuration
                try:
                    self._values[path] = value_of_file(Code.of_file(file), Scope(self, {}, True))
                finally:
                    self.steps_left, self._is_configuring = steps, False
        return self._values.get(path)

    def template(self, file: SourceFile) -> list[Part]:
        if file not in self._templates:
            self._templates[file] = parse(Span(file, 0, len(file.data)))
        return self._templates[file]

    def view(self, name: str) -> SourceFile | None:
        namespace, _, name = name.rpartition("::")
        if not namespace:
            return self._first(self._views, [name])
        published = [os.path.join(folder, "vendor", namespace) for folder in self._views]
        return self._first([*published, *self._view_hints.get(namespace, [])], [name])

    def anonymous_component(self, tag: str) -> SourceFile | None:
        namespace, colons, name = tag.rpartition("::")
        if namespace in self._class_namespaces:
            return None
        names = [name, f"{name}.index", f"{name}.{name.rpartition('.')[2]}"]
        found = (self.view(f"{namespace}{colons}components.{each}") for each in names)
        paths = self._component_paths
        folders = paths.get(namespace, []) if namespace else [f for k in paths for f in paths[k]]
        return next(filter(None, found), None) or self._first(folders, names)

    def name_of(self, path: str) -> str | None:
        """The dotted name by which other views know this one."""
        folder = next((folder for folder in self._views if is_inside(path, folder)), None)
        return folder and os.path.relpath(path, folder).removesuffix(SUFFIX).replace(os.sep, ".")

    def hints(self, method: str) -> dict[str, list[str]]:
        """The folders that calls such as `loadViewsFrom(folder, namespace)` give.

        An empty one stands for a folder that is not known.
        """
        found: dict[str, list[str]] = {}
        for given in providers.calls_of(self.project, self, (method,)):
            folder, namespace = providers.strings(given)
            if namespace is not None:
                path = os.path.normpath(folder) if folder and os.path.isabs(folder) else ""
                found.setdefault(namespace, []).append(path)
        return found

    def _first(self, folders: list[str], names: list[str]) -> SourceFile | None:
        if any("\0" in name or len(name) > 200 for name in names):
            raise NotKnownError
        tails = [name.replace(".", os.sep).lstrip(os.sep) + SUFFIX for name in names]
        paths = (os.path.join(f, tail) for f in takewhile(bool, folders) for tail in tails)
        return next(filter(None, map(self.file, paths)), None)

    @cached_property
    def _shared(self) -> set[str]:
        return providers.shared_names(self.project, self)

    @cached_property
    def _view_hints(self) -> dict[str, list[str]]:
        return self.hints("loadViewsFrom")

    @cached_property
    def _component_paths(self) -> dict[str, list[str]]:
        return self.hints("anonymousComponentPath")

    @cached_property
    def _class_namespaces(self) -> set[str | None]:
        calls = providers.calls_of(self.project, self, ("componentNamespace",))
        return {providers.strings(given)[1] for given in calls} - {""}
