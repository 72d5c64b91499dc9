"""Whether Vue, Svelte or Astro renders a tag on the server each time that it renders its file."""

import re
from collections.abc import Callable, Iterator

from webmcp_lint.discover.server.modules import imported_by
from webmcp_lint.discover.server.unconditional import only_function
from webmcp_lint.evaluate import Machine, Place, Template, pascal_case
from webmcp_lint.model.spans import Span
from webmcp_lint.source.kinds import COMPONENTS
from webmcp_lint.source.markup import Tag
from webmcp_lint.source.scopes import top_level

_MAY_SKIP = re.compile(r"v-if|v-else|v-for|v-slot|#|:?slot$|client:only")
# Vue's and Svelte's own tags that look like elements, and need not render what they hold.
_NO_ELEMENTS = ("slot", "component")
_RENDERS_CHILDREN = re.compile(r"\{@render\s+children\s*(?:\?\.)?\(\s*\)\s*\}")
_DEEPEST = 8


def template_of(machine: Machine, path: str) -> Template | None:
    document = machine.project.document(path)
    return Template.of(machine, document) if document and document.markup else None


def tags_of_file(machine: Machine, path: str) -> Iterator[tuple[Template, Tag]]:
    project = machine.project
    hooks = machine.models.auto_component_hooks
    names = [name for hook in hooks for name, file in hook(machine, path).items() if file == path]
    # `<shop-tools>` has the word `tools`.
    words = [word for name in names for word in (name, re.split("(?=[A-Z])", name)[-1].lower())]
    users = [*project.importers(path), *(p for word in words for p in project.mentioning(word))]
    return ((t, tag) for t, tag in _tags_in(machine, users) if t.path_of(tag) == path)


def tags_of_function(machine: Machine, function: Place) -> Iterator[tuple[Template, Tag]]:
    """Astro renders the components of React and its kin."""
    users = machine.project.importers(function.script.file.path)
    for template, tag in _tags_in(machine, [path for path in users if path.endswith(".astro")]):
        found = only_function(template.component_of(tag)) if tag.name[:1].isupper() else None
        if found and found.node == function.node:
            yield template, tag


def _tags_in(machine: Machine, paths: list[str]) -> Iterator[tuple[Template, Tag]]:
    components = (path for path in dict.fromkeys(paths) if path.endswith(COMPONENTS))
    for template in filter(None, (template_of(machine, path) for path in components)):
        yield from ((template, tag) for tag in template.component.tags)


class Tags:
    """`is_transparent` knows the framework's components that render what they hold."""

    def __init__(self, is_transparent: Callable[[str], bool] = "Fragment".__eq__) -> None:
        self._is_transparent = is_transparent

    def is_shown(self, template: Template, tag: Tag, depth: int = _DEEPEST) -> bool:
        return (
            not any(_MAY_SKIP.match(attribute.name.text) for attribute in tag.attributes)
            and not _is_in_block(template, tag.span)
            and self._is_open(template, tag.parent, depth)
        )

    def shows(self, template: Template, *names: str) -> bool:
        tags = (tag for tag in template.component.tags if pascal_case(tag.name) in names)
        return any(self.is_shown(template, tag) for tag in tags)

    def shows_children(self, template: Template, depth: int = _DEEPEST) -> bool:
        tags = template.component.tags
        for slot in (tag for tag in tags if tag.name == "slot"):
            is_default = not any(a.name.text.endswith("name") for a in slot.attributes)
            if is_default and self.is_shown(template, slot, depth):
                return True
        for span in _holes(template):
            if _RENDERS_CHILDREN.fullmatch(span.text) and not _is_in_block(template, span):
                around = [tag for tag in tags if tag.content and tag.content.contains(span)]
                if self._is_open(template, around[-1] if around else None, depth):
                    return True
        return False

    def _is_open(self, template: Template, holder: Tag | None, depth: int) -> bool:
        """What the tag holds is rendered."""
        if holder is None:
            return True
        if not self.is_shown(template, holder, depth):
            return False
        if re.fullmatch(r"[a-z][a-z\d]*", holder.name):
            return holder.name not in _NO_ELEMENTS
        path = template.path_of(holder) or _astro_file(template, holder)
        inner = template_of(template.machine, path) if path and depth else None
        if inner is None or is_for_the_browser(inner.document.file.path):
            return not path and self._is_transparent(pascal_case(holder.name))
        return self.shows_children(inner, depth - 1)


def is_for_the_browser(path: str) -> bool:
    """Nuxt, React Router and Remix keep such a file or folder from the server."""
    return bool(re.search(r"\.client(?:\.\w+$|[\\/])", path))


def _astro_file(template: Template, tag: Tag) -> str | None:
    variable = top_level(template.document.scripts, tag.name)
    path = variable and imported_by(template.machine.project, variable.script, variable.holder)
    return path if path and path.endswith(".astro") else None


def _holes(template: Template) -> list[Span]:
    markup, file = template.document.markup, template.document.file
    return [Span(file, start, end) for start, end, *_ in (markup.placeholders if markup else ())]


def _is_in_block(template: Template, place: Span) -> bool:
    """One of Svelte's, or an expression of Astro's."""
    data, path = place.file.data, place.file.path
    before = [hole for hole in _holes(template) if hole.end <= place.start]
    if path.endswith(".svelte"):
        signs = [hole.text[:2] for hole in before]
        return signs.count("{#") > signs.count("{/")
    return path.endswith(".astro") and any(
        data.count(b"{", hole.start, place.start) > data.count(b"}", hole.start, place.start)
        for hole in before
    )
