"""Which row of the table of libraries a name stands for."""

from collections.abc import Sequence

from webmcp_lint.model.libraries import LIBRARIES, Library
from webmcp_lint.source.packages import Packages


class Libraries:
    def __init__(self, packages: Packages, declared: Sequence[Library]) -> None:
        self.rows = (*declared, *LIBRARIES)
        self._packages = packages

    def find(self, module: str, export: str, path: str) -> Library | None:
        """`module` is empty for a global, which a Nuxt module may supply."""
        for row in self.rows:
            if row.export != (export or "default") and f"default.{row.export}" != export:
                continue
            if not module:
                if row.auto_import in self._packages.dependencies(path):
                    return row
            elif _is_package(module, row.package):
                major = self._packages.major_version(path, row.package) if row.majors else None
                if row.majors is None or (major is not None and major in row.majors):
                    return row
        return None


def _is_package(module: str, package: str) -> bool:
    """A subpath counts, and so does a scoped release of a package that has no scope."""
    unscoped = module.partition("/")[2] if module.startswith("@") else ""
    return package in (module, unscoped) or module.startswith(f"{package}/")
