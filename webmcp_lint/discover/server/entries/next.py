"""Next's app and pages routers."""

import re

from webmcp_lint.discover.server.entries.site import SCRIPT, Entry, Site
from webmcp_lint.discover.server.modules import exported_function

# No route lies in a private folder, and a slot or an intercepting route may never be shown.
_IN_APP = rf"app/(?:(?![_@]|\(\.)[^/]+/)*(?:page|layout|template){SCRIPT}"
_IN_PAGES = rf"pages/(?!api/|_error\.).+{SCRIPT}"


def entry(site: Site, path: str) -> Entry | None:
    configs = site.files(f"next.config{SCRIPT}")
    # Apps of other kinds keep `next` among their dependencies, and their screens in src/pages.
    if not configs and site.files(rf"vite.config{SCRIPT}|(?:public/)?index\.html"):
        return None
    if site.has_word(configs, "pageExtensions"):
        return None
    name = site.name_of(path)
    if not site.files("(?:app|pages)/.*"):
        name = name.removeprefix("src/")
    if re.fullmatch(_IN_APP, name):
        layouts = site.files_above(path, f"(?:layout|template){SCRIPT}")
        # Behind `loading`, React leaves to the browser what fails on the server.
        has_fallback = bool(site.files_above(path, f"loading{SCRIPT}"))
        return Entry(not has_fallback and _all_show(site, layouts, "children"), is_split=True)
    if re.fullmatch(_IN_PAGES, name):
        apps = [app for app in site.files(f"(?:src/)?pages/_app{SCRIPT}") if app != path]
        return Entry(_all_show(site, apps, "Component"))
    return None


def _all_show(site: Site, paths: list[str], prop: str) -> bool:
    components = (exported_function(site.machine, path) for path in paths)
    return all(component and site.showing.shows_prop(component, prop) for component in components)
