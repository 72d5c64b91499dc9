"""What may hide a tool from the linter: syntax errors, and tools that only exist at run time."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from webmcp_lint.evaluate import Place
from webmcp_lint.model import limits
from webmcp_lint.model.spans import Span
from webmcp_lint.model.standard import REGISTER
from webmcp_lint.model.surface import Problem, Tool
from webmcp_lint.model.values import Unknown, text_of, walk
from webmcp_lint.source import syntax
from webmcp_lint.source.attribute_code import code_in_attributes
from webmcp_lint.source.components import is_component
from webmcp_lint.source.document import Document
from webmcp_lint.source.script import Script

_PROBE = "run `webmcp-lint probe URL` on the running site."
PROBE_ADVICE = f"To check these tools, {_PROBE}"
_ADVICE = {
    "fetched": PROBE_ADVICE,
    "dynamic": "Define the tools as constants that reach this call, declare the library under "
    f"`libraries` in .webmcp-lint.yaml, or {_PROBE}",
    "replaced": f"Build the list where this call can be seen to get it, or {_PROBE}",
    "uncalled": "If its callers are in another package, lint the folder that holds both.",
    "limit": f"Make the value smaller or simpler, or {_PROBE}",
}
_API = re.compile(rb"\b(?:modelContext|registerTool|provideContext|toolname)\b")
_DEFINITION = re.compile(
    rb"registerTool|provideContext|\btoolname\s*=|\buse\w*(?:WebMCP|WebMcp|Mcp)\w*\s*\("
    rb"|\binputSchema\s*:|\bname\s*:[^;]{0,300}\bdescription\s*:"
)


def unresolved(site: Span, unknown: Unknown) -> Problem:
    advice = _ADVICE.get(unknown.kind, _ADVICE["dynamic"])
    reason = f"The tools that this call registers cannot be checked: {unknown.reason}"
    return Problem("unresolved", reason, site, advice, unknown.span.first_line())


def out_of_steps(place: Span) -> Problem:
    reason = "This file takes too many steps to evaluate, so from here on it is not fully checked"
    advice = "Give the tools a more direct way to the browser, or run `webmcp-lint probe URL`."
    return Problem("unresolved", reason, place, advice, ends_scan=True)


def too_deep(script: Script, words: list[bytes]) -> Problem | None:
    for word in words:
        for token in script.words(word.decode()):
            if sum(1 for _ in script.ancestors(token)) > limits.SYNTAX_DEPTH:
                reason = f"nests code over {limits.SYNTAX_DEPTH} levels deep"
                advice = "Flatten the code, or list the file under `exclude`."
                return Problem("unreadable", reason, script.span(token), advice)
    return None


def syntax_errors(
    script: Script, calls: list[Node] | None, damaged: list[Place]
) -> Iterator[Problem]:
    """The first error that is in a definition or may have swallowed one.

    `calls` are the script's registrations. They are not known for one that is only imported.
    """
    around = {
        *(calls or ()),
        *(node for at, node in damaged if at is script and node != script.root),
    }
    named = (token for token in script.words(REGISTER) if token.type == "property_identifier")
    is_call_lost = calls == [] and any(syntax.top_statement(script, t).has_error for t in named)
    for error in script.errors():
        inside = False
        for above in script.ancestors(error):
            if above.type.startswith("jsx_") or (
                above.type == "statement_block" and not error.is_missing
            ):
                break
            inside = inside or above in around
        is_stray_text = script.text(error).lstrip().startswith(("&", ">"))
        statement = syntax.statement_around(script, error)
        # An unclosed string or bracket swallows the rest of its line or statement.
        swallowed = script.matches(_DEFINITION, error) or (
            _DEFINITION.search(script.file.line_span(script.span(error).line).text.encode())
            and statement.type == "expression_statement"
        )
        if inside or ((swallowed or is_call_lost) and not is_stray_text):
            what = (
                f"`{error.type}` is missing" if error.is_missing else "This code cannot be parsed"
            )
            reason = f"{what}, so a tool here may be missed or misread"
            yield Problem(
                "syntax", reason, script.span(error).first_line(), "Correct the syntax error."
            )
            return


def made_at_run_time(script: Script) -> Iterator[Problem]:
    for token in script.words("toolname"):
        text = script.parent(token)
        taken = syntax.call_taking(script, text) if text else None
        if taken and taken[1] == 0 and syntax.callee_name(script, taken[0]) == "setAttribute":
            reason = "This form becomes a tool at run time, so it cannot be checked"
            yield Problem("unresolved", reason, script.span(taken[0]).first_line(), PROBE_ADVICE)


def in_other_languages(document: Document) -> Iterator[Problem]:
    for language, span in document.unread:
        if found := _API.search(span.file.data, span.start, span.end):
            reason = f"has {language.capitalize()}, which cannot be read, so its tools go unchecked"
            yield Problem("unreadable", reason, Span(span.file, *found.span()), PROBE_ADVICE)


def unread_code(document: Document) -> Iterator[Problem]:
    advice = "Move the script to a file of its own."
    for held in document.strings.unread[:1]:
        reason = "This script is inside a string, so its tools cannot be checked"
        yield Problem("unresolved", reason, held.mark, advice)
    is_page = document.markup and not is_component(document.file.path)
    for _, code in code_in_attributes(document.markup) if document.markup and is_page else ():
        found = _API.search(code.file.data, code.start, code.end)
        if found and not document.script_at(code):
            reason = "The code in this attribute cannot be parsed, so its tools cannot be checked"
            yield Problem("unresolved", reason, Span(code.file, *found.span()), advice)


def misdecoded(tool: Tool) -> Iterator[Problem]:
    """Bytes that are not UTF-8 matter only where they are part of what the agent reads."""
    for value in walk(tool.definition):
        if "\ufffd" in (text_of(value) or "") and "\ufffd".encode() not in value.span.file.data:
            reason = "is not UTF-8, so some letters of this text cannot be read"
            yield Problem("unreadable", reason, value.span.first_line(), "Save it as UTF-8.")
            return
