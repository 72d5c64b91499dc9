"""The routes of React Router's framework mode, and of Remix."""

import re

from webmcp_lint.discover.server.entries.site import SCRIPT, Entry, Site
from webmcp_lint.discover.server.markup import is_for_the_browser
from webmcp_lint.discover.server.modules import exported_function
from webmcp_lint.source import syntax

_ROOT = f"app/root{SCRIPT}"
_FLAT_ROUTE = rf"app/routes/[^/]+(?:/route)?{SCRIPT}"
_MOVES_FILES = ("appDirectory", "ignoredRouteFiles", "rootDirectory")


def entry(site: Site, path: str) -> Entry | None:
    machine = site.machine
    configs = site.files(f"(?:react-router|remix|vite).config{SCRIPT}")
    lists = site.files(f"app/routes{SCRIPT}")
    if site.may_switch_off_ssr(configs) or site.has_word([*configs, *lists], *_MOVES_FILES):
        return None
    roots = site.files(_ROOT)
    routes = [*roots, *_listed(site, lists)]
    if not lists or site.has_word(lists, "flatRoutes"):
        routes += site.files(_FLAT_ROUTE)
    if not roots or path not in routes or is_for_the_browser(path):
        return None
    # Which of them lie around this one is not worked out, so each must let it through.
    outer = [r for r in routes if r != path and (r in roots or site.has_word([r], "Outlet"))]
    outer = [] if path in roots else outer
    components = [exported_function(machine, route) for route in outer]
    layout = exported_function(machine, roots[0], "Layout")
    is_shown = (
        not site.has_word([path, *outer], "clientLoader", "HydrateFallback")
        and all(
            component and site.showing.shows_tag(component, "Outlet") for component in components
        )
        and (layout is None or site.showing.shows_prop(layout, "children"))
    )
    return Entry(is_shown, ("loader", "Layout") if path in roots else ("loader",))


def _listed(site: Site, lists: list[str]) -> list[str]:
    resolver = site.machine.project.resolver
    names = (
        (syntax.string_value(script, node) or "", path)
        for path in lists
        for script in site.machine.scripts_in(path)
        for node in syntax.descendants(script.root)
    )
    files = ((name, path) for name, path in names if re.fullmatch(f".+{SCRIPT}", name))
    return [found for name, path in files if (found := resolver.module(f"./{name}", path))]
