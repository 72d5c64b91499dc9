"""One habit, one entry: the findings of a rule, gathered for people to read."""

from collections.abc import Iterable
from typing import NamedTuple

from webmcp_lint.model.findings import Finding, Severity


class Habit(NamedTuple):
    """The findings of one rule at one severity, in the order of their places."""

    rule: str
    severity: Severity
    findings: list[Finding]


def habits(findings: Iterable[Finding]) -> list[Habit]:
    """In the order of their first places. An error is never gathered with a warning."""
    gathered: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        gathered.setdefault((finding.rule, finding.severity), []).append(finding)
    return [Habit(rule, severity, found) for (rule, severity), found in gathered.items()]
