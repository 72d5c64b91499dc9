"""The tags of Astro's and Angular's templates that render a component."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.evaluate import Func, Machine, Place, Point, terms
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.kinds import HTML
from webmcp_lint.source.markup import Markup, Tag
from webmcp_lint.source.scopes import top_level
from webmcp_lint.source.script import Script
from webmcp_lint.source.strings import Held

_ELEMENT_NAME = re.compile(r"[a-z]\w*(?:-\w+)+")


class Written(NamedTuple):
    """A tag, in the markup of its file or of a string there."""

    document: Document
    markup: Markup
    tag: Tag

    def __hash__(self) -> int:
        return hash(self.tag.span)

    @property
    def runs_in_browser(self) -> bool:
        """Astro sends a component's code along only if its tag asks for that."""
        is_astro = self.document.file.path.endswith(".astro")
        return not is_astro or any(a.name.text.startswith("client:") for a in self.tag.attributes)


def written_at(document: Document, span: Span) -> Written | None:
    """The tag that starts where the span does."""
    markups = [document.markup] if document.markup else []
    markups += [held.markup() for held in _templates(document) if held.inside.contains(span)]
    first_byte = span._replace(end=span.start + 1)
    tags = (
        Written(document, markup, tag)
        for markup in markups
        for tag in markup.tags_in(first_byte)
        if tag.span.start == span.start
    )
    return next(tags, None)


def script_tag(document: Document, script: Script) -> Written | None:
    markup = document.markup
    tags = (tag for tag in (markup.tags if markup else ()) if tag.content == script.extent)
    return next((Written(document, markup, tag) for tag in tags if markup), None)


def may_be_repeated(machine: Machine, written: Written) -> bool:
    """False in a plain page, which has no statements or directives and is no component's."""
    path = written.document.file.path
    if written.markup.placeholders or not path.endswith(HTML):
        return True
    memo, key = machine.root.memo, ("has directives", written.markup.tags[0])
    if key not in memo:
        names = (a.name.text for tag in written.markup.tags for a in tag.attributes)
        memo[key] = any(name.startswith(("v-", "x-", "th:", "*")) for name in names)
    return memo[key] or _is_angulars(machine, path)


def _is_angulars(machine: Machine, path: str) -> bool:
    return "@angular/core" in machine.project.packages.dependencies(path)


def users_of_file(machine: Machine, path: str) -> list[Written]:
    """Astro's tags for a file of Astro, Vue or Svelte."""

    def find() -> list[Written]:
        tags = _astro_tags(machine, path)
        return [w for w in tags if path_of(machine, w.document, w.tag) == path]

    return machine.once(machine.root.memo, ("astro's tags", path), find, [])


def scripts_importing(machine: Machine, path: str) -> Iterator[Written]:
    """Astro's `<script>` tags that load a module."""
    for written in _astro_tags(machine, path):
        document, tag = written.document, written.tag
        script = tag.content and tag.name == "script" and document.script_at(tag.content)
        sources = (
            s.child_by_field_name("source") for s in (script.root.children if script else ())
        )
        names = [syntax.string_value(script, source) for source in sources if source and script]
        resolve = machine.project.resolver.module
        if any(name and resolve(name, document.file.path) == path for name in names):
            yield written


def users_of_function(function: Point) -> list[Written]:
    """The tags for an Angular class, or Astro's for a JSX component."""
    machine, (script, node) = function.machine, function.place
    if selector := _decorated(function.place, "selector"):
        return list(_with_selector(machine, syntax.string_value(script, selector) or ""))
    is_jsx = script.file.path.endswith((".jsx", ".tsx"))
    users = users_of_file(machine, script.file.path) if is_jsx else []
    return [written for written in users if _renders(machine, written, node)]


def _astro_tags(machine: Machine, path: str) -> Iterator[Written]:
    project = machine.project
    if "astro" not in project.packages.dependencies(path) and not path.endswith(".astro"):
        return
    for other in dict.fromkeys(project.importers(path)):
        document = project.document(other) if other.endswith(".astro") else None
        if document and document.markup:
            yield from (Written(document, document.markup, tag) for tag in document.markup.tags)


def path_of(machine: Machine, document: Document, tag: Tag) -> str | None:
    """The project's file from which an Astro file imports the tag's name."""
    variable = top_level(document.scripts[:1], tag.name) if tag.name[0].isupper() else None
    source = variable and variable.holder.child_by_field_name("source")
    name = variable and source and syntax.string_value(variable.script, source)
    return machine.project.resolver.module(name, document.file.path) if name else None


def _renders(machine: Machine, written: Written, function: Node) -> bool:
    variable = top_level(written.document.scripts[:1], written.tag.name)
    if variable is None:
        return False
    at = machine.at(Place(variable.script, variable.script.root))
    found = terms.options(machine.ask(lambda: machine.variable(at, variable)))
    return any(isinstance(term, Func) and term.node == function for term in found)


def _with_selector(machine: Machine, selector: str) -> Iterator[Written]:
    project = machine.project
    for path in project.mentioning(selector) if _ELEMENT_NAME.fullmatch(selector) else ():
        document = project.document(path) if f"<{selector}".encode() in project.data(path) else None
        if document:
            held = (template.markup() for template in _templates(document))
            for markup in filter(None, (document.markup, *held)):
                yield from (Written(document, markup, t) for t in markup.tags if t.name == selector)


def _templates(document: Document) -> Iterator[Held]:
    """The strings that Angular's components have for their markup."""
    for script, cls in _classes(document):
        text = _decorated(Place(script, cls), "template")
        if text and text.type in ("string", "template_string"):
            yield Held(script, text, script.span(text))


def _classes(document: Document) -> Iterator[Place]:
    for script in document.scripts:
        found = map(script.parent, script.words("class")) if script.mentions(b"@Component") else ()
        yield from (Place(script, node) for node in found if node and node.type in syntax.CLASSES)


def _decorated(cls: Place, key: str) -> Node | None:
    """What the `@Component` of a class has under a key."""
    script, node = cls
    above = script.parent(node) if node.type in syntax.CLASSES else None
    for holder in (node, above) if above else ():
        for decorator in holder.children_by_field_name("decorator"):
            call = syntax.parts(decorator)[0]
            for options in (
                syntax.arguments(call) if syntax.callee_name(script, call) == "Component" else ()
            ):
                for pair in (part for part in syntax.parts(options) if part.type == "pair"):
                    if syntax.key_name(script, syntax.key_of(pair)) == key:
                        return syntax.field(pair, "value")
    return None


def classes_showing(machine: Machine, written: Written) -> Iterator[Point]:
    """The Angular components that have the tag in their template."""
    project, file = machine.project, written.document.file
    name = os.path.basename(file.path)
    is_linked = name.endswith(HTML) and _is_angulars(machine, file.path)
    for path in project.mentioning(name) if is_linked else [file.path]:
        document = project.document(path)
        for cls in _classes(document) if document else ():
            text, url = (_decorated(cls, key) for key in ("template", "templateUrl"))
            relative = url and syntax.string_value(cls.script, url)
            linked = relative and os.path.normpath(os.path.join(os.path.dirname(path), relative))
            if linked == file.path or (text and cls.script.span(text).contains(written.tag.span)):
                yield machine.at(cls)
