"""Code in a string that registers tools once a page runs it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Frame
from webmcp_lint.model import guesses
from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Problem
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.scopes import lookup, references
from webmcp_lint.source.script import Script

_REGISTRATION = re.compile(rb"\.(?:registerTool|provideContext)\b")
_RUNS_ITSELF = re.compile(r"[;!(]+\s*(?:async\s*)?(?:function\b|\(\)\s*=>)")
_CODE_KEYS = ("__html", "innerHTML", "textContent", "text", "script")
_RUNNERS = ("eval", "Function", "Response", "Blob", "injectScript", "addInitScript", "send")
_NAMED = ("variable_declarator", "pair", "function_declaration")
_DEEPEST = 4


def scripts_in_strings(frame: Frame, parsed: list[Script]) -> Iterator[Problem]:
    script = frame.script
    for found in _REGISTRATION.finditer(script.data, *script.extent[1:]):
        span = Span(script.file, found.start() + 1, found.end())
        node = script.root.descendant_for_byte_range(span.start, span.end)
        string = node and node.type == "string_fragment" and script.parent(node)
        if not string or any(s is not script and s.extent.contains(span) for s in parsed):
            continue
        owner = syntax.enclosing(script, string, _NAMED)
        if owner and guesses.SAMPLE.search(script.text(syntax.key_of(owner))):
            continue
        text = script.text(string)[1:].lstrip()
        is_page = (
            text.lower().startswith(("<script", "<!doctype", "<html")) and script.language != "tsx"
        )
        if (
            is_page
            or _RUNS_ITSELF.match(text)
            or _is_run(frame.machine.project, script, string, _DEEPEST)
        ):
            reason = "This script is inside a string, so its tools cannot be checked"
            yield Problem("unresolved", reason, span, "Move the script to a file of its own.")
            return


def _is_run(project: Project, script: Script, node: Node, steps: int) -> bool:
    """Whether the text goes where code goes, directly or through names and functions."""
    _, above = syntax.in_context(script, node)
    if taken := syntax.call_taking(script, node):
        return syntax.callee_name(script, taken[0]) in _RUNNERS
    if above.type == "pair":
        return syntax.key_name(script, syntax.key_of(above)) in _CODE_KEYS
    if above.type in syntax.ASSIGNMENTS:
        return syntax.member_name(script, syntax.field(above, "left")) in _CODE_KEYS[1:]
    if above.type == "jsx_expression":
        tag = (script.parent(above) or above).child_by_field_name("open_tag")
        return tag is not None and script.text(syntax.callee(tag)).lower() == "script"
    if above.type == "template_substitution":
        pieces = (script.parent(above) or above).named_children
        before = "".join(script.text(p) for p in pieces if p.end_byte <= above.start_byte).lower()
        if before.rfind("<script") > before.rfind("</script"):
            return True
    onward = _onward(project, script, node, above) if steps else ()
    return any(_is_run(project, other, use, steps - 1) for other, use in onward) or (
        above.type == "variable_declarator" and _is_set_as_html(project, script, above)
    )


def _onward(
    project: Project, script: Script, node: Node, above: Node
) -> Iterator[tuple[Script, Node]]:
    if above.type in ("return_statement", "arrow_function"):
        node = syntax.function_around(script, node)
        above = node if node.type == "function_declaration" else syntax.in_context(script, node)[1]
    if above.type in ("variable_declarator", "function_declaration"):
        name = syntax.field(above, "name")
        variable = lookup(script, name)
        yield from ((script, use) for use in (references(variable) if variable else ()))
        if syntax.statement_around(script, name).type == "export_statement":
            for other in project.scripts_naming(
                script.text(name), project.importers(script.file.path)
            ):
                yield from ((other, use) for use in other.words(script.text(name)))
    elif above.type in ("template_substitution", "member_expression"):
        yield script, script.parent(above) or above
    elif above.type in ("call_expression", "binary_expression", "array"):
        yield script, above


def _is_set_as_html(project: Project, script: Script, declarator: Node) -> bool:
    """Astro's `<script set:html={name}>`."""
    document = project.document(script.file.path)
    tags = document.markup.tags if document and document.markup else []
    name = script.text(syntax.field(declarator, "name"))
    return any(tag.name == "script" and tag.text("set:html") == f"{{{name}}}" for tag in tags)
