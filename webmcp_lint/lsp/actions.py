"""What the editor offers at a place: fixes, an ignore comment, and the agent's view of a tool."""

import json
import re

from webmcp_lint.engine.fixing import fix_in_memory
from webmcp_lint.engine.listing import agent_view
from webmcp_lint.engine.suppressions import MARK, start_tags, suppressions_in
from webmcp_lint.lsp.workspace import Workspace
from webmcp_lint.model.findings import Edit, Finding
from webmcp_lint.model.spans import SourceFile, Span, decode
from webmcp_lint.model.surface import Tool
from webmcp_lint.source import syntax
from webmcp_lint.source.comments import comment_at, is_directive
from webmcp_lint.source.document import Document


def fix_all(workspace: Workspace, file: SourceFile) -> Edit | None:
    """Every safe fix of one file, as one edit. The editor's own text is left as it is."""

    def lint() -> list[Finding]:
        findings = workspace.check()[workspace.root_of(file.path)].findings
        return [f for f in findings if f.fix and f.fix.paths == [file.path]]

    try:
        rewrites, _ = fix_in_memory(workspace.store, lint, unsafe=False)
    finally:
        workspace.edit(file.path, file.data)
    whole = Span(file, file.line_starts[0], len(file.data))
    return Edit(whole, decode(rewrites[0].after[whole.start :])) if rewrites else None


def ignore_comment(document: Document, finding: Finding) -> Edit:
    span, file = finding.span, document.file
    # No comment can stand inside a tag or a template string, so it goes before that.
    for start in [*start_tags(document, span), *_multi_line_strings(document, span)]:
        span = min(span, start, key=lambda place: place.start)
    for known in suppressions_in(document):
        is_near = span.line in known.lines and len(known.lines) < len(file.line_starts)
        comment = known.real_comment if is_near and known.rules else None
        if comment and comment.contains(known.rules[-1]):
            return Edit(known.rules[-1].at_end(), f", {finding.rule}")
    line = file.line_span(span.line)
    start = Span(file, line.start + len(span.indent), line.start + len(span.indent) + 1)
    form = _comment_form(document, start)
    above = comment_at(document, file.line_span(span.line - 1).end - 1) if span.line > 1 else None
    if above and is_directive(above.span.text) and form == "// {}" and span == finding.span:
        # A line between the two would take the other comment's cover away.
        return Edit(start.at_start(), f"/* {MARK.decode()}-line {finding.rule} */ ")
    text = form.format(f"{MARK.decode()}-next-line {finding.rule}")
    return Edit(line.at_start(), f"{span.indent}{text}{file.newline}")


def _multi_line_strings(document: Document, span: Span) -> list[Span]:
    script = document.script_at(span)
    if script is None:
        return []
    node = script.root.descendant_for_byte_range(span.start, span.start + 1)
    string = node and syntax.enclosing(script, node, ("template_string",))
    return [script.span(string)] if string else []


def _comment_form(document: Document, start: Span) -> str:
    script = document.script_at(start)
    if script is None:
        return "<!-- {} -->" if document.markup else "// {}"
    node = script.root.descendant_for_byte_range(start.start, start.end)
    holders = [node, *script.ancestors(node)] if node else []
    around = next((n for n in holders if n.start_byte < start.start and n.type != "jsx_text"), None)
    return "{{/* {} */}}" if around and around.type == "jsx_element" else "// {}"


def hover_text(tool: Tool) -> str:
    view = {key: value for key, value in agent_view(tool).items() if value is not None}
    text = json.dumps(view, indent=2, ensure_ascii=False)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    note = "" if tool.is_complete else " (some parts are only known at run time)"
    return f"**WebMCP tool, as the agent sees it**{note}\n\n{fence}json\n{text}\n{fence}"
