"""Which row of the table of libraries a name stands for."""

from collections.abc import Sequence

from webmcp_lint.evaluate import Outside, Term
from webmcp_lint.model.libraries import LIBRARIES, Library
from webmcp_lint.source.packages import Packages


class Libraries:
    def __init__(self, packages: Packages, declared: Sequence[Library]) -> None:
        self.rows = (*declared, *LIBRARIES)
        self._packages = packages

    def find(self, term: Term, path: str) -> Library | None:
        """A global counts where a Nuxt module supplies it."""
        if not isinstance(term, Outside):
            return None
        for row in self.rows:
            if row.export != (term.name or "default") and f"default.{row.export}" != term.name:
                continue
            if not term.module:
                if row.auto_import in self._packages.dependencies(path):
                    return row
            elif _is_package(term.module, row.package):
                major = self._packages.major_version(path, row.package) if row.majors else None
                if row.majors is None or (major is not None and major in row.majors):
                    return row
        return None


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
