"""Which framework renders a package on the server."""

import os

from webmcp_lint.evaluate import Machine
from webmcp_lint.model.server import Framework
from webmcp_lint.source.project import Project
from webmcp_lint.source.walk import is_inside

# One that is listed earlier may have a later one among its dependencies.
_PACKAGES: dict[str, Framework] = {
    "astro": "Astro",
    "nuxt": "Nuxt",
    "@sveltejs/kit": "SvelteKit",
    "@react-router/dev": "React Router",
    "@remix-run/dev": "Remix",
    "next": "Next",
}
# Their config names them too.
_CONFIGURED = ("nuxt", "next")


def framework_of(project: Project, path: str) -> Framework | None:
    """By the package's own files: a manifest above it may serve other packages."""
    if path.endswith(".astro"):
        return "Astro"
    root, declared = project.packages.root_of_file(path), project.packages.dependencies(path)
    own = (name for name in _PACKAGES if name in declared and is_inside(declared[name][1], root))
    name = next(own, None) or next((n for n in _CONFIGURED if _has_config(project, root, n)), "")
    return _PACKAGES.get(name)


def _has_config(project: Project, root: str, name: str) -> bool:
    paths = (os.path.join(root, f"{name}.config{ending}") for ending in (".js", ".mjs", ".ts"))
    return any(path in project.paths for path in paths)


def has_framework(machine: Machine) -> bool:
    def find() -> bool:
        paths = machine.project.paths
        samples = {(os.path.dirname(path), path.endswith(".astro")): path for path in paths}
        return any(framework_of(machine.project, path) for path in samples.values())

    return machine.once(machine.root.memo, "has framework", find, False)
