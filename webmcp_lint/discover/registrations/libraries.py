"""Which row of the table of libraries a name stands for."""

from collections.abc import Sequence

from webmcp_lint.evaluate import Outside, Term
from webmcp_lint.model.libraries import BEHAVIOURS, LIBRARIES, Library
from webmcp_lint.source.project import Project


class Libraries:
    def __init__(self, project: Project, declared: Sequence[Library]) -> None:
        self.rows = (*declared, *LIBRARIES)
        self._declared = declared
        self._project = project

    def find(self, term: Term, path: str) -> Library | None:
        """A global counts where a Nuxt module supplies it."""
        if not isinstance(term, Outside):
            return None
        for row in self.rows:
            if row.export != (term.name or "default") and f"default.{row.export}" != term.name:
                continue
            if term.module:
                is_meant = _is_package(term.module, row.package)
            else:
                is_meant = row.auto_import in self._project.packages.dependencies(path)
            if is_meant:
                return self._as_installed(row, path)
        return None

    def _as_installed(self, row: Library, path: str) -> Library:
        """What the config says of a package stands in the place of the table."""
        if row.package not in BEHAVIOURS or row in self._declared:
            return row
        return row.at_version(self._project.version_of(row.package, path))


def _is_package(module: str, package: str) -> bool:
    """A subpath counts, and so does a scoped release of a package that has no scope."""
    unscoped = module.partition("/")[2] if module.startswith("@") else ""
    return package in (module, unscoped) or module.startswith(f"{package}/")


def marker_of(row: Library) -> bytes:
    """A word that any file which uses the library must hold."""
    if row.export == "default":
        return row.package.encode()
    if row.export == "form":
        return (row.key or row.export).encode()
    return row.export.encode()
