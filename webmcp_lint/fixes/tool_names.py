"""Renaming a tool together with the other uses of its name, or not at all."""

import os
import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place
from webmcp_lint.fixes.name_values import (
    given_to_the_api,
    hands_name_elsewhere,
    is_a_tools_name,
    looks_into_names,
)
from webmcp_lint.fixes.places import place_of, require_editable, where
from webmcp_lint.fixes.unread_text import unlinted_files
from webmcp_lint.fixes.workshop import Withheld, Workshop, once_per_package
from webmcp_lint.model.findings import Edit, Fix
from webmcp_lint.model.intents import RenameTool
from webmcp_lint.model.product import NAME
from webmcp_lint.model.spans import SourceFile, Span
from webmcp_lint.model.values import Member, members_of, walk
from webmcp_lint.source import syntax
from webmcp_lint.source.comments import comment_at
from webmcp_lint.source.kinds import CONFIG_NAMES, is_json
from webmcp_lint.source.scopes import lookup
from webmcp_lint.source.script import Script
from webmcp_lint.source.walk import work_tree

_SELECTOR = re.compile(rb"""\[\s*toolname\s*=\s*\\?["']?\Z""")
_SELECTOR_LENGTH = 40
_SEVERAL_WORDS = re.compile(r"[a-z0-9][A-Z]|\w[_.-]\w")
_IN_CODE = ("identifier", "type_identifier", "statement_identifier")


def rename(intent: RenameTool, shop: Workshop) -> Fix:
    old, new = intent.old, intent.new
    tools = [tool for tool in shop.package.tools if tool.name == old]
    definitions = {_spelling(tool.span_of("name"), old) for tool in tools}
    for span in definitions:
        if escape := hands_name_elsewhere(span, shop):
            raise _by_hand(f"The name is also used at {where(escape, shop)}")
    if test := looks_into_names(shop):
        raise _by_hand(f"The code at {where(test, shop)} looks into the names of tools")
    project, root = shop.project, shop.package.root
    files = [file for file in map(project.store.file, project.paths) if file]
    for span in _occurrences(new, files, shop):
        if _is_text(span, shop):
            raise _by_hand(f"`{new}` is already in use at {where(span, shop)}")
    occurrences = list(_occurrences(old, files, shop))
    is_code_too = not all(_is_text(span, shop) for span in occurrences)
    edits = []
    for span in occurrences:
        if span in definitions or _is_known_use(span, shop):
            edits.append(Edit(span, new))
        elif _is_in_comment(span, shop):
            # Where a function has the same name, a comment may as well be about that.
            edits += [Edit(span, new)] * (not is_code_too and bool(_SEVERAL_WORDS.search(old)))
        elif _is_text(span, shop):
            raise _by_hand(f"The name is also used at {where(span, shop)}")
    if not definitions <= {edit.span for edit in edits}:
        raise Withheld
    for span in given_to_the_api(old, shop):
        if not any(span.contains(edit.span) for edit in edits):
            raise _by_hand(f"The name is also used at {where(span, shop)}")
    for span, _ in edits:
        _require_own_text(span, shop)
    # A test, a manifest or a server may have it too. This search costs the most, so it is last.
    others = unlinted_files(work_tree(root) or root, shop)
    if others is None:
        raise _by_hand("The work tree is too large to search for other uses of the name")
    for span in _occurrences(old, others, shop):
        raise _by_hand(f"The name is also used at {where(span, shop)}")
    return Fix(f"Rename to `{new}`", tuple(edits))


def _by_hand(reason: str) -> Withheld:
    return Withheld(f"{reason}. Rename the tool by hand.")


def _spelling(value: Span, name: str) -> Span:
    """The name inside its quotes."""
    inner = value if value.text == name else Span(value.file, value.start + 1, value.end - 1)
    if inner.text != name:
        raise _by_hand("The name is put together from parts")
    return inner


def _occurrences(name: str, files: list[SourceFile], shop: Workshop) -> Iterator[Span]:
    pattern = re.compile(rb"(?:(?<!\w)|(?<=\\[nt]))%s(?!\w)" % re.escape(name.encode()))
    for file in files:
        if name.encode() in file.data and not _is_linters_own(file):
            for found in pattern.finditer(file.data):
                span = Span(file, *found.span())
                yield from () if _is_in_longer_name(span, shop) else [span]


