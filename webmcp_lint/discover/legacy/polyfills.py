"""Which polyfills a package loads, and in which versions."""

from collections.abc import Iterator

from webmcp_lint.model import standard
from webmcp_lint.model.behaviours import rows_for
from webmcp_lint.model.libraries import BROUGHT_POLYFILL, POLYFILLS
from webmcp_lint.model.polyfills import Polyfill
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.versions import Version, version_in_address
from webmcp_lint.source import syntax
from webmcp_lint.source.addresses import Load
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

_OLD_NAMES = ("unregister", "executeTool", standard.CONFIRM, *standard.OLD_METHODS)
_DEFINES = ("method_definition", "pair", "object", "function_declaration", *syntax.FIELDS)


def names_defined(scripts: list[Script]) -> Iterator[str]:
    """The old names that a home-made polyfill has methods for."""
    for name in _OLD_NAMES:
        tokens = ((script, token) for script in scripts for token in script.words(name))
        if any((script.parent(token) or token).type in _DEFINES for script, token in tokens):
            yield name


def published_polyfills(project: Project, root: str, path: str) -> Iterator[Polyfill]:
    """`path` is any file of the package at `root`."""
    dependencies = project.packages.dependencies(path)
    for package in POLYFILLS:
        longer = [other for other in POLYFILLS if package in other and other != package]
        loads = [
            load
            for load in project.loads_of(package, root)
            if not any(other in load.address for other in longer)
        ]
        yield from (_loaded(project, package, load) for load in loads)
        if package in dependencies and not loads:
            yield _at_version(package, project.version_of(package, path))
    for name in dependencies:
        # A fork, of which only its kind is known.
        if name not in POLYFILLS and any(package in name for package in POLYFILLS):
            yield Polyfill(name, Version())


def brought_by_hooks(tools: list[Tool]) -> tuple[Polyfill, ...]:
    libraries = {tool.library.package: tool.library for tool in tools if tool.library}
    return tuple(
        Polyfill(library.package, library.version, BROUGHT_POLYFILL)
        for library in libraries.values()
        if library.behaviour.brings_polyfill
    )


def _loaded(project: Project, package: str, load: Load) -> Polyfill:
    path = load.span.file.path
    is_installed = f"{load.address}/".rpartition("node_modules/")[2].startswith(f"{package}/")
    version = version_in_address(load.address, package) or (
        project.version_of(package, path) if is_installed else Version()
    )
    return _at_version(package, version)._replace(
        span=load.span if load.runs_it else None,
        pages=project.pages.loading(path),
        is_conditional=load.is_conditional,
    )


def _at_version(package: str, version: Version) -> Polyfill:
    return Polyfill(package, version, tuple(rows_for(version, POLYFILLS[package])))
