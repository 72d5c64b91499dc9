"""GitLab's code quality report."""

from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Outcome
from webmcp_lint.model.findings import Severity
from webmcp_lint.report.fingerprints import fingerprints
from webmcp_lint.report.plain import json_text, printable

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor", Severity.INFO: "info"}


def render(outcome: Outcome, root: str) -> str:
    findings = outcome.findings
    return json_text(
        [
            {
                "description": printable(f"{finding.message.rstrip('.')}. {finding.help}"),
                "check_name": finding.rule,
                "fingerprint": mark,
                "severity": _SEVERITIES[finding.severity],
                "location": {
                    "path": relative(finding.span.file.path, root),
                    "lines": {"begin": finding.span.line},
                },
            }
            for finding, mark in zip(findings, fingerprints(findings, root), strict=True)
        ]
    )
