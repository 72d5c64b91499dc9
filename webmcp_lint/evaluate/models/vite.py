"""Vite's `import.meta.glob`."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from webmcp_lint.evaluate.core.hooks import Call, Function, Model
from webmcp_lint.evaluate.core.terms import (
    Arr,
    Entry,
    Host,
    Lazy,
    Module,
    Obj,
    Term,
    is_undefined,
    string_of,
    truth,
)
from webmcp_lint.model.paths import path_from
from webmcp_lint.model.values import Unknown
from webmcp_lint.source.kinds import is_json, is_source
from webmcp_lint.source.project import Project
from webmcp_lint.source.walk import files_under


class _Loader(Host):
    """What stands for a module that is not loaded eagerly."""

    type_name = "function"
    is_callable = True

    def __init__(self, path: str, module: Lazy) -> None:
        super().__init__("loader", module.span, path)
        self._module = module

    def called(self, call: Call) -> Term:
        return self._module.get()


def _glob(call: Call) -> Term:
    span, project = call.span, call.at.machine.project
    given, settings = call.contents(0), call.contents(1)
    settings = Obj({}, span) if is_undefined(settings) else settings
    patterns = [
        string_of(item) or "" for item in (given.items if isinstance(given, Arr) else [given])
    ]
    is_read = isinstance(settings, Obj) and settings.entries.keys() <= {"eager", "import"}
    paths = _matching(project, patterns, span.file.path) if is_read else None
    if paths is None or not isinstance(settings, Obj):
        return Unknown("its modules are chosen when the site is built", span)

    def module(path: str) -> Term:
        if not is_source(path) and not is_json(path):
            return Unknown(f"{os.path.basename(path)} is not read", span)
        name = string_of(settings.get("import"))
        return (
            call.at.member(Module(path, span), name) if name and name != "*" else Module(path, span)
        )

    is_relative = all(pattern.startswith((".", "!")) for pattern in patterns)
    start = os.path.dirname(span.file.path) if is_relative else _root(project, span.file.path)
    result = Obj({}, span)
    for path in paths:
        key = path_from(start, path).replace(os.sep, "/")
        key = key if key.startswith("../") else f"./{key}" if is_relative else f"/{key}"
        lazy = Lazy(partial(module, path), span)
        is_eager = truth(settings.get("eager"))
        result.entries[key] = Entry(span, lazy if is_eager else Lazy.of(_Loader(path, lazy)), span)
    return result


def _root(project: Project, importer: str) -> str:
    return project.packages.root_of_file(importer)


def _matching(project: Project, patterns: list[str], importer: str) -> list[str] | None:
    from wcmatch import glob

    found: set[str] = set()
    for pattern in sorted(patterns, key=lambda pattern: pattern.startswith("!")):
        bare = pattern.removeprefix("!")
        fixed = re.split(r"[*?{[]|[!@+]\(", bare)[0].rpartition("/")[0]
        if bare.startswith("**") and pattern != bare:
            folder, rest = Path(importer).anchor, bare
        elif place := _folder(project, fixed, importer) if "/" in bare else None:
            folder, rest = place, bare[len(fixed) + 1 :]
        else:
            return None
        flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | (glob.DOTGLOB if pattern != bare else 0)
        if pattern == bare:
            found |= project.memo.on_disk(_on_disk, folder, rest, flags)
        else:
            found -= _among(found, folder, rest, flags)
    return sorted(found - {importer})


def _on_disk(folder: str, pattern: str, flags: int) -> set[str]:
    return _among(files_under(folder), folder, pattern, flags)


def _among(paths: Iterable[str], folder: str, pattern: str, flags: int) -> set[str]:
    from wcmatch import glob

    return {p for p in paths if glob.globmatch(path_from(folder, p), pattern, flags=flags)}


def _folder(project: Project, fixed: str, importer: str) -> str | None:
    if fixed.startswith("."):
        return os.path.normpath(os.path.join(os.path.dirname(importer), fixed))
    if fixed.startswith("/") or not fixed:
        return os.path.normpath(_root(project, importer) + fixed)
    resolver, name = project.resolver, f"{fixed}/"
    folders = (*resolver.candidates(name, importer), *resolver.guessed(name, importer))
    return next(map(os.path.normpath, filter(project.store.is_folder, folders)), None)


MODELS = [Model(functions={"import.meta.glob": Function(_glob)})]
