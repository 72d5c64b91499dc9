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


def framework_of(project: Project, path: str) -> Framework | None:
    """By the package's own manifest: one above it may serve other packages."""
    if path.endswith(".astro"):
        return "Astro"
    root, declared = project.packages.root_of_file(path), project.packages.dependencies(path)
    own = (name for name in _PACKAGES if name in declared and is_inside(declared[name][1], root))
    return next(map(_PACKAGES.get, own), None)


def has_framework(machine: Machine) -> bool:
    def find() -> bool:
        paths = machine.project.paths
        samples = {(os.path.dirname(path), path.endswith(".astro")): path for path in paths}
        return any(framework_of(machine.project, path) for path in samples.values())

    return machine.once(machine.root.memo, "has framework", find, False)
