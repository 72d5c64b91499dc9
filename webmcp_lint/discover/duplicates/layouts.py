"""Which files a framework renders around which pages, as it does by their names."""

import os
import re

from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project

_SCRIPT = r"\.[cm]?[jt]sx?"
_PAGES = r"(?:pages|routes|views|screens)/.+"
# A folder in the package, a layout in it, and the pages and layouts below it that the layout wraps.
_WRAPS = (
    # Next
    (r"/(?:src/)?app/(?:.+/)?", f"(?:layout|template){_SCRIPT}", f"(?:.+/)?page{_SCRIPT}"),
    (r"/(?:src/)?app/(?:.+/)?", f"layout{_SCRIPT}", f"(?:.+/layout|(?:.+/)?template){_SCRIPT}"),
    (r"/(?:src/)?pages/", f"_app{_SCRIPT}", f"(?!api/|_document).+{_SCRIPT}"),
    # React Router, Remix and TanStack Router
    (r".*/", rf"(?:root|entry\.client){_SCRIPT}", _PAGES),
    (r".*/routes/", f"__root{_SCRIPT}", f".+{_SCRIPT}"),
    # SvelteKit, where an `@` in a name leaves out any layout but the first
    (r".*/src/routes/", r"\+layout\.svelte", r"(?:.+/)?\+(?:page|layout).*\.svelte"),
    (r".*/routes/.+/", r"\+layout.*\.svelte", r"(?:.+/)?\+(?:page|layout)\.svelte"),
    # Nuxt and Vue Router
    (r".*/", r"[aA]pp\.vue", r"(?:pages|views|layouts)/.+\.vue"),
    (r"/(?:app/|src/)?", rf"plugins/[^/]+(?<!\.server){_SCRIPT}", r"(?:pages|layouts)/.+\.vue"),
    (r".*/pages/.+", r"\.vue", r"/.+\.vue"),
    # Angular's root component, and the script that starts an app
    (r".*/app/", r"app(?:\.component)?\.ts", _PAGES),
    (r"/src/", rf"(?:main|hooks\.client){_SCRIPT}", f"(?:app/)?{_PAGES}"),
)
_NUXT_LAYOUT = re.compile(r"(?P<folder>.*/)layouts/(?P<name>[^/]+)\.vue")
# React Router nests `a.b.tsx` in `a.tsx` or `a/route.tsx`. TanStack also nests folders.
_FLAT_ROUTE = re.compile(rf"(?P<folder>.*/routes/)(?P<name>.+?)(?:/route)?{_SCRIPT}")


def wraps(project: Project, layout: str, page: str) -> bool:
    root = project.packages.root_of_file(layout)
    outer, inner = (path.removeprefix(root).replace(os.sep, "/") for path in (layout, page))
    if layout == page:
        return False
    for folder, name, inside in _WRAPS:
        found = re.fullmatch(f"({folder}){name}", outer)
        if found and re.fullmatch(re.escape(found[1]) + f"(?:{inside})", inner):
            return not _leaves_layouts(project, layout, page)
    if found := _NUXT_LAYOUT.fullmatch(outer):
        return (
            inner.startswith(found["folder"] + "pages/")
            and _layout_of(project, page) == found["name"]
        )
    above, below = _FLAT_ROUTE.fullmatch(outer), _FLAT_ROUTE.fullmatch(inner)
    if above and below and above["folder"] == below["folder"] and _has_outlet(project, layout):
        return below["name"].startswith((above["name"] + ".", above["name"] + "/"))
    return False


def _leaves_layouts(project: Project, layout: str, page: str) -> bool:
    """A SvelteKit layout between the two starts anew from one further out."""
    if os.path.basename(os.path.dirname(layout)) == "routes" or not layout.endswith(".svelte"):
        return False
    resets = (os.path.dirname(p) + os.sep for p in project.paths if "+layout@" in p and p != layout)
    return any(page.startswith(folder) and not layout.startswith(folder) for folder in resets)


def _has_outlet(project: Project, path: str) -> bool:
    scripts = project.scripts_naming("Outlet", [path])
    return any(
        syntax.call_of(script, name) for script in scripts for name in script.words("Outlet")
    )


def _layout_of(project: Project, page: str) -> str | None:
    """The one that a Nuxt page names in `definePageMeta`. None for no layout, or a computed one."""
    if "nuxt" not in project.packages.dependencies(page):
        return None
    for script in project.scripts_naming("definePageMeta", [page]):
        calls = (syntax.call_of(script, name) for name in script.words("definePageMeta"))
        for key in (key for call in calls if call for key in script.words("layout", call)):
            return syntax.string_value(script, syntax.field(script.parent(key) or key, "value"))
    return "default"