def _is_linters_own(file: SourceFile) -> bool:
    """Such as a baseline. A config may name the tool in a house rule."""
    name = os.path.basename(file.path)
    return NAME in name and name not in CONFIG_NAMES


def _is_in_longer_name(span: Span, shop: Workshop) -> bool:
    """As `list-loans` is in `list-loans-due`, if that is another tool's name."""
    own, data = span.text.encode(), span.file.data
    return any(
        data.startswith(name, span.start - name.index(own))
        for name in _names(shop)
        if own in name and name != own
    )


@once_per_package
def _names(shop: Workshop) -> set[bytes]:
    return {tool.name.encode() for tool in shop.package.tools if tool.name}


def _script_at(span: Span, shop: Workshop) -> tuple[Script, Node] | None:
    try:
        return place_of(span, shop)
    except Withheld:
        return None


def _is_text(span: Span, shop: Workshop) -> bool:
    """Anything but a variable that is spelt alike, and that no string can lead to."""
    script, node = _script_at(span, shop) or (None, None)
    if script is None or node is None or node.type not in _IN_CODE:
        return True
    variable, above = lookup(script, node), script.parent(node) or node
    # `window[name]` and `module[name]` find these by their text.
    is_public = above.type == "export_specifier"
    if variable and variable.is_top_level:
        is_exported = (
            syntax.top_statement(variable.script, variable.node).type == "export_statement"
        )
        is_global = not script.is_module and variable.keyword not in ("const", "let")
        is_public = is_public or is_exported or is_global
    return is_public and _has_computed_call(shop)


@once_per_package
def _has_computed_call(shop: Workshop) -> bool:
    return any(
        node.type == "call_expression" and syntax.callee(node).type == "subscript_expression"
        for script in shop.project.scripts_naming("](", shop.project.paths)
        for node in script.nodes_at(b"](")
    )


def _is_in_comment(span: Span, shop: Workshop) -> bool:
    document = shop.project.document(span.file.path)
    return bool(document and comment_at(document, span.start))


def _is_known_use(span: Span, shop: Workshop) -> bool:
    data = span.file.data
    if _SELECTOR.search(data, max(0, span.start - _SELECTOR_LENGTH), span.start):
        # Without quotes, a name with a dot would be no selector.
        return data[span.start - 1] in b"\"'" and data.startswith((b"\\", b'"', b"'"), span.end)
    if _SEVERAL_WORDS.search(span.text) and _is_word_in_description(span, shop):
        return True
    script, node = _script_at(span, shop) or (None, None)
    string = script and node and script.parent(node)
    if not script or not string or syntax.string_value(script, string) != span.text:
        return False
    return is_a_tools_name(Place(script, string), shop)


@once_per_package
def _descriptions(shop: Workshop) -> list[Span]:
    return [
        text.span
        for tool in shop.package.tools
        for value in walk(tool.definition)
        if isinstance(text := members_of(value).get("description"), Member)
    ]


def _is_word_in_description(span: Span, shop: Workshop) -> bool:
    before, after = span.file.data[span.start - 1 : span.start], span.file.data[span.end :][:2]
    is_word = before not in b"/.-:=" and not re.match(rb"[/.:=-]\w", after)
    _, node = _script_at(span, shop) or (None, None)
    is_prose = node is None or node.type == "string_fragment"
    return is_word and is_prose and any(text.contains(span) for text in _descriptions(shop))


def _require_own_text(span: Span, shop: Workshop) -> None:
    document = None if is_json(span.file.path) else shop.project.document(span.file.path)
    if document is None:
        raise _by_hand(f"The name is given at {where(span, shop)}")
    holes = document.markup.placeholders if document.markup else []
    if document.script_at(span):
        require_editable(Edit(span, ""), False, shop)
    elif any(p.start <= span.start < p.end and not p.is_comment for p in holes):
        raise _by_hand(f"A template's code has the name at {where(span, shop)}")
