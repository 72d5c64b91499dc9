"""Findings as JSON. docs/reports.md lists the fields."""

from webmcp_lint.engine.listing import Json, relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.spans import Span
from webmcp_lint.report.plain import json_text
from webmcp_lint.report.summary import figures
from webmcp_lint.report.survey import survey_json


def render(outcome: Outcome, root: str) -> str:
    findings = [finding_json(finding, root) for finding in outcome.findings]
    report = {"version": 1, "summary": figures(outcome), "findings": findings}
    if outcome.survey:
        for data, finding in zip(findings, outcome.findings, strict=True):
            data["page"] = finding.page
        report |= survey_json(outcome.survey)
    return json_text(report)


def finding_json(finding: Finding, root: str) -> Json:
    fix = finding.fix
    return {
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity.label,
        "certainty": "possible" if finding.is_possible else "exact",
        "message": finding.message,
        "help": finding.help,
        "tool": finding.tool,
        **_place(finding.span, root),
        "related": [{"message": r.message, **_place(r.span, root)} for r in finding.related],
        "fix": fix
        and {
            "title": fix.title,
            "safe": fix.safe,
            "edits": [{**_place(edit.span, root), "text": edit.text} for edit in fix.edits],
        },
        "withheld": finding.withheld,
    }


def _place(span: Span, root: str) -> Json:
    start, end = span.file.position(span.start), span.file.position(span.end)
    return {
        "file": relative(span.file.path, root),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    }
