"""SARIF 2.1.0, as GitHub code scanning takes it."""

import re
from urllib.parse import quote

from webmcp_lint.engine.listing import Json, relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.addresses import is_address, origin_of
from webmcp_lint.model.findings import Finding, Fix, Severity
from webmcp_lint.model.product import NAME, VERSION
from webmcp_lint.model.spans import Span
from webmcp_lint.report.fingerprints import fingerprints
from webmcp_lint.report.messages import in_full
from webmcp_lint.report.plain import json_text, printable
from webmcp_lint.report.rule_pages import rule_page
from webmcp_lint.report.summary import figures
from webmcp_lint.rules.base import Rule

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_SECURITY_SEVERITY = {Severity.ERROR: "8.0", Severity.WARNING: "5.0", Severity.INFO: "2.0"}
# GitHub refuses a whole file that has more results, or longer descriptions.
_MOST_RESULTS, _LONGEST_TEXT = 25_000, 1_024


def render(outcome: Outcome, root: str) -> str:
    findings = outcome.findings
    if len(findings) > _MOST_RESULTS:
        findings = sorted(findings, key=lambda finding: -finding.severity)[:_MOST_RESULTS]
    ids = list(outcome.rules)
    results = [
        _result(finding, root)
        | {"ruleIndex": ids.index(finding.rule), "partialFingerprints": {"webmcpLint/v1": mark}}
        for finding, mark in zip(findings, fingerprints(findings, root), strict=True)
    ]
    driver = {
        "name": NAME,
        "semanticVersion": VERSION,
        "rules": list(map(_rule, outcome.rules.values())),
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "utf16CodeUnits",
        "results": results,
        "properties": figures(outcome),
    }
    return json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Json:
    page = rule_page(rule)
    explanation = " ".join(re.split(r"\n\n(?:## |```)", rule.page)[0].split())
    properties: Json = {"tags": [rule.category]}
    if rule.category == "security":
        properties["security-severity"] = _SECURITY_SEVERITY[rule.severity]
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", "")[:255],
        "shortDescription": {"text": rule.summary[:_LONGEST_TEXT]},
        "fullDescription": {"text": explanation[:_LONGEST_TEXT]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": properties,
    }


def _message(text: str) -> str:
    """SARIF reads braces as placeholders and square brackets as links."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")


def _result(finding: Finding, root: str) -> Json:
    links = [f" See [{r.message}]({n})." for n, r in enumerate(finding.related, 1)]
    result: Json = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": _message(in_full(finding)) + "".join(links)},
        "locations": [_location(finding.span, root)],
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": n, "message": {"text": related.message}, **_location(related.span, root)}
            for n, related in enumerate(finding.related, 1)
        ]
    if fix := finding.fix:
        result["fixes"] = [
            {
                "description": {"text": _message(fix.title)},
                "artifactChanges": [_change(fix, path, root) for path in fix.paths],
                "properties": {"safe": fix.safe},
            }
        ]
    return result


def _change(fix: Fix, path: str, root: str) -> Json:
    edits = [edit for edit in fix.edits if edit.span.file.path == path]
    return {
        "artifactLocation": _artifact(edits[0].span, root),
        "replacements": [
            {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}
            for edit in edits
        ],
    }


def _location(span: Span, root: str) -> Json:
    region = _region(span.first_line())
    return {"physicalLocation": {"artifactLocation": _artifact(span, root), "region": region}}


def _artifact(span: Span, root: str) -> Json:
    path = relative(span.file.path, root)
    if is_address(path):
        origin = origin_of(path)
        return {
            "uri": origin + quote(path.removeprefix(origin), "/:?#@!$&'()*+,;=%", errors="replace")
        }
    return {"uri": quote(path, errors="surrogateescape")}


def _region(span: Span) -> Json:
    start, end = (span.file.position(offset, "utf-16") for offset in span[1:])
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
