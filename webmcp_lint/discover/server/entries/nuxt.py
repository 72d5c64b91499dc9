"""Nuxt's app, layouts, pages and plugins."""

import os
import re

from webmcp_lint.discover.server.entries.site import SCRIPT, Entry, Site
from webmcp_lint.discover.server.markup import Tags, is_for_the_browser, template_of

_SOURCE = "(?:app/)?"
# Keys of the config that may move the files, leave some out, or bring in more config.
_MOVES_FILES = ("srcDir", "dir", "ignore", "extends", "mode", "pages")


def entry(site: Site, path: str) -> Entry | None:
    machine, name = site.machine, site.name_of(path)
    configs = site.files(f"nuxt.config{SCRIPT}")
    if site.may_switch_off_ssr([*configs, path]) or site.has_word(configs, *_MOVES_FILES):
        return None
    if machine.project.version_of("nuxt", path).major in (1, 2) or is_for_the_browser(name):
        return None
    if re.fullmatch(f"{_SOURCE}plugins/[^/]+{SCRIPT}", name):
        return Entry(called=("default",))
    if re.fullmatch(rf"{_SOURCE}app\.vue", name):
        return Entry(is_shown=True)
    if re.fullmatch(rf"{_SOURCE}layouts/.+\.vue", name):
        is_shown = _all_show(site, site.files(rf"{_SOURCE}app\.vue"), "NuxtLayout")
    elif re.fullmatch(rf"{_SOURCE}pages/.+\.vue", name):
        parents = [p for p in site.files(r".*\.vue") if path.startswith(f"{p[:-4]}{os.sep}")]
        is_shown = _all_show(site, [*site.files(rf"{_SOURCE}app\.vue"), *parents], "NuxtPage")
        is_shown = is_shown and _layouts_show_children(site)
    else:
        return None
    return Entry(is_shown=True) if is_shown else None


def tags(site: Site) -> Tags:
    return Tags(lambda name: name == "NuxtLayout" and _layouts_show_children(site))


def _all_show(site: Site, paths: list[str], name: str) -> bool:
    templates = (template_of(site.machine, path) for path in paths)
    return all(template and tags(site).shows(template, name) for template in templates)


def _layouts_show_children(site: Site) -> bool:
    layouts = (template_of(site.machine, p) for p in site.files(rf"{_SOURCE}layouts/.+\.vue"))
    return all(layout and Tags().shows_children(layout) for layout in layouts)
