"""Whether a file's JSX is rendered by React, whose events and attributes are not the browser's."""

import re

from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

_REACT = ("react", "next", "gatsby", "@remix-run/react")
_OTHERS = ("solid-js", "vue", "@builder.io/qwik", "@qwik.dev/core", "@stencil/core", "hono/jsx")
_PRAGMA = re.compile(rb"@jsx(?:ImportSource)?\s+(?![Rr]eact\b|@emotion/)")


def is_react(project: Project, script: Script) -> bool:
    declared = project.packages.dependencies(script.file.path)
    imported = project.specifiers(script.file.path)
    # A bundler's alias may put Preact in the place of React.
    is_preact = any("preact" in name + version for name, (version, _) in declared.items())
    if is_preact or script.matches(_PRAGMA, script.root):
        return False
    if any(_is_from(name, (*_OTHERS, "preact")) for name in imported):
        return False
    if any(
        _is_from(name, _REACT) and syntax.imports_from_package(script, name) for name in imported
    ):
        return True
    return bool(declared.keys() & {*_REACT, "react-dom"}) and not declared.keys() & set(_OTHERS)


def _is_from(specifier: str, packages: tuple[str, ...]) -> bool:
    return any(f"{specifier}/".startswith(f"{package}/") for package in packages)
