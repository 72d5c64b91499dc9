"""Whether the text of a string reaches a browser as a page or as code."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from webmcp_lint.model import guesses
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.document import Document
from webmcp_lint.source.scopes import lookup, parameter_at, references
from webmcp_lint.source.script import Script
from webmcp_lint.source.strings import SCRIPT_TYPES, Held, Strings, held_in
from webmcp_lint.source.syntax import field

_RUNS_ITSELF = re.compile(r"\s*[;!(]+\s*(?:async\s*)?(?:function\b|\(\)\s*=>)")
_WHOLE_PAGE = re.compile(rb"\s*<(?:!doctype|html)\b", re.IGNORECASE)
_CODE_KEYS = ("__html", "innerHTML", "textContent", "text", "script", "children")
_RUNNERS = ("eval", "Function", "Response", "injectScript", "addInitScript")
# These take a page. Given anything else, they may do anything.
_SERVERS = ("send", "end", "html", "write", "writeFile", "writeFileSync")
_PASS_IT_ON = ("replace", "replaceAll", "concat", "raw", "String")
_NAMED = ("variable_declarator", "pair", "function_declaration")
_HOLDS_IT = ("call_expression", "binary_expression", "ternary_expression", "array")
_MOST_PLACES = 200


class Fate(IntEnum):
    UNSEEN = 0
    MAY_RUN = 1
    RUNS = 2


class Files(NamedTuple):
    document: Callable[[str], Document | None]
    importers: Callable[[str], list[str]]


def with_strings(document: Document, files: Files) -> Document:
    """With the scripts of the strings that are seen to run. Other files may decide that."""
    scripts = [*document.scripts, *map(document.fragment, _set_as_html(document))]
    all_held = [held for script in scripts for held in held_in(script)]
    if all_held:
        document = document._replace(scripts=[*document.scripts], strings=Strings())
    strings = document.strings
    for held in all_held:
        fate = _fate_of(held, files)
        inner = held.scripts() if fate is Fate.RUNS else []
        document.scripts.extend(inner)
        if fate is Fate.RUNS and held.is_markup:
            strings.pages.append(held)
        if fate and not inner and not held.mark.text.startswith("toolname"):
            strings.unread.append(held)
    return document


def _set_as_html(document: Document) -> list[Span]:
    """The expression in each `<script set:html={...}>` of Astro, and each `{@html}` of Svelte."""
    file, markup = document.file, document.markup
    spans = []
    if markup and file.path.endswith(".astro"):
        tags = (
            t for t in markup.tags if t.name == "script" and (t.text("type") or "") in SCRIPT_TYPES
        )
        values = (v for tag in tags for name, v, _ in tag.attributes if name.text == "set:html")
        spans = [Span(file, value.start + 1, value.end - 1) for value in values if value]
    elif markup and file.path.endswith(".svelte"):
        holes = (p for p in markup.placeholders if file.data.startswith(b"{@html", p.start))
        spans = [Span(file, hole.start + len("{@html"), hole.end - 1) for hole in holes]
    return spans


def _fate_of(held: Held, files: Files) -> Fate:
    script, text = held.outer, held.inside.text
    flow = _Flow(files, held.is_markup)
    found = flow.follow(script, held.node)
    owner = syntax.enclosing(script, held.node, _NAMED)
    is_sample = owner and guesses.SAMPLE.search(script.text(syntax.key_of(owner)))
    if found is Fate.RUNS:
        return found
    if is_sample or flow.is_shown:
        return Fate.UNSEEN
    if flow.is_in_page:
        return Fate.RUNS
    is_tag = text.lstrip().lower().startswith("<script") and script.language != "tsx"
    return Fate.MAY_RUN if _RUNS_ITSELF.match(text) or is_tag else found


class _Flow:
    """Follows a text forwards through names, functions and the texts that are made from it."""

    def __init__(self, files: Files, is_markup: bool) -> None:
        self.is_shown = False
        # It is a whole page, or stands in one where it would run.
        self.is_in_page = False
        self._files = files
        self._is_markup = is_markup
        # A file may import from itself.
        self._imports_seen: set[tuple[Script, Node]] = set()

    def follow(self, script: Script, node: Node) -> Fate:
        places, found = [(script, node)], Fate.UNSEEN
        for place in places:
            found = max(found, self._fate_at(*place))
            if found is Fate.RUNS or len(places) > _MOST_PLACES:
                break
            places += [other for other in self._onward(*place) if other not in places]
        return found

    def _fate_at(self, script: Script, node: Node) -> Fate:
        _, above = syntax.in_context(script, node)
        if node.type == "template_string" and self._is_markup:
            self.is_in_page |= bool(_WHOLE_PAGE.match(script.data, node.start_byte + 1))
        if taken := syntax.call_taking(script, node):
            name = syntax.callee_name(script, taken[0])
            is_html = any(script.words("html", syntax.arguments(taken[0])[-1])) and not taken[1]
            is_rewritten = is_html and name in ("append", "prepend", "before", "after")
            if name in _RUNNERS or (self._is_markup and (name in _SERVERS or is_rewritten)):
                return Fate.RUNS
            return Fate.MAY_RUN if name in ("Blob", "send") else Fate.UNSEEN
        if above.type == "pair" and syntax.key_name(script, syntax.key_of(above)) in _CODE_KEYS:
            return Fate.RUNS if _is_of_a_script(script, above) else Fate.MAY_RUN
        if above.type in syntax.ASSIGNMENTS:
            left = field(above, "left")
            key = syntax.member_name(script, left)
            if key in _CODE_KEYS:
                return Fate.RUNS if _is_script_element(script, left) else Fate.MAY_RUN
            return Fate.RUNS if key == "srcdoc" and self._is_markup else Fate.UNSEEN
        if above.type == "jsx_expression":
            tag = (script.parent(above) or above).child_by_field_name("open_tag")
            if tag and script.text(syntax.callee(tag)).lower() == "script":
                return Fate.RUNS
            self.is_shown |= tag is not None
        if above.type == "expression_statement" and self._is_set_as_html(script):
            return (
                Fate.RUNS if self._is_markup or script.file.path.endswith(".astro") else Fate.UNSEEN
            )
        if above.type == "template_substitution":
            pieces = (script.parent(above) or above).named_children
            before = "".join(
                script.text(p) for p in pieces if p.end_byte <= above.start_byte
            ).lower()
            if before.rfind("<script") > before.rfind("</script"):
                self._is_markup = True
                return Fate.MAY_RUN
        return Fate.UNSEEN

    def _is_set_as_html(self, script: Script) -> bool:
        document = self._files.document(script.file.path)
        return document is not None and script.extent in _set_as_html(document)

    def _onward(self, script: Script, node: Node) -> Iterator[tuple[Script, Node]]:
        outer, above = syntax.in_context(script, node)
        if above.type in ("return_statement", "arrow_function"):
            node = syntax.function_around(script, node)
            is_named = node.type == "function_declaration"
            above = node if is_named else syntax.in_context(script, node)[1]
        if above.type in ("variable_declarator", "function_declaration"):
            yield from self._uses(script, field(above, "name"))
        elif above.type in syntax.ASSIGNMENTS and syntax.is_field(outer, above, "right"):
            yield from self._uses(script, field(above, "left"))
        elif taken := syntax.call_taking(script, node):
            callee = syntax.callee(taken[0])
            variable = lookup(script, callee) if callee.type == "identifier" else None
            function = variable and (variable.start or variable.holder)
            if function and (parameter := parameter_at(script, function, taken[1])):
                yield from self._uses(script, parameter.node)
            elif syntax.last_name(script, callee) in _PASS_IT_ON:
                yield script, taken[0]
        elif above.type in ("template_substitution", "member_expression"):
            yield script, script.parent(above) or above
        elif above.type in _HOLDS_IT:
            yield script, above

    def _uses(self, script: Script, name: Node) -> Iterator[tuple[Script, Node]]:
        variable = lookup(script, name) if name.type == "identifier" else None
        if variable is None:
            return
        yield from ((script, use) for use in references(variable))
        document = self._files.document(script.file.path)
        if document and variable.is_top_level:
            for code in map(document.fragment, _set_as_html(document)):
                yield from ((code, use) for use in code.words(variable.name))
        if syntax.statement_around(script, variable.node).type == "export_statement":
            for document in map(self._files.document, self._files.importers(script.file.path)):
                for other in document.scripts if document else ():
                    yield from self._imported_by(other, variable.name)

    def _imported_by(self, script: Script, name: str) -> Iterator[tuple[Script, Node]]:
        for token in script.words(name):
            above = script.parent(token) or token
            if above.type == "import_specifier" and (script, token) not in self._imports_seen:
                self._imports_seen.add((script, token))
                yield from self._uses(script, above.child_by_field_name("alias") or token)
            elif token.type == "property_identifier":
                yield script, above


def _is_of_a_script(script: Script, pair: Node) -> bool:
    """In a `<script>` of JSX, or in the list of scripts that a framework puts in the head."""
    holder = syntax.enclosing(script, pair, ("pair", *syntax.JSX_TAGS))
    name = holder and (syntax.key_of(holder) if holder.type == "pair" else syntax.callee(holder))
    return name is not None and script.text(name).lower() in ("script", "scripts")


def _is_script_element(script: Script, member: Node) -> bool:
    element = syntax.member_object(member)
    variable = lookup(script, element) if element.type == "identifier" else None
    made = variable and variable.start and syntax.unwrap(variable.start)
    if not made or made.type != "call_expression":
        return False
    given = [syntax.string_value(script, node) for node in syntax.arguments(made)]
    return syntax.callee_name(script, made) == "createElement" and given == ["script"]
