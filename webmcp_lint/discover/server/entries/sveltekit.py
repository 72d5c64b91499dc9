"""SvelteKit's routes."""

import os
import re

from webmcp_lint.discover.server.entries.site import SCRIPT, Entry, Site
from webmcp_lint.discover.server.markup import Tags, template_of

_ROUTE = rf"src/routes/(?:.+/)?\+(page|layout)(?:(?:@[^/]*)?\.svelte|(?:\.server)?{SCRIPT})"
_LAYOUT = r"\+layout(?:@[^/]*)?\.svelte"


def entry(site: Site, path: str) -> Entry | None:
    route = re.fullmatch(_ROUTE, site.name_of(path))
    # The routes may be elsewhere, and the hash router renders nothing on the server.
    if not route or site.has_word(site.files(f"(?:svelte|vite).config{SCRIPT}"), "routes", "hash"):
        return None
    folder = re.escape(os.path.dirname(site.name_of(path)))
    below = site.files(rf"{folder}/(?:.+/)?\+page.*") if route[1] == "layout" else []
    if not any(_is_served(site, page) for page in below or [path]):
        return None
    if not path.endswith(".svelte"):
        return Entry(called=("load",))
    layouts = (template_of(site.machine, other) for other in site.files_above(path, _LAYOUT))
    return Entry(all(layout and Tags().shows_children(layout) for layout in layouts))


def _is_served(site: Site, page: str) -> bool:
    folder = re.escape(os.path.dirname(site.name_of(page)))
    own = site.files(rf"{folder}/\+(?:page|layout)(?:\.server)?{SCRIPT}")
    above = site.files_above(page, rf"\+layout(?:\.server)?{SCRIPT}")
    return not site.may_switch_off_ssr([*own, *above])
