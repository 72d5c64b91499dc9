"""The way from a framework's own files to a piece of code, on which nothing is left to chance."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from webmcp_lint.discover.server import modules
from webmcp_lint.discover.server.callers import (
    callers,
    is_awaited,
    is_component_hook,
    is_dropped,
    is_plugin,
    runs,
)
from webmcp_lint.discover.server.entries import next as next_js
from webmcp_lint.discover.server.entries import nuxt, react_router, sveltekit
from webmcp_lint.discover.server.entries.site import Entry, Site
from webmcp_lint.discover.server.frameworks import framework_of
from webmcp_lint.discover.server.jsx import Showing
from webmcp_lint.discover.server.markup import (
    Tags,
    is_for_the_browser,
    tags_of_file,
    tags_of_function,
)
from webmcp_lint.discover.server.unconditional import always_runs, follows_await
from webmcp_lint.evaluate import Machine, Place, Point, Template
from webmcp_lint.model.server import Framework
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.markup import Tag
from webmcp_lint.source.script import Script

_ENTRIES: dict[Framework | None, Callable[[Site, str], Entry | None]] = {
    "Next": next_js.entry,
    "Nuxt": nuxt.entry,
    "React Router": react_router.entry,
    "Remix": react_router.entry,
    "SvelteKit": sveltekit.entry,
}
_LONGEST = 24


class Way(NamedTuple):
    """What has been passed so far, from the code outwards."""

    steps: tuple[Span, ...] = ()
    # A "use client" module runs on the server only as a part of what is rendered.
    has_client_module: bool = False
    # The last step is a tag, so the function around it must be rendered too, and not just called.
    is_tag: bool = False
    # What is awaited first may never come on the server, which is harmless if nothing waits.
    follows_await: bool = False
    is_unawaited: bool = False
    framework: Framework | None = None

    def through(self, span: Span, is_tag: bool = False) -> "Way":
        return self._replace(steps=(*self.steps, span.first_line()), is_tag=is_tag)


class Reach:
    """One search. Each method gives the whole ways that end with the one that it is given."""

    def __init__(self, machine: Machine, showing: Showing) -> None:
        self._showing = showing
        self._machine = machine
        self._project = machine.project
        self._seen: set[Hashable] = set()

    def to(self, at: Point, way: Way) -> Iterator[Way]:
        if not (self._showing.is_shown(at) if way.is_tag else always_runs(at)):
            return
        script, function = at.script, syntax.function_around(*at.place)
        way = way._replace(follows_await=way.follows_await or follows_await(at))
        if function == script.root:
            yield from self._to_script(script, way)
        else:
            yield from self._to_function(Place(script, function), way)

    def _to_function(self, function: Place, way: Way) -> Iterator[Way]:
        script, path = function.script, function.script.file.path
        way = _entering(script, way)
        if not self._is_new(function.node.id, way, path):
            return
        yield from self._as_entry(function, way)
        if is_component_hook(function):
            yield from self._to_component(path, way)
        for call in callers(self._machine, function):
            is_tag = call.node.type in syntax.JSX_TAGS
            outer = way.through(call.span, is_tag)
            if way.is_tag and not is_tag:
                continue
            if is_tag or not syntax.has_token(function.node, "async") or is_awaited(call):
                yield from self.to(call, outer)
            elif is_dropped(call) and not way.follows_await:
                yield from self.to(call, outer._replace(is_unawaited=True))
        for template, tag in tags_of_function(self._machine, function):
            yield from self._to_tag(template, tag, way)

    def _to_script(self, script: Script, way: Way) -> Iterator[Way]:
        path = script.file.path
        document = self._project.document(path)
        if not document or script not in modules.server_scripts(document):
            return
        if script.is_instance or path.endswith((".vue", ".astro")):
            yield from self._to_component(path, way)
            return
        way = _entering(script, way)
        if not self._is_new(script, way, path):
            return
        entry, framework = self._entry(path), framework_of(self._project, path)
        if entry and not (entry.is_split and way.has_client_module):
            yield way._replace(framework=framework)
        if modules.is_client_module(script) or framework == "Nuxt":
            # Here a module is loaded for the sake of its functions, with no import to follow.
            for function in modules.top_level_functions(self._machine, script):
                yield from self._to_function(Place(script, function.node), way)
        for statement in modules.imports_of(self._project, path):
            yield from self._to_script(statement.script, way.through(statement.span))

    def _to_component(self, path: str, way: Way) -> Iterator[Way]:
        if not self._is_new(path, way, path):
            return
        entry = self._entry(path)
        if path.endswith(".astro") or (entry and entry.is_shown):
            yield way._replace(framework=framework_of(self._project, path))
        for template, tag in tags_of_file(self._machine, path):
            yield from self._to_tag(template, tag, way)

    def _to_tag(self, template: Template, tag: Tag, way: Way) -> Iterator[Way]:
        path = template.document.file.path
        is_nuxt = framework_of(self._project, path) == "Nuxt"
        if (nuxt.tags(self._site(path)) if is_nuxt else Tags()).is_shown(template, tag):
            yield from self._to_component(path, way.through(tag.span))

    def _as_entry(self, function: Place, way: Way) -> Iterator[Way]:
        """An entry may export a function of another file as its own."""
        own = function.script.file.path
        for path in [own, *self._project.importers(own)]:
            entry = self._entry(path)
            if entry is None or path.endswith(COMPONENTS):
                continue
            outer = _entering(self._machine.scripts_in(path)[0], way)
            # A server component is run whatever the layouts do with it.
            is_run = entry.is_shown or (entry.is_split and not outer.has_client_module)
            for name in (*entry.called, *["default"] * is_run):
                found = modules.exported_function(self._machine, path, name)
                if (found and runs(found, function)) or (
                    path == own and name == "default" and is_plugin(function)
                ):
                    yield outer._replace(framework=framework_of(self._project, path))

    def _entry(self, path: str) -> Entry | None:
        find = _ENTRIES.get(framework_of(self._project, path))
        memo, key = self._machine.root.memo, ("server entry", path, self._showing)
        return find and self._machine.once(memo, key, lambda: find(self._site(path), path), None)

    def _site(self, path: str) -> Site:
        root = self._project.packages.root_of_file(path)
        memo, key = self._machine.root.memo, ("server site", root, self._showing)
        site: Site = memo.get(key) or memo.setdefault(key, Site(self._machine, root, self._showing))
        return site

    def _is_new(self, place: Hashable, way: Way, path: str) -> bool:
        key = place, way._replace(steps=())
        is_new = key not in self._seen and len(way.steps) < _LONGEST
        self._seen.add(key)
        keeps_out = framework_of(self._project, path) not in ("Next", "SvelteKit", "Astro")
        return is_new and not (keeps_out and is_for_the_browser(path))


def _entering(script: Script, way: Way) -> Way:
    return way._replace(has_client_module=way.has_client_module or modules.is_client_module(script))
